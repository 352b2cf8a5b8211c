package migrate

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/registry"
)

// Report says what a migration did, or why it was refused.
type Report struct {
	// Source names the registry by which the model was read.
	Source string
	// Rewrites counts the nodes that each rule changed, by rule ID.
	Rewrites []Rewrite
	// Changes lists the changed nodes, if Options.Changes asks for them.
	Changes []Change
	// Vanished lists the outputs that are gone. Nothing in the model used them.
	Vanished []Output
	// Frozen is nil without Options.Freeze.
	Frozen *Frozen
	// Served is nil without Options.As.
	Served   Served
	Warnings []string
	// Caveats lists the ways in which the result may still fail or differ. With
	// none, it runs and computes the same.
	Caveats []Caveat

	// Blockers lists every reason for a refusal.
	Blockers []Blocker
	// Advice says, a sentence each, which flags would get past the blockers.
	Advice []string
	// Nearest is the known release closest to the target to which the model
	// could be migrated instead, or nil.
	Nearest *registry.Release
}

// Refused reports whether the model could not be migrated.
func (r *Report) Refused() bool { return len(r.Blockers) > 0 }

// Rewrite is how many nodes one rule changed.
type Rewrite struct {
	Rule  string
	Nodes int
}

// Change is one node and what replaced it.
type Change struct {
	// Function is "" in the main graph.
	Function string
	Before   *graph.Node
	After    []*graph.Node
	Rules    []string
}

// Output is a tensor, such as "bn:5".
type Output struct{ Function, Name string }

type (
	// Caveat is one way in which the nodes of one Op may fail or differ. It has an
	// ID, a Kind and a Message.
	Caveat = finding.Caveat
	// Blocker is one Reason for a refusal, with the Node in which it lies.
	Blocker = finding.Blocker
)
