package samples

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/verify/flatgraph"
)

// wordsPerTable keeps one large vocabulary from crowding out the others.
const wordsPerTable = 20

// Vocabulary returns some keys of a model's lookup tables: the first lines of
// the files in a folder of assets, which may be "", and the first of the keys
// in its graph. Without them, every string that is fed would be an unknown word.
func Vocabulary(g *flatgraph.Graph, assets string) []string {
	var words []string
	for _, n := range g.Order {
		if FillsTable(n.Op) && len(n.Data) > 1 {
			keys := known(g, n.Data[1]).Elements
			for _, key := range keys[:min(len(keys), wordsPerTable)] {
				if key.Kind == infer.String {
					words = append(words, key.Text())
				}
			}
		}
	}
	entries, _ := os.ReadDir(assets)
	for _, entry := range entries {
		f, err := os.Open(filepath.Join(assets, entry.Name()))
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

// FillsTable reports whether an op puts the keys of its second input into a table.
func FillsTable(op string) bool {
	op = strings.TrimSuffix(op, "V2")
	return op == "InitializeTable" || op == "LookupTableImport"
}
