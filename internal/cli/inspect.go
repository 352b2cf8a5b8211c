package cli

import (
	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) inspect() *cobra.Command {
	var options opcompat.InspectOptions
	cmd := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Describe a model, and list the releases that load it",
		Long: "Describe a model: the release that wrote it, its signatures and ops, the known releases\n" +
			"of TensorFlow that load it as it is, and what blocks the nearest others.\n\n" + modelHelp,
		Example: "  opcompat inspect saved_model/",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	a.registryFlags(cmd)
	extraOpsFlag(cmd, &options.ExtraOps)
	chosen := formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		inspection, err := a.resolver.Inspect(args[0], options)
		if err != nil {
			return err
		}
		if *chosen == jsonFormat {
			return report.InspectionJSON(a.stdout, inspection)
		}
		return report.Inspection(a.stdout, inspection, a.style())
	}
	return cmd
}
