package registries

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/resolve"
)

// releaseTag is a tag that names a version, and how it stands to HEAD. A tag of
// HEAD itself is both before and after it.
type releaseTag struct {
	name, version string
	before, after bool
}

func (t releaseTag) atHead() bool { return t.before && t.after }

// tagList is in ascending order of version.
type tagList []releaseTag

func (tags tagList) where(test func(releaseTag) bool) tagList {
	return slices.DeleteFunc(slices.Clone(tags), func(t releaseTag) bool { return !test(t) })
}

func (tags tagList) below(version string) tagList {
	return tags.where(func(t releaseTag) bool { return releasename.Compare(t.version, version) < 0 })
}

// latest returns the highest release. A pre-release counts only where there is
// no other: a break must not pass because a release candidate had it too.
func (tags tagList) latest() (releaseTag, bool) {
	if finals := tags.where(func(t releaseTag) bool { return !releasename.IsPreRelease(t.version) }); len(finals) > 0 {
		tags = finals
	}
	if len(tags) == 0 {
		return releaseTag{}, false
	}
	return tags[len(tags)-1], true
}

// tags returns the project's release tags, and the names of the tags that are
// no version.
func (p *project) tags() (tags tagList, others []string, err error) {
	names, err := git.Tags(p.folder)
	related := map[git.Relation]map[string]bool{git.BeforeHead: {}, git.AfterHead: {}}
	for relation, set := range related {
		if len(names) > 0 && err == nil {
			var list []string
			list, err = git.TagsThatAre(p.folder, relation)
			for _, name := range list {
				set[name] = true
			}
		}
	}
	if err != nil {
		return nil, nil, p.errorf("cannot list the tags: %v", err).Try("Check out a commit, or name both registries.")
	}
	for _, name := range names {
		version, ok := tagVersion(name, p.Tags.Prefix)
		switch {
		case !ok:
			others = append(others, name)
		case p.Tags.After == "" || releasename.Compare(version, p.Tags.After) > 0:
			tags = append(tags, releaseTag{name, version, related[git.BeforeHead][name], related[git.AfterHead][name]})
		}
	}
	// A tag such as v1 or v1.2 beside v1.2.3 is an alias that moves, and no release.
	aliases := map[string]bool{}
	for _, t := range tags {
		major, rest, dotted := strings.Cut(t.version, ".")
		if dotted {
			aliases[major] = true
		}
		if minor, patch, dotted := strings.Cut(rest, "."); dotted && patch == "0" {
			aliases[major+"."+minor] = true
		}
	}
	tags = tags.where(func(t releaseTag) bool { return !aliases[t.version] })
	slices.SortStableFunc(tags, func(a, b releaseTag) int { return releasename.Compare(a.version, b.version) })
	return slices.CompactFunc(tags, func(a, b releaseTag) bool { return releasename.Compare(a.version, b.version) == 0 }), others, nil
}

func tagVersion(tag, prefix string) (string, bool) {
	version, ok := strings.CutPrefix(tag, prefix)
	_, err := releasename.ParseVersion(version)
	return strings.TrimPrefix(version, "v"), ok && err == nil
}

// likelyPrefix returns what stands before a dotted version at a tag's end.
func likelyPrefix(tag string) (string, bool) {
	for i, c := range tag {
		if version, ok := tagVersion(tag, tag[:i]); ok && c != '.' && strings.Contains(version, ".") {
			return tag[:i], true
		}
	}
	return "", false
}

// past returns the tags that the next commit comes after.
func (p *project) past(tags tagList) tagList {
	return tags.where(func(t releaseTag) bool { return t.before || p.Tags.AnyBranch && !t.after })
}

// confirmNoRelease fails where it only seems that nothing was released. A gate
// that took a shallow clone or a wrong prefix for a new project would pass all.
func (p *project) confirmNoRelease(tags tagList, others []string) error {
	if p.Shallow {
		return p.shallow()
	}
	if len(tags) > 0 || p.Tags.After != "" {
		return nil
	}
	for _, tag := range slices.Backward(others) {
		if prefix, ok := likelyPrefix(tag); ok {
			if reg, err := p.at(resolve.TagRevision(p.folder, tag)); reg != nil || err != nil {
				return p.errorf("found no release tag of the form %sv1.2.3, but %s looks like a release", p.Tags.Prefix, tag).
					Try("If it is one, set `tags: {prefix: %q}`. If nothing was released yet, set `tags: {after: 0.0.0}`.", prefix)
			}
		}
	}
	return nil
}

func (p *project) shallow() error {
	return p.errorf("cannot tell the previous release: this clone is shallow").
		Try("Run git fetch --unshallow --tags. With actions/checkout, set fetch-depth: 0.")
}

func (tags tagList) names() string {
	var names []string
	for _, t := range slices.Backward(tags) {
		names = append(names, t.name)
	}
	return words.Few(names, 3)
}
