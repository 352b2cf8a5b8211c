package neighbours

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// KeptAttr marks a node that the optimizer leaves where it is.
const KeptAttr = "_grappler_do_not_remove"

// tensor is a value of the graph with its calls inlined.
type tensor struct {
	ir.Scoped
	// within is the call through which the search entered the value's function, or nil for any.
	within *frame
}

type frame struct {
	ir.Call
	outer *frame
}

// node is nil for an arg, and for a value that a signature feeds.
func (t tensor) node() *ir.Node {
	n := t.Scope.Node(t.Value.Node)
	if n == nil || !t.InFunction() && t.Graph.Fed[ir.Input{Node: n.Name, Index: t.Index}] {
		return nil
	}
	return n
}

func (t tensor) input(i int) tensor { return inputOf(t.Scope, t.Value.Node, i, t.within) }

func inputOf(s *ir.Scope, id ir.ID, i int, within *frame) tensor {
	value := ir.NoValue
	if inputs := s.Inputs(id); i < len(inputs) {
		value = inputs[i]
	}
	return tensor{ir.Scoped{Scope: s, Value: value}, within}
}

func (t tensor) fact() infer.Fact { return t.Fact(t.Value) }

// maxChain is how many nodes in a row the search looks through.
const maxChain = 64

// eachForm visits a tensor, and then those that the optimizer may put in its place.
// Last marks one for which there is no other.
func (m *matcher) eachForm(t tensor, depth int, visit func(form tensor, last bool)) {
	var earlier []tensor
	if m.steps++; m.steps <= maxSteps && depth < maxChain {
		earlier = t.passesOn()
	}
	visit(t, earlier == nil)
	for _, e := range earlier {
		m.eachForm(e, depth+1, visit)
	}
}

// origins returns what is left of a tensor in each call of its function.
func (m *matcher) origins(t tensor) (all []tensor) {
	m.eachForm(t, 0, func(form tensor, last bool) {
		if last {
			all = append(all, form)
		}
	})
	return all
}

// passesOn returns the tensors of which t is no more than a copy.
func (t tensor) passesOn() (earlier []tensor) {
	if position, isArg := t.Value.Node.Arg(); isArg {
		if t.within != nil {
			return []tensor{inputOf(t.within.Scope, t.within.ID, position, t.within.outer)}
		}
		for _, call := range t.InlinedAt() {
			earlier = append(earlier, inputOf(call.Scope, call.ID, position, nil))
		}
		return earlier
	}
	n := t.node()
	if n == nil || n.Attrs.Get(KeptAttr).Bool() {
		return nil
	}
	if f := t.Graph.Inlines(n); f != nil {
		if results := f.Results(); t.Index < len(results) {
			return []tensor{{ir.Scoped{Scope: f, Value: results[t.Index]}, &frame{ir.Call{Scope: t.Scope, ID: t.Value.Node}, t.within}}}
		}
		return nil
	}
	if same, ok := t.unchanged(n); ok {
		return []tensor{same}
	}
	return nil
}

// unchanged returns the input of a node that the optimizer can tell to do nothing.
func (t tensor) unchanged(n *ir.Node) (tensor, bool) {
	switch n.Op {
	case "Identity", "StopGradient":
		from := t.input(0) // What follows a Switch stays, to mark the branch.
		return from, from.node() == nil || from.node().Op != "Switch"
	case "IdentityN":
		return t.input(t.Index), true
	case "AddN":
		return t.input(0), n.DataInputs() == 1
	case "ConcatV2":
		return t.input(0), n.DataInputs() == 2
	case "Split":
		return t.input(1), n.Attrs.Get("num_split").Int() == 1
	case "Cast":
		return t.input(0), n.Attrs.Get("SrcT").Equal(n.Attrs.Get("DstT"))
	case "Reshape":
		from := t.input(0)
		if inner := from.node(); inner != nil && inner.Op == "Reshape" && !keepsShape(from, t) {
			from = from.input(0)
		}
		return from, keepsShape(from, t)
	case "BroadcastTo", "Slice", "Squeeze", "StridedSlice", "Tile":
		return t.input(0), keepsShape(t.input(0), t)
	case "Pad":
		return t.input(0), isAll(t.input(1), 0)
	case "Transpose":
		return t.untransposed()
	case "Mul", "RealDiv", "Div":
		return t.beside(1, n.Op == "Mul")
	case "Add", "AddV2", "BiasAdd", "Sub":
		return t.beside(0, n.Op == "Add" || n.Op == "AddV2")
	}
	return t, false
}

// keepsShape allows one size that is not known, as a batch's is.
func keepsShape(from, to tensor) bool {
	a, b := from.fact(), to.fact()
	unknown := slices.Index(a.Dims, infer.Unknown)
	return a.Ranked && b.Ranked && slices.Equal(a.Dims, b.Dims) && (unknown < 0 || !slices.Contains(a.Dims[unknown+1:], infer.Unknown))
}

// beside returns the operand of a node whose other one is the neutral element.
func (t tensor) beside(neutral float64, eitherSide bool) (tensor, bool) {
	if isAll(t.input(1), neutral) {
		return t.input(0), true
	}
	return t.input(1), eitherSide && isAll(t.input(0), neutral)
}

func isAll(t tensor, number float64) bool {
	if !slices.Contains([]string{"Const", "Cast", "Fill"}, t.OpOf(t.Value)) { // Spares most graphs the inference.
		return false
	}
	f := t.fact()
	return f.IsConstant() && !slices.ContainsFunc(f.Elements, func(e infer.Element) bool {
		return (e.Kind != infer.Float || e.Float() != number) && (e.Kind != infer.Int || float64(e.Int()) != number)
	})
}

// untransposed returns what one Transpose, or two, leave in its order.
func (t tensor) untransposed() (tensor, bool) {
	from := t.input(0)
	order := t.input(1).axes()
	if slices.IsSorted(order) {
		return from, order != nil
	}
	from.Value.Node = from.Computes(from.Value)
	if inner := from.node(); inner == nil || inner.Op != "Transpose" {
		return t, false
	}
	first := from.input(1).axes()
	for axis, place := range order {
		if place < 0 || place >= len(first) || first[place] != axis {
			return t, false
		}
	}
	return from.input(0), true
}

// axes returns a constant's integers, or nil.
func (t tensor) axes() (axes []int) {
	if f := t.fact(); f.IsConstant() {
		for _, e := range f.Elements {
			axes = append(axes, int(e.Int()))
		}
	}
	return axes
}

// maxFold is how many nodes deep the search follows an expression of constants.
const maxFold = 4

// isFixed reports whether the optimizer can compute a tensor ahead, in some call.
func (m *matcher) isFixed(t tensor, depth int) bool {
	return slices.ContainsFunc(m.origins(t), func(origin tensor) bool {
		n := origin.node()
		switch {
		case n == nil || n.Op == "PlaceholderWithDefault":
			return false
		case n.Op == "Const":
			return true
		case n.Op == "Shape" || n.Op == "Size" || n.Op == "StridedSlice":
			if origin.fact().IsConstant() {
				return true
			}
		}
		def := origin.Graph.Form(n).Def
		fixed := def != nil && !def.IsStateful && depth < maxFold && n.DataInputs() > 0
		for i := 0; fixed && i < n.DataInputs(); i++ {
			fixed = m.isFixed(origin.input(i), depth+1)
		}
		return fixed
	})
}
