package ccops

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// cursor is the rest of a spec. Each method also takes the white space that
// follows what it reads.
type cursor struct{ rest string }

const spaces = " \t\n\v\f\r"

func (c *cursor) accept(prefix string) bool {
	rest, ok := strings.CutPrefix(c.rest, prefix)
	if ok {
		c.rest = strings.TrimLeft(rest, spaces)
	}
	return ok
}

// opens reads the likes of "list (", or nothing.
func (c *cursor) opens(name string) bool {
	ahead := *c
	if !ahead.accept(name) || !ahead.accept("(") {
		return false
	}
	*c = ahead
	return true
}

// name reads a letter, and then letters, digits and underscores.
func (c *cursor) name() string {
	n := 0
	for n < len(c.rest) && (isLetter(c.rest[n]) || n > 0 && (isDigit(c.rest[n]) || c.rest[n] == '_')) {
		n++
	}
	name := c.rest[:n]
	if n > 0 {
		c.accept(name)
	}
	return name
}

// label reads "name:", and returns "" if the spec does not start so.
func (c *cursor) label() string {
	if name := c.name(); c.accept(":") {
		return name
	}
	return ""
}

func (c *cursor) quoted() (string, bool) {
	if !strings.HasPrefix(c.rest, `"`) && !strings.HasPrefix(c.rest, "'") {
		return "", false
	}
	for n := 1; n < len(c.rest); n++ {
		switch c.rest[n] {
		case '\\':
			n++
		case c.rest[0]:
			text := c.rest[1:n]
			c.accept(c.rest[:n+1])
			return unescape(text)
		}
	}
	return "", false
}

func (c *cursor) expected(what string) error {
	if c.rest == "" {
		return fmt.Errorf("expected %s at its end", what)
	}
	return fmt.Errorf("expected %s at %.40q", what, c.rest)
}

// dataType is TensorFlow's DataTypeFromString, which minds letter case.
func dataType(name string) (tfpb.DataType, bool) {
	base, isRef := strings.CutSuffix(name, "_ref")
	if usual, ok := map[string]string{"float16": "half", "float32": "float", "float64": "double"}[base]; ok {
		base = usual
	}
	if isRef {
		base += "_ref"
	}
	t, ok := registry.ParseDataType(base)
	return tfpb.DataType(t), ok && t.String() == base
}

// addAttr parses NAME: TYPE [>= MINIMUM] [= DEFAULT].
func (b *builder) addAttr(s spec) error {
	attr, err := b.parseAttr(&cursor{s.text})
	if err != nil && !errors.As(err, new(*inputerr.Error)) {
		return rejected(s.place, "Attr(%.100q): %v", s.text, err)
	}
	b.def.Attr = append(b.def.Attr, attr)
	return err
}

func (b *builder) parseAttr(c *cursor) (*tfpb.OpDef_AttrDef, error) {
	attr := &tfpb.OpDef_AttrDef{Name: c.label()}
	if attr.Name == "" {
		return nil, errors.New("it must start with a name and a colon")
	}
	isList := c.opens("list")
	element, allowed, err := b.parseAttrType(c)
	if err != nil {
		return nil, err
	}
	if attr.Type = element; allowed != nil {
		attr.AllowedValues = &tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: allowed}}
	}
	if isList {
		if attr.Type = "list(" + element + ")"; !c.accept(")") {
			return nil, c.expected("a )")
		}
	}
	if (isList || element == "int") && c.accept(">=") {
		digits := c.rest[:len(c.rest)-len(strings.TrimLeft(strings.TrimPrefix(c.rest, "-"), "0123456789"))]
		if attr.Minimum, err = strconv.ParseInt(digits, 10, 64); err != nil {
			return nil, c.expected("a whole number")
		}
		attr.HasMinimum = c.accept(digits)
	}
	switch {
	case c.accept("="):
		attr.DefaultValue, err = parseDefault(element, isList, c.rest)
	case c.rest != "":
		err = c.expected("= or nothing more")
	}
	return attr, err
}

func (b *builder) parseAttrType(c *cursor) (element string, allowed *tfpb.AttrValue_ListValue, err error) {
	allowed = new(tfpb.AttrValue_ListValue)
	if !c.accept("{") {
		before := *c
		switch name := c.name(); name {
		case "string", "int", "float", "bool", "type", "shape", "tensor", "func":
			return name, nil, nil
		default:
			if allowed.Type, err = b.typeClass(name); allowed.Type == nil && err == nil {
				err = before.expected("an attr type, such as int or {float, double},")
			}
			return "type", allowed, err
		}
	}
	element, add := "type", b.allowType
	if strings.IndexAny(c.rest, `"'`) == 0 {
		element, add = "string", allowString
	}
	for {
		if err := add(c, allowed); err != nil {
			return "", nil, err
		}
		switch comma := c.accept(","); {
		case c.accept("}"):
			return element, allowed, nil
		case !comma:
			return "", nil, c.expected("a , or }")
		}
	}
}

func allowString(c *cursor, allowed *tfpb.AttrValue_ListValue) error {
	before := *c
	text, ok := c.quoted()
	if allowed.S = append(allowed.S, []byte(text)); !ok {
		return before.expected("a quoted string")
	}
	return nil
}

func (b *builder) allowType(c *cursor, allowed *tfpb.AttrValue_ListValue) error {
	before := *c
	name := c.name()
	types, err := b.typeClass(name)
	if t, ok := dataType(name); ok {
		types = []tfpb.DataType{t}
	}
	if allowed.Type = append(allowed.Type, types...); types == nil && err == nil {
		return before.expected("a dtype")
	}
	return err
}
