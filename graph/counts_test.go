package graph

import (
	"strings"
	"testing"
)

// A model at the real limits takes gigabytes, so this lowers them.
func TestCountsAreLimited(t *testing.T) {
	for what, want := range map[counted]string{nodes: "limit of 2 nodes", inputs: "limit of 2 inputs"} {
		usual := maxCounts[what].limit
		maxCounts[what].limit = 2
		_, atLimit := Read("m", strings.NewReader(strings.Repeat(`node { name: "a" input: "a" }`, 2)))
		_, past := Read("m", strings.NewReader(strings.Repeat(`node { name: "a" input: "a" }`, 3)))
		maxCounts[what].limit = usual
		if atLimit != nil || past == nil || !strings.Contains(past.Error(), want) {
			t.Errorf("got %v and %v, want no error and %q", atLimit, past, want)
		}
	}
}
