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

// cache is the table of ops, and what has been decoded from it so far.
type cache struct {
	table      *releasedata.Table
	decoders   sync.Pool // so that two releases can load at once
	ops        []once[registry.Op]
	registries []once[registry.Registry]
}

// once is a value that is made on first use.
type once[T any] struct {
	sync.Once
	value *T
	err   error
}

func (o *once[T]) get(create func() (*T, error)) (*T, error) {
	o.Do(func() { o.value, o.err = create() })
	return o.value, o.err
}

var loaded = sync.OnceValues(newCache)

func newCache() (*cache, error) {
	table, err := releasedata.Unpack(releaseTable)
	if err != nil {
		return nil, err
	}
	return &cache{table: table, ops: make([]once[registry.Op], table.Len()), registries: make([]once[registry.Registry], len(releases()))}, nil
}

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
	c, err := loaded()
	if err != nil {
		return nil, err
	}
	reg, err := c.registries[position].get(func() (*registry.Registry, error) { return c.decode(position) })
	if err != nil {
		return nil, fmt.Errorf("built-in release %s: %w", version, err)
	}
	// The caller may set the release's fields, such as its GraphDef version.
	own := *reg
	if standsIn && releasename.Compare(own.Version, version) != 0 {
		own.Requested, own.Origin = version, "built in, standing in for "+version
	}
	return &own, nil
}

func (c *cache) decode(position int) (*registry.Registry, error) {
	decoder, ok := c.decoders.Get().(*registry.Decoder)
	if !ok {
		decoder = new(registry.Decoder)
	}
	defer c.decoders.Put(decoder)
	indexes := c.table.Release(position)
	ops := make([]*registry.Op, len(indexes))
	var wire []byte
	for step := range indexes {
		// Each release starts elsewhere, or two that load at once would wait for
		// each other at every op that they share.
		i := (step + position*len(indexes)/len(c.registries)) % len(indexes)
		index := indexes[i]
		var err error
		ops[i], err = c.ops[index].get(func() (*registry.Op, error) {
			wire = c.table.AppendOp(wire[:0], index)
			return decoder.Decode(wire)
		})
		if err != nil {
			return nil, err
		}
	}
	return registry.New(releases()[position], ops), nil
}
