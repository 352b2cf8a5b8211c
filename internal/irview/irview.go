// Package irview leads from a model's public types to those of package ir, and
// back. Nothing is copied, so an edit on one side shows on the other.
package irview

import (
	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/ir"
	"github.com/opcompat/opcompat/internal/provenance"
	"github.com/opcompat/opcompat/registry"
)

// Of returns a view of a graph.
func Of(g *graph.Graph, env ir.Env) *ir.Graph {
	return ir.New(Body(g.Main), ir.Recast[[]*ir.Body](&g.Functions), env)
}

// Bodies returns the main graph and then each function.
func Bodies(g *graph.Graph) []*ir.Body {
	bodies := g.Bodies()
	return *ir.Recast[[]*ir.Body](&bodies)
}

// Source works out which release made a graph. from is the one that the user
// names, or nil, and known is those among which to infer.
func Source(g *graph.Graph, from *registry.Registry, known []*registry.Registry) *provenance.Source {
	e := provenance.Evidence{From: from, Producer: g.Producer, Bodies: Bodies(g), Known: func() []*registry.Registry { return known }}
	if g.Meta != nil {
		e.Listed, e.Version = g.Meta.Ops, g.Meta.TensorFlowVersion
	}
	return provenance.Of(e)
}

// Body returns b as the IR has it.
func Body(b *graph.Body) *ir.Body { return ir.Recast[ir.Body](b) }

// Public returns n as package graph has it.
func Public(n *ir.Node) *graph.Node { return ir.Recast[graph.Node](n) }

// PublicNodes is Public for each of the nodes.
func PublicNodes(nodes []*ir.Node) []*graph.Node { return *ir.Recast[[]*graph.Node](&nodes) }
