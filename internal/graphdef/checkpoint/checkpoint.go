// Package checkpoint reads TensorFlow's V2 checkpoints, also called tensor
// bundles: an index, PREFIX.index, and shards of raw values,
// PREFIX.data-00000-of-00001 and so on.
package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// formatVersion is the bundle format that this package reads.
const formatVersion = 1

// Reader is a checkpoint's index.
type Reader struct {
	prefix  string
	entries map[string][]byte // BundleEntryProtos, by key
	count   int32             // of shards
}

// Open reads the index of the checkpoint with that prefix. A shard is open only
// while a tensor is read, so there is nothing to close.
func Open(prefix string) (*Reader, error) {
	r := &Reader{prefix: prefix}
	var err error
	if r.entries, err = readIndex(r.index()); errors.Is(err, fs.ErrNotExist) {
		return nil, missing(prefix)
	} else if err != nil {
		return nil, err
	}
	var header tfpb.BundleHeaderProto
	wire, ok := r.entries[""]
	if !ok || proto.Unmarshal(wire, &header) != nil || header.GetNumShards() < 1 {
		return nil, damaged(r.index(), "it has no valid header")
	}
	if v := header.GetVersion(); v.GetMinConsumer() > formatVersion || slices.Contains(v.GetBadConsumers(), formatVersion) {
		return nil, inputerr.At(r.index(), 0, "the checkpoint has format %d, and opcompat reads format %d", v.GetProducer(), formatVersion).
			Try("Use a newer opcompat.")
	}
	if header.GetEndianness() != tfpb.BundleHeaderProto_LITTLE {
		return nil, inputerr.At(r.index(), 0, "the checkpoint was written by a big-endian machine").
			Try("Load it in TensorFlow on a little-endian one, and save it again.")
	}
	r.count = header.GetNumShards()
	return r, nil
}

// Keys returns the names of the tensors, sorted.
func (r *Reader) Keys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.entries)), func(key string) bool {
		return key == "" || strings.HasPrefix(key, sliceKeyStart)
	})
}

func (r *Reader) index() string { return r.prefix + ".index" }

func (r *Reader) entry(key string) (*tfpb.BundleEntryProto, error) {
	entry := new(tfpb.BundleEntryProto)
	if wire, ok := r.entries[key]; !ok || proto.Unmarshal(wire, entry) != nil {
		return nil, damaged(r.index(), "the entry %q is missing or not valid", key)
	}
	return entry, nil
}

// shard returns the path of the file that holds an entry's bytes, all of which
// it has.
func (r *Reader) shard(entry *tfpb.BundleEntryProto) (string, error) {
	id := entry.GetShardId()
	if id < 0 || id >= r.count || entry.GetOffset() < 0 || entry.GetSize() < 0 {
		return "", damaged(r.index(), "an entry lies outside its %d shards", r.count)
	}
	path := fmt.Sprintf("%s.data-%05d-of-%05d", r.prefix, id, r.count)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", inputerr.At(path, 0, "this shard of the checkpoint is missing").Try("Copy it beside the .index file.")
	} else if err != nil {
		return "", err
	}
	if entry.GetSize() > info.Size()-entry.GetOffset() {
		return "", damaged(path, "it is truncated: it has %d bytes, and the index puts %d at byte %d", info.Size(), entry.GetSize(), entry.GetOffset())
	}
	return path, nil
}
