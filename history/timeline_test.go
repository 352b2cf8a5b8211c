package history_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/registry"
)

// These are fields of the op A.
const (
	absent     = "absent"
	float      = `attr { name: "T" type: "type" allowed_values { list { type: DT_FLOAT } } } `
	floatHalf  = `attr { name: "T" type: "type" allowed_values { list { type: [DT_FLOAT, DT_HALF] } } } `
	halfFloat  = `attr { name: "T" type: "type" allowed_values { list { type: [DT_HALF, DT_FLOAT] } } } `
	anyType    = `attr { name: "T" type: "type" } `
	axis       = `attr { name: "axis" type: "int" default_value { i: 0 } } `
	deprecated = `deprecation { version: 9 } `
)

// series returns releases 1, 2 and so on. A leading ~ makes one approximate.
func series(versions ...string) []*registry.Registry {
	var releases []*registry.Registry
	for i, fields := range versions {
		fields, approximate := strings.CutPrefix(fields, "~")
		text := `op { name: "Other" }`
		if fields != absent {
			text += `op { name: "A" ` + fields + `}`
		}
		releases = append(releases, registry.New(registry.Release{Name: "lib", Version: fmt.Sprint(i + 1), Approximate: approximate}, parse(text).Ops()))
	}
	return releases
}

func describe(timeline history.Timeline) (lines []string) {
	for _, event := range timeline.Events {
		line := fmt.Sprintf("%s %s", event.Release.Version, event.Kind)
		for _, c := range event.Changes {
			line += fmt.Sprintf(", %s %s", c.Class, c.Rule)
		}
		for _, release := range event.NotKnownIn {
			line += " ?" + release.Version
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTimelines(t *testing.T) {
	for name, c := range map[string]struct{ versions, want []string }{
		"a whole life": {
			[]string{absent, float, float, floatHalf, halfFloat, halfFloat + `summary: "S."`, float + `summary: "S."` + deprecated, absent, absent},
			[]string{"2 added", "4 changed, compatible attr-values-added", "5 changed, reordering attr-values-reordered",
				"6 changed, documentation docs-changed", "7 changed, breaking attr-values-removed, deprecation op-deprecated", "8 removed, breaking op-removed"},
		},
		"a return is compared with what left": {
			[]string{floatHalf, absent, float},
			[]string{"1 added", "2 removed, breaking op-removed", "3 added, breaking attr-values-removed"},
		},
		"an approximate release removes nothing": {[]string{float, "~" + absent, float}, []string{"1 added"}},
		"nor does the last":                      {[]string{float, "~" + absent, "~" + absent}, []string{"1 added", "2 not known"}},
		"the next exact one does": {
			[]string{absent, "~" + absent, float, "~" + absent, absent, "~" + absent},
			[]string{"3 added ?2", "5 removed, breaking op-removed ?4"},
		},
		"an attr that comes back was never gone": {
			[]string{float + axis, "~" + float, "~" + floatHalf, floatHalf + axis},
			[]string{"1 added", "2 changed, not known attr-removed", "3 changed, compatible attr-values-added"},
		},
		"one that does not is a break": {
			[]string{float + axis, "~" + float, float, float},
			[]string{"1 added", "2 changed, not known attr-removed", "3 changed, breaking attr-removed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			releases := series(c.versions...)
			for _, timeline := range []history.Timeline{history.Trace("A", releases), history.Timelines(releases)[0]} {
				if diff := cmp.Diff(c.want, describe(timeline)); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestTallies(t *testing.T) {
	releases := series(floatHalf, float+deprecated, absent)
	want := [][4]int{{2, 0, 0, 0}, {0, 1, 1, 1}, {0, 0, 1, 0}}
	for i, tally := range history.Tallies(history.Timelines(releases), releases) {
		w := want[i]
		if !maps.Equal(tally.Counts, map[history.Mark]int{history.MarkAdded: w[0], history.MarkChanged: w[1], history.MarkBroken: w[2], history.MarkDeprecated: w[3]}) {
			t.Errorf("%s: got %v, want %v", tally.Release, tally.Counts, w)
		}
	}
}

func TestSince(t *testing.T) {
	releases := series(float, "~"+float, floatHalf+axis, "~"+floatHalf, anyType+axis, float, float+axis)
	for part, want := range map[string]string{
		"axis":    "attr axis: 1 <3 5> 6; attr axis: 6 <7 7> -; ",
		"DT_HALF": "half for attr T: 1 <3 5> 6; ",
		"T":       "attr T: - <1 7> -; ",
		"never":   "",
	} {
		version := func(r *registry.Release) string {
			if r == nil {
				return "-"
			}
			return r.Version
		}
		got := ""
		for _, s := range history.Since("A", part, releases) {
			got += fmt.Sprintf("%s: %s <%s %s> %s; ", s.Part, version(s.Before), s.First.Version, s.Last.Version, version(s.After))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", part, got, want)
		}
	}
}
