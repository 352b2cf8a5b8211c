package ccops

import (
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/base/builds"
)

// condition is an #if or #elif that the source does not decide.
type condition struct {
	place
	text string
	// macro is one whose value would help to decide it, or "".
	macro  string
	within *branch
	// values is nil if its expression was not taken apart. They give split.
	values []valueIn
	split  *builds.Split
}

// branch is one side of a condition. Nil is the code that is always compiled.
type branch struct {
	*condition
	holds bool
}

// contains reports whether inner is b, or lies inside it.
func (b *branch) contains(inner *branch) bool {
	for ; inner != nil; inner = inner.within {
		if b != nil && *inner == *b {
			return true
		}
	}
	return b == nil
}

// depth counts the open conditions around a branch, with its own.
func (b *branch) depth() (n int) {
	for ; b != nil; b = b.within {
		n++
	}
	return n
}

// world is one way in which conditions can fall. It decides only those that it
// is asked about, so the many #ifs of a file cost nothing unless they touch the
// same registration.
type world struct {
	holds map[*condition]bool
	// free lists the conditions that could fall otherwise, in the order asked.
	free []*condition
}

// worldOf returns the first world in which a branch is compiled.
func worldOf(b *branch) *world {
	w := &world{holds: map[*condition]bool{}}
	for ; b != nil; b = b.within {
		w.holds[b.condition] = b.holds
	}
	return w
}

func (w *world) compiles(b *branch) bool {
	if b == nil {
		return true
	}
	if !w.compiles(b.within) {
		return false
	}
	if _, decided := w.holds[b.condition]; !decided {
		w.holds[b.condition], w.free = true, append(w.free, b.condition)
	}
	return w.holds[b.condition] == b.holds
}

// advance turns w into the next world, and reports whether there is one.
func (w *world) advance() bool {
	for i, c := range slices.Backward(w.free) {
		if w.holds[c] {
			w.holds[c], w.free = false, w.free[:i+1]
			return true
		}
		delete(w.holds, c)
	}
	return false
}

// outcome is the part of a world that something depended on.
type outcome map[*condition]bool

func (w *world) outcome() outcome { return maps.Clone(w.holds) }

// first returns the condition that stands first among those that pass a test.
func (o outcome) first(test func(*condition) bool) (found *condition) {
	for c := range o {
		if test(c) && (found == nil || c.line < found.line || c.line == found.line && c.file.name < found.file.name) {
			found = c
		}
	}
	return found
}

// gap returns a condition that can fall so that none of the outcomes comes
// about, or nil if one always does. Past its budget it assumes a gap.
func gap(outcomes []outcome, decided outcome, budget *int) *condition {
	var next *condition
	for _, o := range outcomes {
		open := o.first(func(c *condition) bool { _, ok := decided[c]; return !ok })
		if open == nil {
			return nil
		}
		next = open
	}
	defer delete(decided, next)
	for _, holds := range []bool{true, false} {
		decided[next] = holds
		left := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { was, ok := o[next]; return ok && was != holds })
		if *budget -= len(outcomes); len(left) == 0 || *budget < 0 {
			return next
		}
		if c := gap(left, decided, budget); c != nil {
			return c
		}
	}
	return nil
}
