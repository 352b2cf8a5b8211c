package history

import (
	_ "embed" // for the built-in releases
	"fmt"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/releasedata"
	"github.com/opcompat/opcompat/registry"
)

// TensorFlow is the name of the built-in releases: the tf of tf@2.19.
const TensorFlow = "tf"

// The op signatures are those of TensorFlow (Apache-2.0, The TensorFlow
// Authors). scripts/embed_releases writes both files.
var (
	//go:embed releases.tsv
	releaseList string
	//go:embed releases.bin
	releaseTable []byte
)

var releases = sync.OnceValue(func() []registry.Release {
	list, err := releasedata.ParseList(releaseList)
	if err != nil {
		panic(err) // the list is part of the source
	}
	for i := range list {
		list[i].Name, list[i].BuiltIn, list[i].Origin = TensorFlow, true, "built in, dumped from the installed release"
		if list[i].Approximate {
			list[i].Origin = "built in, from the source tree's ops.pbtxt"
		}
	}
	return list
})

// Releases lists the built-in TensorFlow releases, oldest first, without
// loading their ops.
func Releases() []registry.Release { return slices.Clone(releases()) }

// loaded is what Load has decoded so far.
var loaded struct {
	sync.Mutex
	table      *releasedata.Table
	decoder    registry.Decoder
	ops        []*registry.Op
	registries []*registry.Registry
}

// Load returns the built-in release with an exact version, such as "2.19.1".
// An op that did not change between two releases is the same pointer in both.
// Load is safe for concurrent use.
func Load(version string) (*registry.Registry, error) {
	position := slices.IndexFunc(releases(), func(r registry.Release) bool { return r.Version == version })
	if position < 0 {
		return nil, fmt.Errorf("TensorFlow %s is not built in", version)
	}
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.table == nil {
		table, err := releasedata.Unpack(releaseTable)
		if err != nil {
			return nil, err
		}
		loaded.table, loaded.ops, loaded.registries = table, make([]*registry.Op, table.Len()), make([]*registry.Registry, len(releases()))
	}
	if loaded.registries[position] == nil {
		ops, err := decodeOps(loaded.table.Release(position))
		if err != nil {
			return nil, fmt.Errorf("built-in release %s: %w", version, err)
		}
		loaded.registries[position] = registry.New(releases()[position], ops)
	}
	// The caller may set the release's fields, such as its GraphDef version.
	own := *loaded.registries[position]
	return &own, nil
}

func decodeOps(indexes []int) ([]*registry.Op, error) {
	ops := make([]*registry.Op, len(indexes))
	var wire []byte
	for i, index := range indexes {
		if loaded.ops[index] == nil {
			wire = loaded.table.AppendOp(wire[:0], index)
			op, err := loaded.decoder.Decode(wire)
			if err != nil {
				return nil, err
			}
			loaded.ops[index] = op
		}
		ops[i] = loaded.ops[index]
	}
	return ops, nil
}
