package behaviour

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// Gap is what a machine lacks to run a node.
type Gap int

// The gaps.
const (
	NoGap Gap = iota
	// NeedsGPU, or a TPU, is found only where no device was chosen.
	NeedsGPU
	NoKernel
)

// KernelGap returns what a release lacks to run a node on a machine, which is ""
// for any. Nothing is claimed about kernels that are not known.
func KernelGap(release registry.Release, op *registry.Op, attrs registry.NodeAttrs, device registry.Device) Gap {
	k := release.Kernels()
	switch op = executed(op); {
	case !k.Covers(op.Name) || k.Runs(op, attrs, registry.CPU):
		return NoGap
	case device == registry.CPU:
		return NoKernel
	case forAccelerator(op.Name, attrs) && device == "":
		return NeedsGPU
	case k.Knows(registry.GPU) && !k.Runs(op, attrs, registry.GPU):
		return NoKernel
	case device == registry.GPU:
		return NoGap
	}
	return NeedsGPU
}

// executed returns the op whose kernels decide whether a node runs. TensorFlow
// replaces AccumulateNV2 by a variable and its updates before it places a graph.
func executed(op *registry.Op) *registry.Op {
	if op.Name == "AccumulateNV2" {
		return &registry.Op{Name: "AssignAdd", Attrs: op.Attrs}
	}
	return op
}

// forAccelerator reports whether a node is meant for a TPU or for XLA, about
// which a list of kernels says nothing.
func forAccelerator(op string, attrs registry.NodeAttrs) bool {
	return attrs.Get("_tpu_replicate").IsSet() || attrs.Get("_xla_compile_id").IsSet() || slices.ContainsFunc(
		[]string{"TPU", "Xla", "Infeed", "Outfeed", "Mlir", "CrossReplicaSum", "AllToAll", "CollectivePermute"},
		func(part string) bool { return strings.Contains(op, part) })
}

// KernelMessage describes a gap, and returns the dtypes or label that it is about.
func KernelMessage(release registry.Release, op *registry.Op, attrs registry.NodeAttrs, device registry.Device, gap Gap) (subject, message string) {
	k, kind, name := release.Kernels(), "kernel", op.Name
	op = executed(op)
	if gap == NeedsGPU || device == registry.CPU {
		kind = "CPU kernel"
	}
	var given []string
	for _, a := range op.Attrs {
		constrains := func(kernel *registry.Kernel) bool {
			return slices.ContainsFunc(kernel.Constraints, func(c registry.Constraint) bool { return c.Attr == a.Name })
		}
		if slices.ContainsFunc(k.Of(op.Name), constrains) {
			given = append(given, fmt.Sprintf("%s=%s", a.Name, op.AttrValue(attrs, a.Name)))
		}
	}
	if label := attrs.Get("_kernel"); label.Text() != "" {
		given = append(given, "label "+label.String())
	}
	message = fmt.Sprintf("%s has no %s in %s", name, kind, release)
	if subject = strings.Join(given, ", "); subject != "" {
		message += " for " + subject
	}
	switch {
	case forAccelerator(op.Name, attrs) && !k.Runs(op, attrs, registry.GPU):
		message += ", so it needs a TPU or XLA"
	case gap == NeedsGPU && !k.Knows(registry.GPU):
		message += ", and its GPU kernels are not known"
	case k.Knows(registry.GPU) && k.Runs(op, attrs, registry.GPU):
		message += ", so it needs a GPU"
	}
	return subject, message
}
