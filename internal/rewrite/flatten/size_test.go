package flatten_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/testkit/capped"
)

const floats = `value { list { type: DT_FLOAT } }`

// The ways in which a node can run the function %[2]s on the tensor %[1]s, and
// what its output is called.
var callers = map[string]struct{ node, output string }{
	"op":   {`input: "%s" op: "%s"`, "r"},
	"call": {`input: "%s" op: "PartitionedCall" attr { key: "f" value { func { name: "%s" } } } attr { key: "Tin" ` + floats + ` } attr { key: "Tout" ` + floats + ` }`, "output"},
	"branch": {`input: ["%s", "%[1]s"] op: "StatelessIf" attr { key: "Tcond" value { type: DT_FLOAT } } attr { key: "Tin" ` + floats + ` } attr { key: "Tout" ` + floats + ` }
		attr { key: "then_branch" value { func { name: "%s" } } } attr { key: "else_branch" value { func { name: "f0" } } }`, "output"},
	"loop": {`input: "%s" op: "StatelessWhile" attr { key: "T" ` + floats + ` }
		attr { key: "body" value { func { name: "%s" } } } attr { key: "cond" value { func { name: "f0" } } }`, "output"},
}

// nested returns the functions f0 to fDEPTH, each of which runs the one before so many times.
func nested(way string, depth, times int, leaf string) string {
	var library strings.Builder
	library.WriteString(named("f0", fmt.Sprintf(`node_def { name: %q op: "Neg" input: "a" %s }`, leaf, float), leaf+":y:0"))
	for level := range depth {
		nodes, last := "", "a"
		for i := range times {
			nodes += fmt.Sprintf(`node_def { name: "c%d" %s }`, i, fmt.Sprintf(callers[way].node, last, fmt.Sprint("f", level)))
			last = fmt.Sprintf("c%d:%s:0", i, callers[way].output)
		}
		library.WriteString(named(fmt.Sprint("f", level+1), nodes, last))
	}
	return library.String()
}

func callOf(depth int) string { return fmt.Sprintf(`node { name: "y" op: "f%d" input: "x" }`, depth) }

func wantRefused(t *testing.T, g *ir.Graph, options flatten.Options, limit string) {
	t.Helper()
	before := listing(g.Main)
	if faults := calls(t, g, options).Faults; len(faults) != 1 || !strings.Contains(faults[0].Reason, "past the limit of "+limit) || listing(g.Main) != before {
		t.Errorf("got %v, with %d nodes", faults, g.Main.Len())
	}
}

func TestCallsThatDoubleAreRefusedBeforeAnyIsInlined(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		for way := range callers {
			for _, depth := range []int{21, 2000} { // The second count is past the largest float.
				g := view(t, callOf(depth), nested(way, depth, 2, "n"))
				wantRefused(t, g, frozen, "2000000 nodes")
				if _, err := flatten.Open(t.Context(), g.Main, []string{"y"}); err != nil || g.Main.Len() > 1000 {
					t.Errorf("%s: Open made %d nodes: %v", way, g.Main.Len(), err)
				}
			}
		}
	})
}

func TestLongNamesThatAreCopiedOftenAreRefused(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		wantRefused(t, view(t, callOf(14), nested("call", 14, 2, strings.Repeat("n", 1<<20))), frozen, "1 GiB")
	})
}

func TestTheGraphsOfAModelShareTheLimit(t *testing.T) {
	options := frozen
	options.Graphs = 1000
	wantRefused(t, view(t, callOf(10), nested("call", 10, 2, "n")), options, "2000000 nodes, which the 1000 graphs")
}

func TestAFunctionThatIsGivenAsAnAttrIsCountedToo(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		apply := function(ports+` attr { name: "g" type: "func" }`, `node_def { name: "c" input: "a" op: "PartitionedCall"
			attr { key: "f" value { placeholder: "g" } } attr { key: "Tin" `+floats+` } attr { key: "Tout" `+floats+` } }`, "c:output:0")
		wantRefused(t, view(t, `node { name: "y" op: "F" input: "x" attr { key: "g" value { func { name: "f30" } } } }`, apply+nested("op", 30, 2, "n")), frozen, "2000000 nodes")
	})
}

func TestNamesDoNotGrowWithTheDepthOfCalls(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		for way, depth := range map[string]int{"op": 30_000, "branch": 500, "loop": 500} {
			g := view(t, callOf(depth), nested(way, depth, 1, "n"))
			if result := calls(t, g, frozen); result.Inlined+result.Lowered != depth+1 {
				t.Errorf("%s: got %+v", way, result)
			}
			for _, n := range g.Main.Body.Nodes {
				if len(n.Name) > 1100 {
					t.Fatalf("%s: a name has %d bytes", way, len(n.Name))
				}
			}
		}
	})
}

func TestANodeThatReadsManyCallsIsRewrittenOnce(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		const count = 30_000
		var nodes, inputs strings.Builder
		for i := range count {
			fmt.Fprintf(&nodes, `node { name: "c%d" op: "f0" input: "x" }`, i)
			fmt.Fprintf(&inputs, `input: "c%d" `, i)
		}
		g := view(t, nodes.String()+`node { name: "sum" op: "AddN" `+inputs.String()+`}`, nested("op", 0, 0, "n"))
		calls(t, g, flatten.Options{Frozen: true, Named: func(*ir.Node) bool { return false }})
		if last := g.Main.Node(g.Main.Find("sum")).Inputs[count-1]; last != "c29999/n" {
			t.Errorf("the last input is %s", last)
		}
	})
}
