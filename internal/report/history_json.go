package report

import (
	"io"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

type historyChange struct {
	changeJSON
	Message string        `json:"message"`
	Class   history.Class `json:"class"`
}

func historyChangeOf(c history.Change) historyChange {
	return historyChange{changeJSONOf(c.Change), c.Message, c.Class}
}

type historyEvent struct {
	Release    seriesRelease   `json:"release"`
	Kind       history.Kind    `json:"kind"`
	Signature  []string        `json:"signature,omitempty"`
	Changes    []historyChange `json:"changes"`
	NotKnownIn []string        `json:"not_known_in,omitempty"`
	GapBefore  string          `json:"gap_before,omitempty"`
}

func historyEventOf(event history.Event) historyEvent {
	entry := historyEvent{
		Release: seriesReleaseOf(event.Release), Kind: event.Kind, Changes: each(event.Changes, historyChangeOf), GapBefore: event.Skipped,
		NotKnownIn: each(event.NotKnownIn, func(r registry.Release) string { return r.Version }),
	}
	if event.Definition != nil {
		entry.Signature = signatureRows(event.Definition)
	}
	return entry
}

// HistoryJSON writes the timelines, the counts per release, and any spans.
func HistoryJSON(w io.Writer, h *registries.History) error {
	type timeline struct {
		Op     string         `json:"op"`
		Events []historyEvent `json:"events"`
	}
	type tally struct {
		seriesRelease
		Counts    map[history.Mark]int `json:"counts"`
		GapBefore string               `json:"gap_before,omitempty"`
	}
	type span struct {
		Part   string        `json:"part"`
		First  seriesRelease `json:"first"`
		Last   seriesRelease `json:"last"`
		Before seriesRelease `json:"before,omitzero"`
		After  seriesRelease `json:"after,omitzero"`
	}
	return JSON(w, struct {
		Schema   int        `json:"schema"`
		Source   string     `json:"source"`
		Spans    []span     `json:"spans,omitempty"`
		Ops      []timeline `json:"ops"`
		Releases []tally    `json:"releases"`
	}{
		Schema: schema, Source: h.Source,
		Spans: each(h.Spans, func(s history.Span) span {
			return span{s.Part, seriesReleaseOf(s.First), seriesReleaseOf(s.Last), optionalRelease(s.Before), optionalRelease(s.After)}
		}),
		Ops:      each(h.Timelines, func(t history.Timeline) timeline { return timeline{t.Op, each(t.Events, historyEventOf)} }),
		Releases: each(h.Tallies, func(t history.Tally) tally { return tally{seriesReleaseOf(t.Release), t.Counts, t.Skipped} }),
	})
}

// HistoryVerdictJSON writes the result of history verify or history update.
func HistoryVerdictJSON(w io.Writer, check *registries.HistoryCheck, passed, written bool) error {
	type breakEntry struct {
		historyChange
		Version  int          `json:"version"`
		Accepted bool         `json:"accepted"`
		Witness  string       `json:"witness,omitempty"`
		Location fileLineJSON `json:"location,omitzero"`
	}
	breaks := each(check.Breaks, func(b history.Break) breakEntry {
		change := historyChangeOf(history.Change{Change: b.Change, Class: history.Breaking})
		return breakEntry{change, b.Version, b.Accepted, b.Witness, fileLineJSON{b.Location.File, b.Location.Line}}
	})
	return JSON(w, struct {
		Schema    int           `json:"schema"`
		Passed    bool          `json:"passed"`
		Written   bool          `json:"written"`
		History   string        `json:"history"`
		Registry  seriesRelease `json:"registry"`
		Breaks    []breakEntry  `json:"breaks"`
		Added     []string      `json:"added"`
		Changed   []string      `json:"changed"`
		Removed   []string      `json:"removed"`
		Unchanged int           `json:"unchanged"`
	}{schema, passed, written, check.History, seriesReleaseOf(check.Registry), breaks,
		orEmpty(check.Added), orEmpty(check.Changed), orEmpty(check.Removed), check.Unchanged})
}
