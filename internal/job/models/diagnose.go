package models

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/registry"
)

// maxLogSize is the size of the largest log that Diagnose reads.
const maxLogSize = 64 << 20

// DiagnoseOptions adjusts Jobs.Diagnose.
type DiagnoseOptions struct {
	// Model is the model that failed, or "". The command to run next is tried on it.
	Model string
	// Runtime names the release that printed the log, or is "" to infer it.
	Runtime string
}

// Diagnosis explains the TensorFlow errors in a log.
type Diagnosis struct {
	Findings []DiagnosedError
	// Runtime is the releases that can have printed the log, and Writer those
	// that can have written the model. Each is empty where the log does not tell.
	Runtime, Writer []registry.Release
	// Next is the commands to run, for all findings at once. A word in capitals
	// stands for what the log does not tell.
	Next []string
	// Notes say what to check before running them.
	Notes []string
	// DryRun is the result of trying the first, if that is a migration and there is a model.
	DryRun *Migration
}

// DiagnosedError is one error, however often the log repeats it.
type DiagnosedError struct {
	Rule graph.RuleID
	// Op, Attr and Node are "" where the message does not tell.
	Op, Attr, Node string
	Line           int
	// Problem says in a phrase what is wrong.
	Problem string
	// Releases have the op, attr, value or kernel that is missing.
	Releases []registry.Release
	// Explanation is in sentences. Command helps with this error.
	Explanation []string
	Command     string
}

// Diagnose explains the errors in the log at a path, or for "-" on Stdin. A log
// with no error that it knows gives no findings.
func (r Jobs) Diagnose(ctx context.Context, log string, options DiagnoseOptions) (*Diagnosis, error) {
	text, err := r.readLog(log)
	if err != nil {
		return nil, err
	}
	known, err := r.Releases(history.TensorFlow)
	if err != nil {
		return nil, err
	}
	var runtime *registry.Registry
	if options.Runtime != "" {
		if runtime, err = r.Resolve(options.Runtime); err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(known, func(k *registry.Registry) bool { return diagnose.Name(k) == diagnose.Name(runtime) }); at >= 0 {
			runtime = known[at]
		}
	}
	found := diagnose.Read(text, known, runtime)
	d := &Diagnosis{Runtime: releasesIn(found.Runtime), Writer: releasesIn(found.Writer)}
	if len(found.Findings) == 0 {
		return d, nil
	}
	remedy, target := found.Remedy(), options.Runtime
	if target == "" && len(found.Runtime) > 0 {
		target = diagnose.Name(found.Runtime[len(found.Runtime)-1])
	}
	if options.Model != "" && remedy.Command != diagnose.Inspect {
		if target, err = r.checkAgainstModel(d, found, options.Model, target); err != nil {
			return nil, err
		}
	}
	model, to, output := commandWords(options.Model, target)
	for _, f := range found.Findings {
		d.Findings = append(d.Findings, DiagnosedError{f.Rule, f.Op, f.Attr, f.Node, f.Line, f.Problem, releasesIn(f.Have), f.Explanation, f.Remedy.Line(model, to, output)})
	}
	d.Next = []string{remedy.Line(model, to, output)}
	if options.Runtime == "" && len(found.Runtime) != 1 && remedy.Command != diagnose.Inspect {
		d.Notes = append(d.Notes, "The log does not tell the runtime's exact release. Put in what tf.__version__ says there, or pass --runtime.")
	}
	if remedy.Command != diagnose.Migrate {
		return d, nil
	}
	if !remedy.Repair { // A damaged model runs nowhere, so there is nothing to compare with.
		d.Next = append(d.Next, "opcompat verify "+model+" "+output+" --old-python OLD_PYTHON --new-python NEW_PYTHON")
	}
	if options.Model != "" {
		migrator, err := r.Migrator(target, dryRunOf(remedy))
		if err != nil {
			return nil, err
		}
		d.DryRun = new(migrator.Migrate(ctx, options.Model, ""))
		return d, d.DryRun.Err
	}
	return d, nil
}

func dryRunOf(remedy diagnose.Remedy) MigrateOptions {
	options := MigrateOptions{DryRun: true, Repair: remedy.Repair}
	if remedy.CPU {
		options.Device = registry.CPU
	}
	return options
}

func (r Jobs) readLog(name string) (string, error) {
	in := r.Stdin
	if name != "-" || in == nil {
		f, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	text, err := io.ReadAll(io.LimitReader(filekind.AsUTF8(in), maxLogSize+1))
	if err == nil && len(text) > maxLogSize {
		err = inputerr.At(name, 0, "the log is larger than %d MiB", maxLogSize>>20).Try("Pass the part around the error, as tail or grep gives it.")
	}
	return string(text), err
}

// checkAgainstModel notes the ops of the log that a model lacks. It returns the
// target, or for "" the release nearest to the one that wrote the model.
func (r Jobs) checkAgainstModel(d *Diagnosis, found diagnose.Diagnosis, model, target string) (string, error) {
	inspection, err := r.Inspect(model, InspectOptions{})
	if err != nil {
		return "", err
	}
	for _, f := range found.Findings {
		if f.Op != "" && !slices.ContainsFunc(inspection.Ops, func(use OpUse) bool { return use.Op == f.Op }) {
			d.Notes = append(d.Notes, model+" has no "+f.Op+", so the log may be about another model.")
		}
	}
	if target != "" {
		return target, nil
	}
	source := inspection.Graphs[0].Source
	if len(source.Releases) > 0 {
		source.After = &source.Releases[len(source.Releases)-1]
	}
	if source.After != nil {
		return source.After.Name + "@" + source.After.Version, nil
	}
	return history.TensorFlow + "@latest", nil
}

// commandWords returns the model, target and output as words of a command.
func commandWords(model, target string) (string, string, string) {
	to := words.Shell(target)
	if target == "" {
		to = history.TensorFlow + "@VERSION"
	}
	if model == "" {
		return "MODEL", to, "OUT"
	}
	if strings.HasPrefix(model, "-") {
		model = "./" + model
	}
	whole, _ := filepath.Abs(modelfiles.Root(model))
	name, extension := filepath.Base(whole), ""
	if info, err := os.Stat(whole); err == nil && !info.IsDir() {
		extension = filepath.Ext(name)
	}
	return words.Shell(model), to, words.Shell(strings.TrimLeft(strings.TrimSuffix(name, extension), "-") + "-migrated" + extension)
}

func releasesIn(all diagnose.Releases) []registry.Release {
	var releases []registry.Release
	for _, r := range all {
		releases = append(releases, r.Release)
	}
	return releases
}
