package registry

import (
	"bytes"
	"maps"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// AttrType is the type of an attr: one of the constants, or a list of one.
type AttrType string

// The types that an attr, or the elements of a list attr, can have.
const (
	StringAttr AttrType = "string"
	IntAttr    AttrType = "int"
	FloatAttr  AttrType = "float"
	BoolAttr   AttrType = "bool"
	TypeAttr   AttrType = "type"
	ShapeAttr  AttrType = "shape"
	TensorAttr AttrType = "tensor"
	FuncAttr   AttrType = "func"
)

var elementTypes = [...]AttrType{StringAttr, IntAttr, FloatAttr, BoolAttr, TypeAttr, ShapeAttr, TensorAttr, FuncAttr}

// IsList reports whether t has the form list(element).
func (t AttrType) IsList() bool {
	return strings.HasPrefix(string(t), "list(") && strings.HasSuffix(string(t), ")")
}

// Element returns the type of a list's elements, or t if it is not a list.
func (t AttrType) Element() AttrType {
	if t.IsList() {
		return t[len("list(") : len(t)-1]
	}
	return t
}

// List returns the type of a list with t's element type.
func (t AttrType) List() AttrType { return "list(" + t.Element() + ")" }

// Value is an immutable attr value. The zero Value stands for no value.
// Accessors return zero for a value of another type.
type Value box.Value

func valueOf(pb *tfpb.AttrValue) Value { return Value(box.Of(pb)) }

func (v Value) pb() *tfpb.AttrValue { return box.Value(v).Message() }

// outline is pb for whoever does not look into a float, a shape or a tensor.
func (v Value) outline() *tfpb.AttrValue { return box.Value(v).Outline() }

// DecodeValue reads a binary AttrValue.
func DecodeValue(wire []byte) (Value, error) {
	v := valueOf(new(tfpb.AttrValue))
	return v, proto.Unmarshal(wire, v.pb())
}

// Encode returns v as a binary AttrValue.
func (v Value) Encode() []byte {
	if wire := box.Value(v).Wire(); wire != "" {
		return []byte(wire)
	}
	return encode(v.pb())
}

// encode cannot fail: the one cause, invalid UTF-8, is refused on reading.
func encode(m proto.Message) []byte {
	wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	return wire
}

// IsSet reports whether v is a value at all.
func (v Value) IsSet() bool { return v.outline() != nil }

// Int returns an int value.
func (v Value) Int() int64 { return v.outline().GetI() }

// Float returns a float value.
func (v Value) Float() float32 { return v.pb().GetF() }

// Bool returns a bool value.
func (v Value) Bool() bool { return v.outline().GetB() }

// Text returns a string value.
func (v Value) Text() string { return string(v.outline().GetS()) }

// DataType returns a type value.
func (v Value) DataType() DataType { return DataType(v.outline().GetType()) }

// Placeholder returns the name of the function attr that v stands for ($T).
func (v Value) Placeholder() string { return v.outline().GetPlaceholder() }

// FuncName returns the function that a func value names.
func (v Value) FuncName() string { return v.outline().GetFunc().GetName() }

// Type returns what v holds. It is "" for an empty list, which fits every
// list type, and for a placeholder.
func (v Value) Type() AttrType {
	switch v.outline().GetValue().(type) {
	case *tfpb.AttrValue_S:
		return StringAttr
	case *tfpb.AttrValue_I:
		return IntAttr
	case *tfpb.AttrValue_F:
		return FloatAttr
	case *tfpb.AttrValue_B:
		return BoolAttr
	case *tfpb.AttrValue_Type:
		return TypeAttr
	case *tfpb.AttrValue_Shape:
		return ShapeAttr
	case *tfpb.AttrValue_Tensor:
		return TensorAttr
	case *tfpb.AttrValue_Func:
		return FuncAttr
	}
	for i, n := range v.listLengths() {
		if n > 0 {
			return elementTypes[i].List()
		}
	}
	return ""
}

// listLengths counts a list's elements of each of elementTypes.
func (v Value) listLengths() [len(elementTypes)]int {
	l := v.outline().GetList()
	return [...]int{len(l.GetS()), len(l.GetI()), len(l.GetF()), len(l.GetB()),
		len(l.GetType()), len(l.GetShape()), len(l.GetTensor()), len(l.GetFunc())}
}

// Len returns the length of a list.
func (v Value) Len() int {
	total := 0
	for _, n := range v.listLengths() {
		total += n
	}
	return total
}

// Elements returns the elements of a list.
func (v Value) Elements() []Value {
	all := make([]Value, 0, v.Len())
	add := func(pb *tfpb.AttrValue) { all = append(all, valueOf(pb)) }
	l := v.outline().GetList()
	for _, e := range l.GetS() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_S{S: e}})
	}
	for _, e := range l.GetI() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_I{I: e}})
	}
	for _, e := range l.GetF() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_F{F: e}})
	}
	for _, e := range l.GetB() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_B{B: e}})
	}
	for _, e := range l.GetType() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_Type{Type: e}})
	}
	for _, e := range l.GetShape() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_Shape{Shape: e}})
	}
	for _, e := range l.GetTensor() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: e}})
	}
	for _, e := range l.GetFunc() {
		add(&tfpb.AttrValue{Value: &tfpb.AttrValue_Func{Func: e}})
	}
	return all
}

// DataTypes returns the dtypes in a type or list(type) value.
func (v Value) DataTypes() []DataType {
	if t, ok := v.outline().GetValue().(*tfpb.AttrValue_Type); ok {
		return []DataType{DataType(t.Type)}
	}
	types := make([]DataType, len(v.outline().GetList().GetType()))
	for i, t := range v.outline().GetList().GetType() {
		types[i] = DataType(t)
	}
	return types
}

// isPlain reports whether a value can be compared without being encoded, as most can.
func isPlain(pb *tfpb.AttrValue) bool {
	switch pb.GetValue().(type) {
	case *tfpb.AttrValue_Type, *tfpb.AttrValue_B, *tfpb.AttrValue_I, *tfpb.AttrValue_S:
		return len(pb.ProtoReflect().GetUnknown()) == 0
	}
	return false
}

// Equal compares as TensorFlow compares defaults: floats by their bits, and a
// tensor by its elements, however they are encoded.
func (v Value) Equal(w Value) bool {
	if v == w || !v.IsSet() || !w.IsSet() {
		return v == w
	}
	if a, b := v.outline(), w.outline(); isPlain(a) && isPlain(b) {
		return v.Type() == w.Type() && a.GetType() == b.GetType() && a.GetB() == b.GetB() && a.GetI() == b.GetI() && bytes.Equal(a.GetS(), b.GetS())
	}
	switch a, b := v.pb(), w.pb(); {
	case bytes.Equal(v.Encode(), w.Encode()):
		return true
	case a.GetTensor() != nil && b.GetTensor() != nil:
		return tensor.Equal(a.GetTensor(), b.GetTensor())
	case a.GetFunc() != nil && b.GetFunc() != nil:
		return v.FuncName() == w.FuncName() && maps.EqualFunc(a.GetFunc().GetAttr(), b.GetFunc().GetAttr(),
			func(x, y *tfpb.AttrValue) bool { return valueOf(x).Equal(valueOf(y)) })
	}
	return false
}
