package report

import (
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

type historyPage struct {
	Title    string
	Notes    []string
	Marks    []history.Mark
	Releases []chartColumn
	Ops      []pageOp
}

type chartColumn struct {
	Name, Version string
	Approximate   bool
	Bars          []chartBar // one for each mark
}

type chartBar struct {
	Mark    history.Mark
	Count   int
	Percent float64
}

type pageOp struct {
	Name, Summary string
	Events        []pageEvent
}

type pageEvent struct {
	history.Event
	// Column is the release's index, and Percent its place along the time axis.
	Column                      int
	Percent                     float64
	MarkList                    string
	Headline, Doubt, Gap, Place string
	// Parts names the attrs, inputs and outputs that the event is about.
	Parts     string
	Signature []string
	Shown     []history.Change
}

// HistoryHTML writes one self-contained page: a chart of the counts per release,
// and each op's timeline.
func HistoryHTML(w io.Writer, h *registries.History) error {
	page := historyPage{Title: h.Source, Marks: historyMarks[:]}
	if len(h.Spans) > 0 {
		var since strings.Builder
		if err := HistorySince(&since, h); err != nil {
			return err
		}
		page.Notes = strings.Split(strings.TrimSpace(since.String()), "\n")
	}
	page.Releases = historyChart(h.Tallies)
	columns := make(map[string]int, len(h.Tallies))
	var gaps []string
	for i, tally := range h.Tallies {
		if tally.Skipped != "" {
			gaps = append(gaps, tally.Skipped)
		}
		columns[tally.Release.Version] = i
	}
	if gaps != nil {
		page.Notes = append(page.Notes, "Gaps: nothing is on record for "+strings.Join(gaps, "; ")+". What changed there shows in the next release.")
	}
	for _, timeline := range h.Timelines {
		op := pageOp{Name: timeline.Op, Summary: timelineSummary(timeline)}
		var known []string
		for i, event := range timeline.Events {
			e := pageEvent{Event: event, Column: columns[event.Release.Version], Shown: changesToShow(event)}
			e.Percent = 100 * (float64(e.Column) + 0.5) / float64(len(h.Tallies))
			e.Headline, e.Doubt, e.Gap, e.Place = eventHeadline(event, i, h), eventDoubt(event), eventGap(event), eventPlace(event)
			for _, mark := range event.Marks() {
				e.MarkList = strings.TrimSpace(e.MarkList + " " + string(mark))
			}
			parts := partNames(event.Definition)
			if known = append(known, parts...); event.Kind == history.Added {
				e.Signature = signatureRows(event.Definition)
			} else {
				subjects := each(event.Changes, func(c history.Change) string { return c.Subject })
				parts = slices.DeleteFunc(subjects, func(subject string) bool { return !slices.Contains(known, subject) })
			}
			e.Parts = strings.Join(parts, " ")
			op.Events = append(op.Events, e)
		}
		page.Ops = append(page.Ops, op)
	}
	return writePage(w, "history", nil, page)
}

func partNames(op *registry.Op) (names []string) {
	if op == nil {
		return nil
	}
	for _, attr := range op.Attrs {
		names = append(names, attr.Name)
	}
	for _, arg := range slices.Concat(op.Inputs, op.Outputs) {
		names = append(names, arg.Name)
	}
	return names
}

// historyChart gives each mark a scale of its own: a release adds hundreds of
// ops, and the few that it breaks must still show.
func historyChart(tallies []history.Tally) (columns []chartColumn) {
	var peaks [len(historyMarks)]int
	for _, tally := range tallies {
		for i, mark := range historyMarks {
			peaks[i] = max(peaks[i], tally.Counts[mark])
		}
	}
	for _, tally := range tallies {
		column := chartColumn{Name: tally.Release.String(), Version: tally.Release.Version, Approximate: tally.Release.Approximate}
		for i, mark := range historyMarks {
			column.Bars = append(column.Bars, chartBar{mark, tally.Counts[mark], 100 * float64(tally.Counts[mark]) / float64(max(1, peaks[i]))})
		}
		columns = append(columns, column)
	}
	return columns
}
