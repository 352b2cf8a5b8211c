package checkpoint

import (
	"encoding/binary"
	"slices"

	"github.com/syndtr/goleveldb/leveldb/table"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// A V1 checkpoint is one table named as the prefix, or several named
// PREFIX-00000-of-00002. The first row of each lists its slices, and every other
// row is a slice, as a TensorProto. The table's own checksums cover those.

func (r *Reader) openV1() error {
	files := modelfiles.V1Checkpoint(r.prefix)
	if len(files) == 0 {
		return inputerr.At(r.index, 0, "the checkpoint's index is missing").
			Try("Copy it there with its .data files. For --freeze and --as, --checkpoint PREFIX can name another.")
	}
	r.entries, r.index = nil, files[0]
	for _, file := range files {
		row, err := readRow(file, "")
		if err != nil {
			return err
		}
		for _, listed := range row.GetMeta().GetTensor() {
			if err := r.addV1(file, listed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) addV1(file string, listed *tfpb.SavedSliceMeta) error {
	s, err := r.newStored(listed.GetName(), listed.GetType(), listed.GetShape())
	if err != nil {
		return err
	}
	if earlier := r.tensors[s.key]; earlier == nil {
		r.tensors[s.key] = s
	} else if earlier.dtype == s.dtype && slices.Equal(earlier.shape, s.shape) {
		s = earlier
	} else {
		return damaged(file, "its files disagree on the dtype or shape of %q", s.key)
	}
	for _, slice := range listed.GetSlice() {
		p, err := r.addSlice(s, slice)
		if err != nil {
			return err
		}
		p.file = file
	}
	return nil
}

func readRow(file, key string) (*tfpb.SavedTensorSlices, error) {
	row := new(tfpb.SavedTensorSlices)
	return row, readTable(file, func(reader *table.Reader) error {
		wire, err := reader.Get([]byte(key), nil)
		if err != nil {
			return err
		}
		return proto.Unmarshal(wire, row)
	})
}

// readV1 returns the elements of a slice.
func (t *Tensor) readV1(p *part) (*held, error) {
	row, err := readRow(p.file, p.key)
	if err != nil {
		return nil, err
	}
	data, width := row.GetData().GetData(), int64(tensor.Width(t.DType))
	h := &held{part: p, strings: data.GetStringVal()}
	// One field has the values. Those of small integers and halves take 4 bytes each.
	h.numbers = slices.Concat(littleEndian(data.GetFloatVal(), 4), littleEndian(data.GetDoubleVal(), 8),
		littleEndian(data.GetScomplexVal(), 4), littleEndian(data.GetDcomplexVal(), 8), littleEndian(data.GetInt64Val(), 8),
		littleEndian(data.GetBoolVal(), 1), littleEndian(data.GetIntVal(), width), littleEndian(data.GetHalfVal(), width))
	if count := p.box.count(); width == 0 && int64(len(h.strings)) != count || width > 0 && int64(len(h.numbers))/width != count {
		return nil, damaged(p.file, "a slice of %q does not have its %d elements", t.key, count)
	}
	return h, nil
}

// littleEndian returns the lowest bytes of each value.
func littleEndian[T bool | int32 | int64 | float32 | float64](values []T, width int64) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // It takes each of these types.
	if len(values) == 0 || int64(len(raw)/len(values)) <= width {
		return raw
	}
	narrow := raw[:0]
	for value := range slices.Chunk(raw, len(raw)/len(values)) {
		narrow = append(narrow, value[:width]...)
	}
	return narrow
}
