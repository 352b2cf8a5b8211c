package report

import (
	"cmp"
	_ "embed" // for the page
	"html/template"
	"io"
	"maps"
	"slices"
)

//go:embed findings.html
var findingsPage string

type pageOfFindings struct {
	Findings
	Levels            []Level
	RuleIDs, Breaking []string
	Sections          []*opSection
}

// opSection is the findings on one op, the gravest first.
type opSection struct {
	Op    string
	Items []Finding
	Rows  []signatureRow
}

// Open reports whether the signatures show before the reader asks for them.
func (s opSection) Open() bool { return s.Items[0].Level != LevelInfo }

type signatureRow struct {
	Before, After string
	Changed       bool
}

// HTML writes one page that needs no other file and no network.
func HTML(w io.Writer, f Findings) error {
	page := pageOfFindings{Findings: f}
	sections, rules, directions := map[string]*opSection{}, map[string]bool{}, map[string]bool{}
	for _, item := range f.ranked() {
		s := sections[item.Op]
		if s == nil {
			s = &opSection{Op: item.Op}
			if f.Signatures != nil {
				s.Rows = sideBySide(f.Signatures(item.Op))
			}
			sections[item.Op], page.Sections = s, append(page.Sections, s)
		}
		item.Place, item.Details = cmp.Or(item.Place, fileAndLine(item.File, item.Line)), item.explanation()
		s.Items = append(s.Items, item)
		page.Levels = slices.Compact(append(page.Levels, item.Level))
		rules[item.Rule] = true
		for _, d := range item.Directions {
			directions[d] = true
		}
	}
	page.RuleIDs, page.Breaking = slices.Sorted(maps.Keys(rules)), slices.Sorted(maps.Keys(directions))
	return writePage(w, findingsPage, template.FuncMap{"summary": f.summaryOf}, page)
}

// sideBySide puts each removed line beside the line that took its place.
func sideBySide(before, after []string) []signatureRow {
	var rows []signatureRow
	unpaired := 0 // the first row that has only a removed line
	for _, run := range diffLines(before, after) {
		for _, line := range run.lines {
			switch {
			case run.mark == "-":
				rows = append(rows, signatureRow{Before: line, Changed: true})
			case run.mark == "+" && unpaired < len(rows):
				rows[unpaired].After = line
				unpaired++
			case run.mark == "+":
				rows = append(rows, signatureRow{After: line, Changed: true})
				unpaired = len(rows)
			default:
				rows = append(rows, signatureRow{Before: line, After: line})
				unpaired = len(rows)
			}
		}
	}
	return rows
}
