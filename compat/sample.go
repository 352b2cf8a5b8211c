package compat

import (
	"slices"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// These functions make up attr values for witnesses. Each returns nil where
// there is no such value.

// sample returns a small value for a, if possible one that like accepts too.
// A list is never empty, since an empty one fits every list type.
func sample(a, like *registry.Attr) *tfpb.AttrValue {
	size := max(1, a.Minimum)
	if like.Minimum <= largestWitness {
		size = max(size, like.Minimum)
	}
	return sized(a, element(a, like), size)
}

// holding returns a value for a that is, or is a list of, one element.
func holding(a *registry.Attr, e *tfpb.AttrValue) *tfpb.AttrValue {
	return sized(a, e, max(1, a.Minimum))
}

// sized returns e, or for an attr that can have a minimum, a value of that size.
func sized(a *registry.Attr, e *tfpb.AttrValue, size int64) *tfpb.AttrValue {
	switch {
	case a.Type == registry.IntAttr:
		return &tfpb.AttrValue{Value: &tfpb.AttrValue_I{I: size}}
	case !a.Type.IsList():
		return e
	case size > largestWitness:
		return nil
	}
	list := new(tfpb.AttrValue_ListValue)
	for range size {
		attrvalue.Append(list, e)
	}
	return &tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: list}}
}

// element returns one value of a's element type, if possible one that like
// allows too.
func element(a, like *registry.Attr) *tfpb.AttrValue {
	choices := a.Allowed.Elements()
	if !a.Allowed.IsSet() {
		choices = like.Allowed.Elements()
	}
	if len(choices) > 0 {
		single := registry.Attr{Type: like.Type.Element(), Allowed: like.Allowed}
		return attrvalue.Unwrap(choices[max(0, slices.IndexFunc(choices[:min(len(choices), largestWitness)], single.Accepts))])
	}
	e := new(tfpb.AttrValue)
	switch a.Type.Element() {
	case registry.StringAttr:
		e.Value = &tfpb.AttrValue_S{}
	case registry.IntAttr:
		e.Value = &tfpb.AttrValue_I{I: 1}
	case registry.FloatAttr:
		e.Value = &tfpb.AttrValue_F{F: 1}
	case registry.BoolAttr:
		e.Value = &tfpb.AttrValue_B{B: true}
	case registry.TypeAttr:
		e.Value = &tfpb.AttrValue_Type{Type: tfpb.DataType_DT_FLOAT}
	case registry.ShapeAttr:
		e.Value = &tfpb.AttrValue_Shape{Shape: &tfpb.TensorShapeProto{}}
	case registry.TensorAttr:
		e.Value = &tfpb.AttrValue_Tensor{Tensor: &tfpb.TensorProto{Dtype: tfpb.DataType_DT_FLOAT}}
	case registry.FuncAttr:
		e.Value = &tfpb.AttrValue_Func{Func: &tfpb.NameAttrList{Name: "f"}}
	}
	return e
}

// outsider returns an element that a does not allow.
func outsider(a *registry.Attr) *tfpb.AttrValue {
	switch a.Type.Element() {
	case registry.TypeAttr:
		allowed := a.Allowed.DataTypes()
		for t := registry.DataType(1); t.Known(); t++ {
			if !slices.Contains(allowed, t) {
				return &tfpb.AttrValue{Value: &tfpb.AttrValue_Type{Type: tfpb.DataType(t)}}
			}
		}
		return nil
	case registry.StringAttr:
		text, allowed := "other", bare(a.Allowed.Elements())
		for slices.Contains(allowed, text) {
			text += "_"
		}
		return &tfpb.AttrValue{Value: &tfpb.AttrValue_S{S: []byte(text)}}
	}
	return element(a, a)
}
