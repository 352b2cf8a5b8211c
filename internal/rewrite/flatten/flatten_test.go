package flatten_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/registry"
)

// What the results compute is proven by scripts/prove/flatten.py. These are the
// graphs that TensorFlow 2's Python does not build.

const (
	float = `attr { key: "T" value { type: DT_FLOAT } }`
	input = `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }`
	ports = `input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT }`
)

// function spells a function called F.
func function(signature, nodes, result string) string {
	return fmt.Sprintf(`function { signature { name: "F" %s } %s ret { key: "r" value: %q } }`, signature, nodes, result)
}

func view(t *testing.T, nodes, functions string) *ir.Graph {
	t.Helper()
	m, err := graph.Read("model", strings.NewReader(input+nodes+"library {"+functions+"}"))
	if err != nil {
		t.Fatal(err)
	}
	release, err := history.Load("2.22.0")
	if err != nil {
		t.Fatal(err)
	}
	return m.Graphs[0].View(ir.Env{Define: func(n *ir.Node) []*registry.Op {
		return slices.DeleteFunc([]*registry.Op{release.Op(n.Op)}, func(op *registry.Op) bool { return op == nil })
	}})
}

var frozen = flatten.Options{Frozen: true, Named: func(*ir.Node) bool { return true }}

func calls(t *testing.T, g *ir.Graph, options flatten.Options) flatten.Result {
	t.Helper()
	result, err := flatten.Calls(t.Context(), g.Main, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// listing returns a scope's nodes, a line each.
func listing(s *ir.Scope) string {
	var lines []string
	for _, n := range s.Body.Nodes {
		lines = append(lines, fmt.Sprintf("%s = %s%v %v %s", n.Name, n.Op, n.Inputs, n.Attrs.Get("T").DataType(), n.Attrs.Get("frame_name").Text()))
	}
	return strings.Join(lines, "\n")
}

func flattened(t *testing.T, nodes, functions string) (string, []flatten.Fault) {
	t.Helper()
	g := view(t, nodes, functions)
	faults := calls(t, g, frozen).Faults
	return listing(g.Main), faults
}

// named is function for any name.
func named(name, nodes, result string) string {
	return strings.Replace(function(ports, nodes, result), `name: "F"`, fmt.Sprintf("name: %q", name), 1)
}

func TestOpenKeepsEveryCallAndLeavesWhatIsNotNeeded(t *testing.T) {
	g := view(t, `node { name: "call" op: "Outer" input: "x" } node { name: "unused" op: "Outer" input: "x" }`,
		named("Outer", `node_def { name: "nested" op: "Inner" input: "a" } node_def { name: "endless" op: "Self" input: "nested:r:0" }`, "endless:r:0")+
			named("Inner", `node_def { name: "n" op: "Neg" input: "a" `+float+` }`, "n:y:0")+
			named("Self", `node_def { name: "again" op: "Self" input: "a" }`, "again:r:0"))
	origins, err := flatten.Open(t.Context(), g.Main, []string{"call:0"})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"unused = Outer[x]", "call/nested = Identity[call/nested/n ^x]", "call/endless = Self[call/nested]"} {
		if got := listing(g.Main); !strings.Contains(got, want) {
			t.Errorf("%s is not in\n%s", want, got)
		}
	}
	if from := origins["call/nested/n"]; from.Function != "Inner" || from.Node.Name != "n" {
		t.Errorf("got %v", from)
	}
}

func TestAFunctionThatStaysIsFlattenedInItsOwnSpelling(t *testing.T) {
	g := view(t, `node { name: "y" op: "NoOp" attr { key: "_f" value { func { name: "Kept" } } } }`,
		named("Kept", `node_def { name: "first" op: "Inner" input: "a" } node_def { name: "second" op: "Inner" input: "first:r" }`, "second:r:0")+
			named("Inner", `node_def { name: "n" op: "Neg" input: "a" `+float+` }`, "n:y:0"))
	if err := flatten.All(t.Context(), g, frozen, func(*ir.Scope, flatten.Result) {}); err != nil {
		t.Fatal(err)
	}
	kept := g.Function("Kept")
	if got := listing(kept); !strings.Contains(got, "second/n = Neg[first/n:y:0]") || kept.Body.Ret["r"] != "second/n:y:0" {
		t.Errorf("got\n%s\n%v", got, kept.Body.Ret)
	}
}

func TestAFunctionWithAttrsIsInstantiated(t *testing.T) {
	got, faults := flattened(t, `node { name: "y" op: "F" input: "x" `+float+` } node { name: "y/n" op: "NoOp" }`,
		function(`input_arg { name: "a" type_attr: "T" } output_arg { name: "r" type_attr: "T" } attr { name: "T" type: "type" }`,
			`node_def { name: "n" op: "Neg" input: "a" attr { key: "T" value { placeholder: "T" } } }`, "n:y:0"))
	if !strings.Contains(got, "y = Identity[y/n_] float") || !strings.Contains(got, "y/n_ = Neg[x] float") || faults != nil {
		t.Errorf("got\n%s\n%v", got, faults)
	}
}

func TestACallInAnOldBranchStaysInIt(t *testing.T) {
	got, _ := flattened(t, `node { name: "s" op: "Switch" input: ["x", "x"] `+float+` } node { name: "y" op: "F" input: "s:1" }`,
		function(ports, `node_def { name: "c" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } }`, "c:output:0"))
	if !strings.Contains(got, "y/Identity_1 = Identity[s:1]") || !strings.Contains(got, "y/c = Const[^y/Identity_1]") {
		t.Errorf("got\n%s", got)
	}
}

func TestWhatCannotBeInlined(t *testing.T) {
	for want, f := range map[string]string{
		"calls itself":            function(ports, `node_def { name: "n" op: "F" input: "a" }`, "n:r:0"),
		"does not exist":          function(ports, "", "gone:y:0"),
		"op that nothing defines": function(ports, `node_def { name: "n" op: "Mine" input: "a" }`, "n:y:0"),
		"inputs do not fit":       function(`output_arg { name: "r" type: DT_FLOAT }`, "", "a"),
		`has no function "Absent"`: function(ports, `node_def { name: "n" op: "PartitionedCall" attr { key: "f" value { func { name: "Absent" } } }
			attr { key: "Tin" value { list {} } } attr { key: "Tout" value { list { type: DT_FLOAT } } } }`, "n:output:0"),
	} {
		if _, faults := flattened(t, `node { name: "y" op: "F" input: "x" }`, f); len(faults) != 1 || !strings.Contains(faults[0].Reason, want) {
			t.Errorf("got %v, want %q", faults, want)
		}
	}
}

// Two loops in one frame would wait for each other's iterations.
func TestEachCopyOfALoopHasItsOwnFrame(t *testing.T) {
	enter := `node_def { name: "e" op: "Enter" input: "a" ` + float + ` attr { key: "frame_name" value { s: "loop" } } }`
	got, _ := flattened(t, `node { name: "y" op: "F" input: "x" } node { name: "z" op: "F" input: "y" }`, function(ports, enter, "e:output:0"))
	if !strings.Contains(got, "float y/loop\n") || !strings.Contains(got+"\n", "float z/loop\n") {
		t.Errorf("got\n%s", got)
	}
}
