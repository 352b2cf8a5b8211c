package resolve_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/job/registries"
	"github.com/opcompat/opcompat/internal/job/resolve"
)

// resolverWith returns a resolver whose store has these snapshots of one op.
func resolverWith(t testing.TB, ids ...string) *resolve.Resolver {
	t.Helper()
	r := &resolve.Resolver{Store: filepath.Join(t.TempDir(), "store.db")}
	for _, id := range ids {
		r.Stdin = strings.NewReader(`op { name: "A" }`)
		if _, err := (registries.Jobs{Resolver: r}).AddSnapshot(t.Context(), id, "-", registries.SnapshotOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestReleaseNames(t *testing.T) {
	r := resolverWith(t, "lib@1.10.0", "lib@1.9.0", "lib@1.9.12", "lib@2.0.0-rc1", "next@1.0.0-rc1", "n@2", "n@2.1",
		"tf@1.15.5", "tf@2.5.0", "tf@2.19.1", "tf@2.99.0")
	builtIn := history.Releases()
	newest := builtIn[len(builtIn)-1].String()
	var resolving sync.WaitGroup
	for name, want := range map[string]string{
		"tf@2.19.1":       "tf@2.19.1: built in",
		"tf@2.19":         "tf@2.19.1: built in",
		"tf@latest":       newest + ": built in",
		"TF@Latest":       newest + ": built in",
		"tf@v1.1":         "tf@1.1.0 (approximate): built in",
		"tf@1":            "tf@1.15.5: built in",
		"tf@1.15":         "tf@1.15.5: built in",
		"tf@1.15.5":       "tf@1.15.5: built in",
		"tf@2.5":          "tf@2.5.3: built in",
		"tf@2.5.0":        "tf@2.5.0: snapshot in",
		"tf@2.5.1":        "tf@2.5.3: built in",
		"tf@2.99":         "tf@2.99.0: snapshot in",
		"store:tf@2.19":   "tf@2.19.1: snapshot in",
		"store:tf@latest": "tf@2.99.0: snapshot in",
		"lib@1.9":         "lib@1.9.12: snapshot in",
		"lib@1.9.0":       "lib@1.9.0: snapshot in",
		"lib@latest":      "lib@1.10.0: snapshot in",
		"lib@2.0":         "lib@2.0.0-rc1: snapshot in",
		"n@2":             "n@2: snapshot in",

		"tf@2.97.0":     "The nearest are " + newest + " and tf@2.99.0.",
		"tf@2.98":       "opcompat snapshot add tf@2.98.0 DUMP",
		"tf@0.5":        "The nearest is tf@0.6.0.",
		"lib@1.1":       "no such snapshot",
		"lib@2.0.0":     "The nearest is lib@2.0.0-rc1.",
		"next@latest":   "only pre-releases",
		"lob@1":         "Did you mean lib?",
		"tensorflow@2":  "are named tf",
		"tf@":           "is not a version",
		"ops@new.pbtxt": "no such file, and",
		"dir/lib@1.9":   "no such file",
	} {
		resolving.Go(func() {
			var got string
			if reg, err := r.Resolve(name); err != nil {
				got = "error: " + err.Error()
			} else {
				got = reg.String() + ": " + reg.Origin
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		})
	}
	resolving.Wait()
}

func TestReleasesMergeTheStoreIntoTheBuiltInOnes(t *testing.T) {
	releases, err := resolverWith(t, "tf@2.5.0", "tf@2.6.5", "lib@2.5.1").Releases("tf")
	if err != nil {
		t.Fatal(err)
	}
	var versions string
	for _, release := range releases {
		if versions += " " + release.Version; release.BuiltIn == (release.Version == "2.5.0") {
			t.Errorf("%s comes from %s", release, release.Origin)
		}
	}
	if len(releases) != len(history.Releases())+1 || !strings.Contains(versions, "2.4.4 2.5.0 2.5.3 2.6.5 2.7.4") {
		t.Errorf("got%s", versions)
	}
}

func FuzzRegistryName(f *testing.F) {
	for _, name := range []string{"tf@2.19", "lib@1.0-rc1+x", "store:lib@latest", "-#1", "git:--help:x", "lib@99999999999999999999", "a#-1"} {
		f.Add(name)
	}
	r := resolverWith(f, "lib@1.0", "lib@1.1.0-rc1")
	f.Fuzz(func(t *testing.T, name string) {
		if strings.ContainsAny(name, `/\`) {
			t.Skip("a path could name any file or device")
		}
		own := *r
		own.Stdin = strings.NewReader(`op { name: "A" }`)
		if reg, err := own.Resolve(name); err == nil && len(reg.Ops()) == 0 {
			t.Errorf("%q is an empty registry", name)
		}
		if entries, _ := os.ReadDir(filepath.Dir(r.Store)); len(entries) != 1 {
			t.Errorf("reading %q created a file", name)
		}
	})
}
