package policies

import (
	"strings"
	"testing"
)

func TestBumpBetween(t *testing.T) {
	for step, want := range map[string]Bump{
		"1.9.0 1.10.0": Minor, "1.2.3 2.0.0": Major, "v1.2 1.2.1": Patch, "1.2.3 1.2.3.1": Patch,
		"1.2.3 1.2.3": None, "2.0.0 1.4.1": None, "1.0.0+a 1.0.0+b": None,
		"0.3.1 0.4.0": Major, "0.3.1 0.3.2": Minor, "0.0.1 0.0.2": Major, "0.9.0 1.0.0": Major,
		"1.4.0 2.0.0-rc1": Major, "2.0.0-rc1 2.0.0-rc2": Major, "2.0.0-rc1 2.0.0": Major,
		"1.4.0-rc1 1.4.0": Minor, "1.4.1-rc1 1.4.1": Patch, "0.4.0-rc1 0.4.0": Major, "2.0.0 2.0.0-rc1": None,
		"1.4.0 1.4.0.post1": Patch, "2.0.0.post1 2.0.1": Patch, "2.0.0rc2 2.0.0rc10": Major, "2.0.0.dev3 2.0.0a1": Major,
	} {
		from, to, _ := strings.Cut(step, " ")
		if got, err := bumpBetween(from, to); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", step, got, err, want)
		}
	}
	if _, err := bumpBetween("1.0", "next"); err == nil {
		t.Error("next passed for a version")
	}
}
