package box

import (
	"encoding/binary"
	"math"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Watch records what some work has learnt about a float, a shape or a tensor, so
// that its result can serve for other values. Every way to such a value's content
// leads through Wire, so nothing is learnt unseen.
type Watch struct {
	// StandIn is given to the work in place of the value. Scalar is a float's
	// stand-in as a tensor.
	StandIn, Scalar Value

	value  Value
	opened bool
	tests  []floatTest
}

type floatTest struct {
	holds  func(float32) bool
	result bool
}

// NewWatch returns a watch on v, or nil if v is of another type.
func NewWatch(v Value) *Watch {
	w := &Watch{value: v}
	switch v.pb.GetValue().(type) {
	case *tfpb.AttrValue_F:
		w.Scalar = w.standIn(ScalarOf(v))
	case *tfpb.AttrValue_Shape, *tfpb.AttrValue_Tensor:
	default:
		return nil
	}
	w.StandIn = w.standIn(v)
	return w
}

func (w *Watch) standIn(v Value) Value { return Value{v.pb, &rest{v.Wire(), w}} }

// Watch returns the watch whose stand-in v is, or nil.
func (v Value) Watch() *Watch {
	if v.rest == nil {
		return nil
	}
	return v.rest.watch
}

// Test asks about a float, and learns only the answer.
func (w *Watch) Test(holds func(float32) bool) bool {
	result := holds(w.value.pb.GetF())
	w.tests = append(w.tests, floatTest{holds, result})
	return result
}

// Admits reports whether the work would have learnt the same from v.
func (w *Watch) Admits(v Value) bool {
	if v == w.value || w.opened {
		return v == w.value
	}
	switch other := v.pb.GetValue().(type) {
	case *tfpb.AttrValue_F:
		for _, t := range w.tests {
			if t.holds(other.F) != t.result {
				return false
			}
		}
		return w.Scalar.pb != nil
	case *tfpb.AttrValue_Shape:
		return w.value.pb.GetShape() != nil
	case *tfpb.AttrValue_Tensor:
		own := w.value.pb.GetTensor()
		return own != nil && own.GetDtype() == other.Tensor.GetDtype()
	}
	return false
}

var scalarOutline = &tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: &tfpb.TensorProto{
	Dtype: tfpb.DataType_DT_FLOAT, TensorShape: new(tfpb.TensorShapeProto),
}}}

// ScalarOf returns the tensor that holds a float value.
func ScalarOf(float Value) Value {
	const head = "\x42\x0a\x08\x01\x12\x00\x2a\x04" // tensor { dtype: DT_FLOAT tensor_shape {} float_val:
	var wire [len(head) + 4]byte
	binary.LittleEndian.PutUint32(wire[copy(wire[:], head):], math.Float32bits(float.Message().GetF()))
	return Packed(scalarOutline, string(wire[:]))
}
