package registry

import (
	"bytes"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/pbtext"
	"github.com/opcompat/opcompat/internal/tfpb"
)

// Op is one well-formed op definition. Ops come from Read, ReadVersions and
// DecodeOp. They are shared between registries and must not be modified.
type Op struct {
	Name           string
	Inputs         []Arg
	Outputs        []Arg
	Attrs          []Attr
	ControlOutputs []string
	Deprecation    *Deprecation // nil unless the op is deprecated

	Summary, Description string

	IsCommutative              bool
	IsAggregate                bool
	IsStateful                 bool
	AllowsUninitializedInput   bool
	IsDistributedCommunication bool

	// Line is where the op starts in a text file, or 0.
	Line int

	def      *tfpb.OpDef
	wireOnce sync.Once
	wire     []byte
}

// Arg is an input or output. Exactly one of Type, TypeAttr and TypeListAttr
// is set.
type Arg struct {
	Name         string
	Type         DataType
	TypeAttr     string
	TypeListAttr string
	NumberAttr   string
	IsRef        bool
	// FullType and HandleData are those fields as one line of text, or "".
	FullType, HandleData string
	Description          string
	Line                 int
}

// Attr is the definition of an attr.
type Attr struct {
	Name    string
	Type    AttrType
	Default Value
	// Allowed is the list of allowed values, and is not set where any is.
	Allowed     Value
	HasMinimum  bool
	Minimum     int64
	Description string
	Line        int
}

// Deprecation says from which GraphDef version on an op is rejected.
type Deprecation struct {
	Version     int
	Explanation string
}

func newOp(def *tfpb.OpDef) *Op {
	op := &Op{
		Name:                       def.GetName(),
		Inputs:                     newArgs(def.GetInputArg()),
		Outputs:                    newArgs(def.GetOutputArg()),
		Attrs:                      make([]Attr, len(def.GetAttr())),
		ControlOutputs:             def.GetControlOutput(),
		Summary:                    def.GetSummary(),
		Description:                def.GetDescription(),
		IsCommutative:              def.GetIsCommutative(),
		IsAggregate:                def.GetIsAggregate(),
		IsStateful:                 def.GetIsStateful(),
		AllowsUninitializedInput:   def.GetAllowsUninitializedInput(),
		IsDistributedCommunication: def.GetIsDistributedCommunication(),
		def:                        def,
	}
	for i, a := range def.GetAttr() {
		op.Attrs[i] = Attr{
			Name: a.GetName(), Type: AttrType(a.GetType()),
			Default: Value{a.GetDefaultValue()}, Allowed: Value{a.GetAllowedValues()},
			HasMinimum: a.GetHasMinimum(), Minimum: a.GetMinimum(), Description: a.GetDescription(),
		}
	}
	if d := def.GetDeprecation(); d != nil {
		op.Deprecation = &Deprecation{Version: int(d.GetVersion()), Explanation: d.GetExplanation()}
	}
	return op
}

func newArgs(defs []*tfpb.OpDef_ArgDef) []Arg {
	args := make([]Arg, len(defs))
	for i, a := range defs {
		args[i] = Arg{
			Name: a.GetName(), Type: DataType(a.GetType()), TypeAttr: a.GetTypeAttr(),
			TypeListAttr: a.GetTypeListAttr(), NumberAttr: a.GetNumberAttr(),
			IsRef: a.GetIsRef(), Description: a.GetDescription(),
		}
		if full := a.GetExperimentalFullType(); full != nil {
			args[i].FullType = "{" + pbtext.Line(full) + "}"
		}
		if handles := a.GetHandleData(); len(handles) > 0 {
			args[i].HandleData = pbtext.Line(&tfpb.OpDef_ArgDef{HandleData: handles})
		}
	}
	return args
}

// DecodeOp reads one binary OpDef and checks that it is well formed.
func DecodeOp(wire []byte) (*Op, error) { return new(Decoder).Decode(wire) }

// DecodeSignature reads the binary OpDef of a function. TensorFlow does not
// hold those to the rules for ops, so nothing is checked.
func DecodeSignature(wire []byte) (*Op, error) {
	def := new(tfpb.OpDef)
	if err := proto.Unmarshal(wire, def); err != nil {
		return nil, err
	}
	return newOp(def), nil
}

// Attr returns the attr with that name, or nil.
func (op *Op) Attr(name string) *Attr {
	for i := range op.Attrs {
		if op.Attrs[i].Name == name {
			return &op.Attrs[i]
		}
	}
	return nil
}

// Equal reports whether the two definitions agree in every field,
// documentation, order and unknown fields included.
func (op *Op) Equal(other *Op) bool {
	return op == other || bytes.Equal(op.encoded(), other.encoded())
}

func (op *Op) encoded() []byte {
	op.wireOnce.Do(func() { op.wire = encode(op.def) })
	return op.wire
}

// WithoutDocs returns the op with no summary, descriptions or deprecation
// text, as TensorFlow's op history keeps it.
func (op *Op) WithoutDocs() *Op {
	def := proto.CloneOf(op.def)
	def.Summary, def.Description = "", ""
	for _, a := range def.GetInputArg() {
		a.Description = ""
	}
	for _, a := range def.GetOutputArg() {
		a.Description = ""
	}
	for _, a := range def.GetAttr() {
		a.Description = ""
	}
	if d := def.GetDeprecation(); d != nil {
		d.Explanation = ""
	}
	bare := newOp(def)
	bare.Line = op.Line
	for i := range bare.Inputs {
		bare.Inputs[i].Line = op.Inputs[i].Line
	}
	for i := range bare.Outputs {
		bare.Outputs[i].Line = op.Outputs[i].Line
	}
	for i := range bare.Attrs {
		bare.Attrs[i].Line = op.Attrs[i].Line
	}
	return bare
}
