package behaviour

import (
	"errors"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/registry"
)

// vocabulary is what the table's conditions can ask beyond the language. They
// say nothing about releases, so one answer serves every target.
var vocabulary = rulelang.Vocabulary{
	"used": 1, "op_of": 1,
	"attr_of": 2, "is_later_output": 1, "is_fixed": 1, "same_tensor": 2, "other_output": 2, // only beside a pattern
}

// Subject is a node, and what its graph shows.
type Subject struct {
	Node *rulelang.Node
	// Fact returns what is known about one of the node's inputs.
	Fact func(rulelang.Tensor) infer.Fact
	// Used reports whether anyone may read an output.
	Used func(output int) bool
	// OpOf returns the op that computes an input, or "" if the graph does not show it.
	OpOf func(rulelang.Tensor) string
	// Neutral returns what stands for an attr that the node's definition lacks.
	Neutral func(def *registry.Op, attr string) registry.Value
	// Named and Around are set where the node is the last of a pattern.
	Named  map[string]rulelang.Value
	Around Around
}

// Exposure is how far a node is open to a behaviour.
type Exposure int

// The exposures.
const (
	Safe      Exposure = iota
	Undecided          // it depends on an attr or a constant that the graph does not give
	Possible           // it depends on the data
	Certain
)

// ExposureOf evaluates the conditions.
func (b *Behaviour) ExposureOf(subject Subject) Exposure {
	scope := &rulelang.Scope{Host: host{subject}, Node: subject.Node, Named: subject.Named, Budget: new(rulelang.Budget)}
	if b.When != nil {
		if holds, err := scope.Holds(b.When); err != nil {
			return Undecided
		} else if !holds {
			return Safe
		}
	}
	if b.Inputs == "" {
		return Certain
	}
	if b.Certain != nil {
		if holds, _ := scope.Holds(b.Certain); holds {
			return Certain
		}
	}
	return Possible
}

// host lets a condition look at a subject, and add nothing.
type host struct{ subject Subject }

func (h host) Fact(t rulelang.Tensor) infer.Fact   { return h.subject.Fact(t) }
func (host) InputName(rulelang.Tensor) string      { return "" }
func (host) Carry(*rulelang.Call, map[string]bool) {}

func (host) Emit(rulelang.Call) (rulelang.Outputs, error) {
	return rulelang.Outputs{}, errors.New("a condition cannot add a node")
}

func (h host) Absent(name string) (registry.Value, bool) {
	return h.subject.Neutral(h.subject.Node.Def, name), true
}

func (h host) Ask(word string, args []rulelang.Value) (rulelang.Value, error) {
	if answer := aroundWords[word]; answer != nil {
		if h.subject.Around == nil {
			return nil, errors.New(word + " needs a pattern")
		}
		return answer(h.subject.Around, args)
	}
	if word == "op_of" {
		t, err := rulelang.As[rulelang.Tensor](args[0], "a tensor")
		if err != nil {
			return nil, err
		}
		return rulelang.Text(h.subject.OpOf(t)), nil
	}
	output, err := rulelang.As[rulelang.Int](args[0], "the index of an output")
	return rulelang.Bool(err == nil && h.subject.Used(int(output))), err
}
