package registries_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
)

func tempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAChangeHitsOnlyTheNodesThatItAffects(t *testing.T) {
	model := tempFile(t, `
node { name: "bare" op: "A" }
node { name: "float" op: "A" attr { key: "T" value { type: DT_FLOAT } } attr { key: "k" value { i: 1 } } }
node { name: "int" op: "A" attr { key: "T" value { type: DT_INT32 } } attr { key: "k" value { i: 5 } } }
node { name: "other" op: "B" input: "bare:0" }
library { function {
  signature { name: "F" attr { name: "T" type: "type" } }
  node_def { name: "generic" op: "A" attr { key: "T" value { placeholder: "T" } } attr { key: "k" value { i: 5 } } }
  node_def { name: "named" op: "A" attr { key: "k" value { i: 5 } } }
  node_def { name: "returned" op: "A" attr { key: "k" value { i: 5 } } }
  node_def { name: "user" op: "B" input: ["named:y:0", "generic:z:0"] }
  ret { key: "r" value: "returned:y" }
} }`)
	types := func(list string) string {
		return `attr { name: "T" type: "type" default_value { type: DT_FLOAT } allowed_values { list { type: [` + list + `] } } } `
	}
	k := func(rest string) string { return `attr { name: "k" type: "int" ` + rest + ` } ` }
	arg := func(side, name, dtype string) string { return side + `_arg { name: "` + name + `" ` + dtype + ` } ` }
	const float, generic, all = "type: DT_FLOAT", `type_attr: "T"`, "bare float int generic named returned"
	both, one := types("DT_FLOAT, DT_INT32"), k("default_value { i: 1 }")
	for _, c := range []struct {
		rule          compat.RuleID
		before, after string
		want          string
	}{
		{"attr-values-removed", both, types("DT_FLOAT"), "int generic"},
		{"attr-values-added", types("DT_FLOAT"), both, "int generic"},
		{"attr-default-changed", one, k("default_value { i: 2 }"), "bare"},
		{"attr-default-removed", one, k(""), "bare"},
		{"attr-minimum-raised", k("default_value { i: 9 }"), k("default_value { i: 9 } has_minimum: true minimum: 2"), "float"},
		{"attr-removed", both + one, one, "float int generic"},
		{"attr-added", one, one + both, "float int generic"},
		{"attr-added-without-default", "", k(""), all},
		{"output-renamed", arg("output", "y", float) + arg("output", "z", float), arg("output", "w", float) + arg("output", "z", float), "named returned"},
		{"output-retyped", both + arg("output", "y", generic), both + arg("output", "y", float), "int generic"},
		{"input-retyped", arg("input", "x", float), arg("input", "x", "type: DT_INT32"), all},
		{"input-renamed", arg("input", "x", float), arg("input", "w", float), ""},
		{"inputs-reordered", arg("input", "x", float) + arg("input", "w", float), arg("input", "w", float) + arg("input", "x", float), all},
		{"stateful-changed", "", "is_stateful: true", all},
	} {
		op := func(fields string) string { return tempFile(t, `op { name: "A" `+fields+` }`) }
		changes := mustCheck(t, op(c.before), op(c.after), registries.CheckOptions{Models: []string{model}}).Changes
		at := slices.IndexFunc(changes, func(change registries.JudgedChange) bool { return change.Rule == c.rule })
		if at < 0 {
			t.Errorf("no %s in %+v", c.rule, changes)
			continue
		}
		var got []string
		for _, hit := range changes[at].Hits {
			got = append(got, hit.Node)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s hits %v, want %s", c.rule, got, c.want)
		}
	}
}

func TestAnOpIsHitThroughAnAttrAndThroughAFunctionsName(t *testing.T) {
	model := tempFile(t, `node { name: "call" op: "Call" attr { key: "f" value { func { name: "Old" } } } } library { function { signature { name: "New" } } }`)
	var got []registries.Hit
	for _, c := range mustCheck(t, tempFile(t, `op { name: "Old" }`), tempFile(t, `op { name: "New" }`), registries.CheckOptions{Models: []string{model}}).Changes {
		got = append(got, c.Hits...)
	}
	if want := []registries.Hit{{Model: model, Function: "New"}, {Model: model, Node: "call"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryWitnessIsHitByItsChange(t *testing.T) {
	for _, set := range []string{"history", "mutants"} {
		before, after := sharedtest.Path(t, "verdicts", set, "old.pb"), sharedtest.Path(t, "verdicts", set, "new.pb")
		var model strings.Builder
		for i, c := range mustCheck(t, before, after, registries.CheckOptions{}).Changes {
			if c.Witness != "" {
				fmt.Fprintf(&model, "node { %s }\n", strings.Replace(c.Witness, `"witness"`, fmt.Sprintf(`"%d"`, i), 1))
			}
		}
		for i, c := range mustCheck(t, before, after, registries.CheckOptions{Models: []string{tempFile(t, model.String())}}).Changes {
			if c.Witness != "" && !slices.ContainsFunc(c.Hits, func(h registries.Hit) bool { return h.Node == fmt.Sprint(i) }) {
				t.Errorf("%s: %s %s misses %s", set, c.Op, c.Rule, c.Witness)
			}
		}
	}
}

func TestAModelThatStopsLoadingFailsTheCheck(t *testing.T) {
	var resolver opcompat.Resolver
	models, _ := filepath.Glob(sharedtest.Path(t, "models", "down-*", "model*"))
	stopped := 0
	for _, target := range []string{"tf@1.14", "tf@2.4"} {
		v, err := resolver.Validate(models, target, opcompat.ValidateOptions{})
		if err != nil {
			t.Fatal(err)
		}
		changes := mustCheck(t, "tf@2.18", target, registries.CheckOptions{Models: models}).Changes
		for _, m := range v.Models {
			for _, f := range slices.DeleteFunc(m.Findings, func(f graph.Finding) bool { return !f.IsError() }) {
				stopped++
				hit := registries.Hit{Model: m.Path, Function: f.Nodes[0].Function, Node: f.Nodes[0].Node}
				if !slices.ContainsFunc(changes, func(c registries.JudgedChange) bool {
					return c.Breaks.Has(compat.Backward) && slices.Contains(c.Hits, hit)
				}) {
					t.Errorf("on %s no break hits %v: %s", target, hit, f.Message)
				}
			}
		}
	}
	if stopped < 20 {
		t.Errorf("only %d errors to compare", stopped)
	}
}
