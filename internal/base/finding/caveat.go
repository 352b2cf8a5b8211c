package finding

import "slices"

// CaveatKind says why a difference may leave a migration's exit code at 0.
type CaveatKind string

// The kinds of caveat. Any other difference is rewritten away, or refused.
const (
	// Unstable is for inputs on which the source had no one answer to keep.
	Unstable CaveatKind = "unstable"
	// MayFail is for inputs or machines on which the target stops with an error.
	// It never hangs, crashes or gives another value.
	MayFail CaveatKind = "may-fail"
	// Accepted is for a difference that the user has accepted by its ID.
	Accepted CaveatKind = "accepted"
)

// Caveat is one way in which the nodes of one op may fail or differ after a
// migration. Op is "" where it lies in no node.
type Caveat struct {
	ID          string
	Kind        CaveatKind
	Op, Message string
	// Count is the number of nodes concerned, and Nodes the first few of them.
	Count int
	Nodes []Place
}

// Place is a node. Function is "" in the main graph.
type Place struct{ Function, Node string }

// Blocker is one reason for refusing a migration. Node and Op are "" where the
// reason lies in no single node.
type Blocker struct {
	Function, Node, Op, Reason string
	// Accept is the ID with which the user can accept the difference, or "".
	Accept string
}

// NonFinite is the ID that accepts every difference which needs a NaN or an infinity.
const NonFinite = "non-finite"

// Acceptance lists the IDs of the differences that the user takes as they are.
type Acceptance []string

// Has reports whether any of the IDs is accepted.
func (a Acceptance) Has(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(a, id) })
}
