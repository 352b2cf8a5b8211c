package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/syndtr/goleveldb/leveldb/table"

	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// copyBuffer stays in a core's cache while it is read, written and summed.
const copyBuffer = 256 << 10

// Copy writes one file of a checkpoint, and fails if a tensor in it does not
// match its checksum.
type Copy func(context.Context, io.Writer) error

// Copies returns the Copy of each file that holds tensors, by what follows the
// prefix in its name. They are safe for concurrent use.
func (r *Reader) Copies() (map[string]Copy, error) {
	copies := map[string]Copy{}
	if r.IsV1() {
		for _, file := range modelfiles.V1Checkpoint(r.prefix) {
			copies[strings.TrimPrefix(file, r.prefix)] = func(ctx context.Context, w io.Writer) error { return copyV1(ctx, w, file) }
		}
		return copies, nil
	}
	inShard := map[string][]keyedEntry{}
	for key := range r.entries {
		if key == "" {
			continue
		}
		entry, err := r.entry(key)
		if err != nil {
			return nil, err
		} else if len(entry.GetSlices()) > 0 {
			continue
		}
		shard, err := r.shard(entry)
		if err != nil {
			return nil, err
		}
		inShard[shard] = append(inShard[shard], keyedEntry{key, entry})
	}
	for shard, entries := range inShard {
		slices.SortFunc(entries, func(a, b keyedEntry) int {
			return cmp.Or(cmp.Compare(a.GetOffset(), b.GetOffset()), cmp.Compare(a.GetSize(), b.GetSize()), strings.Compare(a.key, b.key))
		})
		copies[strings.TrimPrefix(shard, r.prefix)] = func(ctx context.Context, w io.Writer) error { return r.copyShard(ctx, w, shard, entries) }
	}
	return copies, nil
}

type keyedEntry struct {
	key string
	*tfpb.BundleEntryProto
}

// copyShard reads the file once: what fills the buffer is written, and then summed.
func (r *Reader) copyShard(ctx context.Context, w io.Writer, shard string, entries []keyedEntry) error {
	f, err := os.Open(shard)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	whole := &stream{in: bufio.NewReaderSize(io.TeeReader(f, cancellable{ctx, w}), copyBuffer)}
	for _, e := range entries {
		s := whole
		if e.GetOffset() < whole.at { // TensorFlow reads entries that overlap, though it writes none.
			s = &stream{in: bufio.NewReader(io.NewSectionReader(f, e.GetOffset(), e.GetSize()))}
		} else if err := whole.copyUpTo(io.Discard, e.GetOffset()); err != nil {
			return err
		}
		if sound, err := s.check(e.BundleEntryProto, r.order); err != nil {
			return err
		} else if !sound {
			// A slice's key starts with the name of its tensor.
			name, _, _ := strings.Cut(strings.TrimPrefix(e.key, sliceKeyStart), "\x00")
			return wrongChecksum(shard, name)
		}
	}
	if err := whole.copyUpTo(io.Discard, math.MaxInt64); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func copyV1(ctx context.Context, w io.Writer, file string) error {
	err := readTable(file, func(reader *table.Reader) error {
		rows := reader.NewIterator(nil, nil)
		defer rows.Release()
		for more := true; more && ctx.Err() == nil; {
			more = rows.Next()
		}
		return rows.Error()
	})
	if err != nil {
		return err
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(cancellable{ctx, w}, f)
	return errors.Join(err, f.Close())
}

type cancellable struct {
	ctx context.Context
	to  io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.to.Write(data)
}
