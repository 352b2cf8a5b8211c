package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

const (
	onCPU = `kernel { op: "Blur" device_type: "CPU" }`
	// The last kernel is for an op of TensorFlow's.
	onBoth = `kernel { op: "Blur" device_type: "GPU" host_memory_arg: "x" label: "fast" priority: 2 }` + onCPU + `kernel { op: "Abs" device_type: "GPU" }`
)

func withKernels(reg *registry.Registry, list string) *registry.Registry {
	kernels := must(registry.ReadKernels("kernels.pbtxt", strings.NewReader(list), reg))
	reg.Release = reg.WithKernels(func() *registry.Kernels { return kernels })
	return reg
}

func sameKernels(t *testing.T, got, want *registry.Registry) {
	t.Helper()
	if !got.HasKernels() || !bytes.Equal(must(got.Kernels().MarshalText()), must(want.Kernels().MarshalText())) {
		t.Errorf("%s lacks the kernels that were added", got.Release)
	}
}

func TestKernelsComeBackAndAreImmutable(t *testing.T) {
	want := withKernels(release("1", blur+sharpen), onBoth)
	s, path := create(t, want, release("2", blur))
	for _, same := range []*registry.Registry{want, release("1", blur+sharpen)} {
		if held, outcome, err := s.Add(t.Context(), same, false); err != nil || outcome != store.Unchanged || held.KernelCount != 3 {
			t.Errorf("the same content: got %v, %v", outcome, err)
		}
	}
	for _, other := range []*registry.Registry{withKernels(release("1", blur+sharpen), onCPU), withKernels(release("2", blur), onCPU)} {
		if _, _, err := s.Add(t.Context(), other, false); !errors.Is(err, store.ErrConflict) {
			t.Errorf("other kernels: got %v", err)
		}
	}
	got := must(s.Load("lib", "1"))
	if sameKernels(t, got, want); !got.Kernels().Covers("Sharpen") || got.Kernels().Covers("Abs") || must(s.Load("lib", "2")).HasKernels() {
		t.Error("the kernels speak for the wrong ops")
	}
	must(s.Remove(t.Context(), "lib", "1"))
	if left := query(t, path, `SELECT digest FROM kernels`); left != nil {
		t.Errorf("got the kernels %v", left)
	}
}

func copyOf(t *testing.T, sample string) string {
	path := filepath.Join(t.TempDir(), "db")
	if err := os.WriteFile(path, must(os.ReadFile(filepath.Join("testdata", sample))), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFormat1IsUpgradedByTheFirstChange(t *testing.T) {
	path := copyOf(t, "format-1.db")
	// Format 1 numbered these two the other way round.
	query(t, path, `UPDATE snapshots SET version = iif(version = '1.0.0', '1.0.0-rc10', '1.0.0-rc2') WHERE version IN ('1.0.0', '1.1.0')`)
	before := must(os.ReadFile(path))
	s := must(store.Create(path))
	defer func() { _ = s.Close() }()
	old := must(s.Load("lib", "1.2.0"))
	if _, _, err := s.Add(t.Context(), old, false); err != nil || must(s.List("lib"))[0].Version != "1.0.0-rc2" || !bytes.Equal(must(os.ReadFile(path)), before) {
		t.Errorf("got %v, the wrong order, or a changed file", err)
	}
	want := withKernels(release("1", blur), onBoth)
	want.Name = "other"
	if _, _, err := s.Add(t.Context(), want, false); err != nil {
		t.Fatal(err)
	}
	sameKernels(t, must(s.Load("other", "1")), want)
	sameContent(t, must(s.Load("lib", "1.2.0")), old)
	got := query(t, path, `SELECT version || ' ' || user_version FROM snapshots, pragma_user_version WHERE position = 1 ORDER BY name`)
	if !slices.Equal(got, []string{"1.0.0-rc2 3", "1 3"}) {
		t.Errorf("got the first versions and formats %q", got)
	}
}

// TestFormat2 reads a store as format 2 first was. The file never changes.
func TestFormat2(t *testing.T) {
	s := must(store.Open(copyOf(t, "format-2.db")))
	defer func() { _ = s.Close() }()
	want := withKernels(release("1.0.0.post1", blur+sharpen), onBoth)
	got := must(s.Load("lib", want.Version))
	sameContent(t, got, want)
	sameKernels(t, got, want)
}

// fromSource is a release from C++, with a kernel under an #if and an op that is skipped.
func fromSource() *registry.Registry {
	reg := release("2.0.0", blur)
	reg.Source = &registry.Source{Kernels: true, Skipped: []string{"Sharp*"}}
	return withKernels(reg, `kernel { op: "Blur" device_type: "GPU" constraint { name: "#if" allowed_values { list { s: '[{"CUDA":[1,9]}]' } } } }`)
}

// TestFormat3 reads a store as format 3 first was, and upgrades one of format 2 to the same.
func TestFormat3(t *testing.T) {
	upgraded := copyOf(t, "format-2.db")
	s := must(store.Create(upgraded))
	if _, _, err := s.Add(t.Context(), fromSource(), false); err != nil || s.Close() != nil {
		t.Fatal(err)
	}
	for _, path := range []string{upgraded, copyOf(t, "format-3.db")} {
		s := must(store.Open(path))
		got := must(s.Load("lib", "2.0.0"))
		sameKernels(t, got, fromSource())
		if !got.KernelsAreSource() || !got.LeavesOut("Sharpen", registry.Release{}) || got.Kernels().Of("Blur")[0].When.String() != "CUDA >= 1 && CUDA <= 9" {
			t.Errorf("got %+v", got.Source)
		}
		sameKernels(t, must(s.Load("lib", "1.0.0.post1")), withKernels(release("1", blur+sharpen), onBoth))
		if changes := query(t, path, `SELECT change FROM changes WHERE version = '2.0.0'`); !slices.Equal(changes, []string{"not known"}) || s.Close() != nil {
			t.Errorf("got the changes %q", changes)
		}
	}
}
