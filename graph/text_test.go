package graph

import (
	"strings"
	"testing"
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
		want, _ := parseText(GraphDef, []byte(strings.Replace(frame, "@", plain, 1)))
		if string(written(t, got)) != string(want) {
			t.Errorf("%q is not read as %q", odd, plain)
		}
	}
}

func TestTextHoldsOnlyWhatItsReleaseParses(t *testing.T) {
	wire, err := parseText(MetaGraph, []byte(`
		graph_def { node { name: "a" op: "NoOp" experimental_debug_info { original_node_names: "b" } experimental_type { type_id: TFT_ITERATOR } } }
		signature_def { key: "s" value { outputs { key: "y" value { composite_tensor { components { name: "a:0" } } } } } }`))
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
		text, err := binaryToText(MetaGraph, wire, release)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"original_node_names", "composite_tensor", "experimental_type", "TFT_ITERATOR"} {
			if strings.Contains(string(text), name) != strings.Contains(want, name) {
				t.Errorf("for %q, want only %q in:\n%s", release, want, text)
			}
		}
	}
}
