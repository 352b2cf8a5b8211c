package report

import (
	"io"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/models"
)

type graphFindingEntry struct {
	Rule     graph.RuleID     `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Stage    finding.Stage    `json:"stage"`
	Op       string           `json:"op,omitempty"`
	Subject  string           `json:"subject,omitempty"`
	Message  string           `json:"message"`
	Hint     string           `json:"hint,omitempty"`
	Uncalled bool             `json:"uncalled,omitempty"`
	Count    int              `json:"count"`
	Nodes    []nodeRefEntry   `json:"nodes"`
}

type nodeRefEntry struct {
	Graph    int    `json:"graph"`
	Function string `json:"function,omitempty"`
	Node     string `json:"node"`
	Detail   string `json:"detail,omitempty"`
}

func graphFindingEntries(findings []graph.Finding) []graphFindingEntry {
	entries := make([]graphFindingEntry, len(findings))
	for i, f := range findings {
		entries[i] = graphFindingEntry{f.Rule, f.Severity, f.Stage, f.Op, f.Subject, f.Message, f.Hint, f.Uncalled, f.Count, make([]nodeRefEntry, len(f.Nodes))}
		for j, n := range f.Nodes {
			entries[i].Nodes[j] = nodeRefEntry(n)
		}
	}
	return entries
}

// ValidationJSON writes the findings and the verdict of each model.
func ValidationJSON(w io.Writer, v *models.Validation) error {
	type modelEntry struct {
		Path     string              `json:"path"`
		Kind     graph.Kind          `json:"kind,omitempty"`
		Passed   bool                `json:"passed"`
		Error    string              `json:"error,omitempty"`
		Remedy   string              `json:"remedy,omitempty"`
		Findings []graphFindingEntry `json:"findings"`
	}
	models := make([]modelEntry, len(v.Models))
	for i, m := range v.Models {
		models[i] = modelEntry{Path: m.Path, Kind: m.Kind, Passed: m.Passed(), Remedy: m.Remedy, Findings: graphFindingEntries(m.Findings)}
		if m.Err != nil {
			models[i].Error = m.Err.Error()
		}
	}
	return JSON(w, struct {
		Schema int           `json:"schema"`
		Passed bool          `json:"passed"`
		Target seriesRelease `json:"target"`
		Notes  []string      `json:"notes"`
		Models []modelEntry  `json:"models"`
	}{schema, v.Passed(), seriesReleaseOf(v.Target), append([]string{}, v.Notes...), models})
}
