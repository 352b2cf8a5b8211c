package registry

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Op is one well-formed op definition. Ops come from Read, ReadVersions and
// a Decoder. They are shared between registries and must not be modified.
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
	// File is the file in which the lines count, if the registry was read from
	// several, or "".
	File string

	// wire is the whole OpDef. Equal definitions have equal bytes.
	wire []byte
	// novel is true if it may hold a field or enum name that we do not know.
	novel bool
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

// IsList reports whether the arg stands for any number of tensors.
func (a *Arg) IsList() bool { return a.NumberAttr != "" || a.TypeListAttr != "" }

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

	sound bool // known to be well formed, but for its name
}

// Deprecation says from which GraphDef version on an op is rejected.
type Deprecation struct {
	Version     int
	Explanation string
}

// Rejects reports whether a graph with this producer may not hold the op. It is
// false for a nil Deprecation.
func (d *Deprecation) Rejects(producer int) bool { return d != nil && producer >= d.Version }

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
	return op == other || bytes.Equal(op.wire, other.wire)
}

// def returns a new copy of the op's message.
func (op *Op) def() *tfpb.OpDef {
	def := new(tfpb.OpDef)
	_ = proto.Unmarshal(op.wire, def) // these are bytes that we encoded
	return def
}

// WithoutDocs returns the op with no summary, descriptions or deprecation
// text, as TensorFlow's op history keeps it.
func (op *Op) WithoutDocs() *Op {
	if !op.hasDocs() {
		return op
	}
	def := op.def()
	bare := *op
	def.Summary, def.Description, bare.Summary, bare.Description = "", "", "", ""
	bare.Inputs, bare.Outputs, bare.Attrs = slices.Clone(op.Inputs), slices.Clone(op.Outputs), slices.Clone(op.Attrs)
	for i, a := range def.GetInputArg() {
		a.Description, bare.Inputs[i].Description = "", ""
	}
	for i, a := range def.GetOutputArg() {
		a.Description, bare.Outputs[i].Description = "", ""
	}
	for i, a := range def.GetAttr() {
		a.Description, bare.Attrs[i].Description = "", ""
	}
	if d := def.GetDeprecation(); d != nil {
		d.Explanation, bare.Deprecation = "", &Deprecation{Version: op.Deprecation.Version}
	}
	bare.wire = encode(def)
	return &bare
}

func (op *Op) hasDocs() bool {
	described := func(a Arg) bool { return a.Description != "" }
	return op.Summary != "" || op.Description != "" || op.Deprecation != nil && op.Deprecation.Explanation != "" ||
		slices.ContainsFunc(op.Inputs, described) || slices.ContainsFunc(op.Outputs, described) ||
		slices.ContainsFunc(op.Attrs, func(a Attr) bool { return a.Description != "" })
}
