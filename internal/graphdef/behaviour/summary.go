package behaviour

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// Parsing the table would add an eighth to a check of two releases, which needs
// none of its expressions. TestSummariesAreTheTable writes this file.
//
//go:embed table/summaries.tsv
var summaryFile string

// Summaries returns the behaviours that changed, as All does, with only their
// ID, ops, lines and texts.
func Summaries() []Behaviour {
	all := make([]Behaviour, 0, strings.Count(summaryFile, "\n"))
	for line := range strings.Lines(summaryFile) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		since, _ := strconv.Atoi(cells[1])
		changedIn, _ := strconv.Atoi(cells[2])
		all = append(all, Behaviour{
			ID: cells[0], Since: releasename.Line(since), ChangedIn: releasename.Line(changedIn),
			Ops: strings.Fields(cells[3]), Inputs: cells[4], Before: cells[5], After: cells[6],
		})
	}
	return all
}
