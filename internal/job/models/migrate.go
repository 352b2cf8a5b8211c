package models

import (
	"context"
	"os"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// MigrateOptions adjusts a Migrator.
type MigrateOptions struct {
	resolve.TargetOptions
	RunOptions
	// From names the registry for which the models were written, or is "".
	From string
	// FromLayers names more such registries, each laid over those before it.
	FromLayers []string
	// RuleFiles are the paths of rule files to try before the built-in rules.
	RuleFiles []string
	// Modernize moves every family of ref handles to its resource form.
	Modernize bool
	// Freeze makes each model one GraphDef without variables and functions.
	Freeze bool
	// As, unless "", is the kind of model to write: "saved-model". Outputs and Feeds
	// then describe its default signature, each as [KEY=]TENSOR.
	As    migrate.Form
	Feeds []string
	// Checkpoint is the prefix of the weights for Freeze or As, or "" for each model's own.
	Checkpoint string
	// Repair mends faults for which no release loads or runs a model.
	Repair bool
	// Strict refuses a model that would have a caveat which is not accepted.
	Strict bool
	// Accept lists the IDs of differences to take as they are, with no guard and no refusal.
	Accept []string
	// DryRun writes nothing, and lists the changed nodes in the report.
	DryRun bool
	// Force replaces an output that exists.
	Force bool
	// SkipDone leaves an output alone if it is, byte for byte, what would be
	// written, and completes one that only lacks files.
	SkipDone bool
	// Verify, unless nil, runs each model and its result in TensorFlow, and
	// refuses a result that does not compute the same.
	Verify *VerifyOptions
}

// Outcome is how the migration of one model ended.
type Outcome string

// The outcomes. After the last two, nothing was written.
const (
	Migrated Outcome = "migrated"
	Planned  Outcome = "planned" // a dry run found that it would succeed
	Skipped  Outcome = "skipped" // its output was there already
	Refused  Outcome = "refused" // no faithful rewrite is known
	Failed   Outcome = "failed"  // it could not be read or written, or a rule is faulty
)

// Migration is the result for one model.
type Migration struct {
	Model, Output string
	Target        registry.Release
	Outcome       Outcome
	// Report is empty if the model failed.
	Report migrate.Report
	// Verification is nil unless the result was run.
	Verification *Verification
	// Err is why it failed.
	Err error
}

// Migrator migrates models to one target. It is safe for concurrent use.
type Migrator struct {
	resolver Jobs
	release  registry.Release
	options  MigrateOptions
	// ruleWarnings go into the report of each model.
	ruleWarnings []string
	// run migrates one model of the target's format.
	run func(context.Context, *migrationRun) (Outcome, error)
}

// Migrator resolves the target and reads the rules.
func (r Jobs) Migrator(to string, options MigrateOptions) (*Migrator, error) {
	if resolve.IsLite(to) {
		return r.liteMigrator(to, options)
	} else if err := options.ofLite().onlyFor(liteTargets); err != nil {
		return nil, err
	}
	go migrate.BuiltInRules() // They are parsed while the target and the first model are read.
	target, names, err := r.Target(to, options.TargetOptions)
	if err != nil {
		return nil, err
	}
	engine := options.engine()
	engine.Modernize, engine.Changes = options.Modernize, options.DryRun || options.Verify != nil
	engine.Checkpoint, engine.Accept = options.Checkpoint, options.Accept
	if options.Verify != nil { // It runs the model in both releases, which is the test that they lack.
		engine.Accept = append(slices.Clip(engine.Accept), behaviour.UntestedID)
	}
	engine.As, engine.Feeds = options.As, options.Feeds
	engine.Freeze, engine.Repair, engine.Strict = options.Freeze, options.Repair, options.Strict
	layers := options.FromLayers
	if options.From != "" {
		layers = append([]string{options.From}, layers...)
	}
	var sourceNames []string
	if engine.From, sourceNames, err = r.Source(layers); err != nil {
		return nil, err
	}
	if engine.Known, err = r.Known(append(names, sourceNames...)...); err != nil {
		return nil, err
	}
	for _, path := range options.RuleFiles {
		rules, err := readRuleFile(path)
		if err != nil {
			return nil, err
		}
		engine.Rules = append(engine.Rules, rules...)
	}
	var warnings []string
	if len(engine.Rules) > 0 {
		registries := slices.DeleteFunc(append(slices.Clone(engine.Known), target, engine.From), func(r *registry.Registry) bool { return r == nil })
		faults, err := migrate.CheckRules(engine.Rules, registries)
		if err != nil {
			return nil, err
		}
		for _, fault := range faults {
			warnings = append(warnings, fault.Error())
		}
	}
	run := func(ctx context.Context, m *migrationRun) (Outcome, error) { return m.runGraph(ctx, target, engine) }
	return &Migrator{resolver: r, release: target.Release, options: options, ruleWarnings: warnings, run: run}, nil
}

func (o RunOptions) engine() migrate.Options {
	return migrate.Options{Device: o.Device, Loader: o.Loader, Tags: o.Tags, Signatures: o.Signatures, Outputs: o.Outputs}
}

func readRuleFile(path string) ([]*migrate.Rule, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return migrate.ReadRules(path, f)
}

// Migrate writes a migrated copy of a model to output, whole or not at all. In
// a dry run, output may be "".
func (m *Migrator) Migrate(ctx context.Context, model, output string) Migration {
	return m.migrate(ctx, model, output, graph.SaveOptions{Force: m.options.Force})
}
