package models

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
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

func (in *Inspector) sourceOf(g *graph.Graph) *provenance.Source {
	return g.Source(nil, func() []*registry.Registry { return in.known }).Towards(in.targets[len(in.targets)-1])
}

func (in *Inspector) describeSource(g *graph.Graph, source *provenance.Source, verdicts []ReleaseVerdict) GraphSource {
	if g.Producer != 0 {
		return releasesAround(g.Producer, in.known)
	}
	earliest := 0
	if likely := source.Likely(); len(likely) > 0 {
		earliest = slices.Index(in.known, likely[0])
	}
	described := GraphSource{Earliest: &in.known[earliest].Release}
	if earliest == 0 {
		return described
	}
	// A custom op or a damaged node is at fault in both.
	type cause struct {
		rule        graph.RuleID
		op, subject string
	}
	inBoth := map[cause]bool{}
	for _, f := range verdicts[earliest].Errors {
		inBoth[cause{f.Rule, f.Op, f.Subject}] = true
	}
	for _, f := range verdicts[earliest-1].Errors {
		if f.Op != "" && !inBoth[cause{f.Rule, f.Op, f.Subject}] {
			described.Evidence = append(described.Evidence, f)
		}
	}
	return described
}

// releasesAround places a GraphDef version among those of the known releases.
func releasesAround(producer int, known []*registry.Registry) GraphSource {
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
