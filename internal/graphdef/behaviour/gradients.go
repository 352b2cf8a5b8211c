package behaviour

import (
	_ "embed" // for gradients.tsv
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// gradientList is written by scripts/dump_gradients.py.
//
//go:embed gradients.tsv
var gradientList string

var gradients = sync.OnceValue(func() map[string]releasename.Line {
	first := map[string]releasename.Line{}
	for row := range strings.Lines(gradientList) {
		op, line, _ := strings.Cut(row, "\t")
		first[op], _ = releasename.ParseLine(line)
	}
	return first
})

// GradientSince returns the first line whose Python can differentiate an op,
// which may be later than the op. It is 0 if every line can, or none.
func GradientSince(op string) releasename.Line { return gradients()[op] }
