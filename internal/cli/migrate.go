package cli

import (
	"cmp"
	"errors"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/migrate"
)

type migrateCommand struct {
	*app
	options            models.MigrateOptions
	to, output, outDir string
	jobs               int
	diff               bool
	format             *format
	list               *modelList
	given              []report.Flag
}

func (a *app) migrateCommands() []*cobra.Command {
	c := &migrateCommand{app: a}
	cmd := &cobra.Command{
		Use:   "migrate MODEL... --to REGISTRY (-o OUT | --out-dir DIR | --dry-run)",
		Short: "Rewrite models to run on another release",
		Long: "Rewrite models to run on another release, newer or older. The output computes what the\n" +
			"input did but for the caveats listed, or the exit code is 1 and nothing is written.\n\n" + modelHelp +
			"\nWith --out-dir, - reads a list of models instead, one a line.\n\n" + registryHelp,
		Example: "  opcompat migrate frozen.pb --to tf@1.14 -o frozen-1.14.pb\n" +
			"  opcompat migrate frozen.pb --to tf@2.19 --as saved-model --outputs scores=softmax -o served/1\n" +
			"  find models -name saved_model.pb -print0 | opcompat migrate --files-from - --to tf@2.19 --out-dir migrated",
	}
	a.registryFlags(cmd)
	target := targetFlags(cmd)
	c.format, c.list = formatFlag(cmd), a.modelListFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.to, "to", "", "the `REGISTRY` that is to run the models")
	fromFlag(cmd, &c.options.FromLayers)
	runFlags(cmd, &c.options.RunOptions)
	flags.StringVarP(&c.output, "output", "o", "", "the `PATH` to write one model to")
	flags.StringVar(&c.outDir, "out-dir", "", "the `DIR` in which to mirror the models' paths; prints a JSON line for each")
	flags.StringArrayVar(&c.options.RuleFiles, "rules", nil, "a `FILE` of your own rules; repeatable")
	flags.BoolVar(&c.options.Modernize, "modernize", false, "also move queues, stacks, tables and accumulators to resources")
	flags.BoolVar(&c.options.Freeze, "freeze", false, "write one GraphDef with the checkpoint's values in it, and no variables or functions")
	choiceFlag(cmd, "as", &c.options.As, "write a `saved-model` for Serving, whatever the input is; --outputs then takes [KEY=]T", migrate.AsSavedModel)
	flags.StringSliceVar(&c.options.Feeds, "feed", nil, "with --as and --outputs, the signature's inputs: `[KEY=]T,...` (default the placeholders)")
	flags.StringVar(&c.options.Checkpoint, "checkpoint", "", "with --freeze, --as or --verify, the `PREFIX` of the checkpoint, if it is not the model's own")
	flags.BoolVar(&c.options.Repair, "repair", false, "mend faults for which no release loads or runs the model")
	flags.BoolVar(&c.options.Strict, "strict", false, "refuse a model that would have a caveat which is not accepted")
	flags.StringArrayVar(&c.options.Accept, "accept", nil,
		"take the difference with this `ID` as it is, with no guard and no refusal; non-finite is all that need a NaN or an infinity; repeatable")
	flags.BoolVar(&c.options.DryRun, "dry-run", false, "show the plan and write nothing")
	flags.BoolVar(&c.diff, "diff", false, "with --dry-run, show each changed node before and after")
	flags.BoolVar(&c.options.Force, "force", false, "replace an output that exists")
	flags.BoolVar(&c.options.SkipDone, "skip-done", false, "skip a model whose output is what this run would write, and finish one that lacks files")
	flags.IntVarP(&c.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many models to migrate at once")
	verifyOptions := migrateVerifyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, models []string) (err error) {
		c.options.Verify, err = verifyOptions()
		if err := cmp.Or(c.checkFlags(models), err); err != nil {
			return usageError(cmd, err)
		}
		c.options.TargetOptions = *target
		migrator, err := a.modelJobs.Migrator(c.to, c.options)
		if err != nil {
			return err
		}
		c.given = a.givenFlags(cmd)
		if c.isMany(models) {
			return c.many(cmd, migrator, models)
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		return c.one(migrator.Migrate(ctx, models[0], c.output))
	}
	return []*cobra.Command{cmd}
}

func (c *migrateCommand) checkFlags(models []string) error {
	switch {
	case c.to == "":
		return errors.New("--to is missing")
	case c.output != "" && c.outDir != "":
		return errors.New("give -o or --out-dir, not both")
	case c.list.many(models) && c.outDir == "" && (c.output != "" || !c.options.DryRun):
		return errors.New("several models need --out-dir, or --dry-run without -o")
	case c.output == "" && c.outDir == "" && !c.options.DryRun:
		return errors.New("give -o, --out-dir or --dry-run")
	case c.output == "-":
		return errors.New("-o needs a path: a model is written whole or not at all, which a pipe cannot promise")
	case c.diff && !c.options.DryRun:
		return errors.New("--diff goes with --dry-run")
	case c.options.Checkpoint != "" && !c.options.Freeze && c.options.As == "" && c.options.Verify == nil:
		return errors.New("--checkpoint goes with --freeze, --as or --verify")
	case c.options.Freeze && c.options.As != "":
		return errors.New("give --freeze or --as, not both\nFor a SavedModel without variables, freeze first and then migrate the result with --as")
	case len(c.options.Feeds) > 0 && (c.options.As == "" || len(c.options.Outputs) == 0):
		return errors.New("--feed goes with --as saved-model and --outputs")
	case c.options.As == "" && strings.Contains(strings.Join(c.options.Outputs, ""), "="):
		return errors.New("a key in --outputs goes with --as saved-model")
	case c.options.Checkpoint != "" && (c.list.many(models) || c.outDir != "" && models[0] == "-"):
		return errors.New("--checkpoint goes with one model")
	case c.jobs < 1:
		return errors.New("--jobs must be at least 1")
	}
	return nil
}

func (c *migrateCommand) one(m models.Migration) error {
	if m.Err != nil {
		return m.Err
	}
	if err := c.write(m, false); err != nil {
		return err
	}
	if m.Outcome == models.Refused {
		return errFailed
	}
	return nil
}

func (c *migrateCommand) write(m models.Migration, oneLine bool) error {
	view := report.Migration{Migration: m, Diff: c.diff, Flags: c.given, List: c.list.whole}
	if *c.format == jsonFormat {
		return view.JSON(c.stdout, oneLine)
	}
	for _, warning := range m.Report.Warnings {
		c.warn(words.Printable(m.Model) + ": " + warning)
	}
	if m.Verification != nil {
		if err := (report.Verification{Verification: m.Verification}).Text(c.stdout, c.style()); err != nil {
			return err
		}
	}
	return view.Text(c.stdout, c.style())
}
