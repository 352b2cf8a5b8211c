package cli

import (
	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) changelogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changelog [NAME]",
		Short: "Write release notes for the users of an op library",
		Long: "Write release notes as Markdown: what each release added, changed, deprecated and removed,\n" +
			"and what its users must do. NAME is that of the snapshots in the store, or tf. Without it,\n" +
			"the releases are the tags of the project in the nearest " + policyFile + ".",
		Example: "  opcompat changelog > CHANGELOG.md\n  opcompat changelog my-ops --since 1.4.0",
		Args:    withUsage(cobra.MaximumNArgs(1)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd, "markdown")
	since := cmd.Flags().String("since", "", "describe only the releases above this `VERSION`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		log, err := a.changelog(args, *since)
		switch {
		case err != nil:
			return err
		case *chosen == jsonFormat:
			return report.ChangelogJSON(a.stdout, log)
		}
		return report.Changelog(a.stdout, log)
	}
	return cmd
}

func (a *app) changelog(args []string, since string) (*registries.Changelog, error) {
	if len(args) > 0 {
		return a.registryJobs.Changelog(args[0], since)
	}
	project, err := a.project("the snapshots")
	if err != nil {
		return nil, err
	}
	return a.registryJobs.ProjectChangelog(project, since)
}
