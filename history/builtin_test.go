package history_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readFile(path string) *registry.Registry { return parse(string(must(os.ReadFile(path)))) }

func parse(text string) *registry.Registry {
	return must(registry.Read("ops.pbtxt", strings.NewReader(text), registry.ReadOptions{}))
}

func TestBuiltInReleases(t *testing.T) {
	releases := history.Releases()
	approximate := 0
	var loading sync.WaitGroup
	for i, release := range releases {
		if release.Approximate {
			approximate++
		}
		if !release.BuiltIn || release.GraphDefVersion == 0 || release.Approximate != (release.DataTypes == nil) ||
			i > 0 && releasename.Compare(releases[i-1].Version, release.Version) >= 0 {
			t.Errorf("got %+v", release)
		}
		if line, _ := releasename.ParseLine(release.Version); i > 0 && !strings.HasSuffix(line.String(), ".0") &&
			!strings.HasPrefix(releases[i-1].Version, (line-1).String()+".") {
			t.Errorf("the line before %s is missing", release)
		}
		loading.Go(func() {
			for _, op := range must(history.Load(release.Version)).Ops() {
				if op.WithoutDocs() != op {
					t.Errorf("%s of %s has documentation", op.Name, release)
				}
			}
		})
	}
	loading.Wait()
	if size := must(os.Stat("releases.bin")).Size(); approximate != 9 || size > int64(10_700*len(releases)) {
		t.Errorf("got %d releases, %d of them approximate, in %d bytes", len(releases), approximate, size)
	}
	if _, err := history.Load("2.19"); err == nil {
		t.Error("an inexact version was loaded")
	}
}

func TestAnyPatchLoadsItsLine(t *testing.T) {
	for version, want := range map[string][2]string{"2.4.3": {"2.4.4", "2.4.3"}, "2.4.9": {"2.4.4", "2.4.9"}, "2.4.4": {"2.4.4", ""}} {
		if r := must(history.Load(version)); [2]string{r.Version, r.Requested} != want {
			t.Errorf("%s: got %s, requested as %q", version, r.Version, r.Requested)
		}
	}
	for _, version := range []string{"2.99.0", "2.4.0-rc1", "2.4.4.1"} {
		if _, err := history.Load(version); err == nil {
			t.Errorf("%s was loaded", version)
		}
	}
}

func TestReleasesShareOpsButNotTheirFacts(t *testing.T) {
	older, newer := must(history.Load("1.14.0")), must(history.Load("2.19.1"))
	if older.Op("NoOp") != newer.Op("NoOp") || older.Op("MatMul").Equal(newer.Op("MatMul")) {
		t.Error("NoOp must be shared, and MatMul must differ")
	}
	float8, _ := registry.ParseDataType("float8_e5m2")
	if slices.Contains(older.DataTypes, float8) || !slices.Contains(newer.DataTypes, float8) {
		t.Error("float8 came between the two")
	}
	older.GraphDefVersion = 1
	if got := must(history.Load("1.14.0")).GraphDefVersion; got != 38 {
		t.Errorf("got the GraphDef version %d after a caller changed its own copy", got)
	}
}

func TestBuiltInReleasesEqualTheirSources(t *testing.T) {
	// Each of these files also lists another op under this name. We keep the true one.
	misnamed := map[string]string{"0.10.0": "DecodeGif", "1.1.0": "UnsortedSegmentSum"}
	graphDefVersions := map[string]string{}
	for _, row := range sharedtest.Rows(t, "registries", "releases.tsv") {
		graphDefVersions[row[0]] = row[1]
	}
	wheels := sharedtest.Rows(t, "registries", "wheels.tsv")
	lastWheel := wheels[len(wheels)-1][0]
	for _, row := range wheels {
		graphDefVersions["wheels/tf-"+row[0]+".ops.pb.gz"] = row[1]
	}
	for _, release := range history.Releases() {
		file := "wheels/tf-" + release.Version + ".ops.pb.gz"
		if release.Approximate {
			file = "source/tf-" + release.Version + ".pbtxt"
		} else if release.Version == "1.2.1" {
			file = "runtime/tf-1.2.1.pb"
		}
		if releasename.Compare(release.Version, lastWheel) > 0 {
			t.Logf("%s is later than the real data", release)
			continue
		}
		same := func(got, want *registry.Op) bool {
			return got.Equal(want.WithoutDocs()) != (misnamed[release.Version] == want.Name)
		}
		if !slices.EqualFunc(must(history.Load(release.Version)).Ops(), readFile(sharedtest.Path(t, "registries", file)).Ops(), same) ||
			strconv.Itoa(release.GraphDefVersion) != graphDefVersions[file] {
			t.Errorf("%s differs from %s", release, file)
		}
	}
}

func TestAnOpByNameIsTheOneThatItsReleaseLists(t *testing.T) {
	var all []*registry.Registry
	for _, release := range history.Releases() {
		all = append(all, must(history.Load(release.Version)))
	}
	names := append(history.Names(all), "", "NoSuchOp")
	for _, r := range all {
		listed := registry.New(r.Release, r.Ops())
		if !slices.Equal(listed.Ops(), r.Ops()) || slices.ContainsFunc(names, func(name string) bool { return listed.Op(name) != r.Op(name) }) {
			t.Errorf("%s lists other ops than it finds, or in another order", r)
		}
	}
}
