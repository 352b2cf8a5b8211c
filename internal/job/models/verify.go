package models

import (
	"context"
	"slices"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/verify"
)

type (
	// VerifyOptions adjusts Jobs.Verify. OldPython and NewPython are required.
	VerifyOptions = verify.Options
	// Verification is the outcome of running two models on the same inputs.
	Verification = verify.Result
)

// Verify runs two models, each in its own TensorFlow, on the same inputs, and
// compares their outputs. Unlike every other job, it runs the models' code.
//
// An error means that the old model or a Python could not be run. A new model
// that fails, crashes, hangs or differs is a Verification that has not Passed.
// Verify is safe for concurrent use.
func (r Jobs) Verify(ctx context.Context, oldModel, newModel string, options VerifyOptions) (*Verification, error) {
	if _, isLite := r.isLite(oldModel); isLite {
		err := given{
			"--import": len(options.Imports) > 0, "--signature": len(options.Signatures) > 0, "--outputs": len(options.Outputs) > 0, "--feed": len(options.Feeds) > 0,
			"--tags": options.Tags != nil, "--loader": options.Loader != "", "--checkpoint": options.Checkpoint != "", "--soft-placement": options.SoftPlacement,
		}.onlyFor(tensorFlowModels)
		if err != nil {
			return nil, err
		}
		return verify.RunLite(ctx, oldModel, newModel, options)
	}
	v, err := verify.Run(ctx, oldModel, newModel, options)
	if err != nil || v.FirstDifference == nil {
		return v, err
	}
	r.blame(ctx, v, options)
	return v, nil
}

// blame names the behaviours and the rules that touch the first node to differ.
func (r Jobs) blame(ctx context.Context, v *Verification, options VerifyOptions) {
	first := v.FirstDifference
	oldLine, oldKnown := releasename.ParseLine(v.Old.TensorFlow)
	newLine, newKnown := releasename.ParseLine(v.New.TensorFlow)
	for _, b := range behaviour.OfOp(first.Op) {
		// One side of the others fails, and both models have run.
		if oldKnown && newKnown && b.Fails == "" && b.SideOf(oldLine) != b.SideOf(newLine) {
			first.Behaviours = append(first.Behaviours, b.ID)
		}
	}
	report := options.Migration
	if report == nil {
		var dryRun Migration
		migrator, err := r.Migrator("tf@"+v.New.TensorFlow, MigrateOptions{DryRun: true, RunOptions: RunOptions{Loader: options.Loader, Signatures: options.Signatures}})
		if err == nil {
			dryRun = migrator.Migrate(ctx, v.Old.Model, "")
		}
		if report = &dryRun.Report; dryRun.Outcome != Planned {
			v.Warnings = append(v.Warnings, "A dry run does not migrate "+v.Old.Model+" to tf@"+v.New.TensorFlow+", so no rule can be named.")
		}
	}
	for _, change := range report.Changes {
		if change.Function == first.Function && change.Before.Name == first.Node || change.Function == "" && change.Before.Name == first.Path {
			first.Rules = append(first.Rules, change.Rules...)
		}
	}
	slices.Sort(first.Rules)
	first.Rules = slices.Compact(first.Rules)
}
