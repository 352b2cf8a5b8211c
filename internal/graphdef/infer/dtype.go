package infer

import (
	"math"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// numberType is what inference needs to know of a dtype.
type numberType struct {
	kind Kind
	// least and most bound an integer dtype, as far as an Element reaches.
	least, most int64
	// digits is the width of a float's significand in bits, and smallest and
	// largest bound its normal, finite magnitudes.
	digits            int
	smallest, largest float64
}

// numberTypes leaves out the dtypes of whose values nothing is inferred.
var numberTypes = [...]numberType{
	tfpb.DataType_DT_BOOL:     {kind: Bool},
	tfpb.DataType_DT_STRING:   {kind: String},
	tfpb.DataType_DT_INT8:     {kind: Int, least: math.MinInt8, most: math.MaxInt8},
	tfpb.DataType_DT_INT16:    {kind: Int, least: math.MinInt16, most: math.MaxInt16},
	tfpb.DataType_DT_INT32:    {kind: Int, least: math.MinInt32, most: math.MaxInt32},
	tfpb.DataType_DT_INT64:    {kind: Int, least: math.MinInt64, most: math.MaxInt64},
	tfpb.DataType_DT_UINT8:    {kind: Int, most: math.MaxUint8},
	tfpb.DataType_DT_UINT16:   {kind: Int, most: math.MaxUint16},
	tfpb.DataType_DT_UINT32:   {kind: Int, most: math.MaxUint32},
	tfpb.DataType_DT_UINT64:   {kind: Int, most: math.MaxInt64},
	tfpb.DataType_DT_QINT8:    {kind: Int, least: math.MinInt8, most: math.MaxInt8},
	tfpb.DataType_DT_QINT16:   {kind: Int, least: math.MinInt16, most: math.MaxInt16},
	tfpb.DataType_DT_QINT32:   {kind: Int, least: math.MinInt32, most: math.MaxInt32},
	tfpb.DataType_DT_QUINT8:   {kind: Int, most: math.MaxUint8},
	tfpb.DataType_DT_QUINT16:  {kind: Int, most: math.MaxUint16},
	tfpb.DataType_DT_HALF:     {kind: Float, digits: 11, smallest: 0x1p-14, largest: 65504},
	tfpb.DataType_DT_BFLOAT16: {kind: Float, digits: 8, smallest: 0x1p-126, largest: 0x1.fep127},
	tfpb.DataType_DT_FLOAT:    {kind: Float, digits: 24, smallest: 0x1p-126, largest: math.MaxFloat32},
	tfpb.DataType_DT_DOUBLE:   {kind: Float, digits: 53, smallest: 0x1p-1022, largest: math.MaxFloat64},
}

func typeOf(t registry.DataType) numberType {
	if t < 0 || int(t) >= len(numberTypes) {
		return numberType{}
	}
	return numberTypes[t]
}

// exactly returns e if the dtype holds it with no rounding or wrapping, and
// else an element that is not known. Kernels differ in both.
func (t numberType) exactly(e Element) Element {
	fits := e.Kind == t.kind
	switch e.Kind {
	case Int:
		fits = fits && e.Int() >= t.least && e.Int() <= t.most
	case Float:
		x := math.Abs(e.Float())
		fraction, _ := math.Frexp(x)
		scaled := math.Ldexp(fraction, t.digits)
		fits = fits && (x == 0 || x >= t.smallest && x <= t.largest && scaled == math.Trunc(scaled))
	}
	if !fits {
		return Element{}
	}
	return e
}
