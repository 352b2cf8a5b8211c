package migrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/internal/rewrite/prune"
	"github.com/opcompat/opcompat/registry"
)

// passes is a migration, in order. Each has a pass_*.go file, and sees what those
// before it did. The first that blocks a model ends the work.
//
// Up to lower, nodes mean what they did in the source, so a pass may add any op
// and leave it to lower to fit. After it they are the target's.
var passes = []func(*unit) error{
	chooseGraphs,
	repair,
	makeSavedModel,
	keepSelected, // early: what is dropped can block nothing
	mendLoading,
	forgetStaleShapes,  // before any pass trusts a recorded shape
	callNativeSegments, // this and the next, before any call is inlined
	loopRecurrences,
	liftMarks, // before any call is inlined, and its mark for XLA with it
	keepCases,
	freezeGraph,
	noteOutsideFiles, // after those that take such files in
	inlineFunctions,
	replaceLists, // after inlining: a list is not followed through a function
	fitTables,
	clearPlacements,
	judgeModules,
	assumeCPU,
	lower,
	breakPatterns, // before extendContexts, which lists its nodes too
	judgeCompiled,
	extendContexts,
	fitBindings,
	fitObjects,
	stampVersions, // last: the others read the source's producer
}

// engineRules names, for reports and the manual, what the passes do without a
// rule file.
var engineRules = slices.Concat([]*Rule{
	dropDefault, dropInert, writeDefault, renameOutput, unknownShape, dropCaptured, carryHandle, castAround, clearPlacement, keepApart,
	dropUnneeded, freezeVariable, foldWeight, embedAsset, inlineCall, lowerControlFlow, listToArray,
	dropStaleShapes, extendContext, listAssets, unlinkSlots, mendConstInput, mendColocation, mendFrozenRead, mendFrozenUpdate, mendLostVariable,
	liftDemand, addInFloat, callNativeSegment, loopRecurrence,
}, stateRules)

// unit is one graph on its way through the passes.
type unit struct {
	ctx   context.Context
	model *graph.Model
	graph *graph.Graph
	// view is new for each pass.
	view    *ir.Graph
	source  *provenance.Source
	target  *registry.Registry
	options Options
	log     *log
	// uncompiled says that a function has lost its mark for XLA.
	uncompiled bool
}

// attempt runs the passes on each graph of a model, and validates the result.
// It leaves the model changed even if it blocks it.
func attempt(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) (*log, error) {
	l, signatures := newLog(options), prune.Signatures(model.Graphs...)
	for _, g := range slices.Clone(model.Graphs) {
		source := g.Source(options.From, func() []*registry.Registry { return options.Known }).Towards(target)
		u := &unit{ctx: ctx, model: model, graph: g, target: target, options: options, log: l, source: source}
		l.source = cmp.Or(l.source, u.source.String())
		for blockers, i := len(l.blockers), 0; i < len(passes) && len(l.blockers) == blockers && slices.Contains(model.Graphs, g); i++ {
			u.view = g.View(ir.Env{Define: u.source.Definitions})
			if err := cmp.Or(ctx.Err(), passes[i](u)); err != nil {
				return nil, err
			}
		}
	}
	if l.refused() {
		return l, nil
	}
	verify(model, target, options, l)
	return l, filterWarmup(model, signatures, options, l)
}

// resultProducer is the producer that the migrated graph will have.
func (u *unit) resultProducer() int { return cmp.Or(u.target.GraphDefVersion, u.graph.Producer) }

// targetBefore reports whether the target is older than a line of TensorFlow.
func (u *unit) targetBefore(major, minor int) bool {
	return provenance.LineOf(u.target.Release) < releasename.NewLine(major, minor)
}

// exported reports whether Python may call the functions of the model's objects.
func (u *unit) exported() bool {
	return u.options.Loader != graph.SessionLoader && !u.targetBefore(2, 0) && !u.options.Freeze
}

// running returns the scopes that the chosen loader may have to run.
func (u *unit) running() map[*ir.Scope]bool { return u.view.Running(u.exported()) }
