package registries

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// ProjectCheck adjusts the check of a project.
type ProjectCheck struct {
	CheckOptions
	// Base, if set, is the revision to compare with, in place of a release.
	Base string
	// Unreleased takes the working tree for the next release even on a tagged
	// commit, as a hook that runs before a commit must.
	Unreleased bool
}

// CheckProject compares the ops in a project's working tree with those of its
// previous release tag. On a tagged commit whose ops were not edited since, that
// is the tag before. A project that is known to have no release yet passes.
func (r Jobs) CheckProject(settings policies.Project, job ProjectCheck) (*CheckResult, error) {
	p, err := r.openProject(settings)
	if err != nil {
		return nil, err
	}
	after, err := p.workingTree()
	if err != nil {
		return nil, err
	}
	if job.Base != "" {
		return p.checkAgainstBase(after, job)
	}
	return p.check(after, job)
}

// check holds the working tree's ops against the previous release.
func (p *project) check(after *registry.Registry, job ProjectCheck) (*CheckResult, error) {
	r := p.resolver
	tags, others, err := p.tags()
	if err != nil {
		return nil, err
	}
	if job.New.Version, err = p.versionOf(after, tags, job); err != nil {
		return nil, err
	}
	all := tags
	// A commit may have several tags, and is never its own previous release.
	isThis := func(t releaseTag) bool { return releasename.Compare(t.version, job.New.Version) == 0 }
	if job.New.Version != "" && slices.ContainsFunc(tags.where(releaseTag.atHead), isThis) {
		tags = tags.where(func(t releaseTag) bool { return !t.atHead() || isThis(t) })
	}
	// Where the version is known it says what came before, on whatever branch.
	past := p.past(tags)
	if job.New.Version != "" {
		past = tags.below(job.New.Version)
	}
	previous, ok := past.latest()
	if p.Shallow && (!previous.before || job.AllEarlier || job.Policy != nil && job.Policy.DeprecationWindow() > 0) {
		return nil, p.shallow()
	}
	var aside tagList
	if job.New.Version == "" {
		aside = tags.where(func(t releaseTag) bool {
			return !t.before && !t.after && !p.Tags.AnyBranch && (!ok || releasename.Compare(t.version, previous.version) > 0)
		})
	}
	if !ok && len(aside) > 0 {
		return nil, p.errorf("no release tag is in the history of HEAD, but there are others: %s", aside.names()).Try(anyBranchRemedy)
	}
	if err := p.confirmForm(all, others, previous, job.New.Version); err != nil {
		return nil, err
	}
	if !ok {
		if err := p.confirmNoRelease(tags); err != nil {
			return nil, err
		}
		return r.checkFirstRelease(after, job)
	}
	before, err := p.release(previous)
	if before == nil {
		return nil, cmp.Or[error](err, p.errorf("the previous release, %s, does not have %s", previous.name, resolve.RegistryPhrase(p.inRevision(p.Registry))).
			Try("Name what it does have, such as the source with `registry: cc:.`. If it had no ops, set `tags: {after: %s}`.", previous.version))
	}
	r.Warning(before.Warnings...)
	earlier := func() ([]*registry.Registry, error) {
		return p.releases(tags.below(previous.version).where(func(t releaseTag) bool { return !releasename.IsPreRelease(t.version) }))
	}
	result, err := r.check(before, after, earlier, job.CheckOptions)
	if err != nil {
		return nil, err
	}
	if higher, ok := aside.latest(); ok {
		if result.Passed {
			err = p.confirmAside(higher, after, job.CheckOptions)
		}
		result.Notes = append(result.Notes, fmt.Sprintf("Not compared: %s, outside the history of HEAD. %s", aside.names(), anyBranchRemedy))
	}
	if p.Tags.After == noRelease {
		result.Notes = append(result.Notes, fmt.Sprintf("There is a release now, so delete `after: %s` from %s. With it, a clone that lacks its tags can pass.", noRelease, p.File))
	}
	return result, err
}

// versionOf returns the version of the working tree, or "" if it has none yet.
func (p *project) versionOf(ops *registry.Registry, tags tagList, job ProjectCheck) (string, error) {
	if job.New.Version != "" {
		_, err := releasename.ParseVersion(job.New.Version)
		return job.New.Version, err
	}
	here := tags.where(releaseTag.atHead)
	if len(here) == 0 || job.Unreleased {
		return "", nil
	}
	tag := here[len(here)-1]
	tagged, err := p.release(tag)
	if tagged == nil || !sameOps(tagged, ops) {
		return "", err
	}
	return tag.version, nil
}

func (p *project) checkAgainstBase(after *registry.Registry, job ProjectCheck) (*CheckResult, error) {
	if job.AllEarlier {
		return nil, inputerr.At("", 0, "a revision has no earlier releases").Try("Pass either --base or --all-earlier.")
	}
	at := resolve.Revision{Folder: p.folder, Name: job.Base, Ref: job.Base}
	before, err := p.at(at)
	if before == nil {
		return nil, cmp.Or[error](err, p.errorf("%s does not have %s", job.Base, resolve.RegistryPhrase(p.inRevision(p.Registry))).Try("Choose a revision that has ops."))
	}
	p.resolver.Warning(before.Warnings...)
	return p.resolver.check(before, after, nil, job.CheckOptions)
}

// checkFirstRelease compares the ops with themselves, which breaks no direction
// and demands no bump.
func (r Jobs) checkFirstRelease(ops *registry.Registry, job ProjectCheck) (*CheckResult, error) {
	result, err := r.check(ops, ops, nil, job.CheckOptions)
	if err != nil {
		return nil, err
	}
	result.Old = registry.New(registry.Release{Origin: "no release"}, nil)
	result.Notes = append(result.Notes, "Nothing was compared: there is no earlier release tag, such as v1.0.0. If there should be, run git fetch --tags.")
	return result, nil
}
