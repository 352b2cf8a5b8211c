package migrate

import (
	"github.com/opcompat/opcompat/graph"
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
	Frozen   *Frozen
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

// Caveat is one way in which the nodes of one op may fail or differ. Op is ""
// where it lies in no node.
type Caveat struct {
	ID, Op, Message string
	// Count is the number of nodes concerned, and Nodes the first few of them.
	Count int
	Nodes []Place
}

// Place is a node. Function is "" in the main graph.
type Place struct{ Function, Node string }

// Blocker is one reason for a refusal. Node and Op are "" where the reason
// lies in no single node.
type Blocker struct{ Function, Node, Op, Reason string }
