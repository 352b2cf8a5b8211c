package rewrite

import (
	"fmt"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

type tensor = *tflite.Tensor

// builder collects what replaces one operator. The last of it must write to the
// operator's own outputs, so that no tensor's index moves.
type builder struct {
	op *tflite.Operator
	// out is the operator's first output.
	out   tensor
	made  []*tflite.Operator
	named int
}

// declined is the panic with which a rule gives up, from however deep.
type declined struct{}

func need(holds bool) {
	if !holds {
		panic(declined{})
	}
}

// in returns an input that must be there.
func (b *builder) in(i int) tensor {
	need(b.op.Input(i) != nil)
	return b.op.In[i]
}

// optionsOf returns a copy of the operator's options, which must be of this type if it has any.
func optionsOf[T any](b *builder) T {
	options, ok := b.op.Options.(*T)
	if need(ok || b.op.Options == nil); !ok {
		options = new(T)
	}
	return *options
}

// emit adds an operator, and returns its output.
func (b *builder) emit(op tflite.Op, options any, out tensor, in ...tensor) tensor {
	b.made = append(b.made, &tflite.Operator{Code: tflite.Code{Op: op}, In: in, Out: []tensor{out}, Options: options})
	return out
}

// again adds a copy of the operator, for the rule to change.
func (b *builder) again() *tflite.Operator {
	op := b.op.Clone()
	op.Version, b.made = 0, append(b.made, op)
	return op
}

// finish makes the last operator, which wrote to a tensor, write to the output instead.
func (b *builder) finish(result tensor) {
	need(len(b.made) > 0 && b.made[len(b.made)-1].Out[0] == result)
	b.made[len(b.made)-1].Out[0] = b.out
}

// plain returns a new tensor that is not quantized. A size of -1 is not known.
func (b *builder) plain(dtype tflite.Type, dims ...int32) tensor {
	b.named++
	t := &tflite.Tensor{TensorT: schema.TensorT{Name: fmt.Sprint(b.out.Label(), "/", b.named), Type: dtype, Shape: append([]int32{}, dims...), HasRank: true}}
	for i, n := range dims {
		if n < 0 {
			t.Shape[i], t.ShapeSignature = 1, slices.Clone(dims)
		}
	}
	return t
}

// like returns a new tensor with the dtype and the scale of another.
func (b *builder) like(other tensor, dims ...int32) tensor {
	t := b.plain(other.Type, dims...)
	t.Quantization = other.Quantization
	return t
}

// as returns a new tensor with the shape of another.
func (b *builder) as(dtype tflite.Type, other tensor) tensor {
	t := b.plain(dtype, other.Dims()...)
	t.HasRank = other.HasRank
	return t
}

// view returns a constant's bytes under another shape.
func (b *builder) view(constant tensor, dims ...int32) tensor {
	need(constant.Data != nil)
	t := b.like(constant, dims...)
	t.Data, t.Buffer = constant.Data, constant.Buffer
	return t
}

func constant[T int8 | int32 | int64 | float32](b *builder, dtype tflite.Type, values []T, dims ...int32) tensor {
	t := b.plain(dtype, dims...)
	if len(values) > 0 {
		t.Data = tflite.DataOf(values)
	}
	return t
}

func (b *builder) ints(values ...int32) tensor {
	return constant(b, tflite.Int32, values, int32(len(values)))
}

func (b *builder) index(value int) tensor { return constant(b, tflite.Int32, []int32{int32(value)}) }

// number returns a scalar constant.
func (b *builder) number(dtype tflite.Type, value float64) tensor {
	switch dtype {
	case tflite.Int32:
		return b.index(int(value))
	case tflite.Int64:
		return constant(b, dtype, []int64{int64(value)})
	}
	need(dtype == tflite.Float32)
	return constant(b, dtype, []float32{float32(value)})
}

func intsOf(t tensor) []int64 {
	values, ok := t.Ints()
	need(ok)
	return values
}

// axisOf returns an axis as a number from 0.
func axisOf(axis int64, rank int) int {
	need(axis >= -int64(rank) && axis < int64(rank))
	return (int(axis) + rank) % rank
}

// resizable returns a tensor's sizes. An app may resize a batch that the file
// gives as fixed, so the first is taken as unknown unless another one is.
func resizable(t tensor) []int32 {
	dims := t.Dims()
	if len(dims) > 0 && t.Data == nil && slices.Min(dims) > 0 {
		dims[0] = -1
	}
	return dims
}

// product returns the number of elements, or -1 if that is not known.
func product(dims []int32) int32 {
	n := int64(1)
	for _, d := range dims {
		if d < 0 {
			return -1
		}
		n *= int64(d)
		need(n <= math.MaxInt32)
	}
	return int32(n)
}

// reshape takes sizes of which at most one is -1.
func (b *builder) reshape(x tensor, dims ...int32) tensor {
	shown := slices.Clone(dims)
	if at := slices.Index(dims, -1); at >= 0 {
		others := product(slices.Delete(slices.Clone(dims), at, at+1))
		if need(others > 0); product(x.Dims()) >= 0 {
			shown[at] = product(x.Dims()) / others
		}
	}
	return b.emit("RESHAPE", nil, b.like(x, shown...), x, b.ints(dims...))
}

func (b *builder) expand(x tensor, axis int) tensor {
	return b.emit("EXPAND_DIMS", nil, b.like(x, slices.Insert(x.Dims(), axis, 1)...), x, b.index(axis))
}

func (b *builder) cast(x tensor, dtype tflite.Type) tensor {
	if x.Type == dtype {
		return x
	}
	return b.emit("CAST", nil, b.as(dtype, x), x)
}

// broadcast returns the sizes of an elementwise result.
func broadcast(in ...tensor) (dims []int32) {
	for _, t := range in {
		dims = append(slices.Repeat([]int32{1}, max(0, t.Rank()-len(dims))), dims...)
		for i, n := range t.Dims() {
			if d := &dims[len(dims)-t.Rank()+i]; *d == 1 || n > 1 {
				*d = n
			}
		}
	}
	return dims
}

// each adds an elementwise operator on tensors that are not quantized.
func (b *builder) each(op tflite.Op, in ...tensor) tensor {
	dtype, options := in[len(in)-1].Type, any(nil)
	switch op {
	case "ADD":
		options = &schema.AddOptionsT{}
	case "SUB":
		options = &schema.SubOptionsT{}
	case "MUL":
		options = &schema.MulOptionsT{}
	case "DIV":
		options = &schema.DivOptionsT{}
	case "LESS", "GREATER", "EQUAL":
		dtype = tflite.Bool
	}
	return b.emit(op, options, b.plain(dtype, broadcast(in...)...), in...)
}

// with is each for a tensor and a number.
func (b *builder) with(op tflite.Op, x tensor, value float64) tensor {
	return b.each(op, x, b.number(x.Type, value))
}

// activate adds a fused activation as an operator of its own.
func (b *builder) activate(x tensor, activation schema.ActivationFunctionType) tensor {
	if activation == schema.ActivationFunctionTypeNONE {
		return x
	}
	need(activation <= schema.ActivationFunctionTypeRELU6) // Most kernels ignore the others.
	return b.emit(tflite.Op(activation.String()), nil, b.like(x, x.Dims()...), x)
}
