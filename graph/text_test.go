package graph

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
)

func TestTextThatOnlyTensorFlowsParserTakes(t *testing.T) {
	const frame = `node { name: "a" op: "NoOp" attr { key: "_k" value { @ } } }`
	for odd, plain := range map[string]string{
		"f: -nan":                          "f: nan",
		"list { f: [-NaN, - nan, -1] }":    "list { f: [nan, nan, -1] }",
		"\vi:\f1":                          "i: 1",
		"s: \"\xff\x801é\x01\"":            `s: "\377\2001\303\251\001"`,
		"s: '-nan \\' \f\"#' # \"\xff\n\v": `s: "-nan ' \014\"#"`,
	} {
		got, err := Read("odd", strings.NewReader(strings.Replace(frame, "@", odd, 1)))
		if err != nil {
			t.Errorf("%q: %v", odd, err)
			continue
		}
		want, _ := parseText(newMessage(GraphDef), []byte(strings.Replace(frame, "@", plain, 1)), 0)
		if string(written(t, got)) != string(want) {
			t.Errorf("%q is not read as %q", odd, plain)
		}
	}
}

func TestTextHoldsOnlyWhatItsReleaseParses(t *testing.T) {
	wire, err := parseText(newMessage(MetaGraph), []byte(`
		graph_def { node { name: "a" op: "NoOp" experimental_debug_info { original_node_names: "b" } experimental_type { type_id: TFT_ITERATOR } } }
		signature_def { key: "s" value { outputs { key: "y" value { composite_tensor { components { name: "a:0" } } } } } }`), 0)
	if err != nil {
		t.Fatal(err)
	}
	for release, want := range map[string]string{
		"1.12.3": "",
		"1.15.5": "original_node_names composite_tensor",
		"2.0.4":  "original_node_names",
		"2.8.4":  "original_node_names composite_tensor experimental_type",
		"2.22.0": "original_node_names composite_tensor experimental_type TFT_ITERATOR",
		"":       "original_node_names composite_tensor experimental_type TFT_ITERATOR",
	} {
		var text strings.Builder
		if err := writeText(t.Context(), &text, MetaGraph, wire, release); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"original_node_names", "composite_tensor", "experimental_type", "TFT_ITERATOR"} {
			if strings.Contains(text.String(), name) != strings.Contains(want, name) {
				t.Errorf("for %q, want only %q in:\n%s", release, want, &text)
			}
		}
	}
}

// The pieces in which text is written must add up to the text of the whole message.
func TestTextInPiecesIsThatOfTheWhole(t *testing.T) {
	nodes := strings.Repeat(`node { name: "a\nb" op: "NoOp" attr { key: "_k" value { s: "}" } } }`, textBatch/8)
	part := `meta_graphs { graph_def { versions { producer: 1 } library { gradient { function_name: "f" }
		function { ret { key: "y" value: "x" } signature { name: "f" } ` + strings.ReplaceAll(nodes, "node {", "node_def {") + `} function {} } ` + nodes + `}
		meta_info_def { tags: "serve" } } meta_graphs { graph_def {} } saved_model_schema_version: 1`
	wire, err := parseText(newMessage(SavedModel), []byte(part), 0)
	if err != nil {
		t.Fatal(err)
	}
	twice := appendBytes(nil, metaGraphDef, appendBytes(nil, graphNode, appendString(nil, nodeName, "merged")))
	wire = appendBytes(wire, savedModelMetaGraphs, append(twice, twice...))
	whole, got := newMessage(SavedModel), new(strings.Builder)
	if err := errors.Join(proto.Unmarshal(wire, whole), writeText(t.Context(), got, SavedModel, wire, "")); err != nil {
		t.Fatal(err)
	}
	if want, _ := pbtext.Marshal(whole); got.String() != string(want) {
		t.Errorf("got %d bytes, want %d", got.Len(), len(want))
	}
}
