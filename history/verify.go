package history

import (
	"context"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

// Verdict is how a registry stands against an op history.
type Verdict struct {
	// Added, Changed and Removed name the ops whose history is out of date.
	Added, Changed, Removed []string
	// Unchanged counts the ops that equal their last version.
	Unchanged int
	// Breaks lists the incompatible changes, sorted by op.
	Breaks []Break
}

// Break is a change that breaks graphs written for a past version of an op.
type Break struct {
	compat.Change
	// Version is the latest version that it breaks, counted from 1.
	Version int
	// Accepted is true where Update was told that the break is on purpose.
	Accepted bool
}

// Passed reports whether every break, if there is any, was accepted.
func (v Verdict) Passed() bool {
	return !slices.ContainsFunc(v.Breaks, func(b Break) bool { return !b.Accepted })
}

// UpToDate reports whether the history ends with the registry's ops.
func (v Verdict) UpToDate() bool { return len(v.Added)+len(v.Changed)+len(v.Removed) == 0 }

// Verify holds a registry against the history, as TensorFlow's
// backwards_compatibility_test does. No op may disappear. An op that differs
// from its last version must be compatible with every version, and keep the
// defaults of the last. Ops that start with _ are left out.
func (a *Archive) Verify(reg *registry.Registry) Verdict {
	var v Verdict
	for _, op := range reg.Ops() {
		past := a.versions[op.Name]
		switch {
		case isInternal(op.Name):
		case len(past) == 0:
			v.Added = append(v.Added, op.Name)
		case past[len(past)-1].WithoutDocs().Equal(op.WithoutDocs()):
			v.Unchanged++
		default:
			v.Changed = append(v.Changed, op.Name)
			for _, b := range breaks(past, op) {
				b.Location.File = reg.File
				v.Breaks = append(v.Breaks, b)
			}
		}
	}
	for _, name := range a.Names() {
		if past := a.versions[name]; reg.Op(name) == nil && !isInternal(name) {
			removal := Break{Change: compat.DiffOp(past[len(past)-1], nil)[0], Version: len(past)}
			removal.Location.File = a.file(name)
			v.Removed, v.Breaks = append(v.Removed, name), append(v.Breaks, removal)
		}
	}
	slices.SortStableFunc(v.Breaks, func(a, b Break) int { return strings.Compare(a.Op, b.Op) })
	return v
}

func isInternal(op string) bool { return strings.HasPrefix(op, "_") }

func breaks(past []*registry.Op, op *registry.Op) []Break {
	var found []Break
	seen := map[string]bool{}
	for i, version := range slices.Backward(past) {
		last := i == len(past)-1
		for _, c := range compat.DiffOp(version, op) {
			// TensorFlow's OpDefAddedDefaultsUnchanged wants an attr that the first
			// version lacks to have had its default in the last version already.
			if last && c.Rule == "attr-default-added" && past[0].Attr(c.Subject) == nil {
				c.Breaks |= compat.Backward
				c.Message += ", but came without one after the first version"
			}
			ofDefault := c.Rule == "attr-default-changed" || c.Rule == "attr-default-removed"
			if c.Breaks.Has(compat.Backward) && (last || !ofDefault) && !seen[c.Message] {
				seen[c.Message] = true
				found = append(found, Break{Change: c, Version: i + 1})
			}
		}
	}
	return found
}

// Update appends each new or changed op to its history and writes what
// TensorFlow's update_ops would, byte for byte. It writes nothing unless the
// verdict has Passed. The breaks of the ops in accept are taken to be on
// purpose, and an accepted op that is gone leaves the history.
func (a *Archive) Update(ctx context.Context, reg *registry.Registry, accept []string) (Verdict, error) {
	v := a.Verify(reg)
	for i := range v.Breaks {
		v.Breaks[i].Accepted = slices.Contains(accept, v.Breaks[i].Op)
	}
	if !v.Passed() || v.UpToDate() {
		return v, nil
	}
	replaced := map[string][]*registry.Op{}
	for _, name := range slices.Concat(v.Added, v.Changed) {
		replaced[name] = append(slices.Clip(a.versions[name]), reg.Op(name).WithoutDocs())
	}
	for _, name := range v.Removed {
		replaced[name] = nil
	}
	return v, a.save(ctx, replaced)
}
