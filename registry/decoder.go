package registry

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/pbtext"
)

// Decoder is DecodeOp for many ops, and faster: it decodes each distinct arg
// and attr once. The zero value is ready to use. It is not safe for concurrent
// use.
type Decoder struct {
	args    map[string]*member[Arg]
	attrs   map[string]*member[Attr]
	builder builder
	rest    []byte
	// unchecked lifts the checks on what is not read from a user's registry.
	unchecked bool
}

// DecodeOp reads one binary OpDef and checks that it is well formed.
func DecodeOp(wire []byte) (*Op, error) { return new(Decoder).Decode(wire) }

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
	if d.args == nil {
		d.args, d.attrs = map[string]*member[Arg]{}, map[string]*member[Attr]{}
	}
	b := &d.builder
	b.reset()
	for d.rest = d.rest[:0]; len(wire) > 0; {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		var err error
		switch field := wire[:size]; {
		case kind != protowire.BytesType || number < inputField || number > attrField:
			d.rest = append(d.rest, field...)
		case b.members() == maxMembers && !d.unchecked:
			err = tooManyMembers(0)
		case number == inputField:
			err = decodeMember(d, field, d.args, newArg, inputField, &b.inputs)
		case number == outputField:
			err = decodeMember(d, field, d.args, newArg, outputField, &b.outputs)
		default:
			err = decodeMember(d, field, d.attrs, newAttr, attrField, &b.attrs)
		}
		if err != nil {
			return nil, err
		}
		wire = wire[size:]
	}
	rest, novel, err := d.unmarshal(d.rest, &b.rest)
	if err != nil {
		return nil, err
	}
	return b.op(rest, novel), nil
}

func decodeMember[T Arg | Attr, D any, M message[D]](
	d *Decoder, field []byte, seen map[string]*member[T], convert func(M) T, number protowire.Number, list *memberList[T],
) error {
	wire := payload(field)
	m := seen[string(wire)]
	if m == nil {
		def := M(new(D))
		canonical, novel, err := d.unmarshal(wire, def)
		if err != nil {
			return err
		}
		m = &member[T]{convert(def), canonical, novel}
		seen[string(wire)] = m
	}
	list.add(number, m)
	return nil
}

// message is a pointer to the generated type D.
type message[D any] interface {
	*D
	proto.Message
}

// payload returns the content of a whole length-delimited field.
func payload(field []byte) []byte {
	_, _, tag := protowire.ConsumeTag(field)
	content, _ := protowire.ConsumeBytes(field[tag:])
	return content
}

// unmarshal returns the message as we encode it, and whether it may hold
// unknown fields. If it encodes the same without them, it has none: that is
// much cheaper to find out than by walking it.
func (d *Decoder) unmarshal(wire []byte, into proto.Message) (canonical []byte, novel bool, err error) {
	if err := checkMemberSize(0, wire); err != nil && !d.unchecked {
		return nil, false, err
	}
	options := proto.UnmarshalOptions{RecursionLimit: maxDepth, DiscardUnknown: true}
	if err := options.Unmarshal(wire, into); err != nil {
		return nil, false, err
	}
	if canonical = encode(into); bytes.Equal(canonical, wire) {
		return canonical, false, nil
	}
	options.DiscardUnknown = false
	if err := options.Unmarshal(wire, into); err != nil {
		return nil, false, err
	}
	if !d.unchecked && pbtext.FirstNameOnly(into.ProtoReflect()) != "" {
		return nil, false, errReservedField
	}
	return encode(into), true, nil
}

// errReservedField keeps a binary file from passing off text as an unknown
// field, which an export would then write out as it stands.
var errReservedField = errors.New("a field has the number that opcompat reserves")
