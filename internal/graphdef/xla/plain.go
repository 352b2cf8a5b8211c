package xla

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// This file says how TensorFlow's own kernel of an op departs from XLA's, and so
// what it costs to run a marked function without compiling it.

func hasAnyPrefix(op string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(op, prefix) })
}

// Uncompiled says how a node that XLA has compiled gives other values without it.
// Random ops with seeds in their attrs do not count: XLA ignores those seeds.
func Uncompiled(n *ir.Node) Fault {
	switch {
	case hasAnyPrefix(n.Op, "StatelessRandomGet"):
	case hasAnyPrefix(n.Op, "StatelessRandom", "StatelessTruncated", "StatelessMultinomial", "StatelessParameterized",
		"StatefulUniform", "StatefulStandard", "StatefulTruncated", "StochasticCast"):
		return Fault{Accept: CompiledValues, Message: "gives other numbers for the same seed when XLA does not compile it"}
	case hasAnyPrefix(n.Op, "DepthwiseConv2dNative") && isDilated(n):
		return Fault{Accept: CompiledValues, Message: "obeys its dilations only when XLA compiles it"}
	}
	return Fault{}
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

// ShapesByData reports whether the shape of an op's result depends on the values
// of its input. Which ops can take such a result has grown with each release of
// XLA, and no list of kernels shows that.
func ShapesByData(op string) bool {
	return hasAnyPrefix(op, "Where", "Unique", "DynamicPartition", "NonMaxSuppression", "XlaSetBound", "XlaSetDynamicDimensionSize")
}
