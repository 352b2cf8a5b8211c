// Package migrate rewrites a model so that another release computes with it
// what its own release did, or refuses.
//
// The target registry drives the work. Each node's meaning is first pinned from
// its source. A node that the target then rejects, deprecates, cannot run or
// runs differently is replaced through rules, whose own nodes are treated in the
// same way. So one engine upgrades and downgrades, for any two registries.
// passes.go lists every step.
package migrate

import (
	"context"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/registry"
)

// Options adjusts a migration.
type Options struct {
	// From is the registry for which the model was written. Where it is nil or
	// lacks an op, the model's own op list counts, and then Known.
	From *registry.Registry
	// Known lists the releases among which the source is inferred: those of one
	// name together, oldest first.
	Known []*registry.Registry
	// Rules are tried before the built-in ones.
	Rules []*Rule
	// Modernize moves every family of ref handles to its resource form.
	Modernize bool
	// Changes asks for Report.Changes.
	Changes bool

	// Device is the machine that will run the model: CPU, GPU for one with both,
	// or "" for any.
	Device registry.Device
	// Loader is what will load a SavedModel, or "" for either.
	Loader graph.Loader
	// Tags, unless nil, are those of the one MetaGraph of a SavedModel that is kept.
	Tags []string
	// Signatures and Outputs, unless both are empty, are all that is kept.
	Signatures, Outputs []string
	// Freeze makes the model one GraphDef without variables and functions.
	Freeze bool
	// As, unless "", is the kind of model to make. Outputs and Feeds then describe
	// its default signature, each as [KEY=]TENSOR.
	As    Form
	Feeds []string
	// Checkpoint is the prefix of the weights to freeze or to put into a new
	// SavedModel, or "" for the model's own.
	Checkpoint string
	// Repair mends faults for which no release loads or runs the model.
	Repair bool
	// Strict refuses a model that would have a caveat which is not accepted.
	Strict bool
	// Accept lists the IDs of differences to take as they are, with no guard and no refusal.
	Accept []string
}

// Migrate rewrites model in memory for target, and validates the result. If the
// report has blockers, or with an error, the model is left as it was.
func Migrate(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) (*Report, error) {
	restore := remember(model)
	log, err := attempt(ctx, model, target, options)
	if err != nil {
		restore()
		return nil, err
	}
	report := log.report()
	if !report.Refused() {
		if target.GraphDefVersion == 0 {
			report.Warnings = append(report.Warnings, "The target has no GraphDef version, so the model keeps its versions and "+
				"the limits of old kernels were not checked. Give one with --graph-def-version.")
		}
		return report, nil
	}
	// The nodes that are stuck can be tried only while the passes' work stands.
	candidates := promising(model, target, options, log.stuck)
	restore()
	report.Advice = slices.Concat(report.Advice, packageAdvice(report.Blockers, target), mendingAdvice(ctx, model, target, options),
		acceptingAdvice(ctx, model, target, options, report.Blockers))
	for _, other := range candidates {
		if Works(ctx, model, other, options) {
			report.Nearest = &other.Release
			break
		}
	}
	return report, ctx.Err()
}

// Works reports whether a migration would succeed, and leaves the model as it was.
func Works(ctx context.Context, model *graph.Model, target *registry.Registry, options Options) bool {
	defer remember(model)()
	options.Changes = false
	log, err := attempt(ctx, model, target, options)
	return err == nil && !log.refused()
}

// remember returns a function that takes back all later changes to a model.
// Passes assign to fields and never write to an old slice or map, so shallow
// copies are enough.
func remember(model *graph.Model) (restore func()) {
	undo := []func(){saved(model)}
	for _, g := range model.Graphs {
		if undo = append(undo, saved(g)); g.Meta != nil {
			undo = append(undo, saved(g.Meta))
		}
		for _, body := range g.Bodies() {
			undo = append(undo, saved(body))
		}
	}
	return func() {
		for _, step := range slices.Backward(undo) {
			step()
		}
	}
}

func saved[T any](field *T) func() {
	was := *field
	return func() { *field = was }
}
