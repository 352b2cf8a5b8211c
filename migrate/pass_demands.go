package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

var liftDemand = &Rule{ID: "lift-runtime-demand",
	Doc: "Lifts a demand on how to run a node that the target may not meet: compiling with XLA up to 2.5, and lowering a Case before 2.4."}

// demandRules names all that liftDemands does.
var demandRules = []*Rule{liftDemand}

// liftDemands turns off the free attrs that say how a function must be run,
// where the target fails on that and computes the same without.
func liftDemands(u *unit) error {
	crosses := func(major, minor int) bool {
		return u.targetBefore(major, minor) && u.source.Lines()[0] >= releasename.NewLine(major, minor)
	}
	if len(u.graph.Functions) == 0 {
		return nil
	}
	lowering := crosses(2, 4)                                                         // 1.14 cannot lower a Case
	compiling := crosses(2, 6) && !slices.ContainsFunc(u.graph.Functions, usesXLAOps) // not every earlier build has XLA
	for _, s := range u.view.Scopes() {
		for id, n := range s.Body.Nodes {
			lift := func(attr string) {
				if n.Attrs.Get(attr).Bool() {
					u.log.edit(s, ir.ID(id), liftDemand, func(n *ir.Node) { n.Attrs = attrvalue.With(n.Attrs, attr, attrvalue.Bool(false)) })
				}
			}
			if lowering && strings.HasSuffix(n.Op, "Case") {
				lift("_lower_using_switch_merge")
			}
			if compiling {
				lift("_XlaMustCompile")
			}
		}
	}
	return nil
}

func usesXLAOps(f *graph.Body) bool {
	return slices.ContainsFunc(f.Nodes, func(n *graph.Node) bool { return strings.HasPrefix(n.Op, "Xla") })
}
