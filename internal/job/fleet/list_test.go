package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/job/fleet"
)

// run returns the reports of a run on the given models that reached only some.
func run(given string, shards int, reached string) (reports []fleet.Report) {
	list := fleet.NewList(strings.Fields(given), shards)
	for _, model := range strings.Fields(reached) {
		reports = append(reports, fleet.Report{File: "f", Entry: list.Entry(model), Command: "migrate", Target: "tf@2.4.4", Model: model, Passed: true})
	}
	return reports
}

func TestASummaryKnowsWhichReportsAreMissing(t *testing.T) {
	otherTarget := run("a b c", 0, "a b c")
	for i := range otherTarget {
		otherTarget[i].Target = "tf@2.9.3"
	}
	for name, c := range map[string]struct {
		runs    [][]fleet.Report
		missing int
		says    string
	}{
		"whole":                      {[][]fleet.Report{run("c a b", 0, "c a b")}, 0, ""},
		"a model listed twice":       {[][]fleet.Report{run("a ./a b", 0, "a ./a b")}, 0, ""},
		"killed":                     {[][]fleet.Report{run("c a b", 0, "c a")}, 1, "no report on 1 of 3 models that were given to migrate for tf@2.4.4"},
		"killed twice":               {[][]fleet.Report{run("a b c", 0, "a b"), run("a b c", 0, "a")}, 1, "The run did not end"},
		"run again":                  {[][]fleet.Report{run("a b c", 0, "a"), run("c b a", 0, "c b a")}, 0, ""},
		"run again on the rest":      {[][]fleet.Report{run("m/a m/b m/c", 0, "m/a"), run("m/b m/c", 0, "m/b m/c")}, 0, ""},
		"run again on others":        {[][]fleet.Report{run("a b c", 0, "a"), run("b z", 0, "b z")}, 2, "2 of 3"},
		"whole for another target":   {[][]fleet.Report{run("a b c", 0, "a b"), otherTarget}, 1, "tf@2.4.4"},
		"shards under two mounts":    {[][]fleet.Report{run("/x/a /x/d/b", 2, "/x/a"), run("/y/z/d/b /y/z/a", 2, "/y/z/d/b")}, 0, ""},
		"a shard left out":           {[][]fleet.Report{run("a b c d e", 3, "a d"), run("a b c d e", 3, "c")}, 2, "left out: 2/3."},
		"a shard twice, and no last": {[][]fleet.Report{run("a b", 2, "a"), run("a b", 2, "a")}, 1, "left out: 2/2."},
		"a shard split anew":         {[][]fleet.Report{run("a b c d", 2, "a c"), run("a b c d", 4, "b"), run("a b c d", 4, "d")}, 0, ""},
		"two folders alike":          {[][]fleet.Report{run("x/a x/b", 0, "x/a x/b"), run("y/a y/b", 0, "y/a y/b")}, 0, ""},
		"one of those killed":        {[][]fleet.Report{run("x/a x/b", 0, "x/a x/b"), run("y/a y/b", 0, "y/a")}, 1, "1 of 4"},
	} {
		reports := slices.Concat(c.runs...)
		if _, err := fleet.Summarize(reports, false); (err != nil) != (c.missing > 0) || !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%s: got %v", name, err)
		}
		if s, err := fleet.Summarize(reports, true); err != nil || s.Missing != c.missing || (s.TakesAll == nil) != (c.missing > 0) {
			t.Errorf("%s, as partial: got %+v, %v", name, s, err)
		}
	}
}
