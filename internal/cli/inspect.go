package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) inspect() *cobra.Command {
	var options models.InspectOptions
	cmd := &cobra.Command{
		Use:   "inspect MODEL...",
		Short: "Describe models, and list the releases that run them",
		Long: "Describe models: the known releases of TensorFlow that run each as it is, on a CPU or\n" +
			"only with a GPU, and what blocks the nearest others; the release that wrote it; its\n" +
			"inputs, outputs and ops. Exits 2 if one cannot be read.\n\n" + modelHelp,
		Example: "  opcompat inspect saved_model/\n  opcompat inspect frozen.pb --tensor logits:0\n" +
			"  find models -name '*.pb' | opcompat inspect --files-from - --format json",
	}
	a.registryFlags(cmd)
	extraOpsFlag(cmd, &options.ExtraOps)
	runFlags(cmd, &options.RunOptions)
	cmd.Flags().StringArrayVar(&options.Tensors, "tensor", nil,
		"infer the dtype and shape of the tensor with this `NAME`: node, node:1 or node:1@function; repeatable")
	list, chosen := a.modelListFlags(cmd), formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		models, err := list.models(args)
		if err != nil {
			return err
		}
		inspector, err := a.modelJobs.Inspector(options)
		if err != nil {
			return err
		}
		if list.many(args) {
			return list.inspectEach(inspector, models, *chosen)
		}
		inspection, err := inspector.Inspect(models[0])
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

// inspectEach reports each model as it goes. One that cannot be read does not
// stop the others.
func (l *modelList) inspectEach(inspector *models.Inspector, models []string, chosen format) error {
	inspected, unreadable := tally{how: "inspected"}, tally{how: "unreadable"}
	for _, name := range models {
		inspection, fault := inspector.Inspect(name)
		if fault != nil {
			unreadable.count++
			l.sayError(fault)
		} else {
			inspected.count++
		}
		var err error
		switch {
		case chosen == jsonFormat:
			err = report.InspectionLine(l.stdout, name, l.whole, inspection, fault)
		case fault == nil:
			if inspected.count > 1 {
				_, _ = fmt.Fprintln(l.stdout) // The next write fails too.
			}
			err = report.Inspection(l.stdout, inspection, l.style())
		}
		if err != nil {
			return err
		}
	}
	l.totals(inspected, unreadable)
	return worstOf(unreadable.count, 0)
}
