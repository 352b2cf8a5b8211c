// Package neighbours finds the patterns of the behaviour table in a graph. Those
// are what TensorFlow's optimizer replaces, and gets wrong.
//
// It sees a graph as the optimizer does: with calls inlined, and without the
// nodes that pass a tensor on unchanged. It does not ask who else reads a node,
// though a second reader stops most fusions: that reader is pruned from each run
// that does not fetch it.
package neighbours

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
)

// Found is how far a node, as the last of a pattern, is open to a behaviour.
type Found struct {
	Exposure behaviour.Exposure
	// Inputs lists those by which the rest of the pattern reaches the node.
	Inputs []int
}

// CanOccur reports whether a graph with some ops can hold a behaviour's pattern.
// It costs far less than looking.
func CanOccur(b *behaviour.Behaviour, ops []string) bool { return canOccur(b.Pattern, ops) }

func canOccur(p *rulelang.Pattern, ops []string) bool {
	if p.Either != nil {
		return slices.ContainsFunc(p.Either, func(choice *rulelang.Pattern) bool { return canOccur(choice, ops) })
	}
	return p.Ops == nil || p.IsConstant() ||
		slices.ContainsFunc(ops, p.Takes) && !slices.ContainsFunc(p.Inputs, func(input *rulelang.Pattern) bool { return !canOccur(input, ops) })
}

// maxSteps bounds the search from one node, in a graph that is built to defeat it.
const maxSteps = 20_000

// Find tries a behaviour's pattern on a node, in every way that it fits.
func Find(b *behaviour.Behaviour, s *ir.Scope, id ir.ID) (found Found) {
	root := tensor{Scoped: ir.Scoped{Scope: s, Value: ir.Value{Node: id}}}
	m := new(matcher)
	m.node(b.Pattern, root, true, func() {
		if exposure := b.ExposureOf(m.subject(root)); exposure != behaviour.Safe {
			// Keeping nodes apart is right whatever they are, so an open question does not stand in its way.
			found = Found{max(found.Exposure, exposure, behaviour.Possible), append(found.Inputs, m.joined...)}
		}
	})
	if m.steps > maxSteps {
		found.Exposure = max(found.Exposure, behaviour.Possible)
		for i := range s.Node(id).DataInputs() {
			found.Inputs = append(found.Inputs, i)
		}
	}
	slices.Sort(found.Inputs)
	found.Inputs = slices.Compact(found.Inputs)
	return found
}

// matcher searches by backtracking. Each method calls then for every way in which
// its pattern fits, with named and joined as they are for that way.
type matcher struct {
	named  []binding
	joined []int
	steps  int
}

type binding struct {
	name string
	tensor
}

func (m *matcher) bind(name string, t tensor, then func()) {
	if name != "" {
		m.named = append(m.named, binding{name, t})
		defer func() { m.named = m.named[:len(m.named)-1] }()
	}
	then()
}

// input matches a tensor, or any that the optimizer may put in its place.
func (m *matcher) input(p *rulelang.Pattern, t tensor, then func()) {
	switch {
	case p.Ops == nil && p.Either == nil:
		m.bind(p.Name, t, then)
	case p.IsConstant():
		if m.isFixed(t, 0) {
			m.bind(p.Name, t, then)
		}
	case p.Either != nil && p.Name == "":
		for _, choice := range p.Either {
			m.input(choice, t, then)
		}
	default:
		m.eachForm(t, 0, func(form tensor, _ bool) { m.node(p, form, false, then) })
	}
}

var commutative = []string{"Add", "AddN", "AddV2", "Maximum", "Mul", "SquaredDifference"}

// node matches the very node that gives a tensor.
func (m *matcher) node(p *rulelang.Pattern, t tensor, isRoot bool, then func()) {
	n := t.node()
	for _, choice := range p.Either {
		m.bind(p.Name, t, func() { m.node(choice, t, isRoot, then) })
	}
	if n == nil || !p.Takes(n.Op) || n.DataInputs() < len(p.Inputs) || m.steps > maxSteps {
		return
	}
	var from func(i, swap int)
	from = func(i, swap int) {
		if i == len(p.Inputs) {
			m.bind(p.Name, t, then)
			return
		}
		if part := p.Inputs[i]; isRoot && (part.Either != nil || part.Ops != nil && !part.IsConstant()) {
			m.joined = append(m.joined, i^swap)
			defer func() { m.joined = m.joined[:len(m.joined)-1] }()
		}
		m.input(p.Inputs[i], t.input(i^swap), func() { from(i+1, swap) })
	}
	if from(0, 0); n.DataInputs() == 2 && slices.Contains(commutative, n.Op) {
		from(0, 1)
	}
}
