package pbtext

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Unknown is one field that our descriptors lack.
type Unknown struct {
	// Text is the field and its value: `is_pure: true`, or `22: 1` where only
	// the number is known.
	Text string
	// NameOnly is true if the field was read from text.
	NameOnly bool
}

// Unknowns splits a message's unknown bytes into fields.
func Unknowns(raw []byte) []Unknown {
	var fields []Unknown
	for len(raw) > 0 {
		number, kind, size := protowire.ConsumeField(raw)
		if size < 0 {
			return append(fields, Unknown{Text: fmt.Sprintf("%q", raw)})
		}
		_, _, tag := protowire.ConsumeTag(raw)
		value := raw[tag:size]
		raw = raw[size:]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		switch {
		case kind == protowire.BytesType && number == textField:
			fields = append(fields, Unknown{Text: string(value), NameOnly: true})
		case kind == protowire.VarintType:
			n, _ := protowire.ConsumeVarint(value)
			fields = append(fields, Unknown{Text: fmt.Sprintf("%d: %d", number, n)})
		default:
			fields = append(fields, Unknown{Text: fmt.Sprintf("%d: %q", number, value)})
		}
	}
	return fields
}

// Walk calls visit for m and every message inside it, in a stable order, with
// the field that holds it (nil for m). It does not descend where visit
// returns false.
func Walk(m protoreflect.Message, visit func(protoreflect.FieldDescriptor, protoreflect.Message) bool) {
	var walk func(protoreflect.FieldDescriptor, protoreflect.Message)
	walk = func(holder protoreflect.FieldDescriptor, m protoreflect.Message) {
		if !visit(holder, m) {
			return
		}
		eachValue(m, func(field protoreflect.FieldDescriptor, v protoreflect.Value) {
			if field.Message() != nil {
				walk(field, v.Message())
			}
		})
	}
	walk(nil, m)
}

// FirstNameOnly returns a field or enum name in m that has no number, or "".
func FirstNameOnly(m protoreflect.Message) string {
	found := ""
	Walk(m, func(_ protoreflect.FieldDescriptor, m protoreflect.Message) bool {
		for _, u := range Unknowns(m.GetUnknown()) {
			if u.NameOnly && found == "" {
				found = u.Text
			}
		}
		eachValue(m, func(field protoreflect.FieldDescriptor, v protoreflect.Value) {
			if field.Enum() != nil && found == "" {
				found, _ = StandInName(v.Enum())
			}
		})
		return found == ""
	})
	return found
}
