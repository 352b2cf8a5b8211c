package registries

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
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

// tags returns the project's release tags, and those of other forms, which have
// no version.
func (p *project) tags() (tags, others tagList, err error) {
	names, err := git.Tags(p.folder)
	related := map[git.Relation]map[string]bool{git.Before: {}, git.After: {}}
	for relation, set := range related {
		if len(names) > 0 && err == nil {
			var list []string
			list, err = git.TagsThatAre(p.folder, relation, "HEAD")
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
		tag := releaseTag{name, version, related[git.Before][name], related[git.After][name]}
		switch {
		case p.Tags.Ignores(name):
		case !ok:
			tag.version = ""
			others = append(others, tag)
		case p.Tags.After == "" || releasename.Compare(version, p.Tags.After) > 0:
			tags = append(tags, tag)
		default:
			p.earlyTags = true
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

func (tags tagList) names() string {
	var names []string
	for _, t := range slices.Backward(tags) {
		names = append(names, t.name)
	}
	return words.Few(names, 3)
}
