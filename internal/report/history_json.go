package report

import (
	"io"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/registry"
)

type historyChange struct {
	Op      string            `json:"op"`
	Rule    compat.RuleID     `json:"rule"`
	Subject string            `json:"subject"`
	Values  []string          `json:"values,omitempty"`
	Breaks  compat.Directions `json:"breaks"`
	Message string            `json:"message"`
	Class   history.Class     `json:"class"`
}

func historyChangeOf(c compat.Change, class history.Class) historyChange {
	return historyChange{c.Op, c.Rule, c.Subject, c.Values, c.Breaks, c.Message, class}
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
	entry := historyEvent{Release: seriesReleaseOf(event.Release), Kind: event.Kind, Changes: []historyChange{}, GapBefore: event.Skipped}
	if event.Definition != nil {
		entry.Signature = signatureRows(event.Definition)
	}
	for _, c := range event.Changes {
		entry.Changes = append(entry.Changes, historyChangeOf(c.Change, c.Class))
	}
	for _, release := range event.NotKnownIn {
		entry.NotKnownIn = append(entry.NotKnownIn, release.Version)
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
	document := struct {
		Schema   int        `json:"schema"`
		Source   string     `json:"source"`
		Spans    []span     `json:"spans,omitempty"`
		Ops      []timeline `json:"ops"`
		Releases []tally    `json:"releases"`
	}{Schema: schema, Source: h.Source, Ops: []timeline{}}
	optional := func(r *registry.Release) seriesRelease {
		if r == nil {
			return seriesRelease{}
		}
		return seriesReleaseOf(*r)
	}
	for _, s := range h.Spans {
		document.Spans = append(document.Spans, span{s.Part, optional(&s.First), optional(&s.Last), optional(s.Before), optional(s.After)})
	}
	for _, t := range h.Timelines {
		entry := timeline{Op: t.Op}
		for _, event := range t.Events {
			entry.Events = append(entry.Events, historyEventOf(event))
		}
		document.Ops = append(document.Ops, entry)
	}
	for _, t := range h.Tallies {
		document.Releases = append(document.Releases, tally{seriesReleaseOf(t.Release), t.Counts, t.Skipped})
	}
	return JSON(w, document)
}

// HistoryVerdictJSON writes the result of history verify or history update.
func HistoryVerdictJSON(w io.Writer, check *registries.HistoryCheck, passed, written bool) error {
	type breakEntry struct {
		historyChange
		Version  int    `json:"version"`
		Accepted bool   `json:"accepted"`
		Witness  string `json:"witness,omitempty"`
		Location struct {
			File string `json:"file,omitempty"`
			Line int    `json:"line,omitempty"`
		} `json:"location,omitzero"`
	}
	breaks := make([]breakEntry, len(check.Breaks))
	for i, b := range check.Breaks {
		breaks[i] = breakEntry{historyChange: historyChangeOf(b.Change, history.Breaking), Version: b.Version, Accepted: b.Accepted, Witness: b.Witness}
		breaks[i].Location.File, breaks[i].Location.Line = b.Location.File, b.Location.Line
	}
	list := func(names []string) []string { return append([]string{}, names...) }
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
		list(check.Added), list(check.Changed), list(check.Removed), check.Unchanged})
}
