package opcompat

import (
	"cmp"
	"errors"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// InspectOptions adjusts Resolver.Inspect.
type InspectOptions struct {
	// ExtraOps is laid over every release, as in TargetOptions.
	ExtraOps []string
}

// Inspection describes a model, and says which known releases load it.
type Inspection struct {
	Path     string
	Kind     graph.Kind
	Encoding graph.Encoding
	Graphs   []InspectedGraph
	// Ops counts the nodes of all graphs and functions, the commonest op first.
	// Calls of the model's own functions are left out.
	Ops []OpUse
	// Releases has every known release of TensorFlow, oldest first.
	Releases []ReleaseVerdict
}

// InspectedGraph describes one graph of a model.
type InspectedGraph struct {
	Producer, MinConsumer int
	BadConsumers          []int
	// Nodes counts those in functions too.
	Nodes, Functions int
	Source           GraphSource
	// TensorFlowVersion, Tags and Signatures are empty for a bare GraphDef.
	TensorFlowVersion string
	Tags              []string
	Signatures        []graph.Signature
}

// OpUse is how a model uses an op.
type OpUse struct {
	Op    string
	Count int
	// Deprecation is from the last known release that has the op, or is nil.
	Deprecation *registry.Deprecation
	// Custom marks an op that no known release has.
	Custom bool
}

// ReleaseVerdict says whether one release loads a model as it is.
type ReleaseVerdict struct {
	registry.Release
	// Errors is what stops it, and is empty if it loads.
	Errors []graph.Finding
	// Nearest marks a release that does not load the model and is next to one
	// that does. Where none does, it marks the one with the fewest errors.
	Nearest bool
}

// Loads reports whether the release loads the model.
func (v ReleaseVerdict) Loads() bool { return len(v.Errors) == 0 }

// Inspect describes the model with a name, which may be "-".
func (r *Resolver) Inspect(name string, options InspectOptions) (_ *Inspection, err error) {
	known, err := r.Releases(history.TensorFlow)
	if err != nil {
		return nil, err
	}
	targets := slices.Clone(known)
	for _, extra := range options.ExtraOps {
		ops, err := r.extraOps(extra, known[len(known)-1])
		if err != nil {
			return nil, err
		}
		for i, target := range targets {
			targets[i] = ops.over(target)
		}
	}
	m, err := r.OpenModel(name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	result := &Inspection{Path: name, Kind: m.Kind, Encoding: m.Encoding, Ops: opUses(m, known)}
	findings := graph.ValidateEach(m, targets, graph.ValidateOptions{Known: func() []*registry.Registry { return known }})
	for i, target := range targets {
		errs := slices.DeleteFunc(slices.Clone(findings[i]), func(f graph.Finding) bool { return !f.IsError() })
		result.Releases = append(result.Releases, ReleaseVerdict{Release: target.Release, Errors: errs})
	}
	markNearest(result.Releases)
	for _, g := range m.Graphs {
		inspected := describeGraph(g)
		if inspected.Source = sourceOfProducer(g.Producer, known); g.Producer == 0 {
			inspected.Source = inferredSource(known, findings)
		}
		result.Graphs = append(result.Graphs, inspected)
	}
	return result, nil
}

func describeGraph(g *graph.Graph) InspectedGraph {
	inspected := InspectedGraph{Producer: g.Producer, MinConsumer: g.MinConsumer, BadConsumers: g.BadConsumers, Functions: len(g.Functions)}
	for _, b := range g.Bodies() {
		inspected.Nodes += len(b.Nodes)
	}
	if g.Meta != nil {
		inspected.TensorFlowVersion, inspected.Tags, inspected.Signatures = g.Meta.TensorFlowVersion, g.Meta.Tags, g.Meta.Signatures
	}
	return inspected
}

func opUses(m *graph.Model, known []*registry.Registry) []OpUse {
	counts := map[string]int{}
	for _, g := range m.Graphs {
		for _, b := range g.Bodies() {
			for _, n := range b.Nodes {
				counts[n.Op]++
			}
		}
		for _, f := range g.Functions {
			delete(counts, f.Name())
		}
	}
	var uses []OpUse
	for op := range counts {
		use := OpUse{Op: op, Count: counts[op], Custom: true}
		for _, release := range known {
			if def := release.Op(op); def != nil {
				use.Custom, use.Deprecation = false, def.Deprecation
			}
		}
		uses = append(uses, use)
	}
	slices.SortFunc(uses, func(a, b OpUse) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Op, b.Op)) })
	return uses
}

func markNearest(verdicts []ReleaseVerdict) {
	loads := func(i int) bool { return i >= 0 && i < len(verdicts) && verdicts[i].Loads() }
	fewest := 0
	for i := range verdicts {
		verdicts[i].Nearest = !loads(i) && (loads(i-1) || loads(i+1))
		if len(verdicts[i].Errors) <= len(verdicts[fewest].Errors) {
			fewest = i
		}
	}
	verdicts[fewest].Nearest = !loads(fewest)
}
