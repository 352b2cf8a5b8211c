package report_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

func migrationText(t *testing.T, m report.Migration) string {
	t.Helper()
	var text strings.Builder
	if err := m.Text(&text, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestMigrationFoldsUnstableCaveats(t *testing.T) {
	m := report.Migration{Migration: models.Migration{Model: "m.pb", Outcome: models.Planned, Report: migrate.Report{Caveats: []migrate.Caveat{
		{ID: "tanh-nan", Kind: finding.Unstable, Op: "Tanh", Message: "long"},
		{ID: "rank", Kind: finding.MayFail, Op: "Add", Message: "Add fails above rank 5", Count: 1, Nodes: []finding.Place{{Node: "y"}}},
		{ID: "max-nan", Kind: finding.Unstable, Op: "Max", Message: "long"},
		{ID: "max-nan", Kind: finding.Unstable, Op: "Min", Message: "long"},
		{ID: "ties", Kind: finding.Accepted, Op: "Round", Message: "rounds up"},
	}}}}
	const want = `caveat   may-fail  Add  fails above rank 5  [rank]
         1 node: y
caveat   accepted  Round  rounds up  [ties]
caveat   unstable  On some inputs the source had no one answer to keep: max-nan, tanh-nan. For more, run opcompat explain ID, or add --format json.
Can migrate `
	if got := migrationText(t, m); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestMigrationGivesTheSameAdviceAsTextAndAsJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	tried := func(flags string) migrate.Report {
		return migrate.Report{Advice: []string{finding.WouldWork(flags, "at a price")}}
	}
	nearest := migrate.Report{Nearest: &registry.Release{Name: "tf", Version: "1.1.0", Approximate: true}}
	for _, c := range []struct {
		model, flags string
		report       migrate.Report
		want         string
	}{
		{"./a b", "from=x shard=1/2 dry-run strict", tried("--freeze"), "'a b' --to tf@1.5 --from x --strict --freeze --out-dir migrated"},
		{"./-a", "signature=x signature=y output=o", tried("--signature y"), "./-a --to tf@1.5 -o o --signature y"},
		{"a", "accept=x out-dir=d", tried("--accept y"), "a --to tf@1.5 --accept x --out-dir d --accept y"},
		{"a", "graph-def-version=5 rules=r.yaml", nearest, "a --rules r.yaml --to tf@1.1.0 --out-dir migrated"},
		{".", "", tried("--repair"), ". --to tf@1.5 --repair --out-dir " + words.Shell(paths.Real(".")+"-migrated")},
		{"a", "verify new-python=tf1.5", nearest, ""},
		{"-", "", tried("--repair"), ""},
		{"a", "extra-ops=-", tried("--repair"), ""},
		{"a", "", migrate.Report{}, ""},
	} {
		c.report.Blockers = []migrate.Blocker{{Node: "y", Reason: "no"}}
		m := report.Migration{Migration: models.Migration{Model: c.model, Target: registry.Release{Name: "tf"}, Outcome: models.Refused, Report: c.report}}
		for _, flag := range strings.Fields("to=tf@1.5 " + c.flags) {
			name, value, valued := strings.Cut(flag, "=")
			m.Flags = append(m.Flags, report.Flag{Name: name, Value: cmp.Or(value, "true"), IsSwitch: !valued})
		}
		var printed bytes.Buffer
		var document struct {
			Advice []string
			Next   []finding.Step
		}
		if err := errors.Join(m.JSON(&printed, true), json.Unmarshal(printed.Bytes(), &document)); err != nil || len(document.Advice) != 1 || len(document.Next) != 1 {
			t.Fatal(err, printed.String())
		}
		command, ending := document.Next[0].Command, "Nothing was written.\n"+document.Advice[0]+"\n"
		if command != "" {
			ending += "  " + command + "\n"
		}
		if text := migrationText(t, m); strings.TrimPrefix(command, "opcompat migrate ") != c.want || !strings.HasSuffix(text, ending) {
			t.Errorf("%s with %s: the JSON has %q, and the text is:\n%s", c.model, c.flags, command, text)
		}
	}
}
