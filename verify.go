package opcompat

import (
	"context"
	"slices"

	"github.com/opcompat/opcompat/internal/verify"
	"github.com/opcompat/opcompat/migrate"
)

type (
	// VerifyOptions adjusts Resolver.Verify. OldPython and NewPython are required.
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
func (r *Resolver) Verify(ctx context.Context, oldModel, newModel string, options VerifyOptions) (*Verification, error) {
	v, err := verify.Run(ctx, oldModel, newModel, options)
	if err != nil || v.FirstDifference == nil {
		return v, err
	}
	r.blame(ctx, v, options.Migration)
	return v, nil
}

// blame names the rules that rewrite the first node to differ.
func (r *Resolver) blame(ctx context.Context, v *Verification, report *migrate.Report) {
	first := v.FirstDifference
	if report == nil {
		migrator, err := r.Migrator("tf@"+v.New.TensorFlow, MigrateOptions{DryRun: true})
		if err != nil {
			v.Warnings = append(v.Warnings, "TensorFlow "+v.New.TensorFlow+" is not a known release, so no rule can be named.")
			return
		}
		dryRun := migrator.Migrate(ctx, v.Old.Model, "")
		report = &dryRun.Report
	}
	for _, change := range report.Changes {
		if change.Function == first.Function && change.Before.Name == first.Node {
			first.Rules = append(first.Rules, change.Rules...)
		}
	}
	slices.Sort(first.Rules)
	first.Rules = slices.Compact(first.Rules)
}
