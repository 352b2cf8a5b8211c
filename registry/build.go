package registry

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// The numbers of OpDef's first fields. An arg's or attr's name is field 1 too.
const (
	nameField   = 1
	inputField  = 2
	outputField = 3
	attrField   = 4
)

// source is an encoding, text or binary, from which ops are built.
type source interface {
	// cutName splits off a message's name, if that comes first and is plainly
	// written. Otherwise it returns no name.
	cutName(content []byte) (name, rest []byte)
	// unmarshal parses a message that starts on a line. It reports whether the
	// message may hold a field or enum name that we do not know.
	unmarshal(content []byte, line int, into proto.Message) (novel bool, err error)
}

// part is an arg, an attr, or the other fields of an op. Apart from their
// names, TensorFlow's 10,000 parts are a few hundred that recur, so each of
// those is parsed, checked and encoded once.
type part[T Arg | Attr | Op] struct {
	value T
	// name is the part's name, and wire the encoding of its other fields.
	name  string
	wire  []byte
	novel bool
	// unknownSize is what its unknown fields count against their limit.
	unknownSize int
}

// definition is a pointer to the generated type D.
type definition[D any] interface {
	*D
	proto.Message
	GetName() string
}

func parsePart[T Arg | Attr | Op, D any, M definition[D]](
	from source, content []byte, line int, seen map[string]*part[T], convert func(M) T,
) (name string, p *part[T], err error) {
	parse := func(content []byte) (*part[T], error) {
		if p := seen[string(content)]; p != nil {
			return p, nil
		}
		def := M(new(D))
		novel, err := from.unmarshal(content, line, def)
		if err != nil {
			return nil, err
		}
		p := &part[T]{convert(def), def.GetName(), encode(def)[nameSize(def.GetName()):], novel, 0}
		if novel {
			p.unknownSize = unknownSize(def)
		}
		seen[string(content)] = p
		return p, nil
	}
	if name, rest := from.cutName(content); len(name) > 0 {
		// What is wrong with the rest, a second name included, is told of the whole.
		if p, err := parse(rest); err == nil && p.name == "" {
			return string(name), p, nil
		}
	}
	if p, err = parse(content); err != nil {
		return "", nil, err
	}
	return p.name, p, nil
}

func nameSize(name string) int {
	if name == "" {
		return 0
	}
	return protowire.SizeTag(nameField) + protowire.SizeBytes(len(name))
}

func appendName(wire []byte, name string) []byte {
	if name == "" {
		return wire
	}
	return protowire.AppendString(protowire.AppendTag(wire, nameField, protowire.BytesType), name)
}

// builder puts one op after another together from their parts.
type builder struct {
	args  map[string]*part[Arg]
	attrs map[string]*part[Attr]
	rests map[string]*part[Op]

	// These hold the members of the op being built.
	op    Op
	wires [attrField + 1][]byte // by field number

	// list, if set, is charged for the unknown fields of each use of a part.
	list *opList
}

// start begins an op.
func (b *builder) start() {
	if b.args == nil {
		b.args, b.attrs, b.rests = map[string]*part[Arg]{}, map[string]*part[Attr]{}, map[string]*part[Op]{}
	}
	b.op = Op{Inputs: b.op.Inputs[:0], Outputs: b.op.Outputs[:0], Attrs: b.op.Attrs[:0]}
	for i := range b.wires {
		b.wires[i] = b.wires[i][:0]
	}
}

func (b *builder) members() int { return len(b.op.Inputs) + len(b.op.Outputs) + len(b.op.Attrs) }

// add adds the input, output or attr that a field holds.
func (b *builder) add(from source, field protowire.Number, content []byte, line int) error {
	if field == attrField {
		name, p, err := parsePart(from, content, line, b.attrs, newAttr)
		if err != nil {
			return err
		}
		attr := p.value
		attr.Name, attr.Line = name, line
		b.op.Attrs = append(b.op.Attrs, attr)
		b.encodeMember(field, name, p.wire, p.novel)
		return b.spend(line, p.unknownSize)
	}
	name, p, err := parsePart(from, content, line, b.args, newArg)
	if err != nil {
		return err
	}
	arg := p.value
	if arg.Name, arg.Line = name, line; field == inputField {
		b.op.Inputs = append(b.op.Inputs, arg)
	} else {
		b.op.Outputs = append(b.op.Outputs, arg)
	}
	b.encodeMember(field, name, p.wire, p.novel)
	return b.spend(line, p.unknownSize)
}

func (b *builder) encodeMember(field protowire.Number, name string, rest []byte, novel bool) {
	wire := protowire.AppendTag(b.wires[field], field, protowire.BytesType)
	wire = protowire.AppendVarint(wire, uint64(nameSize(name)+len(rest)))
	b.wires[field], b.op.novel = append(appendName(wire, name), rest...), b.op.novel || novel
}

// finish returns the op, given its fields other than the members.
func (b *builder) finish(from source, content []byte, line int) (*Op, error) {
	name, p, err := parsePart(from, content, line, b.rests, newOp)
	if err != nil {
		return nil, err
	}
	if err := b.spend(line, p.unknownSize); err != nil {
		return nil, err
	}
	op := p.value
	op.Name, op.Line, op.novel = name, line, b.op.novel || p.novel
	op.Inputs, op.Outputs, op.Attrs = slices.Clone(b.op.Inputs), slices.Clone(b.op.Outputs), slices.Clone(b.op.Attrs)
	b.wires[nameField] = appendName(b.wires[nameField], name)
	op.wire = slices.Concat(b.wires[nameField], b.wires[inputField], b.wires[outputField], b.wires[attrField], p.wire)
	return &op, nil
}

func newOp(def *tfpb.OpDef) Op {
	op := Op{
		ControlOutputs:             def.GetControlOutput(),
		Summary:                    def.GetSummary(),
		Description:                def.GetDescription(),
		IsCommutative:              def.GetIsCommutative(),
		IsAggregate:                def.GetIsAggregate(),
		IsStateful:                 def.GetIsStateful(),
		AllowsUninitializedInput:   def.GetAllowsUninitializedInput(),
		IsDistributedCommunication: def.GetIsDistributedCommunication(),
	}
	if d := def.GetDeprecation(); d != nil {
		op.Deprecation = &Deprecation{Version: int(d.GetVersion()), Explanation: d.GetExplanation()}
	}
	return op
}

func newArg(def *tfpb.OpDef_ArgDef) Arg {
	arg := Arg{
		Type: DataType(def.GetType()), TypeAttr: def.GetTypeAttr(), TypeListAttr: def.GetTypeListAttr(),
		NumberAttr: def.GetNumberAttr(), IsRef: def.GetIsRef(), Description: def.GetDescription(),
	}
	if full := def.GetExperimentalFullType(); full != nil {
		arg.FullType = "{" + pbtext.Line(full) + "}"
	}
	if handles := def.GetHandleData(); len(handles) > 0 {
		arg.HandleData = pbtext.Line(&tfpb.OpDef_ArgDef{HandleData: handles})
	}
	return arg
}

func newAttr(def *tfpb.OpDef_AttrDef) Attr {
	attr := Attr{
		Type: AttrType(def.GetType()), Default: valueOf(def.GetDefaultValue()), Allowed: valueOf(def.GetAllowedValues()),
		HasMinimum: def.GetHasMinimum(), Minimum: def.GetMinimum(), Description: def.GetDescription(),
	}
	attr.sound = attr.wellFormed() == nil
	return attr
}
