package migrate

import (
	"sync"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// lower replaces each node that the target rejects, cannot run or runs
// differently. The lower_*.go files are its parts: a plan for each kind of node
// (plan), from an expansion (expand) that fits the node (fit), judges it (judge)
// or applies a rule (rule); then names and edges (nodes, relink).
//
// All plans are made on the graph as it was, since inference looks across
// functions, and the new nodes go in only if nothing is refused.
func lower(u *unit) error {
	p, running := newPlanner(u, u.target), u.running()
	seen := sync.OnceValue(u.observed)
	var writers []*bodyWriter
	blockers := len(u.log.blockers)
	for _, s := range u.view.Scopes() {
		w := newBodyWriter(s, u.log)
		if err := lowerScope(u, p, w, running[s], seen); err != nil {
			return err
		}
		w.relink(u)
		writers = append(writers, w)
	}
	if len(u.log.blockers) == blockers {
		for _, w := range writers {
			w.commit()
		}
	}
	return nil
}

func lowerScope(u *unit, p *planner, w *bodyWriter, runs bool, seen func() observed) error {
	s := w.scope
	toResource := findFamilies(p, s, u.log)
	for i, n := range s.Body.Nodes {
		if i%4096 == 0 && u.ctx.Err() != nil {
			return u.ctx.Err()
		}
		if s.Graph.Function(n.Op) != nil {
			w.keep(n)
			continue
		}
		at := site{scope: s, id: ir.ID(i), toResource: toResource[ir.ID(i)], runs: runs}
		plan, err := p.planFor(at)
		if err != nil {
			return err
		}
		if plan.refusal != "" {
			u.log.block(s, n, plan.refusal)
			u.log.noteStuck(u, at)
			w.keep(n)
			continue
		}
		for _, c := range plan.caveats {
			if (!c.ofResults || seen().has(s, at.id)) && !u.log.caveat(s, n, c) {
				u.log.noteStuck(u, at)
			}
		}
		w.follow(at.id, plan)
	}
	return nil
}
