package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// unknown is the size of a dimension, or the rank, that is not known.
const unknown = -1

// fact is what is certain about a tensor before the graph runs. The zero fact
// says nothing.
type fact struct {
	ranked bool
	dims   []int64
	// elements is the tensor's values, flat. One that is not known is nil, as
	// in a shape with a batch size.
	elements list
}

func shaped(dims ...int64) fact { return fact{ranked: true, dims: dims} }

func ofRank(rank int) fact {
	const maxRank = 254 // TensorFlow's own limit
	if rank < 0 || rank > maxRank {
		return fact{}
	}
	return shaped(slices.Repeat([]int64{unknown}, rank)...)
}

func shapeFact(shape *tfpb.TensorShapeProto) fact {
	if shape == nil || shape.GetUnknownRank() {
		return fact{}
	}
	f := shaped()
	for _, d := range shape.GetDim() {
		f.dims = append(f.dims, max(unknown, d.GetSize()))
	}
	return f
}

func (f fact) rank() int {
	if !f.ranked {
		return unknown
	}
	return len(f.dims)
}

// axis resolves an axis that may count from the end.
func (f fact) axis(axis int) (int, bool) {
	if axis < 0 {
		axis += len(f.dims)
	}
	return axis, axis >= 0 && axis < len(f.dims)
}

func (f fact) dim(axis int) int64 {
	if axis, ok := f.axis(axis); ok {
		return f.dims[axis]
	}
	return unknown
}

// withDim returns f's shape with one size replaced.
func (f fact) withDim(axis int, size int64) fact {
	axis, ok := f.axis(axis)
	if !ok {
		return fact{}
	}
	f = shaped(slices.Clone(f.dims)...)
	f.dims[axis] = size
	return f
}

func (f fact) isConstant() bool {
	return f.elements != nil && f.ranked && (f.rank() > 0 || len(f.elements) == 1) && !slices.Contains(f.elements, nil)
}

// ints returns the elements of a constant of integers.
func (f fact) ints() ([]int, bool) {
	values := make([]int, len(f.elements))
	for i, e := range f.elements {
		n, ok := e.(integer)
		if !ok {
			return nil, false
		}
		values[i] = int(n)
	}
	return values, f.elements != nil
}

// refined adds what other knows of the shape.
func (f fact) refined(other fact) fact {
	if !f.ranked {
		f.ranked, f.dims = other.ranked, other.dims
	} else if f.rank() == other.rank() {
		f.dims = slices.Clone(f.dims)
		for i, size := range f.dims {
			if size == unknown {
				f.dims[i] = other.dims[i]
			}
		}
	}
	return f
}

// fact returns what is known about a tensor of the expansion.
func (x *expansion) fact(t tensor) fact {
	if t.draft == external {
		x.local = true
		n, index := x.producer(x.origin.Inputs[t.index])
		x.inferUpTo(n)
		return x.factAt(n, index)
	}
	d := &x.drafts[t.draft]
	if d.fact == nil {
		in := operands{attrs: d.attrs}
		for _, input := range d.inputs {
			in.facts = append(in.facts, x.fact(input))
		}
		d.fact = new(infer(d.def.Name, in))
	}
	if t.index > 0 && !sameAtEveryOutput[d.def.Name] {
		return fact{}
	}
	return *d.fact
}

func (b *bodyRewrite) factAt(n *graph.Node, index int) fact {
	if n == nil {
		return fact{}
	}
	var f fact
	if index == 0 || sameAtEveryOutput[n.Op] {
		f = b.facts[n]
	}
	if shapes := attrvalue.Unwrap(n.Attrs.Get("_output_shapes")).GetList().GetShape(); index < len(shapes) {
		f = f.refined(shapeFact(shapes[index]))
	}
	if b.body.Signature == nil && b.inSignature[graph.Input{Node: n.Name, Index: index}]&fed != 0 {
		f.elements = nil
	}
	return f
}

// inferUpTo fills b.facts for root and all that it depends on. It keeps its own
// stack, since a chain can be a million nodes deep.
func (b *bodyRewrite) inferUpTo(root *graph.Node) {
	type frame struct {
		node     *graph.Node
		expanded bool
	}
	if b.facts == nil {
		b.facts = map[*graph.Node]fact{nil: {}}
	}
	for stack := []frame{{node: root}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		n := top.node
		if _, seen := b.facts[n]; !top.expanded && seen {
			continue
		}
		if b.facts[n] = (fact{}); shapeRules()[n.Op] == nil || b.functions[n.Op] != nil {
			continue
		}
		if !top.expanded {
			stack = append(stack, frame{n, true})
		}
		in := operands{attrs: n.Attrs, legacy: b.graph.Producer <= lastLegacyPlaceholder}
		for _, input := range n.Inputs[:n.DataInputs()] {
			if from, index := b.producer(input); top.expanded {
				in.facts = append(in.facts, b.factAt(from, index))
			} else {
				stack = append(stack, frame{node: from})
			}
		}
		if top.expanded {
			b.facts[n] = infer(n.Op, in)
		}
	}
}
