package graph

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// bodyChecker checks the names and edges of the main graph or of one function.
type bodyChecker struct {
	*tallies
	scrutiny
	graph    *graphChecker
	body     *ir.Body
	sampleOf []int32

	scope *ir.Scope
	// unsorted says that some node comes before one of its inputs, or that there
	// is a loop. Without either there can be no cycle.
	unsorted bool
	feeds    []feed // scratch space for one node
}

func (c *graphChecker) checkStructure(into *tallies) {
	for _, b := range c.bodies {
		(&bodyChecker{
			tallies: into, scrutiny: b.scrutiny, graph: c, body: b.Body, scope: b.scope, sampleOf: b.sampleOf,
		}).check()
	}
}

func (c *bodyChecker) formOf(index ir.ID) *form { return &c.graph.forms[c.sampleOf[index]] }

func (c *bodyChecker) check() {
	for _, n := range c.body.Nodes {
		if !validName(n.Name, c.body.Signature != nil, c.graph.allowsAngle()) {
			c.fault(n, "", cause{rule: InvalidNodeName, message: "the node's name contains invalid characters"})
		}
	}
	for _, n := range c.scope.Repeats() {
		c.fault(n, "", cause{rule: DuplicateNodeName, message: "the node's name is not unique"})
	}
	c.checkArgs()
	for i, n := range c.body.Nodes {
		c.checkReferences(n, c.formOf(ir.ID(i)))
		c.checkInputs(n, ir.ID(i))
	}
	if c.unsorted {
		for _, i := range edgesOf(c.scope).cycles() {
			c.fault(c.body.Nodes[i], "", cause{rule: Cycle, message: "nodes depend on each other in a cycle that is no loop through NextIteration and Merge"})
		}
	}
	if c.body.Signature != nil {
		c.checkReturns()
	}
}

// fault records an error in a node or, if that is nil, in the function.
func (c *bodyChecker) fault(n *ir.Node, detail string, why cause) *tally {
	why.severity, why.uncalled = finding.Error, c.uncalled
	t := c.of(why)
	c.count(t, place{c.graph.index, c.body, n}, detail)
	return t
}

func (c *bodyChecker) checkArgs() {
	if c.body.Signature == nil {
		return
	}
	for i, arg := range c.body.Signature.Inputs {
		if n := c.scope.Node(c.scope.Find(arg.Name)); n != nil {
			c.fault(n, "", cause{rule: DuplicateNodeName, message: "the node's name is not unique: an arg of the function has it too"})
		} else if c.scope.FindArg(arg.Name) != ir.ArgID(i) {
			c.fault(nil, arg.Name, cause{rule: DuplicateNodeName, message: "the name of an arg is not unique"})
		}
	}
}

// checkReferences checks what a node's attrs name outside the node.
func (c *bodyChecker) checkReferences(n *ir.Node, f *form) {
	for _, name := range f.placeholders {
		if c.body.Signature == nil || c.body.Signature.Attr(name) == nil {
			c.fault(n, "", cause{rule: WrongAttrType, op: n.Op, message: fmt.Sprintf("an attr is the placeholder $%s, which no function around the node declares", name)})
		}
	}
	if c.body.Signature != nil {
		return
	}
	for _, name := range f.colocated {
		if c.scope.Find(name) == ir.None {
			c.fault(n, "loc:@"+name, cause{rule: DanglingColocation, subject: "_class", message: "the node is colocated with an unknown node"})
		}
	}
}

// validName reports whether TensorFlow accepts the name of a node.
func validName(name string, inFunction, allowAngle bool) bool {
	for i := range len(name) {
		switch b := name[i]; {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '.':
		case b == '_' && (i > 0 || inFunction):
		case i > 0 && (b == '/' || b == '-' || b == '>' && allowAngle):
		default:
			return false
		}
	}
	return name != ""
}
