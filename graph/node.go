package graph

import (
	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/registry"
)

// Body and Node are the public names of ir.Body and ir.Node, field for field:
// see ir.Recast.

// Body is the nodes of the main graph or of one function.
type Body struct {
	Nodes []*Node
	// Signature is a function's name, args and attrs. It is nil in the main
	// graph, as are the fields below.
	Signature *registry.Op
	// Ret maps each output arg to a tensor, and ControlRet each control output
	// to a node.
	Ret, ControlRet map[string]string

	rest ir.BodyRest //nolint:unused // It is read through the twin.
}

// Name returns the function's name, or "" for the main graph.
func (b *Body) Name() string { return b.inner().Name() }

// ParseInput reads "^node", "node" or "node:index" in the main graph, and
// "^node", "arg", "arg:index", "node:out" or "node:out:index" in a function.
// What fits no form ends up in Node or Arg, where it will match nothing.
func (b *Body) ParseInput(text string) Input { return Input(b.inner().ParseInput(text)) }

// Node is a NodeDef. A node that was read must not be modified, nor may its
// slices: put a changed copy in its place. The copy keeps the fields that
// Node does not show.
type Node struct {
	Name, Op, Device string
	Inputs           []string
	// Attrs is, as a rule, one shared slice for all nodes whose attrs have the same
	// bytes, so the address of its first element can key a cache. A large tensor has
	// only its dtype and shape here, and a large string only its start: see
	// Model.Load.
	Attrs registry.NodeAttrs

	rest ir.NodeRest //nolint:unused // It is read through the twin.
}

// DataInputs returns how many of the node's inputs are not control inputs.
func (n *Node) DataInputs() int { return ir.Recast[ir.Node](n).DataInputs() }

// FuncNames returns the functions or ops that the node's attrs name, and that
// the attrs given to those name in turn.
func (n *Node) FuncNames() []string { return ir.Recast[ir.Node](n).FuncNames() }

// Input is a node's input, or a function's ret, taken apart.
type Input struct {
	// Node is the producer or, in a function, possibly an input arg.
	Node string
	// Arg is the producer's output arg, which only functions spell out.
	Arg string
	// Index counts within Arg in a function, and over all outputs in the main
	// graph. It is 0 unless HasIndex.
	Index    int
	HasIndex bool
	Control  bool
}

// String spells the input as ParseInput reads it.
func (in Input) String() string { return ir.Input(in).String() }

func (b *Body) inner() *ir.Body { return ir.Recast[ir.Body](b) }

func (g *Graph) main() *ir.Body { return g.Main.inner() }

func (g *Graph) functions() []*ir.Body { return *ir.Recast[[]*ir.Body](&g.Functions) }

func (g *Graph) view(env ir.Env) *ir.Graph {
	return ir.New(g.main(), ir.Recast[[]*ir.Body](&g.Functions), env)
}
