package ccops

import (
	"errors"
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// addArg parses NAME: [Ref(] [LENGTH *] TYPE [)].
func (b *builder) addArg(s spec, isOutput bool) error {
	list, call := &b.def.InputArg, "Input"
	if isOutput {
		list, call = &b.def.OutputArg, "Output"
	}
	if err := b.spend(len(b.def.Attr), s.place); err != nil {
		return err
	}
	arg, err := b.parseArg(&cursor{s.text})
	if err != nil {
		return rejected(s.place, "%s(%.100q): %v", call, s.text, err)
	}
	*list = append(*list, arg)
	// The length of a list of tensors is at least 1, unless its attr says otherwise.
	if attr := b.attr(arg.NumberAttr + arg.TypeListAttr); attr != nil && !attr.HasMinimum {
		attr.HasMinimum, attr.Minimum = true, 1
	}
	// An op that names the resource dtype is stateful, and one that merely allows it is not.
	b.def.IsStateful = b.def.IsStateful || arg.Type == tfpb.DataType_DT_RESOURCE
	return nil
}

func (b *builder) parseArg(c *cursor) (*tfpb.OpDef_ArgDef, error) {
	arg := &tfpb.OpDef_ArgDef{Name: c.label()}
	if arg.Name == "" || arg.Name != strings.ToLower(arg.Name) {
		return nil, errors.New("it must start with a name in lower case and a colon")
	}
	arg.IsRef = c.opens("Ref")
	name := c.name()
	if name != "" && c.accept("*") {
		arg.NumberAttr, name = name, c.name()
	}
	t, isType := dataType(name)
	switch attr := b.attr(name); {
	case name == "":
		return nil, c.expected("a dtype or an attr")
	case isType:
		arg.Type = t
	case attr == nil:
		return nil, fmt.Errorf("%.60s is neither a dtype nor an attr", name)
	case attr.Type == "type":
		arg.TypeAttr = name
	case attr.Type == "list(type)":
		arg.TypeListAttr = name
	default:
		return nil, fmt.Errorf("attr %.60s is a %s, not a type or list(type)", name, attr.Type)
	}
	switch {
	case arg.IsRef && !c.accept(")"):
		return nil, c.expected("a )")
	case c.rest != "":
		return nil, c.expected("nothing more")
	}
	return arg, nil
}

func (b *builder) attr(name string) *tfpb.OpDef_AttrDef {
	for _, attr := range b.def.Attr {
		if attr.Name == name {
			return attr
		}
	}
	return nil
}
