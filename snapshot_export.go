package opcompat

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/staged"
	"github.com/opcompat/opcompat/registry"
)

// Encoding is a way to write a registry.
type Encoding string

// The encodings.
const (
	TextEncoding   Encoding = "text"
	BinaryEncoding Encoding = "binary"
)

// ExportTo writes a registry as an OpList, with every field that it was read
// with. Text, the default, also carries a release's GraphDef version and dtypes.
func (r *Resolver) ExportTo(w io.Writer, reg *registry.Registry, encoding Encoding) error {
	if reg.BuiltIn {
		if stored, err := r.FindSnapshot(storedPrefix + reg.Name + "@" + reg.Version); err == nil {
			r.warnOfShadow(stored)
		}
	}
	whole := *reg
	if reg.GraphDefVersion != 0 || reg.DataTypes != nil {
		whole.Header = reg.Release
		whole.Header.Version = cmp.Or(reg.Version, reg.Header.Version)
	}
	marshal, other := whole.MarshalText, BinaryEncoding
	if encoding == BinaryEncoding {
		marshal, other = whole.MarshalBinary, TextEncoding
	}
	data, err := marshal()
	if err != nil {
		return inputerr.At(reg.String(), 0, "%v", err).Try("Pass --encoding %s.", other)
	}
	_, err = w.Write(data)
	return err
}

// Export is ExportTo for a file, which is written whole or not at all. With no
// encoding, a path that ends in .pb is binary. A further .gz compresses it.
func (r *Resolver) Export(ctx context.Context, path string, reg *registry.Registry, encoding Encoding) error {
	if sameFile(path, r.storePath()) {
		return inputerr.At(path, 0, "this is the store itself").Try("Choose another output file.")
	}
	base, compress := strings.CutSuffix(strings.ToLower(path), ".gz")
	if encoding == "" && filepath.Ext(base) == ".pb" {
		encoding = BinaryEncoding
	}
	var content bytes.Buffer
	var err error
	if compress {
		w := gzip.NewWriter(&content)
		err = errors.Join(r.ExportTo(w, reg, encoding), w.Close())
	} else {
		err = r.ExportTo(&content, reg, encoding)
	}
	if err != nil {
		return err
	}
	return staged.WriteFile(ctx, path, content.Bytes())
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
