package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

// Timeline is what happened to one op, oldest first.
type Timeline struct {
	Op     string
	Events []Event
}

// Event is what one release did to an op.
type Event struct {
	Kind    Kind
	Release registry.Release
	// Definition is the op in that release, or nil where it is absent.
	Definition *registry.Op
	Changes    []Change
	// NotKnownIn lists the approximate releases just before this one that do not
	// list the op. It may have been Added or Removed in any of them.
	NotKnownIn []registry.Release
	// Skipped words the versions just before this release that are not on record,
	// such as "2.5 to 2.7", or is "". The event may belong to any of them.
	Skipped string
}

// Kind is a kind of Event.
type Kind string

// The kinds of Event.
const (
	Added   Kind = "added" // first seen, or back after it was Removed
	Changed Kind = "changed"
	Removed Kind = "removed"
	// Unlisted ends the timeline of an op that only approximate releases lack.
	Unlisted Kind = "not known"
)

// Change is one difference from the op's previous definition.
type Change struct {
	compat.Change
	Class Class
}

// Class says what a change means for graphs that already exist.
type Class string

// The classes of Change.
const (
	Breaking      Class = "breaking" // it breaks the backward direction
	Compatible    Class = "compatible"
	Deprecation   Class = "deprecation"
	Reordering    Class = "reordering"
	Documentation Class = "documentation"
	// NotKnown is something missing from an approximate release, which may have
	// it all the same.
	NotKnown Class = "not known"
)

// Timelines returns the timeline of every op, sorted by name. The releases are
// given oldest first.
func Timelines(releases []*registry.Registry) []Timeline {
	names := Names(releases)
	timelines := make([]Timeline, len(names))
	tracers := make(map[string]*tracer, len(names))
	for _, name := range names {
		tracers[name] = &tracer{releases: releases}
	}
	for at, release := range releases {
		for _, op := range release.Ops() {
			tracers[op.Name].see(op, at)
		}
	}
	for i, name := range names {
		timelines[i] = Timeline{name, tracers[name].finish()}
	}
	return timelines
}

// Names returns the sorted names of the ops that any of the releases has.
func Names(releases []*registry.Registry) []string {
	names := map[string]bool{}
	for _, release := range releases {
		for _, op := range release.Ops() {
			names[op.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Trace returns the timeline of one op. It has no events if no release has it.
func Trace(op string, releases []*registry.Registry) Timeline {
	t := tracer{releases: releases}
	for at, release := range releases {
		if def := release.Op(op); def != nil {
			t.see(def, at)
		}
	}
	return Timeline{op, t.finish()}
}

// tracer builds a timeline from the releases that have the op.
type tracer struct {
	releases []*registry.Registry
	events   []Event
	next     int // the release after the last one that had the op

	// base is what the next definition is compared with, as it was in the
	// release at baseAt. It stays behind while approximate releases lack a part
	// of it, so that only an exact release can show that part as removed.
	base   *registry.Op
	baseAt int
	told   []Change // the changes from base that are already in events

	// withKernels is the last release that had the op and knew its kernels.
	withKernels *registry.Registry
}

func (t *tracer) see(op *registry.Op, at int) {
	release := t.releases[at].Release
	unsure := t.gap(at)
	event := Event{Kind: Changed, Release: release, Definition: op}
	if len(t.events) == 0 || t.events[len(t.events)-1].Kind == Removed {
		event.Kind, event.NotKnownIn = Added, unsure
	}
	all := t.changes(op, release)
	for _, c := range all {
		if !slices.ContainsFunc(t.told, c.same) {
			event.Changes = append(event.Changes, c)
		}
	}
	event.Changes = append(event.Changes, t.kernelChanges(op.Name, t.releases[at], event.Kind == Added)...)
	if event.Kind == Added || len(event.Changes) > 0 {
		event.Skipped = skippedBefore(t.releases, at)
		t.events = append(t.events, event)
	}
	if t.told = all; !slices.ContainsFunc(all, func(c Change) bool { return c.Class == NotKnown }) {
		t.base, t.baseAt, t.told = op, at, nil
	}
	t.next = at + 1
}

// gap accounts for the releases before end that lack the op. It returns the
// approximate ones since the last exact one.
func (t *tracer) gap(end int) (unsure []registry.Release) {
	present := t.base != nil
	for i, release := range t.releases[t.next:end] {
		if release.Approximate {
			unsure = append(unsure, release.Release)
			continue
		}
		if present {
			removal := Change{compat.DiffOp(t.base, nil)[0], Breaking}
			t.events = append(t.events, Event{
				Kind: Removed, Release: release.Release, Changes: []Change{removal}, NotKnownIn: unsure, Skipped: skippedBefore(t.releases, t.next+i),
			})
		}
		present, unsure = false, nil
	}
	return unsure
}

func (t *tracer) finish() []Event {
	if t.base == nil {
		return nil
	}
	if unsure := t.gap(len(t.releases)); len(unsure) > 0 && t.events[len(t.events)-1].Kind != Removed {
		t.events = append(t.events, Event{Kind: Unlisted, Release: unsure[0]})
	}
	return t.events
}

func (t *tracer) changes(op *registry.Op, release registry.Release) []Change {
	if t.base == nil || t.base.Equal(op) {
		return nil
	}
	var changes []Change
	before := registry.New(t.releases[t.baseAt].WithKernels(nil), []*registry.Op{t.base})
	for _, c := range compat.Diff(before, registry.New(release, []*registry.Op{op})) {
		changes = append(changes, classify(c, release.Approximate))
	}
	return changes
}

func (t *tracer) kernelChanges(op string, release *registry.Registry, isNew bool) (changes []Change) {
	if isNew {
		t.withKernels = nil
	}
	// C++ that registers no kernel has no list of them, and yet that is known.
	if !release.HasKernels() && !release.KernelsAreSource() {
		return nil
	}
	if t.withKernels != nil {
		for _, c := range compat.DiffKernels(t.withKernels, release, op) {
			changes = append(changes, classify(c, false))
		}
	}
	t.withKernels = release
	return changes
}

func skippedBefore(releases []*registry.Registry, at int) string {
	if at == 0 {
		return ""
	}
	return releasename.Skipped(releases[at-1].Version, releases[at].Version)
}

func (c Change) same(other Change) bool {
	return c.Rule == other.Rule && c.Subject == other.Subject && c.Class == other.Class && slices.Equal(c.Values, other.Values)
}

func classify(c compat.Change, approximate bool) Change {
	if missing := missingPart(c); approximate && missing != "" {
		c.Message, c.Breaks, c.Effect, c.Witness = "does not list "+missing, 0, "", ""
		return Change{c, NotKnown}
	}
	switch {
	case c.Breaks.Has(compat.Backward):
		return Change{c, Breaking}
	case c.Rule == "op-deprecated" || c.Rule == "deprecation-moved":
		return Change{c, Deprecation}
	case strings.HasSuffix(string(c.Rule), "-reordered"):
		return Change{c, Reordering}
	case c.Rule == "docs-changed":
		return Change{c, Documentation}
	}
	return Change{c, Compatible}
}

// missingPart names what a change takes away, or returns "".
func missingPart(c compat.Change) string {
	switch c.Rule {
	case "attr-removed", "input-removed", "output-removed":
		return strings.TrimSuffix(string(c.Rule), "-removed") + " " + c.Subject
	case "attr-values-removed":
		return strings.Join(c.Values, ", ") + " for attr " + c.Subject
	case "input-specialised", "output-specialised":
		return "the general form of " + strings.TrimSuffix(string(c.Rule), "-specialised") + " " + c.Subject
	case "deprecation-lifted", "op-revived":
		return "the deprecation"
	}
	return ""
}

// Has reports whether the event has a change of a class.
func (e Event) Has(class Class) bool {
	return slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Class == class })
}

// OnlyKernels reports whether the event leaves the op's definition as it was.
func (e Event) OnlyKernels() bool {
	return e.Kind == Changed && !slices.ContainsFunc(e.Changes, func(c Change) bool { return !c.Rule.IsOfKernels() })
}

// Deprecates reports whether this is the event from which the op is deprecated.
func (e Event) Deprecates() bool {
	return e.Kind == Added && e.Definition.Deprecation != nil && len(e.Changes) == 0 ||
		slices.ContainsFunc(e.Changes, func(c Change) bool { return c.Rule == "op-deprecated" })
}
