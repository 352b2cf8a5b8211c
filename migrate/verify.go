package migrate

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// verify holds the rewritten model against the target. Kernels and behaviours
// are left out: lower has asked the same judge about every node.
func verify(model *graph.Model, target *registry.Registry, options Options, l *log) {
	known := func() []*registry.Registry { return options.Known }
	for _, f := range graph.Validate(model, target, graph.ValidateOptions{Known: known, AllNodes: true, Loader: options.Loader, SignaturesOnly: true}) {
		switch {
		case !f.IsError():
			l.warnings = append(l.warnings, fmt.Sprintf("%s (%s) [%s]", f.Message, words.Count(f.Count, "node"), f.Rule))
			continue
		case len(f.Nodes) == 0:
			f.Nodes = []finding.NodeRef{{}}
		}
		for _, at := range f.Nodes {
			reason := strings.TrimSuffix(f.Message+": "+at.Detail, ": ")
			l.blockers = append(l.blockers, Blocker{Function: at.Function, Node: at.Node, Op: f.Op, Reason: fmt.Sprintf("%s [%s]", reason, f.Rule)})
		}
	}
}
