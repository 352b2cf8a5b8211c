package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sort"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// stored is a tensor as it was saved, whole or in parts.
type stored struct {
	key   string
	dtype tfpb.DataType
	shape []int64
	parts []*part

	// Once ends is there, the parts are in the order of their starts along axis,
	// and ends has the furthest that each, or one before it, reaches.
	axis int
	ends []int64
}

// part is a stored slice.
type part struct {
	box   box
	key   string                 // its own, unless it is the whole of a V2 tensor
	entry *tfpb.BundleEntryProto // nil in format V1
	file  string
	sound bool // whether it has been held against its checksum
}

// overlapping returns the parts that share elements with a slice. It searches,
// as each of a variable's partitions asks in its turn.
func (s *stored) overlapping(want box) (found []*part) {
	candidates := s.parts
	if len(candidates) > 1 && len(want) > 0 {
		s.sort()
		along := want[s.axis]
		last := sort.Search(len(s.parts), func(i int) bool { return s.parts[i].box[s.axis].start >= along.end() })
		candidates = s.parts[sort.Search(last, func(i int) bool { return s.ends[i] > along.start }):last]
	}
	for _, p := range candidates {
		if p.box.shared(want) > 0 {
			found = append(found, p)
		}
	}
	return found
}

func (s *stored) sort() {
	if s.ends != nil || len(s.shape) == 0 {
		return
	}
	most := 0
	for axis := range s.shape {
		starts := map[int64]bool{}
		for _, p := range s.parts {
			starts[p.box[axis].start] = true
		}
		if len(starts) > most {
			s.axis, most = axis, len(starts)
		}
	}
	slices.SortStableFunc(s.parts, func(a, b *part) int { return cmp.Compare(a.box[s.axis].start, b.box[s.axis].start) })
	var end int64
	for _, p := range s.parts {
		end = max(end, p.box[s.axis].end())
		s.ends = append(s.ends, end)
	}
}

// Tensor is a saved tensor, or a slice of one, that has not been read yet.
type Tensor struct {
	DType tfpb.DataType
	Shape []int64

	reader *Reader
	key    string
	want   box
	parts  []*part
}

// Tensor finds a tensor by its key, and checks that its files have room for it.
// The slice is "" for all of it, or as RestoreV2's shape_and_slices spells one.
func (r *Reader) Tensor(key, slice string) (*Tensor, error) {
	s, err := r.stored(key)
	if err != nil {
		return nil, err
	}
	want, ok := parseBox(slice, s.shape)
	if !ok {
		return nil, inputerr.At(r.index, 0, "%q has the shape %v, and the graph restores %q of it", key, s.shape, slice).Try(passItsOwn)
	}
	return r.tensor(s, want)
}

func (r *Reader) tensor(s *stored, want box) (*Tensor, error) {
	t := &Tensor{DType: s.dtype, Shape: want.shape(), reader: r, key: s.key, want: want, parts: s.overlapping(want)}
	left := want.count()
	for _, p := range t.parts {
		if left -= p.box.shared(want); left < 0 {
			break
		}
		if err := t.open(p); err != nil {
			return nil, err
		}
	}
	if left != 0 {
		return nil, t.explain(errGap)
	}
	return t, nil
}

// open checks a part's size before anything is allocated by its shape.
func (t *Tensor) open(p *part) (err error) {
	if p.entry == nil {
		return nil
	}
	count, size, width := p.box.count(), p.entry.GetSize(), int64(tensor.Width(t.DType))
	if p.entry.GetDtype() != t.DType || hasLengths(t.DType) && count > size || width > 0 && (size%width != 0 || size/width != count) {
		return damaged(t.reader.index, "%q has %d bytes of %v for %d elements", t.key, size, p.entry.GetDtype(), count)
	}
	p.file, err = t.reader.shard(p.entry)
	return err
}

// hasLengths reports whether each element of a dtype is stored with its length.
func hasLengths(dtype tfpb.DataType) bool {
	return dtype == tfpb.DataType_DT_STRING || dtype == tfpb.DataType_DT_VARIANT
}

// Mismatch returns the error for a tensor that is not what the graph wants.
func (t *Tensor) Mismatch(has, wanted string) error {
	return inputerr.At(t.reader.index, 0, "%q is %s, and the graph restores it as %s", t.key, has, wanted).Try(passItsOwn)
}

// Readable returns an error unless WriteTo or Strings can give the elements.
func (t *Tensor) Readable() error {
	switch {
	case t.reader.order != binary.LittleEndian:
		return inputerr.At(t.reader.index, 0, "the checkpoint was written by a big-endian machine").
			Try("Load it in TensorFlow on a little-endian one, and save it again.")
	case t.DType != tfpb.DataType_DT_STRING && tensor.Width(t.DType) == 0:
		return inputerr.At(t.reader.index, 0, "%q is of dtype %v, which opcompat does not read from a checkpoint", t.key, t.DType)
	}
	return nil
}

// Size returns the number of bytes that WriteTo writes.
func (t *Tensor) Size() int64 { return t.want.count() * int64(tensor.Width(t.DType)) }

func (t *Tensor) explain(err error) error {
	if errors.Is(err, errGap) {
		return damaged(t.reader.index, "%q: %v", t.key, err)
	}
	return err
}
