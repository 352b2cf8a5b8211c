package registry

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
)

// Decoder reads binary OpDefs and KernelDefs, and decodes each distinct part
// once. The zero value is ready to use. It is not safe for concurrent use.
type Decoder struct {
	builder     builder
	rest        []byte
	constraints map[string]Constraint
	// unchecked lifts the checks on what is not read from a user's registry.
	unchecked bool
}

// DecodeSignature reads the binary OpDef of a function. TensorFlow does not
// hold those to the rules for ops, so nothing is checked.
func DecodeSignature(wire []byte) (*Op, error) { return (&Decoder{unchecked: true}).decode(wire) }

// Decode reads one binary OpDef and checks that it is well formed.
func (d *Decoder) Decode(wire []byte) (*Op, error) {
	op, err := d.decode(wire)
	if err != nil {
		return nil, err
	}
	if _, err := op.wellFormed(); err != nil {
		return nil, fmt.Errorf("op %q is not well formed: %w", op.Name, err)
	}
	return op, nil
}

func (d *Decoder) decode(wire []byte) (*Op, error) {
	b := &d.builder
	b.start()
	for d.rest = d.rest[:0]; len(wire) > 0; {
		number, kind, size := protowire.ConsumeField(wire)
		switch {
		case size < 0:
			return nil, protowire.ParseError(size)
		case kind != protowire.BytesType || number < inputField || number > attrField:
			d.rest = append(d.rest, wire[:size]...)
		case b.members() == maxMembers && !d.unchecked:
			return nil, tooManyMembers(0)
		default:
			if err := b.add(d, number, payload(wire), 0); err != nil {
				return nil, err
			}
		}
		wire = wire[size:]
	}
	return b.finish(d, d.rest, 0)
}

// payload returns the content of the length-delimited field with which data starts.
func payload(data []byte) []byte {
	_, _, tag := protowire.ConsumeTag(data)
	content, _ := protowire.ConsumeBytes(data[tag:])
	return content
}

func (*Decoder) cutName(wire []byte) (name, rest []byte) {
	const nameTag = nameField<<3 | byte(protowire.BytesType)
	if len(wire) == 0 || wire[0] != nameTag {
		return nil, nil
	}
	name, size := protowire.ConsumeBytes(wire[1:])
	if size < 0 || !utf8.Valid(name) {
		return nil, nil
	}
	for others := wire[1+size:]; len(others) > 0; {
		number, _, size := protowire.ConsumeField(others)
		if size < 0 || number == nameField { // a later name wins, even an empty one
			return nil, nil
		}
		others = others[size:]
	}
	return name, wire[1+size:]
}

// unmarshal takes a message that encodes the same without unknown fields to
// have none. That is much cheaper to find out than by walking it.
func (d *Decoder) unmarshal(wire []byte, _ int, into proto.Message) (novel bool, err error) {
	if err := checkMemberSize(0, wire); err != nil && !d.unchecked {
		return false, err
	}
	options := proto.UnmarshalOptions{RecursionLimit: maxDepth, DiscardUnknown: true}
	if err := options.Unmarshal(wire, into); err != nil || bytes.Equal(encode(into), wire) {
		return false, err
	}
	options.DiscardUnknown = false
	if err := options.Unmarshal(wire, into); err != nil {
		return false, err
	}
	if !d.unchecked && pbtext.FirstNameOnly(into.ProtoReflect()) != "" {
		return false, errReservedField
	}
	return true, nil
}

// errReservedField keeps a binary file from passing off text as an unknown
// field, which an export would then write out as it stands.
var errReservedField = errors.New("a field has the number that opcompat reserves")
