package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// reachesOf returns what one run tells of the releases that take its models.
func reachesOf(run RunSummary, reports []Report) (reaches []TargetReach) {
	if run.Target != "" {
		reaches = append(reaches, TargetReach{Target: run.Target, Models: run.Passing, AsIs: run.Command == "validate"})
	}
	loads, nearest := map[string]int{}, map[string]int{}
	for _, m := range reports {
		for _, release := range m.LoadsOn {
			loads[release]++
		}
		if !m.Passed && m.Nearest != "" {
			nearest[m.Nearest]++
		}
	}
	for release, models := range loads {
		reaches = append(reaches, TargetReach{Target: release, Models: models, AsIs: true})
	}
	side := func(release string) int { return compareTargets(release, run.Target) }
	for candidate := range nearest {
		reach := TargetReach{Target: candidate, Models: run.Passing, Estimated: true}
		for release, models := range nearest {
			if side(release) == side(candidate) && compareTargets(release, candidate) != side(candidate) {
				reach.Models += models
			}
		}
		reaches = append(reaches, reach)
	}
	return reaches
}

// bestReaches keeps one entry for each release, and sorts them by the models
// that they take. Among equals, what was measured comes first, then the oldest.
func bestReaches(reaches []TargetReach) []TargetReach {
	migratedTo := map[string]bool{}
	for _, r := range reaches {
		migratedTo[r.Target] = migratedTo[r.Target] || !r.Estimated && !r.AsIs
	}
	rank := func(r TargetReach) int {
		switch {
		case r.Estimated:
			return 2
		case r.AsIs:
			return 1
		}
		return 0
	}
	slices.SortFunc(reaches, func(a, b TargetReach) int {
		return cmp.Or(b.Models-a.Models, rank(a)-rank(b), compareTargets(a.Target, b.Target))
	})
	best, seen := []TargetReach{}, map[string]bool{}
	for _, r := range reaches {
		if refuted := r.Estimated && migratedTo[r.Target]; !refuted && !seen[r.Target] {
			best, seen[r.Target] = append(best, r), true
		}
	}
	return best
}

// compareTargets orders releases by name and then by version. A target may also
// be a file, which has neither, and comes first.
func compareTargets(a, b string) int {
	aName, aVersion := splitTarget(a)
	bName, bVersion := splitTarget(b)
	if aName != bName || aName == "" {
		return cmp.Or(strings.Compare(aName, bName), strings.Compare(a, b))
	}
	return cmp.Or(releasename.Compare(aVersion, bVersion), strings.Compare(a, b))
}

func splitTarget(target string) (name, version string) {
	name, version, _ = strings.Cut(target, "@")
	if _, err := releasename.ParseVersion(version); err != nil {
		return "", ""
	}
	return name, version
}
