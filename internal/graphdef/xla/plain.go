package xla

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// This file says how TensorFlow's own kernel of an op departs from XLA's, and so
// what it costs to run a marked function without compiling it.
// scripts/compare_compiled.py looks for more.

func hasAnyPrefix(op string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(op, prefix) })
}

// Uncompiled says how a node that XLA has compiled gives other values without it.
// Random ops with seeds in their attrs do not count: XLA ignores those seeds.
func Uncompiled(s *ir.Scope, id ir.ID) Fault {
	n := s.Node(id)
	input := func(i int) infer.Fact {
		if inputs := s.Inputs(id); i < len(inputs) {
			return s.Fact(inputs[i])
		}
		return infer.Fact{}
	}
	switch {
	case hasAnyPrefix(n.Op, "StatelessRandomGet"):
	case hasAnyPrefix(n.Op, "StatelessRandom", "StatelessTruncated", "StatelessMultinomial", "StatelessParameterized",
		"StatefulUniform", "StatefulStandard", "StatefulTruncated", "StochasticCast"):
		return Fault{Accept: CompiledValues, Message: "gives other numbers for the same seed when XLA does not compile it"}
	case hasAnyPrefix(n.Op, "DepthwiseConv2dNative") && isDilated(n):
		return Fault{Accept: CompiledValues, Message: "obeys its dilations only when XLA compiles it"}
	case hasAnyPrefix(n.Op, "TensorListStack", "TensorListConcat", "TensorListLength") && startsEmpty(s, id):
		return Fault{Accept: CompiledValues, Message: "counts the unfilled places of its list only when XLA compiles it"}
	case n.Op == "DivNoNan" && strings.HasPrefix(n.Attrs.Get("T").DataType().String(), "complex"):
		return Fault{Accept: CompiledValues, Message: "gives zero for tiny complex numbers when XLA does not compile it"}
	case strings.HasSuffix(n.Op, "MatrixDeterminant") && input(0).MayHold(infer.NaN|infer.Inf),
		n.Op == "ResizeBilinear" && input(0).MayHold(infer.NaN|infer.Inf) && mayKeepSize(input(0), s.Fact(ir.Value{Node: id})):
		return Fault{Accept: finding.NonFinite, Message: "treats a NaN or an infinity otherwise when XLA does not compile it"}
	}
	return Fault{}
}

// mayKeepSize reports whether an image may be resized to its own size, which only the plain kernel copies.
func mayKeepSize(image, result infer.Fact) bool {
	differs := func(axis int) bool {
		return min(image.Dim(axis), result.Dim(axis)) >= 0 && image.Dim(axis) != result.Dim(axis)
	}
	return !differs(1) && !differs(2)
}

// startsEmpty reports whether the list that a node reads was made empty, and then grown.
func startsEmpty(s *ir.Scope, id ir.ID) bool {
	v := ir.Value{Node: id}
	for range s.Len() {
		n, from := s.Node(v.Node), 0
		switch {
		case n == nil:
			return false
		case n.Op == "EmptyTensorList":
			return true
		case strings.HasSuffix(n.Op, "While"):
			from = v.Index
		case n.Op != "Identity" && !strings.HasPrefix(n.Op, "TensorList"):
			return false
		}
		inputs := s.Inputs(v.Node)
		if from >= len(inputs) {
			return false
		}
		v = inputs[from]
	}
	return false
}

// OpenChoice names what an op leaves open, or XLA settles by an element's place,
// and the plain kernel may settle otherwise. It is "" for most ops.
func OpenChoice(s *ir.Scope, id ir.ID) string {
	inputs := s.Inputs(id)
	switch s.Node(id).Op {
	case "ArgMax", "ArgMin":
		if len(inputs) > 0 && s.Fact(inputs[0]).MayHold(infer.NaN) {
			return "whether a NaN wins"
		}
	case "LeftShift", "RightShift":
		return "the result of a shift by a negative amount, or by all the bits"
	case "Svd", "SelfAdjointEigV2", "Qr":
		return "the sign of each vector"
	}
	return ""
}

// AddsInFloat reports whether XLA keeps the running result of a node in float,
// where the plain kernel rounds it to 16 bits at each step: there, 5,000 ones add up to 2,048.
func AddsInFloat(n *ir.Node) bool {
	dtype := n.Attrs.Get("T").DataType().String()
	return (dtype == "half" || dtype == "bfloat16") && slices.Contains([]string{"Sum", "Mean", "Prod", "Cumsum", "Cumprod", "Einsum"}, n.Op)
}

func isDilated(n *ir.Node) bool {
	return slices.ContainsFunc(n.Attrs.Get("dilations").Elements(), func(rate registry.Value) bool { return rate.Int() != 1 })
}

// ChecksMore reports whether the plain kernel of an op stops where XLA goes on:
// XLA skips assertions, and clamps or ignores an index that is out of range.
func ChecksMore(op string) bool {
	return hasAnyPrefix(op, "Assert", "CheckNumerics", "Gather", "ResourceGather", "ResourceScatter", "ScatterNd", "TensorScatter",
		"TensorListGetItem", "TensorListSetItem", "UnsortedSegment", "SparseSoftmaxCrossEntropy", "SparseToDense", "Bincount", "DenseBincount")
}

// WasLimited reports whether an older XLA may have an op's kernel and still fail
// on a node. Above all, ever more ops can take a tensor whose shape depends on data.
func WasLimited(op string) bool {
	return hasAnyPrefix(op, "Where", "Unique", "DynamicPartition", "NonMaxSuppression", "XlaSetBound", "XlaSetDynamicDimensionSize", "ResizeBilinearGrad")
}
