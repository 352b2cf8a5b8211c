package infer

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func awkwardInt(r *rand.Rand) int64 {
	return pick[int64](r, 0, 0, 1, 1, 1, 2, 2, 3, 4, -1, -1, -2, -3, 31, 64, 255, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64)
}

func awkwardFact(r *rand.Rand) Fact {
	f := Fact{Shape: OfRank(pick(r, Unknown, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, maxRank))}
	for i := range f.Dims {
		f.Dims[i] = max(Unknown, awkwardInt(r))
	}
	f.DType = dtypeNamed(pick(r, "int32", "int32", "int64", "float", "bool", "none"))
	if size := f.Size(); size >= 0 && size <= maxElements && r.IntN(4) > 0 {
		f.Elements = make([]Element, size)
		for i := range f.Elements {
			f.Elements[i] = pick(r, intElement(awkwardInt(r)), intElement(awkwardInt(r)), intElement(int64(i)), Element{},
				pick(r, boolElement(true), floatElement(pick(r, 0, 0.5, math.NaN(), math.Inf(1)))))
		}
	}
	if r.IntN(4) == 0 {
		f.Handle = []Fact{awkwardFact(r)}
	}
	return f
}

func awkwardValue(r *rand.Rand, of registry.AttrType) registry.Value {
	switch {
	case of.IsList():
		list := new(tfpb.AttrValue_ListValue)
		for range r.IntN(7) {
			attrvalue.Append(list, attrvalue.Unwrap(awkwardValue(r, of.Element())))
		}
		return attrvalue.List(list)
	case of == registry.BoolAttr:
		return attrvalue.Bool(r.IntN(2) == 0)
	case of == registry.TypeAttr:
		return attrvalue.Type(pick[registry.DataType](r, 1, 3, 3, 9, 10, 103, -1, 999))
	case of == registry.ShapeAttr:
		return attrvalue.Shape(shapeMessage(awkwardFact(r).Shape))
	case of == registry.StringAttr:
		return attrvalue.Text(pick(r, "", "SAME", "VALID", "EXPLICIT", "NCHW", "NCHW_VECT_C", "a...,...b->...", "...->......", "aa->ab"))
	}
	return attrvalue.Int(awkwardInt(r))
}

// damaged changes some of a node's inputs and attrs, and may change its op.
func damaged(r *rand.Rand, n Node, others []*registry.Op) Node {
	if r.IntN(3) == 0 {
		n.Def = pick(r, others...)
	}
	n.Inputs = slices.Clone(n.Inputs)
	for range 1 + r.IntN(3) {
		switch at := r.IntN(len(n.Inputs) + 1); {
		case r.IntN(3) == 0 && len(n.Def.Attrs) > 0:
			attr := pick(r, n.Def.Attrs...)
			n.Attrs = attrvalue.With(n.Attrs, attr.Name, awkwardValue(r, pick(r, attr.Type, attr.Type, attr.Type, registry.IntAttr)))
		case at == len(n.Inputs):
			n.Inputs = append(n.Inputs, awkwardFact(r))
		case r.IntN(8) == 0:
			n.Inputs = n.Inputs[:at]
		case r.IntN(2) == 0 && len(n.Inputs[at].Elements) > 0:
			elements := slices.Clone(n.Inputs[at].Elements)
			elements[r.IntN(len(elements))], n.Inputs[at].Elements = intElement(awkwardInt(r)), elements
		default:
			n.Inputs[at] = awkwardFact(r)
		}
	}
	return n
}

func deepCopy(facts []Fact) []Fact {
	facts = slices.Clone(facts)
	for i, f := range facts {
		facts[i].Dims, facts[i].Elements, facts[i].Handle = slices.Clone(f.Dims), slices.Clone(f.Elements), deepCopy(f.Handle)
	}
	return facts
}

// FuzzOutputs checks that a malformed node gives well-formed facts, and leaves
// its inputs, which other nodes share, as they were.
func FuzzOutputs(f *testing.F) {
	var nodes []Node
	for _, e := range examples(f) {
		nodes = append(nodes, parseNode(f, e.node))
	}
	var defs []*registry.Op
	for _, op := range slices.Sorted(maps.Keys(inferences())) {
		defs = append(defs, definition(f, op))
	}
	for seed := range uint64(40) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		for _, sound := range nodes {
			n := damaged(r, sound, defs)
			before := deepCopy(n.Inputs)
			for _, out := range Outputs(n) {
				if len(out.Dims) > maxRank || !out.Ranked && len(out.Dims) > 0 || slices.Min(append([]int64{0}, out.Dims...)) < Unknown ||
					out.Elements != nil && (int64(len(out.Elements)) != out.Size() || len(out.Elements) > maxElements) {
					t.Fatalf("%s %v of %v gives %#v", n.Def.Name, n.Attrs, n.Inputs, out)
				}
			}
			if !slices.EqualFunc(before, n.Inputs, Fact.Equal) {
				t.Fatalf("%s changed its inputs from %v to %v", n.Def.Name, before, n.Inputs)
			}
		}
	})
}
