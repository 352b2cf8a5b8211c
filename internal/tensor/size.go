package tensor

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/tfpb"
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
