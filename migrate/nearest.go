package migrate

import (
	"cmp"
	"slices"

	"github.com/opcompat/opcompat/graph"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// stuckNode is a node that lower refused.
type stuckNode struct {
	unit *unit
	site site
}

// noteStuck keeps the first few nodes of each op.
func (l *log) noteStuck(u *unit, at site) {
	const perOp = 4
	if op := at.scope.Node(at.id).Op; l.stuckOps[op] < perOp {
		l.stuckOps[op]++
		l.stuck = append(l.stuck, stuckNode{u, at})
	}
}

// promising returns the known releases that take the stuck nodes, the closest to
// the target first. Only those are worth a whole attempt, and for a large model
// only the first few.
func promising(model *graph.Model, target *registry.Registry, options Options, stuck []stuckNode) []*registry.Registry {
	nodes := 1
	for _, g := range model.Graphs {
		for _, body := range g.Bodies() {
			nodes += len(body.Nodes)
		}
	}
	few := max(4, 200_000/nodes)
	if target.Name == "" && !hasTensorFlow(target) { // The file of an op library is near no release.
		return nil
	}
	name := cmp.Or(target.Name, history.TensorFlow)
	releases := slices.DeleteFunc(slices.Clone(options.Known), func(k *registry.Registry) bool { return k.Name != name })
	var custom []*registry.Op
	if !slices.ContainsFunc(releases, func(r *registry.Registry) bool { return slices.Equal(r.Ops(), target.Ops()) }) {
		custom = slices.DeleteFunc(slices.Clone(target.Ops()), func(op *registry.Op) bool { return provenance.VersionsIn(op.Name, releases...) != nil })
	}
	var found []*registry.Registry
	for _, release := range byDistance(releases, target.Release) {
		if len(custom) > 0 {
			release = registry.New(release.Release, slices.Concat(release.Ops(), custom))
		}
		if consumes(release, model) && takes(release, stuck) {
			if found = append(found, release); len(found) == few {
				break
			}
		}
	}
	return found
}

func takes(release *registry.Registry, stuck []stuckNode) bool {
	var p *planner
	for i, s := range stuck {
		if i == 0 || s.unit != stuck[i-1].unit {
			p = newPlanner(s.unit, release)
		}
		if plan, err := p.planFor(s.site); err != nil || plan.refusal != "" || p.options.Strict && plan.caveats != nil {
			return false
		}
	}
	return true
}

// consumes reports whether the model's versions let a release load it.
func consumes(release *registry.Registry, model *graph.Model) bool {
	version := release.GraphDefVersion
	return version == 0 || !slices.ContainsFunc(model.Graphs, func(g *graph.Graph) bool {
		return g.MinConsumer > version || slices.Contains(g.BadConsumers, version)
	})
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
