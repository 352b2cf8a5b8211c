package prune_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func known() []*registry.Registry { return []*registry.Registry{must(history.Load("2.22.0"))} }

// pruned returns what is written of a SavedModel, and the names of the nodes of
// its first graph.
func pruned(t *testing.T, m *graph.Model, s prune.Selection) ([]*tfpb.MetaGraphDef, []string) {
	t.Helper()
	defer func() { _ = m.Close() }()
	var wire bytes.Buffer
	var saved tfpb.SavedModel
	if err := prune.Apply(m, s, known); err != nil || m.Write(t.Context(), &wire, graph.Binary) != nil || proto.Unmarshal(wire.Bytes(), &saved) != nil {
		t.Fatalf("not pruned and written: %v", err)
	}
	var names []string
	for _, n := range saved.GetMetaGraphs()[0].GetGraphDef().GetNode() {
		names = append(names, n.GetName())
	}
	return saved.GetMetaGraphs(), names
}

func TestATrainingSignatureGoesWithItsFunctions(t *testing.T) {
	metas, names := pruned(t, must(graph.Open("../freeze/testdata/control")), prune.Selection{Signatures: []string{"serving_default"}})
	meta := metas[0]
	if keys := slices.Sorted(maps.Keys(meta.GetSignatureDef())); !slices.Equal(keys, []string{"__saved_model_init_op", "serving_default"}) {
		t.Errorf("the signatures are %q", keys)
	}
	if slices.Contains(names, "train_delta") || !slices.Contains(names, meta.GetSaverDef().GetRestoreOpName()) {
		t.Errorf("the nodes are %q", names)
	}
	library := map[string]bool{"": true}
	for _, f := range meta.GetGraphDef().GetLibrary().GetFunction() {
		library[f.GetSignature().GetName()] = true
		if strings.Contains(f.GetSignature().GetName(), "train") {
			t.Errorf("%s is still there", f.GetSignature().GetName())
		}
	}
	for _, object := range meta.GetObjectGraphDef().GetNodes() {
		for _, name := range append(object.GetFunction().GetConcreteFunctions(), object.GetBareConcreteFunction().GetConcreteFunctionName()) {
			if !library[name] {
				t.Errorf("an object names %s, which is gone", name)
			}
		}
		if object.GetUserObject().GetIdentifier() == "signature_map" && len(object.GetChildren()) != 1 {
			t.Errorf("Python would load the signatures %v", object.GetChildren())
		}
	}
}

func TestCollectionsNameOnlyWhatIsLeft(t *testing.T) {
	metas, names := pruned(t, must(graph.Open("../freeze/testdata/session")), prune.Selection{Outputs: []string{"while/Exit"}})
	collections := metas[0].GetCollectionDef()
	has := func(tensor string) bool { return slices.Contains(names, strings.Split(tensor, ":")[0]) }
	if has("y") || has("GradientDescent") || collections["train_op"] != nil || collections["cond_context"] != nil || len(metas[0].GetSignatureDef()) > 0 {
		t.Errorf("the collections are %q", slices.Sorted(maps.Keys(collections)))
	}
	var loop tfpb.WhileContextDef
	if err := proto.Unmarshal(collections["while_context"].GetBytesList().GetValue()[0], &loop); err != nil {
		t.Fatal(err)
	}
	wanted := slices.Concat(loop.GetValuesDef().GetValues(), loop.GetLoopExitNames(), loop.GetLoopEnterNames(), []string{loop.GetPivotForBodyName()})
	for _, wire := range collections["variables"].GetBytesList().GetValue() {
		var v tfpb.VariableDef
		if err := proto.Unmarshal(wire, &v); err != nil {
			t.Fatal(err)
		}
		wanted = append(wanted, v.GetVariableName(), v.GetInitializerName(), v.GetSnapshotName())
	}
	if len(collections["variables"].GetBytesList().GetValue()) != 4 || has("while/Exit_1") {
		t.Errorf("want all four variables, and one exit of the loop, in %q", names)
	}
	if missing := slices.DeleteFunc(wanted, has); len(missing) > 0 {
		t.Errorf("the collections name %q", missing)
	}
}

const twoGraphs = `
meta_graphs { graph_def { node { name: "a" op: "NoOp" } } signature_def { key: "train" value { outputs { key: "a" value { name: "a:0" } } } } }
meta_graphs {
  graph_def {
    node { name: "unused" op: "Placeholder" }
    node { name: "other" op: "NoOp" }
    node { name: "first" op: "NoOp" }
    node { name: "y" op: "NoOp" input: "^first" attr { key: "_class" value { list { s: ["loc:@other", "loc:@first"] } } } }
  }
  signature_def { key: "serve" value { inputs { key: "x" value { name: "unused:0" } } outputs { key: "y" value { name: "y:0" } } } }
}`

func TestOtherMetaGraphsAndColocationsGo(t *testing.T) {
	metas, names := pruned(t, must(graph.Read("model", strings.NewReader(twoGraphs))), prune.Selection{Signatures: []string{"serve"}})
	if len(metas) != 1 || !slices.Equal(names, []string{"unused", "first", "y"}) {
		t.Fatalf("got %d graphs, and %q", len(metas), names)
	}
	if groups := metas[0].GetGraphDef().GetNode()[2].GetAttr()["_class"].GetList().GetS(); len(groups) != 1 || string(groups[0]) != "loc:@first" {
		t.Errorf("got %q", groups)
	}
}

func TestANameThatIsNotThere(t *testing.T) {
	for want, s := range map[string]prune.Selection{
		"It has serve, train.": {Signatures: []string{"serve", "Serve"}},
		`the output "z:0"`:     {Outputs: []string{"y", "z:0"}},
	} {
		m := must(graph.Read("model", strings.NewReader(twoGraphs)))
		if err := prune.Apply(m, s, known); err == nil || !strings.Contains(err.Error(), want) || m.Changed() {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheGradientOfAKeptFunctionStays(t *testing.T) {
	const library = `library {
	  function { signature { name: "F" } } function { signature { name: "Grad" } } function { signature { name: "Other" } }
	  gradient { function_name: "F" gradient_func: "Grad" } }`
	for node, want := range map[string][]string{
		`op: "F"`:    {"F", "Grad"},
		`op: "NoOp"`: nil,
		`op: "SymbolicGradient" attr { key: "f" value { func { name: "F" } } }`: {"F", "Grad", "Other"},
	} {
		m := must(graph.Read("model", strings.NewReader(`node { name: "y" `+node+` } `+library)))
		if err := prune.Apply(m, prune.Selection{Outputs: []string{"y"}}, known); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range m.Graphs[0].Functions {
			got = append(got, f.Name())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: kept %q, want %q", node, got, want)
		}
	}
}
