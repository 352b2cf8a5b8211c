package tflite

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/schema"
)

// Type is the dtype of a tensor.
type Type = schema.TensorType

// The dtypes that the judge and the rewrites name.
const (
	Float32 = schema.TensorTypeFLOAT32
	Float16 = schema.TensorTypeFLOAT16
	Float64 = schema.TensorTypeFLOAT64
	Int8    = schema.TensorTypeINT8
	Int16   = schema.TensorTypeINT16
	Int32   = schema.TensorTypeINT32
	Int64   = schema.TensorTypeINT64
	Uint8   = schema.TensorTypeUINT8
	Bool    = schema.TensorTypeBOOL
)

// widths has the bytes in an element, for the dtypes that have a whole number of them.
var widths = map[Type]int64{
	Bool: 1, Int8: 1, Uint8: 1, Int16: 2, Float16: 2, schema.TensorTypeUINT16: 2, schema.TensorTypeBFLOAT16: 2, Float32: 4, Int32: 4,
	schema.TensorTypeUINT32: 4, Float64: 8, Int64: 8, schema.TensorTypeUINT64: 8, schema.TensorTypeCOMPLEX64: 8, schema.TensorTypeCOMPLEX128: 16,
}

// Data is the content of a buffer. Tensors may share one.
type Data = io.SectionReader

// DataOf returns the little-endian bytes of a slice of numbers.
func DataOf[T int8 | uint8 | int16 | int32 | int64 | float32](values []T) *Data {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // It fails only for other types.
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// Tensor is a tensor of one subgraph. Data is nil unless it is a constant.
type Tensor struct {
	schema.TensorT
	Data *Data
}

// TypeName returns the dtype as NumPy spells it.
func (t *Tensor) TypeName() string { return strings.ToLower(t.Type.String()) }

// Label returns the first of the names that the converter has joined.
func (t *Tensor) Label() string {
	name, _, _ := strings.Cut(t.Name, ";")
	return name
}

// Rank returns the number of dimensions.
func (t *Tensor) Rank() int { return len(t.Shape) }

// Dims returns the shape, with -1 for a size that is only known when the model runs.
func (t *Tensor) Dims() []int32 {
	if len(t.ShapeSignature) == len(t.Shape) {
		return slices.Clone(t.ShapeSignature)
	}
	return slices.Clone(t.Shape)
}

// Size returns the number of elements in the shape, or 2^40 if there are more.
func (t *Tensor) Size() int64 {
	size := 1.0
	for _, n := range t.Shape {
		size = min(size*float64(n), 1<<40)
	}
	return int64(size)
}

// Width returns the bytes in an element, or 0 where that is no whole number.
func (t *Tensor) Width() int64 { return widths[t.Type] }

// Scales returns none for a tensor that is not quantized, and several for one
// that has a scale for each channel.
func (t *Tensor) Scales() []float32 {
	if t == nil || t.Quantization == nil || t.Type == Float32 || t.Type == Float16 || t.Type == Bool {
		return nil
	}
	return t.Quantization.Scale
}

// Bytes reads a constant. An error is left for Model.Err.
func (t *Tensor) Bytes() []byte {
	data := make([]byte, t.Data.Size())
	_, _ = t.Data.ReadAt(data, 0)
	return data
}

// Ints reads a dense constant of integers, and reports false for any other tensor.
func (t *Tensor) Ints() ([]int64, bool) {
	if t == nil || t.Data == nil || t.Sparsity != nil || !slices.Contains([]Type{Int8, Uint8, Int16, Int32, Int64}, t.Type) {
		return nil, false
	}
	data, values, order := t.Bytes(), make([]int64, t.Size()), binary.LittleEndian
	for i := range values {
		switch t.Type {
		case Int8:
			values[i] = int64(int8(data[i]))
		case Uint8:
			values[i] = int64(data[i])
		case Int16:
			values[i] = int64(int16(order.Uint16(data[2*i:])))
		case Int32:
			values[i] = int64(int32(order.Uint32(data[4*i:])))
		default:
			values[i] = int64(order.Uint64(data[8*i:]))
		}
	}
	return values, true
}
