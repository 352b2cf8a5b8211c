package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/policies"
)

// policyFile is used where it exists and no policy is named.
const policyFile = registries.ProjectFile

func (a *app) checkCommands() []*cobra.Command {
	return []*cobra.Command{
		a.initCommand(), a.checkCommand(), a.diffCommand(), a.explainCommand(), a.waiveCommand(), a.changelogCommand(), a.policySchemaCommand(),
	}
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check OLD NEW [flags]\n  opcompat check [flags]",
		Short: "Report every change between two op registries, and fail on those that break the policy",
		Long: "Report every change between two op registries, and fail on those that break the policy.\n\n" +
			"Without OLD and NEW, it compares the registry that the nearest " + policyFile + " names\n" +
			"with the same one at the previous release tag.\n\n" +
			"OLD and NEW are each a REGISTRY. " + registryHelp,
		Example: `  opcompat check
  opcompat check old.pbtxt new.pbtxt
  opcompat check git:v1.3.0:ops.pbtxt ops.pbtxt --policy full --format markdown
  opcompat check tf@1.15 tf@2.19 --model saved_model/`,
		Args: withUsage(pairOrNone),
	}
	check := a.checkFlags(cmd)
	chosen := formatFlag(cmd, findingsFormats...)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "list every change in the text report, however many there are")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		result, err := check(args)
		if err != nil {
			return err
		}
		switch *chosen {
		case textFormat:
			err = report.CheckText(a.stdout, report.CheckFindings(result), a.style(), *verbose)
		case jsonFormat:
			err = report.CheckJSON(a.stdout, result)
		default:
			err = a.writeFindings(*chosen, report.CheckFindings(result))
		}
		if err == nil && !result.Passed {
			return errFailed
		}
		return err
	}
	return cmd
}

// checkFlags adds the flags that decide a check, and returns a function that
// runs one with them.
func (a *app) checkFlags(cmd *cobra.Command) func(args []string) (*registries.CheckResult, error) {
	var options registries.ProjectCheck
	a.registryFlags(cmd)
	flags := cmd.Flags()
	policy := flags.String("policy", "", "the policy, by `NAME|FILE`: backward, forward, full, source, strict or a file (default "+
		policyFile+" if present, else backward)")
	_ = cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(policies.BuiltIn(), cobra.ShellCompDirectiveDefault))
	flags.StringVar(&options.Old.Version, "old-version", "", "the `VERSION` of OLD, for the policy's version rules")
	flags.StringVar(&options.New.Version, "new-version", "", "the `VERSION` of NEW, for the policy's version rules")
	flags.IntVar(&options.GraphDefVersion, "graph-def-version", 0, "the GraphDef version `N` of each side that has none")
	flags.IntVar(&options.Old.GraphDefVersion, "old-graph-def-version", 0, "the GraphDef version `N` of OLD")
	flags.IntVar(&options.New.GraphDefVersion, "new-graph-def-version", 0, "the GraphDef version `N` of NEW")
	kernelFlags(cmd, &options.Old.Kernels, &options.New.Kernels)
	flags.BoolVar(&options.AllEarlier, "all-earlier", false, "also hold NEW against every release before OLD, which must be NAME@VERSION or a release tag")
	flags.StringArrayVar(&options.Models, "model", nil, "fail only on the changes that hit this `MODEL`; repeatable")
	flags.StringVar(&options.Base, "base", "", "without OLD and NEW: compare with this git `REVISION`, and not with a release")
	flags.BoolVar(&options.Unreleased, "unreleased", false, "without OLD and NEW: on a tagged commit, compare with that tag and not the one before")
	return func(args []string) (result *registries.CheckResult, err error) {
		// An unset variable in a script must not quietly weaken the gate.
		for _, name := range []string{"policy", "old-version", "new-version", "base", "old-kernels", "new-kernels"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return nil, usageError(cmd, errors.New("--"+name+" is empty"))
			}
		}
		name := *policy
		switch {
		case len(args) == 0:
			name = cmp.Or(name, a.resolver.Project)
		case options.Base != "" || options.Unreleased:
			return nil, usageError(cmd, errors.New("--base and --unreleased choose OLD, so they go without OLD and NEW"))
		}
		if name == "" && isMisnamed() {
			return nil, inputerr.At("opcompat.yml", 0, "a policy under this name is not used").Try("Rename it to %s, or choose a policy with --policy.", policyFile)
		}
		if options.Policy, err = policies.Load(policyName(name)); err != nil {
			return nil, err
		}
		// A policy that is named only for its rules leaves the project as it was found.
		if own := options.Policy.Project(); !reflect.ValueOf(own).IsZero() {
			a.resolver.Project = options.Policy.Name()
		}
		if len(args) > 0 {
			return a.registryJobs.Check(args[0], args[1], options.CheckOptions)
		}
		project, err := a.project("two registries")
		if err != nil {
			return nil, err
		}
		return a.registryJobs.CheckProject(project, options)
	}
}

func pairOrNone(_ *cobra.Command, args []string) error {
	if len(args) != 0 && len(args) != 2 {
		return fmt.Errorf("accepts 2 arg(s) or none, received %d", len(args))
	}
	return nil
}

// project loads the project that a command is about, when it was not given what
// it would need otherwise.
func (a *app) project(otherwise string) (policies.Project, error) {
	if a.resolver.Project == "" {
		return policies.Project{}, inputerr.At("", 0, "there is no %s in this folder or above it", policyFile).
			Try("Run opcompat init to write one, or name %s.", otherwise)
	}
	policy, err := policies.Load(a.resolver.Project)
	if err != nil {
		return policies.Project{}, err
	}
	return policy.Project(), nil
}

func policyName(given string) string {
	if given == "" && exists(policyFile) {
		return policyFile
	}
	return cmp.Or(given, policies.Default)
}

// isMisnamed finds a policy that would silently give way to the default one.
func isMisnamed() bool { return !exists(policyFile) && exists("opcompat.yml") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
