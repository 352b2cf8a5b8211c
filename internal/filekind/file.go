package filekind

import (
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AsUTF8 drops a byte order mark, and converts the UTF-16 that one announces.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// OfFile is Of for the file at a path.
func OfFile(path string) (Kind, error) {
	f, err := os.Open(path)
	if err != nil {
		return Unknown, err
	}
	head, err := io.ReadAll(io.LimitReader(AsUTF8(f), HeadSize))
	return Of(head), errors.Join(err, f.Close())
}
