package filekind

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AsUTF8 drops a byte order mark, and converts the UTF-16 that one announces.
func AsUTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// WithLineFeeds turns CR into LF in text that has no LF, which would else be one line.
func WithLineFeeds(text []byte) []byte {
	if bytes.Contains(text, []byte("\n")) {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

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

// File is what Identify finds out.
type File struct {
	Kind Kind
	Text bool
	// Head is what the function of that name returns.
	Head []byte
}

// Identify tells the kind of a file. It reads past the head where a binary
// file starts with a large field that does not give it away.
func Identify(r io.ReaderAt) (File, error) {
	head, err := Head(io.NewSectionReader(r, 0, math.MaxInt64))
	f := File{Kind: ofMagic(head), Text: IsText(head), Head: head}
	if err != nil || f.Kind != Unknown {
		return f, err
	}
	s := newScanner(r)
	named := firstFields[string(firstField(head))] != ""
	// Control characters are a poor guide: a string in text may have some, and a
	// list of long file names in binary debug info has none.
	if named && f.Text {
		f.Kind = ofText(head)
	} else if kind := s.byNodes(whole, 0); kind != Unknown {
		f.Kind, f.Text = kind, false
	} else if f.Text = f.Text || named; f.Text {
		f.Kind = ofText(head)
	} else {
		f.Kind = s.withoutNodes()
	}
	return f, s.err
}

// OfFile returns the kind of the file at a path.
func OfFile(path string) (Kind, error) {
	f, err := os.Open(path)
	if err != nil {
		return Unknown, err
	}
	file, err := Identify(f)
	return file.Kind, errors.Join(err, f.Close())
}
