package report

import (
	"cmp"
	"html/template"
	"io"
	"maps"
	"slices"
)

type pageOfFindings struct {
	Findings
	Levels                        []Level
	RuleIDs, Behaviours, Breaking []string
	Sections                      []*section
}

// section is the findings on one model or else on one op, the gravest first.
type section struct {
	Model *ModelVerdict
	Op    string
	Items []Finding
	Rows  []signatureRow
}

// Open reports whether the signatures show before the reader asks for them.
func (s section) Open() bool { return s.Items[0].Level != LevelInfo }

type signatureRow struct {
	Before, After string
	Changed       bool
}

// HTML writes one page that needs no other file and no network.
func HTML(w io.Writer, f Findings) error {
	page := pageOfFindings{Findings: f}
	sections, rules, behaviours, directions := map[string]*section{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, passed := range []bool{false, true} {
		for _, model := range f.Models {
			if model.Passed == passed && sections[model.Path] == nil {
				sections[model.Path] = &section{Model: &model}
				page.Sections = append(page.Sections, sections[model.Path])
			}
		}
	}
	for _, item := range f.ranked() {
		s := sections[cmp.Or(item.Model, item.Op)]
		if s == nil {
			s = &section{Op: item.Op}
			if f.Signatures != nil {
				s.Rows = sideBySide(f.Signatures(item.Op))
			}
			sections[item.Op], page.Sections = s, append(page.Sections, s)
		}
		item.Place, item.Details = cmp.Or(item.Place, fileAndLine(item.File, item.Line)), item.explanation()
		s.Items = append(s.Items, item)
		page.Levels = slices.Compact(append(page.Levels, item.Level))
		if item.Behaviour {
			behaviours[item.Rule] = true
		} else {
			rules[item.Rule] = true
		}
		for _, d := range item.Directions {
			directions[d] = true
		}
	}
	page.RuleIDs, page.Behaviours, page.Breaking = slices.Sorted(maps.Keys(rules)), slices.Sorted(maps.Keys(behaviours)), slices.Sorted(maps.Keys(directions))
	return writePage(w, "findings", template.FuncMap{"summary": f.summaryOf}, page)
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
