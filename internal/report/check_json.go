package report

import (
	"io"
	"time"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

type checkDocument struct {
	Schema       int               `json:"schema"`
	Passed       bool              `json:"passed"`
	RequiredBump policies.Bump     `json:"required_bump"`
	Old          comparedJSON      `json:"old"`
	New          comparedJSON      `json:"new"`
	Policy       string            `json:"policy"`
	Guards       compat.Directions `json:"guards"`
	Models       []string          `json:"models,omitempty"`
	Changes      []judgedJSON      `json:"changes"`
	Problems     []policyIssueJSON `json:"problems"`
	Notes        []string          `json:"notes"`

	Behaviours []registries.BehaviourChange `json:"behaviours,omitempty"`
}

type comparedJSON struct {
	Name            string `json:"name,omitempty"`
	Version         string `json:"version,omitempty"`
	Origin          string `json:"origin"`
	GraphDefVersion int    `json:"graph_def_version,omitempty"`
	Approximate     bool   `json:"approximate,omitempty"`
	Ops             int    `json:"ops"`
	Requested       string `json:"requested,omitempty"`
	Kernels         bool   `json:"kernels_known,omitempty"`
}

// changeJSON is how a change starts, in check and in the history.
type changeJSON struct {
	Op      string            `json:"op"`
	Rule    compat.RuleID     `json:"rule"`
	Subject string            `json:"subject"`
	Values  []string          `json:"values,omitempty"`
	Breaks  compat.Directions `json:"breaks"`
}

func changeJSONOf(c compat.Change) changeJSON {
	return changeJSON{c.Op, c.Rule, c.Subject, c.Values, c.Breaks}
}

type judgedJSON struct {
	changeJSON
	Severity  policies.Severity `json:"severity"`
	Message   string            `json:"message"`
	Effect    string            `json:"effect,omitempty"`
	Witness   string            `json:"witness,omitempty"`
	Successor string            `json:"successor,omitempty"`
	Reason    string            `json:"reason,omitempty"`
	Expires   string            `json:"expires,omitempty"`
	Ignored   bool              `json:"ignored,omitempty"`
	Earlier   string            `json:"earlier,omitempty"`
	Location  fileLineJSON      `json:"location,omitzero"`
	Hits      []registries.Hit  `json:"hits,omitempty"`
}

type policyIssueJSON struct {
	Rule     compat.RuleID     `json:"rule"`
	Severity policies.Severity `json:"severity"`
	Op       string            `json:"op,omitempty"`
	Message  string            `json:"message"`
	Location fileLineJSON      `json:"location,omitzero"`
}

type fileLineJSON struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
}

// CheckJSON writes the result of a check as JSON.
func CheckJSON(w io.Writer, result *registries.CheckResult) error {
	return JSON(w, checkDocument{
		Schema: schema, Passed: result.Passed, RequiredBump: result.RequiredBump,
		Old: compared(result.Old), New: compared(result.New),
		Policy: result.Policy.Name(), Guards: result.Policy.Guards(), Models: result.Models,
		Changes: each(result.Changes, judgedJSONOf), Notes: orEmpty(result.Notes), Behaviours: registries.DiffBehaviours(result.Old, result.New),
		Problems: each(result.Problems, func(p policies.Problem) policyIssueJSON {
			return policyIssueJSON{p.Rule, p.Severity, p.Op, p.Message, fileLineJSON{p.File, p.Line}}
		}),
	})
}

func judgedJSONOf(c registries.JudgedChange) judgedJSON {
	entry := judgedJSON{
		changeJSON: changeJSONOf(c.Change), Severity: c.Severity,
		Message: c.Message, Effect: c.Effect, Witness: c.Witness, Successor: c.Successor, Reason: c.Reason, Ignored: c.Ignored,
		Location: fileLineJSON{c.Location.File, c.Location.Line}, Hits: c.Hits,
	}
	if c.Waiver != nil && !c.Waiver.Expires.IsZero() {
		entry.Expires = c.Waiver.Expires.Format(time.DateOnly)
	}
	if c.Earlier != nil {
		entry.Earlier = c.Earlier.Name + "@" + c.Earlier.Version
	}
	return entry
}

func compared(reg *registry.Registry) comparedJSON {
	return comparedJSON{reg.Name, reg.Version, reg.Origin, reg.GraphDefVersion, reg.Approximate, len(reg.Ops()), reg.Requested, reg.HasKernels()}
}
