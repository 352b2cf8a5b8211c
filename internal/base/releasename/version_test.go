package releasename

import (
	"cmp"
	"strings"
	"testing"
)

func TestVersionsOrderAsInPython(t *testing.T) {
	for _, ascending := range []string{
		// The example in PEP 440, without its local versions.
		"1.dev0 1.0.dev456 1.0a1 1.0a2.dev456 1.0a12.dev456 1.0a12 1.0b1.dev456 1.0b2 1.0b2.post345.dev456 1.0b2.post345 " +
			"1.0rc1.dev456 1.0rc1 1.0 1.0.post456.dev34 1.0.post456 1.0.15 1.1.dev1",
		"1.0.0.dev3 1.0.0.dev10 1.0.0-rc2 1.0.0.RC3 1.0.0rc10 v1.0.0 1.0.0.post1 1.0.0.post10+cpu 1.0.0.1",
		// The example in semantic versioning, and more that Python does not have.
		"1.0.0-2 1.0.0-10 1.0.0-SNAPSHOT 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-nightly 1.0.0-rc.1 1.0.0",
		"1.0.0-rc.1 1.0.0-rc1",
	} {
		versions := strings.Fields(ascending)
		for i, a := range versions {
			for j, b := range versions {
				if got := Compare(a, b); got != cmp.Compare(i, j) {
					t.Errorf("%s against %s: got %d", a, b, got)
				}
			}
		}
	}
	for _, bad := range []string{"1.0.", "1.0.pbtxt", ".dev1", "1.0..dev1", "1.0.dev1.x"} {
		if _, err := ParseVersion(bad); err == nil {
			t.Errorf("%s passes for a version", bad)
		}
	}
}

func TestPickKnowsPostReleases(t *testing.T) {
	versions := strings.Fields("1.0.0rc2 1.0.0rc10 1.0.0 1.0.0.post1 1.0.0.post2.dev1 1.1.0.dev3")
	for spelling, want := range map[string]int{"latest": 3, "1.0.0": 2, "1.0.0-rc2": 0, "1.0.0.post1": 3, "1.1": 5, "1.1.dev3": 5, "1.0.0.post3": -1} {
		if got, err := Pick(versions, spelling); got != want || err != nil {
			t.Errorf("%s: got %d, %v", spelling, got, err)
		}
	}
}

func TestSkipped(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"1.2.0", "1.3.1"}: "", {"1.2.0", "1.2.9"}: "", {"1.15.5", "2.0.4"}: "", {"1.2.0", "1.4.0"}: "1.3", {"2.4.3", "2.8.0"}: "2.5 to 2.7",
		{"1.14.0", "2.4.3"}: "2.0 to 2.3", {"1.0", "3.0"}: "2.x", {"1.0", "3.2"}: "2.x to 3.1", {"", ""}: "",
	} {
		if got := Skipped(pair[0], pair[1]); got != want {
			t.Errorf("%v: got %q, want %q", pair, got, want)
		}
	}
}
