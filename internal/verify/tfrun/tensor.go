package tfrun

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// Tensor is a value. Its elements are in one of the three lists, in row-major order.
type Tensor struct {
	Type  registry.DataType
	Shape []int64
	// Floats has two for each complex number.
	Floats Floats
	// Ints also holds bools and quantized values.
	Ints    Ints
	Strings [][]byte
}

// NewTensor returns a tensor with no elements yet, and room for so many.
func NewTensor(dtype registry.DataType, shape []int64, room int) Tensor {
	t := Tensor{Type: dtype, Shape: shape}
	switch name := dtype.String(); {
	case name == "string":
	case name == "bool" || name == "uint8":
		t.Ints = Ints{1, make([]byte, 0, room)}
	case name == "int64" || name == "uint64" || name == "uint32":
		t.Ints = Ints{8, make([]byte, 0, 8*room)}
	case strings.Contains(name, "int"):
		t.Ints = Ints{4, make([]byte, 0, 4*room)}
	case name == "double" || name == "complex128":
		t.Floats = Floats{8, make([]byte, 0, 8*room)}
	default:
		t.Floats = Floats{4, make([]byte, 0, 4*room)}
	}
	return t
}

// Len counts the elements, and each complex one twice.
func (t Tensor) Len() int { return t.Floats.Len() + t.Ints.Len() + len(t.Strings) }

// Bytes is about how much memory the elements take.
func (t Tensor) Bytes() int {
	const sliceHeader = 24
	size := len(t.Floats.raw) + len(t.Ints.raw)
	for _, s := range t.Strings {
		size += sliceHeader + len(s)
	}
	return size
}

// Identical reports whether two tensors are the same to the bit.
func (t Tensor) Identical(other Tensor) bool {
	return t.Type == other.Type && slices.Equal(t.Shape, other.Shape) && bytes.Equal(t.Floats.raw, other.Floats.raw) &&
		bytes.Equal(t.Ints.raw, other.Ints.raw) && slices.EqualFunc(t.Strings, other.Strings, bytes.Equal)
}

// numbers are kept as they travel: little-endian, in so many bytes each.
type numbers struct {
	width int
	raw   []byte
}

// Floats has 4 or 8 bytes for each number. Narrower dtypes are widened.
type Floats numbers

// Len returns how many there are.
func (f Floats) Len() int { return len(f.raw) / max(1, f.width) }

// At returns one of them.
func (f Floats) At(i int) float64 {
	if f.width == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(f.raw[4*i:])))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(f.raw[8*i:]))
}

// Any reports whether one of them passes a test.
func (f Floats) Any(test func(float64) bool) bool {
	for i := range f.Len() {
		if test(f.At(i)) {
			return true
		}
	}
	return false
}

// Append adds a number to the floats of a NewTensor.
func (f *Floats) Append(x float64) {
	if f.width == 4 {
		f.raw = binary.LittleEndian.AppendUint32(f.raw, math.Float32bits(float32(x)))
	} else {
		f.raw = binary.LittleEndian.AppendUint64(f.raw, math.Float64bits(x))
	}
}

// Ints has 1 byte without a sign for each number, or 4 or 8 with one.
type Ints numbers

// Len returns how many there are.
func (n Ints) Len() int { return len(n.raw) / max(1, n.width) }

// At returns one of them.
func (n Ints) At(i int) int64 {
	switch n.width {
	case 1:
		return int64(n.raw[i])
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(n.raw[4*i:])))
	}
	return int64(binary.LittleEndian.Uint64(n.raw[8*i:]))
}

// Append adds numbers to the ints of a NewTensor.
func (n *Ints) Append(values ...int64) {
	var wide [8]byte
	for _, x := range values {
		binary.LittleEndian.PutUint64(wide[:], uint64(x))
		n.raw = append(n.raw, wide[:n.width]...)
	}
}
