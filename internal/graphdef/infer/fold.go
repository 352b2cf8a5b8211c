package infer

import "slices"

// maxFolded is the most elements that an inference computes. Shapes, axes and
// paddings fit, and a long chain of nodes stays cheap.
const maxFolded = 64

// folded returns a fact of shape s whose elements come from a function of their
// coordinates. It has no elements if s is large, or if no source has any.
func folded(s Shape, element func(at []int64) Element, sources ...Fact) Fact {
	f, size := Fact{Shape: s}, s.Size()
	if size == Unknown || size > maxFolded || !slices.ContainsFunc(sources, hasElements) {
		return f
	}
	f.Elements = make([]Element, size)
	at := make([]int64, len(s.Dims))
	for i := range f.Elements {
		rest := int64(i)
		for axis, n := range slices.Backward(s.Dims) {
			at[axis], rest = rest%n, rest/n
		}
		f.Elements[i] = element(at)
	}
	return f
}

func hasElements(f Fact) bool { return f.Elements != nil }

// moved returns a fact of shape s whose elements are those of x. The function
// turns the coordinates of each into those in x, and may do so in place.
func moved(x Fact, s Shape, source func(at []int64) []int64) Fact {
	f := folded(s, func(at []int64) Element { return x.at(source(at)) }, x)
	f.DType, f.Excludes = x.DType, x.excluded()
	return f
}

// reshaped returns x's elements under another shape.
func reshaped(x Fact, s Shape) Fact {
	return Fact{DType: x.DType, Excludes: x.excluded(), Shape: s, Elements: x.Elements}
}

// filled returns a fact of shape s that has one value throughout.
func filled(s Shape, value Fact) Fact {
	f := folded(s, func([]int64) Element { return value.element(0) }, value)
	f.Excludes = value.excluded()
	return f
}

// single returns the fact of a scalar.
func single(e Element) Fact { return Fact{Shape: Shaped(), Elements: []Element{e}} }

// spelling returns the fact of the vector that spells a shape.
func spelling(s Shape) Fact {
	f := Fact{Shape: Shaped(int64(s.Rank())), Excludes: Negative}
	if s.Ranked {
		f.Elements = make([]Element, len(s.Dims))
		for i, size := range s.Dims {
			f.Elements[i] = sizeElement(size)
		}
	}
	return f
}

// at returns the element at some coordinates, which is not known if they are
// out of range.
func (f Fact) at(coordinates []int64) Element {
	if f.Elements == nil || len(coordinates) != len(f.Dims) {
		return Element{}
	}
	var index int64
	for axis, i := range coordinates {
		if i < 0 || i >= f.Dims[axis] {
			return Element{}
		}
		index = index*f.Dims[axis] + i
	}
	return f.element(int(index))
}

// broadcastAt is at for the coordinates of a shape to which f is broadcast.
func (f Fact) broadcastAt(coordinates []int64) Element {
	if f.Elements == nil || len(coordinates) < len(f.Dims) {
		return Element{}
	}
	own := slices.Clone(coordinates[len(coordinates)-len(f.Dims):])
	for axis, size := range f.Dims {
		if size == 1 {
			own[axis] = 0
		}
	}
	return f.at(own)
}

// common returns the shape of tensors that must all have the same one.
func common(facts ...Fact) Shape {
	var s Shape
	for _, f := range facts {
		s = s.refined(f.Shape)
	}
	return s
}
