package registries

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// InitOptions adjusts how a project is set up.
type InitOptions struct {
	// Registry is cc:PATH or the path of a dump. Empty means the C++ under the
	// working directory, or else its ops.pbtxt.
	Registry string
	// ActionVersion is the tag or branch of the GitHub Action that the workflow
	// runs. Empty means that no workflow is written.
	ActionVersion string
}

// InitResult is what Init did.
type InitResult struct {
	Registry string
	// Written and Kept are the files that are new or changed, and those that are as they were.
	Written, Kept []string
	// Ops is the number of ops, unless Unreadable says why they cannot be read yet.
	Ops        int
	Unreadable error
	// Blocked is why a check cannot reach a verdict yet, though the ops can be read.
	Blocked error
}

// Init writes a ProjectFile in the working directory, and a GitHub workflow
// that checks it. Of files that exist, it changes only the C++ settings
// in the ProjectFile, and only if the resolver has some.
func (r Jobs) Init(ctx context.Context, options InitOptions) (*InitResult, error) {
	settings, exists, err := r.initialSettings(options.Registry)
	if err != nil {
		return nil, err
	}
	p, err := r.openProject(settings)
	if err != nil {
		return nil, inputerr.At("", 0, "%s", causeOf(err)).Try("Run this inside a git repository, with a registry that lies in it.")
	}
	result := &InitResult{Registry: p.Registry}
	var ops *registry.Registry
	if ops, result.Unreadable = p.workingTree(); ops != nil {
		result.Ops = len(ops.Ops())
	}
	// A setting that is itself at fault must not be saved.
	if fault := new(inputerr.Error); errors.As(result.Unreadable, &fault) && fault.File == "" {
		return nil, fault
	} else if r.CC.TensorFlow != "" {
		if _, err := r.BuiltAgainst(); err != nil {
			return nil, err
		}
	}
	var updated []byte
	if !exists {
		p.guessTags()
	} else if updated, err = r.updatedPolicy(settings.CC); err != nil {
		return nil, err
	}
	files := []staged.File{{Name: ProjectFile, Content: p.policyText(r.CC)}}
	if options.ActionVersion != "" {
		toRoot := strings.Repeat("../", strings.Count(p.Prefix, "/"))
		name := strings.TrimSuffix("opcompat-"+strings.ReplaceAll(p.Prefix, "/", "-"), "-") + ".yml"
		files = append(files, staged.File{Name: toRoot + ".github/workflows/" + name, Content: p.workflowText(options.ActionVersion)})
	}
	if updated != nil { // last, since it cannot be taken back
		files = append(files[1:], staged.File{Name: ProjectFile, Content: updated})
	}
	for _, f := range files {
		if _, err := os.Lstat(f.Name); err == nil && (f.Name != ProjectFile || updated == nil) {
			result.Kept = append(result.Kept, f.Name)
			continue
		}
		if err := errors.Join(os.MkdirAll(path.Dir(f.Name), 0o777), staged.WriteFile(ctx, f.Name, f.Content)); err != nil {
			for _, name := range result.Written {
				_ = os.Remove(name)
			}
			return nil, inputerr.At(f.Name, 0, "cannot be written: %s", causeOf(err)).Try("Nothing was changed.")
		}
		result.Written = append(result.Written, f.Name)
	}
	if ops != nil {
		_, result.Blocked = p.check(ops, ProjectCheck{})
	}
	return result, nil
}

// updatedPolicy returns the ProjectFile with the resolver's C++ settings, or nil if
// it has them already.
func (r Jobs) updatedPolicy(held policies.CC) ([]byte, error) {
	lacks := func(held, given []string) bool {
		return slices.ContainsFunc(given, func(s string) bool { return !slices.Contains(held, s) })
	}
	if !lacks(held.Define, r.CC.Define) && !lacks(held.Undefine, r.CC.Undefine) && !lacks(held.Skip, r.CC.Skip) && held.With(r.CC).TensorFlow == held.TensorFlow {
		return nil, nil
	}
	file, err := os.ReadFile(ProjectFile)
	if err != nil {
		return nil, resolve.Unreadable(ProjectFile, err)
	}
	return policies.AddCC(ProjectFile, file, r.CC)
}

func causeOf(err error) string {
	var fault *inputerr.Error
	if errors.As(err, &fault) {
		return fault.Cause
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}

func (r Jobs) initialSettings(named string) (settings policies.Project, exists bool, err error) {
	if _, err := os.Lstat(ProjectFile); err == nil {
		policy, err := policies.Load(ProjectFile)
		if err != nil {
			return settings, true, err
		}
		if settings = policy.Project(); settings.Registry == "" || named != "" && named != settings.Registry {
			if named, err = r.chooseRegistry(named); err == nil {
				err = inputerr.At(ProjectFile, settings.Line, "this file exists, and init does not change its registry").Try("Set `registry: %s` in it, and run init again.", yamlText(named))
			}
		}
		return settings, true, err
	}
	settings.File = ProjectFile
	settings.Registry, err = r.chooseRegistry(named)
	return settings, false, err
}

// chooseRegistry prefers the whole folder to the one that has the ops today, in
// which a later op might not be put.
func (r Jobs) chooseRegistry(named string) (string, error) {
	if named == "" {
		// Source that cannot be read yet has ops all the same.
		ops, err := r.CCOnDisk(".")
		if hasOps := ops != nil || err != nil; hasOps {
			return resolve.CCPrefix + ".", nil
		}
		if _, err := os.Stat("ops.pbtxt"); err != nil {
			return "", inputerr.At("", 0, "found no REGISTER_OP under this folder, and no ops.pbtxt").Try("Say where the ops are: opcompat init cc:PATH, or the path of a dump.")
		}
		return "ops.pbtxt", nil
	}
	kind, relative := splitKind(named)
	info, err := os.Stat(relative)
	switch {
	case err != nil:
		return "", resolve.Unreadable(relative, err)
	case filepath.IsAbs(relative):
		return "", inputerr.At(named, 0, "the path would not hold on another machine").Try("Give it from this folder.")
	case info.IsDir():
		kind = resolve.CCPrefix
	}
	return kind + filepath.ToSlash(filepath.Clean(relative)), nil
}

// guessTags fits the settings to the tags that the repository has. They are
// written to the policy, where the user sees them.
func (p *project) guessTags() {
	tags, others, _ := p.tags()
	prefixes := map[string]bool{}
	for _, tag := range others {
		if prefix, ok := likelyPrefix(tag.name); ok && len(tags) == 0 {
			prefixes[prefix] = true
		}
	}
	for prefix := range prefixes {
		if len(prefixes) == 1 {
			p.Tags.Prefix = prefix
			tags, _, _ = p.tags()
		}
	}
	latest, ok := tags.latest()
	if !ok {
		// Such a clone may only lack the tags.
		if !p.Shallow && !git.OriginOf(p.folder).SkipsTags {
			p.Tags.After = noRelease
		}
		return
	}
	// One tag aside may be newer than this branch. If all recent ones are, that is the habit.
	older, _ := tags.below(latest.version).latest()
	p.Tags.AnyBranch = !p.Shallow && !latest.before && !latest.after && !older.before && !older.after
	if ops, err := p.release(latest); ops == nil && err == nil && strings.HasPrefix(p.Registry, resolve.CCPrefix) && !releasename.IsPreRelease(latest.version) {
		p.Tags.After = latest.version
	}
}
