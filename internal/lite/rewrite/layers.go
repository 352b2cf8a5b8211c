package rewrite

import (
	"io"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

// channelScales rests on a channel's scale being a factor of all that the channel gives.
func channelScales(b *builder) {
	at := map[tflite.Op]int{"FULLY_CONNECTED": 1, "EMBEDDING_LOOKUP": 1, "DEQUANTIZE": 0}
	i, known := at[b.op.Op]
	need(known && b.out.Type == tflite.Float32)
	weights := b.in(i)
	scales := weights.Scales()
	need(len(scales) > 1 && !slices.ContainsFunc(weights.Quantization.ZeroPoint, func(zero int64) bool { return zero != 0 }))
	axis := axisOf(int64(weights.Quantization.QuantizedDimension), weights.Rank())
	need(axis == 0 || b.op.Op == "DEQUANTIZE")
	along := append([]int32{int32(len(scales))}, slices.Repeat([]int32{1}, weights.Rank()-1-axis)...)

	op, raw := b.again(), b.as(tflite.Float32, b.out)
	op.In[i], op.Out[0] = b.view(weights, weights.Shape...), raw
	op.In[i].Quantization = &schema.QuantizationParametersT{Scale: []float32{1}, ZeroPoint: []int64{0}}
	switch factors := constant(b, tflite.Float32, scales, along...); op.Op {
	case "DEQUANTIZE":
		b.finish(b.each("MUL", raw, factors))
	case "EMBEDDING_LOOKUP":
		along[0] = -1
		if b.in(0).Rank() == 1 {
			along[0] = b.in(0).Dims()[0]
		}
		b.finish(b.each("MUL", raw, b.emit("GATHER", &schema.GatherOptionsT{}, b.plain(tflite.Float32, along...), factors, b.in(0))))
	default:
		options := optionsOf[schema.FullyConnectedOptionsT](b)
		activation := options.FusedActivationFunction
		need(activation <= schema.ActivationFunctionTypeRELU6)
		options.FusedActivationFunction, op.Options, op.In = 0, &options, []tensor{op.In[0], op.In[1], nil}
		factors.Shape = factors.Shape[:1]
		if bias := b.op.Input(2); bias != nil {
			b.emit("ADD", &schema.AddOptionsT{FusedActivationFunction: activation}, b.out, b.each("MUL", raw, factors), bias)
		} else {
			b.emit("MUL", &schema.MulOptionsT{FusedActivationFunction: activation}, b.out, raw, factors)
		}
	}
}

func denseAsConvolution(b *builder) {
	need(b.op.Op == "FULLY_CONNECTED")
	x, weights, options := b.in(0), b.in(1), optionsOf[schema.FullyConnectedOptionsT](b)
	need(len(x.Scales()) == 1 && len(weights.Scales()) > 1 && weights.Rank() == 2 && weights.Quantization.QuantizedDimension == 0 &&
		options.WeightsFormat == 0 && len(options.QuantSpec) == 0)
	units, depth := weights.Shape[0], weights.Shape[1]
	convolve := func(image tensor) tensor {
		return b.emit("CONV_2D", &schema.Conv2DOptionsT{
			Padding: valid, StrideW: 1, StrideH: 1, DilationWFactor: 1, DilationHFactor: 1,
			FusedActivationFunction: options.FusedActivationFunction, QuantizedBiasType: options.QuantizedBiasType,
		}, b.like(b.out, append(image.Dims()[:3], units)...), image, b.view(weights, units, 1, 1, depth), b.op.Input(2))
	}
	dims := []int32{-1, units}
	if options.KeepNumDims {
		need(x.Rank() > 0)
		dims = append(resizable(x)[:x.Rank()-1], units)
	}
	switch unknown := len(dims) - len(slices.DeleteFunc(slices.Clone(dims), func(n int32) bool { return n < 0 })); {
	case len(dims) == 4:
		b.finish(convolve(x))
	case len(dims) == 3 && (unknown > 1 || dims[0] > 0): // No RESHAPE could tell the batch from the length.
		b.emit("SQUEEZE", &schema.SqueezeOptionsT{SqueezeDims: []int32{1}}, b.out, convolve(b.expand(x, 1)))
	default:
		b.finish(b.reshape(convolve(b.reshape(x, -1, 1, 1, depth)), dims...))
	}
}

const valid = 1 // the schema's Padding

func plainConstants(b *builder) {
	op := b.again()
	biasAt, hasBias := form.BiasAt[op.Op]
	for i, t := range op.In {
		switch {
		case t == nil || t.Data == nil:
		case t.Type == schema.TensorTypeINT4 && (hasBias || b.out.Type == tflite.Float32):
			op.In[i] = b.unpacked(t)
		case t.Type == tflite.Int64 && form.IsParam(op.Op, i) && op.Op != "TRANSPOSE": // That one reads them as int32.
			narrow := make([]int32, t.Size())
			for j, value := range intsOf(t) {
				need(value >= math.MinInt32 && value <= math.MaxInt32)
				narrow[j] = int32(value)
			}
			op.In[i] = constant(b, tflite.Int32, narrow, t.Shape...)
		case hasBias && i == biasAt && t.Type == tflite.Int32 && b.out.Type == tflite.Int16:
			op.In[i] = constant(b, tflite.Int64, intsOf(t), t.Shape...)
			op.In[i].Quantization = t.Quantization
		}
	}
	if hasBias && op.Input(biasAt) == nil && len(op.In) >= biasAt && (op.Op == "CONV_2D" || op.Op == "FULLY_CONNECTED") {
		op.In = append(op.In[:biasAt], b.zeroBias(b.in(0), b.in(1)))
	}
	need(!slices.Equal(op.In, b.op.In))
	if biasType := op.Option("QuantizedBiasType"); biasType.IsValid() {
		biasType.SetInt(0)
	}
}

// unpacked returns int4 values, which lie two to a byte with the low half first, as int8.
func (b *builder) unpacked(t tensor) tensor {
	need(t.Data.Size() == (t.Size()+1)/2)
	packed, values := t.Bytes(), make([]int8, t.Size())
	for i := range values {
		values[i] = int8(packed[i/2]<<(4-i%2*4)) >> 4
	}
	wide := constant(b, tflite.Int8, values, t.Shape...)
	wide.Quantization = t.Quantization
	return wide
}

func (b *builder) zeroBias(x, weights tensor) tensor {
	need(weights.Rank() > 0 && weights.Shape[0] < 1<<24)
	n := weights.Shape[0]
	if x.Type == tflite.Float32 {
		return constant(b, tflite.Float32, make([]float32, n), n)
	}
	need(len(x.Scales()) == 1)
	bias := constant(b, tflite.Int32, make([]int32, n), n)
	if x.Type == tflite.Int16 {
		bias = constant(b, tflite.Int64, make([]int64, n), n)
	}
	bias.Quantization = &schema.QuantizationParametersT{ZeroPoint: make([]int64, len(weights.Scales()))}
	for _, scale := range weights.Scales() {
		bias.Quantization.Scale = append(bias.Quantization.Scale, scale*x.Scales()[0])
	}
	return bias
}

func unfuse(b *builder) {
	op := b.again()
	inner := b.like(b.out, b.out.Dims()...)
	op.Out[0] = inner
	// The kernels of the others take the option, and ignore it.
	applies := form.BiasAt[op.Op] > 0 && op.Op != "CONV_3D_TRANSPOSE" || form.Broadcasting[op.Op]
	if option := op.Option("FusedActivationFunction"); applies && option.IsValid() && option.Int() != 0 {
		activation := schema.ActivationFunctionType(option.Int())
		option.SetInt(0)
		b.finish(b.activate(inner, activation))
		return
	}
	need(op.Op == "TRANSPOSE_CONV" && inner.Type == tflite.Float32)
	bias := b.in(3)
	op.In = op.In[:3]
	b.finish(b.each("ADD", inner, bias))
}

func splitGroups(b *builder) {
	// A hybrid kernel would quantize each part of the input on its own.
	need(b.op.Op == "CONV_2D" && !form.IsHybrid(b.op))
	x, weights := b.in(0), b.in(1)
	need(x.Rank() == 4 && weights.Rank() == 4 && b.out.Rank() == 4 && weights.Shape[3] > 0 && weights.Type != schema.TensorTypeINT4)
	groups := x.Dims()[3] / weights.Shape[3]
	need(groups > 1 && groups <= 1024 && weights.Shape[0]%groups == 0)
	split := &tflite.Operator{Code: tflite.Code{Op: "SPLIT"}, In: []tensor{b.index(3), x}, Options: &schema.SplitOptionsT{NumSplits: groups}}
	b.made = append(b.made, split)
	var results []tensor
	for g := range groups {
		op := b.again()
		op.In[0], op.In[1] = b.like(x, append(x.Dims()[:3], weights.Shape[3])...), b.part(weights, g, groups)
		if bias := op.Input(2); bias != nil {
			op.In[2] = b.part(bias, g, groups)
		}
		op.Out[0] = b.like(b.out, append(b.out.Dims()[:3], weights.Shape[0]/groups)...)
		split.Out, results = append(split.Out, op.In[0]), append(results, op.Out[0])
	}
	b.emit("CONCATENATION", &schema.ConcatenationOptionsT{Axis: 3}, b.out, results...)
}

// part returns one of n equal parts of a constant, along its first axis.
func (b *builder) part(t tensor, i, n int32) tensor {
	need(t.Rank() > 0 && t.Shape[0]%n == 0)
	rows := t.Shape[0] / n
	part := b.view(t, append([]int32{rows}, t.Shape[1:]...)...)
	size := t.Size() * t.Width() / int64(n)
	part.Data = io.NewSectionReader(t.Data, int64(i)*size, size)
	if q := t.Quantization; len(t.Scales()) > 1 {
		need(len(q.Scale) == int(t.Shape[0]) && (q.QuantizedDimension == 0 || t.Rank() == 1))
		part.Quantization = &schema.QuantizationParametersT{Scale: q.Scale[i*rows:][:rows], ZeroPoint: q.ZeroPoint[i*rows:][:rows]}
	}
	return part
}
