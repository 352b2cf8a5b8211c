package tflite

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
)

// labels is the zip of label files and vocabularies that may end a model.
type labels zip.Reader

var errDamagedLabels = errors.New("the zip of labels at the end of the file is damaged, and cannot be copied")

// labels returns nil if the model has none.
func (m *Model) labels() (*labels, error) {
	archive, err := zip.NewReader(m.source, m.source.size)
	if err == nil || errors.Is(err, zip.ErrInsecurePath) {
		for _, f := range archive.File {
			if at, err := f.DataOffset(); err != nil || at > m.source.size || f.CompressedSize64 > uint64(m.source.size-at) {
				return nil, errDamagedLabels
			}
		}
		return (*labels)(archive), nil
	}
	// Weights can hold any bytes, so only the very end counts as the sign of a zip.
	const endRecord = 22
	end := make([]byte, endRecord)
	if _, _ = m.source.ReadAt(end, max(0, m.source.size-endRecord)); bytes.HasPrefix(end, []byte("PK\x05\x06")) {
		return nil, errDamagedLabels
	}
	return nil, nil
}

// Labels returns the names of the files in the zip that ends the model.
func (m *Model) Labels() []string {
	var names []string
	if archive, _ := m.labels(); archive != nil {
		for _, f := range archive.File {
			names = append(names, f.Name)
		}
	}
	return names
}

// write copies the entries as they are. Their offsets count from the start of the model.
func (l *labels) write(w io.Writer, at int64) error {
	if l == nil {
		return nil
	}
	out := zip.NewWriter(w)
	out.SetOffset(at)
	for _, f := range l.File {
		if err := out.Copy(f); err != nil {
			return err
		}
	}
	return errors.Join(out.SetComment(l.Comment), out.Close())
}
