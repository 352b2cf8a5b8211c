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

const (
	// maxIndex leaves room for some two million tensors.
	maxIndex = 256 << 20

	// A table ends with the offset and length of two blocks, padded, and a mark.
	footerSize = 48
	tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb"
)

// readIndex returns the content of a LevelDB table.
func readIndex(path string) (map[string][]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxIndex {
		return nil, inputerr.At(path, 0, "the checkpoint's index is past the limit of %d MiB", maxIndex>>20).Try("Check the step that wrote this file.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	entries, err := readTable(data)
	if err != nil {
		return nil, damaged(path, "%v", err)
	}
	return entries, nil
}

var errBlock = errors.New("a block of its index is malformed, or does not match its checksum")

func readTable(data []byte) (entries map[string][]byte, err error) {
	if len(data) < footerSize || !bytes.HasSuffix(data, []byte(tableMagic)) {
		return nil, errors.New("its index is truncated, or is no index")
	}
	// No checksum covers the footer, and the library allocates what it says.
	footer := bytes.NewReader(data[len(data)-footerSize:])
	for range 4 {
		if n, err := binary.ReadUvarint(footer); err != nil || n > uint64(len(data)) {
			return nil, errBlock
		}
	}
	// The library trusts the offsets inside a block that has the right checksum.
	defer func() {
		if recover() != nil {
			entries, err = nil, errBlock
		}
	}()
	reader, err := table.NewReader(bytes.NewReader(data), int64(len(data)), storage.FileDesc{}, nil, nil, &opt.Options{Strict: opt.StrictAll})
	if err != nil {
		return nil, errBlock
	}
	defer reader.Release()
	rows := reader.NewIterator(nil, nil)
	defer rows.Release()
	entries = map[string][]byte{}
	for rows.Next() {
		entries[string(rows.Key())] = bytes.Clone(rows.Value())
	}
	if rows.Error() != nil {
		return nil, errBlock
	}
	return entries, nil
}

// isTable reports whether a file ends as a LevelDB table does.
func isTable(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if _, err := f.Seek(-int64(len(tableMagic)), io.SeekEnd); err != nil {
		return false
	}
	end, _ := io.ReadAll(f)
	return string(end) == tableMagic
}
