package models

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/migrate"
)

// errUnverified stops the writing of a result that did not pass.
var errUnverified = errors.New("the result did not pass verification")

// verify runs the model and its result at path, if the options ask for that. A
// result that does not pass becomes the report's blocker.
func (r *migrationRun) verify(ctx context.Context, path string) error {
	if r.options.Verify == nil {
		return nil
	}
	report, options := &r.result.Report, *r.options.Verify
	options.Migration, options.Strict = report, options.Strict || r.options.Strict
	options.Signatures, options.Outputs, options.Loader = r.options.Signatures, r.options.Outputs, r.options.Loader
	options.Tags, options.Feeds = r.options.Tags, r.options.Feeds
	options.Checkpoint = cmp.Or(r.options.Checkpoint, options.Checkpoint)
	v, err := r.resolver.Verify(ctx, r.result.Model, path, options)
	if err != nil {
		return err
	}
	v.New.Model, r.result.Verification = cmp.Or(r.result.Output, "the result"), v
	report.Warnings = append(report.Warnings, v.Warnings...)
	if v.Passed() {
		return nil
	}
	report.Blockers = append(report.Blockers, migrate.Blocker{Reason: "verification failed: " + v.Summary()})
	return errUnverified
}

// verifyAside verifies a dry run, in a temporary folder.
func (r *migrationRun) verifyAside(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "opcompat-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "result"+filepath.Ext(cmp.Or(r.result.Output, r.model.File)))
	if err := r.model.Save(ctx, path, graph.SaveOptions{}); err != nil {
		return err
	}
	return r.verify(ctx, path)
}

// checkVerifiable refuses a model that cannot be read a second time.
func (r *migrationRun) checkVerifiable(file string) error {
	if r.options.Verify == nil {
		return nil
	}
	if info, err := os.Stat(file); r.result.Model == "-" || err == nil && !info.Mode().IsRegular() {
		return inputerr.At(r.result.Model, 0, "a model from a pipe cannot be verified").Try("Save it to a file.")
	}
	return nil
}
