package ccops

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// kernelBuilder gathers the calls in one REGISTER_KERNEL_BUILDER. The op and the
// device must be known. Whatever else is not goes into unread as it is spelt, so
// that a check still sees whether it changed.
type kernelBuilder struct {
	*stream
	def    *tfpb.KernelDef
	unread []string
}

// kernel reads from after REGISTER_KERNEL_BUILDER through its parenthesis. It
// returns nil if that gives no kernel.
func (s *stream) kernel(start token) *tfpb.KernelDef {
	if s.next().text != "(" {
		s.fail(s.unexpanded(start))
		return nil
	}
	b := &kernelBuilder{stream: s, def: new(tfpb.KernelDef)}
	err := b.calls(start, s.arguments(start, s.next)[0])
	if err == nil && b.def.DeviceType == "" && b.unread == nil {
		return nil // With no device it serves nothing.
	} else if err == nil && (!isWord(b.def.Op) || !isWord(b.def.DeviceType)) {
		err = start.errorf("cannot tell the op and the device of this kernel").Try("Name a folder that has the headers of its macros, or supply them with --cc-define.")
	}
	if err != nil {
		s.fail(withRemedy(err, "Or leave out the file with --cc-skip %s, or all kernels with --cc-skip %s.", words.Shell(path.Base(start.file.path)), kernelMacro))
	}
	if s.err != nil {
		return nil
	}
	if b.unread != nil {
		b.constrain(registry.UnreadConstraint, stringList(b.unread...))
	}
	return b.def
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' })
}

func stringList(texts ...string) *tfpb.AttrValue_ListValue {
	list := new(tfpb.AttrValue_ListValue)
	for _, text := range texts {
		list.S = append(list.S, []byte(text))
	}
	return list
}

func constraint(attr string, allowed *tfpb.AttrValue_ListValue) *tfpb.KernelDef_AttrConstraint {
	return &tfpb.KernelDef_AttrConstraint{Name: attr, AllowedValues: &tfpb.AttrValue{Value: &tfpb.AttrValue_List{List: allowed}}}
}

func (b *kernelBuilder) constrain(attr string, allowed *tfpb.AttrValue_ListValue) {
	b.def.Constraint = append(b.def.Constraint, constraint(attr, allowed))
}

// kernelCall is name<template>(arguments).
type kernelCall struct {
	name      token
	template  []token
	arguments [][]token
}

func (b *kernelBuilder) calls(start token, chain []token) error {
	for _, tokens := range splitAt(chain, ".") {
		if textAt(tokens, 0) == "template" {
			tokens = tokens[1:]
		}
		name, rest := parseName(tokens)
		if name == nil || textAt(rest, 0) != "(" || closer(rest, 0) != len(rest)-1 {
			b.unread = append(b.unread, glued(tokens, len(tokens)))
			continue
		}
		last := name[len(name)-1]
		call := kernelCall{last.token, last.template, splitAt(rest[1:len(rest)-1], ",")}
		switch unread, err := b.apply(call); {
		case err != nil:
			return err
		case unread == "?":
			b.unread = append(b.unread, glued(tokens, len(tokens)))
		case unread != "":
			b.unread = append(b.unread, unread)
		}
	}
	return b.spend(0, start.place)
}

// apply returns what it could not read of a call, which is "?" for all of it.
func (b *kernelBuilder) apply(call kernelCall) (unread string, err error) {
	first := call.arguments[0]
	switch call.name.text {
	case "HostMemory": // no part of which nodes run
	case "Name":
		b.def.Op, err = b.text(call.name, first)
	case "Device":
		b.def.DeviceType, err = b.device(call.name, first)
	case "Label":
		b.def.Label, err = b.text(call.name, first)
		return b.unreadIf(err)
	case "Priority":
		values, err := b.values(call.name, first)
		if err != nil || len(values) != 1 || !values[0].isNumber {
			return "?", limitOnly(err)
		}
		b.def.Priority = int32(values[0].n)
	case "TypeConstraint", "AttrConstraint":
		attr, err := b.text(call.name, first)
		if err != nil || !isWord(attr) || attr[0] == '#' {
			return "?", limitOnly(err)
		}
		allowed, spelt := b.allowed(call)
		if allowed == nil {
			return attr + "=" + strings.TrimPrefix(spell(spelt), "::"), nil
		}
		b.constrain(attr, allowed)
	default:
		return "?", nil
	}
	return "", err
}

func (b *kernelBuilder) unreadIf(err error) (string, error) {
	if err != nil {
		return "?", limitOnly(err)
	}
	return "", nil
}

// limitOnly returns an error only if it must end the reading.
func limitOnly(err error) error {
	if errors.As(err, new(limitError)) {
		return err
	}
	return nil
}

func (b *kernelBuilder) device(call token, tokens []token) (string, error) {
	name, rest := parseName(tokens)
	constant := ""
	if name != nil && len(rest) == 0 {
		constant = name[len(name)-1].text
	}
	device, isConstant := strings.CutPrefix(constant, "DEVICE_")
	if isConstant && slices.Contains([]string{"CPU", "GPU", "DEFAULT", "SYCL", "TPU", "TPU_SYSTEM", "XLA_CPU", "XLA_GPU"}, device) {
		return device, nil
	}
	return b.text(call, tokens)
}

// allowed returns the values of a constraint, or nil, and how they are spelt.
func (b *kernelBuilder) allowed(call kernelCall) (*tfpb.AttrValue_ListValue, []token) {
	list := new(tfpb.AttrValue_ListValue)
	if len(call.arguments) != 2 {
		t, ok := b.cppType(call.template, 0)
		if list.Type = append(list.Type, t); !ok || call.name.text != "TypeConstraint" {
			return nil, call.template
		}
		return list, nil
	}
	spelt := call.arguments[1]
	if name, rest := parseName(spelt); len(name) == 1 && len(rest) == 0 && !strings.HasPrefix(name[0].text, "DT_") {
		if defined := b.constantNamed(name[0].token); defined != nil {
			spelt = defined
		}
	}
	for _, tokens := range splitAt(unbraced(spelt), ",") {
		if len(tokens) > 0 && !b.addAllowed(list, call, tokens) {
			return nil, spelt
		}
	}
	return list, nil
}

func (b *kernelBuilder) addAllowed(list *tfpb.AttrValue_ListValue, call kernelCall, tokens []token) bool {
	switch text := spell(tokens); {
	case call.name.text == "TypeConstraint":
		t, ok := b.dataTypeValue(tokens)
		list.Type = append(list.Type, t)
		return ok
	case text == "true" || text == "false":
		list.B = append(list.B, text == "true")
		return true
	}
	values, err := b.values(call.name, tokens)
	switch {
	case err != nil || len(values) != 1:
		return false
	case values[0].isNumber:
		list.I = append(list.I, values[0].n)
	default:
		list.S = append(list.S, []byte(values[0].text))
	}
	return true
}

// dataTypeValue reads DT_FLOAT, or DataTypeToEnum<float>::v().
func (s *stream) dataTypeValue(tokens []token) (tfpb.DataType, bool) {
	name, rest := parseName(tokens)
	if n := len(name); n >= 2 && name[n-2].text == "DataTypeToEnum" && len(rest) <= 2 {
		return s.cppType(name[n-2].template, 0)
	} else if n == 0 || len(rest) > 0 {
		return 0, false
	}
	t, ok := tfpb.DataType_value[name[len(name)-1].text]
	return tfpb.DataType(t), ok
}

// cppTypes holds the C++ types that are not named as their dtypes are. Those whose
// size depends on the platform, such as long, are not known.
var cppTypes = map[string]string{
	"int": "int32", "unsigned": "uint32", "unsignedint": "uint32", "short": "int16", "unsignedshort": "uint16",
	"signedchar": "int8", "unsignedchar": "uint8", "longlong": "int64", "unsignedlonglong": "uint64",
	"tstring": "string", "ResourceHandle": "resource", "Variant": "variant",
	"std::complex<float>": "complex64", "std::complex<double>": "complex128",
}

// cppType returns the dtype of a C++ type, through its aliases.
func (s *stream) cppType(tokens []token, depth int) (tfpb.DataType, bool) {
	text := strings.TrimPrefix(glued(tokens, len(tokens)), "::")
	name, rest := parseName(tokens)
	isName := name != nil && len(rest) == 0 && name[len(name)-1].template == nil
	if isName && (len(name) == 1 || len(name) == 2 && slices.Contains([]string{"tensorflow", "tsl", "std", "Eigen"}, name[0].text)) {
		text = name[len(name)-1].text
	}
	if usual, ok := cppTypes[text]; ok {
		text = usual
	}
	if t, ok := dataType(strings.TrimSuffix(text, "_t")); ok || !isName || len(name) > 1 || depth > maxAliases || s.steps > maxSteps {
		return t, ok
	}
	var found []tfpb.DataType
	for _, target := range s.aliasesOf(text) {
		t, ok := s.cppType(target, depth+1)
		if found = append(found, t); !ok || t != found[0] {
			return 0, false
		}
	}
	if found == nil {
		return 0, false
	}
	return found[0], true
}
