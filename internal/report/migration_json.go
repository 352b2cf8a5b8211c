package report

import (
	"io"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/job/fleet"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/migrate"
)

type migrationDocument struct {
	Schema       int                     `json:"schema"`
	Model        string                  `json:"model"`
	Output       string                  `json:"output,omitempty"`
	Outcome      models.Outcome          `json:"outcome"`
	Error        string                  `json:"error,omitempty"`
	Source       string                  `json:"source,omitempty"`
	Target       seriesRelease           `json:"target"`
	Rewrites     map[string]int          `json:"rewrites"`
	Changes      []migrationNode         `json:"changes,omitempty"`
	Vanished     []migrationNode         `json:"vanished_outputs"`
	Warnings     []string                `json:"warnings"`
	Caveats      []finding.Caveat        `json:"caveats"`
	Frozen       *frozenEntry            `json:"frozen,omitempty"`
	Signatures   []servingSignatureEntry `json:"signatures,omitempty"`
	Verification *VerificationDocument   `json:"verification,omitempty"`
	Advice       []string                `json:"advice,omitempty"`
	Blockers     []finding.Blocker       `json:"blockers"`
	Nearest      string                  `json:"nearest_release,omitempty"`
	Next         []finding.Step          `json:"next,omitempty"`
	List         *fleet.Entry            `json:"list,omitempty"`
}

// migrationNode is a node that was changed, or an output that is gone.
type migrationNode struct {
	Function string   `json:"function,omitempty"`
	Node     string   `json:"node,omitempty"`
	Output   string   `json:"output,omitempty"`
	Op       string   `json:"op,omitempty"`
	Rules    []string `json:"rules,omitempty"`
	Diff     []string `json:"diff,omitempty"`
}

// JSON writes the report as one document, indented or on one line.
func (m Migration) JSON(w io.Writer, oneLine bool) error {
	document := migrationDocument{
		Schema: schema, Model: m.Model, Output: m.Output, Outcome: m.Outcome, Error: errorText(m.Err), Source: m.Report.Source,
		Target: seriesReleaseOf(m.Target), Rewrites: map[string]int{}, Frozen: frozenEntryOf(m.Report.Frozen), Signatures: servedEntries(m.Report.Served),
		Warnings: orEmpty(m.Report.Warnings), Blockers: orEmpty(m.Report.Blockers), Next: m.nextSteps(), List: m.List.Entry(m.Model),
		Changes: each(m.Report.Changes, func(c migrate.Change) migrationNode {
			return migrationNode{Function: c.Function, Node: c.Before.Name, Op: c.Before.Op, Rules: c.Rules, Diff: m.nodeDiff(c)}
		}),
		Vanished: each(m.Report.Vanished, func(o migrate.Output) migrationNode { return migrationNode{Function: o.Function, Output: o.Name} }),
		Caveats: each(m.Report.Caveats, func(c finding.Caveat) finding.Caveat {
			c.Nodes = orEmpty(c.Nodes)
			return c
		}),
	}
	if m.Outcome != models.Planned {
		document.Advice = each(document.Next, func(step finding.Step) string { return step.Advice })
	}
	if m.Verification != nil {
		document.Verification = Verification{m.Verification}.Document()
	}
	if nearest := m.Report.Nearest; nearest != nil {
		document.Nearest = seriesReleaseOf(*nearest).name()
	}
	for _, rewrite := range m.Report.Rewrites {
		document.Rewrites[rewrite.Rule] += rewrite.Nodes
	}
	if oneLine {
		return jsonLine(w, document)
	}
	return JSON(w, document)
}
