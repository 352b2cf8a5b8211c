package registry

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/pbtext"
	"github.com/opcompat/opcompat/internal/tfpb"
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
				return inputerr.At("", f.line, "%s has no field %q", message.Name(), f.name).Try("Field names are written in lower case.")
			}
			n.list.noteUnknown("field " + string(f.name))
			n.aside = append(n.aside, asideField{slices.Clone(path), canonical(n.text, f)})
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

// canonical returns an unknown field on one line, so that layout, comments
// and the choice of quotes do not count as changes.
func canonical(text []byte, f textField) string {
	var parts []string
	for _, v := range f.values {
		if f.message {
			parts = append(parts, string(f.name)+" { "+canonicalBody(text, v)+"}")
		} else {
			parts = append(parts, string(f.name)+": "+canonicalScalar(text[v.start:v.end]))
		}
	}
	if len(parts) == 0 {
		return string(f.name) + ": []"
	}
	return strings.Join(parts, " ")
}

func canonicalBody(text []byte, body span) string {
	var b strings.Builder
	for s := scan(text, body); ; {
		f, more, err := s.next()
		switch {
		case err != nil: // an extension or an expanded Any, which stays as it was written
			return b.String() + string(text[f.start:body.end])
		case !more:
			return b.String()
		}
		b.WriteString(canonical(text, f) + " ")
	}
}

func canonicalScalar(value []byte) string {
	var asString tfpb.AttrValue
	if prototext.Unmarshal(append([]byte("s:"), value...), &asString) == nil {
		return string(pbtext.AppendQuoted(nil, asString.GetS()))
	}
	return string(value)
}
