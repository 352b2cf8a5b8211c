package judge

import "github.com/opcompat/opcompat/internal/base/finding"

// The IDs of the rules.
const (
	MissingOp      finding.RuleID = "lite-missing-op"
	OpVersion      finding.RuleID = "lite-op-version"
	CustomOp       finding.RuleID = "lite-custom-op"
	FlexOp         finding.RuleID = "lite-flex-op"
	UnknownType    finding.RuleID = "lite-unknown-dtype"
	BadScales      finding.RuleID = "lite-bad-scales"
	BufferOffsets  finding.RuleID = "lite-buffer-offsets"
	KernelFails    finding.RuleID = "lite-kernel-fails"
	WrongValues    finding.RuleID = "lite-wrong-values"
	Unwitnessed    finding.RuleID = "lite-unwitnessed"
	UnknownField   finding.RuleID = "lite-unknown-field"
	FloatAttention finding.RuleID = "lite-float-attention"
)

// Rules describes every kind of finding in a TensorFlow Lite model.
func Rules() []finding.Rule {
	return []finding.Rule{
		{ID: MissingOp, Summary: "The TensorFlow Lite runtime has no kernel for a builtin op",
			Explanation: `Loading stops with "Op builtin_code out of range" or "Didn't find op for builtin opcode", even if no operator uses the code. ` +
				"opcompat migrate can spell some ops with older ones."},
		{ID: OpVersion, Summary: "The TensorFlow Lite runtime lacks this version of a builtin op",
			Explanation: `Loading stops with "Didn't find op for builtin opcode". Do not lower the number by hand: an old kernel ignores what it ` +
				"does not know, and mostly runs with wrong values. opcompat migrate rewrites the operators."},
		{ID: CustomOp, Summary: "A custom op needs a kernel that the app must register",
			Explanation: `Without one, allocating tensors stops with "Encountered unresolved custom op". If your app registers it, pass --custom-op NAME.`},
		{ID: FlexOp, Summary: "A TensorFlow op in a .tflite file needs the Flex delegate",
			Explanation: `Without it, the interpreter stops with "Select TensorFlow op(s), included in the given model, is(are) not supported". ` +
				"If your app links the delegate, pass --flex."},
		{ID: UnknownType, Summary: "The TensorFlow Lite runtime does not know a tensor's dtype",
			Explanation: `Loading stops with "Unsupported data type". Convert the model again without that dtype.`},
		{ID: BadScales, Summary: "A tensor's scales do not fit its shape",
			Explanation: `Every runtime refuses the file, with "quantized_dimension must be in range" or "num_scales must be 1". Some old converters ` +
				"gave a bias the axis of its weights, which opcompat migrate --repair mends."},
		{ID: BufferOffsets, Summary: "The weights lie after the FlatBuffer, where the runtime does not look",
			Explanation: `The model loads, and invoking it stops with "Input tensor N lacks data". opcompat migrate moves the weights inside.`},
		{ID: KernelFails, Summary: "The runtime accepts an operator's version, and its kernel then fails",
			Explanation: "An op's version does not cover all its dtypes, ranks and options. An operator of the same form failed or crashed in " +
				"the real runtime. opcompat migrate rewrites what it can."},
		{ID: WrongValues, Summary: "The runtime runs an operator, and gives other values",
			Explanation: "No error is raised. An operator of the same form gave other values in the real runtime than in the newest one. " +
				"opcompat migrate rewrites what it can."},
		{ID: Unwitnessed, Summary: "No operator of this form was run on the runtime",
			Explanation: "It is an error for a quantized or sparse operator, as old kernels run those with wrong values, and a warning for any other. " +
				"Compare the outputs with opcompat verify, and then pass --accept lite-unwitnessed to opcompat migrate."},
		{ID: FloatAttention, Summary: "LiteRT 1.0 can give wrong values for a float attention layer",
			Explanation: "It depends on the machine, and no rewrite is known. Compare the outputs on yours with opcompat verify, " +
				"and then pass --accept lite-float-attention to opcompat migrate."},
		{ID: UnknownField, Summary: "The .tflite file has a field that is newer than opcompat",
			Explanation: "Every known runtime ignores it, and opcompat migrate refuses to rewrite the file. Update opcompat."},
	}
}
