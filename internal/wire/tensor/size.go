package tensor

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Width returns the bytes that an element of a dtype takes, or 0 where that
// varies or is not known.
func Width(dtype tfpb.DataType) int {
	switch dtype {
	case tfpb.DataType_DT_FLOAT8_E5M2, tfpb.DataType_DT_FLOAT8_E4M3FN, tfpb.DataType_DT_FLOAT8_E4M3FNUZ,
		tfpb.DataType_DT_FLOAT8_E4M3B11FNUZ, tfpb.DataType_DT_FLOAT8_E5M2FNUZ:
		return 1
	}
	width, _ := typedValues(&tfpb.TensorProto{Dtype: dtype})
	return max(width, 0)
}

// Fault says why TensorFlow cannot parse a tensor whose tensor_content has so
// many bytes, or returns "". It looks only at t's dtype and shape, so t may be
// an outline.
//
// Values in the typed fields are never too few, as the last fills the rest.
func Fault(t *tfpb.TensorProto, content int64) string {
	dims := Shape(t)
	count, ok := Count(dims)
	width := int64(Width(t.GetDtype()))
	switch {
	case t.GetDtype() == tfpb.DataType_DT_INVALID:
		return "it has no dtype"
	case !ok || t.GetTensorShape().GetUnknownRank():
		return "its shape is not fully known, or is too large"
	case count == 0 || content == 0:
	case t.GetDtype() == tfpb.DataType_DT_STRING && content < count: // each string has a length
		return fmt.Sprintf("it holds %d bytes, too few for %d strings", content, count)
	case width > 0 && (content%width != 0 || content/width != count):
		return fmt.Sprintf("it holds %d bytes, where its shape %v needs %d elements of %d", content, dims, count, width)
	}
	return ""
}

// ContentField is the number of tensor_content in a TensorProto.
const ContentField = 4

// sizeField is an unknown field that stands in for the content of an outline.
const sizeField = protowire.MaxValidNumber - 2

// AppendContentSize adds to a binary TensorProto the size of the tensor_content
// that is left out of it.
func AppendContentSize(wire []byte, size int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(wire, sizeField, protowire.VarintType), uint64(size))
}

// FaultOf is Fault for a tensor in an attr, whether whole or an outline.
func FaultOf(t *tfpb.TensorProto) string {
	content := uint64(len(t.GetTensorContent()))
	for rest := t.ProtoReflect().GetUnknown(); len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			break
		}
		if number == sizeField && kind == protowire.VarintType {
			content, _ = protowire.ConsumeVarint(rest[protowire.SizeTag(number):])
		}
		rest = rest[size:]
	}
	return Fault(t, int64(content))
}
