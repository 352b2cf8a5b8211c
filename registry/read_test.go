package registry_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// spellings are other ways in which the text format writes twoOps.
func spellings() map[string]string {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(twoOps) }
	return map[string]string{
		"one line":           replace("\n", " "),
		"no spaces":          replace("  ", "", ": ", ":", " {", "{"),
		"tabs":               replace("  ", "\t"),
		"CRLF":               replace("\n", "\r\n"),
		"blank lines":        "\n\n" + replace("\n", "\n\n"),
		"no last line break": strings.TrimSpace(twoOps),
		"comments":           "# op { \"\n" + replace("\n", " # it's } a \" comment\n") + "# the end",
		"colons":             replace(" {\n", ": {\n"),
		"angle brackets":     replace(" {\n", " <\n", "}\n", ">\n"),
		"commas":             replace("\"\n", "\",\n", "}\n", "},\n"),
		"semicolons":         replace("\"\n", "\";\n", "}\n", "};\n"),
		"single quotes":      replace(`"`, `'`),
		"adjacent strings":   replace(`"Blend"`, "\"Bl\" # between\n 'en'\"d\""),
		"escapes":            replace(`"Blend"`, `"\102\x6c\u0065nd"`),
		"a list of values":   replace("type: DT_FLOAT\n        type: DT_HALF", "type: [DT_FLOAT,\n DT_HALF]"),
		"enum numbers":       replace("DT_FLOAT", "1", "DT_HALF", "19"),
		"a list of ops":      "op: [" + strings.TrimPrefix(replace("}\nop {", "}, {"), "op") + "]",
		"a list of attrs":    replace("}\n  attr {\n    name: \"N\"", "}\n attr [{ name: \"N\"", "}\n  attr {\n    name: \"mode\"", "}, < name: \"mode\"", "}\n  summary", ">] summary"),
		"empty lists":        "op: []\n" + replace("is_commutative", "attr: [] control_output: [] is_commutative"),
		"hex and octal":      replace("16", "0x10", "minimum: 2", "minimum: 02"),
		"float suffix":       replace("-0.5", "-5e-1f"),
		"a spaced sign":      replace("-0.5", "- .5"),
		"other booleans":     replace("has_minimum: true", "has_minimum: t", "is_commutative: true", "is_commutative: True is_stateful: 0"),
		"the name last":      replace("  name: \"Blend\"\n", "", "is_commutative: true", `is_commutative: true name: "Blend"`),
		"unsorted ops":       twoOps[strings.LastIndex(twoOps, "op {"):] + twoOps[:strings.LastIndex(twoOps, "op {")],
	}
}

func TestEverySpellingGivesTheSameOps(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoOps)
	if err != nil {
		t.Fatal(err)
	}
	forms := spellings()
	forms["CR"] = strings.ReplaceAll(forms["comments"], "\n", "\r")
	forms["BOM"] = "\ufeff" + twoOps
	forms["UTF-16, as PowerShell redirects"] = utf16
	forms["binary"] = binaryList(t, twoOps)
	forms["gzipped text"] = gzipped("\ufeff" + twoOps)
	forms["gzipped binary"] = gzipped(binaryList(t, twoOps))
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			got := parse(t, text)
			sameOps(t, got, parse(t, twoOps))
			if len(got.Warnings) > 0 {
				t.Errorf("got the warnings %q", got.Warnings)
			}
		})
	}
}

func TestTensorFlowReadsEverySpelling(t *testing.T) {
	for name, text := range spellings() {
		if out, code := tfcheck(t, twoOps, text); code != 0 {
			t.Errorf("%s: TensorFlow exits %d: %s", name, code, out)
		}
	}
}

func TestFieldsAndLines(t *testing.T) {
	r := parse(t, twoOps)
	blend, tint := r.Op("Blend"), r.Op("Tint")
	got := []string{blend.Inputs[0].String(), blend.Outputs[0].String(), blend.Attrs[0].String(), blend.Attrs[1].String(),
		blend.Attrs[2].String(), tint.Attrs[0].String(), blend.Summary, tint.Deprecation.Explanation}
	want := []string{"images: N * T", "mix: T", "T: {float, half}", "N: int >= 2", `mode: string = "a{b#c"`, "shift: float = -0.5", "Blends images.", "Use Blend"}
	if !slices.Equal(got, want) || !blend.IsCommutative || tint.IsCommutative || tint.Deprecation.Version != 16 {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, text := range []string{twoOps, spellings()["CRLF"]} {
		r := withoutDocs(parse(t, text))
		blend := r.Op("Blend")
		lines := []int{blend.Line, blend.Inputs[0].Line, blend.Outputs[0].Line, blend.Attrs[1].Line, r.Op("Tint").Line}
		if want := []int{1, 3, 8, 22, 38}; !slices.Equal(lines, want) {
			t.Errorf("got the lines %v, want %v", lines, want)
		}
	}
}

func TestWritesWhatItRead(t *testing.T) {
	r := parse(t, spellings()["angle brackets"])
	if text, err := r.MarshalText(); err != nil || string(text) != twoOps {
		t.Errorf("got %v and the text\n%s", err, text)
	}
	if wire, err := r.MarshalBinary(); err != nil || string(wire) != binaryList(t, twoOps) {
		t.Errorf("got %v and the bytes %q", err, wire)
	}
}

func TestBinaryEncodingsOfOneOpAreEqual(t *testing.T) {
	attr := func(list string) string { return field(4, field(1, "T"), field(2, "type"), field(7, field(1, list))) }
	usual := field(1, field(1, "A"), attr(field(6, "\x01\x02")))
	unpackedAndReordered := field(1, attr("\x30\x01\x30\x02"), field(1, "A"))
	ops := make([]*registry.Op, 2)
	for i, wire := range []string{usual, unpackedAndReordered} {
		var err error
		if ops[i], err = new(registry.Decoder).Decode([]byte(wire[2:])); err != nil {
			t.Fatal(err)
		}
	}
	if !ops[0].Equal(ops[1]) || ops[1].UnknownFields() != nil {
		t.Error("the encoding counts as a difference")
	}
}

func TestUnreadableFiles(t *testing.T) {
	graph := `node { name: "x" op: "Placeholder" }`
	savedModel := `saved_model_schema_version: 1 meta_graphs { graph_def { ` + graph + ` } }`
	packed := gzipped(twoOps)
	for name, c := range map[string]struct{ content, want string }{
		"empty":             {"", "ops: the registry is empty"},
		"blank":             {" \r\n\n", "the registry is empty"},
		"comments only":     {"# op { name: 'A' }\n", "the registry is empty"},
		"a BOM only":        {"\ufeff", "the registry is empty"},
		"an empty list":     {"op: []", "the registry is empty"},
		"empty gzip":        {gzipped(""), "the registry is empty"},
		"unknown only":      {"version_info: 3", "the registry is empty"},
		"text graph":        {graph, "this is a graph (GraphDef)\n  To check a model"},
		"binary graph":      {toBinary(t, graph, new(tfpb.GraphDef)), "this is a graph (GraphDef)"},
		"gzipped graph":     {gzipped(graph), "this is a graph (GraphDef)"},
		"text SavedModel":   {savedModel, "this is a SavedModel"},
		"binary SavedModel": {toBinary(t, savedModel, new(tfpb.SavedModel)), "this is a SavedModel"},
		"MetaGraph":         {toBinary(t, `meta_info_def { tags: "serve" } graph_def {`+graph+`}`, new(tfpb.MetaGraphDef)), "this is a MetaGraph"},
		"ApiDefs":           {`op { graph_op_name: "Abs" }`, "this is an ApiDefs file"},
		"LFS pointer":       {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "this is a Git LFS pointer\n  Run git lfs pull"},
		"HTML":              {"\n<!DOCTYPE html>\n<html><pre>" + twoOps + "</pre></html>", "this is an HTML page"},
		"C++":               {"// Generated.\n#include \"ops.h\"\nnamespace ops {\n}", "this is C++ source"},
		"Java":              {"/* Generated. */\npackage org.example;\npublic final class OpList {}", "this is Java source"},
		"shared library":    {"\x7fELF\x02\x01\x01\x00", "this is a compiled library or program\n  Dump the ops"},
		"JSON":              {`{"op": [{"name": "A"}]}`, `ops:1:1: not an op registry: unexpected text`},
		"prose":             {"Dear reader,\nhello.", `ops:1:1: not an op registry: unexpected text "Dear reader,"`},
		"zeros":             {strings.Repeat("\x00", 64), "the data at byte 0 is no OpDef"},
		"colour codes":      {"op {\n\x1b[1m name: 'A' }", `ops:2: the text holds the control character '\x1b'`},
		"a bare OpDef":      {`name: "A"`, `ops:1: not an op registry: found "name" where an op should start`},
		"damaged gzip":      {packed[:len(packed)-8] + "\x00\x00\x00\x00" + packed[len(packed)-4:], "gzip data is damaged"},
		"a lost brace":      {strings.Replace(twoOps, "}\nop {", "op {", 1) + "}", "ops:37: an op starts inside the op of line 1"},
		"a wrong closer":    {"op {\n name: 'A' >", `ops:2:12: not an op registry: unexpected text ">"`},
		"a wrong value":     {strings.Replace(twoOps, "minimum: 2", "minimum: two", 1), "ops:26: invalid value for int64"},
		"a field twice":     {"op {\n name: 'A'\n\n name: 'B' }", `ops:4: non-repeated field "name" is repeated`},
		"a second name":     {"op { name: \"A\" attr { name: \"a\" type: 'int'\n name: 'b' } }", `ops:2: non-repeated field "name" is repeated`},
		"a misspelt dtype":  {strings.Replace(twoOps, "DT_HALF", "dt_half", 1), "ops:18: invalid value for enum"},
		"a capital":         {"op { name: 'A'\n Summary: 'x' }", `ops:2: OpDef has no field "Summary"`},
		"a merge conflict":  {"op { name: 'A'\n<<<<<<< HEAD\n is_stateful: true\n=======\n>>>>>>> b\n}", "ops:2:"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.content)
			if wantError(t, err, c.want); err != nil && strings.Contains(err.Error(), "--recover") {
				t.Errorf("--recover would not help, but got %v", err)
			}
			if _, err := registry.Read("ops", strings.NewReader(c.content), registry.ReadOptions{Recover: true}); err == nil {
				t.Error("it was read with recovery")
			}
		})
	}
}

func TestEveryCutInsideAnOpIsAnError(t *testing.T) {
	first := twoOps[:strings.LastIndex(twoOps, "op {")]
	for name, c := range map[string]struct {
		whole   string
		between []int // the lengths at which nothing tells that more followed
	}{
		"text":    {strings.TrimSpace(twoOps), []int{len(first) - 1, len(first)}},
		"binary":  {binaryList(t, twoOps), []int{len(binaryList(t, first))}},
		"gzipped": {gzipped(twoOps), nil},
	} {
		// The first few bytes alone do not show what kind of file this is.
		for size := 8; size < len(c.whole); size++ {
			if slices.Contains(c.between, size) {
				continue
			}
			if _, err := read(c.whole[:size]); err == nil || !strings.Contains(err.Error(), "truncated") || strings.Contains(err.Error(), "--recover") {
				t.Errorf("%s cut at %d: got %v", name, size, err)
			}
			if _, err := registry.Read("ops", strings.NewReader(c.whole[:size]), registry.ReadOptions{Recover: true}); err == nil {
				t.Errorf("%s cut at %d was read with recovery", name, size)
			}
		}
	}
}

func TestRepeatedOps(t *testing.T) {
	const a1, a2, b = "op { name: 'A' }\n", "op { name: 'A' is_stateful: true }\n", "op { name: 'B' }\n"
	for text, want := range map[string]string{
		a1 + a2 + a1: "To compare its first and last versions: opcompat check 'ops#1' 'ops#3'",
		a1 + a2 + b:  "To see an op's versions: opcompat history show A --in ops",
		a1 + b + a2:  "Remove one of the two definitions.",
	} {
		_, err := read(text)
		wantError(t, err, "op A is defined twice, with different signatures (first on line 1)", want)
	}
	r := parse(t, a1+b+"op { name: 'A' summary: 'Again.' }")
	if len(r.Ops()) != 2 || len(r.Warnings) != 1 || r.Op("A").Line != 1 {
		t.Errorf("a repeat with the same signature: got %d ops and the warnings %q", len(r.Ops()), r.Warnings)
	}
	ops, _, err := registry.ReadVersions("ops", strings.NewReader(a1+a2+a1), registry.ReadOptions{})
	if err != nil || len(ops) != 3 || !ops[1].IsStateful {
		t.Errorf("ReadVersions: got %d ops and %v", len(ops), err)
	}
}

func TestDumpHeader(t *testing.T) {
	const header = "# opcompat dump 1\n# version: 2.5.0\n# graph_def_version: 716\n# data_types: 1 19 77\n"
	r := parse(t, strings.ReplaceAll(header+twoOps, "\n", "\r\n"))
	if r.GraphDefVersion != 716 || len(r.DataTypes) != 3 || r.Version != "" {
		t.Errorf("got the release %+v", r.Release)
	}
	if h := r.Header; h.Version != "2.5.0" || h.GraphDefVersion != 716 || !slices.Equal(h.DataTypes, []registry.DataType{1, 19, 77}) {
		t.Errorf("got the header %+v", h)
	}
	if text, err := r.MarshalText(); err != nil || string(text) != header+twoOps {
		t.Errorf("got %v and the text\n%s", err, text)
	}
	if h := parse(t, "# graph_def_version: any comment\n"+twoOps).Header; h.GraphDefVersion != 0 {
		t.Errorf("a comment without the mark gave %+v", h)
	}
	_, err := read(strings.Replace(header, "716", "-1", 1) + twoOps)
	wantError(t, err, "ops:3: the dump's header needs whole numbers")
}
