package graph_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/opcompat/opcompat/graph"
)

func TestKindAndEncodingAreToldByContent(t *testing.T) {
	for kind, text := range modelTexts {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		for name, content := range map[string]string{
			"binary": binary(t, text), "text": text, "UTF-16": utf16, "BOM": "\ufeff" + text,
			"CR":   strings.ReplaceAll("# first\n"+strings.Replace(text, "\n", " # second\n", 1), "\n", "\r"),
			"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "comment": strings.Repeat("# a long licence\n", 2000) + text,
		} {
			m := open(t, filepath.Join(files{"model.meta": content}.create(t), "model.meta"))
			if m.Kind != kind || (m.Encoding == graph.Binary) != (name == "binary") || write(t, m, graph.Binary) != binary(t, text) {
				t.Errorf("%s as %s was read as %s, %s, or with other content", kind, name, m.Kind, m.Encoding)
			}
		}
	}
}

func TestAnOddFirstMessageDoesNotHideTheKind(t *testing.T) {
	good := node("a", "NoOp")
	for wire, want := range map[string]graph.Kind{
		field(1, field(1, "no op")) + good: graph.GraphDef,
		field(2, field(1, field(1, field(1, "F")), field(3, field(1, "n"), field(2, "NoOp")))): graph.GraphDef,
		field(1) + good:                           graph.GraphDef,
		field(1) + field(2, good):                 graph.MetaGraph,
		field(1, field(1, "v1")) + field(2, good): graph.MetaGraph,
		field(2, good):                            graph.MetaGraph,
		field(2, field(2, good)):                  graph.SavedModel,
		field(2, field(1), field(2, good)):        graph.SavedModel,
	} {
		if got := read(t, wire).Kind; got != want {
			t.Errorf("%q is read as %s, want %s", wire, got, want)
		}
	}
}

func TestAHugeFirstFieldDoesNotHideTheKind(t *testing.T) {
	good, huge := node("a", "NoOp"), strings.Repeat("x", 100_000)
	objects := field(7, field(1, field(4, field(3, huge))))
	fileNames := field(5, strings.Repeat(field(1, strings.Repeat("p", 40)), 100))
	for _, c := range []struct {
		wire string
		want graph.Kind
	}{
		{fileNames + good, graph.GraphDef},
		{field(1, attr("_x", field(2, huge)), field(2, "NoOp"), field(1, "a")), graph.GraphDef},
		{field(2, field(1, attr("_x", field(2, huge)), field(1, field(1, "F")))), graph.GraphDef},
		{objects + field(2, good), graph.MetaGraph},
		{field(2, fileNames) + objects + field(2, good), graph.MetaGraph},
		{number(1, 1) + field(2, objects, field(2, good)), graph.SavedModel},
		{field(2, objects, field(2, fileNames, good)) + number(1, 1), graph.SavedModel},
	} {
		for _, m := range []*graph.Model{read(t, c.wire), open(t, filepath.Join(files{"m": c.wire}.create(t), "m"))} {
			if m.Kind != c.want || m.Encoding != graph.Binary {
				t.Errorf("%.20q is read as %s, %s, want %s", c.wire, m.Kind, m.Encoding, c.want)
			}
		}
	}
	wantError(t, readError(objects[:50_000]), "truncated")
	wantError(t, readError((number(1, 1) + field(2, objects))[:50_000]), "truncated")
}

func TestOtherFilesAreNamedWithWhatToPassInstead(t *testing.T) {
	op := field(1, field(1, "Neg"), field(2, field(1, "x"), number(3, 1)))
	for _, c := range []struct {
		files      files
		path       string
		is, remedy string
	}{
		{files{"m": "\x1c\x00\x00\x00TFL3\x00\x00"}, "m", "TensorFlow Lite", "such as lite@2.11"},
		{files{"m": number(1, 8) + field(2, "pytorch") + field(7, field(1, field(1, "x")))}, "m", "ONNX", "from which it was converted"},
		{files{"m": "\x89HDF\r\n\x1a\n\x00"}, "m", "HDF5", "export it as a SavedModel"},
		{files{"m": "PK\x03\x04\x14\x00"}, "m", ".keras", "export it as a SavedModel"},
		{files{"m": "\x1f\x8b\x08\x00"}, "m", "gzip", "Unpack"},
		{files{"m": "version https://git-lfs.github.com/spec/v1\noid sha256:00\n"}, "m", "Git LFS pointer", "git lfs pull"},
		{files{"m": "<!DOCTYPE html>\n<html>"}, "m", "HTML", "raw file"},
		{files{"m": `op { name: "Neg" }`}, "m", "op registry", "--against"},
		{files{"m": op + op}, "m", "op registry", "--against"},
		{files{"m/saved_model.cpb": "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f\x00"}, "m", "chunked", "saved_model.pb"},
		{files{"m.index": "\x00\x00\x06\x08\x01"}, "m.index", "checkpoint", ".meta"},
		{files{"m.index": "\x00\x00\x06\x08\x01"}, "m", "checkpoint", ".meta"},
		{files{"m/v.index": "\x00\x00\x06\x08\x01"}, "m", "checkpoint", ".meta"},
		{files{"m.data-00000-of-00001": "\n\x05\x00\x00"}, "m.data-00000-of-00001", "checkpoint", ".meta"},
		{files{"checkpoint": `model_checkpoint_path: "m"`}, "checkpoint", "checkpoint", ".meta"},
		{files{"m/export/1/saved_model.pb": "x"}, "m", "not a SavedModel", "further down"},
		{files{"m": "Dear reader,"}, "m", "unknown kind", "Pass a GraphDef"},
		{files{"m": " \n"}, "m", "empty", "Check the step"},
		{files{"m": "versions { producer: 1 }"}, "m", "holds no node", "Check the step"},
		{files{}, "m", "no such file", "Pass a GraphDef"},
	} {
		_, err := graph.Open(filepath.Join(c.files.create(t), c.path))
		wantError(t, err, c.is, c.remedy)
	}
}

// A cut between two top-level fields leaves a whole message, which nothing can
// tell from a smaller model.
func TestEveryTruncationIsReported(t *testing.T) {
	for kind, text := range modelTexts {
		wire, whole := binary(t, text), 0
		for size := 4; size < len(wire); size++ {
			switch err := readError(wire[:size]); {
			case err == nil || strings.Contains(err.Error(), "holds no node"):
				whole++
			case !strings.Contains(err.Error(), "truncated"):
				t.Errorf("%s cut to %d bytes: %v", kind, size, err)
			}
		}
		if want := map[graph.Kind]int{graph.GraphDef: 3, graph.MetaGraph: 2}[kind]; whole != want {
			t.Errorf("%s: %d cuts went unnoticed, want %d", kind, whole, want)
		}
	}
	for size := strings.Index(savedText, "{") + 1; size < strings.LastIndex(savedText, "}"); size++ {
		wantError(t, readError(savedText[:size]), "model:", "truncated")
	}
}

func TestDamageIsReportedWithItsPlace(t *testing.T) {
	wantError(t, readError(node("a", "NoOp")+field(1, "\x0a\x7f")), "damaged", "byte 13")
	wantError(t, readError(node("a", "NoOp", attr("x", "\x0a\x7f"))), "damaged")
	wantError(t, readError("node { name: \"a\" }\nnode { colour: 1 }"), "model:2:8", "colour")
	wantError(t, readError("node { name: \"a\" }\nnode { name: \"b }\nnode {}\n"), "model:2")
}

func TestAnyValuesInText(t *testing.T) {
	withAny := func(name string) string {
		return metaText + `collection_def { key: "assets" value { any_list { value { [type.googleapis.com/tensorflow.` + name + `] { filename: "vocab.txt" } } } } }`
	}
	m := read(t, withAny("AssetFileDef"))
	wire := write(t, m, graph.Binary)
	if !strings.Contains(wire, field(1, "type.googleapis.com/tensorflow.AssetFileDef")+field(2, field(2, "vocab.txt"))) {
		t.Errorf("the Any is not in %q", wire)
	}
	if binary(t, write(t, m, graph.Text)) != wire {
		t.Error("the Any changed on its way through text")
	}
	wantError(t, readError(withAny("Novelty")), "tensorflow.Novelty")
}

func TestSplitMessagesAreMerged(t *testing.T) {
	function := func(name string) string { return field(2, field(1, field(1, field(1, name)))) }
	wire := field(1, field(4, "serve")) +
		field(2, node("a", "Gone", field(2, "NoOp"), attr("_k", number(3, 1)), attr("_k", number(3, 2))), function("F"), field(4, number(1, 5), number(2, 3))) +
		field(1, field(4, "gpu")) +
		field(2, node("b", "NoOp"), function("G"), field(4, number(1, 7)))
	check := func(m *graph.Model, producer int) {
		t.Helper()
		g := m.Graphs[0]
		if len(g.Main.Nodes) != 2 || len(g.Functions) != 2 || len(g.Meta.Tags) != 2 || g.Producer != producer || g.MinConsumer != 3 ||
			g.Main.Nodes[0].Op != "NoOp" || g.Main.Nodes[0].Attrs.Get("_k").Int() != 2 {
			t.Errorf("got %+v", g)
		}
	}
	m := read(t, wire)
	if check(m, 7); write(t, m, graph.Binary) != wire {
		t.Error("not written back as it was read")
	}
	m.Graphs[0].Producer = 9
	check(read(t, write(t, touch(m), graph.Binary)), 9)
}

func TestMentions(t *testing.T) {
	m := read(t, metaText)
	if g := m.Graphs[0]; !m.Mentions(g, "out:0") || m.Mentions(g, "out:1") {
		t.Error("want out:0 to be mentioned, and out:1 not")
	}
}
