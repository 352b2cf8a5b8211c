package flatgraph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
)

// nodes turns lines of "NAME OP INPUT..." into text, with T of float.
func nodes(field, lines string) (text string) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words := strings.Fields(line)
		text += fmt.Sprintf("%s { name: %q op: %q attr { key: 'T' value { type: DT_FLOAT } }", field, words[0], words[1])
		for _, in := range words[2:] {
			text += fmt.Sprintf(" input: %q", in)
		}
		text += " }\n"
	}
	return text
}

func flatten(t *testing.T, text string, roots ...string) *flatgraph.Graph {
	t.Helper()
	model, err := graph.Read("test", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	ops, err := history.Load("1.15.5")
	if err != nil {
		t.Fatal(err)
	}
	return flatgraph.New(model.Graphs[0], ops, roots)
}

func function(name, body, result string) string {
	return fmt.Sprintf("function { signature { name: %q input_arg { name: 'a' type: DT_FLOAT } output_arg { name: 'r' type: DT_FLOAT } } %s ret { key: 'r' value: %q } }",
		name, nodes("node_def", body), result)
}

func TestOnlyNodesOutsideLoopsAndBranchesAreFetchable(t *testing.T) {
	flat := flatten(t, nodes("node", `
		x Placeholder
		p Placeholder
		q Placeholder
		outer Switch x p
		inner Switch outer:1 q
		taken Neg inner:1
		joined Merge inner taken
		pivot Identity outer
		constant Const ^pivot
		result Merge joined constant
		enter Enter result
		carried Merge next enter
		more LoopCond carried
		test Switch carried more
		step Neg test:1
		next NextIteration step
		exit Exit test
		y Neg exit`), "y")
	var got []string
	for _, n := range flat.Order {
		if n.Fetchable() {
			got = append(got, n.Name)
		}
	}
	if slices.Sort(got); strings.Join(got, " ") != "exit p q result x y" || len(flat.Order) != 18 {
		t.Errorf("got %v of %d nodes", got, len(flat.Order))
	}
}

func TestCallsAreOpenedAsFarAsTheRootsNeed(t *testing.T) {
	flat := flatten(t, nodes("node", "x Placeholder\ncall Outer x\nunused Outer x")+"library {"+
		function("Outer", "nested Inner a\nneg Neg nested:r:0", "neg:y:0")+function("Inner", "top TopK a", "top:indices:0")+"}", "call")
	top := flat.Origin(flat.Node("call/neg").Data[0])
	if n := flat.Node(top.Node); top.String() != "call/nested/top:1" || n.Function != "Inner" || n.Original != "top" || n.Data[0].Node != "x" {
		t.Errorf("got %v", top)
	}
	if flat.Node("unused").Op != "Outer" {
		t.Error("a call that no root needs was opened")
	}
}

func TestAFunctionThatCallsItselfEnds(t *testing.T) {
	flat := flatten(t, nodes("node", "x Placeholder\ncall F x")+"library {"+function("F", "again F a", "again:r:0")+"}", "call")
	if !slices.ContainsFunc(flat.Order, func(n *flatgraph.Node) bool { return n.Op == "F" }) {
		t.Error("no call is left")
	}
}
