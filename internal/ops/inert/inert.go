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

// onDatasets are the attrs of tf.data's ops that name a dataset for profiles,
// or say how its work is spread over threads, buffers and replicas.
var onDatasets = []string{
	"metadata", "replicate_on_split", "is_files", "force_synchronous", "use_unbounded_threadpool",
	"use_inter_op_parallelism", "parallel_copy", "slack_period", "legacy_autotune", "buffer_size_min",
	"preserve_cardinality", // only turns an OutOfRange in the function into an error
	"sloppy",               // the fixed order is one of those that it allows
}

// Attr reports whether dropping this attr from a node of this op is safe.
func Attr(op, attr string) bool {
	return slices.Contains(byOp[op], attr) || strings.Contains(op, "Dataset") && slices.Contains(onDatasets, attr)
}
