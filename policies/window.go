package policies

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// window rules on a removed op that would otherwise have this severity.
func (j *judge) window(op string, usual Severity) Ruling {
	n := deprecatedFor(op, j.Releases)
	reason := fmt.Sprintf("It was deprecated for %s, and the policy asks for %d.", words.Count(n, "release"), j.deprecationWindow)
	switch {
	case n < j.deprecationWindow:
		return Ruling{Severity: Error, Reason: reason}
	case usual == Info:
		return Ruling{Severity: Info}
	}
	return Ruling{Severity: Waived, Reason: reason}
}

// deprecatedFor counts the releases in a row that deprecate an op, back from
// the last one that has it. Pre-releases give users no notice and do not count.
func deprecatedFor(name string, releases []*registry.Registry) int {
	count, found := 0, false
	for _, release := range slices.Backward(releases) {
		op := release.Op(name)
		if op == nil && (!found || release.Approximate) {
			continue
		}
		if found = true; op == nil || op.Deprecation == nil {
			break
		}
		if !releasename.IsPreRelease(release.Version) {
			count++
		}
	}
	return count
}
