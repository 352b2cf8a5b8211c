package finding

import (
	"slices"
	"strings"
)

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
	ID      string     `json:"id"`
	Kind    CaveatKind `json:"kind"`
	Op      string     `json:"op"`
	Message string     `json:"message"`
	// Count is the number of nodes concerned, and Nodes the first few of them.
	Count int     `json:"count"`
	Nodes []Place `json:"nodes"`
}

// Place is a node. Function is "" in the main graph.
type Place struct{ Function, Node string }

// MarshalText gives NODE, or NODE@FUNCTION.
func (p Place) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSuffix(p.Node+"@"+p.Function, "@")), nil
}

// UnmarshalText reads what MarshalText gives.
func (p *Place) UnmarshalText(text []byte) error {
	p.Node, p.Function, _ = strings.Cut(string(text), "@")
	return nil
}

// Blocker is one reason for refusing a migration. Node and Op are "" where the
// reason lies in no single node.
type Blocker struct {
	Function string `json:"function,omitempty"`
	Node     string `json:"node,omitempty"`
	Op       string `json:"op,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Accept is the ID with which the user can accept the difference, or "".
	Accept string `json:"accept,omitempty"`
}

// NonFinite is the ID that accepts every difference which needs a NaN or an infinity.
const NonFinite = "non-finite"

// Acceptance lists the IDs of the differences that the user takes as they are.
type Acceptance []string

// Has reports whether any of the IDs is accepted.
func (a Acceptance) Has(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(a, id) })
}
