package releasename

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/go-version"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// ParseVersion checks an exact version. What Python writes after a dot, as in
// 1.0.0.dev3, is read as if it followed a hyphen. The result's own order and
// Prerelease know nothing of Python's: use Compare and IsPreRelease.
func ParseVersion(spelling string) (*version.Version, error) {
	if len(spelling) <= longest {
		if v, err := version.NewVersion(spelling); err == nil {
			return v, nil
		}
		public, _, _ := strings.Cut(spelling, "+")
		suffix := strings.TrimLeft(public, "v0123456789.")
		if numbers, dotted := strings.CutSuffix(public, "."+suffix); dotted && suffix != "" && pythonSuffix().MatchString(suffix) {
			if v, err := version.NewVersion(numbers + "-" + spelling[len(numbers)+1:]); err == nil {
				return v, nil
			}
		}
	}
	return nil, inputerr.At("", 0, "%.40q is not a version", spelling).Try("Write it like 1.2.0, 1.2.0-rc1 or 1.2.0.post1.")
}

// pythonSuffix matches what may follow the numbers in PEP 440, but for a bare
// number: to semantic versioning, and so in stores, 1.0.0-1 comes before 1.0.0.
var pythonSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(alpha|a|beta|b|rc|c|preview|pre)[.-]?(\d*))?(?:[.-]?(post|rev|r)[.-]?(\d*))?(?:[.-]?(dev)[.-]?(\d*))?$`)
})

// stage is where a version stands among those with the same numbers.
type stage struct {
	// phase is "alpha", "beta", "rc", another word, or one of the two below.
	phase             string
	number, post, dev int64
}

const (
	devPhase   = ""     // 1.0.0.dev3, which comes before every other
	finalPhase = "\xff" // 1.0.0 and its post-releases
	noPost     = -1
	noDev      = math.MaxInt64
)

func stageOf(v *version.Version) stage {
	s, suffix := stage{phase: finalPhase, post: noPost, dev: noDev}, v.Prerelease()
	if suffix == "" {
		return s
	}
	m := pythonSuffix().FindStringSubmatch(strings.ToLower(suffix))
	if m == nil {
		// Any other suffix keeps the place that semantic versioning gives it.
		s.phase, _, _ = strings.Cut(suffix, ".")
		if s.number = math.MaxInt64; strings.Trim(s.phase, "0123456789") == "" {
			s.phase = " "
		}
		return s
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 63) // none is 0, and too many the largest
		return n
	}
	switch {
	case strings.HasPrefix(m[1], "a"):
		s.phase = "alpha"
	case strings.HasPrefix(m[1], "b"):
		s.phase = "beta"
	case m[1] != "":
		s.phase = "rc"
	case m[3] == "":
		s.phase = devPhase
	}
	if s.number = number(m[2]); m[3] != "" {
		s.post = number(m[4])
	}
	if m[5] != "" {
		s.dev = number(m[6])
	}
	return s
}

// Compare orders two versions that are known to be valid, as Python orders its
// packages: 1.0.0.dev3, 1.0.0rc2, 1.0.0rc10, 1.0.0, 1.0.0.post1.
func Compare(a, b string) int {
	return CompareParsed(version.Must(ParseVersion(a)), version.Must(ParseVersion(b)))
}

// CompareParsed is Compare for the results of ParseVersion.
func CompareParsed(a, b *version.Version) int {
	if order := slices.Compare(significant(a), significant(b)); order != 0 {
		return order
	}
	s, t := stageOf(a), stageOf(b)
	// Python takes rc1 and rc.1 for one version, but a store may hold both.
	return cmp.Or(strings.Compare(s.phase, t.phase), cmp.Compare(s.number, t.number), cmp.Compare(s.post, t.post), cmp.Compare(s.dev, t.dev), a.Compare(b))
}

func significant(v *version.Version) []int64 {
	numbers := v.Segments64()
	for len(numbers) > 0 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return numbers
}

// IsPreRelease reports whether a text is a version such as 1.0.0rc1 or
// 1.0.0.dev3. A post-release is not one.
func IsPreRelease(spelling string) bool {
	v, err := ParseVersion(spelling)
	return err == nil && isPreRelease(v)
}

func isPreRelease(v *version.Version) bool {
	s := stageOf(v)
	return s.phase != finalPhase || s.dev != noDev
}

// SameLine reports whether two texts are final versions X.Y.Z with one X.Y.
func SameLine(a, b string) bool {
	line, ok := lineOf(a)
	other, otherOK := lineOf(b)
	return ok && otherOK && line == other
}

func lineOf(spelling string) (line [2]int64, ok bool) {
	v, err := ParseVersion(spelling)
	if err != nil || isPreRelease(v) || v.Metadata() != "" || len(v.Segments64()) != 3 || strings.Count(spelling, ".") < 2 {
		return line, false
	}
	return [2]int64(v.Segments64()), true
}

// Skipped words the minor versions that lie between two versions of a series,
// such as "2.5 to 2.7", or returns "". Nothing tells where a major version ends,
// so only those at the start of the next one count.
func Skipped(older, newer string) string {
	a, errA := ParseVersion(older)
	b, errB := ParseVersion(newer)
	if errA != nil || errB != nil {
		return ""
	}
	from, to := a.Segments64(), b.Segments64()
	spell := func(major, minor int64) string {
		return strconv.FormatInt(major, 10) + "." + strconv.FormatInt(minor, 10)
	}
	first, last := spell(to[0], 0), spell(to[0], to[1]-1)
	switch {
	case from[0] == to[0] && to[1]-from[1] > 1:
		first = spell(to[0], from[1]+1)
	case to[0]-from[0] > 1:
		if first = strconv.FormatInt(from[0]+1, 10) + ".x"; to[1] == 0 {
			last = strconv.FormatInt(to[0]-1, 10) + ".x"
		}
	case from[0] >= to[0] || to[1] == 0:
		return ""
	}
	if first == last {
		return first
	}
	return first + " to " + last
}
