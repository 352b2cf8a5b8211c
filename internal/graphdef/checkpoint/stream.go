package checkpoint

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/syndtr/goleveldb/leveldb/util"

	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// In a shard, a tensor of numbers is its bytes, and the checksum is of those.
// Strings are all their lengths as varints, a checksum of the lengths, and then
// their bytes. Each variant is its length, its bytes and a checksum. Wherever a
// length is summed, it counts as a number of fixed width and not as its varint.
const checksumSize = 4

// stream reads forwards, and sums all that it passes. The sum is CRC-32C, for
// which Go uses the processor's own instruction.
type stream struct {
	in  *bufio.Reader
	at  int64
	sum util.CRC
}

func (s *stream) copyUpTo(w io.Writer, end int64) error {
	for s.at < end {
		// Asking for more than is buffered would move the rest to the buffer's start.
		if _, err := s.in.Peek(1); err != nil {
			return err
		}
		chunk, _ := s.in.Peek(int(min(end-s.at, int64(s.in.Buffered()))))
		s.at, s.sum = s.at+int64(len(chunk)), s.sum.Update(chunk)
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		_, _ = s.in.Discard(len(chunk)) // It is in the buffer.
	}
	return nil
}

// check passes an entry's bytes, which come next, and reports whether they match
// its checksum.
func (s *stream) check(entry *tfpb.BundleEntryProto, order binary.AppendByteOrder) (bool, error) {
	s.sum = 0
	end, dtype := s.at+entry.GetSize(), entry.GetDtype()
	count, _ := tensor.Count(tensor.Shape(&tfpb.TensorProto{TensorShape: entry.GetShape()}))
	var fixed []byte
	for ; hasLengths(dtype) && count > 0 && s.at < end; count-- {
		head, err := s.in.Peek(int(min(binary.MaxVarintLen64, end-s.at)))
		length, size := binary.Uvarint(head)
		if err != nil || size <= 0 || length > uint64(end-s.at) {
			return false, err
		}
		_, _ = s.in.Discard(size) // It is in the buffer.
		fixed = appendLength(fixed[:0], length, dtype, order)
		if s.at, s.sum = s.at+int64(size), s.sum.Update(fixed); dtype == tfpb.DataType_DT_VARIANT {
			if err := s.copyUpTo(io.Discard, min(end, s.at+int64(length)+checksumSize)); err != nil {
				return false, err
			}
		}
	}
	err := s.copyUpTo(io.Discard, end)
	return err == nil && s.sum.Value() == entry.GetCrc32C(), err
}

// appendLength appends a length as it is summed.
func appendLength(to []byte, length uint64, dtype tfpb.DataType, order binary.AppendByteOrder) []byte {
	if dtype == tfpb.DataType_DT_STRING && length <= math.MaxUint32 {
		return order.AppendUint32(to, uint32(length))
	}
	return order.AppendUint64(to, length)
}
