package loader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/registry"
)

func open(t *testing.T, text string) *loader.Model {
	t.Helper()
	newest, err := history.Load("2.22.0")
	if err != nil {
		t.Fatal(err)
	}
	m, err := graph.Read("test", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	l, err := m.Loading(m.Graphs[0], m.Graphs[0].View(ir.Env{Define: func(n *ir.Node) []*registry.Op { return []*registry.Op{newest.Op(n.Op)} }}))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func node(field, name, op, inputs, attrs string) string {
	return fmt.Sprintf("%s { name: %q op: %q input: [%s] %s }\n", field, name, op, inputs, attrs)
}

const (
	float   = `attr { key: "dtype" value { type: DT_FLOAT } }`
	handles = `attr { key: "Tin" value { list { type: [DT_RESOURCE, DT_RESOURCE] } } } attr { key: "Tout" value { list { type: DT_RESOURCE } } }`
)

func call(field, name, function, inputs string) string {
	return node(field, name, "StatefulPartitionedCall", inputs, handles+fmt.Sprintf(` attr { key: "f" value { func { name: %q } } }`, function))
}

func function(name, nodes, result string) string {
	return fmt.Sprintf(`function { signature { name: %q input_arg { name: "a" type: DT_RESOURCE } input_arg { name: "b" type: DT_RESOURCE }
		output_arg { name: "r" type: DT_RESOURCE } } %s ret { key: "r" value: %q } }`, name, nodes, result)
}

var variables = node("node", "v", "VarHandleOp", "", float) + node("node", "w", "VarHandleOp", "", float)

// unset names the variables and tables that a node reads and nothing sets.
func unset(l *loader.Model, steps loader.Steps, name string) (names []string) {
	for _, creator := range l.Run(steps).Unset(l.Needs([]string{name}, nil)) {
		names = append(names, creator.Node().Name)
	}
	slices.Sort(names)
	return names
}

// Each function calls the one before it twice, so there are 2^60 calls.
func TestHandlesAreFollowedThroughCallsOnce(t *testing.T) {
	text := variables + "library {" + function("f0", node("node_def", "read", "ReadVariableOp", `"a"`, float), "b")
	for i := 1; i <= 60; i++ {
		inner := fmt.Sprint("f", i-1)
		text += function(fmt.Sprint("f", i), call("node_def", "one", inner, `"a", "b"`)+call("node_def", "two", inner, `"a", "one:output:0"`), "two:output:0")
	}
	l := open(t, text+"}"+call("node", "y", "f60", `"v", "w"`)+node("node", "set", "AssignVariableOp", `"y", "y"`, float)+
		node("node", "z", "ReadVariableOp", `"y"`, float))
	if got := unset(l, loader.Steps{}, "y"); !slices.Equal(got, []string{"v"}) {
		t.Errorf("y finds %q unset", got)
	}
	if got := unset(l, loader.Steps{}, "z"); !slices.Equal(got, []string{"v", "w"}) {
		t.Errorf("z finds %q unset", got)
	}
	if got := unset(l, loader.Steps{Restore: "set"}, "z"); !slices.Equal(got, []string{"v"}) {
		t.Errorf("after set, z finds %q unset", got)
	}
}

func TestHandlesAreFollowedRoundALoop(t *testing.T) {
	l := open(t, variables+node("node", "enter", "Enter", `"w"`, "")+node("node", "merge", "Merge", `"enter", "next"`, "")+
		node("node", "switch", "Switch", `"merge", "v"`, "")+node("node", "next", "NextIteration", `"switch:1"`, "")+
		node("node", "first", "ReadVariableOp", `"merge"`, float)+node("node", "y", "ReadVariableOp", `"switch:1", "^first"`, float))
	for _, name := range []string{"first", "y"} {
		if got := unset(l, loader.Steps{}, name); !slices.Equal(got, []string{"w"}) {
			t.Errorf("%s finds %q unset", name, got)
		}
	}
}

func TestOnlyListedStateIsModelled(t *testing.T) {
	for op, modelled := range map[string]bool{
		"RandomUniform": true, "TensorArrayV3": true, "Assert": true, "HashTableV2": true, "TensorSliceDataset": true, "Neg": true,
		"RandomShuffleQueueV2": false, "IteratorV2": false, "Unstage": false, "GetSessionTensor": false, "TFRecordReaderV2": false,
	} {
		l := open(t, node("node", "y", op, "", ""))
		if got := l.Unmodelled(l.Everything(), l.Run(loader.Steps{})); (got == nil) != modelled {
			t.Errorf("%s: got %v", op, got)
		}
	}
}
