// Package ir is the form in which graphs are judged and rewritten: nodes, and a
// lazy view of them that knows values, uses, control edges and fresh names.
//
// A Node keeps its edges as the strings of the file, so one that no pass
// touches is written as the byte range that it was read from. This package is
// the one place that turns those strings into values, and back.
package ir

import (
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Node is a NodeDef. A node that was read must not be modified, nor may its
// slices: put a changed copy in its place. The copy keeps the fields that
// Node does not show.
type Node struct {
	Name, Op, Device string
	Inputs           []string
	// Attrs is, as a rule, one shared slice for all nodes whose attrs have the same
	// bytes, so the address of its first element can key a cache. A large tensor has
	// only its dtype and shape here, and a large string only its start: see
	// graph.Model.Load.
	Attrs registry.NodeAttrs

	read *Node // the node as it was read, which is itself unless this is a copy
	at   Range
}

// Range is where a node or function is in its file. It is small, as there are millions.
type Range struct{ Start, End int32 }

// MarkRead records that n is the field at a range of its file.
func MarkRead(n *Node, at Range) { n.read, n.at = n, at }

// Origin returns the node that was read, of which n is itself or a copy, and
// where that is. It returns nil for a new node.
func Origin(n *Node) (*Node, Range) { return n.read, n.at }

// DataInputs returns how many of the node's inputs are not control inputs.
func (n *Node) DataInputs() int {
	count := 0
	for _, in := range n.Inputs {
		if !strings.HasPrefix(in, "^") {
			count++
		}
	}
	return count
}

// FuncNames returns the functions or ops that the node's attrs name, and that
// the attrs given to those name in turn.
func (n *Node) FuncNames() []string {
	var names []string
	for _, a := range n.Attrs {
		names = append(names, a.Value.FuncNames()...)
	}
	return names
}

// Kind is equal for nodes that differ only in name, device and edges, and share
// their slice of attrs.
type Kind struct {
	op            string
	attrs         *registry.NodeAttr
	count, inputs int32
}

// KindOf returns the kind of a node.
func KindOf(n *Node) Kind {
	kind := Kind{op: n.Op, count: int32(len(n.Attrs)), inputs: int32(n.DataInputs())}
	if len(n.Attrs) > 0 {
		kind.attrs = &n.Attrs[0]
	}
	return kind
}

// Body is the nodes of the main graph or of one function.
type Body struct {
	Nodes []*Node
	// Signature is a function's name, args and attrs. It is nil in the main
	// graph, as are the two maps.
	Signature *registry.Op
	// Ret maps each output arg to a tensor, and ControlRet each control output
	// to a node.
	Ret, ControlRet map[string]string

	exposure Exposure // of the main graph
	header   *tfpb.FunctionDef
	read     *Body
	at       Range
}

// Name returns the function's name, or "" for the main graph.
func (b *Body) Name() string {
	if b.Signature == nil {
		return ""
	}
	return b.Signature.Name
}

// Header returns a function's attr, arg_attr and resource_arg_unique_id, or nil.
// It must not be modified.
func Header(b *Body) *tfpb.FunctionDef { return b.header }

// SetHeader replaces what Header returns.
func SetHeader(b *Body, header *tfpb.FunctionDef) { b.header = header }

// MarkBodyRead records what b held when it was read, and where its field is.
func MarkBodyRead(b, asRead *Body, at Range) { b.read, b.at = asRead, at }

// BodyOrigin returns what MarkBodyRead recorded, or nil for a new function. A
// copy of a Body has the same origin.
func BodyOrigin(b *Body) (*Body, Range) { return b.read, b.at }
