package rulelang

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Value is what an expression yields.
type Value interface{ fmt.Stringer }

// The values that are known as a rule runs.
type (
	// Int is a whole number.
	Int int64
	// Float is any other number.
	Float float64
	// Bool is true or false.
	Bool bool
	// Text is a string.
	Text string
	// List is a list, possibly of tensors or lists.
	List []Value
)

// DType is a DataType or, in a function, the attr that will supply one.
type DType struct {
	registry.DataType
	Placeholder string
}

// Opaque is an attr value that a rule can only pass on: a shape, a tensor, a
// function or a placeholder.
type Opaque struct{ registry.Value }

// Tensor is an output of a node that the host has numbered or, if Node is
// External, a data input of the node being looked at.
type Tensor struct {
	Node, Index int
	DType       DType
}

// External is the Node of a tensor that is in the model.
const External = -1

// Outputs is the result of an op.
type Outputs struct {
	Node    int
	Ports   registry.Ports
	Tensors []Tensor // shorter than Ports if the last ones did not survive
}

// value returns the one output, or else all of them.
func (o Outputs) value() Value {
	if port, _ := o.Ports.At(0); o.Ports.Len() == 1 && len(o.Tensors) == 1 && !port.Arg.IsList() {
		return o.Tensors[0]
	}
	return o
}

var (
	typeFloat  = typeOf(tfpb.DataType_DT_FLOAT)
	typeDouble = typeOf(tfpb.DataType_DT_DOUBLE)
	typeInt32  = typeOf(tfpb.DataType_DT_INT32)
	typeInt64  = typeOf(tfpb.DataType_DT_INT64)
	typeBool   = typeOf(tfpb.DataType_DT_BOOL)
	typeString = typeOf(tfpb.DataType_DT_STRING)
)

func typeOf(t tfpb.DataType) DType { return DType{DataType: registry.DataType(t)} }

func (v Int) String() string    { return fmt.Sprint(int64(v)) }
func (v Float) String() string  { return fmt.Sprint(float64(v)) }
func (v Bool) String() string   { return fmt.Sprint(bool(v)) }
func (v Text) String() string   { return fmt.Sprintf("%q", string(v)) }
func (v Tensor) String() string { return "a " + v.DType.String() + " tensor" }
func (Outputs) String() string  { return "the outputs of an op" }

func (v List) String() string {
	texts := make([]string, len(v))
	for i, e := range v {
		texts[i] = e.String()
	}
	return "list(" + strings.Join(texts, ", ") + ")"
}

func (v DType) String() string {
	if v.Placeholder != "" {
		return "$" + v.Placeholder
	}
	return v.DataType.String()
}

// fromAttr returns an attr's value, which has type t if that is known.
func fromAttr(v registry.Value, t registry.AttrType) Value {
	if name := v.Placeholder(); name != "" {
		if t == registry.TypeAttr {
			return DType{Placeholder: name}
		}
		return Opaque{v}
	}
	switch t := v.Type(); t {
	case registry.IntAttr:
		return Int(v.Int())
	case registry.FloatAttr:
		return Float(v.Float())
	case registry.BoolAttr:
		return Bool(v.Bool())
	case registry.StringAttr:
		return Text(v.Text())
	case registry.TypeAttr:
		return DType{DataType: v.DataType()}
	case registry.ShapeAttr, registry.TensorAttr, registry.FuncAttr:
		return Opaque{v}
	}
	elements := List{}
	for _, e := range v.Elements() {
		elements = append(elements, fromAttr(e, ""))
	}
	return elements
}

// ToAttr returns v as the value of an attr of type t, if it can be one.
func ToAttr(v Value, t registry.AttrType) (registry.Value, bool) {
	if o, ok := v.(Opaque); ok {
		return o.Value, true
	}
	elements, isList := v.(List)
	if !isList {
		pb := scalarAttr(v, t)
		return attrvalue.Wrap(pb), pb != nil
	}
	all := new(tfpb.AttrValue_ListValue)
	for _, e := range elements {
		if !attrvalue.Append(all, scalarAttr(e, t.Element())) {
			return registry.Value{}, false
		}
	}
	return attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: all}}), t.IsList()
}

func scalarAttr(v Value, t registry.AttrType) *tfpb.AttrValue {
	pb, is := new(tfpb.AttrValue), t
	switch v := v.(type) {
	case Int:
		if t == registry.FloatAttr {
			return scalarAttr(Float(v), t)
		}
		pb.Value, is = &tfpb.AttrValue_I{I: int64(v)}, registry.IntAttr
	case Float:
		pb.Value, is = &tfpb.AttrValue_F{F: float32(v)}, registry.FloatAttr
	case Bool:
		pb.Value, is = &tfpb.AttrValue_B{B: bool(v)}, registry.BoolAttr
	case Text:
		pb.Value, is = &tfpb.AttrValue_S{S: []byte(v)}, registry.StringAttr
	case DType:
		pb.Value, is = &tfpb.AttrValue_Type{Type: tfpb.DataType(v.DataType)}, registry.TypeAttr
		if v.Placeholder != "" {
			pb.Value = &tfpb.AttrValue_Placeholder{Placeholder: v.Placeholder}
		}
	case Opaque:
		pb = attrvalue.Unwrap(v.Value)
	default:
		return nil
	}
	if is != t {
		return nil
	}
	return pb
}
