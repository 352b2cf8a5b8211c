// Package releasedata is the form in which TensorFlow's releases are embedded:
// a readable list of releases, and packed tables of their ops and kernels.
package releasedata

import (
	"encoding/binary"
	"errors"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Table holds the ops of many releases. Ops recur between releases, and args
// and attrs between ops, so each is kept once. That makes the table about as
// small as gzip would, and one release is read without unpacking the others.
//
// It is a sequence of protobuf fields, of these numbers:
type Table struct {
	parts    [][]byte // 1: a field of an OpDef, with its tag
	ops      [][]byte // 2: an op, as the varint indexes of its parts
	releases [][]byte // 3: a release, as the signed steps between its ops' indexes
}

func (t *Table) columns() [3]*[][]byte { return [3]*[][]byte{&t.parts, &t.ops, &t.releases} }

// Pack returns the table of releases that are given as their binary OpDefs.
func Pack(releases [][][]byte) ([]byte, error) {
	var t Table
	partIndex, opIndex := map[string]int{}, map[string]int{}
	for _, ops := range releases {
		var steps []byte
		last := 0
		for _, wire := range ops {
			var parts []byte
			for len(wire) > 0 {
				_, _, size := protowire.ConsumeField(wire)
				if size < 0 {
					return nil, protowire.ParseError(size)
				}
				parts = binary.AppendUvarint(parts, uint64(intern(&t.parts, partIndex, wire[:size])))
				wire = wire[size:]
			}
			index := intern(&t.ops, opIndex, parts)
			steps, last = binary.AppendVarint(steps, int64(index-last)), index
		}
		t.releases = append(t.releases, steps)
	}
	var packed []byte
	for i, column := range t.columns() {
		for _, row := range *column {
			packed = protowire.AppendBytes(protowire.AppendTag(packed, protowire.Number(i+1), protowire.BytesType), row)
		}
	}
	return packed, nil
}

func intern(column *[][]byte, index map[string]int, row []byte) int {
	at, ok := index[string(row)]
	if !ok {
		at = len(*column)
		*column, index[string(row)] = append(*column, row), at
	}
	return at
}

var errDamaged = errors.New("the table of built-in releases is damaged")

// Unpack indexes what Pack returned. It copies nothing.
func Unpack(packed []byte) (*Table, error) {
	// With this many bytes of the table for each row, a column seldom has to grow.
	const rowSize = 48
	t := &Table{parts: make([][]byte, 0, len(packed)/rowSize), ops: make([][]byte, 0, len(packed)/rowSize)}
	columns := t.columns()
	for len(packed) > 0 {
		number, _, tag := protowire.ConsumeTag(packed)
		row, size := protowire.ConsumeBytes(packed[max(tag, 0):])
		if tag < 0 || size < 0 || int(number) > len(columns) {
			return nil, errDamaged
		}
		*columns[number-1] = append(*columns[number-1], row)
		packed = packed[tag+size:]
	}
	return t, nil
}

// Release returns the indexes of the ops of the release at a position, or nil
// past the last one.
func (t *Table) Release(position int) []int {
	if position >= len(t.releases) {
		return nil
	}
	indexes := make([]int, 0, len(t.releases[position]))
	for steps, index := t.releases[position], 0; len(steps) > 0; {
		step, size := binary.Varint(steps)
		steps, index = steps[size:], index+int(step)
		indexes = append(indexes, index)
	}
	return indexes
}

// AppendOp appends the binary OpDef with an index.
func (t *Table) AppendOp(wire []byte, index int) []byte {
	for part := range t.partsOf(index) {
		wire = append(wire, t.parts[part]...)
	}
	return wire
}

// Names returns the distinct names of the ops, and for each op's index the place
// of its name among them.
func (t *Table) Names() (names []string, places []int32) {
	places, ofPart := make([]int32, len(t.ops)), make([]int32, len(t.parts))
	for index, parts := range t.ops {
		first, _ := binary.Uvarint(parts)
		if ofPart[first] == 0 {
			name, _ := protowire.ConsumeString(t.parts[first][1:])
			names = append(names, name)
			ofPart[first] = int32(len(names))
		}
		places[index] = ofPart[first] - 1
	}
	return names, places
}

// Ops returns a release as it was given to Pack, or nil past the last one.
func (t *Table) Ops(position int) [][]byte {
	var ops [][]byte
	for _, index := range t.Release(position) {
		ops = append(ops, t.AppendOp(nil, index))
	}
	return ops
}

func (t *Table) partsOf(index int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for parts := t.ops[index]; len(parts) > 0; {
			part, size := binary.Uvarint(parts)
			if parts = parts[size:]; !yield(int(part)) {
				return
			}
		}
	}
}
