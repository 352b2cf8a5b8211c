package graph_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/opcompat/opcompat/graph"
)

func importCases(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/imports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

// A graph that a release refuses has an error, one that it runs has none, and
// one that imports and then fails has at least a warning.
func TestValidateAgreesWithRecordedImports(t *testing.T) {
	recorded, err := os.ReadFile("testdata/imports.tsv")
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[string][][]string{}
	for line := range strings.Lines(string(recorded)) {
		row := strings.Fields(line)
		verdicts[row[0]] = append(verdicts[row[0]], row[1:])
	}
	for _, c := range importCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			lines := strings.Split(string(c.Data), "\n")
			exceptions, _, _ := strings.Cut(lines[1], ":")
			if len(verdicts[c.Name]) == 0 {
				t.Fatal("not recorded: run scripts/record_imports.py")
			}
			m, drawn := read(t, c.Data), []string{}
			for _, row := range verdicts[c.Name] {
				findings := graph.Validate(m, release(t, row[0]), withKnown(t))
				agrees := map[string]bool{"refused": !graph.Valid(findings), "fails": len(findings) > 0, "runs": graph.Valid(findings)}[row[1]]
				excepted := exceptions == "# except all" || strings.HasPrefix(exceptions, "# except") && strings.Contains(exceptions, row[0])
				if agrees == excepted {
					t.Errorf("%s %s it (excepted: %t); got %+v", row[0], row[1], excepted, findings)
				}
				for _, f := range findings {
					if f.Rule != graph.KernelBehaviour || f.IsError() { // Whether results may differ is no matter of importing.
						drawn = append(drawn, string(f.Rule))
					}
				}
			}
			slices.Sort(drawn)
			if diff := cmp.Diff(strings.Fields(strings.TrimSuffix(lines[0], "none"))[1:], slices.Compact(drawn)); diff != "" {
				t.Errorf("rules (-want +got):\n%s", diff)
			}
		})
	}
}

func TestValidateEachEqualsValidate(t *testing.T) {
	options := withKnown(t)
	targets := options.Known()
	for _, c := range importCases(t) {
		m := read(t, c.Data)
		for i, got := range graph.ValidateEach(m, targets, options) {
			if diff := cmp.Diff(graph.Validate(m, targets[i], options), got); diff != "" {
				t.Errorf("%s on %s:\n%s", c.Name, targets[i].Release, diff)
			}
		}
	}
}
