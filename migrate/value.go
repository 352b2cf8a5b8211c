package migrate

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/attrvalue"
	"github.com/opcompat/opcompat/internal/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// value is what an expression in a rule yields.
type value interface{ fmt.Stringer }

type (
	integer int64
	decimal float64
	boolean bool
	text    string
	list    []value

	// dtype is a DataType or, in a function, the attr that will supply one.
	dtype struct {
		registry.DataType
		placeholder string
	}

	// opaque is an attr value that a rule can only pass on: a shape, a tensor,
	// a function or a placeholder.
	opaque struct{ registry.Value }

	// tensor is an output of a draft or, if draft is external, a data input of
	// the node being rewritten.
	tensor struct {
		draft, index int
		dtype        dtype
	}

	// outputs is the result of an op that does not have just one.
	outputs struct {
		ports   registry.Ports
		tensors []tensor // shorter than ports if the last ones did not survive
	}
)

const external = -1

var (
	typeFloat    = typeOf(tfpb.DataType_DT_FLOAT)
	typeDouble   = typeOf(tfpb.DataType_DT_DOUBLE)
	typeInt32    = typeOf(tfpb.DataType_DT_INT32)
	typeInt64    = typeOf(tfpb.DataType_DT_INT64)
	typeBool     = typeOf(tfpb.DataType_DT_BOOL)
	typeString   = typeOf(tfpb.DataType_DT_STRING)
	typeResource = typeOf(tfpb.DataType_DT_RESOURCE)
)

func typeOf(t tfpb.DataType) dtype { return dtype{DataType: registry.DataType(t)} }

func (v integer) String() string { return fmt.Sprint(int64(v)) }
func (v decimal) String() string { return fmt.Sprint(float64(v)) }
func (v boolean) String() string { return fmt.Sprint(bool(v)) }
func (v text) String() string    { return fmt.Sprintf("%q", string(v)) }
func (v tensor) String() string  { return "a " + v.dtype.String() + " tensor" }
func (outputs) String() string   { return "the outputs of an op" }

func (v list) String() string {
	texts := make([]string, len(v))
	for i, e := range v {
		texts[i] = e.String()
	}
	return "list(" + strings.Join(texts, ", ") + ")"
}

func (v dtype) String() string {
	if v.placeholder != "" {
		return "$" + v.placeholder
	}
	return v.DataType.String()
}

// fromAttr returns an attr's value, which has type t if that is known.
func fromAttr(v registry.Value, t registry.AttrType) value {
	if name := v.Placeholder(); name != "" {
		if t == registry.TypeAttr {
			return dtype{placeholder: name}
		}
		return opaque{v}
	}
	switch t := v.Type(); t {
	case registry.IntAttr:
		return integer(v.Int())
	case registry.FloatAttr:
		return decimal(v.Float())
	case registry.BoolAttr:
		return boolean(v.Bool())
	case registry.StringAttr:
		return text(v.Text())
	case registry.TypeAttr:
		return dtype{DataType: v.DataType()}
	case registry.ShapeAttr, registry.TensorAttr, registry.FuncAttr:
		return opaque{v}
	}
	elements := list{}
	for _, e := range v.Elements() {
		elements = append(elements, fromAttr(e, ""))
	}
	return elements
}

// toAttr returns v as the value of an attr of type t, if it can be one.
func toAttr(v value, t registry.AttrType) (registry.Value, bool) {
	if o, ok := v.(opaque); ok {
		return o.Value, true
	}
	elements, isList := v.(list)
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

func scalarAttr(v value, t registry.AttrType) *tfpb.AttrValue {
	pb, is := new(tfpb.AttrValue), t
	switch v := v.(type) {
	case integer:
		if t == registry.FloatAttr {
			return scalarAttr(decimal(v), t)
		}
		pb.Value, is = &tfpb.AttrValue_I{I: int64(v)}, registry.IntAttr
	case decimal:
		pb.Value, is = &tfpb.AttrValue_F{F: float32(v)}, registry.FloatAttr
	case boolean:
		pb.Value, is = &tfpb.AttrValue_B{B: bool(v)}, registry.BoolAttr
	case text:
		pb.Value, is = &tfpb.AttrValue_S{S: []byte(v)}, registry.StringAttr
	case dtype:
		pb.Value, is = &tfpb.AttrValue_Type{Type: tfpb.DataType(v.DataType)}, registry.TypeAttr
		if v.placeholder != "" {
			pb.Value = &tfpb.AttrValue_Placeholder{Placeholder: v.placeholder}
		}
	case opaque:
		pb = attrvalue.Unwrap(v.Value)
	default:
		return nil
	}
	if is != t {
		return nil
	}
	return pb
}
