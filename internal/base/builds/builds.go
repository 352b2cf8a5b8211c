// Package builds describes the builds of C++ source in which an #if holds.
//
// Two revisions can spell one condition differently, or widen it, so the texts of
// their #ifs cannot be compared. What is kept is the values of the macros.
package builds

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// The ends of a macro's values. An undefined macro counts as 0 in arithmetic.
// Negative values are not modelled.
const (
	undefined = -1
	highest   = math.MaxInt64
)

// Span is the values from one to another, with both.
type Span [2]int64

var everyValue = Span{undefined, highest}

func (s Span) covers(other Span) bool { return s[0] <= other[0] && other[1] <= s[1] }

// Box is the builds in which some macros each lie in a span. A key may also be an
// expression that was not taken apart.
type Box map[string]Span

func (b Box) span(macro string) Span {
	if s, ok := b[macro]; ok {
		return s
	}
	return everyValue
}

// Set is the builds that are in any of some boxes. It is immutable, and nil is empty.
type Set []Box

// All returns every build.
func All() Set { return Set{{}} }

// IsAll reports whether the set plainly holds every build.
func (s Set) IsAll() bool { return len(s) == 1 && len(s[0]) == 0 }

// Split is the builds in which something holds, and the others.
type Split struct{ Yes, No Set }

// Always returns the split of what does not depend on the build.
func Always(holds bool) Split {
	if holds {
		return Split{Yes: All()}
	}
	return Split{No: All()}
}

// Defined returns the split of defined(macro).
func Defined(macro string) Split { return from(macro, 0) }

// AtLeast returns the split of macro >= n.
func AtLeast(macro string, n int64) Split {
	if n <= 0 {
		return Always(true)
	}
	return from(macro, n)
}

func from(macro string, n int64) Split {
	return Split{Set{{macro: {n, highest}}}, Set{{macro: {undefined, n - 1}}}}
}

// Not returns the split of !s.
func (s Split) Not() Split { return Split{s.No, s.Yes} }

// And returns the split of s && other.
func (s Split) And(other Split) Split { return Split{s.Yes.And(other.Yes), s.No.Or(other.No)} }

// Or returns the split of s || other.
func (s Split) Or(other Split) Split { return s.Not().And(other.Not()).Not() }

// And returns the builds that are in both sets.
func (s Set) And(other Set) (both Set) {
	for _, a := range s {
	pairs:
		for _, b := range other {
			box := maps.Clone(a)
			for macro, span := range b {
				own := a.span(macro)
				if box[macro] = (Span{max(own[0], span[0]), min(own[1], span[1])}); box[macro][0] > box[macro][1] {
					continue pairs
				}
			}
			both = both.with(box)
		}
	}
	return both
}

// Or returns the builds that are in either set.
func (s Set) Or(other Set) Set {
	for _, box := range other {
		s = s.with(box)
	}
	return s
}

// with adds a box, and keeps the set short: A || !A && B becomes A || B.
func (s Set) with(box Box) Set {
	for grown := true; grown; {
		grown = false
		for _, held := range s {
			wider, covered := box.widened(held)
			if covered {
				return s
			} else if wider != nil {
				box, grown = wider, true
			}
		}
	}
	var kept, again Set
	for _, held := range s {
		switch wider, covered := held.widened(box); {
		case wider != nil:
			again = append(again, wider)
		case !covered:
			kept = append(kept, held)
		}
	}
	return append(kept, box).Or(again)
}

// widened returns b with what by adds to one of its spans, or nil. It also
// reports whether by covers b.
func (b Box) widened(by Box) (wider Box, covered bool) {
	var beyond []string
	for macro, span := range by {
		if !span.covers(b.span(macro)) {
			if beyond = append(beyond, macro); len(beyond) > 1 {
				return nil, false
			}
		}
	}
	if beyond == nil {
		return nil, true
	}
	own, other := b.span(beyond[0]), by[beyond[0]]
	if own.covers(other) || own[0]-1 > other[1] || other[0]-1 > own[1] {
		return nil, false
	}
	wider = maps.Clone(b)
	if wider[beyond[0]] = (Span{min(own[0], other[0]), max(own[1], other[1])}); wider[beyond[0]] == everyValue {
		delete(wider, beyond[0])
	}
	return wider, false
}

// Cases divides all builds into boxes that none of the sets cuts. It returns nil
// if that takes more than limit.
//
// A macro that is defined as 0 counts as undefined, unless a set asks for just
// that. Else every #ifdef X that became #if X would be a change.
func Cases(sets []Set, limit int) []Box {
	cuts, zero := map[string][]int64{}, map[string]bool{}
	for _, box := range slices.Concat(sets...) {
		for macro, span := range box {
			cuts[macro], zero[macro] = append(cuts[macro], undefined, span[0]), zero[macro] || span == Span{}
			if span[1] < highest {
				cuts[macro] = append(cuts[macro], span[1]+1)
			}
		}
	}
	cases := []Box{{}}
	for _, macro := range slices.Sorted(maps.Keys(cuts)) {
		starts := slices.Compact(slices.Sorted(slices.Values(cuts[macro])))
		if !zero[macro] && slices.Contains(starts, 1) {
			starts = slices.DeleteFunc(starts, func(n int64) bool { return n == 0 })
		}
		if len(cases)*len(starts) > limit {
			return nil
		}
		var finer []Box
		for i, start := range starts {
			span := Span{start, highest}
			if i+1 < len(starts) {
				span[1] = starts[i+1] - 1
			}
			for _, coarse := range cases {
				finer = append(finer, maps.Clone(coarse))
				finer[len(finer)-1][macro] = span
			}
		}
		cases = finer
	}
	return cases
}

// Has reports whether the set holds one of the boxes from Cases.
func (s Set) Has(build Box) bool {
	return slices.ContainsFunc(s, func(box Box) bool {
		for macro, span := range box {
			if value := build.span(macro)[0]; !span.covers(Span{value, value}) {
				return false
			}
		}
		return true
	})
}

// String spells the set as the expression of an #if.
func (s Set) String() string {
	var either []string
	for _, box := range s {
		var both []string
		for _, macro := range slices.Sorted(maps.Keys(box)) {
			both = append(both, box[macro].test(macro))
		}
		either = append(either, strings.Join(both, " && "))
	}
	slices.Sort(either)
	return strings.Join(either, " || ")
}

func (s Span) test(macro string) string {
	switch {
	case s == Span{1, highest}:
		return macro
	case s == Span{undefined, 0}:
		return "!" + macro
	case s == Span{0, highest}:
		return "defined(" + macro + ")"
	case s == Span{undefined, undefined}:
		return "!defined(" + macro + ")"
	case s[0] == undefined:
		return fmt.Sprintf("%s < %d", macro, s[1]+1)
	case s[1] == highest:
		return fmt.Sprintf("%s >= %d", macro, s[0])
	case s[0] == s[1]:
		return fmt.Sprintf("%s == %d", macro, s[0])
	}
	return fmt.Sprintf("%s >= %d && %[1]s <= %[3]d", macro, s[0], s[1])
}
