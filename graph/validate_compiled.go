package graph

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/graphdef/xla"
	"github.com/opcompat/opcompat/registry"
)

// This file has the findings about what XLA is given. Package xla is the judge.

func obeysMarks(target *registry.Registry) bool {
	return xla.Of(provenance.LineOf(target.Release)).ObeysMarks()
}

// heldModule is an XlaCallModule that may come to run.
type heldModule struct {
	*xla.Module
	at place
}

func (s *survey) findModules(m *Model) (modules []heldModule) {
	for _, b := range s.bodies {
		for _, n := range b.Nodes {
			if n.Op == xla.ModuleOp && (b.runs || s.compiled[b.scope]) {
				bytecode, _ := m.Load(n.Attrs.Get("module")) // What cannot be read is reported as such.
				modules = append(modules, heldModule{xla.ReadModule(n.Attrs, bytecode.Text()), place{s.index, b.Body, n}})
			}
		}
	}
	return modules
}

func (c *graphChecker) checkCompiled() {
	hasModules := slices.Contains(c.ops, xla.ModuleOp) && c.target.Op(xla.ModuleOp) != nil
	if !hasModules && len(c.compiled) == 0 {
		return
	}
	route := xla.Route{Source: c.source.Lines(), Target: c.target, Line: provenance.LineOf(c.target.Release), Device: c.options.Device}
	for _, b := range c.bodies {
		if !c.compiled[b.scope] {
			continue
		}
		for id, fault := range route.Faults(b.scope) {
			if n := b.Nodes[id]; c.target.Op(n.Op) != nil { // An unknown op has its own finding.
				c.addFault(fault, place{c.index, b.Body, n})
			}
		}
	}
	if !hasModules {
		return
	}
	for _, m := range c.modules() {
		if fault := route.Judge(m.Module); fault.Message != "" {
			c.addFault(fault, m.at)
		}
	}
}

func (c *graphChecker) addFault(fault xla.Fault, at place) {
	why := cause{rule: CompilerFails, severity: errorIf(!fault.OnSomeMachines), op: at.node.Op, subject: fault.Accept, message: at.node.Op + " " + fault.Message}
	c.count(c.of(why), at, "")
}

// hasMarks reports whether a model asks for any function to be compiled.
func hasMarks(m *Model) bool {
	return slices.ContainsFunc(m.Graphs, func(g *Graph) bool { return len(g.View(ir.Env{}).Compiled(true)) > 0 })
}
