package registry

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// load returns the content of r, decompressed and without a byte order mark.
// It has the start checked first, so a large file of another kind is not read.
func load(r io.Reader, limit int64, what string, checkHead func([]byte) error) ([]byte, error) {
	size := sizeOf(r)
	in := bufio.NewReaderSize(r, filekind.HeadSize)
	if magic, _ := in.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, readError(err)
		}
		in, size = bufio.NewReaderSize(unzipped, filekind.HeadSize), 0
	}
	if first, _ := in.Peek(1); len(first) == 1 && first[0] >= 0xef { // every byte order mark starts so
		in = bufio.NewReaderSize(filekind.AsUTF8(in), filekind.HeadSize)
	}
	head, err := in.Peek(filekind.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, readError(err)
	}
	if err := checkHead(head); err != nil {
		return nil, err
	}
	var data []byte
	if size <= limit {
		if data, err = readAll(io.LimitReader(in, limit+1), size); err != nil {
			return nil, readError(err)
		}
	}
	if size > limit || int64(len(data)) > limit {
		return nil, limitError{inputerr.At("", 0, "larger than the limit of %d MiB for %s", limit>>20, what).Try("Check that this is %s.", what)}
	}
	return data, nil
}

// readAll is io.ReadAll, but copies nothing if the expected size is right.
func readAll(r io.Reader, size int64) ([]byte, error) {
	if size == 0 {
		return io.ReadAll(r)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(r)
	return data.Bytes(), err
}

// sizeOf returns the size of a file, and 0 for any other reader.
func sizeOf(r io.Reader) int64 {
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil {
			return max(0, info.Size())
		}
	}
	return 0
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return inputerr.At("", 0, "the file is truncated: its gzip data ends early").Try("Copy or download the file again.")
	}
	if errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) || errors.As(err, new(flate.CorruptInputError)) {
		return inputerr.At("", 0, "the file's gzip data is damaged: %v", err).Try("Copy or download the file again.")
	}
	return err
}

func checkIsRegistry(head []byte) error {
	kind := filekind.Of(head)
	remedy := "Pass an OpList, such as TensorFlow's core/ops/ops.pbtxt, or a built-in release such as tf@2.19."
	switch kind {
	case filekind.Unknown, filekind.OpList:
		return nil
	case filekind.GraphDef, filekind.MetaGraph, filekind.SavedModel:
		remedy = "To check a model against a release, run: opcompat validate MODEL --against tf@2.19"
	case filekind.LFSPointer:
		remedy = "Run git lfs pull to fetch the real file."
	case filekind.HTML:
		remedy = "Download the raw file, not the page that shows it."
	case filekind.CppSource:
		remedy = "To read its REGISTER_OPs, name it as cc:PATH, or as git:REV:cc:PATH."
	case filekind.SharedLibrary, filekind.JavaSource:
		remedy = "Dump the ops from a TensorFlow that has them loaded. For the script, run: opcompat dump-script"
	}
	return inputerr.At("", 0, "not an op registry: this is %s", kind).Try("%s", remedy)
}
