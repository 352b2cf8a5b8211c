package graph_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

func functionText(name, op string) string {
	return `function { signature { name: "` + name + `" } attr { key: "_of" value { s: "` + name + `" } } node_def { name: "n" op: "` + op + `" } }`
}

func wantText(t *testing.T, m *graph.Model, want string) {
	t.Helper()
	if got, want := write(t, read(t, write(t, m, graph.Binary)), graph.Text), write(t, read(t, want), graph.Text); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnEditLandsInItsFunctionWhenAnotherIsDropped(t *testing.T) {
	const gradients = `gradient { function_name: "f" gradient_func: "g" } `
	m := read(t, "library {"+functionText("f", "A")+functionText("g", "B")+gradients+`gradient { function_name: "g" gradient_func: "g" } }`)
	g := m.Graphs[0]
	g.Functions = g.Functions[1:]
	g.Functions[0].Nodes = []*graph.Node{{Name: "n", Op: "C"}}
	wantText(t, m, "library {"+functionText("g", "C")+`gradient { function_name: "g" gradient_func: "g" } }`)
}

func TestAFunctionIsAddedWithANodeOfTheMainGraph(t *testing.T) {
	m := read(t, `node { name: "n" op: "A" }`)
	g := m.Graphs[0]
	signature, err := registry.DecodeSignature([]byte(field(1, "f")))
	must(t, err)
	g.Functions = []*graph.Body{{Signature: signature, Nodes: g.Main.Nodes, ControlRet: map[string]string{"c": "n"}}}
	wantText(t, m, `node { name: "n" op: "A" }
		library { function { signature { name: "f" } node_def { name: "n" op: "A" } control_ret { key: "c" value: "n" } } }`)
}

const oneNodeMeta = `meta_info_def { tags: "serve" tensorflow_version: "2.19.1" } graph_def { node { name: "n" op: "A" } } `

func TestBindingsAreReplaced(t *testing.T) {
	const fresh = `signature_def { key: "new" value { outputs { key: "y" value { name: "n:1" } } } } `
	m := read(t, oneNodeMeta+`saver_def { restore_op_name: "old" } signature_def { key: "old" value {} }`)
	other := read(t, oneNodeMeta+fresh)
	wire, err := other.Bindings(other.Graphs[0])
	must(t, err)
	g := m.Graphs[0]
	if !m.Mentions(g, "old") {
		t.Error("the saver is not mentioned")
	}
	must(t, m.SetBindings(g, wire))
	if m.Mentions(g, "old") || !m.Mentions(g, "n:1") || len(g.Meta.Signatures) != 1 || g.Meta.Signatures[0].Key != "new" {
		t.Errorf("the model still shows its old bindings: %+v", g.Meta.Signatures)
	}
	g.Meta.TensorFlowVersion = "1.15.5"
	wantText(t, m, strings.Replace(oneNodeMeta, "2.19.1", "1.15.5", 1)+fresh)
}

func TestAMetaGraphIsWrittenBareWithAStreamedTensor(t *testing.T) {
	header, err := registry.DecodeValue([]byte(field(8, number(1, 4), field(2, field(2, number(1, 3))))))
	must(t, err)
	for content, sound := range map[string]bool{field(4, "abc"): true, field(4, "abcd"): false} {
		m := read(t, oneNodeMeta)
		value, err := m.StreamedTensor(header, 5, func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return err
		})
		must(t, err)
		m.Kind, m.Graphs[0].Main.Nodes = graph.GraphDef, []*graph.Node{{Name: "c", Op: "Const", Attrs: registry.NodeAttrs{{Name: "value", Value: value}}}}
		if !sound {
			wantError(t, m.Write(t.Context(), io.Discard, graph.Binary), "5 bytes came out as 6")
			continue
		}
		wantText(t, m, `node { name: "c" op: "Const" attr { key: "value" value { tensor {
			dtype: DT_UINT8 tensor_shape { dim { size: 3 } } tensor_content: "abc" } } } }`)
	}
}

func TestAMetaGraphIsTakenOutOfASavedModel(t *testing.T) {
	second := "meta_graphs {" + strings.Replace(oneNodeMeta, "serve", "train", 1) + "}"
	m := read(t, "saved_model_schema_version: 1 meta_graphs {"+oneNodeMeta+"}"+second)
	m.Graphs = slices.Delete(m.Graphs, 0, 1)
	wantText(t, m, "saved_model_schema_version: 1 "+second)
}

func TestInvalidUTF8IsDamageInEveryStringField(t *testing.T) {
	const bad = "\xff"
	sound := node("a", "NoOp")
	meta := func(rest string) string { return field(1, field(4, "serve")) + field(2, sound) + rest }
	for name, wire := range map[string]string{
		"name":       sound + node(bad, "NoOp"),
		"input":      sound + node("b", "NoOp", field(3, bad)),
		"device":     sound + node("b", "NoOp", field(4, bad)),
		"attr name":  sound + node("b", "NoOp", attr(bad, number(3, 1))),
		"debug info": sound + node("b", "NoOp", field(6, field(1, bad))),
		"gradient":   sound + field(2, field(2, field(1, bad))),
		"saver":      meta(field(3, field(1, bad))),
		"collection": meta(field(4, field(1, "k"), field(2, field(1, field(1, bad))))),
		"objects":    meta(field(7, field(1, field(1, field(2, bad))))),
	} {
		t.Run(name, func(t *testing.T) { wantError(t, readError(wire), "not valid UTF-8") })
	}
}
