package ir

import "github.com/opcompat/opcompat/internal/graphdef/infer"

// Fact returns what is certain about a value in every run of the graph. For a
// function, that is over all its calls.
//
// Only what the value depends on is visited, each node once unless it is on a
// cycle. A fact is kept when its node is edited, as an edit keeps the values.
func (s *Scope) Fact(v Value) infer.Fact {
	if v.Node == None {
		return infer.Fact{}
	}
	if at := s.placeOf(v); at.cell().order != solved {
		solve(at)
	}
	f := s.known(v)
	if f.DType == 0 {
		if dtype, _ := s.Type(v); !dtype.IsRef() {
			f.DType = dtype
		}
	}
	return f
}

// InputFacts returns the fact of each of a node's data inputs.
func (s *Scope) InputFacts(id ID) []infer.Fact {
	inputs := s.Inputs(id)
	facts := make([]infer.Fact, len(inputs))
	for i, v := range inputs {
		facts[i] = s.Fact(v)
	}
	return facts
}

// place is what has a cell: a node, or all of a function's args or results.
type place struct {
	scope *Scope
	id    ID
}

// The IDs of the places that are not nodes.
const (
	allArgs    ID = -2
	allResults ID = -3
)

// cell holds the facts of a place.
type cell struct {
	facts []infer.Fact
	// order is 0 until the walk comes here, then positive, and at last solved.
	order int32
	// reached is false while the walk of a cycle has found no way to compute it.
	reached bool
	// stale marks that the shapes recorded here, or before here, proved wrong.
	stale bool
}

const solved = -1

// factTable holds what has been inferred in one scope. Its cells come in pages,
// so that one question to a graph of a million nodes costs little.
type factTable struct {
	pages         []*[pageSize]cell
	args, results cell
}

const pageSize = 64

func (p place) cell() *cell {
	t := &p.scope.facts
	switch p.id {
	case allArgs:
		return &t.args
	case allResults:
		return &t.results
	}
	page := int(p.id / pageSize)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[pageSize]cell, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([pageSize]cell)
	}
	return &t.pages[page][p.id%pageSize]
}

func (s *Scope) placeOf(v Value) place { return place{s, max(v.Node, allArgs)} }

// known returns what the cells hold of a value so far.
func (s *Scope) known(v Value) infer.Fact {
	position, isArg := v.Node.Arg()
	switch {
	case v.Node == None || isArg && s.Body.Signature.Inputs[position].IsList():
		return infer.Fact{}
	case isArg:
		return infer.At(s.facts.args.facts, position)
	}
	return infer.At(s.placeOf(v).cell().facts, v.Index)
}

// appendPlaces appends the places that some values come from.
func (s *Scope) appendPlaces(places []place, values []Value) []place {
	for _, v := range values {
		if v.Node != None {
			places = append(places, s.placeOf(v))
		}
	}
	return places
}

// gather returns a cell with the facts of some values, which is reached if all are.
func (s *Scope) gather(values []Value) cell {
	all := cell{facts: make([]infer.Fact, len(values)), reached: true}
	for i, v := range values {
		if v.Node != None {
			from := s.placeOf(v).cell()
			all.facts[i], all.reached, all.stale = s.known(v), all.reached && from.reached, all.stale || from.stale
		}
	}
	return all
}

// joined returns what holds of tensors that come from either cell.
func (c cell) joined(other cell) cell {
	if !other.reached {
		return c
	}
	both := cell{facts: other.facts, order: c.order, reached: true, stale: other.stale}
	if c.reached {
		both.facts, both.stale = make([]infer.Fact, min(len(c.facts), len(other.facts))), c.stale || other.stale
		for i := range both.facts {
			both.facts[i] = infer.Join(c.facts[i], other.facts[i])
		}
	}
	return both
}
