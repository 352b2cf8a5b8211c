package freeze

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
)

// Choose returns what to keep of the graph that is to be frozen. Without a
// selection, that is the signature that would be its default in Serving.
func Choose(m *graph.Model, g *graph.Graph, s prune.Selection) (prune.Selection, error) {
	if !s.IsZero() || m.Kind == graph.GraphDef {
		return s, nil
	}
	key, err := serve.DefaultOf(m, prune.Signatures(g))
	s.Signatures = []string{key}
	return s, err
}

// describe lists what to feed and fetch. A tensor that no signature names has
// no key. Of a whole GraphDef, the outputs are those that inspect finds likely.
func (f *freezer) describe(g *graph.Graph) {
	fed := map[ir.ID]bool{}
	for _, s := range f.options.In(g) {
		f.Result.Inputs, f.Result.Outputs = append(f.Result.Inputs, s.Inputs...), append(f.Result.Outputs, s.Outputs...)
		for _, input := range s.Inputs {
			for _, name := range input.Names {
				fed[f.Owner(name)] = true
			}
		}
	}
	for id, n := range f.Body.Nodes {
		if n.Op != "Placeholder" && n.Op != "PlaceholderV2" || fed[ir.ID(id)] {
			continue
		}
		// One that only stands behind a fed node needs no value.
		if uses := f.Uses(ir.ID(id)); len(uses) == 0 || slices.ContainsFunc(uses, func(u ir.Use) bool { return !fed[u.Consumer] }) {
			f.Result.Inputs = append(f.Result.Inputs, f.tensor(ir.Value{Node: ir.ID(id)}))
		}
	}
	for _, name := range f.options.Outputs {
		if v := f.Resolve(name); v != ir.NoValue {
			f.Result.Outputs = append(f.Result.Outputs, f.tensor(v))
		}
	}
	if f.options.IsZero() {
		_, likely := ends.Of(f.Scope)
		for _, v := range likely {
			f.Result.Outputs = append(f.Result.Outputs, f.tensor(v))
		}
	}
}

func (f *freezer) tensor(v ir.Value) graph.SignatureTensor {
	dtype, _ := f.Type(v)
	name := ir.Input{Node: f.Name(v.Node), Index: v.Index, HasIndex: dtype != 0}
	return graph.SignatureTensor{Names: []string{name.String()}, Type: dtype, Shape: flatten.ShapeValue(f.Fact(v).Shape)}
}
