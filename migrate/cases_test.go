package migrate_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/testkit/proof"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

var update = flag.Bool("update", false, "write docs/models/migration-rules.md anew")

// goldens returns, by case, the files that scripts/prove/prove.py wrote after
// real TensorFlow ran each graph and its results.
func goldens() map[string]string {
	found := map[string]string{}
	for _, path := range must(filepath.Glob("testdata/cases/*.pb")) {
		stem := strings.TrimSuffix(path, ".pb")
		found[filepath.Base(stem)] = strings.ReplaceAll(string(must(os.ReadFile(stem+".golden"))), "\r\n", "\n")
	}
	return found
}

func TestResultsAreThoseThatTensorFlowRan(t *testing.T) {
	for name, want := range goldens() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, _ := proof.Parse(name, want)
			folder := t.TempDir()
			got, err := c.Golden(filepath.Join("testdata/cases", name+".pb"), folder)
			if err != nil {
				t.Fatal(err)
			}
			if got != want {
				t.Errorf("if this change is meant, run scripts/prove/prove.py TF_DIR --stale\n%s", shortDiff(want, got))
			}
			if i := slices.Index(c.Flags, "--from"); i >= 0 {
				c.Flags = slices.Delete(c.Flags, i, i+2) // A result is the target's, whatever made the input.
			}
			for _, target := range c.Targets {
				result, err := os.ReadFile(c.Output(folder, target))
				if err != nil {
					continue // It was refused.
				}
				again := filepath.Join(folder, "again.pb")
				report := must(c.Migrate(c.Output(folder, target), target, again))
				if len(report.Blockers) > 0 || !bytes.Equal(must(os.ReadFile(again)), result) {
					t.Errorf("a second migration to %s did something: %v %v", target, report.Rewrites, report.Blockers)
				}
			}
		})
	}
}

// shortDiff returns the first few lines that differ, under their headings.
func shortDiff(want, got string) string {
	const most = 16
	var lines []string
	differ, heading := diffmatchpatch.New(), ""
	a, b, table := differ.DiffLinesToRunes(want, got)
	for _, d := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), table) {
		for line := range strings.Lines(d.Text) {
			switch {
			case d.Type == diffmatchpatch.DiffDelete:
				lines, heading = append(lines, heading+"-"+line), ""
			case d.Type == diffmatchpatch.DiffInsert:
				lines, heading = append(lines, heading+"+"+line), ""
			case strings.HasPrefix(line, "== "):
				heading = line
			}
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("and %d more lines", len(lines)-most))
	}
	return strings.Join(lines, "")
}

func requireSettled(t *testing.T, model *graph.Model, target *registry.Registry, options migrate.Options) {
	t.Helper()
	again := reread(t, model)
	if report := must(migrate.Migrate(t.Context(), again, target, options)); report.Refused() || again.Changed() {
		t.Errorf("a second migration did something: %v %v", report.Rewrites, report.Blockers)
	}
}

// requireMigrated lets a model be refused only for not telling which release made it.
// It then names one that accepts all of these models.
func requireMigrated(t *testing.T, model *graph.Model, target *registry.Registry, options migrate.Options) {
	t.Helper()
	report := must(migrate.Migrate(t.Context(), model, target, options))
	if report.Refused() && !slices.ContainsFunc(report.Blockers, func(b migrate.Blocker) bool { return !strings.Contains(b.Reason, "--from") }) {
		options.From = tf("1.14.0")
		report = must(migrate.Migrate(t.Context(), model, target, options))
	}
	if report.Refused() {
		t.Fatal(report.Blockers)
	}
}

func TestEveryRuleWasProven(t *testing.T) {
	var ids, proven []string
	var wholeModels []struct{ Rules []string } // as scripts/prove/whole_models.py ran them
	if err := json.Unmarshal(must(os.ReadFile("testdata/whole-models.json")), &wholeModels); err != nil {
		t.Fatal(err)
	}
	for _, model := range wholeModels {
		proven = append(proven, model.Rules...)
	}
	for name, golden := range goldens() {
		_, used := proof.Parse(name, golden)
		proven = append(proven, used...)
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
			model.Checkpoint = "" // Not every graph comes with its weights.
			before := tensors(model)
			requireMigrated(t, model, tf("2.19.1"), options)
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
			requireMigrated(t, model, tf(spec.To), options)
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
		"These are the rewrites that [`migrate`](migrate.md) knows. Their exact conditions are in [`migrate/rules`](../../migrate/rules).\n\n" +
		"| Rule | Ops | What it does |\n| --- | --- | --- |\n" + rewrites.String() +
		"\n## Ops without a faithful rewrite\n\n| Rule | Ops | Why |\n| --- | --- | --- |\n" + refusals.String()
	const path = "../docs/models/migration-rules.md"
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n") != page {
		t.Error("the page is stale: run go test ./migrate -run RulesPage -update")
	}
}

func TestBuiltInRulesNameOnlyWhatExists(t *testing.T) {
	for _, fault := range must(migrate.CheckRules(migrate.BuiltInRules(), allReleases())) {
		t.Error(fault)
	}
}
