package registries

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
)

// A gate that compares with the wrong release, or with none, passes what it
// should stop. This file finds the signs that the tags mislead.

// noRelease is the value of tags.after that says that nothing was released yet.
const noRelease = "0.0.0"

const anyBranchRemedy = "If releases are tagged on branches of their own, set `tags: {any_branch: true}`."

var (
	versionInTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(\d+(?:[._]\d+)+)|(?:^|[-_/])(?:v|r|rel|release|version)[-_/]?(\d+)$`)
	})
	// finalSuffix matches what semantic versioning takes for a pre-release, and people do not.
	finalSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)-(final|ga|release|stable|lts|hotfix|fix|patch)[-.\d]*$`)
	})
)

// numbersIn returns the version that a tag of any form seems to name, or "".
func numbersIn(tag string) string {
	found := versionInTag().FindAllStringSubmatch(tag, -1)
	if found == nil {
		return ""
	}
	numbers := strings.ReplaceAll(found[0][1]+found[0][2], "_", ".")
	if _, err := releasename.ParseVersion(numbers); err != nil {
		return ""
	}
	return numbers
}

// confirmForm fails if a tag of another form has the ops, and may be a later
// release than previous. That is the zero tag if there is no release. Next is
// the version of the working tree, or "".
func (p *project) confirmForm(tags, others tagList, previous releaseTag, next string) error {
	var older []string
	if previous.name != "" {
		var err error
		if older, err = git.TagsThatAre(p.folder, git.Before, resolve.TagRevision(p.folder, previous.name).Ref); err != nil {
			return p.errorf("cannot list the tags: %v", err)
		}
	}
	candidates := slices.Concat(others, tags.where(func(t releaseTag) bool { return finalSuffix().MatchString(t.name) }))
	for _, t := range slices.Backward(candidates) {
		version := numbersIn(t.name)
		if version == "" {
			continue
		}
		above := func(floor string) bool { return floor == "" || releasename.Compare(version, floor) > 0 }
		higher := above(cmp.Or(previous.version, p.Tags.After)) && (next == "" || !above(next))
		// Where other branches count, only the numbers can tell what came later.
		later := t.before && (previous.name != "" || higher) || higher && (previous.name == "" || next != "" || p.Tags.AnyBranch && !t.after)
		secondName := slices.ContainsFunc(tags, func(r releaseTag) bool { return releasename.Compare(r.version, version) == 0 })
		if !later || secondName || slices.Contains(older, t.name) || t.version != "" && (t.atHead() || previous.name == "") {
			continue
		}
		if ops, err := p.at(resolve.TagRevision(p.folder, t.name)); ops != nil || err != nil {
			return p.otherForm(t.name, version, previous)
		}
	}
	return nil
}

func (p *project) otherForm(tag, version string, previous releaseTag) error {
	err := p.errorf("found no release tag of the form %sv1.2.3, but %s looks like a release", p.Tags.Prefix, tag)
	if previous.name != "" {
		err = p.errorf("%s looks like a later release than %s, but is not of the form %sv1.2.3", tag, previous.name, p.Tags.Prefix)
	}
	adopt := fmt.Sprintf("also tag its commit as %sv%s", p.Tags.Prefix, version)
	if prefix, ok := likelyPrefix(tag); ok && prefix != p.Tags.Prefix {
		adopt = fmt.Sprintf("set `tags: {prefix: %q}`, or %s", prefix, adopt)
	}
	return err.Try("If it is one, %s. If it is not, set `tags: {ignore: [%q]}`.", adopt, tag)
}

// confirmNoRelease fails where it only seems that nothing was released. Git does
// not say whether a clone has every tag of its origin, so the policy must.
func (p *project) confirmNoRelease(tags tagList) error {
	const fetch = "Run git fetch --tags. With actions/checkout, set fetch-depth: 0."
	switch {
	case p.Shallow:
		return p.shallow()
	case len(tags) > 0 || p.earlyTags:
		return nil
	}
	origin := git.OriginOf(p.folder)
	switch {
	case origin.SkipsTags:
		return p.errorf("cannot tell the previous release: this clone was made with --no-tags").
			Try("%s If there still is no tag of the form %sv1.2.3, unset git's remote.NAME.tagOpt, or name the tags with `tags: {prefix: …}`.", fetch, p.Tags.Prefix)
	case origin.Exists && (p.Tags.After == "" || releasename.Compare(p.Tags.After, noRelease) > 0):
		return p.errorf("cannot tell the previous release: this clone has no tag of the form %sv1.2.3", p.Tags.Prefix).
			Try("%s If the tags have another form, set `tags: {prefix: …}`. If nothing was released yet, set `tags: {after: %s}`.", fetch, noRelease)
	}
	return nil
}

func (p *project) shallow() error {
	return p.errorf("cannot tell the previous release: this clone is shallow").
		Try("Run git fetch --unshallow --tags. With actions/checkout, set fetch-depth: 0.")
}

// confirmAside fails if the working tree breaks the commit at which a higher
// release branched off. That release need not count: HEAD may be a hotfix, or a
// branch that is behind. But neither of those breaks what both sides had.
func (p *project) confirmAside(higher releaseTag, after *registry.Registry, options CheckOptions) error {
	fork, err := git.MergeBase(p.folder, resolve.TagRevision(p.folder, higher.name).Ref)
	if err != nil || fork == "" {
		return err
	}
	shared, err := p.at(resolve.Revision{Folder: p.folder, Name: fmt.Sprintf("%.12s", fork), Ref: fork})
	if shared == nil {
		return err
	}
	options.AllEarlier = false
	result, err := p.resolver.check(shared, after, nil, options)
	if err != nil {
		return err
	}
	for _, c := range result.Changes {
		if result.Policy.Fails(c.Severity) {
			return p.errorf("%s is outside the history of HEAD, and %s changed since it branched off: %s", higher.name, c.Op, c.Message).
				Try("%s If this branch is for another release, pass --new-version.", anyBranchRemedy)
		}
	}
	return nil
}
