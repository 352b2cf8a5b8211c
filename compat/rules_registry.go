package compat

import "github.com/opcompat/opcompat/registry"

const (
	opRemovedID RuleID = "op-removed"
	opAddedID   RuleID = "op-added"
)

var registryRules = []Rule{{
	ID:      opRemovedID,
	Breaks:  Backward | Source,
	Summary: "An op is gone.",
	Why:     `Every graph that holds the op fails with "Op type not registered", and its wrappers vanish. A renamed op counts as removed.`,
	Avoid:   "Keep the op registered and mark it as deprecated. To rename it, register both names.",
	Example: Example{Old: `input_arg { name: "x" type: DT_FLOAT }`},
}, {
	ID:      opAddedID,
	Breaks:  Forward,
	Summary: "There is a new op.",
	Why:     "Graphs that use it do not load on the old release.",
	Avoid:   "Upgrade every consumer before any producer emits the op.",
	Example: Example{New: `input_arg { name: "x" type: DT_FLOAT }`},
}}

func opRemoved(op *registry.Op) Change {
	return Change{
		Op: op.Name, Rule: opRemovedID, Breaks: Backward | Source,
		Message:  "op was removed",
		Effect:   "Graphs with " + op.Name + " stop loading.",
		Witness:  witnessOfOp(op),
		Location: Location{Line: op.Line, InOld: true},
	}
}

func opAdded(op *registry.Op) Change {
	return Change{
		Op: op.Name, Rule: opAddedID, Breaks: Forward,
		Message:  "op was added",
		Effect:   "Graphs with " + op.Name + " do not load on the old release.",
		Location: Location{Line: op.Line},
	}
}
