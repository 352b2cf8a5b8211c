package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/storage"
	"github.com/syndtr/goleveldb/leveldb/table"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// An index, like a whole checkpoint of format V1, is a LevelDB table.

const (
	// maxIndex leaves room for some two million tensors.
	maxIndex = 256 << 20

	// A table ends with the offset and length of two blocks, padded, and a mark.
	footerSize = 48
	tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb"
)

func readIndex(path string) (map[string][]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxIndex {
		return nil, inputerr.At(path, 0, "the checkpoint's index is past the limit of %d MiB", maxIndex>>20).Try("Check the step that wrote this file.")
	}
	entries := map[string][]byte{}
	return entries, readTable(path, func(reader *table.Reader) error {
		rows := reader.NewIterator(nil, nil)
		defer rows.Release()
		for rows.Next() {
			entries[string(rows.Key())] = bytes.Clone(rows.Value())
		}
		return rows.Error()
	})
}

// readTable opens a table for read, any error of which means damage.
func readTable(path string, read func(*table.Reader) error) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	footer := make([]byte, footerSize)
	if _, err := f.ReadAt(footer, info.Size()-footerSize); err != nil || !bytes.HasSuffix(footer, []byte(tableMagic)) {
		return damaged(path, "it is truncated, or is no part of one")
	}
	if useTable(f, info.Size(), footer, read) != nil {
		return damaged(path, "a block of it is malformed, or does not match its checksum")
	}
	return nil
}

var errBlock = errors.New("malformed block")

func useTable(f io.ReaderAt, size int64, footer []byte, read func(*table.Reader) error) (err error) {
	// No checksum covers the footer, and the library allocates what it says.
	for handles, i := bytes.NewReader(footer), 0; i < 4; i++ {
		if n, err := binary.ReadUvarint(handles); err != nil || n > uint64(size) {
			return errBlock
		}
	}
	// The library trusts the offsets inside a block that has the right checksum.
	defer func() {
		if recover() != nil {
			err = errBlock
		}
	}()
	reader, err := table.NewReader(f, size, storage.FileDesc{}, nil, nil, &opt.Options{Strict: opt.StrictAll})
	if err != nil {
		return err
	}
	defer reader.Release()
	return read(reader)
}
