// Package prune cuts a model down to what some of its signatures or outputs
// need. What is left still loads, restores from the same checkpoint, and saves.
package prune

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// Apply prunes a model in memory. A MetaGraph that has nothing selected goes.
// Known returns the releases by which the model's ops are read.
func Apply(m *graph.Model, s Selection, known func() []*registry.Registry) (err error) {
	graphs, err := s.Graphs(m)
	if err != nil {
		return err
	}
	if m.Graphs = graphs; s.IsZero() {
		return nil
	}
	for _, g := range graphs {
		if _, err := Graph(m, g, g.View(ir.Env{Define: g.Source(nil, known).Definitions}), s); err != nil {
			return err
		}
	}
	return nil
}

// Graph prunes one graph, of which v is a view, and returns how many nodes went,
// those of functions included. A signature that is not selected stays only where
// outputs are, and it needs nothing more.
func Graph(m *graph.Model, g *graph.Graph, v *ir.Graph, s Selection) (dropped int, err error) {
	l, err := m.Loading(g, v)
	if err != nil {
		return 0, err
	}
	objects, err := readObjects(m, g)
	if err != nil {
		return 0, err
	}
	selected := s.Names(g)
	reach := v.Main.ReachNames(selected...)
	kept := setOf(s.Signatures)
	kept[loader.InitSignature] = true
	for _, signature := range signaturesOf(g) {
		if len(s.Signatures) == 0 && !slices.ContainsFunc(tensorNames(signature), func(name string) bool { return !reach.HasName(name) }) {
			kept[signature.Key] = true
		}
	}
	reach.AddNames(slices.Concat(l.Roots(), loader.Constants(objects.SavedObjectGraph))...)
	keepState(l, selected, reach)
	completeEntries(l.Bindings, reach)
	trimCollections(l.Bindings, reach)
	maps.DeleteFunc(l.Bindings.GetSignatureDef(), func(key string, _ *tfpb.SignatureDef) bool { return !kept[key] })
	dropped = reach.DropRest()

	objects.keepSignatures(func(key string) bool { return kept[key] })
	dropped += v.KeepFunctions(v.Needed(loader.Calls(objects.SavedObjectGraph)...))
	gone := func(function string) bool { return v.Function(function) == nil }
	objects.unlink(gone)
	if g.Meta == nil {
		return dropped, nil
	}
	if err := m.StoreBindings(g, l.Bindings); err != nil {
		return 0, err
	}
	return dropped, objects.store(g, gone)
}
