package migrate

import (
	"fmt"

	"github.com/opcompat/opcompat/internal/base/finding"
	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

var clearPlacement = &Rule{ID: "clear-placement",
	Doc: "Clears a node's placement on a device that the machine named with --device lacks, or on a job or task of a cluster."}

// clearPlacements lets TensorFlow choose for each node that asks for a device
// which the machine lacks. Where no machine is named, the request is a caveat.
func clearPlacements(u *unit) error {
	running := u.running()
	for _, s := range u.view.Scopes() {
		for id, n := range s.Body.Nodes {
			if n.Device == "" || !running[s] {
				continue
			}
			switch p := behaviour.Place(n.Device, u.options.Device); p.Gap {
			case behaviour.NoKernel:
				u.log.edit(s, ir.ID(id), clearPlacement, func(n *ir.Node) { n.Device = p.Kept })
			case behaviour.NeedsGPU:
				message := fmt.Sprintf("it is placed on %s, and fails in a Session without one unless placement is soft; --device cpu clears that", p.Asks())
				u.log.caveat(s, n, caveat{id: placedCaveat, message: message, kind: finding.MayFail})
			}
		}
	}
	return nil
}
