package policies

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/base/releasename"
)

// Bump is the size of a step between two versions. A larger step compares greater.
type Bump int

// The bumps of semantic versioning.
const (
	None Bump = iota
	Patch
	Minor
	Major
)

func (b Bump) String() string { return [...]string{"none", "patch", "minor", "major"}[b] }

// MarshalText writes the bump's name.
func (b Bump) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// bumpBetween returns what a step from one version to another may change. A
// step down may change nothing.
//
// Leading zeros move every place up by one, as in Cargo and npm: 0.3 to 0.4 is
// major, and 0.3.1 to 0.3.2 is minor. A pre-release promises nothing beyond the
// release before it, so from 2.0.0-rc1 the step is still major.
func bumpBetween(oldVersion, newVersion string) (Bump, error) {
	from, err := releasename.ParseVersion(oldVersion)
	if err != nil {
		return None, fmt.Errorf("the old version: %w", err)
	}
	to, err := releasename.ParseVersion(newVersion)
	if err != nil {
		return None, fmt.Errorf("the new version: %w", err)
	}
	if releasename.CompareParsed(to, from) <= 0 {
		return None, nil
	}
	a, b := from.Segments64(), to.Segments64()
	zeros, place := 0, 0
	for zeros < 2 && a[zeros] == 0 {
		zeros++
	}
	for place < 3 && a[place] == b[place] {
		place++
	}
	if releasename.IsPreRelease(oldVersion) {
		lastRaised := 2
		for lastRaised > 0 && a[lastRaised] == 0 {
			lastRaised--
		}
		place = min(place, lastRaised)
	}
	return max(Patch, Major-Bump(max(0, place-zeros))), nil
}
