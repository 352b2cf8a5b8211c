package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

const (
	kernelRemovedID RuleID = "kernel-removed"
	kernelAddedID   RuleID = "kernel-added"
)

const (
	ofTypeT        = `input_arg { name: "x" type_attr: "T" } attr { name: "T" type: "type" }`
	floatKernel    = `device_type: "CPU" constraint { name: "T" allowed_values { list { type: DT_FLOAT } } }`
	twoKernels     = floatKernel + "\n" + `device_type: "CPU" constraint { name: "T" allowed_values { list { type: DT_HALF } } }`
	whereKnownNote = " The rule runs only where both sides know their kernels for the device, as built-in releases and C++ source do."
)

var kernelRules = []Rule{{
	ID:      kernelRemovedID,
	Breaks:  Backward,
	Summary: "A node that both signatures accept has lost its kernel on a device.",
	Why: `The graph still loads, and then fails with "No OpKernel was registered". A node that has lost only its GPU kernel ` +
		"fails if it is pinned there, and else moves to the CPU. TensorFlow's checker misses this." + whereKnownNote,
	Avoid:   "Keep registering the kernel for every dtype, device and label that a release has had.",
	Example: Example{Old: ofTypeT, New: ofTypeT, OldKernels: twoKernels, NewKernels: floatKernel},
}, {
	ID:      kernelAddedID,
	Breaks:  Forward,
	Summary: "A node that both signatures accept has gained a kernel on a device.",
	Why:     "Graphs that rely on it load on the old release, and do not run on that device." + whereKnownNote,
	Avoid:   upgradeHint,
	Example: Example{Old: ofTypeT, New: ofTypeT, OldKernels: floatKernel, NewKernels: twoKernels},
}}

// The Values of a change to kernels are terms such as "T=half", or one of these.
const (
	everyNode = "all"
	untold    = "too many to compare"
)

// ComparesKernels reports whether both registries know their kernels. C++ that
// registers none has lost them all, if the other side is C++ too. Beside a dump it
// more likely has them in another folder.
func ComparesKernels(a, b *registry.Registry) bool {
	return a.HasKernels() && b.HasKernels() || a.KernelsAreSource() && b.KernelsAreSource() && (a.HasKernels() || b.HasKernels())
}

// DiffKernels returns the kernels that an op has gained and lost. The Subject of
// a change is its device. It returns none unless both registries have the op and
// know its kernels. Diff includes them.
func DiffKernels(before, after *registry.Registry, op string) []Change {
	if !ComparesKernels(before, after) {
		return nil
	}
	was, now := newKernelSide(before, op), newKernelSide(after, op)
	if was.op == nil || now.op == nil || !was.kernels.Covers(op) || !now.kernels.Covers(op) {
		return nil
	}
	same := slices.EqualFunc(was.list, now.list, (*registry.Kernel).Equal) && sameAttrs(was.op, now.op)
	var changes []Change
	for _, d := range [...]registry.Device{registry.CPU, registry.GPU} {
		if same || !was.kernels.Knows(d) || !now.kernels.Knows(d) {
			continue
		}
		lost, gained := kernelGaps(was, now, d)
		for _, gap := range lost {
			changes = append(changes, kernelRemoved(now.op, d, gap))
		}
		for _, gap := range gained {
			changes = append(changes, kernelAdded(now.op, d, gap))
		}
	}
	return changes
}

// sameAttrs reports whether one list of kernels would serve both ops alike.
func sameAttrs(a, b *registry.Op) bool {
	return a == b || slices.EqualFunc(a.Attrs, b.Attrs, func(x, y registry.Attr) bool { return x.Name == y.Name })
}

func kernelRemoved(op *registry.Op, d registry.Device, gap kernelGap) Change {
	c := gap.change(op, d, "lost", "no longer runs", fmt.Sprintf("Graphs with %s load, and fail to run it on a %s.", exampleNode(op, gap.terms), d))
	c.Rule, c.Breaks = kernelRemovedID, Backward
	return c
}

func kernelAdded(op *registry.Op, d registry.Device, gap kernelGap) Change {
	c := gap.change(op, d, "gained", "now runs", fmt.Sprintf("The old release cannot run %s on a %s.", exampleNode(op, gap.terms), d))
	c.Rule, c.Breaks = kernelAddedID, Forward
	return c
}

func (g kernelGap) change(op *registry.Op, d registry.Device, verb, runs, effect string) Change {
	c := Change{Op: op.Name, Subject: string(d), Values: slices.Clone(g.terms), Effect: effect, Location: Location{Line: op.Line}}
	if g.doubtful {
		verb, c.Effect = "may have "+verb, "Some types in the C++ could not be read. Supply them with --cc-define, or with cc.define in opcompat.yaml."
	}
	switch {
	case g.terms[0] == untold:
		c.Message = fmt.Sprintf("op may have %s %s kernels: their constraints and #ifs allow too many combinations to compare", strings.TrimPrefix(verb, "may have "), d)
	case g.terms[0] != everyNode:
		c.Message = kernelMessage(verb, d, g.terms)
	case g.doubtful:
		c.Message = fmt.Sprintf("op %s %s kernels", verb, d)
	default:
		c.Message = fmt.Sprintf("op %s on a %s", runs, d)
	}
	if g.when != "" {
		c.Message += " under #if " + g.when
		// A waiver for one build must not cover a later loss in another.
		for i := range c.Values {
			c.Values[i] += " #if " + g.when
		}
	}
	return c
}

func kernelMessage(verb string, d registry.Device, terms []string) string {
	// T=half, T=int8 reads better as T=half, int8.
	short := slices.Clone(terms)
	for i := 1; i < len(terms); i++ {
		if attr, value, _ := strings.Cut(terms[i], "="); strings.HasPrefix(terms[i-1], attr+"=") && !strings.Contains(terms[i-1]+value, " ") {
			short[i] = value
		}
	}
	return "op " + verb + " the " + string(d) + " kernel for " + words.Few(short, 12)
}

func exampleNode(op *registry.Op, terms []string) string {
	if terms[0] == everyNode || terms[0] == untold {
		return op.Name
	}
	return op.Name + "(" + strings.ReplaceAll(terms[0], " ", ", ") + ")"
}

// HitsKernel reports whether a change to kernels affects a node with these attrs.
func HitsKernel(c Change, before, after *registry.Registry, attrs registry.NodeAttrs) bool {
	has, lacks, d := newKernelSide(before, c.Op), newKernelSide(after, c.Op), registry.Device(c.Subject)
	if c.Rule == kernelAddedID {
		has, lacks = lacks, has
	}
	if has.op == nil || lacks.op == nil { // one of TensorFlow's, to which a library adds kernels
		return true
	}
	if !lacks.isCertain() {
		lacks = lacks.with(slices.DeleteFunc(slices.Clone(lacks.list), func(k *registry.Kernel) bool { return !k.IsCertain() }))
	}
	// What a placeholder stands for is up to the caller, so it may be anything.
	open := slices.ContainsFunc(attrs, func(a registry.NodeAttr) bool { return a.Value.Placeholder() != "" })
	return has.kernels.Runs(has.op, attrs, d) && (open || !lacks.kernels.Runs(lacks.op, attrs, d))
}

// IsOfKernels reports whether a rule is about kernels, and not about signatures.
func (id RuleID) IsOfKernels() bool { return id == kernelRemovedID || id == kernelAddedID }
