package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

var castAround = &Rule{ID: "cast-around",
	Doc: "Runs an op in a wider dtype that computes the same, where the target lacks the op or its kernel for the node's: " +
		"half and bfloat16 through float, and small integers through int32 or int64."}

// wider lists, by dtype, those that hold all its values, the narrowest first.
var wider = map[string][]string{
	"half": {"float", "double"}, "bfloat16": {"float", "double"}, "float": {"double"}, "complex64": {"complex128"},
	"int8": {"int32", "int64"}, "uint8": {"int32", "int64"}, "int16": {"int32", "int64"}, "uint16": {"int32", "int64"},
	"int32": {"int64"}, "uint32": {"int64"},
}

// A float op gives the same but for rounding in a wider dtype, unless it looks
// at the dtype's bits or range, or draws random numbers in it.
var boundToItsFloats = strings.Fields(`Bitcast Cast NextAfter Fingerprint DecodeRaw DecodePaddedRaw DecodeCSV SerializeTensor
	ParseTensor SerializeSparse SerializeManySparse TensorSummary TensorSummaryV2 AsString StringToNumber Const Placeholder
	PlaceholderV2 PlaceholderWithDefault Enter Exit Switch Merge NextIteration Range LinSpace Unique UniqueV2 UniqueWithCounts
	UniqueWithCountsV2 CompareAndBitpack`)

// An integer op gives the same only if it moves or compares values, or is ring
// arithmetic, whose overflow the cast back repeats. Anything that divides a sum
// or shifts does not.
var freeOfItsIntegers = strings.Fields(`Abs Add AddN AddV2 ArgMax ArgMin BatchMatMul BatchMatMulV2 BatchToSpace BatchToSpaceND
	BiasAdd BiasAddGrad BitwiseAnd BitwiseOr BitwiseXor BroadcastTo Bucketize ClipByValue Concat ConcatV2 ConjugateTranspose Cross
	Cumprod Cumsum DepthToSpace Diag DiagPart Div DynamicPartition DynamicStitch Einsum Equal ExtractImagePatches
	ExtractVolumePatches Fill FloorDiv FloorMod Gather GatherNd GatherV2 Greater GreaterEqual Invert InvertPermutation Less
	LessEqual ListDiff LowerBound MatMul MatrixBandPart MatrixDiag MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3 MatrixDiagV2
	MatrixDiagV3 MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 Max Maximum Min Minimum MirrorPad Mod Mul Neg NotEqual NthElement
	OneHot OnesLike Pack Pad PadV2 ParallelDynamicStitch Pow Prod RaggedGather Range Relu Relu6 ResizeNearestNeighbor Reverse
	ReverseSequence ReverseV2 Roll Round ScatterNd SegmentMax SegmentMin SegmentProd SegmentSum Select SelectV2 Sign Slice SpaceToBatch
	SpaceToBatchND SpaceToDepth SparseReorder SparseSegmentSum SparseSegmentSumWithNumSegments SparseToDense Split SplitV Square
	SquaredDifference StridedSlice StridedSliceGrad Sub Sum TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub
	TensorScatterUpdate Tile TopKV2 Transpose TruncateDiv TruncateMod Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2 Unpack
	UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum UpperBound Where ZerosLike`)

// widens reports whether an op computes the same with a wider dtype for an attr.
func widens(def *registry.Op, attr string, from registry.DataType) bool {
	if !strings.Contains(from.String(), "int") {
		return !slices.Contains(boundToItsFloats, def.Name) && !strings.HasPrefix(def.Name, "Stateless")
	}
	// An attr that is not the op's main dtype and types no output is that of an index or a size.
	isIndex := attr != "T" && attr != "dtype" && attr != "Tseed" && !slices.ContainsFunc(def.Outputs, func(a registry.Arg) bool { return a.TypeAttr == attr })
	return isIndex && def.Name != "Cast" || slices.Contains(freeOfItsIntegers, def.Name)
}

// holdsValuesOnly reports whether an op sees its tensors and nothing else. One
// with state, handles or functions shares its dtypes with other nodes.
func holdsValuesOnly(def *registry.Op) bool {
	shared := func(a registry.Arg) bool {
		return a.IsRef || a.Type == typeResource.DataType || a.Type.String() == "variant"
	}
	return !def.IsStateful && !slices.ContainsFunc(slices.Concat(def.Inputs, def.Outputs), shared) &&
		!slices.ContainsFunc(def.Attrs, func(a registry.Attr) bool { return a.Type.Element() == registry.FuncAttr })
}

// widen runs a node in the narrowest wider dtypes with which the target takes it.
func (x *expansion) widen(n *rulelang.Node) (result rulelang.Outputs, tried bool, err error) {
	if fits := x.planner.target.Op(n.Op) != nil && holdsValuesOnly(n.Def) && x.malformed(n) == nil; !fits {
		return result, false, nil
	}
	choices := []registry.NodeAttrs{n.All()}
	for _, a := range n.All() {
		if a.Value.Type() != registry.TypeAttr || !structural(n.Def, a.Name) || !widens(n.Def, a.Name, a.Value.DataType()) {
			continue
		}
		for _, name := range wider[a.Value.DataType().String()] {
			t, _ := registry.ParseDataType(name)
			for _, choice := range choices {
				if choice.Get(a.Name).Equal(a.Value) && len(choices) < 100 {
					choices = append(choices, attrvalue.With(choice, a.Name, attrvalue.Type(t)))
				}
			}
		}
	}
	for _, choice := range choices[1:] {
		wide := rulelang.NodeOf(n.Def, choice, nil, len(n.Inputs))
		if attrs, _, unfit := x.planner.fit(wide, false); unfit == nil && x.kernelGap(wide, attrs) == behaviour.NoGap {
			result, err = x.castAround(n, wide)
			return result, true, err
		}
	}
	return result, false, nil
}

func (x *expansion) castAround(n, wide *rulelang.Node) (result rulelang.Outputs, err error) {
	b := rulelang.Builder{Emitter: x}
	x.fired = append(x.fired, castAround)
	for i, t := range n.Inputs {
		if wide.Inputs[i], err = b.Cast(t, wide.Inputs[i].DType); err != nil {
			return result, err
		}
	}
	if result, err = x.lower(wide); err != nil || len(result.Tensors) == 0 {
		return result, err
	}
	ports, _ := n.Def.OutputPorts(n.All())
	tensors := slices.Clone(result.Tensors)
	for i, t := range tensors {
		port, _ := ports.At(i)
		want := rulelang.PortType(port, n.All())
		if t, err = clampEmpty(b, n.Op, t, want); err == nil {
			tensors[i], err = b.Cast(t, want)
		}
		if err != nil {
			return result, err
		}
	}
	if !slices.Equal(tensors, result.Tensors) {
		if result, err = x.gather(tensors); err != nil {
			return result, err
		}
	}
	return asOriginal(result, n, nil)
}

// clampEmpty mends the maximum or minimum of no values, which is the end of the
// dtype's range.
func clampEmpty(b rulelang.Builder, op string, t rulelang.Tensor, narrow rulelang.DType) (rulelang.Tensor, error) {
	reduction, bySegment := strings.CutPrefix(op, "UnsortedSegment")
	if t.DType == narrow || reduction != "Max" && reduction != "Min" || !bySegment && !strings.Contains(narrow.String(), "int") {
		return t, nil
	}
	limit, err := rulelang.Limit(narrow, reduction == "Min")
	if err != nil {
		return t, err
	}
	return b.Op(reduction+"imum", nil, t, limit)
}

// anyTypes returns a placeholder, which fits every kernel, for each type attr.
func anyTypes(def *registry.Op) (attrs registry.NodeAttrs) {
	for _, a := range def.Attrs {
		if v, ok := rulelang.ToAttr(rulelang.DType{Placeholder: a.Name}, a.Type); ok {
			attrs = append(attrs, registry.NodeAttr{Name: a.Name, Value: v})
		}
	}
	return attrs
}
