package ccops

import (
	"strconv"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// wantOp compares the one op of some C++ with the fields of an OpDef. No fields
// stand for a refusal.
func wantOp(t *testing.T, calls, fields string) {
	t.Helper()
	ops, _, err := oneFile(`REGISTER_OP("A")` + calls + ";").read(Options{})
	if fields == "" {
		if err == nil || !strings.HasPrefix(err.Error(), "src/a.cc:1: op A: ") {
			t.Errorf("%s: got %s, %v, want an error at its line", calls, brief(ops), err)
		}
		return
	}
	want, wantErr := registry.Read("want", strings.NewReader(`op { name: "A" `+fields+" }"), registry.ReadOptions{})
	if err != nil || wantErr != nil {
		t.Errorf("%s: %v, %v", calls, err, wantErr)
	} else if !ops[0].Equal(want.Op("A")) {
		got, _ := ops[0].MarshalText()
		t.Errorf("%s: got\n%swant %s", calls, got, fields)
	}
}

// TensorFlow 2.15 registers each of these specs so, or refuses it.
func TestAttrSpecs(t *testing.T) {
	for spec, fields := range map[string]string{
		`int = 010`:                               `type: "int" default_value { i: 10 }`,
		`int >= -3 = -1`:                          `type: "int" default_value { i: -1 } has_minimum: true minimum: -3`,
		`int>=1=2`:                                `type: "int" default_value { i: 2 } has_minimum: true minimum: 1`,
		`float = .5`:                              `type: "float" default_value { f: 0.5 }`,
		`float = 1e50`:                            `type: "float" default_value { f: inf }`,
		`float = 0x10`:                            `type: "float" default_value { f: 16 }`,
		`float = nan`:                             `type: "float" default_value { f: nan }`,
		`bool = True`:                             `type: "bool" default_value { b: true }`,
		`string = "\x41\101\n\'"`:                 `type: "string" default_value { s: "AA\n'" }`,
		"string = '\n'":                           `type: "string" default_value { s: "\n" }`,
		`type = DT_HALF`:                          `type: "type" default_value { type: DT_HALF }`,
		`list(int) = [ ]`:                         `type: "list(int)" default_value { list {} }`,
		`list( int ) >= 2 = [1,2]`:                `type: "list(int)" default_value { list { i: [1, 2] } } has_minimum: true minimum: 2`,
		`list(string) = ['a', "b,]"]`:             `type: "list(string)" default_value { list { s: ["a", "b,]"] } }`,
		`list({'a','b'}) = ['a']`:                 `type: "list(string)" default_value { list { s: "a" } } allowed_values { list { s: ["a", "b"] } }`,
		`{'a', "b", } = 'a'`:                      `type: "string" default_value { s: "a" } allowed_values { list { s: ["a", "b"] } }`,
		`{float32, float64, float16}`:             `type: "type" allowed_values { list { type: [DT_FLOAT, DT_DOUBLE, DT_HALF] } }`,
		`{quantizedtype, bool,}`:                  `type: "type" allowed_values { list { type: [DT_QINT8, DT_QUINT8, DT_QINT32, DT_QINT16, DT_QUINT16, DT_BOOL] } }`,
		`shape = <dim <size: 1>>`:                 `type: "shape" default_value { shape { dim { size: 1 } } }`,
		`list(shape) = [{}, {dim{size:1}}]`:       `type: "list(shape)" default_value { list { shape {} shape { dim { size: 1 } } } }`,
		`tensor = { dtype: DT_INT32 int_val: 5 }`: `type: "tensor" default_value { tensor { dtype: DT_INT32 int_val: 5 } }`,
		`func = { name: 'f' }`:                    `type: "func" default_value { func { name: "f" } }`,

		`int = 0x10`: "", `int = 1.0`: "", `int = 00`: "", `int = 1,`: "", `int =`: "", `int >= +1`: "", `int32`: "", `float = 1.5f`: "", `float >= 1`: "",
		`string = x`: "", `type = float`: "", `list(int) = 1`: "", `list(int) = [1, 2,]`: "", `list(list(int))`: "", `{}`: "", `{Float}`: "", `any`: "",
	} {
		if fields != "" {
			fields = `attr { name: "a" ` + fields + " }"
		}
		wantOp(t, ".Attr("+strconv.Quote("a: "+spec)+")", fields)
	}
}

func TestArgSpecs(t *testing.T) {
	const length, list = `attr { name: "N" type: "int" has_minimum: true minimum: 1 }`, `attr { name: "L" type: "list(type)" has_minimum: true `
	for calls, fields := range map[string]string{
		`.Input("x: N * float").Attr("N: int")`:                      `input_arg { name: "x" type: DT_FLOAT number_attr: "N" }` + length,
		`.Output("x : Ref ( N*T ) ").Attr("N: int").Attr("T: type")`: `output_arg { name: "x" type_attr: "T" number_attr: "N" is_ref: true }` + length + `attr { name: "T" type: "type" }`,
		`.Input("x: L").Attr("L: list(type)")`:                       `input_arg { name: "x" type_list_attr: "L" }` + list + "minimum: 1 }",
		`.Input("x: L").Attr("L: list(type) >= 0")`:                  `input_arg { name: "x" type_list_attr: "L" }` + list + "}",
		`.Input("x: resource")`:                                      `input_arg { name: "x" type: DT_RESOURCE } is_stateful: true`,
		`.Input("X: float")`:                                         "",
		`.Input("x: T")`:                                             "",
		`.Input("x: DT_FLOAT")`:                                      "",
		`.Input("x: float y")`:                                       "",
		`.Input("x: Ref(float")`:                                     "",
		`.Input("x: N").Attr("N: int")`:                              "",
		`.Input("x: N*L").Attr("N: int").Attr("L: list(type)")`:      "",
		`.Input("x: float").Output("x: float")`:                      "",
	} {
		wantOp(t, calls, fields)
	}
}

func TestFlagsAndOtherCalls(t *testing.T) {
	const out = `.Output("y: variant").SetTypeConstructor(tensorflow::full_type::`
	full := func(fields string) string {
		return `output_arg { name: "y" type: DT_VARIANT experimental_full_type { ` + fields + " } }"
	}
	for calls, fields := range map[string]string{
		`.SetIsCommutative().SetIsAggregate().SetAllowsUninitializedInput()`: "is_commutative: true is_aggregate: true allows_uninitialized_input: true",
		`.SetIsStateful().SetIsDistributedCommunication()`:                   "is_stateful: true is_distributed_communication: true",
		`.SetDoNotOptimize()`:                                  "is_stateful: true",
		`.ControlOutput("done")`:                               `control_output: "done"`,
		`.Deprecated(27, "Use " "B")`:                          `deprecation { version: 27 explanation: "Use B" }`,
		`.Deprecated(1, "a").Deprecated(2, "b")`:               "",
		`.Deprecated("a")`:                                     "",
		`.Doc("a").Doc("b")`:                                   "",
		`.Doc("Adds.\n\nz: Not there.")`:                       "",
		`.SetIsStateful(false)`:                                "",
		out + `Nullary(TFT_MUTEX_LOCK))`:                       full("type_id: TFT_MUTEX_LOCK"),
		out + `UnaryGeneric(TFT_DATASET))`:                     full("type_id: TFT_DATASET args { type_id: TFT_ANY }"),
		out + `Unary(TFT_RAGGED, "T"))`:                        full(`type_id: TFT_RAGGED args { type_id: TFT_VAR s: "T" }`),
		out + `UnaryTensorContainer(TFT_DATASET, TFT_STRING))`: full("type_id: TFT_DATASET args { type_id: TFT_TENSOR args { type_id: TFT_STRING } }"),
		out + `VariadicTensorContainer(TFT_DATASET, "L"))`: full(`type_id: TFT_DATASET args { type_id: TFT_FOR_EACH args { type_id: TFT_PRODUCT }
			args { type_id: TFT_TENSOR args { type_id: TFT_VAR s: "L" } } args { type_id: TFT_VAR s: "L" } }`),
		out + `Mine(TFT_DATASET))`: "",
		`.Input("x: float").Attr("n: int").Doc(R"doc(
Adds.  

First.

Second.

x: One
    two
      three

n:   Count.
)doc")`: `input_arg { name: "x" type: DT_FLOAT description: "One\ntwo\n  three" } attr { name: "n" type: "int" description: "Count." }
			summary: "Adds." description: "First.\n\nSecond."`,
	} {
		wantOp(t, calls, fields)
	}
}

func TestTypeClassesFollowTheRelease(t *testing.T) {
	for version, want := range map[string][3]int{"1.4.1": {14, 9, 5}, "1.15.5": {17, 12, 5}, "2.11.1": {17, 12, 5}, "2.12.1": {19, 12, 5}} {
		ops, _, err := oneFile(`REGISTER_OP("A").Attr("a: numbertype").Attr("b: realnumbertype").Attr("c: list(quantizedtype)");`).
			read(Options{TensorFlow: func() (*registry.Registry, error) { return history.Load(version) }})
		if err != nil {
			t.Fatal(err)
		}
		for i, attr := range ops[0].Attrs {
			if got := attr.Allowed.Len(); got != want[i] {
				t.Errorf("%s: %s has %d dtypes, want %d", version, attr, got, want[i])
			}
		}
	}
}

// If an op of classUsers were declared otherwise in a new release, it would stop
// agreeing with the others of its class.
func TestClassUsersAgreeWithTheirPeers(t *testing.T) {
	peers := map[string][2]string{"numbertype": {"ApplyAdagrad", "T"}, "realnumbertype": {"TopK", "T"}, "quantizedtype": {"QuantizedAvgPool", "T"}}
	releases := history.Releases()
	newest, err := history.Load(releases[len(releases)-1].Version)
	if err != nil {
		t.Fatal(err)
	}
	for class, peer := range peers {
		user := classUsers[class]
		if got, want := newest.Op(user[0]).Attr(user[1]).Allowed, newest.Op(peer[0]).Attr(peer[1]).Allowed; !got.Equal(want) {
			t.Errorf("%s: %s allows %s, and %s allows %s", class, user[0], got, peer[0], want)
		}
	}
}

func TestHelpersGiveTheAttrsOfTensorFlowsOps(t *testing.T) {
	release, err := history.Load("2.19.1")
	if err != nil {
		t.Fatal(err)
	}
	for helper, user := range map[string]string{
		"GetPaddingAttrString": "AvgPool", "GetPaddingAttrStringWithExplicit": "Conv2D", "GetExplicitPaddingsAttrString": "Conv2D",
		"GetMirrorPadModeAttrString": "MirrorPad", "GetConvnetDataFormatAttrString": "Conv2D", "GetConvnet3dDataFormatAttrString": "Conv3D",
		"GetConvnetDataFormat2D3DAttrString": "FusedBatchNormV3",
	} {
		ops, _, err := oneFile(`REGISTER_OP("A").Attr(::tensorflow::` + helper + "());").read(Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := ops[0].Attrs[0]; got.String() != release.Op(user).Attr(got.Name).String() {
			t.Errorf("%s gives %s, and %s has %s", helper, got, user, release.Op(user).Attr(got.Name))
		}
	}
}
