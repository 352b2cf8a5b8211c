package registry

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// UnknownField is a field from a TensorFlow newer than opcompat knows.
type UnknownField struct {
	// Member is the input, output or attr that holds the field, or "" for the
	// op itself.
	Member string
	// Text is the field and its value: `is_pure: true` from a text file, and
	// `22: 1` from a binary one.
	Text string
	// NameOnly is true for a field from a text file. It has no number, so it
	// cannot be compared with an unknown field from a binary file.
	NameOnly bool
}

// UnknownFields lists the op's unknown fields. Those inside a default are
// left out, because Value.Equal already compares them.
func (op *Op) UnknownFields() []UnknownField {
	if !op.novel {
		return nil
	}
	var all []UnknownField
	member := ""
	pbtext.Walk(op.def().ProtoReflect(), func(holder protoreflect.FieldDescriptor, m protoreflect.Message) bool {
		switch def := m.Interface().(type) {
		case *tfpb.OpDef_ArgDef:
			member = def.GetName()
		case *tfpb.OpDef_AttrDef:
			member = def.GetName()
		case *tfpb.OpDeprecation:
			member = ""
		case *tfpb.AttrValue:
			if holder.Name() == "default_value" {
				return false
			}
		}
		all = appendUnknown(all, member, m.GetUnknown())
		return true
	})
	return all
}

// Extra is the encoded form of the unknown fields that stand beside the ops
// of a registry.
type Extra []byte

// Fields lists them.
func (e Extra) Fields() []UnknownField { return appendUnknown(nil, "", e) }

func appendUnknown(all []UnknownField, member string, raw []byte) []UnknownField {
	for _, u := range pbtext.Unknowns(raw) {
		all = append(all, UnknownField{Member: member, Text: u.Text, NameOnly: u.NameOnly})
	}
	return all
}
