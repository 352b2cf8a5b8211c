package graph_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/registry"
)

// findingOf returns the one finding of a rule.
func findingOf(t *testing.T, rule graph.RuleID, findings []graph.Finding) graph.Finding {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(findings), func(f graph.Finding) bool { return f.Rule != rule })
	if len(found) != 1 {
		t.Fatalf("want one %s, got %+v", rule, findings)
	}
	return found[0]
}

func TestHintsNameTheReleasesThatDiffer(t *testing.T) {
	for _, c := range []struct {
		node, target string
		rule         graph.RuleID
		hint         string
	}{
		{`op: "SelectV2"`, "1.10.0", graph.UnknownOp, "The first known release with the op is tf@1.14.0."},
		{`op: "SelectV2"`, "1.1.0", graph.UnknownOp, "approximate, so the real release may accept this"},
		{`op: "RandomCrop" attr { key: "colour" value {} }`, "1.14.0", graph.UnknownAttr, "No known release has the attr."},
		{`op: "LogUniformCandidateSampler2"`, "1.14.0", graph.UnknownOp, "probably a custom op. Pass its library's ops with --extra-ops."},
		{`op: "GatherTree"`, "2.19.1", graph.UnknownOp, "tf.contrib.seq2seq"},
		{`op: "KmeansPlusPlusInitialization"`, "1.3.0", graph.UnknownOp, "tf.contrib.factorization"},
		{`op: "Acos" attr { key: "T" value { type: DT_INT32 } }`, "2.19.1", graph.ValueNotAllowed, "and the last is tf@2."},
		{`op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT8_E5M2 } }`, "1.14.0", graph.UnknownDataType, "is tf@2.12.1."},
		{`op: "TopK"`, "2.19.1", graph.DeprecatedOp, "its kernel may be gone"},
	} {
		f := findingOf(t, c.rule, graph.Validate(read(t, `node { name: "n" `+c.node+` }`), release(t, c.target), withKnown(t)))
		if !strings.Contains(f.Hint, c.hint) {
			t.Errorf("%s on %s: the hint is %q", c.node, c.target, f.Hint)
		}
	}
}

func TestKnownReleasesAreLoadedOnlyForAFinding(t *testing.T) {
	options := graph.ValidateOptions{Known: func() []*registry.Registry { t.Error("loaded"); return nil }}
	if findings := graph.Validate(read(t, graphText), release(t, "1.14.0"), options); findings != nil {
		t.Errorf("got %+v", findings)
	}
}

func TestAnIgnoredAttrIsAWarningOnlyAtItsDefault(t *testing.T) {
	for _, c := range []struct {
		target, value string
		want          finding.Severity
	}{{"2.6.0", "DT_INT32", finding.Warning}, {"2.6.0", "DT_INT64", finding.Error}, {"2.4.3", "DT_INT32", finding.Error}} {
		m := read(t, `node { name: "n" op: "TopKV2" attr { key: "index_type" value { type: `+c.value+` } } }`)
		if f := findingOf(t, graph.UnknownAttr, graph.Validate(m, release(t, c.target), withKnown(t))); f.Severity != c.want {
			t.Errorf("%v: got %+v", c, f)
		}
	}
}

func TestAModelsOwnOpListIsUsed(t *testing.T) {
	findings := graph.Validate(read(t, `
meta_info_def { stripped_op_list {
  op { name: "Mine" }
  op { name: "NoOp" attr { name: "future" type: "int" default_value { i: 3 } } }
  op { name: "Abort" attr { name: "error_msg" type: "string" default_value { s: "old" } } }
} }
graph_def {
  node { name: "a" op: "Mine" }
  node { name: "b" op: "NoOp" attr { key: "future" value { i: 3 } } }
  node { name: "c" op: "Abort" }
  node { name: "d" op: "Abort" attr { key: "error_msg" value { s: "old" } } }
}`), release(t, "2.19.1"), withKnown(t))
	if f := findingOf(t, graph.UnknownOp, findings); !strings.Contains(f.Hint, "--extra-ops model") {
		t.Errorf("got %+v", f)
	}
	if f := findingOf(t, graph.UnknownAttr, findings); f.IsError() {
		t.Errorf("got %+v", f)
	}
	if f := findingOf(t, graph.DefaultDiffers, findings); !slices.Equal(f.Nodes, []finding.NodeRef{{Node: "c"}}) {
		t.Errorf("got %+v", f)
	}
}

// tf.saved_model.load rebuilds and imports every function, called or not.
func TestEveryFunctionOfASavedModelCounts(t *testing.T) {
	const meta = `graph_def { node { name: "a" op: "NoOp" } library { function { signature { name: "F" } node_def { name: "n" op: "Gone" } control_ret { key: "c" value: "m" } } } }`
	target := release(t, "2.19.1")
	if f := findingOf(t, graph.UnknownOp, graph.Validate(read(t, meta), target, withKnown(t))); f.IsError() || !f.Uncalled {
		t.Errorf("in a MetaGraph: got %+v", f)
	}
	findings := graph.Validate(read(t, "meta_graphs {"+metaText+"} meta_graphs {"+meta+"}"), target, withKnown(t))
	if f := findingOf(t, graph.UnknownOp, findings); !f.IsError() || !slices.Equal(f.Nodes, []finding.NodeRef{{Graph: 1, Function: "F", Node: "n"}}) {
		t.Errorf("in a SavedModel: got %+v", f)
	}
	findingOf(t, graph.WrongReturn, findings)
}

func TestConstantsAreToldApartByTheirTensorsDtype(t *testing.T) {
	var text strings.Builder
	for i, dtype := range []string{"DT_FLOAT", "DT_INT32", "DT_FLOAT"} {
		fmt.Fprintf(&text, `node { name: "c%d" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value { tensor { dtype: %s float_val: %[1]d } } } }`, i, dtype)
	}
	f := findingOf(t, graph.ConstTypeMismatch, graph.Validate(read(t, text.String()), release(t, "1.14.0"), graph.ValidateOptions{}))
	if !slices.Equal(f.Nodes, []finding.NodeRef{{Node: "c1"}}) {
		t.Errorf("got %+v", f)
	}
}

func TestFindingsAreGroupedAndSeeChangesInMemory(t *testing.T) {
	m, target := read(t, graphText), release(t, "1.14.0")
	for i := range 8 {
		m.Graphs[0].Main.Nodes = append(m.Graphs[0].Main.Nodes, &graph.Node{Name: fmt.Sprint("n", i), Op: "NoOp", Inputs: []string{"^gone", "^lost"}})
	}
	for all, want := range map[bool]int{false: 5, true: 8} {
		f := findingOf(t, graph.DanglingInput, graph.Validate(m, target, graph.ValidateOptions{AllNodes: all}))
		if f.Count != 8 || len(f.Nodes) != want || f.Nodes[0] != (finding.NodeRef{Node: "n0", Detail: "^gone"}) {
			t.Errorf("got %+v", f)
		}
	}
}

func TestACycleAtTheEndOfALongChainIsFoundWithoutRecursion(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	const length = 100_000
	m := read(t, graphText)
	nodes := make([]*graph.Node, length)
	for i := range nodes {
		nodes[i] = &graph.Node{Name: fmt.Sprint(i), Op: "NoOp", Inputs: []string{fmt.Sprint("^", i+1)}}
	}
	nodes[length-1].Inputs[0] = fmt.Sprint("^", length-2)
	m.Graphs[0].Main.Nodes = nodes
	f := findingOf(t, graph.Cycle, graph.Validate(m, release(t, "1.14.0"), graph.ValidateOptions{}))
	if diff := cmp.Diff([]finding.NodeRef{{Node: "99998"}, {Node: "99999"}}, f.Nodes); diff != "" {
		t.Error(diff)
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/models/validate.md")
	must(t, err)
	for _, r := range graph.Rules() {
		if !strings.Contains(string(page), fmt.Sprintf("| `%s` | %s |", r.ID, r.Summary)) {
			t.Errorf("docs/models/validate.md lacks the row of %s", r.ID)
		}
	}
}

func TestATensorWithTooFewBytesIsAnError(t *testing.T) {
	for _, elements := range []uint64{2, 1000} { // The second stays in the file.
		constant := func(name string, size uint64) string {
			tensor := field(8, number(1, 1), field(2, field(2, number(1, elements))), field(4, strings.Repeat("\x00", int(size))))
			return node(name, "Const", attr("dtype", number(6, 1)), attr("value", tensor))
		}
		findings := graph.Validate(read(t, constant("whole", 4*elements)+constant("short", 4*elements-4)), release(t, "2.19.1"), withKnown(t))
		if f := findingOf(t, graph.MalformedTensor, findings); !f.IsError() || f.Count != 1 || f.Nodes[0].Node != "short" {
			t.Errorf("got %+v", f)
		}
	}
}

func TestKernelsAndPlacementsFollowTheDevice(t *testing.T) {
	const float = `attr { key: "T" value { type: DT_FLOAT } }`
	input := `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }`
	for _, c := range []struct {
		node string
		rule graph.RuleID
		want [3]finding.Severity // for any machine, a CPU and a GPU
	}{
		{`op: "NcclReduce" input: "x" attr { key: "reduction" value { s: "sum" } } attr { key: "num_devices" value { i: 1 } }`,
			graph.NoKernel, [3]finding.Severity{finding.Warning, finding.Error, ""}},
		{`op: "Tanh" input: "x" attr { key: "_kernel" value { s: "other" } }`, graph.NoKernel, [3]finding.Severity{finding.Error, finding.Error, finding.Error}},
		{`op: "Tanh" input: "x" device: "/gpu:0"`, graph.DevicePlacement, [3]finding.Severity{finding.Warning, finding.Error, ""}},
		{`op: "Tanh" input: "x" device: "/device:TPU:0"`, graph.DevicePlacement, [3]finding.Severity{finding.Warning, finding.Error, finding.Error}},
		{`op: "Tanh" input: "x" device: "/job:a/device:CPU:0"`, graph.DevicePlacement, [3]finding.Severity{finding.Warning, finding.Error, finding.Error}},
		{`op: "Tanh" input: "x" device: "/task:1"`, graph.DevicePlacement, [3]finding.Severity{finding.Warning, finding.Error, finding.Error}},
		{`op: "Tanh" input: "x" device: "/cpu:1"`, graph.DevicePlacement, [3]finding.Severity{finding.Warning, finding.Error, finding.Error}},
		{`op: "Tanh" input: "x" device: "/job:localhost/replica:0/task:0/device:CPU:0"`, graph.DevicePlacement, [3]finding.Severity{}},
	} {
		var got [3]finding.Severity
		for i, device := range []registry.Device{"", registry.CPU, registry.GPU} {
			m := read(t, input+`node { name: "n" `+c.node+float+`} versions { producer: 2129 }`)
			for _, f := range graph.Validate(m, release(t, "2.19.1"), graph.ValidateOptions{Device: device}) {
				if got[i] = f.Severity; f.Rule != c.rule || f.Stage != finding.Run {
					t.Errorf("%s: got %+v", c.node, f)
				}
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.node, got, c.want)
		}
	}
}
