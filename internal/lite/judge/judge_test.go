package judge_test

import (
	"slices"
	"testing"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

func TestFindings(t *testing.T) {
	type edit = func(m *tflite.Model, ops []*tflite.Operator)
	custom := func(name string) edit {
		return func(_ *tflite.Model, ops []*tflite.Operator) {
			ops[0].Code = tflite.Code{Op: tflite.Custom, Custom: name, Version: 1}
		}
	}
	attention := func(m *tflite.Model, ops []*tflite.Operator) {
		x, y := ops[0].In[0], ops[3].Out[0]
		m.Subgraphs[0].Operators = []*tflite.Operator{
			{Code: tflite.Code{Op: "SOFTMAX", Version: 1}, In: []*tflite.Tensor{x}, Out: []*tflite.Tensor{y}},
			{Code: tflite.Code{Op: "BATCH_MATMUL", Version: 1}, In: []*tflite.Tensor{y, x}, Out: []*tflite.Tensor{y}},
		}
	}
	for name, c := range map[string]struct {
		runtime string
		app     judge.App
		edit    edit
		want    finding.RuleID
		valid   bool
	}{
		"untouched":            {runtime: "lite@2.10", edit: func(*tflite.Model, []*tflite.Operator) {}, valid: true},
		"custom":               {runtime: "lite@2.10", app: judge.App{CustomOps: []string{"Other"}, Flex: true}, edit: custom("Mine"), want: judge.CustomOp},
		"registered":           {runtime: "lite@2.10", app: judge.App{CustomOps: []string{"Mine"}}, edit: custom("Mine"), valid: true},
		"the runtime's own":    {runtime: "lite@2.10", edit: custom("TFLite_Detection_PostProcess"), valid: true},
		"flex":                 {runtime: "lite@2.10", edit: custom("FlexErf"), want: judge.FlexOp},
		"linked":               {runtime: "lite@2.10", app: judge.App{Flex: true}, edit: custom("FlexErf"), valid: true},
		"attention":            {runtime: "litert@1.0", edit: attention, want: judge.FloatAttention},
		"attention, elsewhere": {runtime: "litert@1.1", edit: attention, valid: true},
		"unused code": {runtime: "lite@2.10", want: judge.MissingOp, edit: func(m *tflite.Model, _ []*tflite.Operator) {
			m.Codes = append(m.Codes, tflite.Code{Op: "BITCAST", Version: 1})
		}},
		"offsets": {runtime: "lite@2.13", want: judge.BufferOffsets, edit: func(m *tflite.Model, _ []*tflite.Operator) { m.ByOffset = true }},
		"unused dtype": {runtime: "lite@2.10", want: judge.UnknownType, edit: func(m *tflite.Model, _ []*tflite.Operator) {
			m.Subgraphs[0].Tensors = append(m.Subgraphs[0].Tensors, &tflite.Tensor{TensorT: schema.TensorT{Type: schema.TensorTypeBFLOAT16}})
		}},
		"too few scales": {runtime: "lite@2.10", want: judge.BadScales, edit: func(_ *tflite.Model, ops []*tflite.Operator) { ops[1].In[1].Shape[0]++ }},
		"blockwise": {runtime: "litert@2.4", want: judge.Unwitnessed, edit: func(_ *tflite.Model, ops []*tflite.Operator) {
			ops[1].In[1].Quantization.Details = &schema.QuantizationDetailsT{}
		}},
		"unwitnessed, not quantized": {runtime: "lite@2.10", want: judge.Unwitnessed, valid: true, edit: func(_ *tflite.Model, ops []*tflite.Operator) {
			ops[0].Op, ops[0].Out = "SKIP_GRAM", ops[0].In
		}},
	} {
		m, err := tflite.Open("../../../testdata/lite/dense-int8.tflite")
		if err != nil {
			t.Fatal(err)
		}
		r, err := runtimes.Find(c.runtime)
		if err != nil {
			t.Fatal(err)
		}
		c.edit(m, m.Subgraphs[0].Operators)
		findings := judge.New(r, c.app).Model(m, 1)
		if finding.Valid(findings) != c.valid || (findings == nil) != (c.want == "") || slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule != c.want }) || m.Close() != nil {
			t.Errorf("%s: %v", name, findings)
		}
	}
}
