// Package tensor reads the elements of a TensorProto, however it is encoded.
package tensor

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Shape returns t's shape.
func Shape(t *tfpb.TensorProto) []int64 {
	dims := make([]int64, len(t.GetTensorShape().GetDim()))
	for i, d := range t.GetTensorShape().GetDim() {
		dims[i] = d.GetSize()
	}
	return dims
}

// Count returns the number of elements in a shape, and false if a dimension is
// unknown or the product overflows.
func Count(dims []int64) (int64, bool) {
	size := int64(1)
	for _, d := range dims {
		if d < 0 || d > 0 && size > math.MaxInt64/d {
			return 0, false
		}
		size *= d
	}
	return size, true
}

// Equal reports whether a and b hold the same bits. It is false where either
// is malformed or of a dtype whose layout we do not know.
func Equal(a, b *tfpb.TensorProto) bool {
	if a.GetDtype() != b.GetDtype() || !slices.Equal(Shape(a), Shape(b)) ||
		!bytes.Equal(a.ProtoReflect().GetUnknown(), b.ProtoReflect().GetUnknown()) {
		return false
	}
	x, okA := leading(a)
	y, okB := leading(b)
	return okA && okB && slices.EqualFunc(x, y, bytes.Equal)
}

// Elements returns the little-endian bytes of each element of a tensor that
// has at most limit of them.
func Elements(t *tfpb.TensorProto, limit int64) ([][]byte, bool) {
	size, ok := Count(Shape(t))
	if !ok || size > limit {
		return nil, false
	}
	elements, ok := leading(t)
	if !ok {
		return nil, false
	}
	values := make([][]byte, size)
	for i := range values {
		values[i] = elements[min(i, len(elements)-1)]
	}
	return values, true
}

// leading returns t's elements up to the point from which the last one
// repeats. A proto of a few bytes can stand for a huge tensor, since its last
// value fills the rest, so the repeats are never spelt out.
func leading(t *tfpb.TensorProto) ([][]byte, bool) {
	size, ok := Count(Shape(t))
	width, elements := typedValues(t)
	if !ok || width < 0 {
		return nil, false
	}
	if content := t.GetTensorContent(); len(content) > 0 {
		if width == 0 || len(content)%width != 0 || int64(len(content)/width) != size {
			return nil, false
		}
		elements = slices.Collect(slices.Chunk(content, width))
	}
	if len(elements) == 0 {
		elements = [][]byte{make([]byte, width)}
	}
	n := int(min(size, int64(len(elements))))
	for n > 1 && bytes.Equal(elements[n-1], elements[n-2]) {
		n--
	}
	return elements[:n], true
}

// typedValues returns the width of t's dtype, 0 for strings and -1 if unknown,
// and the elements in the field that the dtype uses.
func typedValues(t *tfpb.TensorProto) (int, [][]byte) {
	switch t.GetDtype() {
	case tfpb.DataType_DT_STRING:
		return 0, t.GetStringVal()
	case tfpb.DataType_DT_BOOL:
		return split(t.GetBoolVal(), 1, 1)
	case tfpb.DataType_DT_INT8, tfpb.DataType_DT_UINT8, tfpb.DataType_DT_QINT8, tfpb.DataType_DT_QUINT8:
		return split(t.GetIntVal(), 4, 1)
	case tfpb.DataType_DT_INT16, tfpb.DataType_DT_UINT16, tfpb.DataType_DT_QINT16, tfpb.DataType_DT_QUINT16:
		return split(t.GetIntVal(), 4, 2)
	case tfpb.DataType_DT_HALF, tfpb.DataType_DT_BFLOAT16:
		return split(t.GetHalfVal(), 4, 2)
	case tfpb.DataType_DT_INT32, tfpb.DataType_DT_QINT32:
		return split(t.GetIntVal(), 4, 4)
	case tfpb.DataType_DT_UINT32:
		return split(t.GetUint32Val(), 4, 4)
	case tfpb.DataType_DT_INT64:
		return split(t.GetInt64Val(), 8, 8)
	case tfpb.DataType_DT_UINT64:
		return split(t.GetUint64Val(), 8, 8)
	case tfpb.DataType_DT_FLOAT:
		return split(t.GetFloatVal(), 4, 4)
	case tfpb.DataType_DT_DOUBLE:
		return split(t.GetDoubleVal(), 8, 8)
	case tfpb.DataType_DT_COMPLEX64:
		return split(t.GetScomplexVal(), 8, 8)
	case tfpb.DataType_DT_COMPLEX128:
		return split(t.GetDcomplexVal(), 16, 16)
	}
	return -1, nil
}

// split encodes values and keeps the first width bytes of every stride.
func split[T bool | int32 | uint32 | int64 | uint64 | float32 | float64](values []T, stride, width int) (int, [][]byte) {
	raw, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil || len(raw)%stride != 0 {
		return -1, nil
	}
	elements := make([][]byte, 0, len(raw)/stride)
	for chunk := range slices.Chunk(raw, stride) {
		elements = append(elements, chunk[:width])
	}
	return width, elements
}
