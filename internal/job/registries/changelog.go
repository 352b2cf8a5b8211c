package registries

import (
	"cmp"
	"slices"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// Changelog is what each release of an op library changed, newest first.
type Changelog struct {
	Name     string
	Releases []ReleaseNotes
}

// ReleaseNotes is what one release changed for those who use its ops.
type ReleaseNotes struct {
	// Version is "" for the changes that are not released yet.
	Version string
	// Previous is the version that it was compared with, or "" for the first.
	Previous string
	// Approximate is true if either of the two may have ops that are not known.
	Approximate bool
	Entries     []ChangelogEntry
}

// ChangelogSection is a heading of release notes.
type ChangelogSection string

// The sections, in their order.
const (
	SectionAdded      ChangelogSection = "added"
	SectionChanged    ChangelogSection = "changed"
	SectionDeprecated ChangelogSection = "deprecated"
	SectionRemoved    ChangelogSection = "removed"
)

// ChangelogEntry is one change, worded for the library's users.
type ChangelogEntry struct {
	Section ChangelogSection
	Op      string
	Rule    compat.RuleID
	Breaks  compat.Directions
	// Text says what changed. For a new op it is the op's summary, if it has one.
	Text string
	// Advice says what users must do, or is "" if they need do nothing.
	Advice string
}

// Changelog describes every release with a name. With since, it describes only
// those above that version.
func (r Jobs) Changelog(name, since string) (*Changelog, error) {
	releases, err := r.Releases(name)
	if err != nil {
		return nil, err
	}
	return r.newChangelog(releases[len(releases)-1].Name, releases, since)
}

// ProjectChangelog is Changelog for a project's release tags. What the working
// tree has changed since comes first.
func (r Jobs) ProjectChangelog(settings policies.Project, since string) (*Changelog, error) {
	p, err := r.openProject(settings)
	if err != nil {
		return nil, err
	}
	if p.Shallow {
		return nil, p.shallow()
	}
	now, err := p.workingTree()
	if err != nil {
		return nil, err
	}
	tags, others, err := p.tags()
	if err == nil {
		previous, _ := p.past(tags).latest()
		err = cmp.Or(p.confirmForm(tags, others, previous, ""), p.confirmNoRelease(tags))
	}
	if err != nil {
		return nil, err
	}
	releases, err := p.releases(p.neededSince(tags, since))
	if err != nil {
		return nil, err
	}
	log, err := r.newChangelog(p.name, releases, since)
	if err != nil {
		return nil, err
	}
	var previous *registry.Registry
	if past := p.past(tags); len(past) > 0 {
		for _, release := range releases {
			if releasename.Compare(release.Version, past[len(past)-1].version) <= 0 {
				previous = release
			}
		}
	}
	unreleased, err := r.releaseNotes(previous, now)
	if len(unreleased.Entries) > 0 {
		log.Releases = slices.Insert(log.Releases, 0, unreleased)
	}
	return log, err
}

// neededSince leaves out the tags that the notes after a version do not rest on.
// Old ones may not be readable.
func (p *project) neededSince(tags tagList, since string) tagList {
	if _, err := releasename.ParseVersion(since); err != nil {
		return tags
	}
	floor := since
	if past := p.past(tags); len(past) > 0 && releasename.Compare(past[len(past)-1].version, since) < 0 {
		floor = past[len(past)-1].version
	}
	first, ok := tags.where(func(t releaseTag) bool { return releasename.Compare(t.version, floor) <= 0 }).latest()
	return tags.where(func(t releaseTag) bool { return !ok || releasename.Compare(t.version, first.version) >= 0 })
}

func (r Jobs) newChangelog(name string, releases []*registry.Registry, since string) (*Changelog, error) {
	if since != "" {
		versions := make([]string, len(releases))
		for i, release := range releases {
			versions[i] = release.Version
		}
		if at, _ := releasename.Pick(versions, since); at >= 0 {
			since = versions[at]
		} else if _, err := releasename.ParseVersion(since); err != nil {
			return nil, err
		}
	}
	log := &Changelog{Name: name}
	var last, lastFinal *registry.Registry
	for _, release := range releases {
		// Most users skip the pre-releases, so a final release repeats their changes.
		previous := last
		if last = release; !releasename.IsPreRelease(release.Version) {
			previous, lastFinal = lastFinal, release
		}
		if since == "" || releasename.Compare(release.Version, since) > 0 {
			notes, err := r.releaseNotes(previous, release)
			if err != nil {
				return nil, err
			}
			log.Releases = append(log.Releases, notes)
		}
	}
	slices.Reverse(log.Releases)
	return log, nil
}

// releaseNotes takes nil for the release before the first.
func (r Jobs) releaseNotes(before, after *registry.Registry) (ReleaseNotes, error) {
	if before == nil {
		before = registry.New(registry.Release{}, nil)
	}
	before, _, err := r.withProducer(before, after)
	if err != nil {
		return ReleaseNotes{}, err
	}
	notes := ReleaseNotes{Version: after.Version, Previous: before.Version, Approximate: before.Approximate || after.Approximate}
	changes, _ := Diff(before, after)
	for _, c := range changes {
		if entry, matters := changelogEntry(c, before.Op(c.Op), after.Op(c.Op)); matters {
			notes.Entries = append(notes.Entries, entry)
		}
	}
	order := []ChangelogSection{SectionAdded, SectionChanged, SectionDeprecated, SectionRemoved}
	slices.SortStableFunc(notes.Entries, func(a, b ChangelogEntry) int { return slices.Index(order, a.Section) - slices.Index(order, b.Section) })
	return notes, nil
}
