package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// NotLite is the error for a file that an interpreter cannot parse at all.
const NotLite finding.RuleID = "lite-not-a-model"

// LiteRules describes the errors of an interpreter that are no finding of validate.
func LiteRules() []finding.Rule {
	return []finding.Rule{{ID: NotLite, Summary: "The interpreter was given something other than a whole .tflite file",
		Explanation: "The file is cut short, compressed, or of another kind. In an Android app, keep the build from compressing it with noCompress."}}
}

// LiteFinding is one error of a TensorFlow Lite interpreter.
type LiteFinding struct {
	Rule finding.RuleID
	// Op is "" where the message does not tell.
	Op          string
	Line        int
	Problem     string
	Explanation []string
	// Have is the runtimes that have what is missing, and is nil where that is not the fault.
	Have []*runtimes.Runtime
}

// Android, Flutter and Python all pass on the interpreter's own words, inside their own.
var liteForms = []struct {
	rule finding.RuleID
	expression
}{
	{judge.OpVersion, pattern(`Didn't find op for builtin opcode '(?P<op>\w*)' version '(?P<number>\d{1,9})'`)},
	{judge.MissingOp, pattern(`Op builtin_code out of range: (?P<number>\d{1,9})`)},
	{judge.FlexOp, pattern(`Select TensorFlow op\(s\), included in the given model, is\(are\) not supported`)},
	{judge.FlexOp, pattern(`Regular TensorFlow ops are not supported by this interpreter`)},
	{judge.CustomOp, pattern(`Encountered unresolved custom op: (?P<op>[\w-]+)\.`)},
	{judge.CustomOp, pattern(`Didn't find custom op for name '(?P<op>[^']{1,200})'`)},
	{judge.UnknownType, pattern(`Unsupported data type (?P<number>\d{1,3}) in tensor`)},
	{judge.BadScales, pattern(`quantized_dimension must be in range`)},
	{judge.BufferOffsets, pattern(`Input tensor \d+ lacks data`)},
	{judge.KernelFails, pattern(`Node number \d+ \((?P<op>\w+)\) failed to (?P<stage>prepare|invoke)`)},
	{NotLite, pattern(`(?i)not a valid (?:TensorFlow Lite )?flatbuffer|Model provided has model identifier|does not encode a valid TensorFlow ?Lite model`)},
}

// ReadLite explains the errors of an interpreter in a log, and returns the runtimes
// that can have printed them all. That is nil where the log does not narrow them down.
func ReadLite(text string) (findings []LiteFinding, printedBy []*runtimes.Runtime) {
	log := squeeze(text)
	for _, form := range liteForms {
		re := form.expression()
		for _, at := range re.FindAllStringSubmatchIndex(log.text, 1000) {
			group := func(name string) string { return string(re.ExpandString(nil, "${"+name+"}", log.text, at)) }
			f := LiteFinding{Rule: form.rule, Op: group("op")}
			f.Line, _ = log.line(at[0])
			number, _ := strconv.Atoi(group("number"))
			// A node also fails after each of the errors above, and those say more.
			if f.explain(number, group("stage")); !slices.ContainsFunc(findings, func(known LiteFinding) bool {
				return known.Op == f.Op && known.Problem == f.Problem || f.Rule == judge.KernelFails && known.Rule != f.Rule && (known.Op == f.Op || known.Op == "")
			}) {
				findings = append(findings, f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b LiteFinding) int { return a.Line - b.Line })
	printedBy = slices.DeleteFunc(runtimes.All(), func(r *runtimes.Runtime) bool {
		return slices.ContainsFunc(findings, func(f LiteFinding) bool { return slices.Contains(f.Have, r) })
	})
	if len(printedBy) == len(runtimes.All()) {
		printedBy = nil
	}
	return findings, printedBy
}

func (f *LiteFinding) explain(number int, stage string) {
	say := func(problem string, sentences ...string) {
		f.Problem, f.Explanation = problem, append(f.Explanation, sentences...)
	}
	has := func(what string, holds func(*runtimes.Runtime) bool) {
		f.Have = slices.DeleteFunc(runtimes.All(), func(r *runtimes.Runtime) bool { return !holds(r) })
		f.Explanation = append(f.Explanation, what+" is in "+cmp.Or(runtimes.Where(holds), "no known runtime")+".")
	}
	switch f.Rule {
	case judge.OpVersion:
		has(fmt.Sprint("Version ", number), func(r *runtimes.Runtime) bool { return r.Versions(tflite.Code{Op: tflite.Op(f.Op)}).Has(number) })
		if say(fmt.Sprintf("has version %d, which the runtime lacks", number)); len(f.Have) == len(runtimes.All()) {
			f.Have = nil
			say(f.Problem, "So this runtime is older than those, or was built with only some ops. In TensorFlow Lite Micro, add the op to the resolver.")
		} else {
			say(f.Problem, "Do not lower the number by hand: an old kernel mostly runs such an operator with wrong values.")
		}
	case judge.MissingOp:
		if schema.BuiltinOperator(number) == schema.BuiltinOperatorPLACEHOLDER_FOR_GREATER_OP_CODES {
			say("The model has an op whose code the runtime cannot read", "Codes above 127 came with TensorFlow Lite 2.4, and this runtime is older.")
			return
		}
		f.Op = string(tflite.OpOf(int32(number)))
		has("The op", func(r *runtimes.Runtime) bool { return r.Versions(tflite.Code{Op: tflite.Op(f.Op)}).Max > 0 })
		say("is newer than the runtime")
	case judge.FlexOp:
		say("The model has TensorFlow ops, and the app lacks the Flex delegate", "Link that delegate, or replace those ops.")
	case judge.CustomOp:
		say("is a custom op that the app has not registered", "Register its kernel with the interpreter, and name it to opcompat with --custom-op.")
		if strings.HasPrefix(f.Op, "edgetpu") {
			say(f.Problem, "This one stands for a model that was compiled for an Edge TPU, and needs that delegate.")
		}
	case judge.UnknownType:
		has("That dtype", func(r *runtimes.Runtime) bool { return number < 128 && r.HasType(tflite.Type(number)) })
		say("The model has the dtype " + strings.ToLower(tflite.Type(number).String()) + ", which the runtime lacks")
	case judge.BadScales:
		say("The scales of a tensor lie along an axis that it lacks", "Some old converters wrote a bias so, and every runtime since 1.15 refuses it.")
	case judge.BufferOffsets:
		has("Support for weights after the FlatBuffer", (*runtimes.Runtime).ReadsOffsets)
		f.Have = nil // An input that the app did not set gives the same words.
		say("A tensor has no data", "If the model has none of those, an input was not set, or tensors were not allocated.")
	case judge.KernelFails:
		say("fails to "+stage, "The lines before it say why. An op's version does not cover all its dtypes and ranks, so the runtime may be too old.",
			"If the model is valid on the runtime, look at the shapes and values of the inputs.")
	default:
		say("The file is not a whole TensorFlow Lite model", LiteRules()[0].Explanation)
	}
}
