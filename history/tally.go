package history

import (
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// Mark is a way in which an event counts in a Tally.
type Mark string

// The marks. An op can be both changed and broken, or deprecated, in one release.
const (
	MarkAdded      Mark = "added"
	MarkChanged    Mark = "changed" // in more than its documentation or kernels
	MarkBroken     Mark = "broken"  // removed, or changed so that old graphs break
	MarkDeprecated Mark = "deprecated"
)

// Marks returns the ways in which the event counts.
func (e Event) Marks() []Mark {
	var marks []Mark
	if e.Kind == Added {
		marks = append(marks, MarkAdded)
	}
	counts := func(c Change) bool { return c.Class != Documentation && c.Class != NotKnown && !c.Rule.IsOfKernels() }
	if e.Kind == Changed && slices.ContainsFunc(e.Changes, counts) {
		marks = append(marks, MarkChanged)
	}
	if e.Has(Breaking) {
		marks = append(marks, MarkBroken)
	}
	if e.Deprecates() {
		marks = append(marks, MarkDeprecated)
	}
	return marks
}

// Tally counts the ops that one release marked in each way.
type Tally struct {
	Release registry.Release
	Counts  map[Mark]int
	// Skipped words the versions just before the release that are not on record.
	Skipped string
}

// Tallies sums timelines up by release.
func Tallies(timelines []Timeline, releases []*registry.Registry) []Tally {
	tallies := make([]Tally, len(releases))
	counts := make(map[string]map[Mark]int, len(releases))
	for i, release := range releases {
		tallies[i] = Tally{release.Release, map[Mark]int{MarkAdded: 0, MarkChanged: 0, MarkBroken: 0, MarkDeprecated: 0}, skippedBefore(releases, i)}
		counts[release.String()] = tallies[i].Counts
	}
	for _, timeline := range timelines {
		for _, event := range timeline.Events {
			if count := counts[event.Release.String()]; count != nil {
				for _, mark := range event.Marks() {
					count[mark]++
				}
			}
		}
	}
	return tallies
}
