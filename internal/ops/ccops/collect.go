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

// collect returns the ops that are the same in every world.
func (r *reader) collect() (ops []*registry.Op, warnings []string, err error) {
	var skipped, doubtful []string
	for _, name := range slices.Sorted(maps.Keys(r.found)) {
		switch err := settle(r.found[name]); {
		case r.skips(name):
			skipped = append(skipped, name)
		case err == nil:
			ops = append(ops, r.found[name][0].op)
		case strings.HasPrefix(name, "_"):
			// No policy counts such an op, so its absence changes no verdict.
			doubtful = append(doubtful, name)
		default:
			return nil, nil, withRemedy(err, "To leave the op out, pass --cc-skip %s.", words.Shell(fmt.Sprintf("%.100s", name)))
		}
	}
	if skipped != nil {
		warnings = append(warnings, fmt.Sprintf("skipped %s, as asked: %s", words.Count(len(skipped), "op"), words.Few(skipped, 5)))
	}
	if doubtful != nil {
		warnings = append(warnings, fmt.Sprintf("left out %s that the source does not settle: %s", words.Count(len(doubtful), "internal op"), words.Few(doubtful, 3)))
	}
	return ops, warnings, nil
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
