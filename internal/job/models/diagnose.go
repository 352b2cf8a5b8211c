package models

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/job/diagnose"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// DiagnoseOptions adjusts Jobs.Diagnose.
type DiagnoseOptions struct {
	// Model is the model that failed, or "". The command to run next is found by dry runs on it.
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
	// DryRun is the result of trying the first or, if no migration helps, the refusal that says why.
	DryRun *Migration
}

// DiagnosedError is one error, however often the log repeats it.
type DiagnosedError struct {
	Rule graph.RuleID
	// Op, Attr and Node are "" where the message does not tell.
	Op, Attr, Node string
	// Behaviour is the ID of the one that fails so, or "".
	Behaviour string
	Line      int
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
	text, err := diagnose.Load(log, r.Stdin)
	if err != nil {
		return nil, err
	}
	if d, err := r.diagnoseLite(ctx, text, options); d != nil || err != nil {
		return d, err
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
	if options.Model != "" {
		if remedy, target, err = r.tryOnModel(ctx, d, found, options.Model, target); err != nil {
			return nil, err
		}
	}
	model, to, output := commandWords(options.Model, target, remedy)
	for _, f := range found.Findings {
		if options.Model != "" { // What was tried counts for more than what the log suggests.
			f.Remedy = remedy
		}
		d.Findings = append(d.Findings, DiagnosedError{f.Rule, f.Op, f.Attr, f.Node, f.Behaviour, f.Line, f.Problem, releasesIn(f.Have), f.Explanation, f.Remedy.Line(model, to, output)})
	}
	d.Next = []string{remedy.Line(model, to, output)}
	if options.Runtime == "" && len(found.Runtime) != 1 && remedy.Command != diagnose.Inspect {
		d.Notes = append(d.Notes, "The log does not tell the runtime's exact release. Put in what tf.__version__ says there, or pass --runtime.")
	}
	if remedy.Command == diagnose.Migrate && !remedy.Has(diagnose.Repair) { // A damaged model runs nowhere, so there is nothing to compare with.
		d.Next = append(d.Next, remedy.VerifyLine(model, output))
	}
	return d, nil
}

// tryOnModel returns the remedy that a model needs, and the target for it.
func (r Jobs) tryOnModel(ctx context.Context, d *Diagnosis, found diagnose.Diagnosis, model, target string) (diagnose.Remedy, string, error) {
	remedy, c := found.Remedy(), cure{jobs: r, model: model, findings: found.Findings}
	// An op of a package may have a rewrite, or be of no use to any signature.
	if remedy.Command == diagnose.Inspect && !c.has(graph.UnknownOp) && !c.has(diagnose.NotASavedModel) {
		return remedy, target, nil
	}
	inspection, err := r.Inspect(model, InspectOptions{})
	switch isBare := err == nil && inspection.Kind != graph.SavedModel; {
	case c.has(diagnose.NotASavedModel) && remedy.Command == diagnose.Inspect && !isBare:
		return remedy, target, nil // The fault is in the path.
	case err != nil:
		return remedy, target, err
	case c.has(diagnose.NotASavedModel):
		remedy = remedy.With(diagnose.AsSavedModel)
	}
	if c.target = checkAgainstModel(d, found, inspection, target); remedy.Command == diagnose.Validate {
		return remedy, c.target, nil
	}
	if g := inspection.Graphs[0]; remedy.Has(diagnose.AsSavedModel) && len(g.Signatures) == 0 && len(g.Outputs) > 0 {
		var names []string
		for _, output := range g.Outputs {
			names = append(names, strings.TrimSuffix(output.Name, ":0"))
		}
		remedy = remedy.With(diagnose.Flag{Name: "--outputs", Value: strings.Join(names, ",")})
		d.Notes = append(d.Notes, "The model has no signature, so --outputs names its last nodes. Keep those that you need.")
	}
	tried, cured, err := c.find(ctx, remedy)
	switch {
	case err != nil:
	case cured:
		remedy, d.DryRun = tried.Remedy, &tried.Migration
	case tried.Outcome == Refused && !slices.ContainsFunc(tried.Report.Blockers, func(b migrate.Blocker) bool { return b.Accept == "" }):
		remedy, d.DryRun = tried.Remedy, &tried.Migration
		d.Notes = append(d.Notes, "That command is refused until you accept a difference. The dry run below names it.")
	case tried.Outcome == Failed:
		remedy.Command, d.Notes = diagnose.Inspect, append(d.Notes, "migrate needs more than the log tells: "+strings.Join(strings.Fields(strings.Replace(tried.Err.Error(), "\n", ". ", 1)), " "))
	case tried.Outcome == Refused:
		remedy, d.DryRun = diagnose.Remedy{Command: diagnose.Validate, Flags: tried.Flags}, &tried.Migration
		d.Notes = append(d.Notes, "No migration cures this. The dry run below says why.")
	default:
		remedy.Command, d.Notes = diagnose.Validate, append(d.Notes, "No migration to "+c.target+" would change what fails here.")
	}
	return remedy, c.target, err
}

// checkAgainstModel notes the ops of the log that a model lacks. It returns the
// target, or for "" the release nearest to the one that wrote the model.
func checkAgainstModel(d *Diagnosis, found diagnose.Diagnosis, inspection *Inspection, target string) string {
	for _, f := range found.Findings {
		if f.Op != "" && !slices.ContainsFunc(inspection.Ops, func(use OpUse) bool { return use.Op == f.Op }) {
			d.Notes = append(d.Notes, inspection.Path+" has no "+f.Op+", so the log may be about another model.")
		}
	}
	if target != "" {
		return target
	}
	source := inspection.Graphs[0].Source
	if len(source.Releases) > 0 {
		source.After = &source.Releases[len(source.Releases)-1]
	}
	if source.After != nil {
		return source.After.Name + "@" + source.After.Version
	}
	return history.TensorFlow + "@latest"
}

// commandWords returns the model, target and output as words of a command.
func commandWords(model, target string, remedy diagnose.Remedy) (string, string, string) {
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
	return words.Shell(model), to, words.Shell(outputFor(model, remedy))
}

// outputFor returns a path that is free: in the working directory or, if that lies
// in the model, beside the model.
func outputFor(model string, remedy diagnose.Remedy) string {
	whole, _ := filepath.Abs(modelfiles.Root(model))
	name, extension, folder := filepath.Base(whole), "", "."
	if info, err := os.Stat(whole); err == nil && !info.IsDir() {
		extension = filepath.Ext(name)
	} else if paths.Within(".", whole) {
		whole = paths.Real(whole)
		folder, _ = filepath.Rel(paths.Real("."), filepath.Dir(whole))
	}
	name = strings.TrimLeft(strings.TrimSuffix(name, extension), "-") + "-migrated"
	if remedy.Has(diagnose.AsSavedModel) {
		extension = ""
	} else if remedy.Has(diagnose.Freeze) {
		extension = ".pb"
	}
	output := filepath.Join(folder, strings.TrimPrefix(name, "-")+extension)
	for n := 2; ; n++ {
		if _, err := os.Lstat(output); err != nil {
			return output
		}
		output = filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimPrefix(name, "-"), n, extension))
	}
}

func releasesIn(all diagnose.Releases) []registry.Release {
	var releases []registry.Release
	for _, r := range all {
		releases = append(releases, r.Release)
	}
	return releases
}
