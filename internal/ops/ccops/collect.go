package ccops

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// sighting is a registration as one world has it: an op, or why there is none.
type sighting struct {
	place
	name    string
	op      *registry.Op
	err     error
	outcome outcome
}

// findings is what one unit registers.
type findings struct {
	ops []sighting
	// kernels counts the copies of each kernel, by its encoding.
	kernels map[string]int
	// left holds the registrations that were skipped, and aside the names in them.
	left  map[leftOut]bool
	aside map[string]bool
}

// leftOut is a registration that is skipped, by its macro and place.
type leftOut struct {
	macro, file string
	line        int
}

func (r *reader) take(found findings) {
	for _, one := range found.ops {
		r.sighted[one.name] = append(r.sighted[one.name], one)
	}
	for wire, copies := range found.kernels {
		r.kernels[wire] = max(r.kernels[wire], copies)
	}
	maps.Copy(r.left, found.left)
	maps.Copy(r.aside, found.aside)
}

// collect returns the ops that are the same in every world, or nil if there is none.
func (r *reader) collect() (*registry.Registry, error) {
	var ops []*registry.Op
	var skipped, doubtful []string
	for _, name := range slices.Sorted(maps.Keys(r.sighted)) {
		switch err := settle(r.sighted[name]); {
		case r.skips(name):
			skipped = append(skipped, name)
		case err == nil:
			ops = append(ops, r.sighted[name][0].op)
		case strings.HasPrefix(name, "_"):
			// No policy counts such an op, so its absence changes no verdict.
			doubtful, r.aside[name] = append(doubtful, name), true
		default:
			return nil, withRemedy(err, "To leave the op out, pass --cc-skip %s.", words.Shell(fmt.Sprintf("%.100s", name)))
		}
	}
	if ops == nil {
		return nil, nil
	}
	source := &registry.Source{Kernels: r.readsKernels, Skipped: slices.Compact(slices.Sorted(slices.Values(r.Skip))), Aside: slices.Sorted(maps.Keys(r.aside))}
	source.Unread = len(r.left) + r.unreadAside
	reg := registry.New(registry.Release{Origin: r.Origin, Source: source}, ops)
	if !slices.ContainsFunc(ops, func(op *registry.Op) bool { return op.File != ops[0].File }) {
		reg.File = ops[0].File
	}
	warn := func(format, noun string, names []string) {
		if names != nil {
			reg.Warnings = append(reg.Warnings, r.Origin+": "+fmt.Sprintf(format, words.Count(len(names), noun), words.Few(names, 5)))
		}
	}
	var left []string
	for one := range r.left {
		left = append(left, fmt.Sprintf("%s at %s:%d", one.macro, one.file, one.line))
	}
	slices.Sort(left)
	warn("skipped %s, as asked: %s", "op", skipped)
	warn("left out %s, as asked: %s", "registration", left)
	warn("left out %s that the source does not settle: %s", "internal op", doubtful)
	return reg, r.attachKernels(reg)
}

// settle returns nil if every world registers the op, and all alike.
func settle(sightings []sighting) error {
	first := sightings[0]
	outcomes := make([]outcome, len(sightings))
	for i, s := range sightings {
		outcomes[i] = s.outcome
		var fault *inputerr.Error
		switch {
		case s.err == nil && s.op.Equal(first.op):
		case s.err == nil:
			if c := fork(first, s); c != nil {
				return c.undecided(fmt.Sprintf("how op %.100s is defined", s.name))
			}
			return s.errorf("op %.100s is also registered, and differently, at %s:%d", s.name, first.file.name, first.line).
				Try("If the two are never built together, leave one file out with --cc-skip FILE.")
		case errors.As(s.err, &fault):
			fault.Cause = fmt.Sprintf("op %.100s: %s", s.name, fault.Cause)
			if c := s.outcome.first(func(*condition) bool { return true }); c != nil {
				fault.Remedy += fmt.Sprintf(" It was read on one side of %.100s (%s:%d), which --cc-define or --cc-undefine can decide.", c.text, c.file.name, c.line)
			}
			return fault
		default:
			return s.err
		}
	}
	budget := maxWorlds * maxWorlds
	if c := gap(outcomes, outcome{}, &budget); c != nil {
		return c.undecided(fmt.Sprintf("whether op %.100s exists", first.name))
	}
	return nil
}

// fork returns a condition that may be why two sightings differ, or nil.
func fork(a, b sighting) *condition {
	if c := a.outcome.first(func(c *condition) bool { holds, ok := b.outcome[c]; return ok && holds != a.outcome[c] }); c != nil {
		return c
	}
	both := outcome{}
	maps.Copy(both, a.outcome)
	maps.Copy(both, b.outcome)
	return both.first(func(*condition) bool { return true })
}
