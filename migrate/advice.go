package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// mendingAdvice names the flags with which a refused model would migrate.
func mendingAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) []string {
	repaired, served := options, options
	repaired.Repair, served.Loader = true, graph.SessionLoader
	switch {
	case !options.Repair && Works(ctx, model, target, repaired):
		return []string{finding.WouldWork("--repair", "which lists each mend")}
	case model.Kind == graph.SavedModel && options.Loader == "" && Works(ctx, model, target, served):
		return []string{finding.WouldWork("--loader session", "for Serving, C and Java but not for tf.saved_model.load")}
	}
	if advice := listedOpsAdvice(ctx, model, target, options); advice != nil {
		return advice
	}
	return narrowingAdvice(ctx, model, target, options)
}

// acceptingAdvice names the differences that the user would have to accept. A pass
// that is let through can show more of them, so it tries until no new one comes.
func acceptingAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options, blockers []Blocker) []string {
	given := len(options.Accept)
	for options.Accept, options.Changes = slices.Clone(options.Accept), false; len(blockers) > 0; {
		before := len(options.Accept)
		for _, b := range blockers {
			if b.Accept == "" {
				return nil
			} else if !slices.Contains(options.Accept, b.Accept) {
				options.Accept = append(options.Accept, b.Accept)
			}
		}
		restore := remember(model)
		log, err := attempt(ctx, model, target, options)
		if restore(); err != nil || len(options.Accept) == before {
			return nil
		}
		blockers = log.blockers
	}
	return []string{finding.WouldWork("--accept "+strings.Join(options.Accept[given:], " --accept "), "if you can live with the differences for which it is refused")}
}

// packageAdvice says how to go on with ops that a package can add to the target.
// A package that lacks even one of them there is no way on.
func packageAdvice(blockers []Blocker, target *registry.Registry) (advice []string) {
	var absent []string
	for _, b := range blockers {
		if target.Op(b.Op) == nil {
			absent = append(absent, b.Op)
		}
	}
	for _, need := range outside.Needs(absent, target.Version) {
		if need.Met(target.Version) {
			advice = append(advice, fmt.Sprintf("If the program that loads the model will import %s, name its ops with "+
				"--extra-ops: a model that lists them, or a file from opcompat dump-script.", need.Name))
		}
	}
	return advice
}

// listedOpsAdvice tries the model's own op list for the ops of packages.
func listedOpsAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) []string {
	var listed []*registry.Op
	var packages []string
	for _, g := range model.Graphs {
		if g.Meta == nil || g.Meta.Ops == nil {
			continue
		}
		for _, op := range g.Meta.Ops.Ops() {
			from, known := outside.LookupFor(op.Name, target.Version)
			has := func(r *registry.Registry) bool { return r.BuiltIn && r.Op(op.Name) != nil }
			if known && from.Serves(target.Version) && target.Op(op.Name) == nil && !slices.ContainsFunc(options.Known, has) {
				listed, packages = append(listed, op), append(packages, from.String())
			}
		}
	}
	if listed == nil || model.Path == "-" || !Works(ctx, model, registry.New(target.Release, slices.Concat(target.Ops(), listed)), options) {
		return nil
	}
	slices.Sort(packages)
	return []string{finding.WouldWork("--extra-ops "+words.Shell(model.Path),
		"which takes the ops of "+strings.Join(slices.Compact(packages), " and ")+" from the model's own list")}
}
