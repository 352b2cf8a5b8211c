package report

import (
	"fmt"
	"strings"

	"github.com/opcompat/opcompat"
)

// releases writes the runs of known releases that load a model or do not, and
// the releases between them of which nothing is known.
func (b *labelled) releases(verdicts []opcompat.ReleaseVerdict) {
	runs := map[bool][]string{}
	for start, i := 0, 1; i <= len(verdicts); i++ {
		if i == len(verdicts) || verdicts[i].Loads() != verdicts[start].Loads() || unknownBetween(verdicts[i-1].Version, verdicts[i].Version) != "" {
			loads := verdicts[start].Loads()
			runs[loads], start = append(runs[loads], versionRange(verdicts[start].Version, verdicts[i-1].Version)), i
		}
	}
	if runs[true] == nil {
		b.line("Loads on", "no known release")
	} else {
		b.wrapped("Loads on", runs[true])
		b.wrapped("Not on", runs[false])
	}
	b.wrapped("Not known", unknownReleases(verdicts))

	var approximate []string
	for start, i := 0, 0; i < len(verdicts); i++ {
		if !verdicts[i].Approximate {
			start = i + 1
		} else if i+1 == len(verdicts) || !verdicts[i+1].Approximate {
			approximate = append(approximate, versionRange(verdicts[start].Version, verdicts[i].Version))
		}
	}
	if approximate != nil {
		b.line("Not certain", "%s (approximate op lists)", strings.Join(approximate, ", "))
	}
}

func versionRange(from, to string) string {
	if from == to {
		return from
	}
	return from + " to " + to
}

func unknownReleases(verdicts []opcompat.ReleaseVerdict) []string {
	var gaps []string
	for i := 1; i < len(verdicts); i++ {
		if gap := unknownBetween(verdicts[i-1].Version, verdicts[i].Version); gap != "" {
			gaps = append(gaps, gap)
		}
	}
	return append(gaps, "after "+verdicts[len(verdicts)-1].Version)
}

// unknownBetween returns the minor releases between two versions of one major
// release, such as "2.1 to 2.3", or "".
func unknownBetween(from, to string) string {
	var major, minor [2]int
	for i, version := range []string{from, to} {
		if _, err := fmt.Sscanf(version, "%d.%d", &major[i], &minor[i]); err != nil {
			return ""
		}
	}
	if major[0] != major[1] || minor[1]-minor[0] < 2 {
		return ""
	}
	return versionRange(fmt.Sprintf("%d.%d", major[0], minor[0]+1), fmt.Sprintf("%d.%d", major[0], minor[1]-1))
}
