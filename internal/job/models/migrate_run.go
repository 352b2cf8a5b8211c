package models

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// migrationRun takes one model from its file to its output.
type migrationRun struct {
	*Migrator
	result Migration
	save   graph.SaveOptions
	watch  *modelfiles.Watch
	model  *graph.Model
	draft  *graph.Draft
}

func (m *Migrator) migrate(ctx context.Context, model, output string, save graph.SaveOptions) Migration {
	r := migrationRun{Migrator: m, result: Migration{Model: model, Output: output, Target: m.release}, save: save}
	outcome, err := m.run(ctx, &r)
	result := r.result
	if !m.options.DryRun {
		result.Report.Changes = nil // They were listed for the verification.
	}
	switch result.Outcome = outcome; {
	case errors.Is(err, errUnverified):
		result.Outcome = Refused
	case errors.Is(err, graph.ErrLossy), errors.Is(err, graph.ErrTooLarge):
		result.Outcome, result.Report = Refused, migrate.Report{Source: result.Report.Source, Blockers: []migrate.Blocker{{Reason: err.Error()}}}
	case errors.Is(err, context.Canceled):
		result.Outcome, result.Report, result.Err = Failed, migrate.Report{}, inputerr.At(model, 0, "interrupted; nothing was written")
	case err != nil:
		result.Outcome, result.Report, result.Err = Failed, migrate.Report{}, inputerr.Restate(err)
	}
	return result
}

func (r *migrationRun) runGraph(ctx context.Context, target *registry.Registry, engine migrate.Options) (outcome Outcome, err error) {
	if err := ctx.Err(); err != nil {
		return Failed, err
	}
	r.watch = modelfiles.WatchAll(r.result.Model, r.options.Checkpoint)
	defer func() {
		// A change explains any other error. What was written was checked before.
		if outcome != Migrated || err != nil {
			err = cmp.Or(r.watch.Check(), err)
		}
	}()
	if r.model, err = r.open(); err != nil {
		return Failed, err
	}
	defer func() { _ = r.model.Close() }()
	if err := r.checkOutput(r.planned()); err != nil && (!r.options.SkipDone || !errors.Is(err, fs.ErrExist)) {
		return Failed, err
	}
	if err := r.checkVerifiable(r.model.File); err != nil {
		return Failed, err
	}
	r.draft = r.model.NewDraft(r.result.Output)
	defer func() { err = errors.Join(err, r.draft.Close()) }()
	if o := r.options; !o.DryRun && !o.SkipDone && !o.Freeze && o.As == "" {
		r.draft.CopyWeights(ctx, r.save)
	}
	report, err := migrate.Migrate(ctx, r.model, target, engine)
	if err != nil {
		return Failed, err
	}
	report.Warnings = slices.Concat(r.ruleWarnings, report.Warnings)
	if note := versionNote(r.result.Model); note != "" {
		report.Warnings = append(report.Warnings, note)
	}
	if r.result.Report = *report; report.Refused() {
		return Refused, nil
	}
	r.warnOfFolder()
	return r.write(ctx)
}

func (r *migrationRun) write(ctx context.Context) (Outcome, error) {
	done, err := r.resume(ctx)
	if err == nil && !done {
		err = r.checkOutput(r.model)
	}
	switch {
	case err != nil:
		return Failed, err
	case done: // Nothing says that the run which wrote it verified it.
		return Skipped, r.verify(ctx, r.result.Output)
	case r.options.DryRun && r.options.Verify != nil:
		return Planned, r.verifyAside(ctx)
	case r.options.DryRun:
		return Planned, r.model.Rehearse(ctx, r.result.Output, r.save)
	}
	return Migrated, r.draft.Publish(ctx, r.save, func(finished string) error {
		return cmp.Or(r.verify(ctx, finished), r.watch.Check())
	})
}

// open takes a graph that only has the name of a SavedModel if it is to become one.
func (r *migrationRun) open() (*graph.Model, error) {
	if r.options.As != "" && r.result.Model != "-" {
		return graph.OpenUnderAnyName(r.result.Model)
	}
	return r.resolver.OpenModel(r.result.Model)
}

// planned stands in for the result until there is one. It has only its kind.
func (r *migrationRun) planned() *graph.Model {
	planned := *r.model
	if r.options.Freeze {
		planned.Kind = graph.GraphDef
	} else if r.options.As != "" {
		planned.MakeSavedModel(nil)
	}
	return &planned
}

func (r *migrationRun) checkOutput(model *graph.Model) error {
	if r.result.Output == "" {
		return nil
	}
	return model.CheckOutput(r.result.Output, r.save)
}

// resume reports whether SkipDone finds the output done, and lets one that only
// lacks files be replaced. It compares with the result itself, because a record
// of how the output was made would have to know of every option, rule file and
// version of opcompat, and still could not tell that a file was damaged since.
func (r *migrationRun) resume(ctx context.Context) (done bool, err error) {
	if !r.options.SkipDone || r.result.Output == "" {
		return false, nil
	}
	existing, err := r.model.CompareOutput(ctx, r.result.Output, r.save)
	switch {
	case err != nil:
	case existing == graph.Incomplete:
		r.save.Force = true
	case existing == graph.Different && !r.save.Force:
		err = notDone(r.result.Output)
	}
	return existing == graph.Same, err
}

func notDone(output string) error {
	return notDoneError{inputerr.At(output, 0, "the output exists, and is not what this migration writes").
		Try("It is damaged, or comes from another input, target or options. Pass --force to replace it.")}
}

// notDoneError is an fs.ErrExist, like the error for any output in the way.
type notDoneError struct{ error }

func (notDoneError) Is(target error) bool { return target == fs.ErrExist }

func (r *migrationRun) warnOfFolder() {
	name := filepath.Base(r.result.Output)
	extension := strings.ToLower(filepath.Ext(name))
	if r.model.IsFolder() && r.options.As == "" && (extension == ".pb" || extension == ".pbtxt") && name != filepath.Base(modelfiles.Root(r.result.Model)) {
		r.result.Report.Warnings = append(r.result.Report.Warnings,
			"The output "+r.result.Output+" is a folder, as the model is a SavedModel. For one file with the weights in it, pass --freeze.")
	}
}
