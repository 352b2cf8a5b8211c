package checkpoint

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"os"

	"github.com/opcompat/opcompat/internal/wire/tensor"
)

// bufferSize is shared between the parts of a tensor.
const bufferSize, minBuffer = 256 << 10, 4 << 10

// WriteTo writes the elements of a tensor of numbers, as tensor_content holds
// them. Of format V2 nothing is held in memory, so a wrong checksum shows only at
// the end.
func (t *Tensor) WriteTo(w io.Writer) (written int64, err error) {
	if err := t.Readable(); err != nil || t.Size() == 0 {
		return 0, err
	}
	width := int64(tensor.Width(t.DType))
	streams := make([]*stream, len(t.parts))
	shards := map[string]*os.File{}
	for i, p := range t.parts {
		var content *io.SectionReader
		if p.entry == nil {
			h, err := t.hold(p)
			if err != nil {
				return 0, err
			}
			content = io.NewSectionReader(bytes.NewReader(h.numbers), 0, int64(len(h.numbers)))
		} else {
			if shards[p.file] == nil {
				if shards[p.file], err = os.Open(p.file); err != nil {
					return 0, err
				}
				defer func() { _ = shards[p.file].Close() }()
			}
			content = io.NewSectionReader(shards[p.file], p.entry.GetOffset(), p.entry.GetSize())
		}
		// A part that many slices are cut from is read in full only for the first.
		first, size := int64(0), p.box.count()*width
		if p.sound {
			first, _ = content.Seek(p.box.firstShared(t.want)*width, io.SeekStart) // It fails only before the start.
			size = min(size, max(t.Size(), minBuffer))
		}
		size = min(size, int64(max(bufferSize/len(t.parts), minBuffer)))
		streams[i] = &stream{in: bufio.NewReaderSize(content, int(size)), at: first}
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
		if p.sound {
			continue
		}
		if err := streams[i].copyUpTo(io.Discard, p.entry.GetSize()); err != nil {
			return written, err
		}
		if p.sound = streams[i].sum.Value() == p.entry.GetCrc32C(); !p.sound {
			return written, wrongChecksum(p.file, t.key)
		}
	}
	return written, nil
}

// Strings returns the elements of a tensor of strings.
func (t *Tensor) Strings() (all [][]byte, err error) {
	if err := t.Readable(); err != nil || t.want.count() == 0 {
		return nil, err
	}
	parts := make([]*held, len(t.parts))
	for i, p := range t.parts {
		if parts[i], err = t.hold(p); err != nil {
			return nil, err
		}
	}
	err = eachRun(t.want, t.parts, func(r run) error {
		all = append(all, parts[r.part].strings[r.first:r.first+r.count]...)
		return nil
	})
	return all, t.explain(err)
}

// held is the elements of a part that cannot be read a piece at a time.
type held struct {
	part    *part
	numbers []byte
	strings [][]byte
}

// hold reads a part, unless it was the last to be read.
func (t *Tensor) hold(p *part) (h *held, err error) {
	switch last := t.reader.last; {
	case last != nil && last.part == p:
		return last, nil
	case p.entry == nil:
		h, err = t.readV1(p)
	default:
		h, err = t.readStrings(p)
	}
	t.reader.last, p.sound = h, err == nil
	return h, err
}

func (t *Tensor) readStrings(p *part) (*held, error) {
	shard, err := os.Open(p.file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = shard.Close() }()
	data := make([]byte, p.entry.GetSize())
	if _, err := shard.ReadAt(data, p.entry.GetOffset()); err != nil {
		return nil, err
	}
	if sound, _ := (&stream{in: bufio.NewReader(bytes.NewReader(data))}).check(p.entry, t.reader.order); !sound {
		return nil, wrongChecksum(p.file, t.key)
	}
	in, lengths := bytes.NewBuffer(data), make([]uint64, p.box.count())
	for i := range lengths {
		if lengths[i], err = binary.ReadUvarint(in); err != nil {
			return nil, wrongChecksum(p.file, t.key)
		}
	}
	in.Next(checksumSize)
	h := &held{part: p, strings: make([][]byte, len(lengths))}
	for i, length := range lengths {
		if length > uint64(in.Len()) {
			return nil, wrongChecksum(p.file, t.key)
		}
		h.strings[i] = in.Next(int(length))
	}
	return h, nil
}
