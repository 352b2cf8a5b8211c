package opcompat

import (
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
)

// In each of these options, a field does what the flag with its name does, and the
// zero value is the command's default. A result holds what the JSON report does.

type (
	// CheckOptions adjusts Resolver.Check.
	CheckOptions = registries.CheckOptions
	// CheckResult says whether a check Passed, and lists its Changes.
	CheckResult = registries.CheckResult

	// InspectOptions adjusts Resolver.Inspect.
	InspectOptions = models.InspectOptions
	// Inspection describes a model's Graphs and Ops, and judges all Releases.
	Inspection = models.Inspection

	// ValidateOptions adjusts Resolver.Validate.
	ValidateOptions = models.ValidateOptions
	// Validation has the findings of each of the Models.
	Validation = models.Validation

	// MigrateOptions adjusts Resolver.Migrator.
	MigrateOptions = models.MigrateOptions
	// Migrator migrates models to one target. It is safe for concurrent use.
	Migrator = models.Migrator
	// Migration has the Outcome and the Report for one model, or the Err for which it failed.
	Migration = models.Migration

	// VerifyOptions adjusts Resolver.Verify. OldPython and NewPython are required.
	VerifyOptions = models.VerifyOptions
	// Verification is the outcome of running two models on the same inputs.
	Verification = models.Verification

	// DiagnoseOptions adjusts Resolver.Diagnose.
	DiagnoseOptions = models.DiagnoseOptions
	// Diagnosis has the Findings in a log, and the commands to run Next.
	Diagnosis = models.Diagnosis

	// TargetOptions is the part of a job's options that adjusts the target.
	TargetOptions = resolve.TargetOptions
	// RunOptions is the part that says how and where a model will run.
	RunOptions = models.RunOptions
)

// The values of Migration.Outcome. After the last two, nothing was written.
const (
	Migrated = models.Migrated
	Planned  = models.Planned // a dry run found that it would succeed
	Skipped  = models.Skipped // its output was there already
	Refused  = models.Refused // no faithful rewrite is known
	Failed   = models.Failed  // it could not be read or written, or a rule is faulty
)
