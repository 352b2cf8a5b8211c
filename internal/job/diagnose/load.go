package diagnose

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// maxLogSize is the size of the largest log, once it is unpacked.
const maxLogSize = 64 << 20

// packers unpack what Go's own library does not read as a stream.
var packers = map[string]string{"\xfd7zXZ\x00": "xz -dc", "\x28\xb5\x2f\xfd": "zstd -dc", "\x04\x22\x4d\x18": "lz4 -dc", "PK\x03\x04": "unzip -p"}

// Load returns the text of the log at a path, or for "-" on stdin.
func Load(name string, stdin io.Reader) (string, error) {
	in := stdin
	if name != "-" || in == nil {
		f, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = f.Close() }()
		in = f
	}
	buffered := bufio.NewReader(in)
	head, _ := buffered.Peek(10)
	var err error
	switch in = buffered; {
	case filekind.Of(head) == filekind.Gzip:
		in, err = gzip.NewReader(in)
	case bytes.HasPrefix(head, []byte("BZh")) && bytes.HasSuffix(head, []byte("1AY&SY")):
		in = bzip2.NewReader(in)
	}
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(filekind.AsUTF8(in), maxLogSize+1))
	}
	for magic, command := range packers {
		if bytes.HasPrefix(text, []byte(magic)) {
			return "", inputerr.At(name, 0, "the log is compressed in a format that opcompat does not read").Try("Pass it unpacked: %s LOG | opcompat diagnose", command)
		}
	}
	switch kind := filekind.Of(text); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", inputerr.At(name, 0, "the compressed log is cut short").Try("Copy or download the file again.")
	case err != nil:
		return "", inputerr.At(name, 0, "%v", err)
	case slices.Contains([]filekind.Kind{filekind.GraphDef, filekind.MetaGraph, filekind.SavedModel, filekind.TFLite}, kind):
		return "", inputerr.At(name, 0, "this is %s, not a log", kind).Try("Give what TensorFlow printed, and the model with --model.")
	case kind == filekind.Gzip:
		return "", inputerr.At(name, 0, "the log is compressed twice").Try("Unpack it once with gunzip.")
	case len(text) > maxLogSize:
		return "", inputerr.At(name, 0, "the log is larger than %d MiB", maxLogSize>>20).Try("Pass the part around the error, as tail or grep gives it.")
	}
	return string(text), nil
}
