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
	whereKnownNote = " The rule runs only where both sides know their kernels for the device."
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

// DiffKernels returns the kernels that an op has gained and lost: at most one
// change for each of these and each device, which is its Subject. It returns none
// unless both registries have the op and know its kernels. Diff includes them.
func DiffKernels(before, after *registry.Registry, op string) []Change {
	if !before.HasKernels() || !after.HasKernels() {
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
		if lost := missingKernels(was, now, d); lost != nil {
			changes = append(changes, kernelRemoved(now.op, d, lost))
		}
		if gained := missingKernels(now, was, d); gained != nil {
			changes = append(changes, kernelAdded(now.op, d, gained))
		}
	}
	return changes
}

// sameAttrs reports whether one list of kernels would serve both ops alike.
func sameAttrs(a, b *registry.Op) bool {
	return a == b || slices.EqualFunc(a.Attrs, b.Attrs, func(x, y registry.Attr) bool { return x.Name == y.Name })
}

func kernelRemoved(op *registry.Op, d registry.Device, terms []string) Change {
	c := Change{Op: op.Name, Rule: kernelRemovedID, Subject: string(d), Values: terms, Breaks: Backward, Location: Location{Line: op.Line}}
	if c.Message = kernelMessage("lost", d, terms); terms[0] == everyNode {
		c.Message = fmt.Sprintf("op no longer runs on a %s", d)
	}
	c.Effect = fmt.Sprintf("Graphs with %s load, and fail to run it on a %s.", exampleNode(op, terms), d)
	return c
}

func kernelAdded(op *registry.Op, d registry.Device, terms []string) Change {
	c := Change{Op: op.Name, Rule: kernelAddedID, Subject: string(d), Values: terms, Breaks: Forward, Location: Location{Line: op.Line}}
	if c.Message = kernelMessage("gained", d, terms); terms[0] == everyNode {
		c.Message = fmt.Sprintf("op now runs on a %s", d)
	}
	c.Effect = fmt.Sprintf("The old release cannot run %s on a %s.", exampleNode(op, terms), d)
	return c
}

func kernelMessage(verb string, d registry.Device, terms []string) string {
	if terms[0] == untold {
		return fmt.Sprintf("op may have %s %s kernels: their constraints allow more than %d combinations", verb, d, mostCombinations)
	}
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
	// What a placeholder stands for is up to the caller, so it may be anything.
	open := slices.ContainsFunc(attrs, func(a registry.NodeAttr) bool { return a.Value.Placeholder() != "" })
	return has.kernels.Runs(has.op, attrs, d) && (open || !lacks.kernels.Runs(lacks.op, attrs, d))
}

// IsOfKernels reports whether a rule is about kernels, and not about signatures.
func (id RuleID) IsOfKernels() bool { return id == kernelRemovedID || id == kernelAddedID }
