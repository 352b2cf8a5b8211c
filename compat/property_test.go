package compat_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/registry"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // which the command line can override
	os.Exit(m.Run())
}

func forAllPairs(t *testing.T, property func(t *rapid.T, before, after *registry.Registry)) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := mutants(rapid.Uint64().Draw(t, "seed"), 10)
		property(t, read(t, before), read(t, after))
	})
}

func asBinary(t *rapid.T, r *registry.Registry) *registry.Registry {
	wire, err := r.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return read(t, wire)
}

func TestRegistryAgainstItselfHasNoChange(t *testing.T) {
	forAllPairs(t, func(t *rapid.T, r, _ *registry.Registry) {
		if changes := compat.Diff(r, asBinary(t, r)); len(changes) > 0 {
			t.Fatal(outline(changes))
		}
	})
}

func TestSwappingSidesSwapsDirections(t *testing.T) {
	forAllPairs(t, func(t *rapid.T, a, b *registry.Registry) {
		a.GraphDefVersion, b.GraphDefVersion = rapid.IntRange(0, 4).Draw(t, "old"), rapid.IntRange(0, 4).Draw(t, "new")
		there, back := compat.Diff(a, b), compat.Diff(b, a)
		if !slices.Equal(brokenOps(there, compat.Backward), brokenOps(back, compat.Forward)) ||
			!slices.Equal(brokenOps(there, compat.Forward), brokenOps(back, compat.Backward)) {
			t.Fatalf("%s\n%s", outline(there), outline(back))
		}
	})
}

func TestTextAndBinaryGiveTheSameChanges(t *testing.T) {
	forAllPairs(t, func(t *rapid.T, a, b *registry.Registry) {
		if diff := cmp.Diff(compat.Diff(a, b), compat.Diff(asBinary(t, a), asBinary(t, b)), cmpopts.IgnoreFields(compat.Location{}, "Line")); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestChangesKeepToTheirRules(t *testing.T) {
	canBreak := map[compat.RuleID]compat.Directions{}
	for _, rule := range compat.Rules() {
		canBreak[rule.ID] = rule.Breaks
	}
	forAllPairs(t, func(t *rapid.T, a, b *registry.Registry) {
		seen := map[[3]string]bool{}
		for _, c := range compat.Diff(a, b) {
			key := [3]string{c.Op, string(c.Rule), c.Subject}
			if seen[key] || c.Breaks&^canBreak[c.Rule] != 0 || c.Witness != "" && !c.Breaks.Has(compat.Backward) {
				t.Fatalf("repeated, or breaking what it should not: %+v", c)
			}
			seen[key] = true
		}
	})
}
