package report_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/opcompat/opcompat/internal/report"
)

func TestBehavioursPageIsCurrent(t *testing.T) {
	const path = "../../docs/models/behaviours.md"
	var want bytes.Buffer
	if err := report.BehavioursMarkdown(&want); err != nil {
		t.Fatal(err)
	}
	if *updateRules {
		if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Error("docs/models/behaviours.md is stale: run go test ./internal/report -run BehavioursPage -update")
	}
}
