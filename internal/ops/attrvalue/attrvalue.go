// Package attrvalue passes between a registry.Value and its message, which the
// exported API does not show.
package attrvalue

import (
	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Wrap returns the Value of a message, which must not be modified afterwards.
func Wrap(pb *tfpb.AttrValue) registry.Value { return registry.Value(box.Of(pb)) }

// Unwrap returns the message of a Value, or nil if it is not set. The message
// must not be modified.
func Unwrap(v registry.Value) *tfpb.AttrValue { return box.Value(v).Message() }

// Outline is Unwrap for whoever does not look into a float, a shape or a tensor's
// elements. It decodes nothing.
func Outline(v registry.Value) *tfpb.AttrValue { return box.Value(v).Outline() }

// Append adds e to list, and reports whether it is of a kind that a list can hold.
func Append(list *tfpb.AttrValue_ListValue, e *tfpb.AttrValue) bool {
	switch v := e.GetValue().(type) {
	case *tfpb.AttrValue_S:
		list.S = append(list.S, v.S)
	case *tfpb.AttrValue_I:
		list.I = append(list.I, v.I)
	case *tfpb.AttrValue_F:
		list.F = append(list.F, v.F)
	case *tfpb.AttrValue_B:
		list.B = append(list.B, v.B)
	case *tfpb.AttrValue_Type:
		list.Type = append(list.Type, v.Type)
	case *tfpb.AttrValue_Shape:
		list.Shape = append(list.Shape, v.Shape)
	case *tfpb.AttrValue_Tensor:
		list.Tensor = append(list.Tensor, v.Tensor)
	case *tfpb.AttrValue_Func:
		list.Func = append(list.Func, v.Func)
	default:
		return false
	}
	return true
}
