package infer

import (
	"slices"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// reshapeOps read a tensor's shape or give it another.
func reshapeOps() family {
	return family{
		"Shape": every(func(c *context) Fact { return c.fitted(spelling(c.shape(0))) }),
		"ShapeN": func(c *context, out []Fact) {
			for i := range out {
				out[i] = c.fitted(spelling(c.shape(i)))
			}
		},
		"Rank": every(func(c *context) Fact { return single(sizeElement(int64(c.in(0).Rank()))) }).counting(),
		"Size": every(func(c *context) Fact { return c.fitted(single(sizeElement(c.in(0).Size()))) }).counting(),

		"BroadcastArgs":         every(broadcastArgs),
		"BroadcastGradientArgs": each(vector),
		"ConcatOffset":          each(like(1)),
		"InvertPermutation":     every(invertPermutation),

		"Reshape":            every(reshape),
		"ExpandDims":         every(expandDims),
		"Squeeze":            every(squeeze),
		"Bitcast":            each(bitcast),
		"Transpose":          every(transpose),
		"ConjugateTranspose": each(func(c *context) Shape { return transpose(c).Shape }),
		"BroadcastTo": every(func(c *context) Fact {
			return folded(c.spelled(1), c.in(0).broadcastAt, c.in(0))
		}).picking(),
	}
}

// fitted drops the sizes that the op's integer dtype cannot hold.
func (c *context) fitted(f Fact) Fact {
	if c.dtype != 0 {
		for i, e := range f.Elements {
			f.Elements[i] = typeOf(c.dtype).exactly(e)
		}
	}
	return f
}

// broadcastArgs allows for kernels that let a negative size through.
func broadcastArgs(c *context) Fact {
	f := spelling(broadcast(c.spelled(0), c.spelled(1)))
	f.Excludes &= excludedByAll(c.Inputs...)
	return f
}

func invertPermutation(c *context) Fact {
	order, _ := c.in(0).ints()
	f := folded(Shaped(c.dim(0, 0)), func(at []int64) Element {
		return sizeElement(int64(slices.Index(order, int(at[0]))))
	}, c.in(0))
	f.Excludes = Negative
	return f
}

func reshape(c *context) Fact {
	s := c.spelled(1)
	if open := slices.Index(s.Dims, Unknown); open >= 0 {
		s.Dims[open] = quotient(c.in(0).Size(), s.without(open).Size())
	}
	return reshaped(c.in(0), s)
}

func expandDims(c *context) Fact {
	x := c.in(0)
	if axis, ok := c.integer(1); ok {
		return reshaped(x, x.inserted(axis, 1))
	}
	return reshaped(x, OfRank(x.then(1).Rank()))
}

func squeeze(c *context) Fact {
	x := c.in(0)
	var axes []int
	for _, axis := range c.ints("squeeze_dims") {
		axes = append(axes, int(axis))
	}
	if axes == nil {
		if slices.Contains(x.Dims, Unknown) {
			return reshaped(x, Shape{})
		}
		for axis, size := range x.Dims {
			if size == 1 {
				axes = append(axes, axis)
			}
		}
	}
	return reshaped(x, x.without(axes...))
}

func transpose(c *context) Fact {
	x := c.in(0)
	order, ok := c.in(1).ints()
	if !ok || len(order) > maxRank {
		return reshaped(Fact{DType: x.DType, Excludes: x.excluded()}, OfRank(x.Rank()).refined(OfRank(c.spelled(1).Rank())))
	}
	s := OfRank(len(order))
	for i, axis := range order {
		s.Dims[i] = x.Dim(axis)
	}
	return moved(x, s, func(at []int64) []int64 {
		source := slices.Repeat([]int64{Unknown}, len(at))
		for i, axis := range order {
			if axis, ok := s.axis(axis); ok {
				source[axis] = at[i]
			}
		}
		return source
	})
}

// widths is the bytes of an element of the dtypes that Bitcast takes.
var widths = [...]int64{
	tfpb.DataType_DT_INT8: 1, tfpb.DataType_DT_UINT8: 1, tfpb.DataType_DT_QINT8: 1, tfpb.DataType_DT_QUINT8: 1,
	tfpb.DataType_DT_INT16: 2, tfpb.DataType_DT_UINT16: 2, tfpb.DataType_DT_QINT16: 2, tfpb.DataType_DT_QUINT16: 2,
	tfpb.DataType_DT_HALF: 2, tfpb.DataType_DT_BFLOAT16: 2,
	tfpb.DataType_DT_INT32: 4, tfpb.DataType_DT_UINT32: 4, tfpb.DataType_DT_QINT32: 4, tfpb.DataType_DT_FLOAT: 4,
	tfpb.DataType_DT_INT64: 8, tfpb.DataType_DT_UINT64: 8, tfpb.DataType_DT_DOUBLE: 8, tfpb.DataType_DT_COMPLEX64: 8,
	tfpb.DataType_DT_COMPLEX128: 16,
}

// width returns the bytes of an element of a type attr's dtype, or 0.
func (c *context) width(attr string) int64 {
	if t := int(c.attr(attr).DataType()); t >= 0 && t < len(widths) {
		return widths[t]
	}
	return 0
}

func bitcast(c *context) Shape {
	switch from, to := c.width("T"), c.width("type"); {
	case from == 0 || to == 0:
		return Shape{}
	case from > to:
		return c.in(0).then(from / to)
	case from < to:
		return c.in(0).batch(1)
	}
	return c.shape(0)
}
