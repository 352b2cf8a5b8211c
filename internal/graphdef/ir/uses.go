package ir

import "slices"

// Control is the Index of a use that only waits for its producer.
const Control = -1

// Use is an edge, seen from its producer.
type Use struct {
	// Consumer is a node, or None for one of the function's results.
	Consumer ID
	// Position counts in Scope.Inputs of the consumer, or in Scope.Results.
	Position int
	// Index is the producer's output, or Control.
	Index int

	by *Node // the consumer when the use was recorded
}

// useTable follows edits without a search: the uses by a node that has been
// replaced are dropped when they are next looked at.
type useTable struct {
	of      map[ID][]Use
	pending []ID // nodes whose edges are not recorded yet
	results bool // whether the function's results are recorded
}

// Uses returns the edges from a node or arg. An entry in control_ret is none.
func (s *Scope) Uses(id ID) []Use {
	if s.uses == nil {
		s.uses = &useTable{of: make(map[ID][]Use, s.Len())}
		for consumer := range ID(s.Len()) {
			s.recordUses(consumer)
		}
	}
	t := s.uses
	slices.Sort(t.pending)
	for _, consumer := range slices.Compact(t.pending) {
		s.recordUses(consumer)
	}
	if t.pending = t.pending[:0]; !t.results {
		for position, v := range s.Results() {
			t.of[v.Node] = append(t.of[v.Node], Use{Consumer: None, Position: position, Index: v.Index})
		}
		t.results = true
	}
	t.of[id] = slices.DeleteFunc(t.of[id], func(u Use) bool { return u.by != s.Node(u.Consumer) })
	return slices.Clone(t.of[id])
}

func (s *Scope) recordUses(consumer ID) {
	n := s.Node(consumer)
	for position, v := range s.Inputs(consumer) {
		s.uses.of[v.Node] = append(s.uses.of[v.Node], Use{consumer, position, v.Index, n})
	}
	for _, from := range s.Controls(consumer) {
		s.uses.of[from] = append(s.uses.of[from], Use{Consumer: consumer, Index: Control, by: n})
	}
}

// forgetResults is called before the function's results change.
func (s *Scope) forgetResults() {
	if s.uses == nil || !s.uses.results {
		return
	}
	for _, v := range s.Results() {
		s.uses.of[v.Node] = slices.DeleteFunc(s.uses.of[v.Node], func(u Use) bool { return u.Consumer == None })
	}
	s.uses.results = false
}
