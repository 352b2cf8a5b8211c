package registry_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	typeT  = `attr { name: "T" type: "type" } `
	countN = `attr { name: "N" type: "int" has_minimum: true } `
	listL  = `attr { name: "L" type: "list(type)" } `
)

func attrA(fields string) string { return `attr { name: "a" ` + fields + ` }` }
func argX(fields string) string  { return `input_arg { name: "x" ` + fields + ` }` }

// definitions gives the fields of an op, and why it is not well formed, or "".
var definitions = []struct{ name, fields, fault string }{
	{"Plain_2", "", ""},
	{"Space>Inner>Op", "", ""},
	{"_any thing/goes", "", ""},
	{"lower", "", "must be CamelCase"},
	{"9Lives", "", "must be CamelCase"},
	{"Space>lower", "", "must be CamelCase"},
	{"Space>", "", "must be CamelCase"},
	{"Dotted.Name", "", "must be CamelCase"},
	{"Up/../Out", "", "must be CamelCase"},
	{"Café", "", "must be CamelCase"},

	{fields: typeT + typeT, fault: `"T" is used twice`},
	{fields: argX("type: DT_FLOAT") + argX("type: DT_FLOAT"), fault: `"x" is used twice`},
	{fields: argX("type: DT_FLOAT") + `output_arg { name: "x" type: DT_FLOAT }`, fault: `"x" is used twice`},
	{fields: typeT + `input_arg { name: "T" type: DT_FLOAT }`, fault: `"T" is used twice`},
	{fields: `attr { name: "Any Name" type: "int" } input_arg { name: "UPPER" type: DT_FLOAT }`},
	{fields: `attr { type: "int" }`},
	{fields: `attr { name: "int32" type: "int" }`, fault: "the name of a dtype"},
	{fields: `attr { name: "float32_ref" type: "int" }`, fault: "the name of a dtype"},
	{fields: `attr { name: "float8_e5m2" type: "int" }`, fault: "the name of a dtype"},
	{fields: `attr { name: "Float" type: "int" } attr { name: "invalid" type: "int" } attr { name: "dt_float" type: "int" }`},

	{fields: attrA(`type: "list(func)"`)},
	{fields: attrA(``), fault: "unknown type"},
	{fields: attrA(`type: "double"`), fault: "unknown type"},
	{fields: attrA(`type: "integer"`), fault: "unknown type"},
	{fields: attrA(`type: "list(int"`), fault: "unknown type"},
	{fields: attrA(`type: "list(list(int))"`), fault: "unknown type"},
	{fields: attrA(`type: "list()"`), fault: "unknown type"},

	{fields: attrA(`type: "int" has_minimum: true minimum: -3`)},
	{fields: attrA(`type: "float" has_minimum: true`), fault: "has a minimum"},
	{fields: attrA(`type: "list(int)" has_minimum: true minimum: -1`), fault: "negative minimum"},
	{fields: attrA(`type: "int" minimum: 1`), fault: "without has_minimum"},

	{fields: attrA(`type: "type" allowed_values { list {} }`)},
	{fields: attrA(`type: "type" allowed_values {}`)},
	{fields: attrA(`type: "int" allowed_values { list { i: 1 } }`)},
	{fields: attrA(`type: "type" allowed_values { list { s: "x" } }`), fault: "allowed values that has type list(string)"},
	{fields: attrA(`type: "type" allowed_values { type: DT_FLOAT }`), fault: "allowed values that has type type"},
	{fields: attrA(`type: "type" allowed_values { list { type: DT_FLOAT_REF } }`), fault: "no valid dtype"},
	{fields: attrA(`type: "type" allowed_values { list { type: DT_INVALID } }`), fault: "no valid dtype"},

	{fields: attrA(`type: "list(int)" default_value {}`)},
	{fields: attrA(`type: "list(shape)" default_value { list {} }`)},
	{fields: attrA(`type: "int" default_value {}`), fault: "default that is empty"},
	{fields: attrA(`type: "int" default_value { list {} }`), fault: "default that is empty"},
	{fields: attrA(`type: "int" default_value { f: 1 }`), fault: "has type float, not int"},
	{fields: attrA(`type: "list(int)" default_value { i: 1 }`), fault: "has type int, not list(int)"},
	{fields: attrA(`type: "list(int)" default_value { list { i: 1 f: 1 } }`), fault: "has type list(float)"},
	{fields: attrA(`type: "int" default_value { placeholder: "N" }`), fault: "placeholder"},
	{fields: attrA(`type: "list(int)" default_value { placeholder: "" }`), fault: "placeholder"},
	{fields: attrA(`type: "type" default_value { type: DT_INVALID }`), fault: "no valid dtype"},
	{fields: attrA(`type: "int" default_value { i: 0 } has_minimum: true minimum: 1`), fault: "below the minimum"},
	{fields: attrA(`type: "list(int)" default_value { list { i: 5 } } has_minimum: true minimum: 2`), fault: "below the minimum"},
	{fields: attrA(`type: "type" default_value { type: DT_HALF } allowed_values { list { type: DT_FLOAT } }`), fault: "not among"},
	{fields: attrA(`type: "list(string)" default_value { list { s: ["a", "c"] } } allowed_values { list { s: ["a", "b"] } }`), fault: "not among"},
	{fields: attrA(`type: "int" default_value { i: 1 } allowed_values { list { i: 1 } }`), fault: "cannot check"},

	{fields: typeT + countN + argX(`type_attr: "T" number_attr: "N" is_ref: true`)},
	{fields: countN + argX(`type: DT_FLOAT number_attr: "N"`)},
	{fields: listL + argX(`type_list_attr: "L"`)},
	{fields: argX(``), fault: "exactly one"},
	{fields: typeT + argX(`type: DT_FLOAT type_attr: "T"`), fault: "exactly one"},
	{fields: typeT + listL + argX(`type_attr: "T" type_list_attr: "L"`), fault: "exactly one"},
	{fields: countN + argX(`number_attr: "N"`), fault: "exactly one"},
	{fields: countN + listL + argX(`number_attr: "N" type_list_attr: "L"`), fault: "cannot have both"},
	{fields: argX(`type: DT_FLOAT_REF`), fault: "should set is_ref"},
	{fields: argX(`type_attr: "T"`), fault: "does not exist"},
	{fields: argX(`type_list_attr: "L"`), fault: "does not exist"},
	{fields: argX(`type: DT_FLOAT number_attr: "N"`), fault: "does not exist"},
	{fields: listL + argX(`type_attr: "L"`), fault: "to have type type"},
	{fields: typeT + argX(`type_list_attr: "T"`), fault: "to have type list(type)"},
	{fields: typeT + argX(`type: DT_FLOAT number_attr: "T"`), fault: "to have type int"},
	{fields: attrA(`type: "int"`) + argX(`type: DT_FLOAT number_attr: "a"`), fault: "needs a minimum"},
	{fields: attrA(`type: "int" has_minimum: true minimum: -1`) + argX(`type: DT_FLOAT number_attr: "a"`), fault: "needs a minimum"},
	{fields: `output_arg { name: "y" type_attr: "T" }`, fault: "does not exist"},
	{fields: `input_arg { type: DT_FLOAT }`},
	{fields: `control_output: "anything" control_output: "anything"`},
}

func definition(i int) (name, text string) {
	if name = definitions[i].name; name == "" {
		name = fmt.Sprint("Case", i)
	}
	return name, fmt.Sprintf("op { name: %q %s }\n", name, definitions[i].fields)
}

func TestWellFormedness(t *testing.T) {
	for i, d := range definitions {
		_, text := definition(i)
		for _, content := range []string{text, binaryList(t, text)} {
			switch _, err := read(content); {
			case d.fault == "" && err != nil:
				t.Errorf("%s: %v", text, err)
			case d.fault != "" && (err == nil || !strings.Contains(err.Error(), "not well formed") || !strings.Contains(err.Error(), d.fault)):
				t.Errorf("%s: got %v, want %q", text, err, d.fault)
			}
		}
	}
}

func TestTensorFlowAgreesOnWellFormedness(t *testing.T) {
	var all strings.Builder
	for i := range definitions {
		_, text := definition(i)
		all.WriteString(text)
	}
	out, _ := tfcheck(t, all.String())
	for i, d := range definitions {
		name, text := definition(i)
		if rejected := strings.Contains("\n"+out, "\n"+name+"\t"); rejected != (d.fault != "") {
			t.Errorf("TensorFlow rejects it: %v, but we say %q: %s", rejected, d.fault, text)
		}
	}
}

func TestMalformedOpIsReportedAtItsMember(t *testing.T) {
	_, err := read(strings.Replace(twoOps, `type: "float"`, `type: "double"`, 1))
	wantError(t, err, `ops:40: op "Tint" is not well formed: attr "shift" has the unknown type "double"`)
}
