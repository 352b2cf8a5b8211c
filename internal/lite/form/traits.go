package form

import (
	"fmt"
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// Trait is something about an operator for which kernels have code of their own.
// Most are named after an option. After a change here, run the sweep again.
type Trait string

// The traits that other packages name.
const (
	Broadcast Trait = "broadcast"
	Sparse    Trait = "sparse"
	External  Trait = "external-buffer"
	// At these scales a kernel's fixed-point numbers overflow.
	ScaleAboveOne   Trait = "scale-above-1"
	TinyOutputScale Trait = "tiny-output-scale"
)

type traitList []Trait

func (l *traitList) add(holds bool, trait Trait) {
	if holds {
		*l = append(*l, trait)
	}
}

func traits(op *tflite.Operator) []Trait {
	var l traitList
	data := Data(op)
	if len(op.Out) > 0 {
		l.ofShapes(op, data)
		l.ofScales(op, data)
	}
	l.ofInputs(op)
	if op.Options != nil {
		l.ofOptions(op)
	}
	return l
}

// Rank returns the highest rank of an operator's data and outputs.
func Rank(op *tflite.Operator) (rank int) {
	for _, t := range slices.Concat(Data(op), op.Out) {
		rank = max(rank, t.Rank())
	}
	if options, ok := op.Options.(*schema.StridedSliceOptionsT); ok && op.Input(0) != nil { // Its kernel adds the new axes first.
		rank = max(rank, op.In[0].Rank()+bits.OnesCount32(uint32(options.NewAxisMask)))
	}
	return rank
}

func (l *traitList) ofShapes(op *tflite.Operator, data []*tflite.Tensor) {
	if rank := Rank(op); rank == 0 || rank > 4 {
		l.add(true, Trait(fmt.Sprint("rank-", min(rank, 7))))
	}
	for _, t := range op.In {
		if t != nil && op.In[0] != nil && (Broadcasting[op.Op] || op.Op == "SELECT") {
			// Sizes that are not known may turn out to differ, but then the shapes of the example do too.
			l.add(!slices.Equal(t.Shape, op.In[0].Shape), Broadcast)
		}
	}
	if len(data) < 2 {
		return
	}
	a, b := data[0].Shape, data[1].Shape
	switch op.Op {
	case "BATCH_MATMUL":
		l.add(!slices.Equal(a[:max(0, len(a)-2)], b[:max(0, len(b)-2)]), Broadcast)
		l.add(data[1].Data != nil, "constant-weights")
		l.add(data[0] == data[1], "same-inputs")
	case "PRELU":
		l.add(!slices.Equal(a, op.Out[0].Shape), "input-grows")
	case "CONV_2D":
		l.add(len(a) == 4 && len(b) == 4 && a[3] != b[3] && data[0].Dims()[3] > 0, "groups")
	}
}

func (l *traitList) ofScales(op *tflite.Operator, data []*tflite.Tensor) {
	out := op.Out[0]
	for _, t := range data {
		if len(t.Scales()) == 0 {
			continue
		}
		q := t.Quantization
		l.add(len(q.ZeroPoint) != len(q.Scale), "shared-zero-point")
		l.add(Comparisons[op.Op] && q.Scale[0] >= 1, ScaleAboveOne)
		if other := op.Input(1).Scales(); op.Op == "MUL" && t == op.In[0] && len(other) > 0 && len(out.Scales()) > 0 {
			l.add(q.Scale[0]*other[0] > 2*out.Scales()[0], TinyOutputScale)
		}
		l.add((op.Op == "ADD" || op.Op == "SUB") && len(out.Scales()) > 0 && q.Scale[0] > 1000*out.Scales()[0], TinyOutputScale)
		l.add(mayRescale[op.Op] && len(out.Scales()) > 0 && (q.Scale[0] != out.Scales()[0] || !slices.Equal(q.ZeroPoint, out.Quantization.ZeroPoint)), "rescale")
	}
}

func (l *traitList) ofInputs(op *tflite.Operator) {
	for i, t := range op.In {
		if t == nil {
			// The gates, peepholes, projection and normalization of an LSTM.
			l.add(strings.HasSuffix(string(op.Op), "LSTM") && slices.Contains([]int{1, 9, 16, 20}, i), Trait(fmt.Sprint("no-input-", i)))
			continue
		}
		l.add(t.Sparsity != nil, Sparse)
		l.add(t.ExternalBuffer != 0, External)
		if IsParam(op.Op, i) && t.Type != tflite.Bool && t.Type != schema.TensorTypeRESOURCE {
			l.add(t.Data == nil && t.Size() > 0, "computed-params")
			l.add(t.Type != tflite.Int32, Trait(t.TypeName()+"-params"))
		}
	}
	if at, has := BiasAt[op.Op]; has {
		l.add(op.Input(at) == nil, "no-bias")
		l.add(op.Input(1) != nil && op.In[1].Data == nil && op.In[1].Type != tflite.Float32, "computed-weights")
	}
	if axes := op.Input(1); axes != nil {
		l.add(op.Op == "REVERSE_V2" && axes.Size() > 1, "several-axes")
		l.add(Reductions[op.Op] && axes.Size() == 0, "no-axes")
		if op.Op == "TRANSPOSE" {
			order, _ := axes.Ints()
			l.add(slices.ContainsFunc(order, func(axis int64) bool { return axis < 0 }), "negative-axes")
		}
	}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// ofOptions makes a trait of every switch that is on, so that one which the schema
// gains is not passed before a witness has it.
func (l *traitList) ofOptions(op *tflite.Operator) {
	options := reflect.ValueOf(op.Options).Elem()
	for i := range options.NumField() {
		name, value := options.Type().Field(i).Name, options.Field(i)
		on := false
		switch name {
		case "FusedActivationFunction":
			activation := schema.ActivationFunctionType(value.Int())
			l.add(activation > schema.ActivationFunctionTypeRELU6, Trait(strings.ToLower(activation.String())))
			l.add(activation > 0 && activation <= schema.ActivationFunctionTypeRELU6, "activation")
		case "DilationDFactor", "DilationHFactor", "DilationWFactor":
			l.add(value.Int() > 1, "dilation")
		case "AsymmetricQuantizeInputs":
			on = value.Bool() && IsHybrid(op)
		case "PotScaleInt16":
			on = value.Bool() && op.Input(0) != nil && op.In[0].Type == tflite.Int16 && len(op.In[0].Scales()) > 0
		case "BatchDims", "EllipsisMask", "NewAxisMask", "WeightsFormat", "KernelType":
			on = value.Int() != 0
		case "QuantSpec":
			on = value.Len() > 0
		case "KeepDims", "ValidateIndices", "Exclusive", "Reverse": // The witnesses of a form have both values.
		default:
			on = value.Kind() == reflect.Bool && value.Bool()
		}
		if on {
			l.add(true, Trait(strings.ToLower(wordStart.ReplaceAllString(name, "-$0"))))
		}
	}
}
