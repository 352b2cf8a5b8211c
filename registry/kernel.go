package registry

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/tfpb"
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

	// wire is the KernelDef without the name of its op.
	wire []byte
}

// Constraint limits a kernel to nodes with certain values of an attr.
type Constraint struct {
	Attr string
	// Allowed is a list, nearly always of dtypes.
	Allowed Value
}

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
	k = &Kernel{wire: make([]byte, 0, len(wire))}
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
			k.Device = Device(payload(field))
		case delimited && number == kernelLabelField:
			k.Label = string(payload(field))
		case delimited && number == kernelConstraintField:
			c, err := d.constraint(payload(field))
			if err != nil {
				return "", nil, err
			}
			k.Constraints = append(k.Constraints, c)
		case kind == protowire.VarintType && number == kernelPriorityField:
			n, _ := protowire.ConsumeVarint(field[protowire.SizeTag(number):])
			k.Priority = int(int32(n))
		}
		k.wire = append(k.wire, field...)
	}
	return op, k, nil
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
	c = Constraint{def.GetName(), valueOf(def.GetAllowedValues())}
	d.constraints[string(wire)] = c
	return c, nil
}

type kernelFit int

const (
	fitsNot kernelFit = iota
	mayFit            // it depends on an attr whose value is not known
	fits
)

// fit follows TensorFlow's KernelAttrsMatch.
func (k *Kernel) fit(op *Op, attrs NodeAttrs) kernelFit {
	result := fits
	for _, c := range k.Constraints {
		switch v := op.AttrValue(attrs, c.Attr); {
		case v.Placeholder() != "", !v.IsSet() && op.Attr(c.Attr) != nil: // CheckNode reports the missing attr
			result = mayFit
		case !c.allows(v):
			return fitsNot
		}
	}
	return result
}

func (c Constraint) allows(v Value) bool {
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
