package filekind

import (
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AsUTF8 drops a byte order mark, and converts the UTF-16 that one announces.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Head reads the part of a file that Of needs: its start or, where that is all
// comments, what follows them.
func Head(r io.Reader) ([]byte, error) {
	r = AsUTF8(r)
	var head []byte
	for {
		more, err := io.ReadAll(io.LimitReader(r, int64(HeadSize-len(head))))
		if head = append(head, more...); err != nil || len(head) < HeadSize || !IsText(head) {
			return head, err
		}
		rest := head
		for bytes.HasPrefix(bytes.TrimSpace(rest), []byte("#")) && bytes.Contains(rest, []byte("\n")) {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		if len(rest) > HeadSize/2 {
			return head, nil
		}
		head = rest
	}
}

// OfFile is Of for the file at a path.
func OfFile(path string) (Kind, error) {
	f, err := os.Open(path)
	if err != nil {
		return Unknown, err
	}
	head, err := Head(f)
	return Of(head), errors.Join(err, f.Close())
}
