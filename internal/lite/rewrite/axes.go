package rewrite

import (
	"slices"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// oldRank is the highest that every kernel takes.
const oldRank = 4

func oneAxis(b *builder) {
	need(b.op.Op == "REVERSE_V2")
	x, axes := b.in(0), intsOf(b.in(1))
	need(len(axes) > 1 && len(axes) <= x.Rank())
	for _, axis := range axes {
		x = b.emit("REVERSE_V2", nil, b.like(x, x.Dims()...), x, b.ints(int32(axisOf(axis, x.Rank()))))
	}
	b.finish(x)
}

var unary = form.SetOf(`ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH LEAKY_RELU LOG LOGISTIC LOGICAL_NOT NEG RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 ROUND
	RSQRT SIGN SIN SQRT SQUARE TANH CAST QUANTIZE DEQUANTIZE ADD_N`)

func lowerRank(b *builder) {
	need(form.Rank(b.op) > oldRank && form.Rank(b.op) <= 16 && len(b.op.Out) == 1 && !slices.Contains(b.op.In, nil) && len(b.in(0).Scales()) <= 1)
	switch op := b.op.Op; {
	case unary[op] || form.Broadcasting[op] || op == "SELECT" && b.in(0).Rank() == b.out.Rank():
		b.flatElementwise()
	case op == "TRANSPOSE":
		b.transposeInSteps()
	case op == "SOFTMAX" || op == "LOG_SOFTMAX" || op == "L2_NORMALIZATION":
		dims := resizable(b.out)
		need(len(dims) > 0)
		b.finish(b.reshape(b.onFlat([]int32{-1, dims[len(dims)-1]}, b.reshape(b.in(0), -1, dims[len(dims)-1])), dims...))
	case op == "BATCH_MATMUL":
		b.flatMatMul()
	case op == "PAD" || op == "PADV2" || op == "MIRROR_PAD":
		b.padInSteps()
	default:
		need(false)
	}
}

// onFlat adds the operator itself, on other inputs.
func (b *builder) onFlat(dims []int32, in ...tensor) tensor {
	op := b.again()
	op.In, op.Out[0] = in, b.like(b.out, dims...)
	return op.Out[0]
}

// padded returns the sizes of a tensor that is broadcast to a rank.
func padded(t tensor, rank int) []int32 {
	need(t.Rank() <= rank)
	return append(slices.Repeat([]int32{1}, rank-t.Rank()), t.Dims()...)
}

// flatElementwise keeps the batch apart, and merges neighbouring axes along which the
// same inputs are broadcast. If too many are left, the inputs are tiled first.
func (b *builder) flatElementwise() {
	dims, in := resizable(b.out), slices.Clone(b.op.In)
	need(len(dims) > 0 && product(dims[1:]) > 0 && slices.Equal(broadcast(in...), b.out.Dims()))
	starts := func() (starts []int) {
		for axis := 1; axis < len(dims); axis++ {
			if axis == 1 || slices.ContainsFunc(in, func(t tensor) bool {
				own := padded(t, len(dims))
				return t.Rank() > 0 && (own[axis] == dims[axis]) != (own[axis-1] == dims[axis-1])
			}) {
				starts = append(starts, axis)
			}
		}
		return append(starts, len(dims))
	}
	batched := func(t tensor, rest ...int32) tensor {
		need(product(padded(t, len(dims))[1:]) > 0)
		return b.reshape(t, append([]int32{-1}, rest...)...)
	}
	for i, t := range in {
		if own := padded(t, len(dims)); len(starts()) > oldRank && t.Rank() > 0 && !slices.Equal(own[1:], dims[1:]) {
			t = batched(t, own[1:]...)
			times := []int32{1}
			for axis := 1; axis < len(dims); axis++ {
				times = append(times, dims[axis]/own[axis])
			}
			in[i] = b.emit("TILE", nil, b.like(t, append(t.Dims()[:1], dims[1:]...)...), t, b.ints(times...))
		}
	}
	groups := starts()
	for i, t := range in {
		var merged []int32
		for g := range len(groups) - 1 {
			merged = append(merged, product(padded(t, len(dims))[groups[g]:groups[g+1]]))
		}
		if t.Rank() > 0 {
			in[i] = batched(t, merged...)
		}
	}
	b.finish(b.reshape(b.onFlat(broadcast(in...), in...), dims...))
}

// transposeInSteps moves one run of axes to its place at a time. Each step swaps
// the middle two of four merged axes.
func (b *builder) transposeInSteps() {
	x := b.in(0)
	dims := resizable(x)
	var want, have []int
	for i, axis := range intsOf(b.in(1)) {
		want, have = append(want, axisOf(axis, len(dims))), append(have, i)
	}
	need(len(want) == len(dims) && slices.Equal(slices.Sorted(slices.Values(want)), have))
	sizes := func(axes []int) (sizes []int32) {
		for _, axis := range axes {
			sizes = append(sizes, dims[axis])
		}
		return sizes
	}
	for at := range want {
		from := slices.Index(have, want[at])
		if from == at {
			continue
		}
		end := from + 1
		for end < len(have) && have[end] == want[at+end-from] {
			end++
		}
		x = b.reshape(x, product(sizes(have[:at])), product(sizes(have[at:from])), product(sizes(have[from:end])), product(sizes(have[end:])))
		d := x.Dims()
		x = b.emit("TRANSPOSE", nil, b.like(x, d[0], d[2], d[1], d[3]), x, b.ints(0, 2, 1, 3))
		have = slices.Concat(have[:at], have[from:end], have[at:from], have[end:])
	}
	b.finish(b.reshape(x, sizes(want)...))
}

// flatMatMul needs inputs that are broadcast at most along the batch.
func (b *builder) flatMatMul() {
	dims := resizable(b.out)
	rank := len(dims)
	need(rank > oldRank && b.in(1).Rank() >= 2 && b.in(0).Rank() >= 2 && len(b.in(1).Scales()) <= 1 && !form.IsHybrid(b.op))
	var in []tensor
	for _, t := range b.op.In[:2] {
		own := padded(t, rank)
		middle := product(own[1 : rank-2])
		need(middle == 1 || middle > 0 && slices.Equal(own[1:rank-2], dims[1:rank-2]))
		in = append(in, b.reshape(t, -1, middle, own[rank-2], own[rank-1]))
	}
	b.finish(b.reshape(b.onFlat([]int32{b.out.Dims()[0], product(dims[1 : rank-2]), dims[rank-2], dims[rank-1]}, in...), dims...))
}

func (b *builder) padInSteps() {
	x := b.in(0)
	dims, pads := resizable(x), intsOf(b.in(1))
	need(len(pads) == 2*len(dims))
	for axis := range dims {
		before, after := int32(pads[2*axis]), int32(pads[2*axis+1])
		if need(before >= 0 && after >= 0); before+after == 0 {
			continue
		}
		x = b.reshape(x, product(dims[:axis]), dims[axis], product(dims[axis+1:]))
		grown := x.Dims()
		for _, size := range []*int32{&dims[axis], &grown[1]} {
			if *size >= 0 {
				*size += before + after
			}
		}
		x = b.onFlat(grown, append([]tensor{x, constant(b, tflite.Int32, []int32{0, 0, before, after, 0, 0}, 3, 2)}, b.op.In[2:]...)...)
	}
	b.finish(b.reshape(x, dims...))
}

// sliceByGather slices the positions along each axis, which are a vector, and
// gathers those. It needs to know no size, and the bounds may be computed.
func sliceByGather(b *builder) {
	need(b.op.Op == "STRIDED_SLICE" || b.op.Op == "SLICE")
	x, begin := b.in(0), b.in(1)
	need(x.Rank() > 1 && begin.Rank() == 1 && begin.Dims()[0] > 0 && begin.Shape[0] < 32 && begin.Type == tflite.Int32)
	var options schema.StridedSliceOptionsT
	if b.op.Op == "STRIDED_SLICE" {
		options = optionsOf[schema.StridedSliceOptionsT](b)
	}
	count, axis := int(begin.Shape[0]), 0
	for i := range count {
		bit := func(mask int32) int32 { return mask >> i & 1 }
		switch {
		case bit(options.EllipsisMask) == 1: // It stands for the axes that the later entries leave.
			need(options.EllipsisMask == 1<<i)
			axis = x.Rank()
			for later := i + 1; later < count; later++ {
				axis -= int(1 - options.NewAxisMask>>later&1)
			}
			need(axis >= 0)
		case bit(options.NewAxisMask) == 1:
			need(axis <= x.Rank())
			x = b.expand(x, axis)
			axis++
		default:
			need(axis < x.Rank())
			own := schema.StridedSliceOptionsT{BeginMask: bit(options.BeginMask), EndMask: bit(options.EndMask), ShrinkAxisMask: bit(options.ShrinkAxisMask), Offset: options.Offset}
			x = b.sliceAxis(x, axis, i, own)
			axis += int(1 - own.ShrinkAxisMask)
		}
	}
	if x == b.in(0) {
		x = b.sameValues(x)
	}
	b.finish(x)
}

func (b *builder) sliceAxis(x tensor, axis, entry int, options schema.StridedSliceOptionsT) tensor {
	if strides, known := b.op.Input(3).Ints(); known && entry < len(strides) && strides[entry] == 1 && options.BeginMask&options.EndMask > options.ShrinkAxisMask {
		return x
	}
	pick := func(vector tensor, at int, dims ...int32) tensor {
		if values, known := vector.Ints(); known {
			need(at < len(values))
			return constant(b, tflite.Int32, []int32{int32(values[at])}, dims...)
		}
		return b.emit("GATHER", &schema.GatherOptionsT{}, b.plain(tflite.Int32, dims...), vector, constant(b, tflite.Int32, []int32{int32(at)}, dims...))
	}
	shape := b.emit("SHAPE", &schema.ShapeOptionsT{OutType: tflite.Int32}, b.plain(tflite.Int32, int32(x.Rank())), x)
	in := []tensor{b.emit("RANGE", nil, b.plain(tflite.Int32, -1), b.index(0), pick(shape, axis), b.index(1))}
	for i := range b.op.In[1:] {
		in = append(in, pick(b.in(1+i), entry, 1))
	}
	kept := []int32{-1}[options.ShrinkAxisMask:]
	positions := b.plain(tflite.Int32, kept...)
	if b.op.Op == "SLICE" {
		b.emit("SLICE", nil, positions, in...)
	} else {
		b.emit("STRIDED_SLICE", &options, positions, in...)
	}
	return b.emit("GATHER", &schema.GatherOptionsT{Axis: int32(axis)}, b.like(x, slices.Replace(x.Dims(), axis, axis+1, kept...)...), x, positions)
}
