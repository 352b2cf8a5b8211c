package opcompat

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/migrate"
	"github.com/opcompat/opcompat/registry"
)

// MigrateOptions adjusts a Migrator.
type MigrateOptions struct {
	TargetOptions
	// From names the registry for which the models were written, or is "".
	From string
	// RuleFiles are the paths of rule files to try before the built-in rules.
	RuleFiles []string
	// Modernize moves every family of ref handles to its resource form.
	Modernize bool
	// DryRun writes nothing, and lists the changed nodes in the report.
	DryRun bool
	// Force replaces an output that exists.
	Force bool
	// SkipDone leaves an output alone if it is, byte for byte, what would be
	// written, and completes one that only lacks files.
	SkipDone bool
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
	// Err is why it failed.
	Err error
}

// Migrator migrates models to one target. It is safe for concurrent use.
type Migrator struct {
	resolver *Resolver
	target   *registry.Registry
	options  MigrateOptions
	engine   migrate.Options
}

// Migrator resolves the target and reads the rules.
func (r *Resolver) Migrator(to string, options MigrateOptions) (*Migrator, error) {
	target, err := r.Target(to, options.TargetOptions)
	if err != nil {
		return nil, err
	}
	engine := migrate.Options{Modernize: options.Modernize, Changes: options.DryRun}
	names := []string{history.TensorFlow, target.Name}
	if options.From != "" {
		if engine.From, err = r.Resolve(options.From); err != nil {
			return nil, err
		}
		names = append(names, engine.From.Name)
	}
	for i, name := range names {
		if name == "" || slices.ContainsFunc(names[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }) {
			continue
		}
		releases, err := r.Releases(name)
		if err != nil {
			return nil, err
		}
		engine.Known = append(engine.Known, releases...)
	}
	for _, path := range options.RuleFiles {
		rules, err := readRuleFile(path)
		if err != nil {
			return nil, err
		}
		engine.Rules = append(engine.Rules, rules...)
	}
	return &Migrator{r, target, options, engine}, nil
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
