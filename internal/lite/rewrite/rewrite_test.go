package rewrite

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

func open(t testing.TB, name string) *tflite.Model {
	m, err := tflite.Open("../../../testdata/lite/" + name + ".tflite")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// holding returns a model with only this operator.
func holding(t testing.TB, op *tflite.Operator) *tflite.Model {
	m := open(t, "dense-int8")
	m.Codes, m.Subgraphs[0].Operators = []tflite.Code{op.Code}, []*tflite.Operator{op}
	return m
}

func runtime(t testing.TB, name string) *runtimes.Runtime {
	r, err := runtimes.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// migrated applies a plan, and returns the result as it is read back. That must be valid.
func migrated(t *testing.T, m *tflite.Model, target *runtimes.Runtime, plan *Plan) *tflite.Model {
	t.Helper()
	if !plan.Apply() {
		t.Fatalf("nothing was changed: %v", plan.Blockers)
	}
	var out bytes.Buffer
	encoded, err := m.Encode()
	if err == nil {
		err = encoded.Write(t.Context(), &out)
	}
	if err == nil {
		m, err = tflite.Read("result", &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	if findings := judge.New(target, judge.App{}).Model(m, 1); !finding.Valid(findings) {
		t.Fatalf("the result has %v", findings)
	}
	return m
}

func opsOf(m *tflite.Model) string {
	var names []string
	for _, op := range m.Subgraphs[0].Operators {
		names = append(names, op.Name())
	}
	return strings.Join(names, " ")
}

func TestDenseLayersKeepTheirWeights(t *testing.T) {
	for name, want := range map[string]string{
		"dense-dynamic": "FULLY_CONNECTED MUL ADD FULLY_CONNECTED",
		"dense-int8":    "QUANTIZE RESHAPE CONV_2D RESHAPE RESHAPE CONV_2D RESHAPE DEQUANTIZE",
	} {
		m, target := open(t, name), runtime(t, "lite@2.7")
		weights := m.Subgraphs[0].Operators[len(m.Subgraphs[0].Operators)/4].In[1]
		result := migrated(t, m, target, NewPlan(m, target, Options{}))
		if got := opsOf(result); got != want {
			t.Errorf("%s became %s", name, got)
		}
		same := slices.DeleteFunc(slices.Clone(result.Subgraphs[0].Tensors), func(x tensor) bool { return x.Data == nil || !bytes.Equal(x.Bytes(), weights.Bytes()) })
		if len(same) != 1 || same[0].Buffer != weights.Buffer {
			t.Errorf("%s has its weights in %d tensors", name, len(same))
		}
		if out := result.Signatures()[0].Outputs["output_0"]; out != result.Subgraphs[0].Outputs[0] || out.Dims()[0] != -1 || result.MinRuntime != "2.4.0" {
			t.Errorf("%s gives %v, and claims %s", name, out, result.MinRuntime)
		}
	}
}

func of(dtype tflite.Type, scales int, dims ...int32) tensor {
	x := (&builder{out: new(tflite.Tensor)}).plain(dtype, dims...)
	if scales > 0 {
		x.Quantization = &schema.QuantizationParametersT{Scale: slices.Repeat([]float32{0.5}, scales), ZeroPoint: make([]int64, scales)}
	}
	return x
}

func fixed(x tensor) tensor {
	x.Data = tflite.DataOf(make([]byte, x.Size()*max(1, x.Width())))
	return x
}

func ints(values ...int32) tensor { return (&builder{out: new(tflite.Tensor)}).ints(values...) }

func operator(op tflite.Op, version int, options any, out tensor, in ...tensor) *tflite.Operator {
	return &tflite.Operator{Code: tflite.Code{Op: op, Version: version}, Options: options, In: in, Out: []tensor{out}}
}

func TestEachRuleApplies(t *testing.T) {
	f32 := func(dims ...int32) tensor { return of(tflite.Float32, 0, dims...) }
	q8 := func(dims ...int32) tensor { return of(tflite.Int8, 1, dims...) }
	window := &schema.Conv2DOptionsT{StrideW: 1, StrideH: 1}
	for _, c := range []struct {
		rule         RuleID
		target, want string
		op           *tflite.Operator
	}{
		{"lite-channel-scales", "lite@2.14", "EMBEDDING_LOOKUP GATHER MUL", operator("EMBEDDING_LOOKUP", 4, nil, f32(2, 3), of(tflite.Int32, 0, 2), fixed(of(tflite.Int8, 4, 4, 3)))},
		{"lite-plain-constants", "lite@2.7", "PAD", operator("PAD", 1, nil, f32(2), f32(2), fixed(of(tflite.Int64, 0, 1, 2)))},
		{"lite-unfuse", "lite@2.7", "TRANSPOSE_CONV RELU6", operator("TRANSPOSE_CONV", 4, &schema.TransposeConvOptionsT{FusedActivationFunction: 3}, f32(1, 2, 2, 3), ints(1, 2, 2, 3), fixed(f32(3, 1, 1, 1)), f32(1, 2, 2, 1))},
		{"lite-split-groups", "lite@2.7", "SPLIT CONV_2D CONV_2D CONCATENATION", operator("CONV_2D", 6, window, f32(1, 2, 2, 6), f32(1, 2, 2, 4), fixed(f32(6, 1, 1, 2)), fixed(f32(6)))},
		{"lite-one-axis", "lite@2.14", "REVERSE_V2 REVERSE_V2", operator("REVERSE_V2", 1, nil, f32(2, 3), f32(2, 3), ints(0, 1))},
		{"lite-lower-rank", "lite@2.7", "RESHAPE TRANSPOSE RESHAPE", operator("TRANSPOSE", 6, nil, f32(2, 2, 2, 2, 2, 2), f32(2, 2, 2, 2, 2, 2), ints(0, 3, 4, 5, 1, 2))},
		{"lite-slice-by-gather", "lite@2.7", "SHAPE GATHER RANGE STRIDED_SLICE GATHER", operator("STRIDED_SLICE", 4, &schema.StridedSliceOptionsT{}, f32(1, 2, 2, 2, 2, 2), f32(2, 2, 2, 2, 2, 2), ints(0), ints(1), ints(1))},
		{"lite-through-float", "lite@2.14", "DEQUANTIZE DEQUANTIZE DIV MINIMUM MAXIMUM QUANTIZE", operator("DIV", 1, &schema.DivOptionsT{}, q8(3), q8(3), q8(3))},
		{"lite-wider-dtype", "lite@2.14", "CAST CAST ADD CAST", operator("ADD", 6, &schema.AddOptionsT{}, of(tflite.Float16, 0, 3), of(tflite.Float16, 0, 3), of(tflite.Float16, 0, 3))},
		{"lite-formula", "lite@2.7", "RELU MINIMUM", operator("RELU_0_TO_1", 1, nil, f32(3), f32(3))},
		{opVersion, "lite@2.7", "ADD", operator("ADD", 6, &schema.AddOptionsT{}, f32(3), f32(3), f32(3))},
	} {
		m, target := holding(t, c.op), runtime(t, c.target)
		plan := NewPlan(m, target, Options{})
		if got := opsOf(migrated(t, m, target, plan)); got != c.want || !maps.Equal(plan.Rewrites, map[RuleID]int{c.rule: 1}) {
			t.Errorf("%s: %s by %v", c.rule, got, plan.Rewrites)
		}
	}
}

func TestRefusals(t *testing.T) {
	f32, target := of(tflite.Float32, 0, 1, 2, 2, 3), runtime(t, "lite@2.14")
	hybrid := operator("TRANSPOSE_CONV", 3, &schema.TransposeConvOptionsT{}, f32, ints(1, 2, 2, 3), fixed(of(tflite.Int8, 3, 3, 1, 1, 3)), f32)
	sparse := operator("FULLY_CONNECTED", 8, &schema.FullyConnectedOptionsT{}, f32, f32, fixed(of(tflite.Float32, 0, 3, 3)))
	sparse.In[1].Sparsity = &schema.SparsityParametersT{}
	for accept, op := range map[string]*tflite.Operator{
		"lite-float-weights": hybrid, "lite-unwitnessed": sparse,
		"": operator("ADD", 99, &schema.AddOptionsT{}, f32, f32, f32), // Nobody knows what that version means.
	} {
		if plan := NewPlan(holding(t, op), target, Options{}); len(plan.Blockers) != 1 || plan.Blockers[0].Accept != accept || plan.Apply() {
			t.Errorf("%s: %v", op.Op, plan.Blockers)
		}
		plan := NewPlan(holding(t, op), target, Options{Accept: finding.Acceptance{accept}})
		if accept != "" && (plan.Blockers != nil || len(plan.Caveats) != 1 || plan.Caveats[0].ID != accept || plan.Caveats[0].Kind != finding.Accepted) {
			t.Errorf("%s: %v, %v", op.Op, plan.Blockers, plan.Caveats)
		}
	}
}

func TestBiasAxisNeedsRepair(t *testing.T) {
	m, target := open(t, "dense-int8"), runtime(t, "lite@2.14")
	m.Subgraphs[0].Operators[1].In[2].Quantization.QuantizedDimension = 3
	if plan := NewPlan(m, target, Options{}); !plan.NeedsRepair || plan.Blockers == nil {
		t.Errorf("got %+v", plan)
	}
	migrated(t, m, target, NewPlan(m, target, Options{Repair: true}))
}

// evaluate runs elementwise operators on one number for each input, in float32.
func evaluate(ops []*tflite.Operator, values map[tensor]float64) (result float64) {
	truth := map[bool]float64{true: 1}
	for _, op := range ops {
		var x [3]float64
		for i, in := range op.In {
			if x[i] = values[in]; in.Data != nil {
				x[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(in.Bytes())))
			}
		}
		a, b := x[0], x[1]
		result = float64(float32(map[tflite.Op]float64{
			"ADD": a + b, "SUB": a - b, "MUL": a * b, "DIV": a / b, "MINIMUM": min(a, b), "MAXIMUM": max(a, b), "ABS": math.Abs(a), "NEG": -a, "CAST": a,
			"EXP": math.Exp(a), "LOGISTIC": 1 / (1 + math.Exp(-a)), "LESS": truth[a < b], "GREATER": truth[a > b], "EQUAL": truth[a == b],
			"SELECT": x[2-int(truth[a == 1])], "SELECT_V2": x[2-int(truth[a == 1])],
		}[op.Op]))
		values[op.Out[0]] = result
	}
	return result
}

func TestFormulas(t *testing.T) {
	x, y, out := of(tflite.Float32, 0), of(tflite.Float32, 0), of(tflite.Float32, 0)
	erf := operator(tflite.Custom, 1, nil, out, x)
	erf.Custom = "FlexErf"
	points := []float64{0, math.Copysign(0, -1), 1e-3, -0.25, 0.5, 1, -1, 2.5, -4, 9, -3e4, math.Inf(1), math.NaN()}
	for op, want := range map[*tflite.Operator]func(x, y float64) float64{
		erf:                                  func(x, _ float64) float64 { return math.Erf(x) },
		operator("ATAN2", 1, nil, out, x, y): math.Atan2,
		operator("GELU", 1, nil, out, x):     func(x, _ float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 },
		operator("GELU", 1, &schema.GeluOptionsT{Approximate: true}, out, x): func(x, _ float64) float64 {
			return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
		},
	} {
		made := Rule{build: formula}.apply(op)
		for _, a := range points {
			for _, b := range points {
				got := evaluate(made, map[tensor]float64{x: a, y: b})
				if want := want(a, b); !(got == want || math.Abs(got-want) < 1e-6 || math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%s(%v, %v) is %v, not %v", op.Name(), a, b, got, want)
				}
			}
		}
	}
}

// A file can be well formed and have operators that make no sense.
func TestSenselessOperatorsDoNotPanic(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), open(t, "dense-int8")
	ops, target := runtime(t, "litert@2.4").Ops(), runtime(t, "lite@2.7")
	anyTensor := func() tensor {
		dims := make([]int32, random.IntN(8))
		for i := range dims {
			dims[i] = []int32{-1, 0, 1, 1, 2, 2, 2, 4}[random.IntN(8)]
		}
		x := of([]tflite.Type{tflite.Float32, tflite.Int8, tflite.Int32, tflite.Int64, tflite.Float16, schema.TensorTypeINT4}[random.IntN(6)], random.IntN(3), dims...)
		return []tensor{x, x, x, ints(0, 1), ints(-7), ints(5, 4, 3, 2, 1, 0), nil}[random.IntN(7)]
	}
	options := []any{nil, &schema.FullyConnectedOptionsT{KeepNumDims: true}, &schema.StridedSliceOptionsT{EllipsisMask: 1, NewAxisMask: 2}, &schema.AddOptionsT{FusedActivationFunction: -1}}
	for range 10000 {
		op := &tflite.Operator{Code: tflite.Code{Op: ops[random.IntN(len(ops))], Version: 1}, Options: options[random.IntN(len(options))]}
		for range random.IntN(5) {
			if op.In = append(op.In, anyTensor()); op.In[len(op.In)-1] != nil && op.In[len(op.In)-1].Data == nil && random.IntN(3) == 0 {
				fixed(op.In[len(op.In)-1])
			}
		}
		op.Out = slices.DeleteFunc([]tensor{anyTensor()}, func(x tensor) bool { return x == nil })
		m.Subgraphs[0].Operators = []*tflite.Operator{op}
		for _, r := range rules {
			r.apply(op)
		}
		judge.New(target, judge.App{}).Model(m, 1)
	}
}

// FuzzMigrate holds that a plan which is carried out gives a valid model.
func FuzzMigrate(f *testing.F) {
	for _, name := range []string{"dense-dynamic", "dense-int8"} {
		data, err := os.ReadFile("../../../testdata/lite/" + name + ".tflite")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := tflite.Read("m", bytes.NewReader(data))
		if err != nil {
			return
		}
		target := runtime(t, "lite@2.7")
		plan := NewPlan(m, target, Options{Repair: true})
		if _, err := m.Encode(); err == nil && plan.Blockers == nil && len(plan.Rewrites) > 0 {
			migrated(t, m, target, plan)
		}
	})
}
