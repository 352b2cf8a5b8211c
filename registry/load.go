package registry

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/opcompat/opcompat/internal/filekind"
	"github.com/opcompat/opcompat/internal/inputerr"
)

// maxSize is the most bytes that a registry may have, after decompression.
// TensorFlow's largest has 1.4 MB.
const maxSize = 128 << 20

// load returns the content of r, decompressed and without a byte order mark.
// It looks at the start first, so a large file of another kind is not read.
func load(r io.Reader) ([]byte, error) {
	in := bufio.NewReaderSize(r, filekind.HeadSize)
	if magic, _ := in.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, readError(err)
		}
		in = bufio.NewReader(unzipped)
	}
	in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), filekind.HeadSize)
	head, err := in.Peek(filekind.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, readError(err)
	}
	if kind := filekind.Of(head); kind != filekind.Unknown && kind != filekind.OpList {
		return nil, wrongKind(kind)
	}
	data, err := io.ReadAll(io.LimitReader(in, maxSize+1))
	if err != nil {
		return nil, readError(err)
	}
	if len(data) > maxSize {
		return nil, inputerr.At("", 0, "larger than the limit of %d MiB for a registry", maxSize>>20).Try("Check that this is an OpList.")
	}
	return data, nil
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return inputerr.At("", 0, "the file is truncated: its gzip data ends early").Try("Copy or download the file again.")
	}
	return err
}

func wrongKind(kind filekind.Kind) error {
	remedy := "Pass an OpList, such as TensorFlow's core/ops/ops.pbtxt, or a built-in release such as tf@2.19."
	switch kind {
	case filekind.GraphDef, filekind.MetaGraph, filekind.SavedModel:
		remedy = "To check a model against a release, run: opcompat validate MODEL --against tf@2.19"
	case filekind.LFSPointer:
		remedy = "Run git lfs pull to fetch the real file."
	case filekind.HTML:
		remedy = "Download the raw file, not the page that shows it."
	case filekind.SharedLibrary, filekind.CppSource, filekind.JavaSource:
		remedy = "Dump the ops from a TensorFlow that has them loaded. For the script, run: opcompat dump-script"
	}
	return inputerr.At("", 0, "not an op registry: this is %s", kind).Try("%s", remedy)
}
