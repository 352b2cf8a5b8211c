package models

import (
	"context"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/lite/judge"
	"github.com/opcompat/opcompat/internal/lite/runtimes"
	"github.com/opcompat/opcompat/registry"
)

// diagnoseLite returns nil for a log without an error of a TensorFlow Lite interpreter.
func (r Jobs) diagnoseLite(ctx context.Context, log string, options DiagnoseOptions) (*Diagnosis, error) {
	findings, printedBy := diagnose.ReadLite(log)
	if findings == nil && !resolve.IsLite(options.Runtime) {
		return nil, nil
	}
	if options.Runtime != "" { // TensorFlow's wheel holds the interpreter of its own number.
		runtime, err := runtimes.Find(strings.Replace(options.Runtime, "tf@", "lite@", 1))
		if err != nil {
			return nil, err
		}
		printedBy = []*runtimes.Runtime{runtime}
	}
	if findings == nil {
		return new(Diagnosis), nil
	}
	has := func(rule finding.RuleID) bool {
		return slices.ContainsFunc(findings, func(f diagnose.LiteFinding) bool { return f.Rule == rule })
	}
	d := &Diagnosis{Runtime: liteReleases(printedBy)}
	model, _, output := commandWords(options.Model, "", diagnose.Remedy{})
	target, tried := "lite@VERSION", MigrateOptions{DryRun: true, Repair: has(judge.BadScales)}
	if len(printedBy) != 1 {
		d.Notes = append(d.Notes, "The log does not tell the runtime's exact release. Look it up in the app's dependencies, and pass --runtime.")
	}
	if len(printedBy) == 1 {
		target = printedBy[0].String()
	}
	// The oldest runtime to which the model can be migrated is the safest guess.
	for i := 0; options.Model != "" && i < len(printedBy); i++ {
		migrator, err := r.liteMigrator(printedBy[i].String(), tried)
		if err != nil {
			return nil, err
		}
		if d.DryRun = new(migrator.Migrate(ctx, options.Model, "")); d.DryRun.Err != nil {
			return nil, d.DryRun.Err
		} else if target = printedBy[i].String(); d.DryRun.Outcome == Planned {
			break
		}
	}
	command := "opcompat migrate " + model + " --to " + words.Shell(target) + map[bool]string{true: " --repair"}[tried.Repair] + " -o " + output
	if has(diagnose.NotLite) || has(judge.CustomOp) || options.Model != "" && d.DryRun == nil {
		command = "opcompat inspect " + model
	} else if d.DryRun != nil && d.DryRun.Outcome == Refused {
		command = "opcompat validate " + model + " --against " + target
	}
	if d.DryRun != nil && d.DryRun.Outcome == Planned && len(d.DryRun.Report.Rewrites) == 0 {
		d.Notes = append(d.Notes, "The model needs no change for "+target+", so the log may be about another model or runtime.")
	}
	for _, f := range findings {
		d.Findings = append(d.Findings, DiagnosedError{Rule: f.Rule, Op: f.Op, Line: f.Line, Problem: f.Problem, Releases: liteReleases(f.Have), Explanation: f.Explanation, Command: command})
	}
	d.Next = []string{command}
	return d, nil
}

func liteReleases(all []*runtimes.Runtime) (releases []registry.Release) {
	for _, r := range all {
		releases = append(releases, resolve.ReleaseOf(r))
	}
	return releases
}
