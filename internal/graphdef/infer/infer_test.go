package infer

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// example is a line of testdata.
type example struct {
	file, node string
	want       []string
}

func examples(t testing.TB) (all []example) {
	t.Helper()
	for _, file := range must(filepath.Glob("testdata/ops_*.txt")) {
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			if node, want, ok := strings.Cut(line, " -> "); ok && line[0] != '#' {
				all = append(all, example{file, node, strings.Fields(want)})
			} else if line[0] != '#' && strings.TrimSpace(line) != "" {
				t.Fatalf("%s: no arrow in %s", file, line)
			}
		}
	}
	return all
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		var got []string
		for i, f := range Outputs(parseNode(t, e.node)) {
			got = append(got, describe(f, i < len(e.want) && strings.Contains(e.want[i], "!")))
		}
		if !slices.Equal(got, e.want) {
			t.Errorf("%s: %s\n got %s\nwant %s", e.file, e.node, got, e.want)
		}
	}
}

func TestEveryInferenceHasAnExampleAndNamesRealOpsOnce(t *testing.T) {
	shown, seen := map[string]bool{}, map[string]bool{}
	for _, e := range examples(t) {
		if op := strings.Fields(e.node)[0]; slices.ContainsFunc(e.want, func(fact string) bool { return fact != "*" }) {
			shown[op] = true
		}
	}
	for _, family := range families {
		for names := range family() {
			ops := strings.Fields(names)
			if !slices.ContainsFunc(ops, func(op string) bool { return shown[op] }) {
				t.Errorf("no example in testdata infers anything for %s", ops)
			}
			for _, op := range ops {
				if definition(t, op); seen[op] {
					t.Errorf("%s has two inferences", op)
				}
				seen[op] = true
			}
		}
	}
}

func TestEveryOutputHasItsOpsDType(t *testing.T) {
	for node, want := range map[string]string{
		"TopKV2 half:[5] 2":                   "half [2]; int32 [2]",
		"Less int64:[3] int64:[]":             "bool [3]",
		"Assign double:[2] double:[2]":        "double [2]",
		"ParseTensor string:[] out_type=int8": "int8 ?",
		"Identity int64:[2] T=$T":             "int64 [2]",
		"Shape [2] out_type=$T":               "? [1]",
		"Identity int64:{1,2} T=float":        "float [2]",
	} {
		var got []string
		for _, f := range Outputs(parseNode(t, node)) {
			got = append(got, f.String())
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s gives %q, want %s", node, got, want)
		}
	}
}

func TestHugeCountsCostLittle(t *testing.T) {
	out := Outputs(parseNode(t, "Split 0 [4000000000] num_split=2000000000"))
	if len(out) != maxOutputs || describe(out[0], false) != "[2]" || At(out, 1<<30).Ranked {
		t.Errorf("got %d facts, the first %v", len(out), out[0])
	}
}

func TestConstant(t *testing.T) {
	const pair = "tensor_shape { dim { size: 2 } } "
	for text, want := range map[string]string{
		"dtype: DT_INT32 int_val: -7":                                        "-7!nan!inf!zero",
		"dtype: DT_INT8 " + pair + `tensor_content: "\377\001"`:              "{-1,1}!nan!inf!zero",
		"dtype: DT_UINT8 " + pair + `tensor_content: "\377\001"`:             "{255,1}!nan!inf!negative!zero",
		"dtype: DT_UINT64 " + pair + "uint64_val: [1, 18446744073709551615]": "{1,?}!nan!inf!negative",
		"dtype: DT_FLOAT " + pair + "float_val: 0.1":                         "{0.1,0.1}!nan!inf!negative!zero",
		"dtype: DT_FLOAT float_val: 1e-40":                                   "1e-40!nan!inf!negative",
		"dtype: DT_DOUBLE " + pair + "double_val: [nan, -inf]":               "{NaN,-Inf}!zero",
		"dtype: DT_HALF " + pair + "half_val: [15872, 64512]":                "{1.5,-Inf}!nan!zero",
		"dtype: DT_HALF " + pair + "half_val: [512, 32256]":                  "{3.0517578e-05,NaN}!inf!negative",
		"dtype: DT_BFLOAT16 half_val: 49184":                                 "-2.5!nan!inf!zero",
		"dtype: DT_BOOL " + pair + "bool_val: [true, false]":                 "{true,false}!nan!inf!negative",
		`dtype: DT_STRING string_val: "a"`:                                   `"a"!nan!inf!negative!zero`,
		"dtype: DT_COMPLEX128 " + pair + "dcomplex_val: [0, 0, 0, 1]":        "{0,?}!",
		"dtype: DT_FLOAT tensor_shape { dim { size: 0 } }":                   "{}!nan!inf!negative!zero",
		"dtype: DT_FLOAT tensor_shape { dim { size: 1025 } } float_val: 1":   "[1025]!",
		"dtype: DT_FLOAT tensor_shape { dim { size: -1 } } float_val: 1":     "[?]!",
		"dtype: DT_FLOAT tensor_shape { unknown_rank: true } float_val: 1":   "*!",
		"dtype: DT_FLOAT " + pair + `tensor_content: "short"`:                "[2]!",
	} {
		pb := new(tfpb.TensorProto)
		if err := prototext.Unmarshal([]byte(text), pb); err != nil {
			t.Fatal(err)
		}
		if got := describe(Constant(pb), true); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAnOutlineIsNotATensorOfZeros(t *testing.T) {
	pb := &tfpb.TensorProto{Dtype: tfpb.DataType_DT_FLOAT, TensorShape: shapeMessage(Shaped(100))}
	pb.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 1000, protowire.VarintType), 1))
	if got := describe(Constant(pb), true); got != "[100]!" {
		t.Errorf("got %s", got)
	}
}

func TestJoinAndRefined(t *testing.T) {
	for _, c := range []struct{ a, b, joined, refined string }{
		{"[2,?]", "[?,3]", "[?,?]!", "[2,3]!"},
		{"[2,3]!nan", "[2,4]!nan!inf", "[2,?]!nan", "[2,3]!nan"},
		{"[2]", "[2,1]", "*!", "[2]!"},
		{"*", "[2]!inf", "*!", "[2]!inf"},
		{"{1.0,2.0}", "{1.0,-2.0}", "{1,?}!nan!inf!zero", "{1,2}!nan!inf!negative!zero"},
		{"[2,1]{1.0,2.0}", "[1,2]{1.0,2.0}", "[?,?]!nan!inf!negative!zero", "[2,1]{1,2}!nan!inf!negative!zero"},
		{"[]<[2,?]>", "[]<[2,3]>", "[]<[2,?]>!", "[]<[2,3]>!"},
		{"[]", "[]<[2]>", "[]!", "[]<[2]>!"},
		{"[?]", "int32:[2]", "*!", "[?]!"},
	} {
		a, b := parseFact(c.a), parseFact(c.b)
		if joined, refined := describe(Join(a, b), true), describe(a.Refined(b), true); joined != c.joined || refined != c.refined {
			t.Errorf("%s and %s: joined %s, refined %s; want %s and %s", c.a, c.b, joined, refined, c.joined, c.refined)
		}
	}
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]struct {
		size  int64
		empty bool
	}{
		"[]": {1, false}, "[2,3]": {6, false}, "[?,3]": {Unknown, true}, "[?,0]": {0, true}, "*": {Unknown, true},
		"[4294967296,4294967296]": {Unknown, false},
	} {
		if s := parseShape(text); s.Size() != want.size || s.MayBeEmpty() != want.empty {
			t.Errorf("%s has size %d, and may be empty: %t", text, s.Size(), s.MayBeEmpty())
		}
	}
	if got := sum(math.MaxInt64, 1); got != Unknown {
		t.Errorf("an overflow gives %d", got)
	}
}
