package registries

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// This file has what a comparison needs where a side was read from C++.

// sourceNotes says what of a side that may be C++ was not held against the other.
func sourceNotes(reg, other *registry.Registry) (notes []string) {
	if reg.Source == nil {
		return nil
	}
	var left, unread []string
	for _, op := range other.Ops() {
		if reg.LeavesOut(op.Name, other.Release) {
			left = append(left, op.Name)
		}
	}
	if left != nil {
		notes = append(notes, fmt.Sprintf("Not compared: %s that %s skips: %s.", words.Count(len(left), "op"), reg.Release, words.Few(left, 5)))
	}
	conditional := false
	for _, op := range reg.Ops() {
		for _, k := range reg.Kernels().Of(op.Name) {
			if conditional = conditional || k.When != nil; k.Unread != nil {
				unread = append(unread, op.Name)
			}
		}
	}
	if unread = slices.Compact(unread); unread != nil && compat.ComparesKernels(reg, other) {
		notes = append(notes, fmt.Sprintf("Compared only as they are spelt: some kernels of %s, whose types could not be read.", words.Few(unread, 5)))
	}
	if conditional && other.HasKernels() && !other.KernelsAreSource() {
		notes = append(notes, fmt.Sprintf("Kernels under an #if were taken to be built as in %s. To say how they are built, pass --cc-define or --cc-undefine.", other.Release))
	}
	return notes
}

// borrowedChanges compares the kernels that two revisions of a library add to
// TensorFlow's own ops. Neither registry has those ops, so Diff passes them over.
func borrowedChanges(before, after *registry.Registry) (changes []compat.Change) {
	if !before.KernelsAreSource() || !after.KernelsAreSource() {
		return nil
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Kernels().Borrowed(), after.Kernels().Borrowed()))))
	if names = slices.DeleteFunc(names, func(op string) bool { return before.Op(op) != nil || after.Op(op) != nil }); len(names) == 0 {
		return nil
	}
	tensorFlow := newestRelease()
	loaded := func(library *registry.Registry) *registry.Registry {
		release := tensorFlow.WithKernelsOf(library.Release)
		release.Source = library.Source
		return registry.New(release, tensorFlow.Ops())
	}
	was, now := loaded(before), loaded(after)
	for _, op := range names {
		if !before.LeavesOut(op, registry.Release{}) && !after.LeavesOut(op, registry.Release{}) {
			changes = append(changes, compat.DiffKernels(was, now, op)...)
		}
	}
	return changes
}

func newestRelease() *registry.Registry {
	releases := history.Releases()
	newest, err := history.Load(releases[len(releases)-1].Version)
	if err != nil {
		panic(err) // It is built in.
	}
	return newest
}

// withProducer gives C++ source the GraphDef version of the TensorFlow that it is
// built against, where the other side could reject its graphs for that version.
// Source has none of its own, and without one an op that was deprecated at a
// version long past would seem to go on working.
func (r Jobs) withProducer(writer, reader *registry.Registry) (_ *registry.Registry, note string, _ error) {
	if writer.Source == nil || writer.GraphDefVersion != 0 ||
		!slices.ContainsFunc(writer.Ops(), func(op *registry.Op) bool { return deprecatesSooner(reader.Op(op.Name), op) }) {
		return writer, "", nil
	}
	tensorFlow, err := r.BuiltAgainst()
	if err != nil {
		return nil, "", err
	}
	described := *writer
	described.GraphDefVersion = tensorFlow.GraphDefVersion
	return &described, fmt.Sprintf("Graphs saved with %s were taken to have the GraphDef version of %s. To name another TensorFlow, pass --cc-tensorflow or set cc.tensorflow.",
		writer.Release, tensorFlow.Release), nil
}

// withSkipped returns a registry that has, for each op that it skips, the version
// and the kernels in an earlier one. In a history, such an op then stays as it was.
func withSkipped(reg, earlier *registry.Registry) *registry.Registry {
	if reg.Source == nil || earlier == nil {
		return reg
	}
	kept := slices.DeleteFunc(slices.Clone(earlier.Ops()), func(op *registry.Op) bool { return !reg.LeavesOut(op.Name, earlier.Release) })
	whole := registry.New(reg.Release, slices.Concat(kept, reg.Ops()))
	if len(kept) > 0 && reg.KernelsAreSource() && earlier.KernelsAreSource() {
		whole.Release = reg.WithKernels(func() *registry.Kernels {
			byOp := map[string][]*registry.Kernel{}
			for _, op := range reg.Ops() {
				byOp[op.Name] = reg.Kernels().Of(op.Name)
			}
			for _, op := range kept {
				byOp[op.Name] = earlier.Kernels().Of(op.Name)
			}
			return registry.NewKernels(byOp, true)
		})
	}
	whole.Extra = reg.Extra
	return whole
}
