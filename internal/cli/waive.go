package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/staged"
	"github.com/opcompat/opcompat/internal/words"
	"github.com/opcompat/opcompat/policies"
)

func (a *app) waiveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "waive OLD NEW",
		Short: "Write a waiver for each change that fails the check today",
		Long: "Write a waiver for each change that fails the check today.\n\n" +
			"The waivers are added to the policy file in force. With a built-in policy they go\n" +
			"to a new " + policyFile + " that extends it. Each covers just that change.",
		Example: `  opcompat waive old.pbtxt new.pbtxt --reason "Agreed for 2.0" --expires 2030-06-30`,
		Args:    withUsage(cobra.ExactArgs(2)),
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
		result, err := check(args[0], args[1])
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		if err := a.saveWaivers(ctx, result.Policy, result.Waivers(*reason, lastDay), *output); err != nil {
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

func (a *app) saveWaivers(ctx context.Context, policy *policies.Policy, waivers []policies.Waiver, output string) error {
	if len(waivers) == 0 && output == "" {
		_, err := fmt.Fprintln(a.stdout, "No change fails the check, so nothing was written.")
		return err
	}
	if !policy.IsBuiltIn() {
		output = cmp.Or(output, policy.Name())
	}
	output = cmp.Or(output, policyFile)
	content, err := withWaivers(policy, waivers, output)
	if err != nil {
		return err
	}
	if output == "-" {
		_, err := a.stdout.Write(content)
		return err
	}
	if err := staged.WriteFile(ctx, output, content); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Wrote %s to %s.\n", words.Count(len(waivers), "waiver"), words.Printable(output))
	return err
}

// withWaivers returns the new content of output. It replaces no file but the
// policy's own.
func withWaivers(policy *policies.Policy, waivers []policies.Waiver, output string) ([]byte, error) {
	if existing, err := os.Stat(output); err == nil && output != "-" {
		if own, err := os.Stat(policy.Name()); err != nil || policy.IsBuiltIn() || !os.SameFile(existing, own) {
			return nil, inputerr.At(output, 0, "this file exists, and is not the policy in force").
				Try("To add to it pass --policy %s, or else choose a new file with -o.", words.Shell(output))
		}
		content, err := os.ReadFile(output)
		if err != nil {
			return nil, err
		}
		return policies.AddWaivers(output, content, waivers)
	}
	if policy.IsBuiltIn() {
		return policies.NewFile(policy.Name(), waivers)
	}
	dir, dirErr := filepath.Abs(filepath.Dir(output))
	parent, parentErr := filepath.Abs(policy.Name())
	relative, err := filepath.Rel(dir, parent)
	if err := errors.Join(dirErr, parentErr, err); err != nil {
		return nil, err
	}
	if filepath.IsLocal(relative) {
		relative = "./" + relative // so that it is never the name of a built-in policy
	}
	return policies.NewFile(filepath.ToSlash(relative), waivers)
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
