package behaviour

import (
	"slices"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// Route is where a model comes from, and where it is to run.
type Route struct {
	Source releasename.Lines
	Target releasename.Line
	// Device is the machine, or "" for any.
	Device registry.Device
	// Accepted lists the differences that the user takes as they are.
	Accepted finding.Acceptance
	// MayBeHome says that the producer is the target's own, so that the model
	// may have been made there, or already been migrated.
	MayBeHome bool

	untested string
}

// RouteOf returns the route of a graph with a producer to a target.
func RouteOf(source *provenance.Source, producer int, target registry.Release, device registry.Device, accepted finding.Acceptance) Route {
	r := Route{Source: source.Lines(), Target: provenance.LineOf(target), Device: device, Accepted: accepted}
	r.untested = untested(r, source.Stated(), producer, target)
	r.MayBeHome = producer != 0 && producer == target.GraphDefVersion && slices.Contains(r.Source, r.Target)
	return r
}

// Crossing reports whether some, and whether all, of the possible sources are
// on the other side from the target.
func (b *Behaviour) Crossing(r Route) (some, all bool) {
	side, count := b.SideOf(r.Target), 0
	for _, line := range r.Source {
		if b.SideOf(line) != side {
			count++
		}
	}
	return count > 0, count == len(r.Source)
}

// Concerns reports whether any node can be affected on a route. It costs less
// than asking a node.
func (b *Behaviour) Concerns(r Route) bool {
	if b.OneDNN {
		return b.concernsWithOneDNN(r)
	}
	if b.Fails == "" {
		some, _ := b.Crossing(r)
		return some
	}
	return b.SideOf(r.Target) == b.Fails && (b.Device == "" || r.Device != registry.GPU)
}
