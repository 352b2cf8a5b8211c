package migrate

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// A family is the nodes that pass one handle around: a queue, its readers, and
// every Enter or Switch on the way. The handle's dtype changes for all of them
// or for none.

// handleCarriers maps each op that passes a handle on to its form for resources.
var handleCarriers = map[string]string{
	"Identity": "Identity", "Enter": "Enter", "Exit": "Exit", "Switch": "Switch", "Merge": "Merge", "NextIteration": "NextIteration",
	"RefIdentity": "Identity", "RefEnter": "Enter", "RefExit": "Exit", "RefSwitch": "Switch", "RefMerge": "Merge", "RefNextIteration": "NextIteration",
}

func (m *migration) isHandle(op string, arg *registry.Arg) bool {
	return arg.Type == typeString.DataType &&
		slices.ContainsFunc(m.rules[op], func(r *Rule) bool { return slices.Contains(r.handles, arg.Name) })
}

// edge is one data edge. Its producer is nil if it is a function's argument,
// and its consumer is nil if it is a function's result.
type edge struct {
	from, to      *graph.Node
	output, input int
}

// findFamilies sets b.toResource, and blocks each family that must change and cannot.
func (b *bodyRewrite) findFamilies(members []*graph.Node) {
	b.toResource = map[*graph.Node]bool{}
	var edges map[*graph.Node][]edge
	for _, n := range members {
		if b.toResource[n] {
			continue
		}
		if _, deprecated := b.deprecation(n.Op); !b.options.Modernize && deprecated == nil && b.target.Op(n.Op) != nil {
			continue
		}
		if edges == nil {
			edges = b.edges()
		}
		b.convertFamily(n, edges)
	}
}

// edges returns the data edges at both of their ends.
func (b *bodyRewrite) edges() map[*graph.Node][]edge {
	edges := map[*graph.Node][]edge{}
	add := func(to *graph.Node, position int, input string) {
		from, output := b.producer(input)
		e := edge{from, to, output, position}
		edges[from], edges[to] = append(edges[from], e), append(edges[to], e)
	}
	for _, n := range b.body.Nodes {
		for i, input := range n.Inputs[:n.DataInputs()] {
			add(n, i, input)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.body.Ret)) {
		add(nil, 0, b.body.Ret[key])
	}
	return edges
}

func (b *bodyRewrite) convertFamily(start *graph.Node, edges map[*graph.Node][]edge) {
	b.toResource[start] = true
	for queue := []*graph.Node{start}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for i := range 2 { // No op has a handle at a later output.
			if b.handleAt(n, outputSide, i) && b.exposed(n.Name, i) {
				b.block(n, "its handle would become a resource, and a signature exposes it")
			}
		}
		for _, e := range edges[n] {
			gives, takes := b.handleAt(e.from, outputSide, e.output), b.handleAt(e.to, inputSide, e.input)
			other, mine := e.to, gives
			if e.to == n {
				other, mine = e.from, takes
			}
			switch {
			case !mine:
			case other == nil:
				b.block(n, "its handle would become a resource, and it passes into or out of a function")
			case !gives || !takes:
				b.block(n, "its handle would become a resource, and "+other.Op+" node "+other.Name+" has no form for that")
			case !b.toResource[other]:
				b.toResource[other], queue = true, append(queue, other)
			}
		}
	}
}

// handleAt reports whether a port of n can hold a family's handle.
func (b *bodyRewrite) handleAt(n *graph.Node, portsOf side, index int) bool {
	if n == nil || handleCarriers[n.Op] == "" && !b.memberOps[n.Op] {
		return false
	}
	for _, def := range b.sources.definitions(n) {
		ports, _ := portsOf(def, n.Attrs)
		if port, ok := ports.At(index); ok {
			return handleCarriers[n.Op] != "" && port.Arg.TypeAttr == "T" || b.isHandle(n.Op, port.Arg)
		}
	}
	return false
}

// producer returns the node that an input names, or nil, and the flat index of
// the output.
func (b *bodyRewrite) producer(input string) (*graph.Node, int) {
	in := b.body.ParseInput(input)
	if b.body.Signature == nil {
		return b.node(in.Node), in.Index
	}
	n := b.node(in.Node)
	if n == nil || in.Arg == "" {
		return nil, 0
	}
	defs := b.sources.definitions(n)
	if f := b.functions[n.Op]; f != nil {
		defs = []*registry.Op{f}
	}
	for _, def := range defs {
		ports, _ := def.OutputPorts(n.Attrs)
		if first, _, ok := ports.Span(in.Arg); ok {
			return n, first + in.Index
		}
	}
	return nil, 0
}
