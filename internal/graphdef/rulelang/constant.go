package rulelang

import (
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// flatten returns the scalars of a literal and the shape of its nested lists.
func flatten(v Value) (scalars []Value, dims []int64, ok bool) {
	rows, isList := v.(List)
	if !isList {
		return []Value{v}, nil, true
	}
	for i, row := range rows {
		inner, innerDims, ok := flatten(row)
		if !ok || i > 0 && !slices.Equal(innerDims, dims) {
			return nil, nil, false
		}
		scalars, dims = append(scalars, inner...), innerDims
	}
	return scalars, append([]int64{int64(len(rows))}, dims...), true
}

// naturalType is the dtype of a literal where nothing else decides it.
func naturalType(v Value) DType {
	switch v := v.(type) {
	case Tensor:
		return v.DType
	case Float:
		return typeFloat
	case Bool:
		return typeBool
	case Text:
		return typeString
	case List:
		for _, e := range v {
			if t := naturalType(e); t != typeInt32 {
				return t
			}
		}
	}
	return typeInt32
}

// constant adds a Const for a literal. Dtypes that we cannot encode get a Cast
// from the literal's own, which rounds as a kernel's static_cast does.
func (b Builder) constant(v Value, t DType) (Tensor, error) {
	if !slices.Contains([]DType{typeFloat, typeDouble, typeInt32, typeInt64, typeBool, typeString}, t) {
		natural, err := b.constant(v, naturalType(v))
		if err != nil {
			return Tensor{}, err
		}
		return b.Cast(natural, t)
	}
	scalars, dims, ok := flatten(v)
	pb := &tfpb.TensorProto{Dtype: tfpb.DataType(t.DataType), TensorShape: shapeProto(dims)}
	for _, scalar := range scalars {
		ok = ok && appendElement(pb, scalar, t)
	}
	if !ok {
		return Tensor{}, Cannotf("%s cannot be a constant of type %s", v, t)
	}
	attr := Opaque{attrvalue.Tensor(pb)}
	return b.Op("Const", Settings{"dtype": t, "value": attr})
}

func appendElement(pb *tfpb.TensorProto, v Value, t DType) bool {
	f, isNumber := asDecimal(v)
	i, isInteger := v.(Int)
	b, isBool := v.(Bool)
	s, isText := v.(Text)
	switch {
	case t == typeFloat && isNumber:
		pb.FloatVal = append(pb.FloatVal, float32(f))
	case t == typeDouble && isNumber:
		pb.DoubleVal = append(pb.DoubleVal, float64(f))
	case t == typeInt32 && isInteger && i >= math.MinInt32 && i <= math.MaxInt32:
		pb.IntVal = append(pb.IntVal, int32(i))
	case t == typeInt64 && isInteger:
		pb.Int64Val = append(pb.Int64Val, int64(i))
	case t == typeBool && isBool:
		pb.BoolVal = append(pb.BoolVal, bool(b))
	case t == typeString && isText:
		pb.StringVal = append(pb.StringVal, []byte(s))
	default:
		return false
	}
	return true
}

func shapeProto(dims []int64) *tfpb.TensorShapeProto {
	shape := new(tfpb.TensorShapeProto)
	for _, size := range dims {
		shape.Dim = append(shape.Dim, &tfpb.TensorShapeProto_Dim{Size: size})
	}
	return shape
}

// Cast returns a tensor in another dtype.
func (b Builder) Cast(from Tensor, to DType) (Tensor, error) {
	if from.DType == to {
		return from, nil
	}
	return b.Op("Cast", Settings{"DstT": to}, from)
}
