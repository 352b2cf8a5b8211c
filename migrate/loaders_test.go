package migrate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/migrate"
)

func asText(t *testing.T, m *graph.Model) string {
	t.Helper()
	var text strings.Builder
	if err := m.Write(t.Context(), &text, graph.Text); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func finds(text, release string, loader graph.Loader, rule graph.RuleID) bool {
	findings := graph.Validate(must(graph.Read("model", strings.NewReader(text))), tf(release), graph.ValidateOptions{Known: allReleases, Loader: loader})
	return slices.ContainsFunc(findings, func(f graph.Finding) bool { return f.Rule == rule && f.IsError() })
}

func TestObjectsThatALoaderCannotRebuild(t *testing.T) {
	spec := func(value string) string {
		return `concrete_functions { key: "f" value { output_signature { ` + value + ` } } }`
	}
	for objects, releases := range map[string][2]string{
		spec("type_spec_value { type_spec_class: EXTENSION_TYPE_SPEC }"):   {"2.5.3", "2.6.5"},
		spec("type_spec_value { type_spec_class: ROW_PARTITION_SPEC }"):    {"2.2.3", "2.3.4"},
		spec("numpy_value { dtype: DT_FLOAT }"):                            {"2.13.1", "2.14.1"},
		`nodes { resource {} saveable_objects { key: "table" value {} } }`: {"2.2.3", "2.3.4"},
	} {
		text := savedModel(input("x"), "object_graph_def {"+objects+"}")
		o := run(t, text, tf(releases[0]), none)
		o.refuses("", "cannot rebuild")
		same(t, strings.Contains(o.report.Advice[0], "--loader session"), true)
		run(t, text, tf(releases[0]), migrate.Options{Loader: graph.SessionLoader}).caveats()
		run(t, text, tf(releases[1]), none).caveats()
		same(t, []bool{finds(text, releases[0], "", graph.LoaderFails), finds(text, releases[0], graph.SessionLoader, graph.LoaderFails),
			finds(text, releases[1], "", graph.LoaderFails)}, []bool{true, false, false})
	}
}

func TestOptimizerSlotsAreUnlinkedForKeras3(t *testing.T) {
	text := savedModel(input("x"), `object_graph_def { nodes { user_object { identifier: "optimizer" } slot_variables { slot_name: "m" } } }`)
	o := run(t, text, tf("2.16.2"), none)
	o.caveats()
	same(t, strings.Contains(o.report.Warnings[0], "[unlink-optimizer-slots]"), true)
	same(t, strings.Contains(asText(t, o.model), "slot_variables"), false)
	same(t, strings.Contains(asText(t, run(t, text, tf("2.15.1"), none).model), "slot_variables"), true)
}

func TestAssetsAreListedForOldLoaders(t *testing.T) {
	text := savedModel(typed("path", "STRING")+node("init", "NoOp"), `asset_file_def { tensor_info { name: "path:0" } filename: "v.txt" }
		signature_def { key: "__saved_model_init_op" value { outputs { key: "__saved_model_init_op" value { name: "init" } } } }`)
	old := asText(t, run(t, text, tf("1.12.3"), none).model)
	for _, want := range []string{`key: "saved_model_assets"`, "tensorflow.AssetFileDef", `key: "saved_model_main_op" value { node_list { value: "init"`} {
		if !strings.Contains(old, want) {
			t.Errorf("no %s in %s", want, old)
		}
	}
	same(t, strings.Contains(asText(t, run(t, text, tf("1.13.2"), none).model), "collection_def"), false)
}

func TestStaleShapesGoWithAllThatFollowsFromThem(t *testing.T) {
	const three = "shape { dim { size: 3 } } "
	shapes := func(list string) string { return "_output_shapes=list { " + list + " }" }
	text := input("x") + node("grad", "FusedBatchNormGrad", "x", "x", "x", "x", "x", float, "is_training=b: false",
		shapes("shape { unknown_rank: true } "+strings.Repeat(three, 4))) +
		node("next", "Identity", "grad:3", float, shapes(three)) + node("other", "Identity", "x", float, shapes(three)) + producer(26)
	run(t, text, tf("2.19.1"), none).has("grad = FusedBatchNormGrad(x, x, x, x, x) is_training=false", "next = Identity(grad:3)",
		"other = Identity(x) _output_shapes=[shape(3)]")
	same(t, []bool{finds(text, "2.19.1", "", graph.StaleOutputShapes), finds(text, "1.10.1", "", graph.StaleOutputShapes)}, []bool{true, false})

	edited := constant("c") + node("y", "Neg", "c", float, shapes(three))
	same(t, finds(edited, "1.10.1", "", graph.StaleOutputShapes), true)
	run(t, edited, tf("1.10.1"), none).has("y = Neg(c)")
}

func metaGraph(nodes, rest string) string { return "graph_def {" + nodes + producer(2129) + "}" + rest }

func TestNewNodesJoinTheContextOfTheirNode(t *testing.T) {
	// A CondContextDef whose values are s:1, y:0 and outer:0, of which the last is external.
	const context = `\052\043\012\003s:1\012\003y:0\012\007outer:0\022\016\012\007outer:0\022\003s:1`
	text := metaGraph(input("x")+node("outer", "LeakyRelu", "x", float)+typed("p", "BOOL")+node("s", "Switch", "outer", "p", float)+node("y", "LeakyRelu", "s:1", float),
		`collection_def { key: "cond_context" value { bytes_list { value: "`+context+`" } } }`)
	_, contexts, _ := strings.Cut(asText(t, run(t, text, tf("1.10.1"), none).model), "cond_context")
	for tensor, want := range map[string]bool{"y/Mul_1:0": true, "y/Const_0:0": true, "y/frame:0": true, "outer/Mul_1:0": false} {
		if strings.Contains(contexts, tensor) != want {
			t.Errorf("%s listed: want %t in %s", tensor, want, contexts)
		}
	}
}

func TestAMetaGraphKeepsItsGradients(t *testing.T) {
	sum := input("x") + node("y", "AddV2", "x", "x", float)
	run(t, metaGraph(sum, ""), tf("1.10.1"), none).has("y = Add(x, x)")
	run(t, sum+producer(2129), tf("1.10.1"), none).has("y = AddV2(x, x)")

	overridden := input("x") + node("y", "LeakyRelu", "x", float, `_gradient_op_type=s: "Identity"`)
	run(t, metaGraph(overridden, ""), tf("1.10.1"), none).refuses("y", "gradient is overridden")
	run(t, overridden+producer(2129), tf("1.10.1"), none).refuses("y", "[lost-gradient]")
	o := run(t, overridden+producer(2129), tf("1.10.1"), migrate.Options{Accept: []string{"lost-gradient"}})
	o.has("y = Maximum(y/Mul_1, x)")
	same(t, o.report.Caveats[len(o.report.Caveats)-1].ID, "lost-gradient")
}
