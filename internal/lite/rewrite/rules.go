package rewrite

import (
	"slices"

	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// RuleID names a rewrite. IDs never change.
type RuleID string

// FloatWeights is the one rule that changes a model's results, and so needs accepting.
const FloatWeights RuleID = "lite-float-weights"

const floatWeightsCost = "its inputs are then no longer quantized, which can move the results by 2%"

// The rewrites that replace no operator by others.
const (
	opVersion     RuleID = "lite-recompute-version"
	unusedCodes   RuleID = "lite-unused-codes"
	inlineBuffers RuleID = "lite-inline-buffers"
	BiasAxis      RuleID = "lite-bias-axis"
)

// Rule is one rewrite.
type Rule struct {
	ID      RuleID
	Summary string
	// build emits what replaces the builder's operator, or declines.
	build func(*builder)
}

// rules are tried in this order: those that keep a model's size and its integer arithmetic come first.
var rules = []Rule{
	{"lite-channel-scales", "Per-channel weights get the scale 1, and a MUL by the scales follows.", channelScales},
	{"lite-dense-as-convolution", "A per-channel integer FULLY_CONNECTED becomes a 1x1 CONV_2D with the same weights.", denseAsConvolution},
	{"lite-plain-constants", "A constant gets the dtype that older kernels want, and a missing bias becomes zeros.", plainConstants},
	{"lite-unfuse", "A fused activation, or a float bias, becomes an operator of its own.", unfuse},
	{"lite-split-groups", "A grouped CONV_2D becomes a SPLIT, a convolution for each group, and a CONCATENATION.", splitGroups},
	{"lite-one-axis", "An operator on several axes takes one at a time.", oneAxis},
	{"lite-lower-rank", "An operator of a high rank works on a reshaped tensor.", lowerRank},
	{"lite-slice-by-gather", "A slice becomes a GATHER along each axis.", sliceByGather},
	{"lite-through-float", "A quantized operator runs in float32, between DEQUANTIZE and QUANTIZE.", throughFloat},
	{"lite-wider-dtype", "An operator runs in float32 or int32, between casts.", widerType},
	{"lite-formula", "An op is spelt with older ones.", formula},
	{FloatWeights, "A hybrid operator gets float weights, but " + floatWeightsCost + ". It needs --accept.", floatWeights},
}

// Rules returns every rewrite.
func Rules() []Rule {
	return slices.Concat(rules, []Rule{
		{ID: opVersion, Summary: "An operator whose form was seen to work on the target gets its own version, not the highest among those of its op."},
		{ID: unusedCodes, Summary: "An operator code that no operator uses is dropped."},
		{ID: inlineBuffers, Summary: "Weights that lie after the FlatBuffer move into it."},
		{ID: BiasAxis, Summary: "The scales of a bias are put on axis 0. It needs --repair."},
	})
}

// apply returns the operators that replace one, or nil.
func (r Rule) apply(op *tflite.Operator) (made []*tflite.Operator) {
	if len(op.Out) == 0 || op.Input(0) == nil || slices.ContainsFunc(op.In, isOpaque) {
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil && cause != (declined{}) {
			panic(cause)
		}
	}()
	b := &builder{op: op, out: op.Out[0]}
	r.build(b)
	return b.made
}

// isOpaque reports whether a tensor holds state, or is stored in a way that no rule reads.
func isOpaque(t *tflite.Tensor) bool {
	if t == nil {
		return false
	}
	q := t.Quantization
	return t.IsVariable || t.Sparsity != nil || t.ExternalBuffer != 0 || q != nil && (q.Details != nil || len(q.ZeroPoint) != len(q.Scale))
}
