package checkpoint

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"

	"github.com/syndtr/goleveldb/leveldb/util"

	"github.com/opcompat/opcompat/internal/wire/tensor"
)

// bufferSize is shared between the parts of a tensor.
const bufferSize = 256 << 10

// WriteTo writes the elements of a tensor of numbers, as tensor_content holds
// them. Nothing is held in memory, so a wrong checksum shows only at the end.
func (t *Tensor) WriteTo(w io.Writer) (written int64, err error) {
	if t.Size() == 0 {
		return 0, nil
	}
	width := int64(tensor.Width(t.DType))
	streams := make([]*stream, len(t.parts))
	shards := map[string]*os.File{}
	for i, p := range t.parts {
		if shards[p.shard] == nil {
			f, err := os.Open(p.shard)
			if err != nil {
				return 0, err
			}
			defer func() { _ = f.Close() }()
			shards[p.shard] = f
		}
		streams[i] = newStream(shards[p.shard], p, bufferSize/len(t.parts))
	}
	err = eachRun(t.want, t.parts, func(r run) error {
		s := streams[r.part]
		if err := s.copyUpTo(io.Discard, r.first*width); err != nil {
			return err
		}
		written += r.count * width
		return s.copyUpTo(w, (r.first+r.count)*width)
	})
	if err != nil {
		return written, t.explain(err)
	}
	for i, p := range t.parts {
		if err := streams[i].copyUpTo(io.Discard, p.entry.GetSize()); err != nil {
			return written, err
		}
		if streams[i].sum.Value() != p.entry.GetCrc32C() {
			return written, t.wrongChecksum(p)
		}
	}
	return written, nil
}

func (t *Tensor) wrongChecksum(p part) error {
	return damaged(p.shard, "the bytes of %q do not match their checksum", t.key)
}

// stream reads a part forwards, and sums all that it passes.
type stream struct {
	in  *bufio.Reader
	at  int64
	sum util.CRC
}

func newStream(shard io.ReaderAt, p part, buffer int) *stream {
	size := p.entry.GetSize()
	return &stream{in: bufio.NewReaderSize(io.NewSectionReader(shard, p.entry.GetOffset(), size), int(min(size, int64(max(buffer, 4096)))))}
}

func (s *stream) copyUpTo(w io.Writer, end int64) error {
	for s.at < end {
		chunk, err := s.in.Peek(int(min(end-s.at, int64(s.in.Size()))))
		if err != nil {
			return err
		}
		s.at, s.sum = s.at+int64(len(chunk)), s.sum.Update(chunk)
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		_, _ = s.in.Discard(len(chunk)) // It is in the buffer.
	}
	return nil
}

// Strings returns the elements of a tensor of strings.
func (t *Tensor) Strings() (all [][]byte, err error) {
	if t.count() == 0 {
		return nil, nil
	}
	stored := make([][][]byte, len(t.parts))
	for i, p := range t.parts {
		if stored[i], err = t.partStrings(p); err != nil {
			return nil, err
		}
	}
	err = eachRun(t.want, t.parts, func(r run) error {
		all = append(all, stored[r.part][r.first:r.first+r.count]...)
		return nil
	})
	return all, t.explain(err)
}

// partStrings reads the lengths as varints, a checksum of them, and the bytes.
// The checksums take each length as 4 bytes, or 8 if it needs them.
func (t *Tensor) partStrings(p part) ([][]byte, error) {
	shard, err := os.Open(p.shard)
	if err != nil {
		return nil, err
	}
	defer func() { _ = shard.Close() }()
	data := make([]byte, p.entry.GetSize())
	if _, err := shard.ReadAt(data, p.entry.GetOffset()); err != nil {
		return nil, err
	}
	in := bytes.NewBuffer(data)
	lengths := make([]uint64, p.box.shared(p.box))
	var summed []byte
	for i := range lengths {
		if lengths[i], err = binary.ReadUvarint(in); err != nil {
			return nil, t.wrongChecksum(p)
		}
		if lengths[i] <= math.MaxUint32 {
			summed = binary.LittleEndian.AppendUint32(summed, uint32(lengths[i]))
		} else {
			summed = binary.LittleEndian.AppendUint64(summed, lengths[i])
		}
	}
	sum := util.NewCRC(summed)
	if sum.Update(in.Bytes()).Value() != p.entry.GetCrc32C() || !bytes.Equal(in.Next(4), binary.LittleEndian.AppendUint32(nil, sum.Value())) {
		return nil, t.wrongChecksum(p)
	}
	all := make([][]byte, len(lengths))
	for i, length := range lengths {
		if length > uint64(in.Len()) {
			return nil, t.wrongChecksum(p)
		}
		all[i] = in.Next(int(length))
	}
	return all, nil
}
