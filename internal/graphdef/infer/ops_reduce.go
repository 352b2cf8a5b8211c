package infer

import (
	"math/big"
)

// reduceOps sum over axes or segments.
func reduceOps() family {
	signed := func(c *context) Special { return when(c.isFloat(), c.in(0).excluded()&Negative) }
	return family{
		"Sum":  reduction(intElement(0), arithmetic((*big.Rat).Add)).excluding(signed).excluding(given(NaN | Negative)),
		"Prod": reduction(intElement(1), arithmetic((*big.Rat).Mul)).excluding(signed),
		"Max":  reduction(Element{}, extreme(1)).excluding(extremeExcludes),
		"Min":  reduction(Element{}, extreme(-1)).excluding(extremeExcludes),
		"All":  reduction(boolElement(true), logical(false)),
		"Any":  reduction(boolElement(false), logical(true)),

		"Mean":          each(reduced).excluding(signed),
		"EuclideanNorm": each(reduced).excluding(ofFloats(Negative)),
		"ArgMax ArgMin": each(argExtreme),
		"L2Loss":        each(scalar).excluding(ofFloats(Negative)),

		"SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum": each(
			func(c *context) Shape { return c.in(0).with(0, Unknown) }),
		"SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2": each(
			func(c *context) Shape { return c.in(0).with(0, c.size(2)) }),
		`SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments
		SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad`: each(
			func(c *context) Shape { return c.in(0).with(0, c.size(3)) }),
		"SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2 SparseSegmentSumGradV2": shapes(
			func(c *context) Shape { return c.in(0).with(0, Unknown) }, vector),
		"UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum": each(
			func(c *context) Shape { return concat(Shaped(c.size(2)), c.in(0).from(c.in(1).Rank())) }),
	}
}

// reduced returns the shape that is left when the axes at input 1 are reduced.
func reduced(c *context) Shape {
	x, keep := c.shape(0), c.flag("keep_dims")
	axes, known := c.in(1).ints()
	switch {
	case x.Rank() == 0:
		return x
	case known && keep:
		for _, axis := range axes {
			x = x.with(axis, 1)
		}
		return x
	case known:
		return x.without(axes...)
	case keep:
		return OfRank(x.Rank())
	case c.in(1).Size() == 1: // Of several, some may be the same.
		return OfRank(x.Rank() - 1)
	}
	return Shape{}
}

// reduction folds a reduction of integers or bools to one element. The sum of
// floats depends on their order.
func reduction(empty Element, combine func(a, b Element) Element) inference {
	return every(func(c *context) Fact {
		x, t := c.in(0), typeOf(c.dtype)
		f := Fact{Shape: reduced(c)}
		if f.Size() != 1 || x.Elements == nil || t.kind != Int && t.kind != Bool {
			return f
		}
		total := empty
		for i, e := range x.Elements {
			if i > 0 {
				e = t.exactly(combine(total, e))
			}
			total = e
		}
		f.Elements = []Element{t.exactly(total)}
		return f
	})
}

// extremeExcludes allows for the infinity that kernels start from, which is left
// over where there is nothing to compare it with but NaN.
func extremeExcludes(c *context) Special {
	x := c.in(0)
	return when(!x.MayBeEmpty() && !x.MayHold(NaN), x.excluded())
}

func argExtreme(c *context) Shape {
	if axis, ok := c.integer(1); ok {
		return c.in(0).without(axis)
	}
	return OfRank(c.in(0).Rank() - 1)
}
