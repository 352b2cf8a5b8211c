package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/policies"
)

// waiveJob is the waivers of one run, and where they go.
type waiveJob struct {
	policy  *policies.Policy
	waivers []policies.Waiver
	output  string
	// policyNamed is true if the user chose the policy.
	policyNamed bool
}

func (a *app) saveWaivers(ctx context.Context, job waiveJob) error {
	if len(job.waivers) == 0 && job.output == "" {
		_, err := fmt.Fprintln(a.stdout, "No change fails the check, so nothing was written.")
		return err
	}
	// own is the file that may be added to. With no policy named that is the
	// usual one, even if another run has made it only since the check began.
	own := job.policy.Name()
	if job.policy.IsBuiltIn() {
		if own = ""; !job.policyNamed {
			own = policyFile
		}
	}
	output := cmp.Or(job.output, own, policyFile)
	if output == "-" {
		content, err := job.newFile(output)
		if err == nil {
			_, err = a.stdout.Write(content)
		}
		return err
	}
	err := whileLocked(ctx, output, func() error {
		content, err := job.content(output, own)
		if err != nil {
			return err
		}
		return staged.WriteFile(ctx, output, content)
	})
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "Wrote %s to %s.\n", words.Count(len(job.waivers), "waiver"), words.Printable(output))
	}
	return err
}

// content returns what output is to hold. It replaces no file but own.
func (job waiveJob) content(output, own string) ([]byte, error) {
	existing, err := os.Stat(output)
	if err != nil {
		return job.newFile(output)
	}
	if info, err := os.Stat(own); err != nil || !os.SameFile(existing, info) {
		return nil, inputerr.At(output, 0, "this file exists, and is not the policy in force").
			Try("To add to it pass --policy %s, or else choose a new file with -o.", words.Shell(output))
	}
	content, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	return policies.AddWaivers(output, content, job.waivers)
}

// newFile returns a policy that extends the one in force.
func (job waiveJob) newFile(output string) ([]byte, error) {
	if job.policy.IsBuiltIn() {
		return policies.NewFile(job.policy.Name(), job.waivers)
	}
	dir, dirErr := filepath.Abs(filepath.Dir(output))
	parent, parentErr := filepath.Abs(job.policy.Name())
	relative, err := filepath.Rel(dir, parent)
	if err := errors.Join(dirErr, parentErr, err); err != nil {
		return nil, err
	}
	if filepath.IsLocal(relative) {
		relative = "./" + relative // so that it is never the name of a built-in policy
	}
	return policies.NewFile(filepath.ToSlash(relative), job.waivers)
}
