package opcompat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/releasename"
	"github.com/opcompat/opcompat/internal/words"
	"github.com/opcompat/opcompat/registry"
)

// earlierReleases returns the releases before old in its series, oldest first.
// They go by version and not by date, so a hotfix never meets a later major.
func (r *Resolver) earlierReleases(name string, old *registry.Registry, required bool, result *CheckResult) ([]*registry.Registry, error) {
	switch {
	case old.Name == "" && required:
		return nil, inputerr.At(name, 0, "a file has no earlier releases").Try("With --all-earlier, name the old registry as NAME@VERSION.")
	case old.Name == "":
		result.Notes = append(result.Notes, "The deprecation window counts only the old registry: name it as NAME@VERSION to count stored releases.")
		return nil, nil
	}
	series := old.Name
	if strings.HasPrefix(name, storedPrefix) {
		series = storedPrefix + series
	}
	all, err := r.Releases(series)
	return slices.DeleteFunc(all, func(reg *registry.Registry) bool { return releasename.Compare(reg.Version, old.Version) >= 0 }), err
}

// addEarlierBreaks adds the breaks that show only against an earlier release,
// each at the newest release that shows it.
func (result *CheckResult) addEarlierBreaks(earlier []*registry.Registry) {
	key := func(c compat.Change) string { return fmt.Sprintf("%q %s %q %q", c.Op, c.Rule, c.Subject, c.Values) }
	guarded := func(c compat.Change) bool { return c.Breaks.Has(result.Policy.Guards()) }
	seen := map[string]bool{}
	for _, c := range result.Changes {
		if guarded(c.Change) {
			seen[key(c.Change)] = true
		}
	}
	var held []string
	for _, release := range slices.Backward(earlier) {
		// A break that a major release was allowed to make is not reported again.
		if result.Policy.Excuses(release.Version, result.Old.Version) {
			continue
		}
		held = append(held, release.String())
		changes, _ := Diff(release, result.New)
		for _, c := range changes {
			if guarded(c) && !seen[key(c)] {
				seen[key(c)] = true
				result.add([]compat.Change{c}, release)
			}
		}
	}
	slices.SortStableFunc(result.Changes, func(a, b JudgedChange) int { return strings.Compare(a.Op, b.Op) })
	note := "No earlier release was checked: there is none that the policy holds the new registry to."
	if held != nil {
		note = fmt.Sprintf("Also checked against %s: %s.", words.Count(len(held), "earlier release"), words.Few(held, 3))
	}
	result.Notes = append(result.Notes, note)
}
