package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	return []string{"It would work with --accept " + strings.Join(options.Accept[given:], " --accept ") + ", if you can live with what is described above."}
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
