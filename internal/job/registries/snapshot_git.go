package registries

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

// GitImport says which tags of a repository to store, and under what name.
type GitImport struct {
	// Name is the snapshots' name. Each takes its version from its tag.
	Name string
	// Repository is a folder of the repository. Empty means the working directory.
	Repository string
	// Path is the registry's path from the repository's root, or cc:PATH.
	Path string
	// Tags, if not empty, holds glob patterns of which a tag must match one.
	Tags []string
	// Prefix is what stands before the version in a tag, other than a "v".
	Prefix string
	// VersionFile is the file that defines TF_GRAPH_DEF_VERSION. Empty means
	// TensorFlow's tensorflow/core/public/version.h.
	VersionFile string
	// Force replaces other content under a tag's version.
	Force bool
	// Progress, if set, is called before each tag.
	Progress func(done, total int)
}

// ImportedTag is what became of one tag: it was Stored, Skipped or has an Err.
type ImportedTag struct {
	Tag     string
	Stored  Stored
	Skipped string // why the tag has nothing to store
	Err     error
}

// ImportGit adds one snapshot for each tag that is a version and has the
// registry. A tag that fails does not stop the others, and running it again
// adds only what is missing. It fails if no tag has the registry.
func (r Jobs) ImportGit(ctx context.Context, job GitImport) ([]ImportedTag, error) {
	if _, err := releasename.Parse(job.Name, "0"); err != nil {
		return nil, err
	}
	job.Path = filepath.ToSlash(job.Path)
	names, err := git.Tags(job.Repository, job.Tags...)
	if err != nil {
		return nil, inputerr.At(job.Repository, 0, "%v", err).Try("Run this inside a git repository, or name one with --repo.")
	}
	var tags, others []ImportedTag
	for _, tag := range names {
		if _, err := releasename.ParseVersion(job.version(tag)); err == nil {
			tags = append(tags, ImportedTag{Tag: tag})
		} else {
			others = append(others, ImportedTag{Tag: tag, Skipped: "not a version"})
		}
	}
	slices.SortStableFunc(tags, func(a, b ImportedTag) int { return releasename.Compare(job.version(a.Tag), job.version(b.Tag)) })
	if err := r.importTags(ctx, job, tags); err != nil {
		return nil, err
	}
	switch {
	case len(tags) == 0:
		return nil, inputerr.At(job.Repository, 0, "found no tag of the form %sv1.2.3 or %[1]s1.2.3", job.Prefix).
			Try("Check --tags and --prefix. A shallow clone needs git fetch --tags.")
	case !slices.ContainsFunc(tags, func(t ImportedTag) bool { return t.Skipped == "" }):
		return nil, inputerr.At(job.Repository, 0, "no tag has %s", resolve.RegistryPhrase(job.Path)).Try("Give the path from the repository's root.")
	}
	r.doubtSkipped(job, tags, others)
	return append(tags, others...), nil
}

// doubtSkipped fails each skipped tag that seems to be a release above all that
// were stored. A check against NAME@latest would silently leave it out. Tags
// that the user chose are taken at their word.
func (r Jobs) doubtSkipped(job GitImport, tags, others []ImportedTag) {
	if len(job.Tags) > 0 {
		return
	}
	const choose = "To leave it out, choose the tags with --tags."
	last := len(tags) - 1
	for ; tags[last].Skipped != ""; last-- {
		t := &tags[last]
		t.Skipped, t.Err = "", inputerr.At(t.Tag, 0, "this release does not have %s, which earlier ones have", resolve.RegistryPhrase(job.Path)).
			Try("If the ops have moved, import it with their new path. %s", choose)
	}
	for i := range others {
		t := &others[i]
		if version := numbersIn(t.Tag); version == "" || releasename.Compare(version, job.version(tags[last].Tag)) <= 0 {
			continue
		}
		if reg, err := r.RegistryAt(resolve.TagRevision(job.Repository, t.Tag), job.Path); reg != nil || err != nil {
			t.Skipped, t.Err = "", inputerr.At(t.Tag, 0, "this looks like a later release than %s, but is not of the form %sv1.2.3", tags[last].Tag, job.Prefix).
				Try("Import it with --prefix, or with snapshot add. %s", choose)
		}
	}
}

func (job GitImport) version(tag string) string {
	if version, ok := strings.CutPrefix(tag, job.Prefix); ok {
		return version
	}
	return ""
}

// importTags fills in what became of each tag.
func (r Jobs) importTags(ctx context.Context, job GitImport, tags []ImportedTag) error {
	var s *store.Store // created once there is something to put in it
	for i := range tags {
		if job.Progress != nil {
			job.Progress(i, len(tags))
		}
		t := &tags[i]
		reg, graphDefVersion, err := r.readTag(job, t.Tag)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			t.Err = err
			continue
		case reg == nil:
			t.Skipped = "has no " + job.Path
			continue
		case s == nil:
			if s, err = store.Create(r.StorePath()); err != nil {
				return err
			}
			defer func() { _ = s.Close() }()
		}
		t.Stored, t.Err = r.addSnapshot(ctx, s, job.Name, job.version(t.Tag), reg, SnapshotOptions{GraphDefVersion: graphDefVersion, Force: job.Force})
		if t.Err != nil && !errors.Is(t.Err, store.ErrConflict) {
			return t.Err
		}
	}
	return nil
}

// readTag returns a nil registry where the tag lacks the file.
func (r Jobs) readTag(job GitImport, tag string) (*registry.Registry, int, error) {
	at := resolve.TagRevision(job.Repository, tag)
	reg, err := r.RegistryAt(at, job.Path)
	if reg == nil {
		return nil, 0, err
	}
	r.Warning(reg.Warnings...)
	header, _, err := at.File(cmp.Or(filepath.ToSlash(job.VersionFile), "tensorflow/core/public/version.h"))
	if err != nil {
		return nil, 0, err
	}
	define := regexp.MustCompile(`(?m)^[ \t]*#[ \t]*define[ \t]+TF_GRAPH_DEF_VERSION(?:\s|\\)+(\d{1,9})\b`).FindSubmatch(header)
	if define == nil {
		return reg, 0, nil
	}
	graphDefVersion, err := strconv.Atoi(string(define[1]))
	return reg, graphDefVersion, err
}
