package behaviour_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

var update = flag.Bool("update", false, "write table/summaries.tsv anew")

func TestSummariesAreTheTable(t *testing.T) {
	var want []behaviour.Behaviour
	var file strings.Builder
	for _, b := range behaviour.All() {
		if b.Since != 0 || b.ChangedIn != 0 {
			want = append(want, behaviour.Behaviour{ID: b.ID, Since: b.Since, ChangedIn: b.ChangedIn, Ops: b.Ops, Inputs: b.Inputs, Before: b.Before, After: b.After})
			fmt.Fprintf(&file, "%s\t%d\t%d\t%s\t%s\t%s\t%s\n", b.ID, b.Since, b.ChangedIn, strings.Join(b.Ops, " "), b.Inputs, b.Before, b.After)
		}
	}
	if *update {
		if err := os.WriteFile("table/summaries.tsv", []byte(file.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, behaviour.Summaries()); diff != "" {
		t.Errorf("run go test ./internal/graphdef/behaviour -run Summaries -update:\n%s", diff)
	}
}
