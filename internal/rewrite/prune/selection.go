package prune

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/registry"
)

// Selection says what a user wants of a model. The zero one wants everything.
type Selection struct {
	// Tags, unless nil, are all the tags of the one MetaGraph of a SavedModel that counts.
	Tags       []string
	Signatures []string
	// Outputs are tensors or nodes of the main graph.
	Outputs []string
}

// IsZero reports whether no part of a graph is selected.
func (s Selection) IsZero() bool { return len(s.Signatures)+len(s.Outputs) == 0 }

// Signatures returns the keys of the signatures that a user can call.
func Signatures(graphs ...*graph.Graph) (keys []string) {
	for _, g := range graphs {
		for _, s := range signaturesOf(g) {
			if s.Key != loader.InitSignature && s.Key != loader.TrainSignature {
				keys = append(keys, s.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func signaturesOf(g *graph.Graph) []graph.Signature {
	if g.Meta == nil {
		return nil
	}
	return g.Meta.Signatures
}

// In returns the selected signatures that a graph has.
func (s Selection) In(g *graph.Graph) []graph.Signature {
	selected := setOf(s.Signatures)
	return slices.DeleteFunc(slices.Clone(signaturesOf(g)), func(signature graph.Signature) bool { return !selected[signature.Key] })
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (s Selection) allIn(g *graph.Graph) bool {
	main := view(g).Main
	return len(s.In(g)) == len(setOf(s.Signatures)) && !slices.ContainsFunc(s.Outputs, func(name string) bool { return !main.Owner(name).IsNode() })
}

// Names returns the tensors and nodes that are selected in a graph. An input of
// a signature is among them, as it must be there to be fed.
func (s Selection) Names(g *graph.Graph) []string {
	names := slices.Clone(s.Outputs)
	for _, signature := range s.In(g) {
		names = append(names, tensorNames(signature)...)
	}
	return names
}

func tensorNames(s graph.Signature) (names []string) {
	for _, t := range slices.Concat(s.Inputs, s.Outputs) {
		names = append(names, t.Names...)
	}
	return names
}

// view is enough to follow edges, which needs no definition of an op.
func view(g *graph.Graph) *ir.Graph {
	return g.View(ir.Env{Define: func(*ir.Node) []*registry.Op { return nil }})
}

// Graphs returns those of a model's graphs that have something selected, or an
// error if a selected name is in none.
func (s Selection) Graphs(m *graph.Model) ([]*graph.Graph, error) {
	tagged, err := s.tagged(m)
	if err != nil || s.IsZero() {
		return tagged, err
	}
	known := Signatures(tagged...)
	for _, key := range s.Signatures {
		if len(known) == 0 {
			return nil, inputerr.At(m.Path, 0, "the model has no signatures").Try("Name the tensors that you need with --outputs.")
		} else if _, found := slices.BinarySearch(known, key); !found {
			return nil, inputerr.At(m.Path, 0, "the model has no signature %q", key).Try("It has %s.", Quoted(known))
		}
	}
	var graphs []*graph.Graph
	found := map[string]bool{}
	for _, g := range tagged {
		main, wanted := view(g).Main, len(s.In(g)) > 0
		for _, name := range s.Outputs {
			if main.Owner(name).IsNode() {
				found[name], wanted = true, wanted || len(s.Signatures) == 0
			}
		}
		if wanted {
			graphs = append(graphs, g)
		}
	}
	for _, name := range s.Outputs {
		if !found[name] {
			return nil, inputerr.At(m.Path, 0, "the main graph has no node for the output %q", name).
				Try("To see its likely outputs, run: opcompat inspect %s", words.Shell(m.Path))
		}
	}
	return graphs, nil
}

// One returns the graph from which a frozen graph or a new SavedModel is made.
// Of several, that is the one which Serving would load, and else the one without
// tags, which in a Hub module is for inference.
func (s Selection) One(m *graph.Model) (*graph.Graph, error) {
	graphs, err := s.Graphs(m)
	if err != nil {
		return nil, err
	}
	graphs = slices.DeleteFunc(slices.Clone(graphs), func(g *graph.Graph) bool { return !s.allIn(g) })
	if len(graphs) == 1 {
		return graphs[0], nil
	}
	for _, tags := range [][]string{{loader.ServeTag}, {}} {
		if i := slices.IndexFunc(graphs, func(g *graph.Graph) bool { return hasTags(g, tags) }); i >= 0 {
			return graphs[i], nil
		}
	}
	if len(graphs) == 0 {
		return nil, inputerr.At(m.Path, 0, "no one MetaGraph has all that was asked for").Try("To see what each has, run: opcompat inspect %s", words.Shell(m.Path))
	}
	return nil, inputerr.At(m.Path, 0, "the model has %d MetaGraphs, and none is tagged only serve or has no tags", len(graphs)).
		Try("Choose one with --tags: %s.", Quoted(TagSets(graphs)))
}

// tagged takes a GraphDef or a .meta file as it is, for each has only one graph.
func (s Selection) tagged(m *graph.Model) ([]*graph.Graph, error) {
	if s.Tags == nil || m.Kind != graph.SavedModel {
		return m.Graphs, nil
	}
	// Like the loaders, it takes the first.
	if i := slices.IndexFunc(m.Graphs, func(g *graph.Graph) bool { return hasTags(g, s.Tags) }); i >= 0 {
		return m.Graphs[i : i+1 : i+1], nil
	}
	return nil, inputerr.At(m.Path, 0, "the model has no MetaGraph with just the tags %s", words.Shell(strings.Join(s.Tags, ","))).
		Try("Its tags are %s.", Quoted(TagSets(m.Graphs)))
}

func hasTags(g *graph.Graph, tags []string) bool { return maps.Equal(setOf(g.Meta.Tags), setOf(tags)) }

// TagSets returns the tags of each MetaGraph, as --tags takes them.
func TagSets(graphs []*graph.Graph) (sets []string) {
	for _, g := range graphs {
		sets = append(sets, strings.Join(g.Meta.Tags, ","))
	}
	return sets
}

// Quoted lists signatures or tags as a command takes them.
func Quoted(keys []string) string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i] = words.Shell(key)
	}
	return strings.Join(keys, ", ")
}
