// Package opcompat keeps TensorFlow graphs working while the ops under them
// change. Each method of a Resolver does the job of the command with its name.
//
// The packages beside this one hold the parts: registry reads op lists, compat
// compares them, graph reads and validates models, and migrate rewrites them.
package opcompat

import (
	"context"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
)

// Resolver runs jobs on registries and models, given their names. The zero value
// is ready to use. Set Store to the path of a snapshot store, Stdin to what the
// name "-" reads, and Warn to a function that is told of each warning.
type Resolver resolve.Resolver

func (r *Resolver) names() *resolve.Resolver { return (*resolve.Resolver)(r) }
func (r *Resolver) models() models.Jobs      { return models.Jobs{Resolver: r.names()} }

// Resolve returns the registry with a name, such as a path, cc:PATH,
// git:REV:PATH, tf@2.19, or NAME@VERSION for a snapshot.
func (r *Resolver) Resolve(name string) (*registry.Registry, error) { return r.names().Resolve(name) }

// Check compares the registries with two names, and judges the changes.
func (r *Resolver) Check(oldName, newName string, options CheckOptions) (*CheckResult, error) {
	return registries.Jobs{Resolver: r.names()}.Check(oldName, newName, options)
}

// Inspect describes a model, and says which known releases load and run it.
func (r *Resolver) Inspect(model string, options InspectOptions) (*Inspection, error) {
	return r.models().Inspect(model, options)
}

// Validate tells whether each model loads and runs on the release with a name. A
// model that cannot be read has its Err set, and does not stop the others.
func (r *Resolver) Validate(models []string, against string, options ValidateOptions) (*Validation, error) {
	return r.models().Validate(models, against, options)
}

// Migrator prepares to migrate any number of models to the release with a name.
func (r *Resolver) Migrator(to string, options MigrateOptions) (*Migrator, error) {
	return r.models().Migrator(to, options)
}

// Verify runs two models, each in its own TensorFlow, on the same inputs, and
// compares their outputs. Unlike every other job, it runs the models' code.
func (r *Resolver) Verify(ctx context.Context, oldModel, newModel string, options VerifyOptions) (*Verification, error) {
	return r.models().Verify(ctx, oldModel, newModel, options)
}

// Diagnose explains the TensorFlow errors in the log at a path.
func (r *Resolver) Diagnose(ctx context.Context, log string, options DiagnoseOptions) (*Diagnosis, error) {
	return r.models().Diagnose(ctx, log, options)
}
