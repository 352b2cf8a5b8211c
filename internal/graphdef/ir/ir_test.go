package ir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

const twoBodies = `
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "y" op: "AddV2" input: ["x", "x:0", "^x"] attr { key: "T" value { type: DT_FLOAT } } }
library { function {
  signature { name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT } }
  node_def { name: "parts" op: "Unpack" input: "a" attr { key: "T" value { type: DT_FLOAT } } attr { key: "num" value { i: 2 } } }
  node_def { name: "sum" op: "AddN" input: ["parts:output", "^a"] attr { key: "T" value { type: DT_FLOAT } } attr { key: "N" value { i: 2 } } }
  ret { key: "r" value: "sum:sum:0" }
} }`

func viewOfText(t *testing.T, text string) (*graph.Graph, *ir.Graph) {
	t.Helper()
	m, err := graph.Read("model", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	release, err := history.Load("2.19.1")
	if err != nil {
		t.Fatal(err)
	}
	g := m.Graphs[0]
	return g, g.View(ir.Env{Define: func(n *ir.Node) []*registry.Op { return []*registry.Op{release.Op(n.Op)} }})
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got\n%s", diff)
	}
}

func edgesFrom(s *ir.Scope, id ir.ID) (edges [][3]int) {
	for _, use := range s.Uses(id) {
		edges = append(edges, [3]int{int(use.Consumer), use.Position, use.Index})
	}
	return edges
}

func TestEdgesResolveInBothSpellings(t *testing.T) {
	_, view := viewOfText(t, twoBodies)
	wantEqual(t, view.Main.Inputs(1), []ir.Value{{Node: 0}, {Node: 0}})
	wantEqual(t, edgesFrom(view.Main, 0), [][3]int{{1, 0, 0}, {1, 1, 0}, {1, 0, ir.Control}})
	f := view.Function("f")
	wantEqual(t, f.Inputs(0), []ir.Value{{Node: ir.ArgID(0)}})
	wantEqual(t, f.Inputs(1), []ir.Value{{Node: 0}, {Node: 0, Index: 1}})
	wantEqual(t, f.Controls(1), []ir.ID{ir.ArgID(0)})
	wantEqual(t, f.Results(), []ir.Value{{Node: 1}})
	wantEqual(t, f.Spell(ir.Value{Node: 0, Index: 1}), "parts:output:1")
	for _, text := range []string{"nothing", "parts", "parts:other:0", "parts:output:2", "parts:output", "^a"} {
		wantEqual(t, f.Resolve(text), ir.NoValue)
	}
}

func TestEditsKeepUsesTrueAndLeaveTheOldSlicesAlone(t *testing.T) {
	g, view := viewOfText(t, twoBodies)
	f, before := view.Function("f"), *g.Functions[0]
	nodes := slices.Clone(before.Nodes)
	float := attrvalue.With(nil, "T", attrvalue.Type(1))
	second := ir.Value{Node: 0, Index: 1}
	negated := f.Emit("sum", "Neg", float, []ir.Value{second})
	f.Redirect(second, ir.Value{Node: negated})
	wantEqual(t, f.Node(1).Inputs, []string{"parts:output:0", "sum_:y:0", "^a"})
	wantEqual(t, f.Node(negated).Inputs, []string{"parts:output:1"})
	wantEqual(t, edgesFrom(f, negated), [][3]int{{1, 1, 0}})

	f.Become(1, "Identity", float, []ir.Value{{Node: negated}})
	wantEqual(t, f.Body.Ret, map[string]string{"r": "sum:output:0"})
	wantEqual(t, edgesFrom(f, 0), [][3]int{{int(negated), 0, 1}})
	wantEqual(t, edgesFrom(f, 1), [][3]int{{int(ir.None), 0, 0}})
	if !slices.Equal(before.Nodes, nodes) || before.Ret["r"] != "sum:sum:0" {
		t.Error("an edit wrote to what was there before")
	}
}

func TestFreshNamesAvoidNodesArgsAndEachOther(t *testing.T) {
	_, view := viewOfText(t, twoBodies)
	f := view.Function("f")
	wantEqual(t, []string{f.Fresh("a"), f.Fresh("a"), f.Fresh("sum"), f.Fresh("new")}, []string{"a_", "a__", "sum_", "new"})
	wantEqual(t, f.Find("new"), ir.None)
}
