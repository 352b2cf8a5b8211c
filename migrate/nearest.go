package migrate

import (
	"cmp"
	"context"
	"slices"

	"github.com/opcompat/opcompat/registry"
)

// nearest returns the known release closest to the target to which the model
// can be migrated, or nil. Only the blocking nodes are tried on each release,
// and the whole model on one that takes those.
func (r *run) nearest(ctx context.Context) (*registry.Release, error) {
	name := cmp.Or(r.target.Name, "tf")
	releases := slices.DeleteFunc(slices.Clone(r.options.Known), func(k *registry.Registry) bool { return k.Name != name })
	custom := slices.DeleteFunc(slices.Clone(r.target.Ops()), func(op *registry.Op) bool { return len(versionsOf(op.Name, releases)) > 0 })
	options := r.options
	options.Changes = false

	for n := range r.blocked {
		if len(r.rules[n.Op]) == 0 && r.target.Op(n.Op) == nil && len(versionsOf(n.Op, releases)) == 0 {
			return nil, nil // No release has this op.
		}
	}
	const maxFullAttempts = 4
	fullAttempts := 0
	for _, release := range byDistance(releases, r.target.Release) {
		target := registry.New(release.Release, slices.Concat(release.Ops(), custom))
		trial := newRun(r.model, target, options)
		trial.only = r.blocked
		if ok, _ := trial.attempt(ctx); !ok || !consumes(trial) {
			continue
		}
		full := newRun(r.model, target, options)
		if ok, _ := full.attempt(ctx); ok {
			full.swap()
			return &release.Release, nil
		}
		if fullAttempts++; fullAttempts == maxFullAttempts {
			break
		}
	}
	return nil, ctx.Err()
}

// consumes reports whether the model's versions let the run's target load it.
func consumes(r *run) bool {
	version := r.target.GraphDefVersion
	for _, g := range r.model.Graphs {
		if version != 0 && (g.MinConsumer > version || slices.Contains(g.BadConsumers, version)) {
			return false
		}
	}
	return true
}

// byDistance orders the other releases outwards from the target, a newer one
// before an older. A target that is none of them counts as the oldest.
func byDistance(releases []*registry.Registry, target registry.Release) []*registry.Registry {
	at := slices.IndexFunc(releases, func(k *registry.Registry) bool { return k.Version == target.Version })
	var ordered []*registry.Registry
	for distance := 1; distance <= len(releases); distance++ {
		for _, i := range []int{at + distance, at - distance} {
			if i >= 0 && i < len(releases) {
				ordered = append(ordered, releases[i])
			}
		}
	}
	return ordered
}
