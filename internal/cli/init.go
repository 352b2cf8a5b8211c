package cli

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
)

func (a *app) initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [REGISTRY]",
		Short: "Set up the release gate in a repository",
		Long: "Write " + policyFile + " in this folder, and a GitHub workflow that runs opcompat check.\n\n" +
			"REGISTRY is cc:PATH or the path of a dump. Without it, that is the C++ under this folder,\n" +
			"or else ops.pbtxt. The --cc flags go into the file, also if it exists. Nothing else in a\nfile that exists is changed.",
		Example: "  opcompat init\n  opcompat init cc:src/ops --cc-tensorflow 2.15",
		Args:    withUsage(cobra.MaximumNArgs(1)),
	}
	a.registryFlags(cmd)
	chosen := formatFlag(cmd)
	noWorkflow := cmd.Flags().Bool("no-workflow", false, "write no GitHub workflow")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		options := registries.InitOptions{Registry: strings.Join(args, "")}
		if !*noWorkflow {
			options.ActionVersion = actionVersion(version())
		}
		if a.resolver.Project != policyFile {
			a.resolver.Project = "" // that of a folder above is another project's
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		result, err := a.registryJobs.Init(ctx, options)
		if err != nil {
			return err
		}
		if result.Unreadable != nil {
			a.warn("the ops cannot be read yet: " + result.Unreadable.Error())
		}
		if result.Blocked != nil {
			a.warn("the check cannot run yet: " + result.Blocked.Error())
		}
		if *chosen == jsonFormat {
			return report.InitJSON(a.stdout, result)
		}
		return report.Init(a.stdout, result)
	}
	return cmd
}

// actionVersion pins the workflow to this build, if that is a release.
func actionVersion(build string) string {
	if match := regexp.MustCompile(`^v?(\d+\.\d+\.\d+) `).FindStringSubmatch(build); match != nil {
		return "v" + match[1]
	}
	return "main"
}
