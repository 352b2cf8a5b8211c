package migrate_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/sharedtest"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

var update = flag.Bool("update", false, "write docs/migration-rules.md anew")

// provenCases returns the rows that scripts/prove/prove.py wrote after real
// TensorFlow ran each graph and its result: case, target, flags, rules, digest.
func provenCases() [][]string {
	var rows [][]string
	for line := range strings.Lines(string(must(os.ReadFile("testdata/cases/proven.tsv")))) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows[1:]
}

func TestResultsAreThoseThatTensorFlowRan(t *testing.T) {
	for _, row := range provenCases() {
		t.Run(row[0]+"/"+row[1], func(t *testing.T) {
			t.Parallel()
			model := must(graph.Open(filepath.Join("testdata/cases", row[0]+".pb")))
			defer func() { _ = model.Close() }()
			options := migrate.Options{Known: allReleases(), Modernize: row[2] == "--modernize"}
			got := "refused"
			if !must(migrate.Migrate(t.Context(), model, tf(row[1]), options)).Refused() {
				got = fmt.Sprintf("%.8x", sha256.Sum256(encoded(t, model)))
				requireSettled(t, model, tf(row[1]), options)
			}
			if got != row[4] {
				t.Errorf("got %s, and TensorFlow ran %s; if the change is meant, run scripts/prove/prove.py", got, row[4])
			}
		})
	}
}

func requireSettled(t *testing.T, model *graph.Model, target *registry.Registry, options migrate.Options) {
	t.Helper()
	again := reread(t, model)
	if report := must(migrate.Migrate(t.Context(), again, target, options)); report.Refused() || again.Changed() {
		t.Errorf("a second migration did something: %v %v", report.Rewrites, report.Blockers)
	}
}

func TestEveryRuleWasProven(t *testing.T) {
	var ids []string
	proven := []string{"drop-captured-tensors"} // by EfficientNet, in scripts/prove/keras_models.py
	for _, row := range provenCases() {
		proven = append(proven, strings.Fields(row[3])...)
	}
	for _, rule := range migrate.BuiltInRules() {
		if !rule.Refuses && !slices.Contains(proven, rule.ID) {
			t.Errorf("no case in scripts/prove uses rule %s", rule.ID)
		}
		if slices.Contains(ids, rule.ID) || rule.Doc == "" {
			t.Errorf("rule %s is there twice, or has no doc", rule.ID)
		}
		ids = append(ids, rule.ID)
	}
}

func TestEveryDeprecatedOpHasARuleOrAReason(t *testing.T) {
	for _, op := range tf("2.19.1").Ops() {
		if op.Deprecation != nil && !slices.ContainsFunc(migrate.BuiltInRules(), func(r *migrate.Rule) bool { return slices.Contains(r.Ops, op.Name) }) {
			t.Errorf("nothing covers %s", op.Name)
		}
	}
}

func TestRealModelsMigrateWithTheirTensors(t *testing.T) {
	tensors := func(m *graph.Model) map[string]string {
		found := map[string]string{}
		for _, g := range m.Graphs {
			for _, body := range g.Bodies() {
				for _, n := range body.Nodes {
					if v := n.Attrs.Get("value"); v.Type() == registry.TensorAttr {
						found[body.Name()+" "+n.Name] = string(must(m.Load(v)).Encode())
					}
				}
			}
		}
		return found
	}
	options, count := migrate.Options{Known: allReleases()}, 0
	for _, row := range sharedtest.Rows(t, "graphs", "loads.tsv") {
		if row[1] != "2.19.1" || row[2] != "loads" {
			continue
		}
		count++
		t.Run(row[0], func(t *testing.T) {
			model := must(graph.Open(sharedtest.Path(t, "graphs", row[0])))
			defer func() { _ = model.Close() }()
			before := tensors(model)
			if report := must(migrate.Migrate(t.Context(), model, tf("2.19.1"), options)); report.Refused() {
				t.Fatal(report.Blockers)
			}
			after := tensors(reread(t, model))
			for name, value := range before {
				if after[name] != value {
					t.Errorf("the tensor of %s changed", name)
				}
			}
			requireSettled(t, model, tf("2.19.1"), options)
		})
	}
	if count == 0 {
		t.Error("no model loads on 2.19.1")
	}
}

func TestRealCasesMigrateAndSettle(t *testing.T) {
	for _, path := range must(filepath.Glob(sharedtest.Path(t, "models", "*", "case.json"))) {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var spec struct {
				Model, To string
				Flags     []string
			}
			if err := json.Unmarshal(must(os.ReadFile(path)), &spec); err != nil {
				t.Fatal(err)
			}
			model := must(graph.Open(filepath.Join(filepath.Dir(path), spec.Model)))
			defer func() { _ = model.Close() }()
			options := migrate.Options{Known: allReleases(), Modernize: slices.Contains(spec.Flags, "--modernize")}
			if report := must(migrate.Migrate(t.Context(), model, tf(spec.To), options)); report.Refused() {
				t.Fatal(report.Blockers)
			}
			requireSettled(t, model, tf(spec.To), options)
		})
	}
}

func TestRulesPage(t *testing.T) {
	var rewrites, refusals strings.Builder
	for _, rule := range migrate.BuiltInRules() {
		table, ops := &rewrites, "any"
		if rule.Refuses {
			table = &refusals
		}
		if len(rule.Ops) > 0 {
			ops = "`" + strings.Join(rule.Ops, "`, `") + "`"
		}
		fmt.Fprintf(table, "| `%s` | %s | %s |\n", rule.ID, ops, strings.ReplaceAll(rule.Doc, "*", `\*`))
	}
	page := "# Migration rules\n\n<!-- Generated by: go test ./migrate -run RulesPage -update -->\n\n" +
		"These are the rewrites that [`migrate`](migrate.md) knows. Their exact conditions are in [`migrate/rules`](../migrate/rules).\n\n" +
		"| Rule | Ops | What it does |\n| --- | --- | --- |\n" + rewrites.String() +
		"\n## Ops without a faithful rewrite\n\n| Rule | Ops | Why |\n| --- | --- | --- |\n" + refusals.String()
	const path = "../docs/migration-rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n") != page {
		t.Error("the page is stale: run go test ./migrate -run RulesPage -update")
	}
}
