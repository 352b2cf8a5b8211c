package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// This reads and writes the notation that testdata/README.md describes.

var (
	factPattern = regexp.MustCompile(`^(?:(\w+):)?(\*|\[[^]]*\])?(?:\{([^}]*)\}|([^{<!]+))?(?:<(.*)>)?((?:!\w*)*)$`)
	attrPattern = regexp.MustCompile(`^(\w+)=(.*)$`)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("[,]", r) })
}

func dtypeNamed(name string) registry.DataType {
	dtype, _ := registry.ParseDataType(name)
	return dtype
}

func parseShape(text string) Shape {
	s := Shape{Ranked: text != "*"}
	for _, size := range items(strings.Trim(text, "*")) {
		s.Dims = append(s.Dims, must(strconv.ParseInt(strings.Replace(size, "?", "-1", 1), 10, 64)))
	}
	return s
}

// parseElement also returns the dtype that goes without saying.
func parseElement(text string) (Element, string) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return intElement(n), "int32"
	} else if x, err := strconv.ParseFloat(text, 64); err == nil {
		return floatElement(x), "float"
	} else if s, err := strconv.Unquote(text); err == nil {
		return stringElement(s), "string"
	} else if text != "?" {
		return boolElement(must(strconv.ParseBool(text))), "bool"
	}
	return Element{}, ""
}

func parseFact(text string) Fact {
	m := factPattern.FindStringSubmatch(text)
	dtype, shape, elements, bare, held, excludes := m[1], m[2], items(m[3]), m[4], m[5], m[6]
	f := Fact{Shape: parseShape(shape)}
	if bare != "" {
		elements = []string{bare}
	} else if shape == "" {
		f.Shape = Shaped(int64(len(elements)))
	}
	if bare != "" || strings.Contains(text, "{") {
		f.Elements, f.DType = []Element{}, dtypeNamed("int32")
	} else {
		f.DType = dtypeNamed("float")
	}
	for _, text := range elements {
		e, natural := parseElement(text)
		if f.Elements = append(f.Elements, e); natural != "" {
			f.DType = dtypeNamed(natural)
		}
	}
	if dtype != "" {
		f.DType = dtypeNamed(dtype)
	}
	for part := range strings.FieldsFuncSeq(held, func(r rune) bool { return r == ';' }) {
		f.Handle = append(f.Handle, Fact{Shape: parseShape(part)})
	}
	for name := range strings.SplitSeq(excludes, "!") {
		f.Excludes |= specialNames[name]
	}
	return f
}

// describe writes a fact without its dtype, and with what it excludes if asked.
func describe(f Fact, excludes bool) string {
	text := strings.ReplaceAll(f.Shape.String(), " ", "")
	if !f.Ranked {
		text = "*"
	}
	if f.Elements != nil {
		elements := strings.ReplaceAll(strings.Trim(fmt.Sprint(f.Elements), "[]"), " ", ",")
		switch f.Rank() {
		case 0:
			text = elements
		case 1:
			text = "{" + elements + "}"
		default:
			text += "{" + elements + "}"
		}
	}
	if f.Handle != nil {
		var held []string
		for _, h := range f.Handle {
			held = append(held, describe(h, false))
		}
		text += "<" + strings.Join(held, ";") + ">"
	}
	if !excludes {
		return text
	}
	names := slices.DeleteFunc([]string{"nan", "inf", "negative", "zero"}, func(name string) bool { return f.MayHold(specialNames[name]) })
	return text + "!" + strings.Join(names, "!")
}

func shapeMessage(s Shape) *tfpb.TensorShapeProto {
	pb := &tfpb.TensorShapeProto{UnknownRank: !s.Ranked}
	for _, size := range s.Dims {
		pb.Dim = append(pb.Dim, &tfpb.TensorShapeProto_Dim{Size: size})
	}
	return pb
}

func parseValue(of registry.AttrType, text string) registry.Value {
	switch {
	case strings.HasPrefix(text, "$"):
		return attrvalue.Wrap(&tfpb.AttrValue{Value: &tfpb.AttrValue_Placeholder{Placeholder: text[1:]}})
	case of.IsList():
		list, parts := new(tfpb.AttrValue_ListValue), items(text)
		if of.Element() == registry.ShapeAttr {
			parts = strings.Split(text, ";")
		}
		for _, part := range parts {
			attrvalue.Append(list, attrvalue.Unwrap(parseValue(of.Element(), part)))
		}
		return attrvalue.List(list)
	case of == registry.IntAttr:
		return attrvalue.Int(must(strconv.ParseInt(text, 10, 64)))
	case of == registry.BoolAttr:
		return attrvalue.Bool(must(strconv.ParseBool(text)))
	case of == registry.TypeAttr:
		return attrvalue.Type(dtypeNamed(text))
	case of == registry.ShapeAttr:
		return attrvalue.Shape(shapeMessage(parseShape(text)))
	case of == registry.TensorAttr:
		f := parseFact(text)
		pb := &tfpb.TensorProto{Dtype: tfpb.DataType(f.DType), TensorShape: shapeMessage(f.Shape)}
		for _, e := range f.Elements {
			pb.IntVal = append(pb.IntVal, int32(e.Int()))
		}
		return attrvalue.Tensor(pb)
	}
	return attrvalue.Text(text)
}

// definition returns an op as the newest release that has it defines it.
func definition(t testing.TB, op string) *registry.Op {
	t.Helper()
	for _, version := range []string{"2.22.0", "1.15.5"} {
		if def := must(history.Load(version)).Op(op); def != nil {
			return def
		}
	}
	t.Fatalf("no release has the op %s", op)
	return nil
}

// parseNode sets the attrs that follow from the inputs: their dtypes, and the
// length of their lists.
func parseNode(t testing.TB, text string) Node {
	t.Helper()
	fields := strings.Fields(text)
	n := Node{Def: definition(t, fields[0]), Producer: 1000}
	for _, field := range fields[1:] {
		switch m := attrPattern.FindStringSubmatch(field); {
		case m == nil:
			n.Inputs = append(n.Inputs, parseFact(field))
		case m[1] == "producer":
			n.Producer = must(strconv.Atoi(m[2]))
		default:
			n.Attrs = attrvalue.With(n.Attrs, m[1], parseValue(n.Def.Attr(m[1]).Type, m[2]))
		}
	}
	imply := func(name string, v registry.Value) {
		if name != "" && !n.Attrs.Get(name).IsSet() {
			n.Attrs = attrvalue.With(n.Attrs, name, v)
		}
	}
	next := 0
	for _, arg := range n.Def.Inputs {
		if next < len(n.Inputs) {
			imply(arg.TypeAttr, attrvalue.Type(n.Inputs[next].DType))
		}
		imply(arg.NumberAttr, attrvalue.Int(int64(max(0, len(n.Inputs)-len(n.Def.Inputs)+1))))
		if next++; arg.NumberAttr != "" {
			next += int(n.Attrs.Get(arg.NumberAttr).Int()) - 1
		}
	}
	return n
}
