package samples

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// wordsPerTable keeps one large vocabulary from crowding out the others.
const wordsPerTable = 20

// stringsOf returns the elements of a constant of strings, or nil.
func (m *Maker) stringsOf(s *ir.Scope, v ir.Value) (texts []string) {
	fact := s.Fact(v)
	for _, e := range fact.Elements {
		if e.Kind == infer.String {
			texts = append(texts, e.Text())
		}
	}
	if n := s.Node(s.Computes(v)); texts == nil && n != nil && n.Op == "Const" && fact.DType.String() == "string" {
		value, _ := m.Load(n.Attrs.Get("value")) // TensorFlow has loaded the same file.
		for _, text := range attrvalue.Unwrap(value).GetTensor().GetStringVal() {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// LearnWords reads some keys of the model's lookup tables: the first of those in
// its graph, and the first lines of the files in some folders of assets, which may
// be "". Without them, every string that is fed would be an unknown word.
func (m *Maker) LearnWords(assets ...string) {
	passes := func(r reader, _ registry.Port) bool { return r.Op == "Identity" }
	for _, s := range m.Main.Graph.Scopes() {
		for id, n := range s.Body.Nodes {
			if n.Op != "Const" || n.Attrs.Get("dtype").DataType().String() != "string" {
				continue
			}
			keys := ir.Value{Node: ir.ID(id)}
			for r := range readersOf(ir.Scoped{Scope: s, Value: keys}, passes) {
				if op := strings.TrimSuffix(r.Op, "V2"); r.position == 1 && (op == "InitializeTable" || op == "LookupTableImport") {
					words := m.stringsOf(s, keys)
					m.words = append(m.words, words[:min(len(words), wordsPerTable)]...)
					break
				}
			}
		}
	}
	var files []string
	for _, folder := range assets {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	for _, path := range files {
		f, err := os.Open(path)
		if err != nil {
			continue
		}
		for i, lines := 0, bufio.NewScanner(f); i < wordsPerTable && lines.Scan(); i++ {
			if line := lines.Text(); len(line) < 200 && utf8.ValidString(line) {
				m.words = append(m.words, line)
			}
		}
		_ = f.Close()
	}
}
