package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/testkit/sharedtest"
	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

func TestRealReleasesTakeUnderAThirdOfTheirSize(t *testing.T) {
	var releases []*registry.Registry
	total := 0
	for _, file := range must(filepath.Glob(sharedtest.Path(t, "registries", "source", "tf-*.pbtxt"))) {
		text := must(os.ReadFile(file))
		total += len(text)
		releases = append(releases, release(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "tf-"), ".pbtxt"), string(text)))
	}
	s, path := create(t, releases...)
	if size := int(must(os.Stat(path)).Size()); len(releases) != 25 || 3*size >= total {
		t.Errorf("%d files of %d bytes take %d", len(releases), total, size)
	}
	for _, want := range releases {
		sameContent(t, must(s.Load(want.Name, want.Version)), want)
	}
}

// series returns releases in each of which one op in a hundred changes.
func series(snapshots, ops int) []*registry.Registry {
	define := func(i, version int) *registry.Op {
		const format = `op { name: "Op%d" input_arg { name: "x" type: DT_FLOAT } attr { name: "n" type: "int" default_value { i: %d } } }`
		return release("0", fmt.Sprintf(format, i, version)).Ops()[0]
	}
	current := make([]*registry.Op, ops)
	var releases []*registry.Registry
	for version := range snapshots {
		for i := range current {
			if current[i] == nil || i%100 == version%100 {
				current[i] = define(i, version)
			}
		}
		releases = append(releases, registry.New(registry.Release{Name: "lib", Version: fmt.Sprint(version)}, current))
	}
	return releases
}

// BenchmarkScale reports the cost of one op in one snapshot, which is to stay
// the same as either count grows tenfold.
func BenchmarkScale(b *testing.B) {
	for _, size := range []struct{ snapshots, ops int }{{25, 2000}, {250, 2000}, {25, 20000}, {250, 20000}} {
		b.Run(fmt.Sprintf("%dx%d", size.snapshots, size.ops), func(b *testing.B) {
			releases := series(size.snapshots, size.ops)
			var path string
			run := func(name string, work func(*testing.B)) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						work(b)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size.snapshots*size.ops), "ns/stored-op")
				})
			}
			run("add", func(*testing.B) { _, path = create(b, releases...) })
			run("history", func(*testing.B) {
				s := must(store.Open(path))
				defer func() { _ = s.Close() }()
				var loaded []*registry.Registry
				for _, snapshot := range must(s.List("lib")) {
					loaded = append(loaded, must(s.Load(snapshot.Name, snapshot.Version)))
				}
				history.Timelines(loaded)
			})
		})
	}
}
