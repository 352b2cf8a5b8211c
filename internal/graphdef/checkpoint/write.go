package checkpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/table"
	"github.com/syndtr/goleveldb/leveldb/util"
	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// Extract is a new V2 checkpoint with some of another's tensors, each in the
// slices in which it was saved. It has an index and one shard.
type Extract struct {
	from    *Reader
	tensors []*stored
	entries map[string]*tfpb.BundleEntryProto // nil until the shard has been written
}

// What follows the prefix in the names of an Extract's files.
const (
	IndexSuffix = ".index"
	ShardSuffix = ".data-00000-of-00001"
)

// Extract prepares one with these keys, which may repeat.
func (r *Reader) Extract(keys []string) (*Extract, error) {
	x := &Extract{from: r}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		s, err := r.stored(key)
		if err != nil {
			return nil, err
		}
		s.sort() // or else reading would reorder the parts on the way
		x.tensors = append(x.tensors, s)
	}
	return x, nil
}

// WriteShard writes the values, and checks each against its old checksum.
func (x *Extract) WriteShard(ctx context.Context, w io.Writer) error {
	buffered := bufio.NewWriterSize(cancellable{ctx, w}, copyBuffer)
	out, entries := &summer{to: buffered}, map[string]*tfpb.BundleEntryProto{}
	for _, s := range x.tensors {
		whole := &tfpb.BundleEntryProto{Dtype: s.dtype, Shape: shapeProto(s.shape)}
		entries[s.key] = whole
		for _, p := range s.parts {
			entry := whole
			if p.box.count() < wholeBox(s.shape).count() {
				entry = &tfpb.BundleEntryProto{Dtype: s.dtype, Shape: shapeProto(p.box.shape())}
				entries[p.box.key(s.key)], whole.Slices = entry, append(whole.Slices, p.box.proto())
			}
			t, err := x.from.tensor(s, p.box)
			if err != nil {
				return err
			}
			entry.Offset, out.sum = out.at, 0
			if err := out.add(t); err != nil {
				return err
			}
			entry.Size, entry.Crc32C = out.at-entry.GetOffset(), out.sum.Value()
		}
	}
	x.entries = entries
	return buffered.Flush()
}

// WriteIndex writes the index. That holds the checksums, so it costs a pass over
// the values unless WriteShard has run.
func (x *Extract) WriteIndex(ctx context.Context, w io.Writer) error {
	if x.entries == nil {
		if err := x.WriteShard(ctx, io.Discard); err != nil {
			return err
		}
	}
	rows := table.NewWriter(w, &opt.Options{Compression: opt.NoCompression})
	add := func(key string, value proto.Message) error {
		wire, err := proto.Marshal(value)
		return errors.Join(err, rows.Append([]byte(key), wire))
	}
	err := add("", &tfpb.BundleHeaderProto{NumShards: 1, Version: &tfpb.VersionDef{Producer: formatVersion}})
	for _, key := range slices.Sorted(maps.Keys(x.entries)) {
		if err == nil {
			err = add(key, x.entries[key])
		}
	}
	if err != nil {
		return err
	}
	return rows.Close()
}

func shapeProto(dims []int64) *tfpb.TensorShapeProto {
	shape := new(tfpb.TensorShapeProto)
	for _, size := range dims {
		shape.Dim = append(shape.Dim, &tfpb.TensorShapeProto_Dim{Size: size})
	}
	return shape
}

// summer counts and sums what is written to a shard.
type summer struct {
	to  *bufio.Writer
	at  int64
	sum util.CRC
}

func (s *summer) Write(data []byte) (int, error) {
	s.at, s.sum = s.at+int64(len(data)), s.sum.Update(data)
	return s.to.Write(data)
}

func (s *summer) add(t *Tensor) error {
	if t.DType != tfpb.DataType_DT_STRING {
		_, err := t.WriteTo(s)
		return err
	}
	all, err := t.Strings()
	if err != nil {
		return err
	}
	var varints, fixed []byte
	for _, text := range all {
		varints, fixed = binary.AppendUvarint(varints, uint64(len(text))), appendLength(fixed, uint64(len(text)), t.DType, binary.LittleEndian)
	}
	// A failed write shows in the next, and in Flush.
	_, _ = s.Write(varints)
	s.sum = util.NewCRC(fixed)
	_, err = s.Write(binary.LittleEndian.AppendUint32(nil, s.sum.Value()))
	for _, text := range all {
		_, err = s.Write(text)
	}
	return err
}
