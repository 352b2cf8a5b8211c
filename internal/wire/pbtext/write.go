// Package pbtext writes protobuf text as TensorFlow's C++ does, and carries
// the fields and enum names that a newer TensorFlow may have added.
//
// Go's prototext varies its output on purpose, so it cannot serve for files
// that are compared byte for byte or kept under version control.
package pbtext

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// Marshal returns m with one field a line and two-space indents. It fails on
// an unknown field from a binary file, which text cannot express.
func Marshal(m proto.Message) ([]byte, error) { return Parser{}.Marshal(m) }

// Marshal is the function of that name, but gives the number of an enum value
// whose name p does not know.
func (p Parser) Marshal(m proto.Message) ([]byte, error) {
	w := writer{parser: p, separator: '\n', indent: "  "}
	w.message(m.ProtoReflect(), 0)
	return w.out, w.err
}

// Line returns m on one line. Unknown fields are shown by number.
func Line(m proto.Message) string {
	w := writer{separator: ' '}
	w.message(m.ProtoReflect(), 0)
	return string(w.out[:max(0, len(w.out)-1)])
}

type writer struct {
	parser    Parser
	out       []byte
	separator byte
	indent    string
	err       error
}

func (w *writer) start(depth int, text string) {
	for range depth {
		w.out = append(w.out, w.indent...)
	}
	w.out = append(w.out, text...)
}

func (w *writer) message(m protoreflect.Message, depth int) {
	eachValue(m, func(field protoreflect.FieldDescriptor, v protoreflect.Value) {
		w.start(depth, string(field.Name()))
		if field.Message() != nil {
			w.out = append(w.out, ' ', '{', w.separator)
			w.message(v.Message(), depth+1)
			w.start(depth, "}")
		} else {
			w.out = w.appendScalar(append(w.out, ": "...), field, v)
		}
		w.out = append(w.out, w.separator)
	})
	for _, u := range Unknowns(m.GetUnknown()) {
		if !u.NameOnly && w.err == nil {
			w.err = fmt.Errorf("unknown field %.40s of %s has no name, so text cannot hold it", u.Text, m.Descriptor().Name())
		}
		w.start(depth, u.Text)
		w.out = append(w.out, w.separator)
	}
}

func (w *writer) appendScalar(out []byte, field protoreflect.FieldDescriptor, v protoreflect.Value) []byte {
	switch field.Kind() {
	case protoreflect.StringKind:
		return AppendQuoted(out, []byte(v.String()))
	case protoreflect.BytesKind:
		return AppendQuoted(out, v.Bytes())
	case protoreflect.FloatKind:
		return append(out, Float(v.Float(), 32)...)
	case protoreflect.DoubleKind:
		return append(out, Float(v.Float(), 64)...)
	case protoreflect.EnumKind:
		if value := field.Enum().Values().ByNumber(v.Enum()); value != nil && w.parser.knows(field.Enum().FullName().Append(value.Name())) {
			return append(out, value.Name()...)
		}
		if name, ok := StandInName(v.Enum()); ok {
			return append(out, name...)
		}
	}
	return append(out, v.String()...)
}

// Float formats f as C++ protobuf does: with the usual number of digits for
// its size, or with all of them where fewer would read back as another value.
func Float(f float64, bits int) string {
	switch {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	}
	usual, all := 15, 17
	if bits == 32 {
		usual, all = 6, 9
	}
	text := strconv.FormatFloat(f, 'g', usual, 64)
	if back, err := strconv.ParseFloat(text, bits); err == nil && back == f {
		return text
	}
	return strconv.FormatFloat(f, 'g', all, 64)
}

var escapes = [256]string{'\n': `\n`, '\r': `\r`, '\t': `\t`, '"': `\"`, '\'': `\'`, '\\': `\\`}

// AppendQuoted appends s as a string literal, with C's escapes.
func AppendQuoted(out, s []byte) []byte {
	out = append(out, '"')
	for _, c := range s {
		switch {
		case escapes[c] != "":
			out = append(out, escapes[c]...)
		case c < ' ' || c > '~':
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// eachValue visits m's values by field number, each element of a list in
// turn, and a map's entries as messages sorted by key.
func eachValue(m protoreflect.Message, visit func(protoreflect.FieldDescriptor, protoreflect.Value)) {
	for _, field := range fieldsByNumber(m.Descriptor()) {
		if !m.Has(field) {
			continue
		}
		switch v := m.Get(field); {
		case field.IsMap():
			for _, key := range sortedKeys(v.Map()) {
				entry := dynamicpb.NewMessage(field.Message())
				entry.Set(field.MapKey(), key.Value())
				entry.Set(field.MapValue(), v.Map().Get(key))
				visit(field, protoreflect.ValueOfMessage(entry))
			}
		case field.IsList():
			for i := range v.List().Len() {
				visit(field, v.List().Get(i))
			}
		default:
			visit(field, v)
		}
	}
}

var fieldOrder sync.Map // protoreflect.MessageDescriptor to []protoreflect.FieldDescriptor

func fieldsByNumber(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	held, _ := fieldOrder.Load(message)
	if fields, ok := held.([]protoreflect.FieldDescriptor); ok {
		return fields
	}
	fields := make([]protoreflect.FieldDescriptor, message.Fields().Len())
	for i := range fields {
		fields[i] = message.Fields().Get(i)
	}
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	fieldOrder.Store(message, fields)
	return fields
}

func sortedKeys(m protoreflect.Map) []protoreflect.MapKey {
	keys := make([]protoreflect.MapKey, 0, m.Len())
	m.Range(func(key protoreflect.MapKey, _ protoreflect.Value) bool {
		keys = append(keys, key)
		return true
	})
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return cmp.Compare(a.String(), b.String()) })
	return keys
}
