// Package finding holds what a judge says about a model, whatever its format.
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
	Rule     RuleID
	Severity Severity
	Stage    Stage
	// Op is the op of the nodes, or "" where the cause does not lie in one op.
	Op string
	// Subject is the attr, input, dtype or function concerned, or "".
	Subject string
	Message string
	// Hint says which releases differ and what helps, in sentences, or is "".
	Hint string
	// Uncalled marks a finding in functions that nothing calls. TensorFlow does
	// not look at those, so it is a warning whatever its rule.
	Uncalled bool
	// Count is the number of nodes affected, and Nodes the first few of them.
	// A finding about the graph as a whole has none.
	Count int
	Nodes []NodeRef
}

// IsError reports whether the finding makes the model invalid.
func (f Finding) IsError() bool { return f.Severity == Error }

// Valid reports whether none of the findings is an error.
func Valid(findings []Finding) bool { return !slices.ContainsFunc(findings, Finding.IsError) }

// NodeRef says where a node is.
type NodeRef struct {
	// Graph is the position of the node's graph in the model.
	Graph int
	// Function is "" in the main graph. Node is "" for a fault in a function's
	// returns.
	Function, Node string
	// Detail is what is particular to this node, such as the input at fault.
	Detail string
}
