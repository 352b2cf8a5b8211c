package report

import (
	"io"

	"github.com/opcompat/opcompat/internal/job/models"
)

type summaryDocument struct {
	Schema   int                `json:"schema"`
	Models   int                `json:"models"`
	Repeated int                `json:"repeated"`
	TakesAll *targetReachEntry  `json:"takes_all"`
	Targets  []targetReachEntry `json:"targets"`
	Runs     []runSummaryEntry  `json:"runs"`
}

type targetReachEntry struct {
	Target    string `json:"target"`
	Models    int    `json:"models"`
	Estimated bool   `json:"estimated"`
	AsIs      bool   `json:"as_is"`
}

type runSummaryEntry struct {
	Command     string          `json:"command"`
	Target      string          `json:"target,omitempty"`
	Models      int             `json:"models"`
	Passing     int             `json:"passing"`
	WithCaveats int             `json:"with_caveats"`
	Outcomes    map[string]int  `json:"outcomes"`
	Blockers    []obstacleEntry `json:"blockers"`
	Caveats     []obstacleEntry `json:"caveats"`
	Errors      []obstacleEntry `json:"errors"`
	Rewrites    map[string]int  `json:"rewrites"`
}

type obstacleEntry struct {
	ID      string   `json:"id,omitempty"`
	Op      string   `json:"op,omitempty"`
	Message string   `json:"message"`
	Count   int      `json:"count"`
	Alone   int      `json:"alone"`
	Nodes   int      `json:"nodes"`
	Models  []string `json:"models"`
}

// SummaryJSON writes all of a summary.
func SummaryJSON(w io.Writer, s *models.Summary) error {
	document := summaryDocument{Schema: schema, Models: s.Models, Repeated: s.Repeated, TakesAll: (*targetReachEntry)(s.TakesAll()), Targets: []targetReachEntry{}}
	for _, reach := range s.Targets {
		document.Targets = append(document.Targets, targetReachEntry(reach))
	}
	for _, run := range s.Runs {
		document.Runs = append(document.Runs, runSummaryEntry{
			run.Command, run.Target, run.Total(), run.Passing(), run.WithCaveats, run.Outcomes,
			obstacleEntries(run.Blockers), obstacleEntries(run.Caveats), obstacleEntries(run.Errors), run.Rewrites,
		})
	}
	return JSON(w, document)
}

func obstacleEntries(obstacles []models.Obstacle) []obstacleEntry {
	entries := make([]obstacleEntry, len(obstacles))
	for i, o := range obstacles {
		entries[i] = obstacleEntry{o.ID, o.Op, o.Message, len(o.Models), o.Alone, o.Nodes, o.Models}
	}
	return entries
}
