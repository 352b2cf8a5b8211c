package report

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/job/registries"
)

// addBehaviours adds, as information, what the ops of two built-in releases do
// differently. It returns how many behaviours that is.
func (f *Findings) addBehaviours(result *registries.CheckResult) int {
	changes := registries.DiffBehaviours(result.Old, result.New)
	for _, b := range changes {
		f.Rules = append(f.Rules, Explanation{
			ID: b.ID, Command: "check", Summary: "An op behaves differently under the same signature.",
			Why: fmt.Sprintf("In %s: %s In %s: %s", result.Old.Release, b.Old, result.New.Release, b.New),
		})
		item := Finding{Level: LevelInfo, Rule: b.ID, Behaviour: true, Message: "behaviour changed. Before: " + b.Old + " Now: " + b.New}
		if b.Inputs != "" {
			item.Effect = "Inputs that differ: " + b.Inputs
		}
		for _, item.Op = range b.Ops {
			f.Items = append(f.Items, item)
		}
	}
	return len(changes)
}
