package registries

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// earlierReleases returns the releases before old in its series, oldest first.
// They go by version and not by date, so a hotfix never meets a later major.
func (r Jobs) earlierReleases(name string, old *registry.Registry) ([]*registry.Registry, error) {
	series := old.Name
	if strings.HasPrefix(name, resolve.StoredPrefix) {
		series = resolve.StoredPrefix + series
	}
	all, err := r.Releases(series)
	return slices.DeleteFunc(all, func(reg *registry.Registry) bool { return releasename.Compare(reg.Version, old.Version) >= 0 }), err
}

// topic is what a change is about, whatever its values.
type topic struct {
	op      string
	rule    compat.RuleID
	subject string
}

func topicOf(c compat.Change) topic { return topic{c.Op, c.Rule, c.Subject} }

// breakSet holds breaks value by value, since the dtypes that two releases each
// removed make one change against a release before both.
type breakSet map[topic][]string

func (s breakSet) add(changes []compat.Change, guards compat.Directions) breakSet {
	for _, c := range changes {
		if c.Breaks.Has(guards) {
			s[topicOf(c)] = append(s[topicOf(c)], c.Values...)
		}
	}
	return s
}

// without returns the values of a change that the set lacks, and whether any
// part of the change is left.
func (s breakSet) without(c compat.Change) (values []string, left bool) {
	known, ok := s[topicOf(c)]
	values = slices.DeleteFunc(slices.Clone(c.Values), func(v string) bool { return slices.Contains(known, v) })
	return values, !ok || len(values) > 0
}

// addEarlierBreaks adds the breaks that show only against an earlier release,
// each at the newest release that shows it. The last release is the old registry.
func (result *CheckResult) addEarlierBreaks(releases []*registry.Registry) {
	guards := result.Policy.Guards()
	seen := breakSet{}
	for _, c := range result.Changes {
		seen.add([]compat.Change{c.Change}, guards)
	}
	madeIn := map[topic]string{}
	var held []string
	for i, release := range slices.Backward(releases[:len(releases)-1]) {
		// A break that a major release was allowed to make is not reported again.
		if result.Policy.Excuses(release.Version, result.Old.Version) {
			continue
		}
		held = append(held, release.String())
		for t := range breaksBetween(release, releases[i+1], guards) {
			madeIn[t] = releases[i+1].String()
		}
		shipped := breaksBetween(release, result.Old, guards)
		changes, _ := Diff(release, result.New)
		for _, c := range changes {
			unseen := c
			var left bool
			if unseen.Values, left = seen.without(c); !left || !c.Breaks.Has(guards) {
				continue
			}
			seen.add([]compat.Change{c}, guards)
			judged := JudgedChange{Change: c, Earlier: release}
			if _, isNew := shipped.without(unseen); !isNew {
				judged.shipped = policies.Shipped{Already: true, In: madeIn[topicOf(c)]}
			}
			result.Changes = append(result.Changes, judged)
		}
	}
	slices.SortStableFunc(result.Changes, func(a, b JudgedChange) int { return strings.Compare(a.Op, b.Op) })
	note := "No earlier release was checked: there is none that the policy holds the new registry to."
	if held != nil {
		note = fmt.Sprintf("Also checked against %s: %s.", words.Count(len(held), "earlier release"), words.Few(held, 3))
	}
	result.Notes = append(result.Notes, note)
}

func breaksBetween(before, after *registry.Registry, guards compat.Directions) breakSet {
	changes, _ := Diff(before, after)
	return breakSet{}.add(changes, guards)
}
