package compat_test

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/compat"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

var sharedRegistries sync.Map

func readShared(t testing.TB, name string) *registry.Registry {
	t.Helper()
	path := sharedtest.Path(t, name)
	read, _ := sharedRegistries.LoadOrStore(name, sync.OnceValues(func() (*registry.Registry, error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return registry.Read(path, bytes.NewReader(data), registry.ReadOptions{})
	}))
	r, err := read.(func() (*registry.Registry, error))()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// brokenOps returns the sorted names of the ops that break a direction.
func brokenOps(changes []compat.Change, d compat.Directions) []string {
	broken := map[string]bool{}
	for _, c := range changes {
		if c.Breaks.Has(d) {
			broken[c.Op] = true
		}
	}
	return slices.Sorted(maps.Keys(broken))
}

// agree holds a pair to the ops that TensorFlow rejects, both ways round.
func agree(t *testing.T, before, after *registry.Registry, rejected []string) {
	t.Helper()
	slices.Sort(rejected)
	rejected = slices.Compact(rejected)
	changes := compat.Diff(before, after)
	if diff := cmp.Diff(rejected, brokenOps(changes, compat.Backward)); diff != "" {
		t.Errorf("backward (-TensorFlow +ours):\n%s", diff)
	}
	if diff := cmp.Diff(rejected, brokenOps(compat.Diff(after, before), compat.Forward)); diff != "" {
		t.Errorf("forward, swapped (-TensorFlow +ours):\n%s", diff)
	}
}

func TestAgreesWithTensorFlowOnReleases(t *testing.T) {
	rejected := map[[2]string][]string{}
	for _, row := range sharedtest.Rows(t, "verdicts", "releases.tsv") {
		key := [2]string{row[0], row[1]}
		rejected[key] = append(rejected[key], row[2])
	}
	for _, row := range sharedtest.Rows(t, "verdicts", "release-pairs.tsv") {
		t.Run(row[0]+" to "+row[1], func(t *testing.T) {
			t.Parallel()
			agree(t, readShared(t, "registries/"+row[0]), readShared(t, "registries/"+row[1]), rejected[[2]string(row)])
		})
	}
}

func TestAgreesWithTensorFlowOnSingleChanges(t *testing.T) {
	for _, set := range []string{"verdicts/history/", "verdicts/mutants/"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			var rejected []string
			for _, row := range sharedtest.Rows(t, set+"rejected.tsv") {
				rejected = append(rejected, row[0])
			}
			agree(t, readShared(t, set+"old.pb"), readShared(t, set+"new.pb"), rejected)
		})
	}
}

func BenchmarkDiff(b *testing.B) {
	before, after := readShared(b, "registries/source/tf-1.15.0.pbtxt"), readShared(b, "registries/source/tf-2.21.0-dev.pbtxt")
	for b.Loop() {
		compat.Diff(before, after)
	}
}
