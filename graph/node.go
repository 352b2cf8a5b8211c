package graph

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

type (
	// Body is the Nodes of the main graph or of one function. A function also has
	// a Signature, and the maps Ret and ControlRet.
	Body = ir.Body
	// Node is a NodeDef: its Name, Op, Device, Inputs and Attrs. A node that was
	// read must not be modified, nor may its slices: put a changed copy in its place.
	Node = ir.Node
	// Input is a node's input, as Body.ParseInput takes it apart.
	Input = ir.Input
)

// View returns the graph as this module's passes see it. Nothing is copied, so
// an edit of the view is an edit of the graph.
func (g *Graph) View(env ir.Env) *ir.Graph {
	env.Producer = g.Producer
	return ir.New(g.Main, &g.Functions, env)
}

// Source works out which release made the graph. From is the one that the user
// names, or nil, and known returns those among which to infer.
func (g *Graph) Source(from *registry.Registry, known func() []*registry.Registry) *provenance.Source {
	e := provenance.Evidence{From: from, Producer: g.Producer, Bodies: g.Bodies(), Known: known}
	if g.Meta != nil {
		e.Listed, e.Version = g.Meta.Ops, g.Meta.TensorFlowVersion
	}
	return provenance.Of(e)
}
