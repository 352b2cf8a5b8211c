package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// A partitioned variable is saved as slices of one tensor, and may be restored
// as other slices.

// box is a slice: a range in each dimension.
type box []extent

type extent struct{ start, length int64 }

// everything is the length of an extent that takes a whole dimension.
const everything = -1

func (e extent) end() int64 { return e.start + e.length }

func boxOf(slice *tfpb.TensorSliceProto) box {
	var b box
	for _, e := range slice.GetExtent() {
		if e.GetHasLengthHack() == nil {
			b = append(b, extent{e.GetStart(), everything})
		} else {
			b = append(b, extent{e.GetStart(), e.GetLength()})
		}
	}
	return b
}

func wholeBox(shape []int64) box {
	b := make(box, len(shape))
	for i, size := range shape {
		b[i].length = size
	}
	return b
}

// parseBox reads one of RestoreV2's shape_and_slices, such as "4 6 0,2:-": the
// whole shape, and then the start and length in each dimension.
func parseBox(spec string, shape []int64) (box, bool) {
	if spec == "" {
		return wholeBox(shape), true
	}
	words := strings.Fields(spec)
	if len(words) != len(shape)+1 || !slices.EqualFunc(words[:len(shape)], shape, func(word string, size int64) bool { return word == strconv.FormatInt(size, 10) }) {
		return nil, false
	}
	var b box
	for item := range strings.SplitSeq(words[len(shape)], ":") {
		if item == "-" {
			b = append(b, extent{0, everything})
			continue
		}
		first, second, _ := strings.Cut(item, ",")
		start, startErr := strconv.ParseInt(first, 10, 64)
		length, lengthErr := strconv.ParseInt(second, 10, 64)
		if errors.Join(startErr, lengthErr) != nil {
			return nil, false
		}
		b = append(b, extent{start, length})
	}
	return b.within(shape)
}

// within spells out b's lengths, and reports whether it is a slice of shape.
func (b box) within(shape []int64) (box, bool) {
	if len(b) != len(shape) {
		return nil, false
	}
	b = slices.Clone(b)
	for i, e := range b {
		if e.length == everything {
			b[i] = extent{0, shape[i]}
		} else if e.start < 0 || e.length < 0 || e.length > shape[i]-e.start {
			return nil, false
		}
	}
	return b, true
}

func (b box) shape() []int64 {
	shape := make([]int64, len(b))
	for i, e := range b {
		shape[i] = e.length
	}
	return shape
}

// shared returns the number of elements that two slices of a tensor both have.
func (b box) shared(other box) int64 {
	count := int64(1)
	for i, e := range b {
		count *= max(0, min(e.end(), other[i].end())-max(e.start, other[i].start))
	}
	return count
}

func (b box) count() int64 { return b.shared(b) }

// firstShared returns the position in b of the first element that both have.
func (b box) firstShared(other box) (position int64) {
	for i, e := range b {
		position = position*e.length + max(0, other[i].start-e.start)
	}
	return position
}

func (b box) proto() *tfpb.TensorSliceProto {
	slice := new(tfpb.TensorSliceProto)
	for _, e := range b {
		slice.Extent = append(slice.Extent, &tfpb.TensorSliceProto_Extent{Start: e.start, HasLengthHack: &tfpb.TensorSliceProto_Extent_Length{Length: e.length}})
	}
	return slice
}

const sliceKeyStart = "\x00"

// key returns the name under which a slice of a tensor is stored. The encoding
// is TensorFlow's OrderedCode, which sorts as the numbers do.
func (b box) key(name string) string {
	key := []byte(sliceKeyStart + strings.NewReplacer("\x00", "\x00\xff", "\xff", "\xff\x00").Replace(name) + "\x00\x01")
	if key = append(key, byte(min(1, len(b)))); len(b) > 0 { // how many bytes the rank takes, which is at most 254
		key = append(key, byte(len(b)))
	}
	for _, e := range b {
		key = appendOrdered(appendOrdered(key, e.start), e.length)
	}
	return string(key)
}

// appendOrdered appends n in as few big-endian bytes as leave a bit for its
// sign and one for each byte. Those of the bytes are flipped.
func appendOrdered(key []byte, n int64) []byte {
	size := bits.Len64(uint64(max(n, ^n)))/7 + 1
	sign := byte(n >> 63)
	code := binary.BigEndian.AppendUint64([]byte{sign, sign}, uint64(n))[10-size:]
	for i := range size {
		code[i/8] ^= 0x80 >> (i % 8)
	}
	return append(key, code...)
}

// run is a number of elements that follow each other both in a part and in the
// slice that is read.
type run struct {
	part         int
	first, count int64
}

var errGap = errors.New("its slices overlap or leave a gap")

// eachRun visits the runs that make up want, in order. Those of one part come
// in the order in which it stores them, so no part is read backwards.
func eachRun(want box, parts []*part, visit func(run) error) error {
	// Past this axis, every part has just what is wanted.
	axis, inner := len(want)-1, int64(1)
	for ; axis >= 0 && !slices.ContainsFunc(parts, func(p *part) bool { return p.box[axis] != want[axis] }); axis-- {
		inner *= want[axis].length
	}
	if axis < 0 {
		return visit(run{count: inner})
	}
	// rows has, for each part that the walk is inside, its row so far.
	var walk func(dim int, rows []run) error
	walk = func(dim int, rows []run) error {
		rows = slices.SortedFunc(slices.Values(rows), func(a, b run) int {
			return cmp.Compare(parts[a.part].box[dim].start, parts[b.part].box[dim].start)
		})
		var open []run
		for at := want[dim].start; at < want[dim].end(); {
			for ; len(rows) > 0 && parts[rows[0].part].box[dim].start <= at; rows = rows[1:] {
				open = append(open, rows[0])
			}
			open = slices.DeleteFunc(open, func(row run) bool { return parts[row.part].box[dim].end() <= at })
			inside := make([]run, len(open))
			for i, row := range open {
				e := parts[row.part].box[dim]
				inside[i] = run{row.part, row.first*e.length + at - e.start, min(e.end(), want[dim].end()) - at}
			}
			var err error
			switch {
			case dim < axis:
				at, err = at+1, walk(dim+1, inside)
			case len(inside) != 1:
				err = errGap
			default:
				r := inside[0]
				at, err = at+r.count, visit(run{r.part, r.first * inner, r.count * inner})
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	rows := make([]run, len(parts))
	for i := range rows {
		rows[i].part = i
	}
	return walk(0, rows)
}
