package history

import (
	"sync"

	"github.com/opcompat/opcompat/internal/ops/releasedata"
	"github.com/opcompat/opcompat/registry"
)

// cache is the table of ops, and what has been decoded from it so far. An op is
// decoded when it is first asked for, so a run pays only for those that it meets.
type cache struct {
	table *releasedata.Table
	names []string
	// placeOfName and placeOfOp lead from a name, and from an op's index, to names.
	placeOfName map[string]int32
	placeOfOp   []int32

	decoders   sync.Pool // so that two releases can load at once
	ops        []cachedOp
	registries []func() *registry.Registry
}

type cachedOp struct {
	sync.Once
	op *registry.Op
}

type decoder struct {
	registry.Decoder
	wire []byte
}

var loaded func() *cache

// The cycle is that of releases.
func init() { loaded = sync.OnceValue(newCache) }

func newCache() *cache {
	c := &cache{table: embedded(releasedata.Unpack(releaseTable)), decoders: sync.Pool{New: func() any { return new(decoder) }}}
	c.names, c.placeOfOp = c.table.Names()
	c.ops, c.placeOfName = make([]cachedOp, len(c.placeOfOp)), make(map[string]int32, len(c.names))
	for place, name := range c.names {
		c.placeOfName[name] = int32(place)
	}
	for position := range releases() {
		c.registries = append(c.registries, sync.OnceValue(func() *registry.Registry { return c.registry(position) }))
	}
	return c
}

func (c *cache) registry(position int) *registry.Registry {
	byPlace := make([]int32, len(c.names)) // one more than the op's index, or 0
	for _, index := range c.table.Release(position) {
		byPlace[c.placeOfOp[index]] = int32(index) + 1
	}
	find := func(name string) *registry.Op {
		if place, ok := c.placeOfName[name]; ok && byPlace[place] > 0 {
			return c.op(int(byPlace[place]) - 1)
		}
		return nil
	}
	return registry.Deferred(releases()[position], find, func() []*registry.Op { return c.opsIn(position) })
}

func (c *cache) op(index int) *registry.Op {
	held := &c.ops[index]
	held.Do(func() {
		d, _ := c.decoders.Get().(*decoder)
		defer c.decoders.Put(d)
		d.wire = c.table.AppendOp(d.wire[:0], index)
		held.op = embedded(d.Decode(d.wire))
	})
	return held.op
}

// opsIn returns the ops of a release, which the table has sorted by name.
func (c *cache) opsIn(position int) []*registry.Op {
	indexes := c.table.Release(position)
	ops := make([]*registry.Op, len(indexes))
	for step := range indexes {
		// Each release starts elsewhere, or two that load at once would wait for
		// each other at every op that they share.
		i := (step + position*len(indexes)/len(c.registries)) % len(indexes)
		ops[i] = c.op(indexes[i])
	}
	return ops
}

func (c *cache) namesIn(position int) []string {
	indexes := c.table.Release(position)
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = c.names[c.placeOfOp[index]]
	}
	return names
}
