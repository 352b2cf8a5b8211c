package filekind

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	windowSize = 4 << 10
	// maxFields bounds the time spent on a large file that is no model.
	maxFields = 4 << 20
)

// scanner walks binary protobuf that may be cut short, or be none at all. What
// it skips is never read.
type scanner struct {
	r      io.ReaderAt
	window []byte
	at     int64 // where window starts
	atEnd  bool  // the file ends with window
	budget int   // of fields
	err    error
}

func newScanner(r io.ReaderAt) *scanner {
	return &scanner{r: r, window: make([]byte, 0, 2*windowSize), budget: maxFields}
}

type span struct{ start, end int64 }

// whole stands for a file, whose size a stream does not tell.
var whole = span{0, math.MaxInt32}

type field struct {
	number protowire.Number
	kind   protowire.Type
	value  span // of a length-delimited field, cut where its message ends
}

func (f field) holds(number protowire.Number) bool {
	return f.number == number && f.kind == protowire.BytesType
}

// peek returns up to limit of a range's first bytes, valid until the next call.
func (s *scanner) peek(want span, limit int64) []byte {
	want.end = min(want.end, want.start+limit)
	if want.start < s.at || want.end > s.at+int64(len(s.window)) && !s.atEnd {
		n, err := s.r.ReadAt(s.window[:cap(s.window)], want.start)
		if s.window, s.at, s.atEnd = s.window[:n], want.start, err != nil; s.atEnd && !errors.Is(err, io.EOF) {
			s.err = err
		}
	}
	held := int64(len(s.window))
	return s.window[min(want.start-s.at, held):min(want.end-s.at, held)]
}

// fields yields a message's fields, up to the first that is not one.
func (s *scanner) fields(message span) iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := message; rest.start < rest.end && s.budget > 0; s.budget-- {
			head := s.peek(rest, 2*binary.MaxVarintLen64)
			number, kind, tag := protowire.ConsumeTag(head)
			if tag < 0 {
				return
			}
			length, n := uint64(0), 0
			if kind == protowire.BytesType {
				length, n = protowire.ConsumeVarint(head[tag:])
			} else {
				n = protowire.ConsumeFieldValue(number, kind, head[tag:])
			}
			start := rest.start + int64(tag+n)
			rest.start = start + int64(min(length, uint64(rest.end-start)))
			if n < 0 || !yield(field{number, kind, span{start, rest.start}}) {
				return
			}
		}
	}
}
