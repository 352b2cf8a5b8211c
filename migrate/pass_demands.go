package migrate

import (
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
)

var liftDemand = &Rule{ID: "lift-runtime-demand",
	Doc: "Lifts a demand on how to run a node that the target may not meet: compiling with XLA, and lowering a Case before 2.4."}

// crosses reports whether the model goes from a line, or a later one, to one before it.
func (u *unit) crosses(major, minor int) bool {
	return u.targetBefore(major, minor) && u.source.Lines()[0] >= releasename.NewLine(major, minor)
}

// lift turns off a free attr that says how a node must be run.
func (u *unit) lift(s *ir.Scope, id ir.ID, attr string) {
	if s.Node(id).Attrs.Get(attr).Bool() {
		u.log.edit(s, id, liftDemand, func(n *ir.Node) { n.Attrs = attrvalue.With(n.Attrs, attr, attrvalue.Bool(false)) })
	}
}

// keepCases spares a Case its lowering to Switch and Merge, on which 1.14 fails.
func keepCases(u *unit) error {
	if len(u.graph.Functions) == 0 || !u.crosses(2, 4) {
		return nil
	}
	for _, s := range u.view.Scopes() {
		for id, n := range s.Body.Nodes {
			if strings.HasSuffix(n.Op, "Case") {
				u.lift(s, ir.ID(id), "_lower_using_switch_merge")
			}
		}
	}
	return nil
}
