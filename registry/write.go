package registry

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// MarshalBinary returns the op as a binary OpDef. It fails if the op holds a
// field or dtype that is known only by name.
func (op *Op) MarshalBinary() ([]byte, error) {
	if op.novel {
		if name := pbtext.FirstNameOnly(op.def().ProtoReflect()); name != "" {
			return nil, fmt.Errorf("op %s: %w", op.Name, noNumber(name))
		}
	}
	return bytes.Clone(op.wire), nil
}

func noNumber(name string) error {
	return fmt.Errorf("%.60s is not known to opcompat and has no number, so it can be written only as text", name)
}

// MarshalText returns a text OpList that holds just this op, byte for byte as
// TensorFlow prints it. It fails if the op holds a field that is known only
// by number.
func (op *Op) MarshalText() ([]byte, error) {
	text, err := pbtext.Marshal(&tfpb.OpList{Op: []*tfpb.OpDef{op.def()}})
	if err != nil {
		return nil, fmt.Errorf("op %s: %w", op.Name, err)
	}
	return text, nil
}

// MarshalBinary returns the registry as a binary OpList, sorted by name.
func (r *Registry) MarshalBinary() ([]byte, error) {
	var out []byte
	for _, op := range r.Ops() {
		wire, err := op.MarshalBinary()
		if err != nil {
			return nil, err
		}
		out = protowire.AppendBytes(protowire.AppendTag(out, opField, protowire.BytesType), wire)
	}
	for _, field := range r.Extra.Fields() {
		if field.NameOnly {
			return nil, noNumber(field.Text)
		}
	}
	return append(out, r.Extra...), nil
}

// MarshalText returns the registry as a text OpList, sorted by name, after
// its Header if it has one.
func (r *Registry) MarshalText() ([]byte, error) {
	out := formatHeader(r.Header)
	for _, op := range r.Ops() {
		text, err := op.MarshalText()
		if err != nil {
			return nil, err
		}
		out = append(out, text...)
	}
	rest := new(tfpb.OpList)
	rest.ProtoReflect().SetUnknown([]byte(r.Extra))
	text, err := pbtext.Marshal(rest)
	if err != nil {
		return nil, err
	}
	return append(out, text...), nil
}
