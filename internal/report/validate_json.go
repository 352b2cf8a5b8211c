package report

import (
	"io"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
)

type validationDocument struct {
	Schema int              `json:"schema"`
	Passed bool             `json:"passed"`
	Target seriesRelease    `json:"target"`
	Notes  []string         `json:"notes"`
	Models []validatedEntry `json:"models"`
}

type validatedEntry struct {
	Path     string            `json:"path"`
	Kind     graph.Kind        `json:"kind,omitempty"`
	Passed   bool              `json:"passed"`
	Error    string            `json:"error,omitempty"`
	Remedy   string            `json:"remedy,omitempty"`
	Findings []finding.Finding `json:"findings"`
	List     *fleet.Entry      `json:"list,omitempty"`
}

// ValidationJSON writes the findings and the verdict of each model.
func ValidationJSON(w io.Writer, v *models.Validation, list *fleet.List) error {
	return JSON(w, validationDocument{
		Schema: schema, Passed: v.Passed(), Target: seriesReleaseOf(v.Target), Notes: orEmpty(v.Notes),
		Models: each(v.Models, func(m models.ValidatedModel) validatedEntry {
			return validatedEntry{m.Path, m.Kind, m.Passed(), errorText(m.Err), m.Remedy, each(m.Findings, findingEntry), list.Entry(m.Path)}
		}),
	})
}

func findingEntry(f finding.Finding) finding.Finding {
	f.Nodes = orEmpty(f.Nodes)
	return f
}
