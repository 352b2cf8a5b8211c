package infer

import (
	"encoding/binary"
	"math"

	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// maxElements is the size of the largest constant whose elements are read.
const maxElements = 1024

// Constant returns the fact of a tensor message.
func Constant(pb *tfpb.TensorProto) Fact {
	if pb == nil {
		return Fact{}
	}
	f := Fact{DType: registry.DataType(pb.GetDtype()), Shape: Shaped()}
	if shape := pb.GetTensorShape(); shape != nil {
		f.Shape = ShapeOf(shape)
	}
	// Unknown fields mark the outline of a tensor that was left in the file.
	if len(pb.ProtoReflect().GetUnknown()) > 0 || f.Size() == Unknown {
		return f
	}
	if f.Size() == 0 {
		f.Elements = []Element{}
	} else if raw, ok := tensor.Elements(pb, maxElements); ok {
		f.Elements = make([]Element, len(raw))
		for i, bytes := range raw {
			f.Elements[i] = decode(f.DType, bytes)
		}
		f.Elements = anyKnown(f.Elements)
	}
	return f
}

// decode reads the little-endian bytes of one element.
func decode(dtype registry.DataType, raw []byte) Element {
	var word [8]byte
	copy(word[:], raw)
	bits := binary.LittleEndian.Uint64(word[:])
	switch tfpb.DataType(dtype) {
	case tfpb.DataType_DT_STRING:
		return stringElement(string(raw))
	case tfpb.DataType_DT_BOOL:
		return boolElement(bits != 0)
	case tfpb.DataType_DT_DOUBLE:
		return floatElement(math.Float64frombits(bits))
	case tfpb.DataType_DT_FLOAT:
		return floatElement(float64(math.Float32frombits(uint32(bits))))
	case tfpb.DataType_DT_BFLOAT16:
		return floatElement(float64(math.Float32frombits(uint32(bits) << 16)))
	case tfpb.DataType_DT_HALF:
		return floatElement(halfValue(uint16(bits)))
	case tfpb.DataType_DT_COMPLEX64, tfpb.DataType_DT_COMPLEX128:
		if bits == 0 && binary.LittleEndian.Uint64(raw[len(raw)-8:]) == 0 {
			return floatElement(0)
		}
		return Element{}
	}
	t, n := typeOf(dtype), int64(bits)
	if spare := max(0, 64-8*len(raw)); t.least < 0 {
		n = n << spare >> spare
	}
	return t.exactly(intElement(n))
}

// halfValue decodes an IEEE 754 binary16.
func halfValue(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		x = math.Inf(1)
	case exponent == 0x1f:
		x = math.NaN()
	}
	if bits>>15 != 0 {
		return -x
	}
	return x
}
