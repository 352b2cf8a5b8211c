package report

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/models"
)

type migrationDocument struct {
	Schema       int                   `json:"schema"`
	Model        string                `json:"model"`
	Output       string                `json:"output,omitempty"`
	Outcome      models.Outcome        `json:"outcome"`
	Error        string                `json:"error,omitempty"`
	Source       string                `json:"source,omitempty"`
	Target       seriesRelease         `json:"target"`
	Rewrites     map[string]int        `json:"rewrites"`
	Changes      []migrationNode       `json:"changes,omitempty"`
	Vanished     []migrationNode       `json:"vanished_outputs"`
	Warnings     []string              `json:"warnings"`
	Caveats      []caveatEntry         `json:"caveats"`
	Frozen       *frozenEntry          `json:"frozen,omitempty"`
	Verification *VerificationDocument `json:"verification,omitempty"`
	Advice       []string              `json:"advice,omitempty"`
	Blockers     []migrationNode       `json:"blockers"`
	Nearest      string                `json:"nearest_release,omitempty"`
}

type caveatEntry struct {
	ID      string             `json:"id"`
	Kind    finding.CaveatKind `json:"kind"`
	Op      string             `json:"op"`
	Message string             `json:"message"`
	Count   int                `json:"count"`
	// Nodes has NODE@FUNCTION for a node in a function.
	Nodes []string `json:"nodes"`
}

type migrationNode struct {
	Function string   `json:"function,omitempty"`
	Node     string   `json:"node,omitempty"`
	Output   string   `json:"output,omitempty"`
	Op       string   `json:"op,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Accept   string   `json:"accept,omitempty"`
	Rules    []string `json:"rules,omitempty"`
	Diff     []string `json:"diff,omitempty"`
}

// JSON writes the report as one document, indented or on one line.
func (m Migration) JSON(w io.Writer, oneLine bool) error {
	document := migrationDocument{
		Schema: schema, Model: m.Model, Output: m.Output, Outcome: m.Outcome, Source: m.Report.Source,
		Target:   seriesReleaseOf(m.Target),
		Rewrites: map[string]int{}, Vanished: []migrationNode{}, Blockers: []migrationNode{},
		Warnings: append([]string{}, m.Report.Warnings...), Caveats: []caveatEntry{}, Advice: m.Report.Advice,
		Frozen: frozenEntryOf(m.Report.Frozen),
	}
	if m.Verification != nil {
		document.Verification = Verification{m.Verification}.Document()
	}
	if m.Err != nil {
		document.Error = m.Err.Error()
	}
	if nearest := m.Report.Nearest; nearest != nil {
		document.Nearest = nearest.Name + "@" + nearest.Version
	}
	for _, rewrite := range m.Report.Rewrites {
		document.Rewrites[rewrite.Rule] += rewrite.Nodes
	}
	for _, c := range m.Report.Changes {
		document.Changes = append(document.Changes,
			migrationNode{Function: c.Function, Node: c.Before.Name, Op: c.Before.Op, Rules: c.Rules, Diff: m.nodeDiff(c)})
	}
	for _, c := range m.Report.Caveats {
		entry := caveatEntry{c.ID, c.Kind, c.Op, c.Message, c.Count, []string{}}
		for _, at := range c.Nodes {
			entry.Nodes = append(entry.Nodes, strings.TrimSuffix(at.Node+"@"+at.Function, "@"))
		}
		document.Caveats = append(document.Caveats, entry)
	}
	for _, output := range m.Report.Vanished {
		document.Vanished = append(document.Vanished, migrationNode{Function: output.Function, Output: output.Name})
	}
	for _, b := range m.Report.Blockers {
		document.Blockers = append(document.Blockers, migrationNode{Function: b.Function, Node: b.Node, Op: b.Op, Reason: b.Reason, Accept: b.Accept})
	}
	if oneLine {
		return json.NewEncoder(w).Encode(document)
	}
	return JSON(w, document)
}
