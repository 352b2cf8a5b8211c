package registry

import (
	"maps"
	"slices"
	"sync"
)

// Device is a type of device, as TensorFlow names it.
type Device string

// The devices about which opcompat makes claims.
const (
	CPU Device = "CPU"
	GPU Device = "GPU"
)

// anyDevice marks the kernels that serve a device where its own do not fit.
const anyDevice Device = "DEFAULT"

// labelAttr is the attr with which a node asks for a labelled kernel.
const labelAttr = "_kernel"

// Kernels is the kernels of a release. It is immutable, and a nil *Kernels
// knows nothing.
type Kernels struct {
	// byOp also has the ops that are known to have no kernel.
	byOp map[string][]*Kernel
	// borrowed marks the ops in byOp that belong to another registry, and may
	// have more kernels there.
	borrowed map[string]bool
	gpu      bool
}

// NewKernels returns the kernels of the ops that are the keys of byOp, and keeps
// the map. Unless gpu is set, nothing is claimed about GPUs.
func NewKernels(byOp map[string][]*Kernel, gpu bool) *Kernels { return &Kernels{byOp: byOp, gpu: gpu} }

// lazyKernels stands behind a pointer, so that copies of a Release share one load.
type lazyKernels struct{ load func() *Kernels }

// Kernels returns the release's kernels, or nil if they are not known. They are
// loaded on the first call.
func (r Release) Kernels() *Kernels {
	if r.kernels == nil {
		return nil
	}
	return r.kernels.load()
}

// HasKernels reports whether the release's kernels are known, without loading them.
func (r Release) HasKernels() bool { return r.kernels != nil }

// WithKernels returns the release with the kernels that load gives. It is
// called once at most, when they are asked for. A nil load means not known.
func (r Release) WithKernels(load func() *Kernels) Release {
	if r.kernels = nil; load != nil {
		r.kernels = &lazyKernels{sync.OnceValue(load)}
	} else if r.KernelsAreSource() {
		source := *r.Source
		source.Kernels, r.Source = false, &source
	}
	return r
}

// WithKernelsOf returns the release with the kernels of a library laid over its
// own, as loading that library would. If either's are not known, it returns r.
func (r Release) WithKernelsOf(library Release) Release {
	if !r.HasKernels() || !library.HasKernels() {
		return r
	}
	return r.WithKernels(func() *Kernels {
		base, over := r.Kernels(), library.Kernels()
		if base == nil || over == nil {
			return base
		}
		both := &Kernels{byOp: maps.Clone(base.byOp), borrowed: maps.Clone(base.borrowed), gpu: base.gpu && over.gpu}
		for op, kernels := range over.byOp {
			if own, ok := both.byOp[op]; !over.borrowed[op] {
				both.byOp[op] = kernels
				delete(both.borrowed, op)
			} else if ok {
				both.byOp[op] = slices.Concat(own, kernels)
			}
		}
		return both
	})
}

// Knows reports whether the kernels of a device are known. Those of a GPU are
// not in a build for CPUs alone.
func (k *Kernels) Knows(d Device) bool { return k != nil && (d == CPU || d == GPU && k.gpu) }

// Covers reports whether the kernels decide if an op runs. They do not for an op
// from elsewhere, such as a function, nor for one that needs no kernel.
func (k *Kernels) Covers(op string) bool {
	// TensorFlow replaces this one op by others before it places a graph.
	if k == nil || op == "AccumulateNV2" {
		return false
	}
	_, listed := k.byOp[op]
	return listed && !k.borrowed[op]
}

// Borrowed returns the sorted names of the ops that have kernels here, and are
// defined elsewhere.
func (k *Kernels) Borrowed() []string {
	if k == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(k.borrowed))
}

// Of returns an op's kernels for all devices. They must not be modified.
func (k *Kernels) Of(op string) []*Kernel {
	if k == nil {
		return nil
	}
	return k.byOp[op]
}

// Runs reports whether TensorFlow finds a kernel on a device for a node with
// these attrs, once defaults are filled in. A placeholder ($T) fits any kernel,
// and a kernel that is not certain is taken to be there.
// The answer means something only where Knows and Covers both hold.
func (k *Kernels) Runs(op *Op, attrs NodeAttrs, d Device) bool {
	label, anyLabel := attrs.Get(labelAttr).Text(), attrs.Get(labelAttr).Placeholder() != ""
	node, kernels := placedNode{op: op, attrs: attrs}, k.Of(op.Name)
	for _, device := range [...]Device{d, anyDevice} {
		var best *Kernel
		tied := false
		for _, kernel := range kernels {
			if kernel.Device != device || kernel.Label != label && !anyLabel {
				continue
			}
			switch fit := node.fit(kernel); {
			case fit == fitsNot:
			case fit == mayFit || anyLabel:
				return true
			case best == nil || kernel.Priority > best.Priority:
				best, tied = kernel, false
			case kernel.Priority == best.Priority:
				tied = true
			}
		}
		if best != nil {
			// TensorFlow will not choose between equals, and some releases register
			// a kernel twice: Less of bfloat16 fails in 1.14 for that reason.
			return !tied
		}
	}
	return false
}

// DataTypes returns, in ascending order, the dtypes that a node could have for
// a type attr and run on a device, with its other attrs as they are. It returns
// none if a kernel takes every dtype.
func (k *Kernels) DataTypes(op *Op, attrs NodeAttrs, attr string, d Device) []DataType {
	var found []DataType
	changed := append(NodeAttrs{{Name: attr}}, attrs...)
	for _, kernel := range k.Of(op.Name) {
		for _, c := range kernel.Constraints {
			if c.Attr != attr {
				continue
			}
			for _, v := range c.Allowed.Elements() {
				if changed[0].Value = v; v.Type() == TypeAttr && !slices.Contains(found, v.DataType()) && k.Runs(op, changed, d) {
					found = append(found, v.DataType())
				}
			}
		}
	}
	slices.Sort(found)
	return found
}
