package builds

import (
	"math/rand/v2"
	"testing"
)

func TestSetsAreSpeltShortly(t *testing.T) {
	a, b := AtLeast("A", 1), AtLeast("B", 1)
	for want, split := range map[string]Split{
		"A || B":           a.Or(a.Not().And(b)),
		"A":                a.And(b).Or(a.And(b.Not())),
		"!A && !B":         a.Or(b).Not(),
		"V == 3":           AtLeast("V", 3).And(AtLeast("V", 4).Not()),
		"V >= 3 && V <= 8": AtLeast("V", 3).And(AtLeast("V", 9).Not()),
		"V < 3":            AtLeast("V", 3).Not(),
		"defined(A)":       Defined("A").Or(a),
	} {
		if got := split.Yes.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if either := a.Or(a.Not()); !either.Yes.IsAll() || either.No != nil {
		t.Errorf("got %v", either)
	}
}

func TestSplitsAgreeWithArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var expression func(depth int) (Split, func(Box) bool)
	expression = func(depth int) (Split, func(Box) bool) {
		if depth == 0 {
			macro, n := string(rune('A'+random.IntN(3))), random.Int64N(3)+1
			return AtLeast(macro, n), func(build Box) bool { return build.span(macro)[0] >= n }
		}
		left, l := expression(depth - 1)
		right, r := expression(random.IntN(depth))
		if random.IntN(2) == 0 {
			return left.And(right.Not()), func(build Box) bool { return l(build) && !r(build) }
		}
		return left.Or(right), func(build Box) bool { return l(build) || r(build) }
	}
	var grid []Set
	for i := range 9 {
		grid = append(grid, AtLeast(string(rune('A'+i/3)), int64(i%3+1)).Yes)
	}
	cases := Cases(grid, 64)
	if len(cases) != 64 || Cases(grid, 63) != nil {
		t.Fatalf("got %d cases, or more than the limit", len(cases))
	}
	for range 200 {
		split, holds := expression(4)
		for _, build := range cases {
			if split.Yes.Has(build) != holds(build) || split.No.Has(build) == holds(build) {
				t.Fatalf("%s, and else %s: wrong for %v", split.Yes, split.No, build)
			}
		}
	}
}
