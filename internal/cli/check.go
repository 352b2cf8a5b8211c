package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/report"
	"github.com/opcompat/opcompat/policies"
)

// policyFile is used where it exists and no policy is named.
const policyFile = "opcompat.yaml"

func (a *app) checkCommands() []*cobra.Command {
	return []*cobra.Command{a.checkCommand(), a.diffCommand(), a.explainCommand(), a.waiveCommand(), a.policySchemaCommand()}
}

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check OLD NEW",
		Short: "Report every change between two op registries, and fail on those that break the policy",
		Long: "Report every change between two op registries, and fail on those that break the policy.\n\n" +
			"OLD and NEW are each a REGISTRY. " + registryHelp,
		Example: `  opcompat check old.pbtxt new.pbtxt
  opcompat check git:v1.3.0:ops.pbtxt ops.pbtxt --policy full --format markdown
  opcompat check tf@1.15 tf@2.19 --model saved_model/`,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	check := a.checkFlags(cmd)
	chosen := formatFlag(cmd, findingsFormats...)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "list every change in the text report, however many there are")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		result, err := check(args[0], args[1])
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
func (a *app) checkFlags(cmd *cobra.Command) func(oldName, newName string) (*opcompat.CheckResult, error) {
	var options opcompat.CheckOptions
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
	flags.BoolVar(&options.AllEarlier, "all-earlier", false, "also hold NEW against every release before OLD, which must be NAME@VERSION")
	flags.StringArrayVar(&options.Models, "model", nil, "fail only on the changes that hit this `MODEL`; repeatable")
	return func(oldName, newName string) (result *opcompat.CheckResult, err error) {
		// An unset variable in a script must not quietly weaken the gate.
		for _, name := range []string{"policy", "old-version", "new-version"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return nil, usageError(cmd, errors.New("--"+name+" is empty"))
			}
		}
		if options.Policy, err = policies.Load(a.policyName(*policy)); err != nil {
			return nil, err
		}
		return a.resolver.Check(oldName, newName, options)
	}
}

func (a *app) policyName(given string) string {
	if given != "" {
		return given
	}
	if _, err := os.Lstat(policyFile); !errors.Is(err, fs.ErrNotExist) {
		return policyFile
	}
	if _, err := os.Lstat("opcompat.yml"); err == nil {
		a.warn("opcompat.yml is not used: rename it to " + policyFile + ", or pass it with --policy")
	}
	return policies.Default
}
