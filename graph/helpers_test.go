package graph_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

func release(t testing.TB, version string) *registry.Registry {
	t.Helper()
	r, err := history.Load(version)
	must(t, err)
	return r
}

func withKnown(t testing.TB) graph.ValidateOptions {
	return graph.ValidateOptions{Known: func() (all []*registry.Registry) {
		for _, r := range history.Releases() {
			all = append(all, release(t, r.Version))
		}
		return all
	}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got error %v, want one with %q", err, parts)
	}
}

func open(t testing.TB, path string) *graph.Model {
	t.Helper()
	m, err := graph.Open(path)
	must(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func read[T string | []byte](t testing.TB, data T) *graph.Model {
	t.Helper()
	m, err := graph.Read("model", bytes.NewReader([]byte(data)))
	must(t, err)
	return m
}

func readError(data string) error {
	_, err := graph.Read("model", strings.NewReader(data))
	return err
}

func write(t testing.TB, m *graph.Model, encoding graph.Encoding) string {
	t.Helper()
	var out strings.Builder
	must(t, m.Write(t.Context(), &out, encoding))
	return out.String()
}

// binary turns a text model into a binary one.
func binary(t testing.TB, text string) string { return write(t, read(t, text), graph.Binary) }

// touch replaces every node with a copy, so that each is encoded anew.
func touch(m *graph.Model) *graph.Model {
	for _, g := range m.Graphs {
		for _, b := range g.Bodies() {
			for i, n := range b.Nodes {
				b.Nodes[i] = new(*n)
			}
		}
	}
	return m
}

// field encodes a length-delimited field, and number a varint.
func field(tag protowire.Number, parts ...string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, tag, protowire.BytesType), strings.Join(parts, "")))
}

func number(tag protowire.Number, value uint64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, tag, protowire.VarintType), value))
}

// node encodes GraphDef.node, and attr one of its attrs.
func node(name, op string, rest ...string) string {
	return field(1, field(1, name), field(2, op), strings.Join(rest, ""))
}

func attr(name string, value ...string) string { return field(5, field(1, name), field(2, value...)) }

// files is a folder's content by slash-separated path.
type files map[string]string

func (f files) create(t testing.TB) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return root
}

// filesIn shows a link as "-> target", and an empty folder as "name/".
func filesIn(t testing.TB, root string) files {
	t.Helper()
	found := files{}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
		case entry.Type()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(path)
			found[name] = "-> " + target
		case !entry.IsDir():
			content, _ := os.ReadFile(path)
			found[name] = string(content)
		default:
			if entries, _ := os.ReadDir(path); len(entries) == 0 && name != "." {
				found[name+"/"] = ""
			}
		}
		return err
	}))
	return found
}

const (
	graphText = `
node { name: "input" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "out" op: "F" input: "input" }
library { function {
  signature { name: "F" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT } }
  node_def { name: "n" op: "Neg" input: "a" attr { key: "T" value { type: DT_FLOAT } } }
  ret { key: "r" value: "n:y:0" }
} }
versions { producer: 27 }
`
	metaText = `meta_info_def { tags: "serve" tensorflow_version: "1.13.1" }
graph_def {` + graphText + `}
signature_def { key: "predict" value { outputs { key: "y" value { name: "out:0" dtype: DT_FLOAT } } } }
`
	savedText = "saved_model_schema_version: 1\nmeta_graphs {\n" + metaText + "}\n"
)

var modelTexts = map[graph.Kind]string{graph.GraphDef: graphText, graph.MetaGraph: metaText, graph.SavedModel: savedText}
