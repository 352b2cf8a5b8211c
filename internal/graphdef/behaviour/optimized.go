package behaviour

import (
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/registry"
)

// This file judges the behaviours that depend on how a release runs a graph: on a
// pattern that its optimizer replaces, or on oneDNN. A user cannot tell us which
// way the target will take, so a node must be right in all.

// PatternsOf returns the behaviours whose pattern can end in an op. OfOp leaves
// them out, since one node does not show them.
func PatternsOf(op string) []*Behaviour { return loaded().byLastOp[op] }

// concernsWithOneDNN is Concerns for a difference that oneDNN makes. It needs no move between releases.
func (b *Behaviour) concernsWithOneDNN(r Route) bool {
	return b.SideOf(r.Target) == Before && r.Device != registry.GPU
}

// judgeOptimized is for such a behaviour whose sides both give a result.
func (b *Behaviour) judgeOptimized(r Route, certain bool) Verdict {
	switch {
	case b.OneDNN:
		// Its witness shows that the result turns on the CPU. A source from before that had one answer, which a guard keeps.
		some, _ := b.Crossing(r)
		return Verdict{Mend: certain || some, Differs: true, Kind: finding.Unstable}
	case b.SideOf(r.Target) == After:
		// The source's result turned on whether a run also fetched the node before.
		return Verdict{Differs: true, Kind: finding.Unstable}
	}
	_, all := b.Crossing(r)
	return Verdict{Mend: true, Differs: true, Certain: certain && all, Unclear: !all}
}
