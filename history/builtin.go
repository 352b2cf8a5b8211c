package history

import (
	_ "embed" // for the built-in releases
	"fmt"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/ops/releasedata"
	"github.com/opcompat/opcompat/registry"
)

// TensorFlow is the name of the built-in releases: the tf of tf@2.19.
const TensorFlow = "tf"

// The op signatures are those of TensorFlow (Apache-2.0, The TensorFlow
// Authors). scripts/embed_releases writes these files, and kernels.bin.
var (
	//go:embed releases.tsv
	releaseList string
	//go:embed releases.bin
	releaseTable []byte
)

var releases func() []registry.Release

// A release's kernels are loaded through its ops, which is a cycle that a
// declaration cannot have.
func init() { releases = sync.OnceValue(readList) }

func readList() []registry.Release {
	rows := embedded(releasedata.ParseList(releaseList))
	list := make([]registry.Release, len(rows))
	for i, row := range rows {
		r := row.Release
		r.Name, r.BuiltIn, r.Origin = TensorFlow, true, "built in, dumped from the installed release"
		if r.Approximate {
			r.Origin = "built in, from the source tree's ops.pbtxt"
		}
		if row.Known != releasedata.NoKernels {
			r = r.WithKernels(func() *registry.Kernels { return loadKernels(i, row) })
		}
		list[i] = r
	}
	return list
}

// Releases lists the built-in TensorFlow releases, oldest first, without
// loading their ops.
func Releases() []registry.Release { return slices.Clone(releases()) }

// Load returns the built-in release for a full version, such as "2.19.1". One
// patch of each line is built in, and stands in for the others: see Requested.
// An op that did not change between two releases is the same pointer in both.
// Load is safe for concurrent use.
func Load(version string) (*registry.Registry, error) {
	position := slices.IndexFunc(releases(), func(r registry.Release) bool { return r.Version == version })
	standsIn := position < 0
	if standsIn {
		position = slices.IndexFunc(releases(), func(r registry.Release) bool { return releasename.SameLine(r.Version, version) })
	}
	if position < 0 {
		return nil, fmt.Errorf("TensorFlow %s is not built in", version)
	}
	// The caller may set the release's fields, such as its GraphDef version.
	own := *loaded().registries[position]()
	if standsIn && releasename.Compare(own.Version, version) != 0 {
		own.Requested, own.Origin = version, "built in, standing in for "+version
	}
	return &own, nil
}
