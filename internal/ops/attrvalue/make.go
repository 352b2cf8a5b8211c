package attrvalue

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Type returns a type value.
func Type(t registry.DataType) registry.Value {
	return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Type{Type: tfpb.DataType(t)}})
}

// Int returns an int value.
func Int(i int64) registry.Value { return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_I{I: i}}) }

// Bool returns a bool value.
func Bool(b bool) registry.Value { return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_B{B: b}}) }

// Text returns a string value.
func Text(s string) registry.Value {
	return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_S{S: []byte(s)}})
}

// Shape returns a shape value.
func Shape(shape *tfpb.TensorShapeProto) registry.Value {
	return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Shape{Shape: shape}})
}

// Tensor returns a tensor value.
func Tensor(t *tfpb.TensorProto) registry.Value {
	return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Tensor{Tensor: t}})
}

// List returns a list value.
func List(l *tfpb.AttrValue_ListValue) registry.Value {
	return Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: l}})
}

// With returns a copy of attrs, sorted by name, in which name has value v.
func With(attrs registry.NodeAttrs, name string, v registry.Value) registry.NodeAttrs {
	return Sorted(append(Without(attrs, name), registry.NodeAttr{Name: name, Value: v}))
}

// Without returns a copy of attrs that lacks one.
func Without(attrs registry.NodeAttrs, name string) registry.NodeAttrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(a registry.NodeAttr) bool { return a.Name == name })
}

// Sorted sorts attrs by name, in place.
func Sorted(attrs registry.NodeAttrs) registry.NodeAttrs {
	slices.SortFunc(attrs, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	return attrs
}
