package xla

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
)

// This file reads as much of MLIR's bytecode as it takes to find a module's
// dialects and custom calls: https://mlir.llvm.org/docs/BytecodeFormat/.
// Looking for known names among its strings would miss the calls that matter
// most, which are those that we have never seen.

// payload is what a module's bytecode says. stableHLO is "" without such a header.
type payload struct {
	stableHLO             string
	dialects, customCalls []string
}

// The sections of a file.
const (
	stringSection   = 0
	dialectSection  = 1
	attrSection     = 2
	offsetSection   = 3
	irSection       = 4
	propertySection = 8
	sectionCount    = 9
)

// The versions of the format that changed what we read.
const (
	withDialectVersions = 1
	withNestedSections  = 2
	withUseLists        = 3
	withElidedLocations = 4
	withProperties      = 5
	newestFormat        = 6
)

// The parts that an op may have.
const (
	hasAttrs = 1 << iota
	hasResults
	hasOperands
	hasSuccessors
	hasRegions
	hasUseLists
	hasProperties
)

const maxNesting = 1000

var (
	errDamaged      = errors.New("its bytecode is damaged")
	stableHLOHeader = regexp.MustCompile(`^StableHLO_v(\d+\.\d+\.\d+)$`)
)

// cursor reads a part of a file. After a fault it gives zeros.
type cursor struct {
	data    string
	at, end int
	damaged *bool
}

func (c *cursor) take(size int) string {
	if *c.damaged = *c.damaged || size < 0 || size > c.end-c.at; *c.damaged {
		return ""
	}
	c.at += size
	return c.data[c.at-size : c.at]
}

func (c *cursor) byte() byte {
	if b := c.take(1); b != "" {
		return b[0]
	}
	return 0
}

// number reads a varint, whose first byte ends in a zero for each byte that follows.
func (c *cursor) number() int {
	first := c.byte()
	more, rest := bits.TrailingZeros8(first), uint64(0)
	for i, b := range []byte(c.take(more)) {
		rest |= uint64(b) << (8 * i)
	}
	if more < 8 {
		rest = (rest<<8 | uint64(first)) >> (more + 1)
	}
	return int(rest << 1 >> 1)
}

// flagged reads a number whose lowest bit is a flag.
func (c *cursor) flagged() (int, bool) {
	n := c.number()
	return n >> 1, n&1 != 0
}

// times runs step until it has been run so often, or meets a fault.
func (c *cursor) times(count int, step func()) {
	for ; count > 0 && !*c.damaged; count-- {
		step()
	}
}

func (c *cursor) skip(numbers int) { c.times(numbers, func() { c.number() }) }

// part splits off the next bytes.
func (c *cursor) part(size int) cursor {
	start := c.at
	c.take(size)
	return cursor{c.data, start, c.at, c.damaged}
}

func (c *cursor) section() (id byte, content cursor) {
	id, size := c.byte(), c.number()
	if id&0x80 != 0 {
		if alignment := c.number(); alignment > 0 {
			c.take((alignment - c.at%alignment) % alignment)
		}
	}
	return id &^ 0x80, c.part(size)
}

// module is a file while it is read.
type module struct {
	payload
	format            int
	damaged           bool
	strings, ops      []string
	attrs, properties []cursor
}

// at returns an entry of a table, and otherwise notes a fault.
func at[T any](m *module, table []T, index int, otherwise T) T {
	if m.damaged = m.damaged || index >= len(table); m.damaged {
		return otherwise
	}
	return table[index]
}

func (m *module) nothing() cursor { return cursor{damaged: &m.damaged} }

func readPayload(data string) (payload, error) {
	m := new(module)
	file := cursor{data, 0, len(data), &m.damaged}
	if file.take(4) != "ML\xefR" {
		return payload{}, errors.New("it is not MLIR bytecode")
	}
	m.format = file.number()
	producer := file.take(strings.IndexByte(data[file.at:], 0))
	if header := stableHLOHeader.FindStringSubmatch(producer); header != nil {
		m.stableHLO = header[1]
	}
	if file.byte(); m.format > newestFormat {
		return m.payload, fmt.Errorf("its bytecode has version %d", m.format)
	}
	sections := slices.Repeat([]cursor{m.nothing()}, sectionCount)
	for file.at < file.end && !m.damaged {
		if id, content := file.section(); id < sectionCount {
			sections[id] = content
		}
	}
	m.readStrings(sections[stringSection])
	m.readDialects(sections[dialectSection])
	m.readAttrs(sections[offsetSection], sections[attrSection])
	if c := sections[propertySection]; c.at < c.end {
		c.times(c.number(), func() { m.properties = append(m.properties, c.part(c.number())) })
	}
	if m.readBlock(&sections[irSection], 0); m.damaged {
		return payload{stableHLO: m.stableHLO}, errDamaged
	}
	slices.Sort(m.customCalls)
	m.customCalls = slices.Compact(m.customCalls)
	return m.payload, nil
}

func (m *module) readStrings(c cursor) {
	var sizes []int
	c.times(c.number(), func() { sizes = append(sizes, c.number()) })
	for _, size := range slices.Backward(sizes) {
		m.strings = append(m.strings, strings.TrimSuffix(c.take(size), "\x00"))
	}
}

// name reads the index of a string, which from some version of the format has a flag.
func (m *module) name(c *cursor, flaggedFrom int) (name string, flag bool) {
	index := c.number()
	if m.format >= flaggedFrom {
		index, flag = index>>1, index&1 != 0
	}
	return at(m, m.strings, index, ""), flag
}

func (m *module) readDialects(c cursor) {
	c.times(c.number(), func() {
		name, hasVersion := m.name(&c, withDialectVersions)
		if m.dialects = append(m.dialects, name); hasVersion {
			c.section()
		}
	})
	if m.format >= withElidedLocations {
		c.number() // of ops
	}
	for c.at < c.end && !m.damaged {
		c.number() // the dialect
		c.times(c.number(), func() {
			name, _ := m.name(&c, withProperties)
			m.ops = append(m.ops, name)
		})
	}
}

// readAttrs finds the bytes of each attribute. Those of the types follow them.
func (m *module) readAttrs(offsets, data cursor) {
	count, _ := offsets.number(), offsets.number()
	for len(m.attrs) < count && !m.damaged {
		offsets.number() // the dialect
		offsets.times(offsets.number(), func() {
			size, _ := offsets.flagged()
			m.attrs = append(m.attrs, data.part(size))
		})
	}
}

func (m *module) readBlock(c *cursor, depth int) {
	m.damaged = m.damaged || depth > maxNesting
	ops, hasArgs := c.flagged()
	if hasArgs {
		args := c.number()
		c.times(args, func() {
			if _, hasLocation := c.flagged(); hasLocation || m.format < withElidedLocations {
				c.number()
			}
		})
		if m.format >= withUseLists && c.byte() != 0 {
			skipUseLists(c, args)
		}
	}
	c.times(ops, func() { m.readOp(c, depth) })
}

func skipUseLists(c *cursor, values int) {
	lists := 1
	if values > 1 {
		lists = c.number()
	}
	c.times(lists, func() {
		if values > 1 {
			c.number() // which value
		}
		uses, _ := c.flagged()
		c.skip(uses)
	})
}

func (m *module) readOp(c *cursor, depth int) {
	name, parts, _ := at(m, m.ops, c.number(), ""), c.byte(), c.number()
	optional := func(part byte) int {
		if parts&part == 0 {
			return 0
		}
		return c.number()
	}
	attrs, properties, results := optional(hasAttrs), optional(hasProperties), optional(hasResults)
	c.skip(results)
	c.skip(optional(hasOperands))
	c.skip(optional(hasSuccessors))
	if parts&hasUseLists != 0 {
		skipUseLists(c, results)
	}
	if strings.HasPrefix(name, "custom_call") && parts&hasProperties != 0 {
		// Its attributes come in the order of their names: api_version, backend_config, call_target_name.
		fields := at(m, m.properties, properties, m.nothing())
		fields.skip(2)
		m.customCalls = append(m.customCalls, m.text(fields.number()))
	} else if strings.HasPrefix(name, "custom_call") {
		m.customCalls = append(m.customCalls, m.entry(attrs, "call_target_name"))
	}
	regions := optional(hasRegions)
	if isolated := regions&1 != 0; isolated && m.format >= withNestedSections {
		_, content := c.section()
		c = &content
	}
	c.times(regions>>1, func() {
		if blocks := c.number(); blocks > 0 {
			c.number() // of values
			c.times(blocks, func() { m.readBlock(c, depth+1) })
		}
	})
}

// text returns a string attribute. In either dialect that is a code and an index.
func (m *module) text(attr int) string {
	c := at(m, m.attrs, attr, m.nothing())
	c.number()
	return at(m, m.strings, c.number(), "")
}

// entry returns a string from a dictionary attribute.
func (m *module) entry(attr int, key string) (value string) {
	c := at(m, m.attrs, attr, m.nothing())
	c.number()
	c.times(c.number(), func() {
		if name, attr := m.text(c.number()), c.number(); name == key {
			value = m.text(attr)
		}
	})
	return value
}
