package migrate

import (
	"fmt"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/graphdef/xla"
)

func (u *unit) xlaRoute() xla.Route {
	return xla.Route{Source: u.source.Lines(), Target: u.target, Line: provenance.LineOf(u.target.Release), Device: u.options.Device}
}

// judgeModules refuses the JAX modules that the target does not run. No rule
// rewrites one.
func judgeModules(u *unit) error {
	var reachable map[*ir.Scope]bool
	for _, s := range u.view.Scopes() {
		for _, n := range s.Body.Nodes {
			if n.Op != xla.ModuleOp {
				continue
			}
			if reachable == nil {
				reachable = u.view.Reachable(u.exported())
			}
			bytecode, err := u.model.Load(n.Attrs.Get("module"))
			if err != nil {
				return err
			}
			if fault := u.xlaRoute().Judge(xla.ReadModule(n.Attrs, bytecode.Text())); reachable[s] && fault.Message != "" {
				u.log.fault(s, n, fault)
			}
		}
	}
	return nil
}

// judgeCompiled holds the functions that are still marked against the target's XLA.
func judgeCompiled(u *unit) error {
	compiled := u.view.Compiled(u.exported())
	for _, s := range u.view.Scopes() {
		if compiled[s] {
			for id, fault := range u.xlaRoute().Faults(s) {
				u.log.fault(s, s.Node(id), fault)
			}
		}
	}
	return nil
}

// fault refuses a node for what XLA makes of it, or gives it a caveat.
func (l *log) fault(s *ir.Scope, n *ir.Node, f xla.Fault) {
	switch message := n.Op + " " + f.Message; {
	case f.OnSomeMachines:
		l.caveat(s, n, caveat{id: gpuCaveat, message: message, kind: finding.MayFail})
	case f.Accept != "":
		l.caveat(s, n, caveat{id: f.Accept, message: message})
	default:
		l.block(s, n, fmt.Sprintf("%s [%s]", message, graph.CompilerFails))
	}
}
