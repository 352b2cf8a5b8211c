// Package releasename reads NAME@VERSION, and picks the release that it means.
package releasename

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

const (
	latest  = "latest"
	longest = 100 // bytes in a name or a version
)

// Split returns the two parts of NAME@VERSION, and false for text of another
// form, such as a path. The version is not checked.
func Split(text string) (name, spelling string, ok bool) {
	name, spelling, ok = strings.Cut(text, "@")
	return name, spelling, ok && IsName(name) && !strings.ContainsAny(spelling, `/\`)
}

// IsName reports whether text can name a series of snapshots.
func IsName(text string) bool {
	for i, c := range text {
		alphanumeric := c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		if !alphanumeric && (i == 0 || !strings.ContainsRune("_.-", c)) {
			return false
		}
	}
	return text != "" && len(text) <= longest
}

// Parse checks a name and an exact version.
func Parse(name, spelling string) (*version.Version, error) {
	if !IsName(name) {
		return nil, inputerr.At("", 0, "%.40q cannot name a snapshot", name).
			Try("Write NAME@VERSION, such as my-ops@1.2.0. A name starts with a letter or digit, and may also hold . _ and -.")
	}
	return ParseVersion(spelling)
}

// Pick returns the index of the version that a user's spelling means, or -1.
// The versions are in ascending order. X.Y means the highest X.Y.*, and latest
// the highest that is no pre-release.
func Pick(versions []string, spelling string) (int, error) {
	matches := func(v *version.Version) bool { return !isPreRelease(v) }
	if !strings.EqualFold(spelling, latest) {
		want, err := ParseVersion(spelling)
		if err != nil {
			return -1, err
		}
		matches = want.Equal
		given := strings.Count(spelling, ".") + 1
		// A series numbered 1, 2, 2.1 must be able to name its 2.
		exact := given > 2 || want.Prerelease()+want.Metadata() != "" || given == 1 && slices.Contains(versions, spelling)
		if !exact {
			matches = func(v *version.Version) bool { return slices.Equal(v.Segments64()[:given], want.Segments64()[:given]) }
		}
	}
	for i, candidate := range slices.Backward(versions) {
		if v, err := ParseVersion(candidate); err == nil && matches(v) {
			return i, nil
		}
	}
	return -1, nil
}

// Nearest words which of the ascending versions lie next to one they lack.
func Nearest(name string, versions []string, spelling string) string {
	above := len(versions)
	if _, err := ParseVersion(spelling); err == nil {
		above, _ = slices.BinarySearchFunc(versions, spelling, Compare)
	}
	near := versions[max(0, above-1):min(len(versions), above+1)]
	if len(near) == 2 {
		return fmt.Sprintf("The nearest are %s@%s and %s@%s.", name, near[0], name, near[1])
	}
	return fmt.Sprintf("The nearest is %s@%s.", name, near[0])
}
