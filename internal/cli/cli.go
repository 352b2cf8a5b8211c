// Package cli is the opcompat command: flags in, reports and an exit code out.
package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat/internal/job/models"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/internal/report"
)

// The exit codes.
const (
	exitPassed   = 0
	exitFailed   = 1
	exitBadInput = 2
)

// errFailed ends a command with exitFailed once its report is written.
var errFailed = errors.New("failed")

// errReported ends a command with exitBadInput once its errors are written.
var errReported = errors.New("reported")

// worstOf ends a run over many models, given how many had each bad end.
func worstOf(unreadable, failed int) error {
	switch {
	case unreadable > 0:
		return errReported
	case failed > 0:
		return errFailed
	}
	return nil
}

// app is what all commands share.
type app struct {
	args  []string
	stdin io.Reader
	// stdout is behind a report.Guard in every command that reports.
	stdout, stderr io.Writer
	// unguarded is the real stdout, for what a CI runner is meant to obey.
	unguarded io.Writer
	// resolver is set up by the flags that registryFlags adds.
	resolver     resolve.Resolver
	registryJobs registries.Jobs
	modelJobs    models.Jobs
}

// Main runs the command line and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{args: args, stdin: stdin, stdout: stdout, stderr: stderr, unguarded: stdout}
	a.resolver.Stdin, a.resolver.Warn = stdin, a.warn
	a.registryJobs.Resolver, a.modelJobs.Resolver = &a.resolver, &a.resolver
	root := &cobra.Command{
		Use:   "opcompat",
		Short: "Keep TensorFlow graphs working while the ops under them change",
		Long: "Keep TensorFlow graphs working while the ops under them change.\n\n" + registryHelp +
			"\n\nExit codes: 0 passed or done, 1 failed or refused, 2 bad usage or unreadable input.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(slices.Concat(a.checkCommands(), a.snapshotCommands(), a.modelCommands(), a.migrateCommands(), a.verifyCommands())...)
	root.AddCommand(a.summarize())
	root.SetFlagErrorFunc(flagError)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	guard := report.NewGuard(stdout, a.style())
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if reports(cmd) {
			a.stdout = guard
		}
	}

	err := checkCommand(root, args)
	if err == nil {
		err = root.Execute()
	}
	switch err = cmp.Or(guard.Flush(), err); {
	case err == nil:
		return exitPassed
	case errors.Is(err, errFailed):
		return exitFailed
	case errors.Is(err, errReported):
		return exitBadInput
	default:
		a.sayError(err)
		return exitBadInput
	}
}

// reports tells a command whose stdout is a report from one that writes data
// there, which must stay as it is.
func reports(cmd *cobra.Command) bool {
	output := cmd.Flags().Lookup("output")
	return cmd.Flags().Lookup("format") != nil && (output == nil || output.Value.String() != "-")
}
