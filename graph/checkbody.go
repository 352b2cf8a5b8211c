package graph

import (
	"fmt"

	"github.com/opcompat/opcompat/registry"
)

// bodyChecker checks the main graph or one function.
type bodyChecker struct {
	*graphChecker
	body *Body
	// imported says that the body passes through TensorFlow's importer, which
	// checks more than the runtime does for a function.
	imported, uncalled bool

	byName    map[string]int32
	nodeForms []*form
	args      map[string]*registry.Arg // of a function
	edges     edges
	feeds     []feed // scratch space for one node
}

func (c *graphChecker) checkBody(b *Body, uncalled bool) {
	(&bodyChecker{
		graphChecker: c, body: b, uncalled: uncalled, imported: b.Signature == nil || c.model.Kind == SavedModel,
		byName: make(map[string]int32, len(b.Nodes)), nodeForms: make([]*form, len(b.Nodes)),
	}).check()
}

func (c *bodyChecker) check() {
	for i, n := range c.body.Nodes {
		c.checkName(n, int32(i))
		c.nodeForms[i] = c.formOf(n)
		for _, t := range c.nodeForms[i].faults {
			c.count(t, n, c.ref(n, ""))
		}
	}
	c.indexArgs()
	c.edges = newEdges(c.body.Nodes)
	for i, n := range c.body.Nodes {
		c.checkReferences(n, c.nodeForms[i])
		c.checkInputs(n, int32(i))
	}
	for _, i := range c.edges.cycles() {
		c.fault(c.body.Nodes[i], "", cause{rule: Cycle, message: "nodes depend on each other in a cycle that is no loop through NextIteration and Merge"})
	}
	if c.body.Signature != nil {
		c.checkReturns()
	}
}

func (c *bodyChecker) ref(n *Node, detail string) NodeRef {
	ref := NodeRef{Graph: c.index, Function: c.body.Name(), Detail: detail}
	if n != nil {
		ref.Node = n.Name
	}
	return ref
}

// fault records an error in a node or, if that is nil, in the function.
func (c *bodyChecker) fault(n *Node, detail string, why cause) *tally {
	why.severity, why.uncalled = Error, c.uncalled
	t := c.of(why)
	c.count(t, n, c.ref(n, detail))
	return t
}

func (c *bodyChecker) checkName(n *Node, index int32) {
	if !c.validName(n.Name) {
		c.fault(n, "", cause{rule: InvalidNodeName, message: "the node's name contains invalid characters"})
	}
	before := len(c.byName)
	if c.byName[n.Name] = index; len(c.byName) == before {
		c.fault(n, "", cause{rule: DuplicateNodeName, message: "the node's name is not unique"})
	}
}

func (c *bodyChecker) validName(name string) bool {
	for i := range len(name) {
		switch b := name[i]; {
		case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b == '.':
		case b == '_' && (i > 0 || c.body.Signature != nil):
		case i > 0 && (b == '/' || b == '-'):
		case i > 0 && b == '>' && (c.target.GraphDefVersion == 0 || c.target.GraphDefVersion >= allowsAngleInNames):
		default:
			return false
		}
	}
	return name != ""
}

func (c *bodyChecker) indexArgs() {
	if c.body.Signature == nil {
		return
	}
	inputs := c.body.Signature.Inputs
	c.args = make(map[string]*registry.Arg, len(inputs))
	for i, arg := range inputs {
		if index, taken := c.byName[arg.Name]; taken {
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
		if _, ok := c.byName[name]; !ok {
			c.fault(n, "loc:@"+name, cause{rule: DanglingColocation, subject: "_class", message: "the node is colocated with an unknown node"})
		}
	}
}
