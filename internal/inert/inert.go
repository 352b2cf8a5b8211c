// Package inert lists the attrs of TensorFlow's ops that have no effect on
// what a graph computes, whatever their value.
package inert

import (
	"slices"
	"strings"
)

var byOp = map[string][]string{
	// Hints to XLA about which operand is a gradient.
	"MatMul":        {"grad_a", "grad_b"},
	"BatchMatMul":   {"grad_x", "grad_y"},
	"BatchMatMulV2": {"grad_x", "grad_y"},
	"BatchMatMulV3": {"grad_x", "grad_y"},
	// Shown in error messages.
	"VarHandleOp": {"debug_name"},
	// This only adds an error for inputs that older releases let through.
	"AssignVariableOp": {"validate_shape"},
	// How many iterations may run at once, and hints for shape inference.
	"While":          {"parallel_iterations", "output_shapes"},
	"StatelessWhile": {"parallel_iterations", "output_shapes"},
	"If":             {"output_shapes"},
	"StatelessIf":    {"output_shapes"},
	// The form of the gradient, which is built outside the graph.
	"SparseSegmentMean": {"sparse_gradient"}, "SparseSegmentMeanWithNumSegments": {"sparse_gradient"},
	"SparseSegmentSqrtN": {"sparse_gradient"}, "SparseSegmentSqrtNWithNumSegments": {"sparse_gradient"},
	"SparseSegmentSum": {"sparse_gradient"}, "SparseSegmentSumWithNumSegments": {"sparse_gradient"},
	// Session settings for the called function.
	"PartitionedCall":         {"config", "config_proto"},
	"StatefulPartitionedCall": {"config", "config_proto"},
}

// Attr reports whether dropping this attr from a node of this op is safe.
func Attr(op, attr string) bool {
	// A dataset's metadata is the name under which profiles show it.
	return slices.Contains(byOp[op], attr) || attr == "metadata" && strings.Contains(op, "Dataset")
}
