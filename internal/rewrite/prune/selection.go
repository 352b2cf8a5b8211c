package prune

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/registry"
)

// Selection says what a user wants of a model. The zero one wants everything.
type Selection struct {
	Signatures []string
	// Outputs are tensors or nodes of the main graph.
	Outputs []string
}

// IsZero reports whether nothing is selected.
func (s Selection) IsZero() bool { return len(s.Signatures)+len(s.Outputs) == 0 }

// Signatures returns the keys of the signatures that a user can call.
func Signatures(graphs ...*graph.Graph) (keys []string) {
	for _, g := range graphs {
		for _, s := range signaturesOf(g) {
			if s.Key != initSignature && s.Key != trainSignature {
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
	return slices.DeleteFunc(slices.Clone(signaturesOf(g)), func(signature graph.Signature) bool {
		return !slices.Contains(s.Signatures, signature.Key)
	})
}

// AllIn reports whether a graph has all that is selected.
func (s Selection) AllIn(g *graph.Graph) bool {
	main, keys := view(g).Main, Signatures(g)
	return !slices.ContainsFunc(s.Signatures, func(key string) bool { return !slices.Contains(keys, key) }) &&
		!slices.ContainsFunc(s.Outputs, func(name string) bool { return !main.Owner(name).IsNode() })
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
	known := Signatures(m.Graphs...)
	for _, key := range s.Signatures {
		if len(known) == 0 {
			return nil, inputerr.At(m.Path, 0, "the model has no signatures").Try("Name the tensors that you need with --outputs.")
		} else if !slices.Contains(known, key) {
			return nil, inputerr.At(m.Path, 0, "the model has no signature %q", key).Try("It has %s.", Quoted(known))
		}
	}
	var graphs []*graph.Graph
	found := map[string]bool{}
	for _, g := range m.Graphs {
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

// Quoted lists signatures as a command takes them.
func Quoted(keys []string) string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		keys[i] = words.Shell(key)
	}
	return strings.Join(keys, ", ")
}
