package registry

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Kernel is one implementation of an op: a KernelDef. Kernels come from
// ReadKernels and a Decoder. They are shared, and must not be modified.
type Kernel struct {
	// Device is CPU, GPU, DEFAULT for a kernel that serves both, or another.
	Device Device
	// Label is what a node's _kernel attr must be, and is usually "".
	Label       string
	Priority    int
	Constraints []Constraint
	// When is the builds that have a kernel from C++, or nil if all do. Unread
	// spells its constraints that could not be worked out, such as "T=Scalar".
	When   Builds
	Unread []string

	// wire is the KernelDef without the name of its op.
	wire []byte
}

// Constraint limits a kernel to nodes with certain values of an attr.
type Constraint struct {
	Attr string
	// Allowed is a list, nearly always of dtypes.
	Allowed Value

	types typeSet // those of Allowed, as far as a set can hold them
}

// typeSet holds dtypes by number. All but the refs are far below 64.
type typeSet uint64

func setOf(t DataType) typeSet { return 1 << uint32(t) }

// Equal reports whether two kernels agree in every field.
func (k *Kernel) Equal(other *Kernel) bool { return k == other || bytes.Equal(k.wire, other.wire) }

// The numbers of KernelDef's fields.
const (
	kernelOpField         = 1
	kernelDeviceField     = 2
	kernelConstraintField = 3
	kernelLabelField      = 5
	kernelPriorityField   = 6
)

// DecodeKernel reads one binary KernelDef, and also returns its op's name. A
// release's 14,000 kernels have a few hundred distinct constraints, and each of
// those is decoded once.
func (d *Decoder) DecodeKernel(wire []byte) (op string, k *Kernel, err error) {
	k = new(Kernel)
	var constraints [4]Constraint
	found := constraints[:0]
	d.rest = d.rest[:0]
	for len(wire) > 0 {
		number, kind, size := protowire.ConsumeField(wire)
		if size < 0 {
			return "", nil, protowire.ParseError(size)
		}
		field := wire[:size]
		wire = wire[size:]
		switch delimited := kind == protowire.BytesType; {
		case delimited && number == kernelOpField:
			op = string(payload(field))
			continue
		case delimited && number == kernelDeviceField:
			k.Device = deviceNamed(payload(field))
		case delimited && number == kernelLabelField:
			k.Label = string(payload(field))
		case delimited && number == kernelConstraintField:
			c, err := d.constraint(payload(field))
			if err != nil {
				return "", nil, err
			}
			if isOpen, err := k.takeOpen(c); err != nil {
				return "", nil, err
			} else if !isOpen {
				found = append(found, c)
			}
		case kind == protowire.VarintType && number == kernelPriorityField:
			n, _ := protowire.ConsumeVarint(field[protowire.SizeTag(number):])
			k.Priority = int(int32(n))
		}
		d.rest = append(d.rest, field...)
	}
	k.Constraints, k.wire = append([]Constraint(nil), found...), bytes.Clone(d.rest)
	return op, k, nil
}

// deviceNamed returns the constants for the usual devices, which compare faster.
func deviceNamed(name []byte) Device {
	for _, d := range [...]Device{CPU, GPU, anyDevice} {
		if string(d) == string(name) {
			return d
		}
	}
	return Device(name)
}

func (d *Decoder) constraint(wire []byte) (Constraint, error) {
	c, seen := d.constraints[string(wire)]
	if seen {
		return c, nil
	}
	def := new(tfpb.KernelDef_AttrConstraint)
	if err := (proto.UnmarshalOptions{RecursionLimit: maxDepth}).Unmarshal(wire, def); err != nil {
		return c, err
	}
	if d.constraints == nil {
		d.constraints = map[string]Constraint{}
	}
	c = Constraint{Attr: def.GetName(), Allowed: valueOf(def.GetAllowedValues())}
	for _, t := range def.GetAllowedValues().GetList().GetType() {
		c.types |= setOf(DataType(t))
	}
	d.constraints[string(wire)] = c
	return c, nil
}

type kernelFit int

const (
	fitsNot kernelFit = iota
	mayFit            // it depends on an attr whose value is not known, or on the build
	fits
)

// placedNode is a node for which a kernel is sought. An op's kernels nearly
// always constrain the same attrs in the same order, so it remembers those.
type placedNode struct {
	op     *Op
	attrs  NodeAttrs
	recent [4]seenAttr
}

type seenAttr struct {
	name  string
	value Value
	dtype typeSet
	open  bool // its value is not known
}

// fit follows TensorFlow's KernelAttrsMatch.
func (n *placedNode) fit(k *Kernel) kernelFit {
	result := fits
	if !k.IsCertain() {
		result = mayFit
	}
	for i := range k.Constraints {
		c, a := &k.Constraints[i], &n.recent[i%len(n.recent)]
		if a.name != c.Attr || c.Attr == "" {
			v := n.op.AttrValue(n.attrs, c.Attr)
			// A missing attr is for CheckNode to report.
			*a = seenAttr{c.Attr, v, setOf(v.DataType()) &^ setOf(0), v.Placeholder() != "" || !v.IsSet() && n.op.Attr(c.Attr) != nil}
		}
		switch {
		case a.open:
			result = mayFit
		case a.dtype != 0 && a.dtype&c.types == 0, a.dtype == 0 && !c.allows(a.value):
			return fitsNot
		}
	}
	return result
}

func (c *Constraint) allows(v Value) bool {
	allowed := c.Allowed.pb().GetList()
	switch given := v.pb().GetValue().(type) {
	case *tfpb.AttrValue_Type:
		return slices.Contains(allowed.GetType(), given.Type)
	case *tfpb.AttrValue_S:
		return slices.ContainsFunc(allowed.GetS(), func(s []byte) bool { return bytes.Equal(s, given.S) })
	case *tfpb.AttrValue_I:
		return slices.Contains(allowed.GetI(), given.I)
	case *tfpb.AttrValue_B:
		return slices.Contains(allowed.GetB(), given.B)
	}
	// An attr that the op lacks never fits: that is why TopK fails from 2.13 on.
	return v.IsSet() && !slices.ContainsFunc(v.pb().GetList().GetType(), func(t tfpb.DataType) bool { return !slices.Contains(allowed.GetType(), t) })
}
