package registry

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/pbtext"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// The numbers of OpDef's first fields.
const (
	nameField   = 1
	inputField  = 2
	outputField = 3
	attrField   = 4
)

// member is an arg or an attr. Most recur from op to op, so the readers parse,
// check and encode each distinct one once, and put ops together from them.
type member[T Arg | Attr] struct {
	value T
	wire  []byte
	// novel is true if it may hold a field or enum name that we do not know.
	novel bool
}

func newArg(def *tfpb.OpDef_ArgDef) Arg {
	arg := Arg{
		Name: def.GetName(), Type: DataType(def.GetType()), TypeAttr: def.GetTypeAttr(),
		TypeListAttr: def.GetTypeListAttr(), NumberAttr: def.GetNumberAttr(),
		IsRef: def.GetIsRef(), Description: def.GetDescription(),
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
		Name: def.GetName(), Type: AttrType(def.GetType()),
		Default: Value{def.GetDefaultValue()}, Allowed: Value{def.GetAllowedValues()},
		HasMinimum: def.GetHasMinimum(), Minimum: def.GetMinimum(), Description: def.GetDescription(),
	}
	attr.sound = attr.wellFormed() == nil
	return attr
}

// memberList is the inputs, outputs or attrs of the op being built.
type memberList[T Arg | Attr] struct {
	values []T
	wire   []byte
	novel  bool
}

func (l *memberList[T]) add(field protowire.Number, m *member[T]) *T {
	l.values, l.novel = append(l.values, m.value), l.novel || m.novel
	l.wire = protowire.AppendBytes(protowire.AppendTag(l.wire, field, protowire.BytesType), m.wire)
	return &l.values[len(l.values)-1]
}

func (l *memberList[T]) reset() { l.values, l.wire, l.novel = l.values[:0], l.wire[:0], false }

// builder puts one op after another together.
type builder struct {
	inputs, outputs memberList[Arg]
	attrs           memberList[Attr]
	// rest holds the op's other fields.
	rest tfpb.OpDef
}

func (b *builder) reset() {
	b.inputs.reset()
	b.outputs.reset()
	b.attrs.reset()
}

func (b *builder) members() int {
	return len(b.inputs.values) + len(b.outputs.values) + len(b.attrs.values)
}

// op returns the op, given the encoding of b.rest and whether that is novel.
func (b *builder) op(rest []byte, novel bool) *Op {
	def := &b.rest
	op := &Op{
		Name:                       def.GetName(),
		Inputs:                     slices.Clone(b.inputs.values),
		Outputs:                    slices.Clone(b.outputs.values),
		Attrs:                      slices.Clone(b.attrs.values),
		ControlOutputs:             def.GetControlOutput(),
		Summary:                    def.GetSummary(),
		Description:                def.GetDescription(),
		IsCommutative:              def.GetIsCommutative(),
		IsAggregate:                def.GetIsAggregate(),
		IsStateful:                 def.GetIsStateful(),
		AllowsUninitializedInput:   def.GetAllowsUninitializedInput(),
		IsDistributedCommunication: def.GetIsDistributedCommunication(),
		novel:                      novel || b.inputs.novel || b.outputs.novel || b.attrs.novel,
	}
	if d := def.GetDeprecation(); d != nil {
		op.Deprecation = &Deprecation{Version: int(d.GetVersion()), Explanation: d.GetExplanation()}
	}
	name := 0
	if op.Name != "" {
		name = protowire.SizeTag(nameField) + protowire.SizeBytes(len(op.Name))
	}
	op.wire = bytes.Join([][]byte{rest[:name], b.inputs.wire, b.outputs.wire, b.attrs.wire, rest[name:]}, nil)
	return op
}
