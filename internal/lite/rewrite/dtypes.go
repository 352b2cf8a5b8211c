package rewrite

import (
	"slices"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

var (
	// moving has the ops that only pick and place elements, and never look at a scale.
	moving = form.SetOf(`RESHAPE EXPAND_DIMS SQUEEZE PACK UNPACK FILL BROADCAST_TO SLICE STRIDED_SLICE TRANSPOSE TILE SPLIT SPLIT_V REVERSE_V2
		REVERSE_SEQUENCE GATHER GATHER_ND PAD PADV2 MIRROR_PAD DYNAMIC_UPDATE_SLICE SELECT SELECT_V2 SPACE_TO_DEPTH DEPTH_TO_SPACE
		SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND RESIZE_NEAREST_NEIGHBOR CONCATENATION`)
	// ordering has those whose result follows from the order of the elements.
	ordering = form.SetOf("MAXIMUM MINIMUM REDUCE_MAX REDUCE_MIN MAX_POOL_2D TOPK_V2 ARG_MAX ARG_MIN EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
	// arithmetic has those whose quantized kernels compute on the numbers that the integers stand for.
	arithmetic = form.SetOf(`ADD SUB MUL DIV SQUARED_DIFFERENCE ABS EXP LOG SQRT RSQRT SIN COS GELU ELU HARD_SWISH LOGISTIC TANH SOFTMAX LOG_SOFTMAX RELU RELU6
		RELU_N1_TO_1 RELU_0_TO_1 LEAKY_RELU PRELU SUM MEAN L2_NORMALIZATION CONCATENATION FULLY_CONNECTED CONV_2D DEPTHWISE_CONV_2D
		TRANSPOSE_CONV BATCH_MATMUL EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL ARG_MAX ARG_MIN`)
	unbounded = form.SetOf("DIV EXP LOG RSQRT")
	// sameScale has the others that do so if all their tensors have one scale.
	sameScale = form.SetOf("AVERAGE_POOL_2D RESIZE_BILINEAR")
	// wrapping has the ops whose integer result, cut to fewer bits, is that of the narrower dtype.
	wrapping = form.SetOf("NEG ABS FLOOR_DIV FLOOR_MOD ZEROS_LIKE")
)

func throughFloat(b *builder) {
	data := form.Data(b.op)
	need(len(data) > 0 && !form.IsHybrid(b.op) && len(data[0].Scales()) > 0)
	if b.op.Op == "QUANTIZE" {
		b.emit("QUANTIZE", nil, b.out, b.dequantized(data[0]))
		return
	}
	// In these forms the newest kernels do not compute on the real numbers either.
	traits := form.Of(b.op).Traits
	need(!slices.Contains(traits, form.TinyOutputScale) && !slices.Contains(traits, form.ScaleAboveOne))
	need(data[0].Type != tflite.Int16 || b.op.Op != "PRELU" && !form.Comparisons[b.op.Op])
	need(b.op.Op != "BATCH_MATMUL" || len(b.in(1).Scales()) == 1)
	convert := b.dequantized
	if form.Comparisons[b.op.Op] { // Their kernels compare in steps of 1/256.
		convert = func(t tensor) tensor { return b.each("ROUND", b.with("MUL", b.dequantized(t), 256)) }
	}
	if op := b.op.Op; !arithmetic[op] {
		need(moving[op] || ordering[op] || sameScale[op])
		for _, t := range append(data, b.out) {
			need(slices.Equal(t.Scales(), data[0].Scales()) && slices.Equal(t.Quantization.ZeroPoint, data[0].Quantization.ZeroPoint))
		}
	}
	b.between(convert, func(out tensor) (tflite.Op, tflite.Type) {
		if len(out.Scales()) == 0 {
			need(out.Type != data[0].Type)
			return "", 0
		}
		return "QUANTIZE", tflite.Float32
	})
}

func floatWeights(b *builder) {
	need(form.IsHybrid(b.op) && (form.BiasAt[b.op.Op] > 0 || b.op.Op == "BATCH_MATMUL"))
	b.between(func(t tensor) tensor {
		if t.Type == tflite.Float32 {
			return t
		}
		need(t.Type != tflite.Uint8) // Old converters wrote int8 weights under that name.
		return b.dequantized(t)
	}, func(tensor) (tflite.Op, tflite.Type) { return "", 0 })
}

// between runs the operator on converted data. For each output, back names the op
// that converts to it and the dtype from which it does, or gives "" to leave it.
func (b *builder) between(convert func(tensor) tensor, back func(tensor) (tflite.Op, tflite.Type)) {
	in := slices.Clone(b.op.In)
	for i, t := range in {
		if t != nil && !form.IsParam(b.op.Op, i) {
			in[i] = convert(t)
		}
	}
	op := b.again()
	if op.In = in; op.Option("QuantizedBiasType").IsValid() {
		op.Option("QuantizedBiasType").SetInt(0)
	}
	for i, out := range b.op.Out {
		if name, dtype := back(out); name != "" {
			op.Out[i] = b.as(dtype, out)
			b.emit(name, nil, out, b.bounded(op.Out[i], out))
		}
	}
}

// bounded keeps a result that can be huge within its output's range, as QUANTIZE wraps what is past 2^31 steps.
func (b *builder) bounded(x, out tensor) tensor {
	if len(out.Scales()) == 0 || !unbounded[b.op.Op] {
		return x
	}
	limit := float64(out.Scales()[0]) * (1 << 17)
	return b.with("MAXIMUM", b.with("MINIMUM", x, limit), -limit)
}

// dequantized leaves weights as they are in the file. An interpreter converts them once.
func (b *builder) dequantized(t tensor) tensor {
	scales := t.Scales()
	if need(len(scales) > 0); t.Type != tflite.Int32 && t.Type != tflite.Int64 {
		return b.emit("DEQUANTIZE", nil, b.as(tflite.Float32, t), t)
	}
	var bias []float32
	for i, value := range intsOf(t) {
		bias = append(bias, float32(float64(value)*float64(scales[i%len(scales)])))
	}
	need(t.Rank() == 1)
	return constant(b, tflite.Float32, bias, t.Shape...)
}

func widerType(b *builder) {
	data, op := form.Data(b.op), b.op.Op
	need(len(data) > 0 && !form.Of(b.op).Quantized())
	narrow, wide := data[0].Type, tflite.Int32
	switch {
	case op == "CAST":
		b.castInSteps(data[0])
		return
	case narrow == tflite.Float16:
		need(moving[op] || ordering[op] || arithmetic[op] || wrapping[op] || form.Broadcasting[op])
		need(op != "MUL") // Where a product overflows, its float16 kernel gives another value than a CAST does.
		wide = tflite.Float32
	case narrow == tflite.Bool:
		need(moving[op] || ordering[op])
	default:
		// But for that one, a comparison of narrow integers goes by their scale, which is 0 here.
		need(!form.Comparisons[op] || op == "EQUAL" && narrow == tflite.Int16)
		need(slices.Contains([]tflite.Type{tflite.Int8, tflite.Uint8, tflite.Int16, schema.TensorTypeUINT16}, narrow) && (moving[op] || ordering[op] || wrapping[op]))
	}
	b.between(func(t tensor) tensor {
		need(t.Type == narrow)
		return b.cast(t, wide)
	}, func(out tensor) (tflite.Op, tflite.Type) {
		if out.Type != narrow || form.Comparisons[op] {
			return "", 0
		}
		return "CAST", wide
	})
}

// castInSteps uses the kernels for quantization, which know dtypes that the oldest CAST does not.
func (b *builder) castInSteps(x tensor) {
	unit := &schema.QuantizationParametersT{Scale: []float32{1}, ZeroPoint: []int64{0}}
	switch {
	case x.Type == tflite.Float16:
		b.finish(b.cast(b.emit("DEQUANTIZE", nil, b.as(tflite.Float32, x), x), b.out.Type))
	case x.Type == tflite.Int8:
		var scaled tensor
		if x.Data != nil {
			scaled = b.view(x, x.Shape...)
		} else {
			scaled = b.sameValues(x)
		}
		scaled.Quantization = unit
		wide := b.dequantized(scaled)
		if b.out.Type != tflite.Float32 && b.out.Type != tflite.Float16 {
			wide = b.cast(wide, tflite.Int32) // From there a negative number wraps.
		}
		b.finish(b.cast(wide, b.out.Type))
	case b.out.Type == tflite.Int8:
		wrapped := b.with("SUB", b.with("FLOOR_MOD", b.with("ADD", b.with("FLOOR_MOD", b.cast(x, tflite.Int32), 256), 128), 256), 128)
		scaled := b.as(tflite.Int8, x)
		scaled.Quantization = unit
		b.finish(b.sameValues(b.emit("QUANTIZE", nil, scaled, b.cast(wrapped, tflite.Float32))))
	default:
		need(false)
	}
}

// sameValues returns a copy, to which the caller can give another scale.
func (b *builder) sameValues(x tensor) tensor {
	shape := b.emit("SHAPE", &schema.ShapeOptionsT{OutType: tflite.Int32}, b.plain(tflite.Int32, int32(x.Rank())), x)
	return b.emit("RESHAPE", nil, b.as(x.Type, x), x, shape)
}
