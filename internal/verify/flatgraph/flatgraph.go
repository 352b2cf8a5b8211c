// Package flatgraph shows what some outputs of a graph depend on, with each
// function call replaced by its body. A Session can fetch no tensor inside a
// function, and that is where a TensorFlow 2 model has nearly all of them.
//
// The result is for looking at, never for shipping: it drops colocations and
// recorded shapes, and leaves as it is any call that it cannot open.
package flatgraph

import (
	"slices"
	"strconv"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// Tensor is an output of a node.
type Tensor struct {
	Node  string
	Index int
}

// ParseTensor reads "node" or "node:index".
func ParseTensor(name string) Tensor {
	in := new(graph.Body).ParseInput(name)
	return Tensor{in.Node, in.Index}
}

func (t Tensor) String() string { return t.Node + ":" + strconv.Itoa(t.Index) }

// Node is a node of the flat graph. One that came out of a call is named CALL/NODE.
type Node struct {
	*graph.Node
	// Function and Original say where the model has the node, and by which name.
	Function, Original string
	// Data lists the data inputs.
	Data []Tensor

	place    place
	position int // in Graph.Order, from 1
}

// Graph is a flat graph.
type Graph struct {
	// Order has what the roots depend on, each node after its inputs, but for
	// the back edges of loops.
	Order []*Node

	ops       *registry.Registry
	functions map[string]*graph.Body
	all       []*Node
	byName    map[string]*Node
	consumers map[string][]*Node
}

// New flattens as much of g as the named nodes depend on.
func New(g *graph.Graph, ops *registry.Registry, roots []string) *Graph {
	f := &Graph{ops: ops, functions: map[string]*graph.Body{}, byName: map[string]*Node{}, consumers: map[string][]*Node{}}
	for _, body := range g.Functions {
		f.functions[body.Name()] = body
	}
	for _, n := range g.Main.Nodes {
		f.add(&Node{Node: n, Original: n.Name})
	}
	f.sort(roots)
	for _, n := range f.Order {
		for _, in := range n.Inputs[:n.DataInputs()] {
			t := ParseTensor(in)
			n.Data, f.consumers[t.Node] = append(n.Data, t), append(f.consumers[t.Node], n)
		}
		n.place = f.placeOf(n)
	}
	return f
}

// Body shows a function as if it were a graph, for a look inside a loop or a branch.
func (f *Graph) Body(name string) *Graph {
	body := f.functions[name]
	if body == nil {
		return nil
	}
	var args []string
	for _, arg := range body.Signature.Inputs {
		args = append(args, arg.Name)
	}
	nodes, _, ok := f.instantiate(body, "", args)
	if !ok {
		return nil
	}
	g := &graph.Graph{Main: &graph.Body{Nodes: nodes}}
	var roots []string
	for _, n := range nodes {
		roots = append(roots, n.Name)
	}
	for _, other := range f.functions {
		if other != body { // So a function that calls itself ends.
			g.Functions = append(g.Functions, other)
		}
	}
	inside := New(g, f.ops, roots)
	for _, n := range inside.Order {
		if n.Function == "" {
			n.Function = name
		}
	}
	return inside
}

func (f *Graph) add(n *Node) {
	f.all, f.byName[n.Name] = append(f.all, n), n
}

// sort fills Order, and opens each call as it meets it. A chain of nodes can
// be a million long, so it keeps a stack of its own.
func (f *Graph) sort(roots []string) {
	type visit struct {
		node *Node
		next int
	}
	var stack []visit
	seen := map[*Node]bool{}
	push := func(name string) {
		if n := f.byName[name]; n != nil && !seen[n] {
			f.open(n)
			seen[n], stack = true, append(stack, visit{node: n})
		}
	}
	for roots = slices.Clone(roots); len(roots) > 0; roots = roots[1:] {
		for push(roots[0]); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next == len(top.node.Inputs) {
				f.Order, stack = append(f.Order, top.node), stack[:len(stack)-1]
				top.node.position = len(f.Order)
				continue
			}
			from := ParseTensor(top.node.Inputs[top.next]).Node
			top.next++
			if n := f.byName[from]; n != nil && n.Plain() == "NextIteration" {
				roots = append(roots, from)
			} else {
				push(from)
			}
		}
	}
}

// Nodes returns the whole main graph, with the calls opened.
func (f *Graph) Nodes() []*graph.Node {
	nodes := make([]*graph.Node, len(f.all))
	for i, n := range f.all {
		nodes[i] = n.Node
	}
	return nodes
}

// Node returns the node with a name, or nil.
func (f *Graph) Node(name string) *Node { return f.byName[name] }

// Before reports whether n comes before other in Graph.Order.
func (n *Node) Before(other *Node) bool { return n.position < other.position }

// Consumers returns the nodes of Order that read a tensor.
func (f *Graph) Consumers(t Tensor) []*Node {
	return slices.DeleteFunc(slices.Clone(f.consumers[t.Node]), func(n *Node) bool { return !slices.Contains(n.Data, t) })
}

// Outputs returns a node's outputs, or none if its op is not known.
func (f *Graph) Outputs(n *graph.Node) registry.Ports {
	op := f.ops.Op(n.Op)
	if body := f.functions[n.Op]; body != nil {
		op = body.Signature
	}
	if op == nil {
		return registry.Ports{}
	}
	ports, _ := op.OutputPorts(n.Attrs)
	return ports
}

// Origin follows a tensor back through the nodes that only pass it on.
func (f *Graph) Origin(t Tensor) Tensor {
	for range f.Order {
		n := f.byName[t.Node]
		switch {
		case n == nil || len(n.Data) == 0:
			return t
		case n.Op == "IdentityN" && t.Index < len(n.Data):
			t = n.Data[t.Index]
		case t.Index > 0 && n.Plain() == "Merge":
			return t
		case slices.Contains([]string{"Identity", "Enter", "Exit", "Switch", "Merge", "NextIteration"}, n.Plain()):
			t = n.Data[0]
		default:
			return t
		}
	}
	return t
}
