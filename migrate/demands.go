package migrate

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
)

// unmetDemands returns the node's free attrs that say how it must be run, where
// the target fails on that and computes the same without.
func (x *expansion) unmetDemands() []string {
	const (
		lowersCase = 561 // 2.4; 1.14 cannot
		hasXLA     = 808 // 2.6; not every build of 2.4 has it
	)
	var unmet []string
	check := func(attr string, first int, applies func() bool) {
		if x.origin.Attrs.Get(attr).Bool() && x.resultProducer() < first && x.graph.Producer >= first && applies() {
			unmet = append(unmet, attr)
		}
	}
	check("_lower_using_switch_merge", lowersCase, func() bool { return strings.HasSuffix(x.origin.Op, "Case") })
	check("_XlaMustCompile", hasXLA, func() bool { return !slices.ContainsFunc(x.graph.Functions, usesXLAOps) })
	return unmet
}

func usesXLAOps(f *graph.Body) bool {
	return slices.ContainsFunc(f.Nodes, func(n *graph.Node) bool { return strings.HasPrefix(n.Op, "Xla") })
}
