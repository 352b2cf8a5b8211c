package behaviour

import (
	"cmp"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// Placement is what one machine makes of the device that a node asks for.
type Placement struct {
	// Gap is NeedsGPU, where no machine is named, for anything but the local CPU.
	Gap Gap
	// Lacks is the type of a device, in upper case, or else a part such as "job:ps".
	Lacks string
	// Kept is the parts of the request that the machine meets.
	Kept string
}

// Place judges a node's device for a machine, which is "" for any. A machine is
// one process with one CPU device, so it is no part of a cluster.
func Place(device string, machine registry.Device) Placement {
	var p Placement
	var cluster string
	for part := range strings.SplitSeq(device, "/") {
		kind, index, _ := strings.Cut(strings.ToUpper(strings.TrimPrefix(part, "device:")), ":")
		first := slices.Contains([]string{"", "0", "*"}, index)
		switch {
		case part == "":
		case kind == "JOB" || kind == "REPLICA" || kind == "TASK":
			if first && kind != "JOB" || index == "*" || part == "job:localhost" {
				p.Kept += "/" + part
			} else {
				cluster = cmp.Or(cluster, part)
			}
		case kind == string(registry.CPU) && !first:
			p.Lacks = kind + ":" + index
		case kind == "*" || kind == string(registry.CPU) || kind == string(machine):
			p.Kept += "/" + part
		default:
			p.Lacks = kind
		}
	}
	if p.Lacks = cmp.Or(p.Lacks, cluster); p.Lacks != "" && machine == "" {
		p.Gap = NeedsGPU
	} else if p.Lacks != "" {
		p.Gap = NoKernel
	}
	return p
}

// Asks words what the node is placed on: "a GPU", or "job:ps".
func (p Placement) Asks() string {
	if strings.Contains(p.Lacks, ":") {
		return p.Lacks
	}
	return "a " + p.Lacks
}
