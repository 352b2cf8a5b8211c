package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/rewrite"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/internal/lite/tflite"
	"github.com/opcompat/opcompat/migrate"
)

func (r Jobs) liteMigrator(to string, o MigrateOptions) (*Migrator, error) {
	target, err := runtimes.Find(to)
	if err = cmp.Or(err, given{
		"--from": o.From != "" || len(o.FromLayers) > 0, "--rules": len(o.RuleFiles) > 0, "--modernize": o.Modernize, "--freeze": o.Freeze,
		"--as": o.As != "", "--feed": len(o.Feeds) > 0, "--checkpoint": o.Checkpoint != "",
	}.onlyFor(tensorFlowModels, o.ofTensorFlow(), ofTarget(o.TargetOptions))); err != nil {
		return nil, err
	}
	if err := checkAccepted(o.Accept); err != nil {
		return nil, err
	}
	return &Migrator{resolver: r, release: resolve.ReleaseOf(target), options: o, run: func(ctx context.Context, m *migrationRun) (outcome Outcome, err error) {
		err = cmp.Or(ctx.Err(), m.checkVerifiable(m.result.Model))
		if err == nil {
			err = r.withLite(m.result.Model, func(model *tflite.Model, watch *modelfiles.Watch) (err error) {
				m.watch = watch
				outcome, err = liteRun{m, target, model}.migrate(ctx)
				return err
			})
		}
		return outcome, err
	}}, nil
}

// liteRun takes one TensorFlow Lite model from its file to its output.
type liteRun struct {
	*migrationRun
	runtime *runtimes.Runtime
	file    *tflite.Model
}

func (r liteRun) migrate(ctx context.Context) (Outcome, error) {
	if err := r.checkOutput(); err != nil && (!r.options.SkipDone || !errors.Is(err, fs.ErrExist)) {
		return Failed, err
	}
	how := rewrite.Options{App: r.options.app(), Repair: r.options.Repair, Accept: r.options.Accept}
	plan, report := rewrite.NewPlan(r.file, r.runtime, how), &r.result.Report
	*report = liteReport(plan, r.options.DryRun)
	if report.Source = "a .tflite file"; r.file.MinRuntime != "" {
		report.Source += " that claims to need " + r.file.MinRuntime
	}
	encoded, refusal := encode(r.file, plan)
	switch {
	case errors.Is(refusal, errBlocked):
		r.advise(plan, how)
	case refusal != nil:
		*report = migrate.Report{Source: report.Source, Blockers: []migrate.Blocker{{Reason: refusal.Error()}}}
	}
	if report.Refused() {
		return Refused, r.file.Err()
	}
	return r.write(ctx, func(w io.Writer) error {
		if encoded == nil {
			return tflite.Copy(ctx, staged.WriteBehind(w), r.file.Original())
		}
		return encoded.Write(ctx, staged.WriteBehind(w))
	})
}

func liteReport(plan *rewrite.Plan, withChanges bool) migrate.Report {
	report := migrate.Report{Warnings: plan.Warnings, Caveats: plan.Caveats, Blockers: plan.Blockers}
	if report.Refused() {
		return report
	}
	for _, id := range slices.Sorted(maps.Keys(plan.Rewrites)) {
		report.Rewrites = append(report.Rewrites, migrate.Rewrite{Rule: string(id), Nodes: plan.Rewrites[id]})
	}
	for _, c := range plan.Changes {
		if !withChanges {
			break
		}
		change := migrate.Change{Function: c.Function, Before: nodeOf(c.Before)}
		for _, op := range c.After {
			change.After = append(change.After, nodeOf(op))
		}
		for _, id := range c.Rules {
			change.Rules = append(change.Rules, string(id))
		}
		report.Changes = append(report.Changes, change)
	}
	return report
}

// nodeOf shows an operator as the reports show a node.
func nodeOf(op *tflite.Operator) *graph.Node {
	n := &graph.Node{Name: judge.Place(nil, 0, op).Node, Op: fmt.Sprintf("%s:%d", op.Name(), op.Version)}
	for _, t := range op.In {
		if t != nil {
			n.Inputs = append(n.Inputs, t.Label())
		}
	}
	return n
}

// advise tries the flags that the blockers name, and the newer runtimes.
func (r liteRun) advise(plan *rewrite.Plan, how rewrite.Options) {
	report, more := &r.result.Report, how
	var flags []string
	if plan.NeedsRepair {
		more.Repair, flags = true, append(flags, "--repair")
	}
	for _, b := range plan.Blockers {
		if b.Accept != "" && !more.Accept.Has(b.Accept) {
			more.Accept, flags = append(slices.Clone(more.Accept), b.Accept), append(flags, "--accept "+b.Accept)
		}
	}
	for _, code := range r.file.Codes {
		switch {
		case code.Op != tflite.Custom || !slices.ContainsFunc(plan.Blockers, func(b finding.Blocker) bool { return b.Op == code.Name() }):
		case !code.IsFlex():
			more.CustomOps, flags = append(slices.Clone(more.CustomOps), code.Custom), append(flags, "--custom-op "+words.Shell(code.Custom))
		case !more.Flex:
			more.Flex, flags = true, append(flags, "--flex")
		}
	}
	if flags != nil && len(rewrite.NewPlan(r.file, r.runtime, more).Blockers) == 0 {
		remark := "which mends the file"
		if more.Flex != how.Flex || len(more.CustomOps) > len(how.CustomOps) {
			remark = "if the app has those ops"
		} else if len(more.Accept) > len(how.Accept) {
			remark = "if you can take that difference"
		}
		report.Advice = append(report.Advice, finding.WouldWork(strings.Join(flags, " "), remark))
	}
	series := r.runtime.Series.Runtimes()
	for _, newer := range series[slices.Index(series, r.runtime)+1:] {
		if len(rewrite.NewPlan(r.file, newer, how).Blockers) == 0 {
			report.Nearest = new(resolve.ReleaseOf(newer))
			return
		}
	}
	if report.Advice == nil {
		report.Advice = []string{"No newer runtime was found to work either. Change the model where these operators come from, and convert it again."}
	}
}

// checkOutput returns an fs.ErrExist for an output that is only in the way.
func (r liteRun) checkOutput() error {
	path := r.result.Output
	if path == "" {
		return nil
	}
	switch info, err := os.Stat(path); {
	case r.result.Model != "-" && paths.Within(path, r.result.Model):
		return inputerr.At(path, 0, "the output would overwrite the input").Try("Choose another output.")
	case os.IsPathSeparator(path[len(path)-1]) || err == nil && !info.Mode().IsRegular():
		return inputerr.At(path, 0, "this names a folder or a device, and the output is one file").Try("Give -o a name such as model.tflite.")
	}
	if _, err := os.Lstat(path); err == nil && !r.save.Force {
		return outputExists(path)
	}
	return nil
}

func outputExists(path string) error {
	return notDoneError{inputerr.At(path, 0, "the output exists").Try("Pass --force to replace it.")}
}

func (r liteRun) write(ctx context.Context, content staged.Content) (_ Outcome, err error) {
	outcome, path := Migrated, r.result.Output
	if _, err := os.Lstat(path); err == nil && r.options.SkipDone {
		if done, err := staged.Holds(path, content); err != nil {
			return Failed, err
		} else if done {
			return Skipped, r.verify(ctx, path)
		} else if !r.save.Force {
			return Failed, notDone(path)
		}
	}
	if r.options.DryRun {
		if outcome, path = Planned, filepath.Join(os.TempDir(), "result.tflite"); r.options.Verify == nil {
			return Planned, nil
		}
	}
	stage, err := staged.NewWithParents(filepath.Dir(path))
	if err != nil {
		return Failed, err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	name, mode := filepath.Base(path), fs.FileMode(0o666)
	if info, err := os.Stat(r.result.Model); err == nil && r.result.Model != "-" {
		mode = info.Mode().Perm()
	}
	if err := stage.Create(name, mode, content); err != nil {
		return Failed, err
	}
	switch err := cmp.Or(r.file.Err(), r.verify(ctx, stage.Path(name)), r.watch.Check(), ctx.Err()); {
	case err != nil || outcome == Planned:
		return outcome, err
	case r.save.Force:
		return Migrated, stage.Replace(name)
	}
	if err = stage.Publish(name); errors.Is(err, fs.ErrExist) {
		err = outputExists(path)
	}
	return Migrated, err
}
