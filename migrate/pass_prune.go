package migrate

import (
	"context"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/freeze"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

var dropUnneeded = &Rule{ID: "prune",
	Doc: "Drops the nodes and functions that --signature and --outputs do not need. What loads, restores and saves the model stays."}

func (o Options) selection() prune.Selection {
	return prune.Selection{Signatures: o.Signatures, Outputs: o.Outputs}
}

// chooseGraphs takes out the MetaGraphs that have nothing selected, or all but
// the one to freeze. It fails if the selection names what the model lacks.
func chooseGraphs(u *unit) (err error) {
	selection := u.options.selection()
	switch {
	case u.options.Freeze:
		var g *graph.Graph
		g, selection, err = freeze.Choose(u.model, selection)
		u.model.Graphs, u.options.Signatures = []*graph.Graph{g}, selection.Signatures
	case !selection.IsZero():
		u.model.Graphs, err = selection.Graphs(u.model)
	}
	if err != nil {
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

// keepSelected prunes a graph that is not to be frozen.
func keepSelected(u *unit) error {
	if u.options.Freeze || u.options.selection().IsZero() {
		return nil
	}
	dropped, err := prune.Graph(u.model, u.graph, u.options.selection())
	u.log.count(dropUnneeded, dropped)
	return err
}

// narrowingAdvice names flags with which a refused model would migrate: those
// that keep the most of its signatures, or else --freeze.
func narrowingAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) []string {
	const maxTrials = 16
	keys := prune.Signatures(model.Graphs...)
	if options.Freeze || len(options.Outputs) > 0 || len(keys) == 0 || len(keys) > maxTrials {
		return nil
	}
	try := func(keys ...string) bool {
		trial := options
		trial.Signatures = keys
		return Works(ctx, model, target, trial)
	}
	if len(options.Signatures) > 0 {
		keys = options.Signatures
	}
	good := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(options.Signatures) == 1 || !try(key) })
	if len(good) > 1 && !try(good...) {
		good = good[:1]
	}
	if len(good) > 0 {
		for i, key := range good {
			good[i] = "--signature " + words.Shell(key)
		}
		return []string{"It would work with " + strings.Join(good, " ") + ", which drops the rest of the model."}
	}
	if options.Freeze = true; try(options.Signatures...) {
		return []string{"It would work with --freeze, which gives one GraphDef in place of the model."}
	}
	return nil
}
