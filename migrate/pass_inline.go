package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
)

var (
	inlineCall = &Rule{ID: "inline-call",
		Doc: "Replaces a call by the nodes of its function, with --freeze or for a release before 1.14."}
	lowerControlFlow = &Rule{ID: "lower-control-flow",
		Doc: "Replaces If, Case and While by Switch and Merge, with --freeze or for a release before 1.14."}
)

// inlineFunctions flattens a graph for a release whose calls and functional
// control flow are missing, or are early forms: before 1.14 a function has no
// control outputs, and no loader calls one.
func inlineFunctions(u *unit) error {
	if !u.targetBefore(1, 14) {
		return nil
	}
	newer := u.downToEarlyForms()
	needs := func(n *ir.Node) bool { return flatten.Expands(n.Op) && (newer || u.target.Op(n.Op) == nil) }
	if !slices.ContainsFunc(u.graph.Bodies(), func(b *ir.Body) bool { return slices.ContainsFunc(b.Nodes, needs) }) {
		return nil
	}
	blockers := len(u.log.blockers)
	options := flatten.Options{Named: func(*ir.Node) bool { return true }, Graphs: len(u.model.Graphs)}
	if err := flatten.All(u.ctx, u.view, options, u.noteFlattened); err != nil || len(u.log.blockers) > blockers {
		return err
	}
	u.log.count(dropUnneeded, u.view.KeepFunctions(u.view.Needed()))
	if u.graph.Meta != nil {
		u.graph.Meta.NewObjects = []byte{} // They name the functions that have gone.
	}
	return nil
}

// downToEarlyForms reports whether a model may rely on what functions and lists
// gained in 1.14, and the target lacks that.
func (u *unit) downToEarlyForms() bool {
	return u.targetBefore(1, 14) && slices.Max(u.source.Lines()) >= releasename.NewLine(1, 14)
}

func (u *unit) noteFlattened(s *ir.Scope, result flatten.Result) {
	u.log.count(inlineCall, result.Inlined)
	u.log.count(lowerControlFlow, result.Lowered)
	for _, name := range result.Vanished {
		u.log.vanished = append(u.log.vanished, Output{Name: name})
	}
	for _, fault := range result.Faults {
		u.log.block(s, fault.Node, fault.Reason)
	}
}
