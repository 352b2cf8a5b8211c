package registry

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// newNames takes the fields and enum names of a newer TensorFlow out of a
// message's text, so that prototext can parse the rest, and then puts them
// into the parsed message.
type newNames struct {
	text   []byte
	list   *opList
	known  []byte // text[:copied], less what was set aside
	copied int
	aside  []asideField
}

type asideField struct {
	path []step
	text string
}

type step struct {
	field protoreflect.FieldDescriptor
	index int
}

func (n *newNames) setAside(body span, message protoreflect.MessageDescriptor, path []step) error {
	seen := map[protoreflect.FieldDescriptor]int{}
	for s := scan(n.text, body); ; {
		f, more, err := s.next()
		if err != nil || !more {
			return err
		}
		field := message.Fields().ByName(protoreflect.Name(f.name))
		if field == nil {
			if !isFieldName(f.name) {
				return inputerr.At("", f.line, "%s has no field %.40q", message.Name(), f.name).Try("Field names are written in lower case.")
			}
			text, err := n.list.unknownField(n.text, f)
			if err != nil {
				return err
			}
			n.aside = append(n.aside, asideField{slices.Clone(path), text})
			n.replace(f.span, strings.Repeat("\n", bytes.Count(n.text[f.start:f.end], []byte("\n"))))
			continue
		}
		for _, v := range f.values {
			switch {
			case f.message && field.Message() != nil && !field.IsMap():
				err = n.setAside(v, field.Message(), append(path, step{field, seen[field]}))
			case !f.message && field.Enum() != nil:
				n.enum(v, field.Enum())
			}
			if err != nil {
				return err
			}
			seen[field]++
		}
	}
}

// enum replaces a name that is spelt like the enum's own by a stand-in. Any
// other spelling is a mistake, and is left for prototext to report.
func (n *newNames) enum(v span, enum protoreflect.EnumDescriptor) {
	name := string(n.text[v.start:v.end])
	prefix, _, _ := strings.Cut(string(enum.Values().Get(0).Name()), "_")
	if enum.Values().ByName(protoreflect.Name(name)) == nil && strings.HasPrefix(name, prefix+"_") &&
		name == strings.ToUpper(name) && protoreflect.Name(name).IsValid() {
		n.list.noteUnknown(name)
		n.replace(v, strconv.Itoa(int(pbtext.StandIn(name))))
	}
}

func (n *newNames) replace(old span, with string) {
	n.known = append(append(n.known, n.text[n.copied:old.start]...), with...)
	n.copied = old.end
}

func (n *newNames) restore(root protoreflect.Message) {
	for _, f := range n.aside {
		m := root
		for _, s := range f.path {
			if s.field.IsList() {
				m = m.Get(s.field).List().Get(s.index).Message()
			} else {
				m = m.Mutable(s.field).Message()
			}
		}
		m.SetUnknown(pbtext.AppendTextField(m.GetUnknown(), f.text))
	}
}

// unknownField notes a field that we do not know, and returns it on one line,
// so that layout, comments and the choice of quotes do not count as changes.
func (l *opList) unknownField(text []byte, f textField) (string, error) {
	l.noteUnknown("field " + string(f.name))
	out, err := l.appendCanonical(nil, text, f)
	return strings.TrimSuffix(string(out), " "), err
}

func (l *opList) appendCanonical(out, text []byte, f textField) ([]byte, error) {
	if len(f.values) == 0 {
		return append(append(out, f.name...), ": [] "...), l.spendOnUnknown(f.line, len(f.name))
	}
	for _, v := range f.values {
		// A message is paid for at each level, since each level scans it.
		err := l.spendOnUnknown(f.line, len(f.name)+v.end-v.start)
		if out = append(out, f.name...); err == nil && f.message {
			out, err = l.appendCanonicalBody(append(out, " { "...), text, v)
			out = append(out, "} "...)
		} else if err == nil {
			out = append(out, ": "+canonicalScalar(text[v.start:v.end])+" "...)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (l *opList) appendCanonicalBody(out, text []byte, body span) ([]byte, error) {
	for s := scan(text, body); ; {
		f, more, err := s.next()
		switch {
		case err != nil && text[f.start] == '[': // an extension or an expanded Any, which stays as it was written
			return append(out, text[f.start:body.end]...), nil
		case err != nil || !more:
			return out, err
		}
		if out, err = l.appendCanonical(out, text, f); err != nil {
			return nil, err
		}
	}
}

func canonicalScalar(value []byte) string {
	var asString tfpb.AttrValue
	if prototext.Unmarshal(append([]byte("s:"), value...), &asString) == nil {
		return string(pbtext.AppendQuoted(nil, asString.GetS()))
	}
	return string(value)
}
