package models

import (
	"context"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// cure looks, by dry runs, for a migration that rids a model of a log's errors.
type cure struct {
	jobs          Jobs
	model, target string
	findings      []diagnose.Finding
}

// attempt is a migration that was tried.
type attempt struct {
	diagnose.Remedy
	Migration
	// before is what validate finds in the model as it is.
	before []graph.Finding
}

// find returns the first attempt that cures, or else the one that tells most.
func (c cure) find(ctx context.Context, remedy diagnose.Remedy) (first attempt, cured bool, err error) {
	remedy.Command = diagnose.Migrate
	// A log does not always show that its machine has no GPU, or that the model is damaged.
	for i, r := range []diagnose.Remedy{remedy, remedy.With(diagnose.CPU), remedy.With(diagnose.Repair)} {
		if i > 0 && len(r.Flags) == len(remedy.Flags) {
			continue
		}
		a, err := c.try(ctx, r)
		if err != nil {
			return first, false, err
		}
		if a.Outcome == Planned && !slices.ContainsFunc(c.findings, func(f diagnose.Finding) bool { return !a.treats(f) }) {
			return a, true, nil
		}
		if i == 0 || first.Outcome == Planned && a.Outcome == Refused {
			first = a
		}
	}
	return first, false, nil
}

// try makes a dry run, and if that is refused, another with the flags that it advises.
func (c cure) try(ctx context.Context, remedy diagnose.Remedy) (attempt, error) {
	plain, err := c.dryRun(ctx, remedy)
	for _, sentence := range plain.Report.Advice {
		flags := diagnose.Advised(sentence)
		// It is no cure to give up the loader, or the kind of model, that failed.
		givesUp := slices.ContainsFunc(flags, func(f diagnose.Flag) bool {
			return f.Name == "--loader" && c.has(diagnose.PythonLoader) || f == diagnose.Freeze && remedy.Has(diagnose.AsSavedModel)
		})
		if flags == nil || givesUp {
			continue
		}
		if advised, err := c.dryRun(ctx, remedy.With(flags...)); err != nil || advised.Outcome == Planned {
			return advised, err
		}
	}
	return plain, err
}

func (c cure) has(rule graph.RuleID) bool {
	return slices.ContainsFunc(c.findings, func(f diagnose.Finding) bool { return f.Rule == rule })
}

func (c cure) dryRun(ctx context.Context, remedy diagnose.Remedy) (attempt, error) {
	options := MigrateOptions{DryRun: true, Repair: remedy.Has(diagnose.Repair), Freeze: remedy.Has(diagnose.Freeze)}
	for _, f := range remedy.Flags {
		switch f.Name {
		case diagnose.CPU.Name:
			options.Device = registry.CPU
		case diagnose.AsSavedModel.Name:
			options.As = migrate.Form(f.Value)
		case "--tags":
			options.Tags = append([]string{}, strings.FieldsFunc(f.Value, func(r rune) bool { return r == ',' })...)
		case "--loader":
			options.Loader = graph.Loader(f.Value)
		case "--signature":
			options.Signatures = append(options.Signatures, f.Value)
		case "--outputs":
			options.Outputs = strings.Split(f.Value, ",")
		}
	}
	migrator, err := c.jobs.Migrator(c.target, options)
	if err != nil {
		return attempt{}, err
	}
	v, err := c.jobs.Validate([]string{c.model}, c.target, ValidateOptions{RunOptions: RunOptions{Device: options.Device}})
	if err != nil {
		return attempt{}, err
	}
	return attempt{remedy, migrator.Migrate(ctx, c.model, ""), v.Models[0].Findings}, ctx.Err()
}

// treats reports whether a migration that succeeds does away with an error. It
// has validated its result, so it does if validate saw the error before.
func (a attempt) treats(f diagnose.Finding) bool {
	switch f.Rule {
	case graph.MissingAsset, graph.BrokenCheckpoint:
		return false
	case graph.OutsideFile: // One that has taken the file in has nothing left to say of it.
		return a.Has(diagnose.AsSavedModel) && !slices.ContainsFunc(a.Report.Caveats, func(c migrate.Caveat) bool { return c.ID == string(f.Rule) })
	case diagnose.MissingTags, diagnose.NotASavedModel:
		return a.Has(diagnose.AsSavedModel)
	case diagnose.UnknownTextField:
		return true
	}
	seen := slices.ContainsFunc(a.before, func(g graph.Finding) bool {
		if f.Op != "" {
			return g.Op == f.Op
		}
		return g.Rule == f.Rule || g.Rule == graph.LoaderFails && f.Rule == diagnose.PythonLoader
	})
	return seen || slices.ContainsFunc(a.Report.Changes, func(c migrate.Change) bool {
		return c.Before.Op == f.Op || f.Op == "" && (f.Node == "" || strings.HasSuffix("/"+f.Node, "/"+c.Before.Name))
	})
}
