package migrate

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/attrvalue"
	elements "github.com/opcompat/opcompat/internal/tensor"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// maxConstant is the most elements that a rule can read from a constant.
const maxConstant = 1024

// flatten returns the scalars of a literal and the shape of its nested lists.
func flatten(v value) (scalars []value, dims []int64, ok bool) {
	rows, isList := v.(list)
	if !isList {
		return []value{v}, nil, true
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
func naturalType(v value) dtype {
	switch v := v.(type) {
	case tensor:
		return v.dtype
	case decimal:
		return typeFloat
	case boolean:
		return typeBool
	case text:
		return typeString
	case list:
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
func (x *expansion) constant(v value, t dtype) (tensor, error) {
	if !slices.Contains([]dtype{typeFloat, typeDouble, typeInt32, typeInt64, typeBool, typeString}, t) {
		natural, err := x.constant(v, naturalType(v))
		if err != nil {
			return tensor{}, err
		}
		return x.cast(natural, t)
	}
	scalars, dims, ok := flatten(v)
	pb := &tfpb.TensorProto{Dtype: tfpb.DataType(t.DataType), TensorShape: shapeProto(dims)}
	for _, scalar := range scalars {
		ok = ok && appendElement(pb, scalar, t)
	}
	if !ok {
		return tensor{}, cannotf("%s cannot be a constant of type %s", v, t)
	}
	attr := opaque{attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: pb}})}
	return x.tensorOp("Const", settings{"dtype": t, "value": attr})
}

func appendElement(pb *tfpb.TensorProto, v value, t dtype) bool {
	f, isNumber := asDecimal(v)
	i, isInteger := v.(integer)
	b, isBool := v.(boolean)
	s, isText := v.(text)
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

// readConstant returns the elements of a tensor in one flat list, or nil
// if there are too many or rules have no use for the dtype.
func readConstant(pb *tfpb.TensorProto) list {
	raw, ok := elements.Elements(pb, maxConstant)
	if !ok {
		return nil
	}
	values := make(list, len(raw))
	for i, e := range raw {
		switch typeOf(pb.GetDtype()) {
		case typeInt32:
			values[i] = integer(int32(binary.LittleEndian.Uint32(e)))
		case typeInt64:
			values[i] = integer(binary.LittleEndian.Uint64(e))
		case typeFloat:
			values[i] = decimal(math.Float32frombits(binary.LittleEndian.Uint32(e)))
		case typeDouble:
			values[i] = decimal(math.Float64frombits(binary.LittleEndian.Uint64(e)))
		case typeBool:
			values[i] = boolean(e[0] != 0)
		case typeString:
			values[i] = text(e)
		default: // Zero is all that we read of the other numeric dtypes.
			if slices.Max(e) != 0 {
				return nil
			}
			values[i] = integer(0)
		}
	}
	return values
}
