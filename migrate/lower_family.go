package migrate

import (
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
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

var carryHandle = &Rule{ID: "carry-resource-handle",
	Doc: "Changes each Identity, Enter, Switch, Merge, NextIteration and Exit between the ops of a converted family."}

var typeResource = rulelang.DType{DataType: registry.DataType(tfpb.DataType_DT_RESOURCE)}

// families finds the families of one scope that must change.
type families struct {
	scope      *ir.Scope
	rules      ruleSet
	log        *log
	toResource map[ir.ID]bool
}

// findFamilies returns the nodes whose handles become resources, and blocks each
// family that must change and cannot.
func findFamilies(p *planner, s *ir.Scope, l *log) map[ir.ID]bool {
	f := families{s, p.rules, l, map[ir.ID]bool{}}
	for i, n := range s.Body.Nodes {
		if !p.rules.isMember(n.Op) || s.Graph.Function(n.Op) != nil || f.toResource[ir.ID(i)] {
			continue
		}
		if _, deprecated := p.deprecation(n.Op); p.options.Modernize || deprecated != nil || p.target.Op(n.Op) == nil {
			f.convert(ir.ID(i))
		}
	}
	return f.toResource
}

func (f families) convert(start ir.ID) {
	s := f.scope
	f.toResource[start] = true
	for queue := []ir.ID{start}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		block := func(why string) { f.log.block(s, s.Node(id), "its handle would become a resource, and "+why) }
		join := func(other ir.ID, fits bool) {
			switch {
			case !other.IsNode():
				block("it passes into or out of a function")
			case !fits:
				block(s.Node(other).Op + " node " + s.Name(other) + " has no form for that")
			case !f.toResource[other]:
				f.toResource[other], queue = true, append(queue, other)
			}
		}
		for i := range 2 { // No op has a handle at a later output.
			if f.handleAt(id, outputsOf, i) && s.Exposed(ir.Value{Node: id, Index: i}) {
				block("a signature exposes it")
			}
		}
		for position, from := range s.Inputs(id) {
			if f.handleAt(id, inputsOf, position) {
				join(from.Node, f.handleAt(from.Node, outputsOf, from.Index))
			}
		}
		for _, use := range s.Uses(id) {
			if f.handleAt(id, outputsOf, use.Index) {
				join(use.Consumer, f.handleAt(use.Consumer, inputsOf, use.Position))
			}
		}
	}
}

func inputsOf(f ir.Form) registry.Ports  { return f.Inputs }
func outputsOf(f ir.Form) registry.Ports { return f.Outputs }

// handleAt reports whether a port of a node can hold a family's handle.
func (f families) handleAt(id ir.ID, side func(ir.Form) registry.Ports, index int) bool {
	n := f.scope.Node(id)
	if n == nil || handleCarriers[n.Op] == "" && !f.rules.isMember(n.Op) {
		return false
	}
	for _, form := range f.scope.Graph.Forms(n) {
		if port, ok := side(form).At(index); ok {
			return handleCarriers[n.Op] != "" && port.Arg.TypeAttr == "T" || f.rules.isHandle(n.Op, port.Arg)
		}
	}
	return false
}
