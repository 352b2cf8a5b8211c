package cli

import (
	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) summarize() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "summarize REPORT...",
		Short: "Merge the reports on many models into one answer",
		Long: "Merge the reports on many models into one answer: how many move, what to do with the rest,\n" +
			"which blockers hold back the most, and which target would take them all.\n\n" +
			"A REPORT is what migrate, validate or inspect print with --format json. - is standard input.\n" +
			"The exit code is 0 whatever the reports say, and 2 if a run did not end or a shard is left out.",
		Example: "  opcompat migrate models/* --to tf@1.15 --dry-run --format json | opcompat summarize -\n" +
			"  opcompat summarize shard-*.jsonl --format html > fleet.html",
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	chosen := formatFlag(cmd, "markdown", "html")
	partial := cmd.Flags().Bool("partial", false, "sum up the reports although some models of their runs have none")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		switch s, err := report.Summarize(files, a.stdin, *partial); {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.SummaryJSON(a.stdout, s)
		case *chosen == "markdown":
			return report.SummaryMarkdown(a.stdout, s)
		case *chosen == "html":
			return report.SummaryHTML(a.stdout, s)
		default:
			return report.SummaryText(a.stdout, s)
		}
	}
	return cmd
}
