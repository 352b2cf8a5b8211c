// Package prune cuts a model down to what some of its signatures or outputs
// need. What is left still loads, restores from the same checkpoint, and saves.
package prune

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Apply prunes a model in memory. A MetaGraph that has nothing selected goes.
func Apply(m *graph.Model, s Selection) (err error) {
	if s.IsZero() {
		return nil
	}
	graphs, err := s.Graphs(m)
	if err != nil {
		return err
	}
	m.Graphs = graphs
	for _, g := range graphs {
		if _, err := Graph(m, g, s); err != nil {
			return err
		}
	}
	return nil
}

// Graph prunes one graph, and returns how many nodes went, those of functions
// included. A signature that is not selected stays only where outputs are, and
// it needs nothing more.
func Graph(m *graph.Model, g *graph.Graph, s Selection) (dropped int, err error) {
	bindings, err := ReadBindings(m, g)
	if err != nil {
		return 0, err
	}
	objects, err := readObjects(m, g)
	if err != nil {
		return 0, err
	}
	v := view(g)
	reach := v.Main.ReachNames(s.Names(g)...)
	kept := map[string]bool{initSignature: true}
	for _, signature := range signaturesOf(g) {
		missing := slices.ContainsFunc(tensorNames(signature), func(name string) bool { return !reach.HasName(name) })
		if slices.Contains(s.Signatures, signature.Key) || len(s.Signatures) == 0 && !missing {
			kept[signature.Key] = true
		}
	}
	reach.AddNames(slices.Concat(bindings.loaderNames(m.Kind), objects.constants())...)
	bindings.completeEntries(reach)
	bindings.trimCollections(reach)
	maps.DeleteFunc(bindings.GetSignatureDef(), func(key string, _ *tfpb.SignatureDef) bool { return !kept[key] })
	dropped = reach.DropRest()

	objects.keepSignatures(func(key string) bool { return kept[key] })
	dropped += v.KeepFunctions(v.Needed(objects.needed()...))
	gone := func(function string) bool { return v.Function(function) == nil }
	objects.unlink(gone)
	if g.Meta == nil {
		return dropped, nil
	}
	if err := bindings.Store(m, g); err != nil {
		return 0, err
	}
	return dropped, objects.store(g, gone)
}
