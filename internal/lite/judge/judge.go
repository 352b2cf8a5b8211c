// Package judge says whether a TensorFlow Lite runtime runs a model, and gets it right.
package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// App is what an application adds to its runtime.
type App struct {
	// CustomOps names the custom ops that it registers.
	CustomOps []string
	// Flex says that it links the Flex delegate, which runs TensorFlow's own ops.
	Flex bool
}

// Judge judges for one runtime. It is not safe for concurrent use.
type Judge struct {
	*runtimes.Runtime
	app    App
	byForm map[string]*finding.Finding
}

// New returns a judge.
func New(r *runtimes.Runtime, app App) *Judge { return &Judge{r, app, map[string]*finding.Finding{}} }

// FewNodes is how many nodes a finding names unless all are asked for.
const FewNodes = 5

// Model returns every finding, the errors first. Each names up to limit nodes.
func (j *Judge) Model(m *tflite.Model, limit int) []finding.Finding {
	var findings []finding.Finding
	at := map[string]int{}
	add := func(f *finding.Finding, nodes ...finding.NodeRef) {
		if f == nil {
			return
		}
		if _, seen := at[f.Message]; !seen {
			at[f.Message], findings = len(findings), append(findings, *f)
		}
		f = &findings[at[f.Message]]
		if f.Count += len(nodes); len(f.Nodes) < limit {
			f.Nodes = append(f.Nodes, nodes...)
		}
	}
	for _, code := range m.Codes {
		if code.Op != tflite.Custom { // An interpreter looks up a custom op only when it is used.
			add(j.Code(code))
		}
	}
	for i, g := range m.Subgraphs {
		for n, op := range g.Operators {
			if f := cmp.Or(j.Code(op.Code), j.Form(op), j.Attention(g, op)); f != nil {
				place := Place(m, i, op)
				add(f, finding.NodeRef{Function: place.Function, Node: place.Node, Detail: fmt.Sprint("operator ", n)})
			}
		}
		for n, t := range g.Tensors {
			if f := j.Tensor(t); f != nil {
				add(f, finding.NodeRef{Function: Place(m, i, nil).Function, Node: cmp.Or(t.Label(), "unnamed"), Detail: fmt.Sprint("tensor ", n)})
			}
		}
	}
	if m.ByOffset && !j.ReadsOffsets() {
		add(fault(BufferOffsets, finding.Run, "", "the weights lie after the FlatBuffer, where %s does not look", j).
			where("They are found by", (*runtimes.Runtime).ReadsOffsets))
	}
	if m.Unknown != "" {
		add(&finding.Finding{Rule: UnknownField, Severity: finding.Warning, Stage: finding.Load, Message: "the file has " + m.Unknown + ", which no known runtime reads"})
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return findings
}

// Place names an operator by its first output, and its subgraph unless that is the main one.
func Place(m *tflite.Model, subgraph int, op *tflite.Operator) (place finding.Place) {
	if subgraph > 0 {
		place.Function = cmp.Or(m.Subgraphs[subgraph].Name, fmt.Sprint("subgraph ", subgraph))
	}
	if place.Node = "unnamed"; op != nil && len(op.Out) > 0 {
		place.Node = cmp.Or(op.Out[0].Label(), place.Node)
	}
	return place
}

type draft finding.Finding

func fault(rule finding.RuleID, stage finding.Stage, op, format string, args ...any) *draft {
	return &draft{Rule: rule, Severity: finding.Error, Stage: stage, Op: op, Message: fmt.Sprintf(format, args...)}
}

func (d *draft) hint(text string) *finding.Finding {
	d.Hint = text
	return (*finding.Finding)(d)
}

func (d *draft) where(opening string, holds func(*runtimes.Runtime) bool) *finding.Finding {
	return d.hint(opening + " " + cmp.Or(runtimes.Where(holds), "no known runtime") + ".")
}

// Code returns why the runtime finds no kernel for a code, or nil.
func (j *Judge) Code(code tflite.Code) *finding.Finding {
	name, has := code.Name(), j.Versions(code)
	hasIt := func(r *runtimes.Runtime) bool { return r.Versions(code).Has(code.Version) }
	switch {
	case has.Has(code.Version), code.Op == tflite.Custom && slices.Contains(j.app.CustomOps, name), code.IsFlex() && j.app.Flex:
		return nil
	case code.IsFlex():
		return fault(FlexOp, finding.Load, name, "%s is a TensorFlow op, which needs the Flex delegate", name).hint("If the app links that delegate, pass --flex.")
	case code.Op == tflite.Custom:
		return fault(CustomOp, finding.Load, name, "%s is a custom op, which the app must register", name).hint("If it does, name the op with --custom-op.")
	case has.Max == 0:
		return fault(MissingOp, finding.Load, name, "%s is not in %s", name, j).where(fmt.Sprintf("Version %d is in", code.Version), hasIt)
	}
	f := fault(OpVersion, finding.Load, name, "%s has version %d, and %s has %s", name, code.Version, j, has)
	f.Subject = fmt.Sprint("version ", code.Version)
	return f.where(fmt.Sprintf("Version %d is in", code.Version), hasIt)
}

// Form returns what goes wrong once the runtime has found an operator's kernel, or nil.
func (j *Judge) Form(op *tflite.Operator) *finding.Finding {
	if op.Op == tflite.Custom || form.Structural[op.Op] {
		return nil
	}
	f := form.Of(op)
	key := f.Key()
	if _, known := j.byForm[key]; !known {
		j.byForm[key] = j.form(f)
	}
	return j.byForm[key]
}

func (j *Judge) form(f form.Form) *finding.Finding {
	verdict, witness := j.Judge(f)
	rule, what := KernelFails, "fails on "+j.String()
	switch verdict {
	case runtimes.Works:
		return nil
	case runtimes.FailsWithoutXNNPACK:
		what += " unless XNNPACK takes it"
	case runtimes.FailsOnNewest:
		what = "fails even on the newest runtime"
	case runtimes.Differs:
		rule, what = WrongValues, "gives wrong values on "+j.String()
	case runtimes.DiffersWithoutXNNPACK:
		rule, what = WrongValues, "gives wrong values on "+j.String()+" unless XNNPACK takes it"
	case runtimes.Unwitnessed:
		rule, what = Unwitnessed, "was never run on "+j.String()
	}
	found := fault(rule, finding.Run, string(f.Op), "%s of %s %s", f.Op, f, what).where("It was seen to work on", func(r *runtimes.Runtime) bool {
		verdict, _ := r.Judge(f)
		return verdict == runtimes.Works
	})
	if found.Subject = f.String(); witness != "" {
		found.Hint += " The witness is " + witness + "."
	} else if !f.Quantized() {
		found.Severity = finding.Warning
	}
	return found
}

// Attention holds the one behaviour that has no witness in the table. Whole attention layers
// have given wrong values in LiteRT 1.0.1 on some machines, and the operator at fault is not known.
func (j *Judge) Attention(g *tflite.Subgraph, op *tflite.Operator) *finding.Finding {
	if j.String() != "litert@1.0" || op.Op != "SOFTMAX" || len(op.Out) == 0 || op.Out[0].Type != tflite.Float32 ||
		!slices.ContainsFunc(g.Operators[slices.Index(g.Operators, op):], func(later *tflite.Operator) bool { return later.Op == "BATCH_MATMUL" }) {
		return nil
	}
	return fault(FloatAttention, finding.Run, string(op.Op), "%s is part of a float attention layer, which gives wrong values on %s on some machines", op.Op, j).
		hint("Use a newer runtime, or compare the outputs on the machine that will run it, with opcompat verify.")
}

// Tensor returns why the runtime refuses a tensor, used or not, or nil.
func (j *Judge) Tensor(t *tflite.Tensor) *finding.Finding {
	if !j.HasType(t.Type) {
		return fault(UnknownType, finding.Load, "", "%s does not know the dtype %s", j, t.TypeName()).
			where("It is in", func(r *runtimes.Runtime) bool { return r.HasType(t.Type) })
	}
	q := t.Quantization
	switch {
	case q == nil || len(q.Scale) == 0:
	case HasBiasAxis(t):
		return fault(BadScales, finding.Load, "", "a bias has its scales along axis %d, and has only axis 0", q.QuantizedDimension).
			hint("opcompat migrate --repair mends that.")
	case len(q.ZeroPoint) != len(q.Scale) && len(q.ZeroPoint) != 1:
		return fault(BadScales, finding.Load, "", "a tensor has %d scales and %d zero points", len(q.Scale), len(q.ZeroPoint)).hint("")
	case q.QuantizedDimension < 0 || t.Rank() > 0 && (int(q.QuantizedDimension) >= t.Rank() || len(q.Scale) > 1 && len(q.Scale) != int(t.Shape[q.QuantizedDimension])):
		return fault(BadScales, finding.Load, "", "a tensor of shape %v has %d scales along axis %d", t.Shape, len(q.Scale), q.QuantizedDimension).hint("")
	}
	return nil
}

// HasBiasAxis reports whether a vector's scales name an axis that it lacks, and fit the one that it has.
func HasBiasAxis(t *tflite.Tensor) bool {
	q := t.Quantization
	return t.Rank() == 1 && q != nil && q.QuantizedDimension > 0 && (len(q.Scale) == 1 || len(q.Scale) == int(t.Shape[0]))
}
