package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// interruptible returns a context that ends on the first interrupt or hangup,
// for commands that must clean up. A second interrupt ends the process. Until
// stop, a closed pipe is an error of the write, and does not end the process.
func interruptible(cmd *cobra.Command) (_ context.Context, stop context.CancelFunc) {
	ctx, stopHangups := cmd.Context(), func() {}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		// A terminal and its shell each send one, so a second is no harder.
		ctx, stopHangups = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stopInterrupts := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stopInterrupts)
	// The pipe may be that of a child process, so the signal itself ends nothing.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	return ctx, func() {
		stopInterrupts()
		stopHangups()
		signal.Stop(pipes)
	}
}
