package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

var historyMarks = [...]history.Mark{history.MarkAdded, history.MarkChanged, history.MarkBroken, history.MarkDeprecated}

// HistoryTotals writes how many ops each release added, changed, broke and deprecated.
func HistoryTotals(w io.Writer, h *registries.History) error {
	rows := [][]string{{"RELEASE"}}
	for _, mark := range historyMarks {
		rows[0] = append(rows[0], strings.ToUpper(string(mark)))
	}
	for _, tally := range h.Tallies {
		row := []string{tally.Release.String()}
		for _, mark := range historyMarks {
			row = append(row, strconv.Itoa(tally.Counts[mark]))
		}
		if tally.Skipped != "" {
			rows = append(rows, append([]string{"gap: " + tally.Skipped}, slices.Repeat([]string{"?"}, len(historyMarks))...))
		}
		rows = append(rows, row)
	}
	return writeColumns(w, rows)
}

// HistoryTimeline writes the story of one op.
func HistoryTimeline(w io.Writer, style Style, h *registries.History) error {
	var b strings.Builder
	timeline := h.Timelines[0]
	fmt.Fprintf(&b, "%s in %s\n", style.paint(bold, words.Printable(timeline.Op)), words.Printable(h.Source))
	line := func(c colour, label, text string) {
		fmt.Fprintf(&b, "  %s  %s\n", style.paint(c, fmt.Sprintf("%-13s", label)), words.Printable(text))
	}
	var gains []history.Event
	for i, event := range timeline.Events {
		// Most releases add a dtype or two, which would bury the rest of the story.
		if event.OnlyKernels() && !event.Has(history.Breaking) {
			gains = append(gains, event)
			continue
		}
		fmt.Fprintf(&b, "\n%s%s\n", style.paint(bold, words.Printable(event.Release.String())), eventPlace(event))
		if headline := eventHeadline(event, i, h); headline != "" {
			line(kindColours[event.Kind], string(event.Kind), headline)
		}
		if event.Kind == history.Added {
			for _, text := range signatureRows(event.Definition) {
				line(faint, "", text)
			}
		}
		for _, c := range changesToShow(event) {
			line(classColour(c.Class), string(c.Class), fmt.Sprintf("%s  [%s]", c.Message, c.Rule))
		}
		if gap := eventGap(event); gap != "" {
			line(faint, "gap", gap)
		}
		if doubt := eventDoubt(event); doubt != "" {
			line(faint, string(history.NotKnown), doubt)
		}
	}
	if gains != nil {
		fmt.Fprintf(&b, "\n%s\n", style.paint(bold, "Releases that only added kernels"))
	}
	for _, event := range gains {
		for _, c := range event.Changes {
			line(faint, words.Printable(event.Release.String()), fmt.Sprintf("%s  [%s]", c.Message, c.Rule))
		}
	}
	fmt.Fprintf(&b, "\n%s\n", words.Printable(timelineSummary(timeline)))
	_, err := io.WriteString(w, b.String())
	return err
}

var kindColours = map[history.Kind]colour{history.Added: green, history.Removed: red, history.Unlisted: faint}

func classColour(class history.Class) colour {
	switch class {
	case history.Breaking:
		return red
	case history.Deprecation:
		return yellow
	case history.Compatible:
		return green
	}
	return faint
}

func eventPlace(event history.Event) string {
	if event.Definition == nil || event.Definition.Line == 0 || event.Release.File == "" {
		return ""
	}
	return words.Printable(fmt.Sprintf("  %s:%d", event.Release.File, event.Definition.Line))
}

// eventHeadline words the op's coming or going, as the index-th of its events.
func eventHeadline(event history.Event, index int, h *registries.History) string {
	switch {
	case event.Kind == history.Removed:
		return "graphs with the op stop loading"
	case event.Kind == history.Unlisted:
		return "only approximate releases follow, and they do not list the op"
	case event.Kind != history.Added:
		return ""
	case index > 0:
		return "the op is back"
	case event.Release.Name == "":
		return "the first version"
	case event.Release.Version == h.Tallies[0].Release.Version:
		return "the op is in the first release on record"
	}
	return "the op first appears"
}

// changesToShow leaves out the change that the headline already states.
func changesToShow(event history.Event) []history.Change {
	if event.Kind == history.Removed {
		return nil
	}
	return event.Changes
}

func eventDoubt(event history.Event) string {
	switch {
	case len(event.NotKnownIn) == 0:
		return ""
	case event.Kind == history.Removed:
		return "it may have gone earlier: it is not listed in " + releaseRange(event.NotKnownIn)
	}
	return "it may be older: it is not listed in " + releaseRange(event.NotKnownIn)
}

func eventGap(event history.Event) string {
	if event.Skipped == "" {
		return ""
	}
	return "this may have come in " + event.Skipped + ", not on record"
}

// releaseRange names a run of approximate releases.
func releaseRange(run []registry.Release) string {
	if len(run) == 1 {
		return run[0].String()
	}
	return fmt.Sprintf("%s@%s to %s", run[0].Name, run[0].Version, run[len(run)-1])
}

func signatureRows(op *registry.Op) []string {
	var rows []string
	for _, a := range op.Inputs {
		rows = append(rows, "input "+a.String())
	}
	for _, a := range op.Outputs {
		rows = append(rows, "output "+a.String())
	}
	for _, a := range op.Attrs {
		rows = append(rows, "attr "+a.String())
	}
	if op.Deprecation != nil {
		rows = append(rows, fmt.Sprintf("deprecated from GraphDef version %d", op.Deprecation.Version))
	}
	return rows
}

func timelineSummary(t history.Timeline) string {
	versions, breaks := 0, 0
	for _, event := range t.Events {
		if event.Definition != nil && !event.OnlyKernels() {
			versions++
		}
		if event.Kind != history.Removed && event.Has(history.Breaking) {
			breaks++
		}
	}
	summary := words.Count(versions, "version")
	if breaks > 0 {
		summary += fmt.Sprintf(", %d breaking", breaks)
	}
	if at := slices.IndexFunc(t.Events, history.Event.Deprecates); at >= 0 {
		summary += ", deprecated in " + t.Events[at].Release.String()
	}
	if last := t.Events[len(t.Events)-1]; last.Kind == history.Removed {
		summary += ", removed in " + last.Release.String()
	}
	return summary + "."
}

// HistorySince answers since when an op has had an attr, arg or value.
func HistorySince(w io.Writer, h *registries.History) error {
	var b lineBuilder
	op := h.Timelines[0].Op
	for _, span := range h.Spans {
		if span.After == nil {
			b.linef("%s has had %s since %s.", op, span.Part, span.First)
		} else {
			b.linef("%s had %s from %s to %s. It is gone in %s.", op, span.Part, span.First, span.Last, span.After)
		}
		if span.Before != nil {
			b.linef("  %s lacks it.", span.Before)
		}
		for _, edge := range []*registry.Release{&span.First, span.After} {
			if at := slices.IndexFunc(h.Tallies, func(t history.Tally) bool { return edge != nil && t.Release.Version == edge.Version }); at >= 0 && h.Tallies[at].Skipped != "" {
				b.linef("  There is a gap before %s: %s, not on record.", edge, h.Tallies[at].Skipped)
			}
		}
		for _, run := range [][]registry.Release{unknownRun(h, span.First, -1), unknownRun(h, span.Last, 1)} {
			if run != nil {
				b.linef("  It is not listed in %s, which may have it all the same.", releaseRange(run))
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// unknownRun returns the approximate releases next to one, on the side of step.
func unknownRun(h *registries.History, from registry.Release, step int) []registry.Release {
	var run []registry.Release
	at := slices.IndexFunc(h.Tallies, func(t history.Tally) bool { return t.Release.Version == from.Version })
	for at += step; at >= 0 && at < len(h.Tallies) && h.Tallies[at].Release.Approximate; at += step {
		run = append(run, h.Tallies[at].Release)
	}
	if step < 0 {
		slices.Reverse(run)
	}
	return run
}
