package freeze

import (
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

const defaultSignature = "serving_default"

// Choose returns the graph to freeze and what to keep of it. Without a
// selection, that is the default signature or the only one.
func Choose(m *graph.Model, s prune.Selection) (*graph.Graph, prune.Selection, error) {
	if keys := prune.Signatures(m.Graphs...); s.IsZero() {
		switch {
		case m.Kind == graph.GraphDef:
			return m.Graphs[0], s, nil
		case slices.Contains(keys, defaultSignature):
			s.Signatures = []string{defaultSignature}
		case len(keys) == 1:
			s.Signatures = keys
		case len(keys) == 0:
			return nil, s, inputerr.At(m.Path, 0, "the model has no signature to tell what to freeze").
				Try("Name the tensors that you need with --outputs. To see the likely ones, run: opcompat inspect %s", words.Shell(m.Path))
		default:
			return nil, s, inputerr.At(m.Path, 0, "the model has %d signatures, and none is %s", len(keys), defaultSignature).
				Try("Choose with --signature: %s.", prune.Quoted(keys))
		}
	}
	graphs, err := s.Graphs(m)
	if err != nil {
		return nil, s, err
	}
	graphs = slices.DeleteFunc(graphs, func(g *graph.Graph) bool { return !s.AllIn(g) })
	// TensorFlow Serving loads the MetaGraph with just this tag.
	if i := slices.IndexFunc(graphs, func(g *graph.Graph) bool { return g.Meta != nil && slices.Equal(g.Meta.Tags, []string{"serve"}) }); i >= 0 {
		return graphs[i], s, nil
	}
	if len(graphs) != 1 {
		return nil, s, inputerr.At(m.Path, 0, "a frozen graph is made of one MetaGraph, and %d have all that was asked for", len(graphs)).
			Try("Choose a signature that only one has, or export the model with the tag serve alone.")
	}
	return graphs[0], s, nil
}

// cutAtInputs makes a placeholder of each input of a signature that would
// otherwise come from a queue or a dataset, as in many training graphs.
func (f *freezer) cutAtInputs(g *graph.Graph) {
	signatures := f.options.In(g)
	if len(signatures) != 1 || len(f.options.Outputs) > 0 {
		return // What one feeds, another may compute.
	}
	effects := flatten.NewEffects(f.Graph)
	for _, input := range signatures[0].Inputs {
		id := f.Owner(input.Names[0])
		if len(input.Names) > 1 || !id.IsNode() || f.Graph.Form(f.Node(id)).Outputs.Len() != 1 || f.Node(id).Op == "PlaceholderWithDefault" ||
			!slices.ContainsFunc(f.Reach(id).IDs(), func(id ir.ID) bool { return effects.Of(f.Node(id)) }) {
			continue
		}
		dtype, _ := f.Type(ir.Value{Node: id})
		shape := input.Shape
		if !shape.IsSet() {
			shape = attrvalue.Shape(&tfpb.TensorShapeProto{UnknownRank: true})
		}
		f.Become(id, "Placeholder", registry.NodeAttrs{{Name: "dtype", Value: attrvalue.Type(dtype)}, {Name: "shape", Value: shape}}, nil)
	}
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
		if (n.Op == "Placeholder" || n.Op == "PlaceholderV2") && !fed[ir.ID(id)] {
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
