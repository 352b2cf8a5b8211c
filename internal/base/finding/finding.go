// Package finding holds what a judge says about a model, whatever its format.
// The JSON reports hold these types as they are.
package finding

import "slices"

// RuleID names a kind of finding. IDs never change.
type RuleID string

// Rule describes a kind of finding.
type Rule struct {
	ID RuleID
	// Summary is one line, and Explanation says what TensorFlow does and what
	// helps.
	Summary, Explanation string
}

// Severity says whether a finding makes a model invalid.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Stage is when a finding takes effect.
type Stage string

// The stages.
const (
	Load Stage = "load"
	Run  Stage = "run"
)

// Finding is one cause, with the nodes that it affects.
type Finding struct {
	Rule     RuleID   `json:"rule"`
	Severity Severity `json:"severity"`
	Stage    Stage    `json:"stage"`
	// Op is the op of the nodes, or "" where the cause does not lie in one op.
	Op string `json:"op,omitempty"`
	// Subject is the attr, input, dtype or function concerned, or "".
	Subject string `json:"subject,omitempty"`
	Message string `json:"message"`
	// Hint says which releases differ and what helps, in sentences, or is "".
	Hint string `json:"hint,omitempty"`
	// Uncalled marks a finding in functions that nothing calls. TensorFlow does
	// not look at those, so it is a warning whatever its rule.
	Uncalled bool `json:"uncalled,omitempty"`
	// Count is the number of nodes affected, and Nodes the first few of them.
	// A finding about the graph as a whole has none.
	Count int       `json:"count"`
	Nodes []NodeRef `json:"nodes"`
}

// IsError reports whether the finding makes the model invalid.
func (f Finding) IsError() bool { return f.Severity == Error }

// Valid reports whether none of the findings is an error.
func Valid(findings []Finding) bool { return !slices.ContainsFunc(findings, Finding.IsError) }

// NodeRef says where a node is.
type NodeRef struct {
	// Graph is the position of the node's graph in the model.
	Graph int `json:"graph"`
	// Function is "" in the main graph. Node is "" for a fault in a function's
	// returns.
	Function string `json:"function,omitempty"`
	Node     string `json:"node"`
	// Detail is what is particular to this node, such as the input at fault.
	Detail string `json:"detail,omitempty"`
}
