package migrate

import (
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// This is shape inference for the ops of common models, and only as far as
// rules need it: ranks, channel counts and small constants. Knowing less costs
// a longer rewrite or a refusal. Claiming too much would cost a wrong result.

// operands is a node as shape inference sees it.
type operands struct {
	attrs  registry.NodeAttrs
	facts  []fact
	legacy bool // whether an empty shape attr means unknown rank
}

func (o operands) in(i int) fact {
	if i < 0 || i >= len(o.facts) {
		return fact{}
	}
	return o.facts[i]
}

// scalar returns an input that is one constant integer.
func (o operands) scalar(i int) (int, bool) {
	values, ok := o.in(i).ints()
	if !ok || len(values) != 1 {
		return 0, false
	}
	return values[0], true
}

func (o operands) channelAxis() int {
	if strings.HasPrefix(o.attrs.Get("data_format").Text(), "NC") {
		return 1
	}
	return -1
}

// image returns the shape of a result whose spatial sizes are not worked out.
func (o operands) image(rank int, channels int64) fact {
	return ofRank(rank).withDim(0, o.in(0).dim(0)).withDim(o.channelAxis(), channels)
}

var sameAtEveryOutput = map[string]bool{"Switch": true, "Split": true, "Unpack": true}

// infer returns what is known about a node's first output.
func infer(op string, o operands) fact {
	if rule := shapeRules()[op]; rule != nil && !slices.ContainsFunc(o.attrs, isValuePlaceholder) {
		return rule(o)
	}
	return fact{}
}

// isValuePlaceholder reports whether a function's caller supplies an attr that
// may bear on shapes. Type attrs have capital names.
func isValuePlaceholder(a registry.NodeAttr) bool {
	return a.Value.Placeholder() != "" && !isOpName(a.Name)
}

var shapeRules = sync.OnceValue(func() map[string]func(operands) fact {
	rules := map[string]func(operands) fact{}
	add := func(ops string, rule func(operands) fact) {
		for op := range strings.FieldsSeq(ops) {
			rules[op] = rule
		}
	}
	add("Const", constFact)
	add("Placeholder PlaceholderWithDefault VariableV2", func(o operands) fact {
		if f := shapeFact(attrvalue.Unwrap(o.attrs.Get("shape")).GetShape()); f.rank() > 0 || !o.legacy {
			return f
		}
		return fact{}
	})
	add("Identity StopGradient Snapshot Enter Switch", func(o operands) fact { return o.in(0) })
	add(`Abs BatchNormWithGlobalNormalization BiasAdd Cast Ceil CheckNumerics ClipByValue Cos Cumsum Elu EnsureShape Erf Erfc
		Exp FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars Floor FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 LRN LeakyRelu
		Log Log1p LogSoftmax LogicalNot MatrixBandPart Neg OnesLike Reciprocal Relu Relu6 ReverseV2 Round Rsqrt Selu Sigmoid
		Sign Sin Softmax Softplus Softsign Sqrt Square Tanh ZerosLike AddN`,
		func(o operands) fact { return fact{}.refined(o.in(0)) })
	add(`Add AddV2 Div DivNoNan FloorDiv FloorMod Greater GreaterEqual Less LessEqual LogicalAnd LogicalOr Maximum Minimum
		Mul MulNoNan Pow RealDiv SelectV2 SquaredDifference Sub`, func(o operands) fact { return broadcast(o.facts...) })
	add("Select", func(o operands) fact { return fact{}.refined(o.in(1)).refined(o.in(2)) })
	add("Conv2D", func(o operands) fact { return o.image(4, o.in(1).dim(-1)) })
	add("Conv3D", func(o operands) fact { return o.image(5, o.in(1).dim(-1)) })
	add("Conv2DBackpropInput", func(o operands) fact { return ofRank(4).refined(fromShape(o.in(0))) })
	add("DepthwiseConv2dNative", func(o operands) fact { return o.image(4, product(o.in(1).dim(-2), o.in(1).dim(-1))) })
	add("AvgPool ResizeBilinear ResizeNearestNeighbor ResizeBicubic", func(o operands) fact { return o.image(4, o.in(0).dim(o.channelAxis())) })
	add("MaxPool", maxPoolFact)
	add("SpaceToBatchND BatchToSpaceND", func(o operands) fact {
		f := ofRank(o.in(0).rank())
		if blocks := o.in(1).dim(0); blocks != unknown && blocks+1 < int64(f.rank()) {
			return f.withDim(-1, o.in(0).dim(-1))
		}
		return f
	})
	add("MatMul", func(o operands) fact { return matrixProduct(o, "transpose_a", "transpose_b") })
	add("BatchMatMul BatchMatMulV2 BatchMatMulV3", batchMatMulFact)
	add("Sum Mean Prod Max Min All Any", reductionFact)
	add("Pad PadV2 MirrorPad", padFact)
	add("Reshape BroadcastTo", func(o operands) fact { return fromShape(o.in(1)) })
	add("Fill", func(o operands) fact { return fromShape(o.in(0)) })
	add("BroadcastArgs", func(o operands) fact {
		return shaped(int64(broadcast(fromShape(o.in(0)), fromShape(o.in(1))).rank()))
	})
	add("Range", func(operands) fact { return ofRank(1) })
	add("Rank Size", func(operands) fact { return shaped() })
	add("Tile Slice", func(o operands) fact { return ofRank(o.in(0).rank()) })
	add("Shape", shapeOpFact)
	add("Pack", packFact)
	add("ConcatV2", concatFact)
	add("StridedSlice", vectorElementFact)
	add("Transpose", transposeFact)
	add("ExpandDims", expandDimsFact)
	add("Squeeze", squeezeFact)
	add("Split", splitFact)
	add("Unpack", func(o operands) fact { return without(o.in(0), []int{int(o.attrs.Get("axis").Int())}) })
	add("GatherV2", gatherFact)
	return rules
})

func product(a, b int64) int64 {
	if a == unknown || b == unknown {
		return unknown
	}
	return max(unknown, a*b)
}

func constFact(o operands) fact {
	tensor := attrvalue.Unwrap(o.attrs.Get("value")).GetTensor()
	if tensor == nil {
		return fact{}
	}
	f := shaped()
	if shape := tensor.GetTensorShape(); shape != nil {
		f = shapeFact(shape)
	}
	// Unknown fields mark the outline of a tensor that was left in the file.
	if len(tensor.ProtoReflect().GetUnknown()) == 0 {
		f.elements = readConstant(tensor)
	}
	return f
}

func broadcast(facts ...fact) fact {
	rank := 0
	for _, f := range facts {
		if !f.ranked {
			return fact{}
		}
		rank = max(rank, f.rank())
	}
	dims := slices.Repeat([]int64{1}, rank)
	for _, f := range facts {
		for i, size := range f.dims {
			if at := &dims[rank-f.rank()+i]; size != 1 && (*at == 1 || *at == unknown) {
				*at = size
			}
		}
	}
	return shaped(dims...)
}

func maxPoolFact(o operands) fact {
	for _, attr := range []string{"ksize", "strides"} {
		window := o.attrs.Get(attr).Elements()
		if len(window) != 4 || window[(o.channelAxis()+4)%4].Int() != 1 { // It can pool over channels.
			return fact{}
		}
	}
	return o.image(4, o.in(0).dim(o.channelAxis()))
}

func matrixProduct(o operands, transposeLeft, transposeRight string) fact {
	rows, columns := -2, -1
	if o.attrs.Get(transposeLeft).Bool() {
		rows = -1
	}
	if o.attrs.Get(transposeRight).Bool() {
		columns = -2
	}
	return shaped(o.in(0).dim(rows), o.in(1).dim(columns))
}

func batchMatMulFact(o operands) fact {
	batch := broadcast(without(o.in(0), []int{-2, -1}), without(o.in(1), []int{-2, -1}))
	if !batch.ranked {
		return fact{}
	}
	return shaped(append(batch.dims, matrixProduct(o, "adj_x", "adj_y").dims...)...)
}

// without returns f's shape less some axes.
func without(f fact, axes []int) fact {
	gone := map[int]bool{}
	for _, axis := range axes {
		axis, ok := f.axis(axis)
		if !ok {
			return fact{}
		}
		gone[axis] = true
	}
	rest := fact{ranked: f.ranked}
	for i, size := range f.dims {
		if !gone[i] {
			rest.dims = append(rest.dims, size)
		}
	}
	return rest
}

func reductionFact(o operands) fact {
	axes, ok := o.in(1).ints()
	if !ok {
		return fact{}
	}
	f := fact{}.refined(o.in(0))
	if !o.attrs.Get("keep_dims").Bool() {
		return without(f, axes)
	}
	for _, axis := range axes {
		f = f.withDim(axis, 1)
	}
	return f
}

func padFact(o operands) fact {
	f := ofRank(o.in(0).rank())
	if pads, ok := o.in(1).ints(); ok && len(pads) == 2*f.rank() {
		for i, size := range o.in(0).dims {
			if size != unknown {
				f.dims[i] = max(unknown, size+int64(pads[2*i]+pads[2*i+1]))
			}
		}
	}
	return f
}

// fromShape returns the shape that a vector spells.
func fromShape(vector fact) fact {
	if vector.rank() != 1 {
		return fact{}
	}
	f := ofRank(int(vector.dim(0)))
	for i, e := range vector.elements {
		if size, ok := e.(integer); ok && i < len(f.dims) {
			f.dims[i] = max(unknown, int64(size))
		}
	}
	return f
}

func shapeOpFact(o operands) fact {
	f := shaped(int64(o.in(0).rank()))
	for _, size := range o.in(0).dims {
		var e value
		if size != unknown {
			e = integer(size)
		}
		f.elements = append(f.elements, e)
	}
	return f
}

func packFact(o operands) fact {
	f := withAxis(o.in(0), int(o.attrs.Get("axis").Int()), int64(len(o.facts)))
	if f.rank() == 1 {
		for _, in := range o.facts {
			f.elements = append(f.elements, append(slices.Clone(in.elements), nil)[0])
		}
	}
	return f
}

func withAxis(f fact, axis int, size int64) fact {
	axis, ok := ofRank(f.rank() + 1).axis(axis)
	if !ok || !f.ranked {
		return fact{}
	}
	return shaped(slices.Insert(slices.Clone(f.dims), axis, size)...)
}

func concatFact(o operands) fact {
	axis, ok := o.scalar(len(o.facts) - 1)
	if !ok {
		return fact{}
	}
	var (
		f        fact
		total    int64
		elements list
	)
	for _, in := range o.facts[:len(o.facts)-1] {
		f, elements = f.refined(in), append(elements, in.elements...)
		if total += in.dim(axis); in.dim(axis) == unknown || total < 0 {
			total = -1 << 62
		}
	}
	if f = f.withDim(axis, max(unknown, total)); f.rank() == 1 && int64(len(elements)) == total && total <= maxConstant {
		f.elements = elements
	}
	return f
}

// vectorElementFact knows the one slice that builds shapes: vector[i].
func vectorElementFact(o operands) fact {
	i, ok := o.scalar(1)
	masks := o.attrs.Get("begin_mask").Int() | o.attrs.Get("ellipsis_mask").Int() | o.attrs.Get("new_axis_mask").Int()
	if !ok || masks != 0 || o.in(0).rank() != 1 || o.attrs.Get("shrink_axis_mask").Int() != 1 {
		return fact{}
	}
	f := shaped()
	if i, ok := ofRank(len(o.in(0).elements)).axis(i); ok {
		f.elements = o.in(0).elements[i : i+1]
	}
	return f
}

func transposeFact(o operands) fact {
	order, ok := o.in(1).ints()
	if !ok {
		return ofRank(o.in(0).rank())
	}
	f := shaped()
	for _, axis := range order {
		f.dims = append(f.dims, o.in(0).dim(axis))
	}
	return f
}

func expandDimsFact(o operands) fact {
	if axis, ok := o.scalar(1); ok {
		return withAxis(o.in(0), axis, 1)
	}
	return fact{}
}

func squeezeFact(o operands) fact {
	var axes []int
	for _, axis := range o.attrs.Get("squeeze_dims").Elements() {
		axes = append(axes, int(axis.Int()))
	}
	if len(axes) == 0 {
		return fact{}
	}
	return without(o.in(0), axes)
}

func splitFact(o operands) fact {
	axis, ok := o.scalar(0)
	parts := o.attrs.Get("num_split").Int()
	if size := o.in(1).dim(axis); ok && parts > 0 && size != unknown {
		return o.in(1).withDim(axis, size/parts)
	}
	return ofRank(o.in(1).rank())
}

func gatherFact(o operands) fact {
	axis, ok := o.scalar(2)
	params, indices := o.in(0), o.in(1)
	axis, inRange := params.axis(axis)
	if !ok || !inRange || !indices.ranked || o.attrs.Get("batch_dims").Int() != 0 {
		return fact{}
	}
	return shaped(slices.Concat(params.dims[:axis], indices.dims, params.dims[axis+1:])...)
}
