package opcompat

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// GraphSource says which release wrote a graph, as far as the graph tells.
type GraphSource struct {
	// Releases is the known releases whose GraphDef version is the producer.
	Releases []registry.Release
	// After and Before are, where there is none, the last with a lower version
	// and the one with the next higher. Either may be nil.
	After, Before *registry.Release
	// Earliest is set for producer 0. It is inferred: the first known release
	// that has the ops, attrs and dtypes in use. Evidence is what the release
	// before it lacks.
	Earliest *registry.Release
	Evidence []graph.Finding
}

func sourceOfProducer(producer int, known []*registry.Registry) GraphSource {
	var source GraphSource
	for _, r := range known {
		switch version := r.GraphDefVersion; {
		case version == 0:
		case version == producer:
			source.Releases = append(source.Releases, r.Release)
		case version < producer:
			source.After = &r.Release
		case version > producer && (source.Before == nil || version < source.Before.GraphDefVersion):
			source.Before = &r.Release
		}
	}
	if source.Releases != nil {
		source.After, source.Before = nil, nil
	}
	return source
}

// inferredSource takes the findings against each known release. A custom op or
// a damaged node is missing from all of them, so it picks the first release
// that lacks the least, and not the first that lacks nothing.
func inferredSource(known []*registry.Registry, findings [][]graph.Finding) GraphSource {
	lacks := make([][]graph.Finding, len(known))
	best := 0
	for i := range known {
		lacks[i] = slices.DeleteFunc(slices.Clone(findings[i]), func(f graph.Finding) bool { return !showsLack(f) })
		if len(lacks[i]) < len(lacks[best]) {
			best = i
		}
	}
	source := GraphSource{Earliest: &known[best].Release}
	if best > 0 {
		source.Evidence = slices.DeleteFunc(lacks[best-1], func(f graph.Finding) bool {
			return slices.ContainsFunc(lacks[best], func(g graph.Finding) bool { return f.Rule == g.Rule && f.Op == g.Op && f.Subject == g.Subject })
		})
	}
	return source
}

// showsLack reports whether a finding means that the release cannot have
// written the node. An attr that is left out may just have been stripped.
func showsLack(f graph.Finding) bool {
	return slices.Contains([]graph.RuleID{graph.UnknownOp, graph.UnknownAttr, graph.ValueNotAllowed, graph.BelowMinimum,
		graph.UnknownDataType, graph.WrongAttrType, graph.WrongInputCount}, f.Rule)
}
