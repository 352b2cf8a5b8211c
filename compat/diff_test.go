package compat_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

type failer interface {
	Helper()
	Fatal(args ...any)
}

func read(t failer, data []byte) *registry.Registry {
	t.Helper()
	r, err := registry.Read("ops", bytes.NewReader(data), registry.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// oneOp returns a registry with the op X, or with no op for "".
func oneOp(t *testing.T, fields string) *registry.Registry {
	t.Helper()
	if fields == "" {
		return registry.New(registry.Release{}, nil)
	}
	return read(t, []byte(`op { name: "X" `+fields+` }`))
}

// outline spells changes as "rule subject bfs", with a ! for a witness.
func outline(changes []compat.Change) string {
	var lines []string
	for _, c := range changes {
		marks := ""
		for _, name := range c.Breaks.Names() {
			marks += name[:1]
		}
		if c.Witness != "" {
			marks += "!"
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(c.Rule, " ", c.Subject, " ", marks)), " "))
	}
	return strings.Join(lines, "; ")
}

func TestEachRuleFindsItsExample(t *testing.T) {
	seen := map[compat.RuleID]bool{}
	for _, rule := range compat.Rules() {
		if seen[rule.ID] || rule.Summary == "" || rule.Why == "" || rule.Breaks != 0 && rule.Avoid == "" {
			t.Errorf("%s is defined twice, or not fully explained", rule.ID)
		}
		seen[rule.ID] = true
		before, after, err := rule.Example.Registries()
		if err != nil {
			t.Fatal(err)
		}
		changes := compat.Diff(before, after)
		if !slices.ContainsFunc(changes, func(c compat.Change) bool { return c.Rule == rule.ID && (c.Breaks != 0) == (rule.Breaks != 0) }) {
			t.Errorf("the example of %s gives %q", rule.ID, outline(changes))
		}
	}
}

func in(name, typ string) string  { return arg("input_arg", name, typ) }
func out(name, typ string) string { return arg("output_arg", name, typ) }

func arg(side, name, typ string) string {
	if !strings.Contains(typ, ":") {
		typ = "type: DT_" + typ
	}
	return fmt.Sprintf("%s { name: %q %s } ", side, name, typ)
}

func attr(name, typ, more string) string {
	return fmt.Sprintf("attr { name: %q type: %q %s } ", name, typ, more)
}

func TestChangesAreReportedOnceAtTheirCause(t *testing.T) {
	const (
		ofT    = `type_attr: "T"`
		nFloat = `type: DT_FLOAT number_attr: "N"`
		isRef  = `type: DT_FLOAT is_ref: true`
	)
	x, y, typeT := in("x", "FLOAT"), in("y", "FLOAT"), attr("T", "type", "")
	length := func(n int) string {
		return attr("N", "int", fmt.Sprintf("has_minimum: true default_value { i: %d }", n))
	}
	optional := func(name string) string { return attr(name, "bool", "default_value { b: true }") }
	tensor := func(fields string) string {
		return attr("v", "tensor", "default_value { tensor { dtype: DT_INT32 "+fields+" } }")
	}
	for name, test := range map[string]struct{ before, after, want string }{
		"input made generic": {x, in("x", ofT) + attr("T", "type", "default_value { type: DT_FLOAT }"),
			"attr-added T f; input-generalised x f"},
		"input made generic with another default": {x, in("x", ofT) + attr("T", "type", "default_value { type: DT_HALF }"),
			"attr-added T f; input-retyped x bfs"},
		"input made generic with no default": {x, in("x", ofT) + typeT, "attr-added-without-default T bf!; input-generalised x f"},
		"input made a list of one":           {x, in("x", nFloat) + length(1), "attr-added N f; input-generalised x fs"},
		"input made a list of two":           {x, in("x", nFloat) + length(2), "attr-added N f; input-retyped x bfs!"},
		"input made a huge list":             {x, in("x", nFloat) + length(2e9), "attr-added N f; input-retyped x bfs!"},
		"inputs folded into a list": {x + y, in("x", nFloat) + length(2),
			"attr-added N f; input-removed y fs; input-generalised x fs"},
		"empty list added beside a real break": {x, in("x", "INT32") + in("more", nFloat) + length(0),
			"attr-added N f; input-added more fs; input-retyped x bfs"},
		"input inserted":          {x + y, x + in("k", "INT32") + y, "input-added k bfs!"},
		"first input removed":     {x + y, y, "input-removed x bfs!"},
		"input renamed":           {x + y, in("a", "FLOAT") + y, "input-renamed x s"},
		"like inputs swapped":     {x + y, y + x, "inputs-reordered s"},
		"a ref moves with a swap": {in("x", isRef) + y, y + in("x", isRef), "inputs-reordered bfs"},
		"input loses its ref":     {in("x", isRef), x, "input-ref-changed x f"},
		"output gains a ref":      {out("r", "FLOAT"), out("r", isRef), "output-ref-changed r f"},
		"attr renamed under its args": {in("x", ofT) + out("z", ofT) + typeT,
			in("x", `type_attr: "U"`) + out("z", `type_attr: "U"`) + attr("U", "type", ""),
			"attr-removed T bf!; attr-added-without-default U bf!"},
		"attr retyped with its default": {attr("a", "int", "default_value { i: 1 }"), attr("a", "float", "default_value { f: 1 }"),
			"attr-retyped a bfs!"},
		"list attr retyped":       {attr("a", "list(int)", ""), attr("a", "list(float)", ""), "attr-retyped a bfs!"},
		"attr inserted":           {optional("a"), optional("b") + optional("a"), "attr-added b fs"},
		"inferred attr moved":     {in("x", ofT) + typeT + optional("a"), in("x", ofT) + optional("a") + typeT, "attrs-reordered"},
		"first minimum on an int": {attr("a", "int", ""), attr("a", "int", "has_minimum: true"), "attr-minimum-raised a b!"},
		"first minimum of 0 on a list": {attr("a", "list(int)", ""), attr("a", "list(int)", "has_minimum: true"),
			"attr-minimum-raised a b"},
		"strings swapped": {attr("a", "string", `allowed_values { list { s: ["A", "B"] } }`), attr("a", "string", `allowed_values { list { s: ["C", "A"] } }`),
			"attr-values-removed a b!; attr-values-added a f"},
		"default loses its sign": {attr("a", "float", "default_value { f: -0.0 }"), attr("a", "float", "default_value { f: 0 }"),
			"attr-default-changed a bf"},
		"tensor encoded anew": {tensor("tensor_shape { dim { size: 2 } } int_val: 1"),
			tensor(`tensor_shape { dim { size: 2 } } tensor_content: "\1\0\0\0\1\0\0\0"`), ""},
		"deprecation put off":    {"deprecation { version: 5 }", "deprecation { version: 9 }", "deprecation-moved"},
		"deprecation reworded":   {"deprecation { version: 5 }", `deprecation { version: 5 explanation: "no" }`, "docs-changed"},
		"unknown field in attr":  {attr("a", "int", "unit: 1"), attr("a", "int", "unit: 2"), "unknown-field-changed a"},
		"unknown fields swapped": {"p: 1 q: 2", "q: 2 p: 1", ""},
		"unknown dtype removed": {attr("T", "type", "allowed_values { list { type: [DT_FLOAT, DT_FLOAT3] } }"),
			attr("T", "type", "allowed_values { list { type: [DT_FLOAT] } }"), "attr-values-removed T b!"},
		"unknown dtype by name and by number": {in("x", "FLOAT3"), in("x", "type: 77"), "input-retyped x bfs; not-comparable"},
	} {
		if got := outline(compat.Diff(oneOp(t, test.before), oneOp(t, test.after))); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestChangeHasItsPlaceAndWitness(t *testing.T) {
	op := func(types string) []byte {
		return []byte("op {\nname: 'Acos'\n" + in("x", `type_attr: "T"`) + "\n" + attr("T", "type", "allowed_values { list { type: ["+types+"] } }") + "}")
	}
	want := []compat.Change{{
		Op: "Acos", Rule: "attr-values-removed", Subject: "T", Values: []string{"int32", "int64"}, Breaks: compat.Backward,
		Message:  "attr T no longer allows int32, int64",
		Effect:   "Graphs with Acos(T=int32) stop loading.",
		Witness:  `name: "witness" op: "Acos" input: "x" attr { key: "T" value { type: DT_INT32 } }`,
		Location: compat.Location{File: "ops", Line: 4},
	}}
	if diff := cmp.Diff(want, compat.Diff(read(t, op("DT_FLOAT, DT_INT32, DT_INT64")), read(t, op("DT_FLOAT")))); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownFieldsNeverPassInSilence(t *testing.T) {
	const nameX, field22, extra = "\x0a\x01X", "\xb0\x02\x01", "\x10\x01"
	plain, byNumber := "\x0a\x03"+nameX, "\x0a\x06"+nameX+field22
	for _, test := range []struct{ before, after, want string }{
		{plain, byNumber, "unknown-field-changed"},
		{byNumber, byNumber, ""},
		{`op { name: "X" is_pure: true }`, byNumber, "not-comparable"},
		{plain, plain + extra, "unknown-field-changed"},
		{`op { name: "X" } edition: 1`, `op { name: "X" } edition: 2`, "unknown-field-changed"},
		{`op { name: "X" } edition: 1`, plain + extra, "not-comparable"},
	} {
		if got := outline(compat.Diff(read(t, []byte(test.before)), read(t, []byte(test.after)))); got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestDeprecationAgainstGraphDefVersions(t *testing.T) {
	at := func(version int) string { return fmt.Sprintf("deprecation { version: %d }", version) }
	for _, test := range []struct {
		before, after string
		from, to      int
		want          string
	}{
		{" ", at(20), 0, 0, "op-deprecated s"},
		{" ", at(20), 19, 30, "op-deprecated s"},
		{" ", at(20), 20, 0, "op-deprecated s; deprecation-backdated b"},
		{at(25), at(20), 22, 30, "deprecation-moved s; deprecation-backdated b"},
		{at(21), at(20), 22, 30, "deprecation-moved s"},
		{at(20), " ", 0, 20, "deprecation-lifted; op-revived f"},
		{at(20), " ", 30, 0, "deprecation-lifted"},
	} {
		before, after := oneOp(t, test.before), oneOp(t, test.after)
		before.GraphDefVersion, after.GraphDefVersion = test.from, test.to
		if got := outline(compat.Diff(before, after)); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestBuiltInReleasesHaveNoDocsToCompare(t *testing.T) {
	before, after := oneOp(t, " "), oneOp(t, `summary: "Does it."`)
	before.BuiltIn = true
	if got := outline(compat.Diff(before, after)) + outline(compat.Diff(after, before)); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestSuccessor(t *testing.T) {
	op := func(name, fields string) string { return fmt.Sprintf("op { name: %q %s } ", name, fields) }
	x, kept := in("x", "FLOAT"), op("Kept", in("x", "FLOAT"))
	for _, test := range []struct{ removed, after, want string }{
		{"Pad", op("PadV2", ""), "PadV2"},
		{"PadV2", op("Pad", "") + op("PadV3", ""), "PadV3"},
		{"Pad", op("PadV2", "deprecation { version: 1 }") + op("PadV3", ""), "PadV3"},
		{"Gather", op("ResourceGather", ""), "ResourceGather"},
		{"Inv", op("Reciprocal", x), "Reciprocal"},
		{"Inv", op("Sin", x) + op("Cos", x), ""},
		{"Inv", "", ""},
	} {
		changes := compat.Diff(read(t, []byte(kept+op(test.removed, x))), read(t, []byte(kept+test.after)))
		i := slices.IndexFunc(changes, func(c compat.Change) bool { return c.Rule == "op-removed" })
		if got := changes[i].Successor; got != test.want {
			t.Errorf("%s with %s: got %q, want %q", test.removed, test.after, got, test.want)
		}
	}
}

func TestDiffOpTakesAbsentOps(t *testing.T) {
	op := oneOp(t, " ").Op("X")
	got := []string{outline(compat.DiffOp(nil, op)), outline(compat.DiffOp(op, nil)), outline(compat.DiffOp(nil, nil))}
	if want := []string{"op-added f", "op-removed bs!", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
