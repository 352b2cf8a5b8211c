package migrate

import (
	"context"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/ends"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/loader"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

// maxTrials is the most signatures, outputs or sets of tags that are tried in turn.
const maxTrials = 16

// trial is some options, and the flags by which they differ from the user's.
type trial struct {
	Options
	flags []string
}

func (t trial) with(change func(*Options), flags ...string) trial {
	change(&t.Options)
	t.flags = slices.Concat(t.flags, flags)
	return t
}

// narrowingAdvice names flags with which a refused model would migrate: those that
// keep the most of it, or else those that give another kind of model.
func narrowingAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) []string {
	n := narrower{ctx, model, target}
	starts := []trial{{Options: options}}
	if sets := n.tagSets(); options.Tags == nil && len(sets) <= maxTrials {
		for _, tags := range sets {
			starts = append(starts, starts[0].with(func(o *Options) { o.Tags = tags }, "--tags "+words.Shell(strings.Join(tags, ","))))
		}
	}
	if !options.Repair && n.repairs(options) {
		for _, t := range starts {
			starts = append(starts, t.with(func(o *Options) { o.Repair = true }, "--repair"))
		}
	}
	for _, step := range []func(trial) string{n.whole, n.signatures, n.outputs, n.otherKind} {
		for _, start := range starts {
			if advice := step(start); advice != "" {
				return []string{advice}
			}
		}
	}
	return nil
}

// narrower's steps each return advice that they have tried, or "".
type narrower struct {
	ctx    context.Context
	model  *graph.Model
	target *registry.Registry
}

func (t trial) advice(remark string) string {
	return finding.WouldWork(strings.Join(t.flags, " "), remark)
}

func (n narrower) works(t trial) bool { return Works(n.ctx, n.model, n.target, t.Options) }

// tagSets returns those of several MetaGraphs, Serving's first.
func (n narrower) tagSets() (sets [][]string) {
	for _, g := range n.model.Graphs {
		switch {
		case len(n.model.Graphs) == 1:
		case slices.Equal(g.Meta.Tags, []string{loader.ServeTag}):
			sets = slices.Insert(sets, 0, g.Meta.Tags)
		default:
			sets = append(sets, append([]string{}, g.Meta.Tags...))
		}
	}
	return sets
}

// repairs reports whether --repair would mend anything.
func (n narrower) repairs(options Options) bool {
	defer remember(n.model)()
	options.Repair, options.Changes = true, false
	l, err := attempt(n.ctx, n.model, n.target, options)
	return err == nil && slices.ContainsFunc(repairRules, func(r *Rule) bool { return l.counts[r] > 0 })
}

func (n narrower) whole(t trial) string {
	if t.flags == nil || !n.works(t) {
		return ""
	}
	return t.advice("which drops the other MetaGraphs")
}

func (n narrower) signatures(start trial) string {
	keys := start.Signatures
	if graphs, err := (prune.Selection{Tags: start.Tags}).Graphs(n.model); len(keys) == 0 && err == nil {
		keys = prune.Signatures(graphs...)
	}
	if len(start.Outputs) > 0 || len(start.Signatures) == 1 {
		return ""
	}
	return n.most(keys, func(keys []string) trial {
		return start.with(func(o *Options) { o.Signatures = keys }, "--signature "+strings.Join(shell(keys), " --signature "))
	})
}

// outputs tries the likely ones of a graph that has no signature.
func (n narrower) outputs(start trial) string {
	const maxNodes = 250_000 // as for the guess of inspect
	g := n.model.Graphs[0]
	if len(start.Outputs) > 0 || prune.Signatures(n.model.Graphs...) != nil || len(g.Main.Nodes) > maxNodes {
		return ""
	}
	main := g.View(ir.Env{Define: g.Source(start.From, func() []*registry.Registry { return start.Known }).Definitions}).Main
	_, likely := ends.Of(main)
	var names []string
	for _, v := range likely {
		names = append(names, main.Spell(v))
	}
	return n.most(names, func(names []string) trial {
		return start.with(func(o *Options) { o.Outputs = names }, "--outputs "+words.Shell(strings.Join(names, ",")))
	})
}

// most returns the trial that keeps the most of some names.
func (n narrower) most(names []string, keeping func([]string) trial) string {
	if len(names) > maxTrials {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != loader.DefaultSignature })
	}
	good := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !n.works(keeping([]string{name})) })
	if len(good) == 0 {
		return ""
	} else if len(good) > 1 && !n.works(keeping(good)) {
		good = good[:1]
	}
	return keeping(good).advice("which drops the rest of the model")
}

func (n narrower) otherKind(start trial) string {
	served := start.with(func(o *Options) { o.As, o.Freeze = AsSavedModel, false }, "--as saved-model")
	frozen := start.with(func(o *Options) { o.As, o.Freeze, o.Feeds = "", true, nil }, "--freeze")
	switch {
	case start.Freeze && n.works(served):
		return "In place of --freeze, it would work with " + strings.Join(served.flags, " ") + ", which keeps the model's state as it is."
	case start.Freeze || len(start.Outputs) == 0 && prune.Signatures(n.model.Graphs...) == nil:
	case start.As != "" && len(start.Feeds) == 0 && n.works(frozen):
		return "In place of --as, it would work with " + strings.Join(frozen.flags, " ") + ", which gives one GraphDef."
	case start.As != "":
	case n.works(frozen):
		return frozen.advice("which gives one GraphDef in place of the model")
	case n.works(served):
		return served.advice("which writes a new SavedModel with only what the signatures need")
	}
	return ""
}

func shell(items []string) (quoted []string) {
	for _, item := range items {
		quoted = append(quoted, words.Shell(item))
	}
	return quoted
}
