package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// maxPorts is the most inputs or outputs that a rewritten node may have.
const maxPorts = 1 << 16

// node is a node on its way to the target, with its meaning pinned.
type node struct {
	op string
	// def is the definition by which the node is read.
	def *registry.Op
	// attrs are those written on the node, without the free ones (_class).
	// implied holds the value of each that the node leaves out.
	attrs, implied registry.NodeAttrs
	inputs         []tensor
	// toResource is set if the node's family changes its handles to resources.
	toResource bool
}

func (n *node) attr(name string) registry.Value {
	if v := n.attrs.Get(name); v.IsSet() {
		return v
	}
	return n.implied.Get(name)
}

func (n *node) all() registry.NodeAttrs { return slices.Concat(n.attrs, n.implied) }

// input returns the tensor of an input arg, or the tensors of a list arg.
func (n *node) input(name string) (value, error) {
	ports, ok := n.def.InputPorts(n.all())
	if !ok || ports.Len() != len(n.inputs) {
		return nil, cannotf("its inputs cannot be matched to those of %s", n.op)
	}
	first, count, ok := ports.Span(name)
	if !ok {
		return nil, fmt.Errorf("%s has no input %s", n.op, name)
	}
	if port, _ := ports.At(first); count == 1 && !isListArg(port.Arg) {
		return n.inputs[first], nil
	}
	return tensorList(n.inputs[first : first+count]), nil
}

func isListArg(arg *registry.Arg) bool { return arg.NumberAttr != "" || arg.TypeListAttr != "" }

// portType returns the dtype of a port, which may be a placeholder.
func portType(port registry.Port, attrs registry.NodeAttrs) dtype {
	if port.Type == 0 && port.Arg != nil {
		return dtype{placeholder: attrs.Get(port.Arg.TypeAttr).Placeholder()}
	}
	return dtype{DataType: port.Type}
}

// structural reports whether an attr only gives the type or length of args.
func structural(def *registry.Op, attr string) bool {
	uses := func(a registry.Arg) bool { return a.TypeAttr == attr || a.NumberAttr == attr || a.TypeListAttr == attr }
	return slices.ContainsFunc(def.Inputs, uses) || slices.ContainsFunc(def.Outputs, uses)
}

func isFree(a registry.NodeAttr) bool { return strings.HasPrefix(a.Name, "_") }

// withAttr returns a copy of attrs, sorted by name, in which name has value v.
func withAttr(attrs registry.NodeAttrs, name string, v registry.Value) registry.NodeAttrs {
	return sorted(append(withoutAttr(attrs, name), registry.NodeAttr{Name: name, Value: v}))
}

func withoutAttr(attrs registry.NodeAttrs, name string) registry.NodeAttrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(a registry.NodeAttr) bool { return a.Name == name })
}

func sorted(attrs registry.NodeAttrs) registry.NodeAttrs {
	slices.SortFunc(attrs, func(a, b registry.NodeAttr) int { return strings.Compare(a.Name, b.Name) })
	return attrs
}
