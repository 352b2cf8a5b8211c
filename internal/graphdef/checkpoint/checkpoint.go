// Package checkpoint reads, checks and writes TensorFlow's checkpoints.
//
// One of format V2, also called a tensor bundle, is an index, PREFIX.index, and
// shards of raw values, PREFIX.data-00000-of-00001 and so on. One of format V1,
// the default up to 0.11, is only read: see v1.go.
package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tensor"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// formatVersion is the bundle format that this package reads and writes.
const formatVersion = 1

// Reader is a checkpoint's index. It is not safe for concurrent use.
type Reader struct {
	prefix string
	// index is the file to blame for what the checkpoint lacks.
	index   string
	entries map[string][]byte // BundleEntryProtos by key, or nil in format V1
	count   int32             // of shards
	order   binary.AppendByteOrder

	tensors map[string]*stored // those that were asked for, and in format V1 all
	sizes   map[int32]int64    // of the shards that were found
	last    *held
}

// Open reads the index of the checkpoint with that prefix. A shard is open only
// while a tensor is read, so there is nothing to close.
func Open(prefix string) (*Reader, error) {
	r := &Reader{prefix: prefix, index: prefix + ".index", order: binary.LittleEndian, tensors: map[string]*stored{}, sizes: map[int32]int64{}}
	var err error
	if r.entries, err = readIndex(r.index); errors.Is(err, fs.ErrNotExist) {
		return r, r.openV1()
	} else if err != nil {
		return nil, err
	}
	var header tfpb.BundleHeaderProto
	wire, ok := r.entries[""]
	if !ok || proto.Unmarshal(wire, &header) != nil || header.GetNumShards() < 1 {
		return nil, damaged(r.index, "it has no valid header")
	}
	if v := header.GetVersion(); v.GetMinConsumer() > formatVersion || slices.Contains(v.GetBadConsumers(), formatVersion) {
		return nil, inputerr.At(r.index, 0, "the checkpoint has format %d, and opcompat reads format %d", v.GetProducer(), formatVersion).
			Try("Use a newer opcompat.")
	}
	if header.GetEndianness() != tfpb.BundleHeaderProto_LITTLE {
		r.order = binary.BigEndian
	}
	r.count = header.GetNumShards()
	return r, nil
}

// IsV1 reports whether the checkpoint has the old format, which Serving does not find.
func (r *Reader) IsV1() bool { return r.entries == nil }

// Keys returns the names of the tensors, sorted.
func (r *Reader) Keys() []string {
	if r.IsV1() {
		return slices.Sorted(maps.Keys(r.tensors))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.entries)), func(key string) bool {
		return key == "" || strings.HasPrefix(key, sliceKeyStart)
	})
}

func (r *Reader) entry(key string) (*tfpb.BundleEntryProto, error) {
	entry := new(tfpb.BundleEntryProto)
	if wire, ok := r.entries[key]; !ok || proto.Unmarshal(wire, entry) != nil {
		return nil, damaged(r.index, "the entry %q is missing or not valid", key)
	}
	return entry, nil
}

// stored returns how the tensor with a key was saved.
func (r *Reader) stored(key string) (*stored, error) {
	if s := r.tensors[key]; s != nil {
		return s, nil
	}
	if _, ok := r.entries[key]; !ok || key == "" {
		return nil, inputerr.At(r.index, 0, "the checkpoint has no tensor %q", key).Try(passItsOwn)
	}
	entry, err := r.entry(key)
	if err != nil {
		return nil, err
	}
	s, err := r.newStored(key, entry.GetDtype(), entry.GetShape())
	if err != nil {
		return nil, err
	}
	if len(entry.GetSlices()) == 0 {
		s.parts = []*part{{box: wholeBox(s.shape), entry: entry}}
	}
	for _, slice := range entry.GetSlices() {
		p, err := r.addSlice(s, slice)
		if err == nil {
			p.entry, err = r.entry(p.key)
		}
		if err != nil {
			return nil, err
		}
	}
	r.tensors[key] = s
	return s, nil
}

func (r *Reader) newStored(key string, dtype tfpb.DataType, shape *tfpb.TensorShapeProto) (*stored, error) {
	s := &stored{key: key, dtype: dtype, shape: tensor.Shape(&tfpb.TensorProto{TensorShape: shape})}
	if _, ok := tensor.Count(s.shape); !ok {
		return nil, damaged(r.index, "%q has the shape %v", key, s.shape)
	}
	return s, nil
}

func (r *Reader) addSlice(s *stored, slice *tfpb.TensorSliceProto) (*part, error) {
	b, ok := boxOf(slice).within(s.shape)
	if !ok {
		return nil, damaged(r.index, "a slice of %q lies outside it", s.key)
	}
	p := &part{box: b, key: boxOf(slice).key(s.key)}
	s.parts = append(s.parts, p)
	return p, nil
}

func shardPath(prefix string, id, count int32) string {
	return fmt.Sprintf("%s.data-%05d-of-%05d", prefix, id, count)
}

// shard returns the path of the file that holds an entry's bytes, all of which
// it has.
func (r *Reader) shard(entry *tfpb.BundleEntryProto) (string, error) {
	id := entry.GetShardId()
	if id < 0 || id >= r.count || entry.GetOffset() < 0 || entry.GetSize() < 0 {
		return "", damaged(r.index, "an entry lies outside its %d shards", r.count)
	}
	path := shardPath(r.prefix, id, r.count)
	size, known := r.sizes[id]
	if !known {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return "", inputerr.At(path, 0, "this shard of the checkpoint is missing").Try("Copy it beside the .index file.")
		} else if err != nil {
			return "", err
		}
		// A pointer is longer than the shard of a small model.
		if err := notFetched(path); err != nil {
			return "", err
		}
		size, r.sizes[id] = info.Size(), info.Size()
	}
	if entry.GetSize() > size-entry.GetOffset() {
		return "", damaged(path, "it is truncated: it has %d bytes, and the index puts %d at byte %d", size, entry.GetSize(), entry.GetOffset())
	}
	return path, nil
}
