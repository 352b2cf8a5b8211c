package infer

import (
	"cmp"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// Fact is what is certain about a tensor in every run that computes it. The
// zero Fact says nothing. Facts share their slices, which must not be modified.
type Fact struct {
	// DType is 0 if not known, and is never the ref form of a dtype.
	DType registry.DataType
	// Excludes is the special values that the tensor cannot hold for the way in
	// which it is computed. MayHold adds what the other fields show.
	Excludes Special
	bounds   bounds
	Shape
	// Elements is nil, or all the tensor's values in row-major order. Some may
	// not be known, as in a shape with a batch size.
	Elements []Element
	// Handle is the dtypes and shapes that a resource or variant holds: a
	// variable's value, the elements of a list, the components of a queue.
	Handle []Fact
}

// At returns one of a node's facts, or the zero Fact if the list is too short.
func At(facts []Fact, index int) Fact {
	if index < 0 || index >= len(facts) {
		return Fact{}
	}
	return facts[index]
}

// IsConstant reports whether every element is known.
func (f Fact) IsConstant() bool {
	return f.Elements != nil && !slices.Contains(f.Elements, Element{})
}

// ints returns the elements of a constant of integers.
func (f Fact) ints() ([]int, bool) {
	if f.Elements == nil {
		return nil, false
	}
	values := make([]int, len(f.Elements))
	for i, e := range f.Elements {
		if values[i] = int(e.Int()); e.Kind != Int || int64(values[i]) != e.Int() {
			return nil, false
		}
	}
	return values, true
}

// element returns the element at a flat index, which may not be known.
func (f Fact) element(index int) Element {
	if index < 0 || index >= len(f.Elements) {
		return Element{}
	}
	return f.Elements[index]
}

// WithoutValues returns what is left of f when another tensor of its dtype and
// shape is fed in its place.
func (f Fact) WithoutValues() Fact { return Fact{DType: f.DType, Shape: f.Shape} }

// Refined adds another account of the same tensor. Where they differ, f counts.
func (f Fact) Refined(other Fact) Fact {
	if f.DType == 0 {
		f.DType = other.DType
	}
	if f.Contradicts(other.Shape) || other.DType != 0 && other.DType != f.DType {
		return f
	}
	f.Shape = f.refined(other.Shape)
	f.Excludes |= other.Excludes
	f.bounds = cmp.Or(f.bounds, other.bounds)
	if f.Elements == nil {
		f.Elements = other.Elements
	}
	if f.Handle == nil {
		f.Handle = other.Handle
	} else if len(f.Handle) == len(other.Handle) {
		f.Handle = zip(f.Handle, other.Handle, Fact.Refined)
	}
	return f
}

// Join returns what holds of a tensor that is either a or b.
func Join(a, b Fact) Fact {
	if a.Equal(b) {
		return a
	}
	if a.DType != b.DType && a.DType != 0 && b.DType != 0 {
		return Fact{}
	}
	f := Fact{DType: min(a.DType, b.DType), Shape: a.joined(b.Shape), Excludes: a.excluded() & b.excluded()}
	if a.Elements != nil && len(a.Elements) == len(b.Elements) && a.equal(b.Shape) {
		f.Elements = anyKnown(zip(a.Elements, b.Elements, func(x, y Element) Element {
			if x != y {
				return Element{}
			}
			return x
		}))
	}
	if a.Handle != nil && len(a.Handle) == len(b.Handle) {
		f.Handle = zip(a.Handle, b.Handle, Join)
	}
	return f
}

// Equal reports whether two facts are the same in every field.
func (f Fact) Equal(other Fact) bool {
	return f.DType == other.DType && f.Excludes == other.Excludes && f.bounds == other.bounds && f.equal(other.Shape) &&
		(f.Elements == nil) == (other.Elements == nil) && slices.Equal(f.Elements, other.Elements) &&
		slices.EqualFunc(f.Handle, other.Handle, Fact.Equal)
}

// String returns the dtype and shape: "float [?, 3]". It hides Shape's method.
func (f Fact) String() string {
	if f.DType == 0 {
		return "? " + f.Shape.String()
	}
	return f.DType.String() + " " + f.Shape.String()
}

func zip[T any](a, b []T, combine func(T, T) T) []T {
	both := make([]T, len(a))
	for i := range both {
		both[i] = combine(a[i], b[i])
	}
	return both
}

// anyKnown returns nil for elements of which none is known.
func anyKnown(elements []Element) []Element {
	if len(elements) > 0 && !slices.ContainsFunc(elements, func(e Element) bool { return e.Kind != NotKnown }) {
		return nil
	}
	return elements
}
