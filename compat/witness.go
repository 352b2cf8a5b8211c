package compat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/wire/pbtext"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// A witness is guessed, then put to registry's node check on both sides. A
// guess that fails is dropped, so a change may lack a witness but never has a
// false one.

// largestWitness bounds a witness's attrs, inputs and list lengths.
const largestWitness = 256

// node is the attrs of a node under construction.
type node map[string]*tfpb.AttrValue

// smallestNode sets the required attrs of op, where it can to values that the
// other version accepts too. It returns nil for an op that is too large.
func smallestNode(op, other *registry.Op) node {
	if len(op.Attrs)+len(other.Attrs) > 2*largestWitness || len(op.Inputs) > largestWitness {
		return nil
	}
	n := node{}
	for i := range op.Attrs {
		if a := &op.Attrs[i]; !a.Default.IsSet() {
			like := other.Attr(a.Name)
			if like == nil || like.Type != a.Type {
				like = a
			}
			n[a.Name] = sample(a, like)
		}
	}
	return n
}

func witnessOfOp(op *registry.Op) string {
	return smallestNode(op, op).prove(op, func(registry.NodeAttrs, int) bool { return true })
}

// witness returns a node that the new op rejects for this fault in this attr.
// With a value, the node holds that value in the attr.
func (p *pair) witness(fault registry.Fault, attr string, value *tfpb.AttrValue) string {
	n := smallestNode(p.before.Op, p.after.Op)
	if n != nil && value != nil {
		n[attr] = value
	}
	return n.prove(p.before.Op, p.rejects(fault, attr))
}

// witnessOfInputCount also tries longer lists, since two signatures can agree
// on the count for some lengths and not for others.
func (p *pair) witnessOfInputCount() string {
	try := func(n node) string { return n.prove(p.before.Op, p.rejects(registry.WrongInputCount, "")) }
	base := smallestNode(p.before.Op, p.after.Op)
	if text := try(base); text != "" || base == nil {
		return text
	}
	for _, arg := range slices.Concat(p.before.Inputs, p.after.Inputs) {
		a := p.before.Attr(arg.NumberAttr + arg.TypeListAttr)
		if a == nil {
			continue
		}
		for extra := range int64(3) {
			n := smallestNode(p.before.Op, p.after.Op)
			n[a.Name] = sized(a, element(a, a), a.Minimum+extra)
			if text := try(n); text != "" {
				return text
			}
		}
	}
	return ""
}

func (p *pair) rejects(fault registry.Fault, attr string) func(registry.NodeAttrs, int) bool {
	return func(attrs registry.NodeAttrs, inputs int) bool {
		return slices.ContainsFunc(p.after.CheckNode(attrs, inputs), func(problem registry.Problem) bool {
			return problem.Fault == fault && problem.Attr == attr
		})
	}
}

// prove returns the node as text if op accepts it and it is rejected as hoped.
func (n node) prove(op *registry.Op, rejected func(attrs registry.NodeAttrs, inputs int) bool) string {
	if n == nil {
		return ""
	}
	attrs := make(registry.NodeAttrs, 0, len(n))
	for name, value := range n {
		// TensorFlow skips a node's attrs that start with _, then misses them.
		if value == nil || strings.HasPrefix(name, "_") {
			return ""
		}
		attrs = append(attrs, registry.NodeAttr{Name: name, Value: attrvalue.Wrap(value)})
	}
	ports, ok := op.InputPorts(attrs)
	if !ok || ports.Len() > largestWitness || len(op.CheckNode(attrs, ports.Len())) > 0 || !rejected(attrs, ports.Len()) {
		return ""
	}
	def := &tfpb.NodeDef{Name: "witness", Op: op.Name, Attr: n}
	for i := range ports.Len() {
		port, _ := ports.At(i)
		name := strings.TrimLeft(port.Arg.Name, "^") // which would make it a control input
		if port.Arg.IsList() || name == "" {
			name += strconv.Itoa(port.Index)
		}
		def.Input = append(def.Input, name)
	}
	return pbtext.Line(def)
}
