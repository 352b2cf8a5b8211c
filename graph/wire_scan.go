package graph

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
)

// span is a range of bytes in a source.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

func spanOf(r ir.Range) span { return span{int64(r.Start), int64(r.End)} }

func (s span) toRange() ir.Range { return ir.Range{Start: int32(s.start), End: int32(s.end)} }

// field is one field of a binary message.
type field struct {
	span   // from the tag to the end of the value
	number protowire.Number
	kind   protowire.Type
	value  span // without the tag and any length
}

// is reports whether f is the message, string or bytes field of that number.
func (f field) is(number protowire.Number) bool {
	return f.number == number && f.kind == protowire.BytesType
}

// source scans binary protobuf through a small window, so that what is
// skipped is never read. The first failure sticks in err and ends all scans.
type source struct {
	r      io.ReaderAt
	size   int64
	window []byte
	at     int64 // where window starts
	err    error
}

const windowSize = 32 << 10

var errTruncated = errors.New("the file is truncated")

func (s *source) whole() span { return span{0, s.size} }

func (s *source) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *source) damaged(at int64) {
	s.fail(fmt.Errorf("the file is damaged: the data at byte %d is not valid protobuf", at))
}

// bytes returns a range, which stays valid until the next call.
func (s *source) bytes(want span) []byte {
	if want.start < s.at || want.end > s.at+int64(len(s.window)) {
		size := max(want.size(), min(windowSize, s.size-want.start))
		if int64(cap(s.window)) < size {
			s.window = make([]byte, max(size, windowSize))
		}
		s.window, s.at = s.window[:size], want.start
		if n, err := s.r.ReadAt(s.window, s.at); n < len(s.window) {
			s.fail(fmt.Errorf("reading at byte %d: %w", s.at, err))
			clear(s.window)
		}
	}
	return s.window[want.start-s.at : want.end-s.at]
}

// fields yields the fields of the message that fills a range.
func (s *source) fields(message span) iter.Seq[field] {
	return func(yield func(field) bool) {
		for pos := message.start; pos < message.end && s.err == nil; {
			f, ok := s.field(pos, message)
			if !ok || !yield(f) {
				return
			}
			pos = f.end
		}
	}
}

func (s *source) field(pos int64, message span) (field, bool) {
	head := s.bytes(span{pos, min(message.end, pos+2*binary.MaxVarintLen64)})
	// Nearly every field of a node is short, with one byte each for tag and length.
	if len(head) > 1 && head[0]&0x87 == byte(protowire.BytesType) && head[0] > 7 && head[1] < 0x80 {
		if end := pos + 2 + int64(head[1]); end <= message.end {
			return field{span{pos, end}, protowire.Number(head[0] >> 3), protowire.BytesType, span{pos + 2, end}}, true
		}
	}
	number, kind, tag := protowire.ConsumeTag(head)
	f := field{span: span{start: pos}, number: number, kind: kind}
	n, length := tag, uint64(0)
	switch {
	case tag < 0:
	case kind == protowire.BytesType:
		length, n = protowire.ConsumeVarint(head[tag:])
		f.value.start = pos + int64(tag+n)
	case kind == protowire.StartGroupType: // no TensorFlow message has one, but an unknown field may
		n = protowire.ConsumeFieldValue(number, kind, s.bytes(span{pos + int64(tag), min(message.end, pos+windowSize)}))
		f.value.start, length = pos+int64(tag), uint64(max(n, 0))
	default:
		n = protowire.ConsumeFieldValue(number, kind, head[tag:])
		f.value.start, length = pos+int64(tag), uint64(max(n, 0))
	}
	if n >= 0 && length <= uint64(message.end-f.value.start) {
		f.end = f.value.start + int64(length)
		f.value.end = f.end
		return f, true
	}
	if message == s.whole() && (n >= 0 || errors.Is(protowire.ParseError(n), io.ErrUnexpectedEOF)) {
		s.fail(fmt.Errorf("%w: it ends inside the field at byte %d", errTruncated, pos))
	}
	s.damaged(pos)
	return f, false
}

// fieldAt returns the field that fills a range.
func (s *source) fieldAt(at ir.Range) field {
	f, _ := s.field(int64(at.Start), spanOf(at))
	return f
}

// join returns a copy of several ranges. The pieces of a message, joined, are
// the message.
func (s *source) join(pieces []span) []byte {
	var wire []byte
	for _, at := range pieces {
		wire = append(wire, s.bytes(at)...)
	}
	return wire
}

// entry returns the key of a map entry, and appends each of its values: the
// pieces of a message, or strings of which the last counts.
func (s *source) entry(entry span, values []span) (span, []span) {
	key := span{entry.start, entry.start}
	for f := range s.fields(entry) {
		if f.is(1) {
			key = f.value
		} else if f.is(2) {
			values = append(values, f.value)
		}
	}
	return key, values
}
