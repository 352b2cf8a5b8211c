package registries

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// BehaviourChange is something that some ops do differently in two releases,
// though neither their signatures nor their lists of kernels show it.
type BehaviourChange struct {
	// ID is the name under which validate, migrate and explain know it.
	ID string `json:"id"`
	// Ops are those concerned that both releases have.
	Ops []string `json:"ops"`
	// Old and New are sentences on what each release does.
	Old string `json:"old"`
	New string `json:"new"`
	// Inputs describes the data on which they differ, or is "" if they do on any.
	Inputs string `json:"inputs,omitempty"`
}

// DiffBehaviours returns the known changes of behaviour between two built-in
// releases, and none for other registries. They are information: a policy
// does not judge them, since only a model shows whether one matters.
func DiffBehaviours(before, after *registry.Registry) []BehaviourChange {
	if !before.BuiltIn || !after.BuiltIn {
		return nil
	}
	var changes []BehaviourChange
	from, to := provenance.LineOf(before.Release), provenance.LineOf(after.Release)
	for _, b := range behaviour.All() {
		if was, now := b.SideOf(from), b.SideOf(to); was != now {
			ops := slices.DeleteFunc(slices.Clone(b.Ops), func(op string) bool { return before.Op(op) == nil || after.Op(op) == nil })
			if len(ops) > 0 {
				changes = append(changes, BehaviourChange{b.ID, ops, b.Text(was), b.Text(now), b.Inputs})
			}
		}
	}
	return changes
}
