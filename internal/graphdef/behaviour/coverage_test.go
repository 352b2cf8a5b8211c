package behaviour_test

import (
	"slices"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
)

// A built-in release counts as tested, so one that ran no witness would pass for
// one in which nothing changed. The sweep cannot run those before 1.3.
func TestEveryWitnessRanInEveryBuiltInRelease(t *testing.T) {
	for _, r := range history.Releases() {
		line, _ := releasename.ParseLine(r.Version)
		if line < releasename.NewLine(1, 3) {
			continue
		}
		var missing []string
		for _, b := range behaviour.All() {
			if !slices.ContainsFunc(b.Witnessed().Outcomes, func(o behaviour.Outcome) bool {
				first, _ := releasename.ParseLine(o.First)
				last, _ := releasename.ParseLine(o.Last)
				return first <= line && line <= last
			}) {
				missing = append(missing, b.Witness)
			}
		}
		if missing != nil {
			t.Errorf("%d witnesses, such as %s, were not run in %s. Run scripts/add_release.py", len(missing), missing[0], r)
		}
	}
}
