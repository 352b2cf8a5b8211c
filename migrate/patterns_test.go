package migrate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

func number(name, dtype, value string) string {
	return node(name, "Const", "dtype=type: "+dtype, "value=tensor { dtype: "+dtype+" tensor_shape {} "+value+" }")
}

// halves is a matrix, and a Split of it.
var halves = node("x", "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { dim { size: -1 } dim { size: 8 } }") +
	number("axis", "DT_INT32", "int_val: 1") + node("halves", "Split", "axis", "x", float, "num_split=i: 2")

func (o outcome) keptApart() (nodes int) {
	for _, r := range o.report.Rewrites {
		if r.Rule == "keep-apart" {
			nodes += r.Nodes
		}
	}
	return nodes
}

func TestAPatternIsFoundPastWhatTheOptimizerRemoves(t *testing.T) {
	for name, c := range map[string]struct {
		between string // gives "passed" from "gate"
		found   bool
	}{
		"Identity":     {node("passed", "Identity", "gate", float), true},
		"StopGradient": {node("passed", "StopGradient", "gate", float), true},
		"times one":    {number("c", "DT_FLOAT", "float_val: 1") + node("passed", "Mul", "c", "gate", float), true},
		"plus two":     {number("c", "DT_FLOAT", "float_val: 2") + node("passed", "AddV2", "c", "gate", float), false},
		"same shape":   {node("s", "Shape", "gate", float) + node("passed", "Reshape", "gate", "s", float), true},
		"a call": {node("passed", "PartitionedCall", "gate", "Tin=list { type: DT_FLOAT }", "Tout=list { type: DT_FLOAT }", `f=func { name: "f" }`) +
			function(`output_arg { name: "y" type: DT_FLOAT }`, `ret { key: "y" value: "same:output:0" }`, node("same", "Identity", "x", float)), true},
		"a node that stays": {node("passed", "Identity", "gate", float, "_grappler_do_not_remove=b: true"), false},
	} {
		t.Run(name, func(t *testing.T) {
			text := halves + node("gate", "Sigmoid", "halves:1", float) + node("unit", "Mul", "halves", "passed", "^x", float) + c.between
			o := run(t, text, tf("2.9.3"), migrate.Options{From: tf("2.9.3")})
			if same(t, o.keptApart() == 1, c.found); c.found {
				o.has("unit = Mul(halves, unit/apart_1, ^x)", "unit/apart_1 = Identity(passed) _grappler_do_not_remove=true")
			}
		})
	}
}

func TestAPatternIsFoundInTheFunctionThatEndsIt(t *testing.T) {
	text := halves + node("gate", "Sigmoid", "halves:1", float) + node("call", "f", "gate", "halves") +
		function(`input_arg { name: "other" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }`, `ret { key: "y" value: "unit:z:0" }`,
			node("unit", "Mul", "x", "other", float))
	run(t, text, tf("2.9.3"), migrate.Options{From: tf("2.22.0")}).
		has("unit = Mul(unit/apart_0:output:0, other)", "unit/apart_0 = Identity(x) _grappler_do_not_remove=true")
}

func TestOnlyWhatTheTargetGetsWrongIsKeptApart(t *testing.T) {
	for _, c := range []struct {
		gated, target string
		device        registry.Device
		want          int
	}{
		{"halves", "2.13.1", "", 1}, {"halves", "2.14.1", "", 0}, {"halves", "2.8.4", "", 0},
		{"halves:1", "2.13.1", "", 0}, // a true swish
		{"halves", "2.13.1", registry.GPU, 0},
	} {
		text := halves + node("gate", "Sigmoid", "halves:1", float) + node("unit", "Mul", "gate", c.gated, float)
		errors := func(m *graph.Model) int {
			findings := graph.Validate(m, tf(c.target), graph.ValidateOptions{From: tf(c.target), Device: c.device})
			return len(slices.DeleteFunc(findings, func(f graph.Finding) bool { return !f.IsError() }))
		}
		o := run(t, text, tf(c.target), migrate.Options{From: tf(c.target), Device: c.device})
		same(t, []int{errors(must(graph.Read("model", strings.NewReader(text)))), o.keptApart(), errors(reread(t, o.model))}, []int{c.want, c.want, 0})
	}
}

func TestARewriteThatCompletesAPatternIsKeptApartToo(t *testing.T) {
	gating := rules("  - {id: gate, op: Tanh, trigger: original, outputs: Sigmoid(x)}")
	text := halves + node("gate", "Tanh", "halves:1", float) + node("unit", "Mul", "halves", "gate", float)
	same(t, run(t, text, tf("2.9.3"), migrate.Options{From: tf("2.9.3"), Rules: gating}).keptApart(), 1)
}

func TestWhatTheOptimizerOfOnlyOneEndReorders(t *testing.T) {
	text := halves + node("floor", "Floor", "x", float) + node("best", "ArgMax", "floor", "axis", float)
	same(t, run(t, text, tf("2.19.1"), migrate.Options{From: tf("2.22.0")}).keptApart(), 1)
	same(t, run(t, text, tf("2.19.1"), migrate.Options{From: tf("2.15.1")}).keptApart(), 0)
	up := run(t, text, tf("2.22.0"), migrate.Options{From: tf("2.19.1")}).report.Caveats
	if len(up) != 1 || up[0].ID != "arg-extreme-of-ties" || up[0].Kind != finding.Unstable {
		t.Errorf("got caveats %v", up)
	}
}

func TestACycleOfIdentitiesEndsTheSearch(t *testing.T) {
	text := halves + node("a", "Identity", "b", float) + node("b", "Identity", "a", float) +
		node("gate", "Sigmoid", "a", float) + node("unit", "Mul", "gate", "b", float)
	run(t, text, tf("2.9.3"), migrate.Options{From: tf("2.9.3")}).refuses("a", "cycle")
}
