package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/policies"
)

func (a *app) waiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "waive OLD NEW [flags]\n  opcompat waive [flags]",
		Short: "Write a waiver for each change that fails the check today",
		Long: "Write a waiver for each change that fails the check today.\n\n" +
			"The waivers are added to the policy file in force. With a built-in policy they go\n" +
			"to a new " + policyFile + " that extends it. Each covers just that change.",
		Example: `  opcompat waive --reason "No kernel ever took integers"
  opcompat waive old.pbtxt new.pbtxt --reason "Agreed for 2.0" --expires 2030-06-30`,
		Args: withUsage(pairOrNone),
	}
	check := a.checkFlags(cmd)
	reason := cmd.Flags().String("reason", "Accepted with opcompat waive.", "the `TEXT` that says why the changes are acceptable")
	expires := cmd.Flags().String("expires", "", "the last day on which the waivers hold, as `YYYY-MM-DD`")
	output := cmd.Flags().StringP("output", "o", "", "write a new policy `FILE` that extends the one in force; - is standard output")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		lastDay, err := parseExpiry(*expires)
		if err == nil && strings.TrimSpace(*reason) == "" {
			err = errors.New("--reason is empty")
		}
		if err != nil {
			return usageError(cmd, err)
		}
		result, err := check(args)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		job := waiveJob{result.Policy, result.Waivers(*reason, lastDay), *output, cmd.Flags().Changed("policy")}
		if len(args) == 0 && job.policy.IsBuiltIn() && job.output == "" {
			job.output = a.resolver.Project // and never a second file, in a subfolder
		}
		if err := a.saveWaivers(ctx, job); err != nil {
			return err
		}
		for _, p := range result.Problems {
			if result.Policy.Fails(p.Severity) {
				a.say("opcompat: ", fmt.Sprintf("the check still fails, on what no waiver covers: %s [%s]", strings.TrimSpace(p.Op+" "+p.Message), p.Rule))
				err = errFailed
			}
		}
		return err
	}
	return cmd
}

func parseExpiry(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("--expires: %.40q is not a date such as 2030-06-30", text)
	}
	if time.Since(day) >= 24*time.Hour {
		return day, fmt.Errorf("--expires: %s has passed", text)
	}
	return day, nil
}

func (a *app) policySchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "policy-schema",
		Short: "Print the JSON Schema of a policy file, for editors",
		Args:  withUsage(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			_, err := io.WriteString(a.stdout, policies.Schema())
			return err
		},
	}
}
