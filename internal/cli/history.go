package cli

import (
	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

const historyHelp = `HISTORY is TensorFlow's form of op history: a folder with one OP.pbtxt for each op, or a single file.`

func (a *app) historyShow() *cobra.Command {
	var query registries.HistoryQuery
	cmd := &cobra.Command{
		Use:   "show [OP [PART]]",
		Short: "Tell when an op appeared, changed, was deprecated or removed",
		Long: "Tell when an op appeared, changed, was deprecated or removed. With PART, which is an attr,\n" +
			"input, output or allowed value, tell since when the op has had it. With no OP, sum up each release.",
		Example: "  opcompat history show Conv2D\n" +
			"  opcompat history show Conv2D explicit_paddings\n" +
			"  opcompat history show FULLY_CONNECTED\n" +
			"  opcompat history show --in my-ops --format html > history.html",
		Args: withUsage(cobra.MaximumNArgs(2)),
	}
	a.registryFlags(cmd)
	const page format = "html"
	chosen := formatFlag(cmd, page)
	cmd.Flags().StringVar(&query.In, "in", "", "the `NAME` of stored snapshots, the path of an op history, lite or litert; else the built-in releases")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		args = append(args, "", "")
		if query.Op, query.Part = args[0], args[1]; query.IsLite() {
			return a.liteHistory(query, *chosen)
		}
		switch h, err := a.registryJobs.History(query); {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.HistoryJSON(a.stdout, h)
		case *chosen == page:
			return report.HistoryHTML(a.stdout, h)
		case query.Part != "":
			return report.HistorySince(a.stdout, h)
		case query.Op != "":
			return report.HistoryTimeline(a.stdout, a.style(), h)
		default:
			return report.HistoryTotals(a.stdout, h)
		}
	}
	return cmd
}

func (a *app) historyVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify HISTORY REGISTRY",
		Short: "Check a registry against every past version of each op",
		Long: "Check a registry against every past version of each op, as TensorFlow's\nbackwards_compatibility_test does.\n\n" +
			historyHelp + "\n\n" + registryHelp,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	current := cmd.Flags().Bool("up-to-date", false, "also fail if history update has something to add")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		check, err := a.registryJobs.VerifyHistory(args[0], args[1])
		if err != nil {
			return err
		}
		return a.historyVerdict(*chosen, check, check.Passed() && (!*current || check.UpToDate()), false)
	}
	return cmd
}

func (a *app) historyUpdate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update HISTORY REGISTRY",
		Short: "Append each new or changed op to its history",
		Long: "Append each new or changed op to its history, as TensorFlow's update_ops does.\nNothing is written if any change is incompatible.\n\n" +
			historyHelp + "\n\n" + registryHelp,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	accept := cmd.Flags().StringSlice("accept", nil, "record a break of this `OP` as made on purpose; repeatable")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := interruptible(cmd)
		defer stop()
		check, err := a.registryJobs.UpdateHistory(ctx, args[0], args[1], *accept)
		if err != nil {
			return err
		}
		return a.historyVerdict(*chosen, check, check.Passed(), true)
	}
	return cmd
}

func (a *app) historyVerdict(chosen format, check *registries.HistoryCheck, passed, update bool) (err error) {
	if chosen == jsonFormat {
		err = report.HistoryVerdictJSON(a.stdout, check, passed, update && passed && !check.UpToDate())
	} else {
		err = report.HistoryVerdict(a.stdout, a.style(), check, update)
	}
	if err == nil && !passed {
		return errFailed
	}
	return err
}
