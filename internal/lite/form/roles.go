package form

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Set is some ops.
type Set map[tflite.Op]bool

// SetOf returns the ops whose names stand in a text, between spaces.
func SetOf(names string) Set {
	set := Set{}
	for name := range strings.FieldsSeq(names) {
		set[tflite.Op(name)] = true
	}
	return set
}

var (
	// Broadcasting has the ops that work element by element on several inputs.
	Broadcasting = SetOf(`ADD SUB MUL DIV MAXIMUM MINIMUM SQUARED_DIFFERENCE FLOOR_DIV FLOOR_MOD POW PRELU ATAN2 LOGICAL_AND LOGICAL_OR
		BITWISE_XOR RIGHT_SHIFT EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL SELECT_V2`)
	// Reductions has the ops whose second input lists the axes that they remove.
	Reductions = SetOf("SUM MEAN REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL")
	// Structural has the ops that only hand tensors to other subgraphs, whatever their form.
	Structural = SetOf("IF WHILE CALL_ONCE STABLEHLO_COMPOSITE")
	// Comparisons has the ops that compare two inputs.
	Comparisons = SetOf("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
	// mayRescale has the ops with one kernel for equal scales, and another for unequal ones.
	mayRescale = SetOf("CONCATENATION SUM MEAN ABS RELU RELU6 REDUCE_MAX REDUCE_MIN MAXIMUM MINIMUM")
)

// params lists the inputs that hold shapes, axes, indices or conditions, and not data.
var params = func() map[tflite.Op][]int {
	all := map[tflite.Op][]int{}
	for names, inputs := range map[string][]int{
		"FILL SPLIT TRANSPOSE_CONV CONV_3D_TRANSPOSE EMBEDDING_LOOKUP SELECT SELECT_V2 ASSIGN_VARIABLE": {0},
		`RESHAPE EXPAND_DIMS BROADCAST_TO TRANSPOSE TILE REVERSE_V2 REVERSE_SEQUENCE GATHER GATHER_ND PAD PADV2 MIRROR_PAD TOPK_V2 CUMSUM
		ARG_MAX ARG_MIN SUM MEAN REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL SEGMENT_SUM RFFT2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR`: {1},
		`SLICE SPLIT_V SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND UNSORTED_SEGMENT_SUM UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD`: {1, 2},
		"STRIDED_SLICE": {1, 2, 3}, "ONE_HOT SPARSE_TO_DENSE": {0, 1}, "SCATTER_ND": {0, 2},
		"DYNAMIC_UPDATE_SLICE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5": {2},
	} {
		for op := range SetOf(names) {
			all[op] = inputs
		}
	}
	return all
}()

// IsParam reports whether an input of an op is a shape, an axis, an index or a condition.
func IsParam(op tflite.Op, input int) bool { return slices.Contains(params[op], input) }

// Data returns the inputs that are there and are not params.
func Data(op *tflite.Operator) []*tflite.Tensor {
	var data []*tflite.Tensor
	for i, t := range op.In {
		if t != nil && !IsParam(op.Op, i) {
			data = append(data, t)
		}
	}
	return data
}

// BiasAt has the input that is an op's bias. Each of them has its weights at input 1.
var BiasAt = map[tflite.Op]int{"FULLY_CONNECTED": 2, "CONV_2D": 2, "DEPTHWISE_CONV_2D": 2, "CONV_3D": 2, "TRANSPOSE_CONV": 3, "CONV_3D_TRANSPOSE": 3}

// IsHybrid reports whether an operator has quantized weights, and float data that it quantizes as it runs.
func IsHybrid(op *tflite.Operator) bool {
	data := Data(op)
	return slices.ContainsFunc(data, func(t *tflite.Tensor) bool { return t.Type == tflite.Float32 }) &&
		slices.ContainsFunc(data, func(t *tflite.Tensor) bool { return len(t.Scales()) > 0 })
}
