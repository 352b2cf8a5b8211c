package graph

import (
	"fmt"

	"github.com/opcompat/opcompat/registry"
)

// bodyChecker checks the names and edges of the main graph or of one function.
type bodyChecker struct {
	*tallies
	scrutiny
	graph    *graphChecker
	body     *Body
	sampleOf []int32

	names nameIndex
	args  map[string]*registry.Arg // of a function
	edges edges
	feeds []feed // scratch space for one node
}

func (c *graphChecker) checkStructure(into *tallies) {
	for _, b := range c.bodies {
		(&bodyChecker{
			tallies: into, scrutiny: b.scrutiny, graph: c, body: b.Body, sampleOf: b.sampleOf,
			edges: newEdges(b.Nodes),
		}).check()
	}
}

func (c *bodyChecker) formOf(index int32) *form { return &c.graph.forms[c.sampleOf[index]] }

func (c *bodyChecker) check() {
	for _, n := range c.body.Nodes {
		if !validName(n.Name, c.body.Signature != nil, c.graph.allowsAngle()) {
			c.fault(n, "", cause{rule: InvalidNodeName, message: "the node's name contains invalid characters"})
		}
	}
	var repeats []*Node
	c.names, repeats = newNameIndex(c.body.Nodes)
	for _, n := range repeats {
		c.fault(n, "", cause{rule: DuplicateNodeName, message: "the node's name is not unique"})
	}
	c.indexArgs()
	for i, n := range c.body.Nodes {
		c.checkReferences(n, c.formOf(int32(i)))
		c.checkInputs(n, int32(i))
	}
	for _, i := range c.edges.cycles() {
		c.fault(c.body.Nodes[i], "", cause{rule: Cycle, message: "nodes depend on each other in a cycle that is no loop through NextIteration and Merge"})
	}
	if c.body.Signature != nil {
		c.checkReturns()
	}
}

// fault records an error in a node or, if that is nil, in the function.
func (c *bodyChecker) fault(n *Node, detail string, why cause) *tally {
	why.severity, why.uncalled = Error, c.uncalled
	t := c.of(why)
	c.count(t, place{c.graph.index, c.body, n}, detail)
	return t
}

func (c *bodyChecker) indexArgs() {
	if c.body.Signature == nil {
		return
	}
	inputs := c.body.Signature.Inputs
	c.args = make(map[string]*registry.Arg, len(inputs))
	for i, arg := range inputs {
		if index, taken := c.names.find(arg.Name); taken {
			c.fault(c.body.Nodes[index], "", cause{rule: DuplicateNodeName, message: "the node's name is not unique: an arg of the function has it too"})
		} else if c.args[arg.Name] != nil {
			c.fault(nil, arg.Name, cause{rule: DuplicateNodeName, message: "the name of an arg is not unique"})
		}
		c.args[arg.Name] = &inputs[i]
	}
}

// checkReferences checks what a node's attrs name outside the node.
func (c *bodyChecker) checkReferences(n *Node, f *form) {
	for _, name := range f.placeholders {
		if c.body.Signature == nil || c.body.Signature.Attr(name) == nil {
			c.fault(n, "", cause{rule: WrongAttrType, op: n.Op, message: fmt.Sprintf("an attr is the placeholder $%s, which no function around the node declares", name)})
		}
	}
	if c.body.Signature != nil {
		return
	}
	for _, name := range f.colocated {
		if _, ok := c.names.find(name); !ok {
			c.fault(n, "loc:@"+name, cause{rule: DanglingColocation, subject: "_class", message: "the node is colocated with an unknown node"})
		}
	}
}
