package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/registry"
)

func attrs(t *testing.T, pairs ...string) registry.NodeAttrs {
	t.Helper()
	var all registry.NodeAttrs
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, registry.NodeAttr{Name: pair[0], Value: value(t, pair[1])})
	}
	return all
}

func TestCheckNode(t *testing.T) {
	blend := parse(t, twoOps).Op("Blend")
	pack := parse(t, `op { name: "Pack" input_arg { name: "parts" type_list_attr: "L" }
		attr { name: "L" type: "list(type)" has_minimum: true minimum: 1 allowed_values { list { type: DT_FLOAT } } }
		attr { name: "sizes" type: "list(int)" default_value { list { i: 1 } } } }`).Op("Pack")
	type faults = []registry.Fault
	const float, two = "type: DT_FLOAT", "i: 2"
	for _, c := range []struct {
		op     *registry.Op
		attrs  []string
		inputs int
		want   faults
	}{
		{blend, []string{"T", float, "N", two}, 2, nil},
		{blend, []string{"T", float, "N", two, "_free", two}, 2, nil},
		{blend, []string{"T", `placeholder: "T"`, "N", `placeholder: "N"`}, 7, nil},
		{blend, []string{"T", float, "N", two, "new", two}, 2, faults{registry.UnknownAttr}},
		{blend, []string{"N", two}, 2, faults{registry.MissingAttr}},
		{blend, []string{"T", float}, 2, faults{registry.MissingAttr}},
		{blend, []string{"T", two, "N", two}, 2, faults{registry.WrongAttrType}},
		{blend, []string{"T", "", "N", two}, 2, faults{registry.WrongAttrType}},
		{blend, []string{"T", "type: DT_FLOAT_REF", "N", two}, 2, faults{registry.WrongAttrType}},
		{blend, []string{"T", "type: DT_INT32", "N", two}, 2, faults{registry.ValueNotAllowed}},
		{blend, []string{"T", float, "N", "i: 1"}, 1, faults{registry.BelowMinimum}},
		{blend, []string{"T", float, "N", "i: 2000000000"}, 2, faults{registry.WrongInputCount}},
		{blend, []string{"T", "type: DT_BOOL", "N", two, "mode", two}, 3, faults{registry.ValueNotAllowed, registry.WrongAttrType, registry.WrongInputCount}},
		{pack, []string{"L", "list { type: [DT_FLOAT, DT_FLOAT] }", "sizes", ""}, 2, nil},
		{pack, []string{"L", "list { type: [DT_FLOAT, DT_HALF] }"}, 2, faults{registry.ValueNotAllowed}},
		{pack, []string{"L", "list { " + strings.Repeat(float+" ", 200) + "}"}, 200, nil},
		{pack, []string{"L", "list { " + strings.Repeat(float+" ", 200) + "type: DT_HALF }"}, 201, faults{registry.ValueNotAllowed}},
		{pack, []string{"L", "list {}"}, 0, faults{registry.BelowMinimum}},
		{pack, []string{"L", "list { type: DT_FLOAT }"}, 0, faults{registry.WrongInputCount}},
	} {
		var got faults
		for _, problem := range c.op.CheckNode(attrs(t, c.attrs...), c.inputs) {
			got = append(got, problem.Fault)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s%.80q with %d inputs: got %v, want %v", c.op.Name, c.attrs, c.inputs, got, c.want)
		}
	}
}

func TestPortsOfAHugeListCostNothing(t *testing.T) {
	ports, ok := parse(t, twoOps).Op("Blend").InputPorts(attrs(t, "T", "type: DT_HALF", "N", "i: 2000000000"))
	last, found := ports.At(1999999999)
	if _, past := ports.At(2000000000); !ok || !found || past || last.Type.String() != "half" || last.Index != 1999999999 {
		t.Errorf("got the last port %+v", last)
	}
}

func tensor(dtype string, size int64, values string) string {
	return fmt.Sprintf("tensor { dtype: %s tensor_shape { dim { size: %d } } %s }", dtype, size, values)
}

var valuePairs = []struct {
	attrType, a, b string
	equal          bool
}{
	{"int", "i: 1", "i: 1", true},
	{"int", "i: 1", "i: 2", false},
	{"float", "f: nan", "f: nan", true},
	{"float", "f: 0", "f: -0.0", false},
	{"float", "f: 0.1", "f: 0.100000001", true},
	{"list(int)", "list { i: [1, 2] }", "list { i: [2, 1] }", false},
	{"list(int)", "list {}", "", false},
	{"shape", "shape {}", "shape { unknown_rank: true }", false},
	{"tensor", tensor("DT_INT32", 2, "int_val: [7, 7]"), tensor("DT_INT32", 2, "int_val: 7"), true},
	{"tensor", tensor("DT_INT32", 2, "int_val: [7, 8]"), tensor("DT_INT32", 2, "int_val: 7"), false},
	{"tensor", tensor("DT_INT32", 2, ""), tensor("DT_INT32", 2, "int_val: 0"), true},
	{"tensor", tensor("DT_INT32", 2, "int_val: 7"), tensor("DT_INT32", 3, "int_val: 7"), false},
	{"tensor", tensor("DT_INT32", 1, "int_val: 7"), tensor("DT_UINT8", 1, "int_val: 7"), false},
	{"tensor", tensor("DT_INT16", 2, "int_val: [1, -1]"), tensor("DT_INT16", 2, `tensor_content: "\1\0\377\377"`), true},
	{"tensor", tensor("DT_FLOAT", 1, "float_val: 1"), tensor("DT_FLOAT", 1, `tensor_content: "\0\0\200?"`), true},
	{"tensor", tensor("DT_FLOAT", 1, "float_val: 0"), tensor("DT_FLOAT", 1, "float_val: -0.0"), false},
	{"tensor", tensor("DT_STRING", 2, `string_val: "a"`), tensor("DT_STRING", 2, `string_val: ["a", "a"]`), true},
	{"func", `func { name: "f" attr { key: "a" value { i: 1 } } attr { key: "b" value { i: 2 } } }`,
		`func { name: "f" attr { key: "b" value { i: 2 } } attr { key: "a" value { i: 1 } } }`, true},
	{"func", `func { name: "f" attr { key: "a" value { i: 1 } } }`, `func { name: "f" }`, false},
}

func TestValueEqual(t *testing.T) {
	for _, c := range valuePairs {
		if a, b := value(t, c.a), value(t, c.b); a.Equal(b) != c.equal || b.Equal(a) != c.equal {
			t.Errorf("%s and %s: want equal to be %v", c.a, c.b, c.equal)
		}
	}
	if !value(t, tensor("DT_INT64", 1<<50, "int64_val: 1")).Equal(value(t, tensor("DT_INT64", 1<<50, "int64_val: [1, 1]"))) {
		t.Error("two spellings of a tensor too large to expand differ")
	}
	if value(t, "").Equal(registry.Value{}) {
		t.Error("an empty value equals no value")
	}
}

func TestTensorFlowAgreesOnEqualValues(t *testing.T) {
	var before, after string
	for i, c := range valuePairs {
		const format = "op { name: 'Case%d' attr { name: 'a' type: %q default_value { %s } } }\n"
		before, after = before+fmt.Sprintf(format, i, c.attrType, c.a), after+fmt.Sprintf(format, i, c.attrType, c.b)
	}
	out, _ := tfcheck(t, before, after)
	for i, c := range valuePairs {
		if strings.Contains(out, fmt.Sprintf("Case%d\t", i)) == c.equal {
			t.Errorf("%s and %s: TensorFlow disagrees", c.a, c.b)
		}
	}
}
