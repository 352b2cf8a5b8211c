// Package rulelang is the language of migration rules and of the behaviour
// table: it parses, checks and evaluates their expressions. docs/models/rule-files.md
// describes it.
//
// It knows no graph and no release. A Host supplies facts about tensors, adds
// the nodes that an expression asks for, and answers the words of its own.
package rulelang

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// Node is the node that an expression is about.
type Node struct {
	Op string
	// Def is the definition by which the node is read.
	Def *registry.Op
	// Attrs are those written on the node. Implied holds the value of each that
	// it leaves out.
	Attrs, Implied registry.NodeAttrs
	Inputs         []Tensor
}

// NodeOf returns a node of a model, with so many data inputs.
func NodeOf(def *registry.Op, attrs, implied registry.NodeAttrs, inputs int) *Node {
	n := &Node{Op: def.Name, Def: def, Attrs: attrs, Implied: implied, Inputs: make([]Tensor, inputs)}
	all := n.All()
	ports, _ := def.InputPorts(all)
	for i := range n.Inputs {
		port, _ := ports.At(i)
		n.Inputs[i] = Tensor{External, i, PortType(port, all)}
	}
	return n
}

// Attr returns the value of an attr, which is not set if the node has none.
func (n *Node) Attr(name string) registry.Value {
	if v := n.Attrs.Get(name); v.IsSet() {
		return v
	}
	return n.Def.AttrValue(n.Implied, name)
}

// AttrValue is Attr as expressions see it.
func (n *Node) AttrValue(name string) (Value, bool) {
	attr, v := n.Def.Attr(name), n.Attr(name)
	if attr == nil || !v.IsSet() {
		return nil, false
	}
	return fromAttr(v, attr.Type), true
}

// All returns the written attrs and then the implied. It must not be modified.
func (n *Node) All() registry.NodeAttrs {
	if len(n.Implied) == 0 {
		return n.Attrs
	}
	return slices.Concat(n.Attrs, n.Implied)
}

// Input returns the tensor of an input arg, or the tensors of a list arg.
func (n *Node) Input(name string) (Value, error) {
	ports, ok := n.Def.InputPorts(n.All())
	if !ok || ports.Len() != len(n.Inputs) {
		return nil, Cannotf("its inputs cannot be matched to those of %s", n.Op)
	}
	first, count, ok := ports.Span(name)
	if !ok {
		return nil, fmt.Errorf("%s has no input %s", n.Op, name)
	}
	if port, _ := ports.At(first); count == 1 && !port.Arg.IsList() {
		return n.Inputs[first], nil
	}
	return TensorList(n.Inputs[first : first+count]), nil
}

// Args returns what Input gives for each input arg.
func (n *Node) Args() (List, error) {
	args := make(List, len(n.Def.Inputs))
	for i, arg := range n.Def.Inputs {
		var err error
		if args[i], err = n.Input(arg.Name); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// PortType returns the dtype of a port, which may be a placeholder.
func PortType(port registry.Port, attrs registry.NodeAttrs) DType {
	if port.Type == 0 && port.Arg != nil {
		return DType{Placeholder: attrs.Get(port.Arg.TypeAttr).Placeholder()}
	}
	return DType{DataType: port.Type}
}

func hasInput(def *registry.Op, name string) bool {
	return slices.ContainsFunc(def.Inputs, func(a registry.Arg) bool { return a.Name == name })
}

// Has reports whether an op has an input or attr of that name.
func Has(def *registry.Op, name string) bool { return def.Attr(name) != nil || hasInput(def, name) }
