package samples

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// wordsPerTable keeps one large vocabulary from crowding out the others.
const wordsPerTable = 20

// Vocabulary returns some keys of a model's lookup tables: the first lines of
// the files in some folders of assets, which may be "", and the first of the keys
// in its graph. Without them, every string that is fed would be an unknown word.
func Vocabulary(g *ir.Graph, assets ...string) []string {
	var words []string
	for _, s := range g.Scopes() {
		for id, n := range s.Body.Nodes {
			if op := strings.TrimSuffix(n.Op, "V2"); op != "InitializeTable" && op != "LookupTableImport" {
				continue
			}
			keys := infer.At(s.InputFacts(ir.ID(id)), 1).Elements
			for _, key := range keys[:min(len(keys), wordsPerTable)] {
				if key.Kind == infer.String {
					words = append(words, key.Text())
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
				words = append(words, line)
			}
		}
		_ = f.Close()
	}
	return words
}
