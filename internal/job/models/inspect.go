package models

import (
	"cmp"
	"errors"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

// InspectOptions adjusts Jobs.Inspect.
type InspectOptions struct {
	// ExtraOps is laid over every release, as in TargetOptions.
	ExtraOps []string
	RunOptions
	// Tensors names those to describe: "node", "node:1" or "node:1@function".
	Tensors []string
}

// Inspection describes a model, and says which known releases load and run it.
// Where signatures or outputs were chosen, that is the part which they need.
type Inspection struct {
	Path     string
	Kind     graph.Kind
	Encoding graph.Encoding
	Graphs   []InspectedGraph
	// Ops counts the nodes of all graphs and functions, the commonest op first.
	// Calls of the model's own functions are left out.
	Ops []OpUse
	// Options is what was asked, for the verdicts depend on it.
	Options InspectOptions
	// Releases has every known release of TensorFlow, oldest first.
	Releases []ReleaseVerdict
	// Tensors has those that were asked for, in that order.
	Tensors []InspectedTensor
	// Lite is set for a TensorFlow Lite model. That has no Graphs, and its Releases are the runtimes.
	Lite *LiteFacts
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
	// Inputs and Outputs are a guess, made for a graph that has no signatures
	// unless it is TooLargeToGuess.
	Inputs, Outputs []InspectedTensor
	TooLargeToGuess bool
}

// OpUse is how a model uses an op.
type OpUse struct {
	Op    string
	Count int
	// Deprecation is from the last known release that has the op, or is nil.
	Deprecation *registry.Deprecation
	// Custom marks an op that no known release has.
	Custom bool
	// Package is where a custom op is known to come from, or "".
	Package string
	// Version is 0 but in a TensorFlow Lite model.
	Version int
}

// Inspector inspects any number of models, and reads the releases once.
type Inspector struct {
	resolver Jobs
	options  InspectOptions
	// targets is known with the extra ops.
	known, targets []*registry.Registry
}

// Inspect describes the model with a name, which may be "-".
func (r Jobs) Inspect(name string, options InspectOptions) (*Inspection, error) {
	inspector, err := r.Inspector(options)
	if err != nil {
		return nil, err
	}
	return inspector.Inspect(name)
}

// Inspector prepares to inspect models.
func (r Jobs) Inspector(options InspectOptions) (*Inspector, error) {
	known, err := r.Releases(history.TensorFlow)
	if err != nil {
		return nil, err
	}
	targets := slices.Clone(known)
	for _, extra := range options.ExtraOps {
		ops, err := r.Layer(extra, known[len(known)-1])
		if err != nil {
			return nil, err
		}
		for i, target := range targets {
			targets[i] = ops.Over(target)
		}
	}
	return &Inspector{r, options, known, targets}, nil
}

// Inspect describes the model with a name, which may be "-".
func (in *Inspector) Inspect(name string) (*Inspection, error) {
	if name == "-" && slices.Contains(in.options.ExtraOps, "-") {
		return nil, errors.New("standard input can be read only once\nSave the other input to a file")
	}
	resolver, isLite := in.resolver.isLite(name)
	if isLite {
		return resolver.inspectLite(name, in.options)
	}
	watch := modelfiles.WatchGraph(name)
	m, err := resolver.OpenModel(name)
	if err != nil {
		return nil, cmp.Or(watch.Check(), err)
	}
	result, err := in.inspect(m)
	if err = cmp.Or(watch.Check(), errors.Join(err, m.Close())); err != nil {
		return nil, err
	}
	if result.Path = name; versionNote(name) != "" {
		in.resolver.Warning(versionNote(name))
	}
	return result, nil
}

func (in *Inspector) inspect(m *graph.Model) (*Inspection, error) {
	if err := prune.Apply(m, in.options.selection(), func() []*registry.Registry { return in.known }); err != nil {
		return nil, err
	}
	result := &Inspection{Kind: m.Kind, Encoding: m.Encoding, Ops: opUses(m, in.known), Options: in.options}
	sources, views := make([]*provenance.Source, len(m.Graphs)), make([]*ir.Graph, len(m.Graphs))
	for i, g := range m.Graphs {
		sources[i] = in.sourceOf(g)
		views[i] = g.View(ir.Env{Define: sources[i].Definitions})
	}
	for _, name := range in.options.Tensors {
		tensor, err := findTensor(m, views, name)
		if err != nil {
			return nil, err
		}
		result.Tensors = append(result.Tensors, tensor)
	}
	result.Releases = in.verdicts(m)
	for i, g := range m.Graphs {
		inspected := describeGraph(g)
		inspected.Source = in.describeSource(g, sources[i], result.Releases)
		inspected.TooLargeToGuess = len(inspected.Signatures) == 0 && inspected.Nodes > maxGuessed
		if len(inspected.Signatures) == 0 && !inspected.TooLargeToGuess {
			inspected.Inputs, inspected.Outputs = likelyEnds(views[i].Main, in.options.Outputs)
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
		if use.Custom {
			if from, ok := outside.Lookup(op); ok {
				use.Package = from.String()
			}
		}
		uses = append(uses, use)
	}
	slices.SortFunc(uses, func(a, b OpUse) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Op, b.Op)) })
	return uses
}
