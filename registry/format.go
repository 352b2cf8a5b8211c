package registry

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// String returns v as people write it: 3, "SAME", float, [1, 2], shape(?, 3).
func (v Value) String() string {
	switch value := v.pb().GetValue().(type) {
	case *tfpb.AttrValue_S:
		return strconv.Quote(string(value.S))
	case *tfpb.AttrValue_I:
		return strconv.FormatInt(value.I, 10)
	case *tfpb.AttrValue_F:
		return pbtext.Float(float64(value.F), 32)
	case *tfpb.AttrValue_B:
		return strconv.FormatBool(value.B)
	case *tfpb.AttrValue_Type:
		return DataType(value.Type).String()
	case *tfpb.AttrValue_Shape:
		return formatShape(value.Shape)
	case *tfpb.AttrValue_Tensor:
		return "tensor{" + pbtext.Line(value.Tensor) + "}"
	case *tfpb.AttrValue_Func:
		return "func{" + pbtext.Line(value.Func) + "}"
	case *tfpb.AttrValue_Placeholder:
		return "$" + value.Placeholder
	case *tfpb.AttrValue_List:
		return "[" + join(v.Elements()) + "]"
	}
	return "{" + pbtext.Line(v.pb()) + "}"
}

func formatShape(shape *tfpb.TensorShapeProto) string {
	if shape.GetUnknownRank() {
		return "shape(unknown)"
	}
	dims := make([]string, len(shape.GetDim()))
	for i, d := range shape.GetDim() {
		dims[i] = "?"
		if d.GetSize() != -1 {
			dims[i] = strconv.FormatInt(d.GetSize(), 10)
		}
	}
	return "shape(" + strings.Join(dims, ", ") + ")"
}

func join[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

// Spec returns the arg's type as REGISTER_OP spells it: float, N * T, Ref(T).
func (a Arg) Spec() string {
	spec := a.TypeAttr + a.TypeListAttr
	if a.Type != 0 {
		spec = a.Type.String()
	}
	if a.NumberAttr != "" {
		spec = a.NumberAttr + " * " + spec
	}
	if a.IsRef {
		spec = "Ref(" + spec + ")"
	}
	return spec
}

// String returns the arg as REGISTER_OP spells it: "values: N * T".
func (a Arg) String() string { return a.Name + ": " + a.Spec() }

// String returns the attr as REGISTER_OP spells it: "T: {half, float} = float".
func (a Attr) String() string {
	spec := string(a.Type)
	if a.Allowed.IsSet() {
		spec = "{" + join(a.Allowed.Elements()) + "}"
		if a.Type.IsList() {
			spec = "list(" + spec + ")"
		}
	}
	if a.HasMinimum {
		spec += " >= " + strconv.FormatInt(a.Minimum, 10)
	}
	if a.Default.IsSet() {
		spec += " = " + a.Default.String()
	}
	return a.Name + ": " + spec
}
