package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) diagnoseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diagnose [LOG|-]",
		Short: "Explain the TensorFlow errors in a log, and say what to run next",
		Long: "Explain the TensorFlow errors in a log or a stack trace, as Python, Serving, Java or C# print\n" +
			"them, or those of TensorFlow Lite, and say what to run next. Without LOG, it reads standard input.\n\n" +
			"The exit code is 1 if the log has no error that opcompat knows.",
		Example: "  opcompat diagnose error.log --model frozen.pb\n  docker logs serving 2>&1 | opcompat diagnose",
		Args:    withUsage(cobra.MaximumNArgs(1)),
	}
	a.registryFlags(cmd)
	var options models.DiagnoseOptions
	chosen := formatFlag(cmd)
	cmd.Flags().StringVar(&options.Model, "model", "", "the `MODEL` that failed, on which to try the next command as a dry run")
	cmd.Flags().StringVar(&options.Runtime, "runtime", "", "the `REGISTRY` that printed the log, such as tf@1.14, else inferred")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Model == "-" || options.Runtime == "-" {
			return usageError(cmd, errors.New("only the log can come from standard input"))
		}
		d, err := a.modelJobs.Diagnose(cmd.Context(), append(args, "-")[0], options)
		if err != nil {
			return err
		}
		if view := (report.Diagnosis{Diagnosis: d}); *chosen == jsonFormat {
			err = view.JSON(a.stdout)
		} else {
			err = view.Text(a.stdout, a.style())
		}
		if err == nil && len(d.Findings) == 0 {
			return errFailed
		}
		return err
	}
	return cmd
}
