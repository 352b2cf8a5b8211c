package migrate

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/rewrite/freeze"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/internal/rewrite/serve"
)

var dropUnneeded = &Rule{ID: "prune",
	Doc: "Drops the nodes and functions that --signature and --outputs do not need. What loads, restores and saves the model stays."}

func (o Options) selection() prune.Selection {
	s := prune.Selection{Tags: o.Tags, Signatures: o.Signatures, Outputs: o.Outputs}
	if o.As != "" {
		s.Outputs = serve.Tensors(o.Outputs)
	}
	return s
}

// makesNewKind reports whether the result is made of one graph, and holds its weights.
func (o Options) makesNewKind() bool { return o.Freeze || o.As != "" }

// chooseGraphs takes out the MetaGraphs that have nothing selected, or all but the
// one of which a new kind of model is made. It fails if the selection names what
// the model lacks.
func chooseGraphs(u *unit) (err error) {
	selection := u.options.selection()
	if u.options.Checkpoint != "" && (u.options.makesNewKind() || u.model.Kind == graph.MetaGraph) {
		u.model.Checkpoint = modelfiles.CheckpointPrefix(u.options.Checkpoint)
	}
	switch {
	case u.options.As != "" && (u.options.As != AsSavedModel || u.options.Freeze):
		return fmt.Errorf("a model can be made a %s or be frozen, and only one of the two", AsSavedModel)
	case u.options.makesNewKind():
		var g *graph.Graph
		if g, err = selection.One(u.model); err == nil && u.options.Freeze {
			selection, err = freeze.Choose(u.model, g, selection)
		}
		u.model.Graphs, u.options.Signatures = []*graph.Graph{g}, selection.Signatures
	default:
		u.model.Graphs, err = selection.Graphs(u.model)
	}
	if err != nil || !slices.Contains(u.model.Graphs, u.graph) {
		return err
	}
	for _, name := range selection.Outputs {
		id, in := u.view.Main.Producer(name, ir.None)
		if n := u.view.Main.Node(id); n != nil && in.HasIndex {
			if form := u.view.Form(n); form.Counted && in.Index >= form.Outputs.Len() {
				return inputerr.At(u.model.Path, 0, "there is no tensor %q: the %s has %s", name, n.Op, words.Count(form.Outputs.Len(), "output"))
			}
		}
	}
	return nil
}

// keepSelected prunes a graph that stays in its kind of model.
func keepSelected(u *unit) error {
	if u.options.makesNewKind() || u.options.selection().IsZero() {
		return nil
	}
	dropped, err := prune.Graph(u.model, u.graph, u.view, u.options.selection())
	u.log.count(dropUnneeded, dropped)
	return err
}
