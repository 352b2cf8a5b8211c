package infer

import (
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// context is a node with the readers that inferences share. None of them fails
// on a malformed node: what is missing is unknown.
type context struct {
	Node
	dtype registry.DataType // of the first output
	ports registry.Ports    // the outputs
}

func (c *context) in(i int) Fact { return At(c.Inputs, i) }

func (c *context) shape(i int) Shape { return c.in(i).Shape }

func (c *context) dim(i, axis int) int64 { return c.in(i).Dim(axis) }

// held returns what the handle at an input holds.
func (c *context) held(i int) Shape { return At(c.in(i).Handle, 0).Shape }

// integer returns an input that is one constant integer.
func (c *context) integer(i int) (int, bool) {
	elements := c.in(i).Elements
	if len(elements) != 1 || elements[0].Kind != Int {
		return 0, false
	}
	return int(elements[0].Int()), true
}

// size returns an input that is one size, or Unknown.
func (c *context) size(i int) int64 {
	if len(c.in(i).Elements) != 1 {
		return Unknown
	}
	return c.sizeAt(i, 0)
}

// sizeAt returns an element of an input as a size, or Unknown.
func (c *context) sizeAt(i, index int) int64 { return c.in(i).element(index).size() }

// spelled returns the shape that the vector at an input spells.
func (c *context) spelled(i int) Shape {
	vector := c.in(i)
	if vector.Rank() != 1 || vector.Dim(0) > maxRank {
		return Shape{}
	}
	s := OfRank(int(vector.Dim(0)))
	for axis := range s.Dims {
		s.Dims[axis] = vector.element(axis).size()
	}
	return s
}

func (c *context) attr(name string) registry.Value { return c.Def.AttrValue(c.Attrs, name) }

func (c *context) flag(name string) bool { return c.attr(name).Bool() }

func (c *context) text(name string) string { return c.attr(name).Text() }

func (c *context) number(name string) int { return int(c.attr(name).Int()) }

// sizeAttr returns an int attr as a size, or Unknown.
func (c *context) sizeAttr(name string) int64 {
	if v := c.attr(name); v.Type() == registry.IntAttr {
		return max(Unknown, v.Int())
	}
	return Unknown
}

func (c *context) ints(name string) []int64 { return attrvalue.Unwrap(c.attr(name)).GetList().GetI() }

func (c *context) shapeAttr(name string) Shape {
	return ShapeOf(attrvalue.Unwrap(c.attr(name)).GetShape())
}

// Shapes reads a list(shape) value, such as _output_shapes.
func Shapes(v registry.Value) []Shape {
	var shapes []Shape
	for _, pb := range attrvalue.Unwrap(v).GetList().GetShape() {
		shapes = append(shapes, ShapeOf(pb))
	}
	return shapes
}

// The ways to make an inference from smaller functions.

// shapes gives the first outputs their shapes, in order.
func shapes(rules ...func(*context) Shape) inference {
	return func(c *context, out []Fact) {
		for i := range min(len(out), len(rules)) {
			out[i].Shape = rules[i](c)
		}
	}
}

// each gives every output the same shape.
func each(rule func(*context) Shape) inference {
	return every(func(c *context) Fact { return Fact{Shape: rule(c)} })
}

// every gives every output the same fact. Most ops have only one.
func every(rule func(*context) Fact) inference {
	return func(c *context, out []Fact) {
		f := rule(c)
		for i := range out {
			out[i] = f
		}
	}
}

// several is for ops whose outputs' shapes are worked out together.
func several(rule func(*context) []Shape) inference {
	return func(c *context, out []Fact) {
		all := rule(c)
		for i := range min(len(out), len(all)) {
			out[i].Shape = all[i]
		}
	}
}

// excluding adds that the first output cannot hold some special values.
func (infer inference) excluding(rule func(*context) Special) inference {
	return func(c *context, out []Fact) {
		infer(c, out)
		out[0].Excludes |= rule(c)
	}
}

// picking adds that each element of the first output is one of the first input's.
func (infer inference) picking() inference {
	return infer.excluding(func(c *context) Special { return c.in(0).excluded() })
}

// counting adds that the first output holds sizes or indices.
func (infer inference) counting() inference {
	return infer.excluding(func(*context) Special { return Negative })
}

// Shapes that many ops have.

func like(i int) func(*context) Shape { return func(c *context) Shape { return c.shape(i) } }

func spelledBy(i int) func(*context) Shape { return func(c *context) Shape { return c.spelled(i) } }

func declared(attr string) func(*context) Shape {
	return func(c *context) Shape { return c.shapeAttr(attr) }
}

func fixed(dims ...int64) func(*context) Shape {
	return func(*context) Shape { return Shaped(dims...) }
}

func scalar(*context) Shape { return Shaped() }

func vector(*context) Shape { return Shaped(Unknown) }

func anyShape(*context) Shape { return Shape{} }

// named gives shapes to outputs by the name of their arg, which may be a list.
func named(rules map[string]func(*context) Shape) inference {
	return func(c *context, out []Fact) {
		for name, rule := range rules {
			c.fill(out, name, rule(c))
		}
	}
}

// output returns the part of out that belongs to an arg.
func (c *context) output(out []Fact, name string) []Fact {
	first, count, _ := c.ports.Span(name)
	return out[min(first, len(out)):min(first+count, len(out))]
}

func (c *context) fill(out []Fact, name string, s Shape) {
	part := c.output(out, name)
	for i := range part {
		part[i].Shape = s
	}
}
