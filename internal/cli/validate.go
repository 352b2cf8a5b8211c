package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
)

const modelHelp = `A MODEL is a GraphDef, a MetaGraph (.meta) or a SavedModel (its folder or its
saved_model.pb), as text or binary. A folder of numbered versions stands for its highest.
It can also be a .tflite file, whose REGISTRY is a runtime such as lite@2.11 or litert@1.4.
- reads one from standard input.`

func (a *app) modelCommands() []*cobra.Command { return []*cobra.Command{a.validate(), a.inspect()} }

func (a *app) validate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate MODEL... --against REGISTRY",
		Short: "Tell whether models load and run on a release",
		Long: "Tell whether models load and run on a release, with every reason why not. Exits 1 if one does\n" +
			"not, and 2 if one cannot be read.\n\n" + modelHelp + "\n\n" + registryHelp,
		Example: "  opcompat validate frozen.pb --against tf@1.14\n  opcompat validate models/* --against tf@latest --extra-ops my-ops.pbtxt",
	}
	a.registryFlags(cmd)
	target, chosen := targetFlags(cmd), formatFlag(cmd, findingsFormats...)
	list := a.modelListFlags(cmd)
	against := cmd.Flags().String("against", "", "the `REGISTRY` that is to load the models")
	var options models.ValidateOptions
	fromFlag(cmd, &options.From)
	runFlags(cmd, &options.RunOptions)
	cmd.Flags().StringArrayVar(&options.Accept, "accept", nil, "report the difference with this `ID` as a warning, and not as an error; repeatable")
	cmd.Flags().BoolVar(&options.AllNodes, "all-nodes", false, "name every node of a finding, not only the first few")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *against == "" {
			return usageError(cmd, errors.New("--against is missing\nTo see which releases load a model, run opcompat inspect MODEL"))
		}
		models, err := list.models(args)
		if err != nil {
			return err
		}
		options.TargetOptions = *target
		v, err := a.modelJobs.Validate(models, *against, options)
		if err != nil {
			return err
		}
		if !list.many(args) && v.Models[0].Err != nil {
			return v.Models[0].Err
		}
		if err := list.writeValidation(*chosen, v); err != nil {
			return err
		}
		if list.many(args) {
			return list.endValidation(v)
		} else if !v.Passed() {
			return errFailed
		}
		return nil
	}
	return cmd
}

func (l *modelList) writeValidation(chosen format, v *models.Validation) error {
	switch chosen {
	case textFormat:
		return report.Validation(l.stdout, v, l.style())
	case jsonFormat:
		return report.ValidationJSON(l.stdout, v, l.whole)
	}
	return l.writeFindings(chosen, report.ValidationFindings(v))
}

// endValidation reports each unreadable model and the totals.
func (l *modelList) endValidation(v *models.Validation) error {
	valid, invalid, unreadable := tally{how: "valid"}, tally{how: "not valid"}, tally{how: "unreadable"}
	for _, m := range v.Models {
		switch {
		case m.Err != nil:
			unreadable.count++
			l.sayError(m.Err)
		case m.Passed():
			valid.count++
		default:
			invalid.count++
		}
	}
	l.totals(valid, invalid, unreadable)
	return worstOf(unreadable.count, invalid.count)
}
