package checkpoint

import (
	"errors"
	"slices"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Tensor is a saved tensor, or a slice of one, that has not been read yet.
type Tensor struct {
	DType tfpb.DataType
	Shape []int64

	key   string
	index string
	want  box
	parts []part
}

// part is a stored slice.
type part struct {
	box   box
	entry *tfpb.BundleEntryProto
	shard string
}

// Tensor finds a tensor by its key. The slice is "" for all of it, or as
// RestoreV2's shape_and_slices spells one.
func (r *Reader) Tensor(key, slice string) (*Tensor, error) {
	const other = "Pass the checkpoint that was saved with this graph."
	if _, ok := r.entries[key]; !ok || key == "" {
		return nil, inputerr.At(r.index(), 0, "the checkpoint has no tensor %q", key).Try(other)
	}
	entry, err := r.entry(key)
	if err != nil {
		return nil, err
	}
	t := &Tensor{DType: entry.GetDtype(), key: key, index: r.index()}
	if t.DType != tfpb.DataType_DT_STRING && tensor.Width(t.DType) == 0 {
		return nil, inputerr.At(r.index(), 0, "%q is of dtype %v, which opcompat does not read from a checkpoint", key, t.DType)
	}
	shape := tensor.Shape(&tfpb.TensorProto{TensorShape: entry.GetShape()})
	if _, ok := tensor.Count(shape); !ok {
		return nil, damaged(r.index(), "%q has the shape %v", key, shape)
	}
	var ok bool
	if t.want, ok = parseBox(slice, shape); !ok {
		return nil, inputerr.At(r.index(), 0, "%q has the shape %v, and the graph restores %q of it", key, shape, slice).Try(other)
	}
	t.Shape = t.want.shape()
	if t.parts, err = r.parts(key, entry, shape); err != nil {
		return nil, err
	}
	t.parts = slices.DeleteFunc(t.parts, func(p part) bool { return p.box.shared(t.want) == 0 })
	left := t.count()
	for i := range t.parts {
		if left -= t.parts[i].box.shared(t.want); left < 0 {
			break
		}
		if err := t.open(r, &t.parts[i]); err != nil {
			return nil, err
		}
	}
	if left != 0 {
		return nil, t.explain(errGap)
	}
	return t, nil
}

func (r *Reader) parts(key string, entry *tfpb.BundleEntryProto, shape []int64) ([]part, error) {
	if len(entry.GetSlices()) == 0 {
		return []part{{box: wholeBox(shape), entry: entry}}, nil
	}
	var parts []part
	for _, slice := range entry.GetSlices() {
		b, ok := boxOf(slice).within(shape)
		if !ok {
			return nil, damaged(r.index(), "a slice of %q lies outside it", key)
		}
		stored, err := r.entry(boxOf(slice).key(key))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{box: b, entry: stored})
	}
	return parts, nil
}

// open checks a part's size before anything is allocated by its shape.
func (t *Tensor) open(r *Reader, p *part) (err error) {
	count, size, width := p.box.shared(p.box), p.entry.GetSize(), int64(tensor.Width(t.DType))
	if p.entry.GetDtype() != t.DType || count > size || width > 0 && (size%width != 0 || size/width != count) {
		return damaged(t.index, "%q has %d bytes of %v for %d elements", t.key, size, p.entry.GetDtype(), count)
	}
	p.shard, err = r.shard(p.entry)
	return err
}

func (t *Tensor) count() int64 { return t.want.shared(t.want) }

// Size returns the number of bytes that WriteTo writes.
func (t *Tensor) Size() int64 { return t.count() * int64(tensor.Width(t.DType)) }

func (t *Tensor) explain(err error) error {
	if errors.Is(err, errGap) {
		return damaged(t.index, "%q: %v", t.key, err)
	}
	return err
}
