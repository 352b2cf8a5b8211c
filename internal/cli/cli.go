// Package cli is the opcompat command: flags in, reports and an exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/opcompat/opcompat"
	"github.com/opcompat/opcompat/internal/words"
)

// The exit codes.
const (
	exitPassed   = 0
	exitFailed   = 1
	exitBadInput = 2
)

// errFailed ends a command with exitFailed once its report is written.
var errFailed = errors.New("failed")

// app is what all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// resolver is set up by the flags that registryFlags adds.
	resolver opcompat.Resolver
}

// Main runs the command line and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	a.resolver.Stdin, a.resolver.Warn = stdin, a.warn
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
	root.SetFlagErrorFunc(usageError)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.Execute(); {
	case err == nil:
		return exitPassed
	case errors.Is(err, errFailed):
		return exitFailed
	default:
		a.say("opcompat: ", err.Error())
		return exitBadInput
	}
}

// interruptible returns a context that ends on the first interrupt, for
// commands that must clean up. A second interrupt ends the process.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (a *app) warn(message string) { a.say("opcompat: warning: ", message) }

// say writes a message to stderr. Every line after the first is indented, so
// text from a user's file cannot pose as a message or a CI command.
func (a *app) say(prefix, message string) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = words.Printable(strings.TrimSpace(line))
		if i > 0 && strings.HasPrefix(lines[i], "::") {
			lines[i] = `\n` + lines[i]
		}
	}
	_, _ = fmt.Fprintln(a.stderr, prefix+strings.Join(lines, "\n  "))
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
}

// withUsage adds the command's usage line to an error about its arguments.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}
