package migrate

import (
	"context"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/ops/outside"
	"github.com/opcompat/opcompat/registry"
)

// mendingAdvice names the flags with which a refused model would migrate.
func mendingAdvice(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) []string {
	repaired, served := options, options
	repaired.Repair, served.Loader = true, graph.SessionLoader
	switch {
	case !options.Repair && Works(ctx, model, target, repaired):
		return []string{"It would work with --repair, which lists each mend."}
	case model.Kind == graph.SavedModel && options.Loader == "" && Works(ctx, model, target, served):
		return []string{"It would work with --loader session, for Serving, C and Java but not for tf.saved_model.load."}
	}
	return narrowingAdvice(ctx, model, target, options)
}

// packageAdvice says how to go on with ops that a package can add to the target.
func packageAdvice(blockers []Blocker, target *registry.Registry) (advice []string) {
	var named []string
	for _, b := range blockers {
		from, ok := outside.LookupFor(b.Op, target.Version)
		if ok && target.Op(b.Op) == nil && from.Serves(target.Version) && !slices.Contains(named, from.Name) {
			named, advice = append(named, from.Name), append(advice, fmt.Sprintf("If the program that loads the model will import %s, name its ops with "+
				"--extra-ops: a model that lists them, or a file from opcompat dump-script.", from.Name))
		}
	}
	return advice
}
