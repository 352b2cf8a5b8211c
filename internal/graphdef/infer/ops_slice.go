package infer

import "math/bits"

// sliceOps cut a box out of a tensor.
func sliceOps() family {
	return family{
		"Slice":                    every(slice),
		"StridedSlice":             every(stridedSlice),
		"StridedSliceGrad":         each(spelledBy(0)),
		"TensorStridedSliceUpdate": each(like(0)),
	}
}

func slice(c *context) Fact {
	x := c.in(0)
	s := OfRank(x.Rank()).refined(OfRank(c.spelled(2).Rank()))
	for axis := range s.Dims {
		if s.Dims[axis] = c.sizeAt(2, axis); c.in(2).element(axis) == intElement(-1) {
			s.Dims[axis] = difference(x.Dim(axis), c.sizeAt(1, axis))
		}
	}
	return moved(x, s, func(at []int64) []int64 {
		for axis := range at {
			at[axis] = sum(at[axis], c.sizeAt(1, axis))
		}
		return at
	})
}

// cut is what a strided slice takes of one axis of its input.
type cut struct {
	first, step int64 // first is Unknown if the elements cannot be located
	output      int   // the result's axis, or Unknown for a single index
}

func stridedSlice(c *context) Fact {
	x := c.in(0)
	specs := int(min(either(c.dim(1, 0), either(c.dim(2, 0), c.dim(3, 0))), maxRank))
	if !x.Ranked || specs == Unknown || specs > 31 { // The masks are 32-bit.
		return Fact{Excludes: x.excluded()}
	}
	mask := func(name string) uint { return uint(c.number(name)) & (1<<specs - 1) }
	ellipsis := mask("ellipsis_mask")
	newAxis := mask("new_axis_mask") &^ ellipsis
	// The axes that no spec names go where the ellipsis is, or else last.
	spare := len(x.Dims) - (specs - bits.OnesCount(ellipsis|newAxis))
	if spare < 0 || bits.OnesCount(ellipsis) > 1 || uint(c.number("ellipsis_mask")) != ellipsis {
		return Fact{}
	}
	s, cuts := Shaped(), make([]cut, 0, len(x.Dims))
	keep := func(first, step, size int64) {
		cuts = append(cuts, cut{first, step, len(s.Dims)})
		s.Dims = append(s.Dims, size)
	}
	for i := 0; i <= specs; i++ {
		bit, size := uint(1)<<i, x.Dim(len(cuts))
		switch {
		case ellipsis&bit != 0 || i == specs:
			for ; spare > 0; spare-- {
				keep(0, 1, x.Dim(len(cuts)))
			}
		case newAxis&bit != 0:
			s.Dims = append(s.Dims, 1)
		case mask("shrink_axis_mask")&bit != 0:
			index := Element{}
			if mask("begin_mask")&bit == 0 { // Releases differ on whether the mask counts here.
				index = c.in(1).element(i)
			}
			cuts = append(cuts, cut{position(index, size), 0, Unknown})
		default:
			keep(span(size, bound{c.in(1).element(i), mask("begin_mask")&bit != 0},
				bound{c.in(2).element(i), mask("end_mask")&bit != 0}, c.in(3).element(i)))
		}
	}
	return moved(x, s, func(at []int64) []int64 {
		source := make([]int64, len(cuts))
		for axis, cut := range cuts {
			if source[axis] = cut.first; cut.output != Unknown && cut.first != Unknown {
				source[axis] += at[cut.output] * cut.step
			}
		}
		return source
	})
}

// position resolves an index that may count from the end.
func position(index Element, size int64) int64 {
	if index.Kind == Int && index.Int() < 0 && size != Unknown {
		return max(Unknown, index.Int()+size)
	}
	return index.size()
}

// bound is one end of a slice, which a mask can leave open.
type bound struct {
	index Element
	open  bool
}

// span applies Python's rules for begin:end:stride to an axis of some size.
func span(size int64, begin, end bound, stride Element) (first, step, count int64) {
	if step = stride.Int(); size == Unknown || stride.Kind != Int || step == 0 || step != int64(int32(step)) {
		return Unknown, 0, Unknown
	}
	least, most := int64(0), size
	if step < 0 {
		least, most = -1, size-1
	}
	place := func(b bound, low bool) (int64, bool) {
		switch index := b.index.Int(); {
		case b.open && low:
			return least, true
		case b.open:
			return most, true
		case index < 0:
			return max(least, index+size), b.index.Kind == Int
		default:
			return min(most, index), b.index.Kind == Int
		}
	}
	first, okFirst := place(begin, step > 0)
	last, okLast := place(end, step < 0)
	switch {
	case !okFirst || !okLast:
		return Unknown, 0, Unknown
	case step < 0:
		return first, step, quotientUp(max(0, first-last), -step)
	}
	return first, step, quotientUp(max(0, last-first), step)
}
