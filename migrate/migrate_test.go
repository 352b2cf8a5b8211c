package migrate_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/migrate"
)

var none migrate.Options

func TestNewNodesKeepEdgesPlacesAndNames(t *testing.T) {
	leaky := strings.Replace(node("y", "LeakyRelu", "x", "^first", float, `_class=list { s: "loc:@x" }`, `_note=s: "mine"`), " op:", ` device: "/cpu:1" op:`, 1)
	run(t, input("x")+input("first")+input("y/Mul_1")+leaky+producer(2000), tf("1.10.0"), none).has(
		`y/Const_0 = Const(^first) _class=["loc:@x"] /cpu:1`,
		`y/Mul_1_ = Mul(x, y/Const_0, ^first) _class=["loc:@x"] /cpu:1`,
		`y = Maximum(y/Mul_1_, x, ^first) _class=["loc:@x"] _note="mine" /cpu:1`,
		"y/Mul_1 = Placeholder()")
}

func TestConstantsJoinTheBranchOfTheirNode(t *testing.T) {
	text := input("x") + node("p", "Placeholder", "dtype=type: DT_BOOL") + node("s", "Switch", "x", "p", float) + node("y", "TopK", "s:1", float, "k=i: 2")
	run(t, text, tf("2.19.1"), none).has("y/frame = Identity(s:1)", "y/Const_0 = Const(^y/frame)")
}

func TestUnusedInputIsStillAwaited(t *testing.T) {
	text := input("x") + input("gamma") + node("y", "BatchNormWithGlobalNormalization", "x", "x", "x", "x", "gamma", float,
		"variance_epsilon=f: 1", "scale_after_normalization=b: false")
	run(t, text, tf("2.19.1"), none).has("y/input_4 = Identity(gamma)", "y = Add(y/Mul_4, x, ^y/input_4)")
}

func TestOutputVanishesOnlyIfUnused(t *testing.T) {
	nodes := input("x") + node("bn", "FusedBatchNormV3", "x", "x", "x", "x", "x", float, "U=type: DT_FLOAT", "_output_shapes=list {"+strings.Repeat(" shape { unknown_rank: true }", 6)+"}") + producer(38)
	o := run(t, nodes, tf("1.10.0"), none)
	same(t, o.report.Vanished, []migrate.Output{{Name: "bn:5"}})
	result := o.model.Graphs[0].Main.Nodes
	same(t, result[len(result)-1].Attrs.Get("_output_shapes").Len(), 5)

	run(t, nodes+node("user", "Identity", "bn:5", float), tf("1.10.0"), none).refuses("bn", "node user uses it")
	for _, user := range []string{
		`signature_def { key: "s" value { outputs { key: "o" value { name: "bn:5" } } } }`,
		`collection_def { key: "c" value { node_list { value: "bn:5" } } }`,
		`collection_def { key: "c" value { bytes_list { value: "\n\004bn:5" } } }`,
	} {
		run(t, "graph_def {"+nodes+"}"+user, tf("1.10.0"), none).refuses("bn", "a signature or collection uses it")
	}
	body := function(`output_arg { name: "r" type: DT_FLOAT }`, `ret { key: "r" value: "bn:reserve_space_3:0" }`,
		node("bn", "FusedBatchNormV3", "x", "x", "x", "x", "x", float, "U=type: DT_FLOAT"))
	run(t, body+producer(38), tf("1.10.0"), none).refuses("bn", "the function's result r uses it")
}

func TestEmptyPlaceholderShapeKeepsItsMeaning(t *testing.T) {
	scalar := node("x", "Placeholder", "dtype=type: DT_FLOAT", "shape=shape {}")
	for version, want := range map[int]string{0: "shape(unknown)", 21: "shape(unknown)", 22: "shape()"} {
		o := run(t, scalar+producer(version), tf("2.19.1"), none)
		o.has("x = Placeholder() shape=" + want)
		same(t, o.model.Graphs[0].Producer, 2129)
	}
}

func TestConsumerLimitsAreNeverEdited(t *testing.T) {
	for _, versions := range []string{"min_consumer: 27", "bad_consumers: 26"} {
		o := run(t, input("x")+"versions { producer: 2000 "+versions+" }", tf("1.10.0"), none)
		o.refuses("", "consumer")
		same(t, o.report.Nearest.Version, "1.11.0")
	}
	g := reread(t, run(t, input("x")+"versions { producer: 2000 min_consumer: 12 bad_consumers: 7 }", tf("1.10.0"), none).model).Graphs[0]
	same(t, []int{g.Producer, g.MinConsumer, g.BadConsumers[0]}, []int{26, 12, 7})
}

func TestRefusalListsEveryNodeAndTheNearestRelease(t *testing.T) {
	text := input("x") + node("a", "Dawsn", "x", float) + node("b", "Dawsn", "x", float) + node("c", "AddV2", "x", "x", float) + producer(2129)
	o := run(t, text, tf("1.14.0"), none)
	same(t, len(o.report.Blockers), 2)
	o.refuses("b", "has no op Dawsn")
	same(t, o.report.Nearest.Version, "2.2.3")

	o = run(t, node("t", "Placeholder", "dtype=type: DT_STRING")+node("y", "CaseFoldUTF8", "t"), tf("2.15.1"), none)
	o.refuses("y", "comes from tensorflow-text")
	same(t, len(o.report.Advice) == 1 && strings.Contains(o.report.Advice[0], "--extra-ops"), true)

	// What only validation finds has a nearest release too, however far off.
	same(t, run(t, input("My>x")+producer(2129), tf("1.14.0"), none).report.Nearest.Version, "2.4.4")

	o = run(t, text+node("d", "Mystery"), tf("1.14.0"), none)
	o.refuses("d", "--extra-ops")
	same(t, o.report.Nearest == nil, true)
}

func TestInvalidModelIsRefused(t *testing.T) {
	run(t, node("y", "AddV2", "nowhere", "nowhere", float), tf("1.3.0"), none).refuses("y", "nowhere")
	run(t, input("x")+node("y", "Relu", "x", float, "novel=b: true"), tf("2.19.1"), none).refuses("y", "no attr novel")
	run(t, node("x", "Placeholder", "dtype=type: DT_FLOAT8_E5M2"), tf("1.14.0"), none).refuses("x", "no dtype float8_e5m2")
	run(t, input("x")+node("y", "AddN", "x", float, "N=i: 2000000000"), tf("1.14.0"), none).refuses("y", "takes 2000000000 inputs")
}

func TestKernelThatChangedNeedsAKnownSource(t *testing.T) {
	text := input("x") + node("y", "LeakyRelu", "x", float, "alpha=f: 2")
	run(t, text, tf("1.10.0"), none).refuses("y", "--from")
	run(t, text, tf("1.10.0"), migrate.Options{From: tf("1.14.0")}).has("y = Maximum(y/Mul_1, x)")
	run(t, text+producer(134), tf("2.19.1"), none).has("y = LeakyRelu(x) alpha=2")

	// Without a producer, nothing says on which side of the change the model was made.
	run(t, text, tf("2.19.1"), none).refuses("y", "--from")

	quantize := input("x") + node("y", "QuantizeAndDequantize", "x", float) + producer(21)
	run(t, quantize, tf("2.19.1"), none).needs("quantize-and-dequantize-any-source")
	run(t, quantize, tf("2.19.1"), migrate.Options{From: tf("1.1.0")}).does("quantize-and-dequantize", "quantize-spelt-out")
}

func TestPlaceholderAttrsInFunctions(t *testing.T) {
	generic := func(nodes ...string) string {
		text := function(`attr { name: "U" type: "type" } attr { name: "A" type: "float" }`, "", nodes...)
		return strings.Replace(text, "type: DT_FLOAT", `type_attr: "U"`, 1) + producer(2000)
	}
	const u = `T=placeholder: "U"`
	run(t, generic(node("y", "AddV2", "x", "x", u)), tf("1.3.0"), none).has("y = Add(x, x)")
	run(t, generic(node("y", "LeakyRelu", "x", u)), tf("1.10.0"), none).needs("bfloat16-rounding") // U may be bfloat16.
	run(t, generic(node("y", "LeakyRelu", "x", u)), tf("1.10.0"), accepting("bfloat16-rounding", "narrow-cast-overflow", "rare-casts", "bfloat16-casts", "unsigned-folding")).
		has("y/Cast_1 = Cast(y/Const_0:output:0) DstT=$U SrcT=float")
	run(t, generic(node("y", "LeakyRelu", "x", u, `alpha=placeholder: "A"`)), tf("1.10.0"), none).refuses("y", "$A is not known")
}

func TestFamiliesChangeTogetherOrNotAtAll(t *testing.T) {
	const str = "T=type: DT_STRING"
	queue := node("q", "FIFOQueue", "component_types=list { type: DT_STRING }", "_output_shapes=list { shape { dim { size: 2 } } }") +
		node("via", "RefIdentity", "q", str) + node("size", "QueueSize", "via")
	reader := node("r", "IdentityReader") + node("read", "ReaderRead", "r", "q")
	modernize := migrate.Options{Modernize: true}

	run(t, queue, tf("2.19.1"), none).has("size = QueueSize(via)")
	run(t, queue+reader, tf("2.19.1"), none).has("size = QueueSizeV2(via)", "via = Identity(q)", "read = ReaderReadV2(r, q)")
	o := run(t, queue, tf("2.19.1"), modernize)
	o.has("size = QueueSizeV2(via)")
	same(t, o.model.Graphs[0].Main.Nodes[0].Attrs.Get("_output_shapes").String(), "[shape(unknown)]")

	run(t, queue+node("shown", "StringToHashBucket", "q", "num_buckets=i: 2"), tf("2.19.1"), modernize).refuses("q", "node shown has no form")
	exposed := "graph_def {" + queue + `} signature_def { key: "s" value { outputs { key: "o" value { name: "via:0" } } } }`
	run(t, exposed, tf("2.19.1"), modernize).refuses("via", "a signature exposes it")
	fed := node("h", "Placeholder", "dtype=type: DT_STRING") + input("flow") + node("size", "TensorArraySizeV2", "h", "flow")
	run(t, fed, tf("2.19.1"), none).refuses("size", "node h has no form")
}

func TestOpsWithoutARewriteSayWhy(t *testing.T) {
	run(t, node("words", "Skipgram", `filename=s: "f"`, "batch_size=i: 1"), tf("2.19.1"), none).refuses("words", "read a corpus")
}

func TestFedConstantIsNoConstant(t *testing.T) {
	nodes := input("x") + node("k", "Const", "dtype=type: DT_INT32", "value=tensor { dtype: DT_INT32 }") + node("y", "MatrixSetDiagV2", "x", "x", "k", float)
	run(t, nodes, tf("1.14.0"), none).has("y = MatrixSetDiag(x, x)")
	fed := "graph_def {" + nodes + `} signature_def { key: "s" value { inputs { key: "k" value { name: "k:0" } } } }`
	run(t, fed, tf("1.14.0"), none).refuses("y", "k would have to be a constant")
}

func TestShapesAreFollowedDownALongChain(t *testing.T) {
	var text strings.Builder
	text.WriteString(node("n0", "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { dim { size: -1 } dim { size: 3 } }"))
	const length = 20000
	for i := range length {
		text.WriteString(node(fmt.Sprint("n", i+1), "Relu", fmt.Sprint("n", i), float))
	}
	text.WriteString(node("y", "Softmax", fmt.Sprint("n", length), float) + producer(2000))
	run(t, text.String(), tf("1.10.0"), none).does("softmax-keeps-nan") // and not softmax-any-rank
}

func TestObjectsAreFittedToTheLoader(t *testing.T) {
	saved := func(objects string) string {
		return "graph_def {" + input("x") + `} object_graph_def { nodes { captured_tensor { name: "inner" } }
			concrete_functions { key: "gradient" value { bound_inputs: 0 } } concrete_functions { key: "serve" value {} } ` + objects + "}"
	}
	for version, kept := range map[string]bool{"2.4.3": false, "2.8.1": true, "1.14.0": true} {
		written := encoded(t, run(t, saved(""), tf(version), none).model)
		for text, want := range map[string]bool{"inner": kept, "gradient": kept, "_generic_user_object": !kept, "serve": true} {
			if bytes.Contains(written, []byte(text)) != want {
				t.Errorf("%s: has %q is %v", version, text, !want)
			}
		}
	}
	run(t, saved(`nodes { function { concrete_functions: "gradient" } }`), tf("2.4.3"), none).refuses("", "captures a tensor")
	run(t, saved(`nodes { registered_name: "mine" }`), tf("2.6.0"), none).refuses("", "registered type")
	run(t, saved(`concrete_functions { key: "f" value { output_signature { tensor_value {} } } }`), tf("2.8.1"), none).refuses("", "Python argument")
}

func TestHugeLengthsAreNeverExpanded(t *testing.T) {
	const billions = "2000000000"
	wide := function("", "", node("parts", "Unpack", "x", float, "num=i: "+billions)) + producer(2000)
	run(t, wide, tf("1.10.0"), none).has("parts = Unpack(x) axis=0 num=" + billions)

	shaped := func(name string, channels string) string {
		return node(name, "Placeholder", "dtype=type: DT_FLOAT", "shape=shape { dim { size: 1 } dim { size: 1 } dim { size: 2 } dim { size: "+channels+" } }")
	}
	groups := shaped("x", billions) + shaped("w", billions) + node("y", "Conv2D", "x", "w", float, "strides=list { i: [1, 1, 1, 1] }", `padding=s: "SAME"`)
	run(t, groups+producer(2000), tf("1.14.0"), none).refuses("y", "groups")
}
