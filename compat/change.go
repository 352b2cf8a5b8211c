// Package compat finds the changes between two op registries.
//
// It states facts and passes no judgement: a Change has a rule and the
// directions that it breaks, and gets a severity only from package policies.
// An op has a change that breaks Backward exactly when TensorFlow's own
// checker rejects it, unless GraphDef versions or kernels let Diff see more.
package compat

import (
	"encoding/json"
	"strings"
)

// Change is one difference in one op.
type Change struct {
	// Op is the op's name. It is "" for a change to the registry itself.
	Op   string
	Rule RuleID
	// Subject is the attr, input or output that changed, the device of a kernel,
	// or "" for the op.
	Subject string
	// Values tells this change from others with the same rule and subject: the
	// dtypes that were removed, or a transition such as "1 -> 2".
	Values []string
	Breaks Directions
	// Message says what changed. It does not name the op, so that one change
	// to many ops reads the same in each.
	Message string
	// Effect is a sentence on who is hurt, or "" if nobody is.
	Effect string
	// Witness is a text NodeDef that the old op accepts and the new one
	// rejects, or "" where no single node shows the break.
	Witness string
	// Successor is the op that probably replaces a removed one, or "".
	Successor string
	Location  Location
}

// Location is where a change can be seen.
type Location struct {
	// File is the op's File, or else the registry's. DiffOp leaves it empty.
	File string
	// Line is 0 unless the registry was read from text.
	Line int
	// InOld is true for a place in the old registry: that of a removed op.
	InOld bool
}

// Directions is a set of the ways in which a change can break users.
type Directions uint8

const (
	// Backward is broken when a graph written for the old registry fails, or
	// changes meaning, under the new one.
	Backward Directions = 1 << iota
	// Forward is Backward with the registries swapped.
	Forward
	// Source is broken when code that calls generated wrappers stops compiling
	// or binds differently.
	Source
)

const (
	graphs     = Backward | Forward
	everything = graphs | Source
)

// Has reports whether d holds any of the directions in other.
func (d Directions) Has(other Directions) bool { return d&other != 0 }

// Names lists the directions as "backward", "forward" and "source".
func (d Directions) Names() []string {
	names := []string{}
	for i, name := range [...]string{"backward", "forward", "source"} {
		if d.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

func (d Directions) String() string { return strings.Join(d.Names(), ", ") }

// MarshalJSON writes the list of Names.
func (d Directions) MarshalJSON() ([]byte, error) { return json.Marshal(d.Names()) }

// when returns d if the condition holds, and else no direction.
func (d Directions) when(condition bool) Directions {
	if condition {
		return d
	}
	return 0
}

// transition is the Values of a change from one thing to another.
func transition(from, to string) []string { return []string{from + " -> " + to} }
