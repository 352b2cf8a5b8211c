package registries

import (
	_ "embed" // for diff_unlisted.txt
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// A built-in release has ops that no ops.pbtxt lists, so their absence from
// one means nothing. They are named one by one: a pattern such as Xla* would
// also match ops that ops.pbtxt does list, and hide their removal.

//go:embed diff_unlisted.txt
var unlistedText string

var unlisted = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(unlistedText) {
		if !strings.HasPrefix(line, "#") {
			names[strings.TrimSpace(line)] = true
		}
	}
	return names
})

func isUnlisted(op *registry.Op) bool { return strings.HasPrefix(op.Name, "_") || unlisted()[op.Name] }

// comparableOps leaves out of a built-in release the ops that the other side
// could not list, and says so. One such op on the other side shows that it is
// a dump, and then nothing is left out.
func comparableOps(reg, other *registry.Registry) (*registry.Registry, []string) {
	if !reg.BuiltIn || slices.ContainsFunc(other.Ops(), isUnlisted) {
		return reg, nil
	}
	ops := slices.DeleteFunc(slices.Clone(reg.Ops()), isUnlisted)
	if len(ops) == len(reg.Ops()) {
		return reg, nil
	}
	return registry.New(reg.Release, ops), []string{fmt.Sprintf(
		"Not compared: %s of %s for tests, XLA, add-ons and internal use, which an ops.pbtxt never lists.",
		words.Count(len(reg.Ops())-len(ops), "op"), reg.Release)}
}

// kernelsNote says which kernels of one side were not held against the other.
func kernelsNote(reg, other *registry.Registry) string {
	switch {
	case reg.KernelsAreSource() && other.KernelsAreSource() && !compat.ComparesKernels(reg, other):
		return "Not compared: kernels, since the C++ that was named registers none. If they are in another folder, name one that holds both."
	case !reg.HasKernels() || reg.KernelsAreSource() && other.KernelsAreSource():
		return ""
	case !other.HasKernels():
		return fmt.Sprintf("Not compared: kernels, which are not known for %s.", other.Release)
	case reg.Kernels().Knows(registry.GPU) && !other.Kernels().Knows(registry.GPU):
		return fmt.Sprintf("Not compared: GPU kernels, which are not known for %s.", other.Release)
	}
	return ""
}

// Diff is compat.Diff, less the ops that only one side can list. The notes say
// what was not compared, or cannot be relied on.
func Diff(before, after *registry.Registry) (changes []compat.Change, notes []string) {
	from, oldNotes := comparableOps(before, after)
	to, newNotes := comparableOps(after, before)
	changes, notes = compat.Diff(from, to), append(oldNotes, newNotes...)
	if borrowed := borrowedChanges(before, after); borrowed != nil {
		changes = append(changes, borrowed...)
		slices.SortStableFunc(changes, func(a, b compat.Change) int { return strings.Compare(a.Op, b.Op) })
	}
	for _, side := range [...][2]*registry.Registry{{before, after}, {after, before}} {
		if side[0].Approximate {
			notes = append(notes, fmt.Sprintf("%s@%s is approximate: it comes from an ops.pbtxt, and may have ops and attrs that are missing here.",
				side[0].Name, side[0].Version))
		}
		notes = append(notes, sourceNotes(side[0], side[1])...)
		if kernels := kernelsNote(side[0], side[1]); kernels != "" {
			notes = append(notes, kernels)
		}
		documented := func(op *registry.Op) bool { return op.Summary != "" }
		if side[0].BuiltIn && slices.ContainsFunc(side[1].Ops(), documented) {
			notes = append(notes, "Not compared: documentation, which built-in releases do not have.")
		}
	}
	return changes, slices.Compact(notes)
}
