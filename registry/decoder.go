package registry

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/tfpb"
)

// The numbers of the fields of OpDef that hold its members.
const (
	inputField  = 2
	outputField = 3
	attrField   = 4
)

// Decoder is DecodeOp for many ops. Most args and attrs recur from op to op,
// and it decodes each distinct one once. The zero value is ready to use. It is
// not safe for concurrent use.
type Decoder struct {
	args  map[string]*tfpb.OpDef_ArgDef
	attrs map[string]*tfpb.OpDef_AttrDef
	rest  []byte
}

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
		d.args, d.attrs = map[string]*tfpb.OpDef_ArgDef{}, map[string]*tfpb.OpDef_AttrDef{}
	}
	def := new(tfpb.OpDef)
	for d.rest = d.rest[:0]; len(wire) > 0; {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		var err error
		switch field := wire[:size]; {
		case kind == protowire.BytesType && number == inputField:
			err = decodeMember(field, d.args, &def.InputArg)
		case kind == protowire.BytesType && number == outputField:
			err = decodeMember(field, d.args, &def.OutputArg)
		case kind == protowire.BytesType && number == attrField:
			err = decodeMember(field, d.attrs, &def.Attr)
		default:
			d.rest = append(d.rest, field...)
		}
		if err != nil {
			return nil, err
		}
		wire = wire[size:]
	}
	if err := unmarshalBinary(d.rest, def); err != nil {
		return nil, err
	}
	return newOp(def), nil
}

func decodeMember[T any, M interface {
	*T
	proto.Message
}](field []byte, seen map[string]M, members *[]M) error {
	wire := payload(field)
	member := seen[string(wire)]
	if member == nil {
		member = new(T)
		if err := unmarshalBinary(wire, member); err != nil {
			return err
		}
		seen[string(wire)] = member
	}
	*members = append(*members, member)
	return nil
}

// payload returns the content of a whole length-delimited field.
func payload(field []byte) []byte {
	_, _, tag := protowire.ConsumeTag(field)
	content, _ := protowire.ConsumeBytes(field[tag:])
	return content
}

func unmarshalBinary(wire []byte, into proto.Message) error {
	return proto.UnmarshalOptions{Merge: true, RecursionLimit: maxDepth}.Unmarshal(wire, into)
}
