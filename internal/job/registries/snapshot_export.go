package registries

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

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/job/resolve"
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
func (r Jobs) ExportTo(w io.Writer, reg *registry.Registry, encoding Encoding) error {
	if reg.BuiltIn {
		if stored, err := r.FindSnapshot(resolve.StoredPrefix + reg.Name + "@" + reg.Version); err == nil {
			r.warnOfShadow(stored)
		}
	}
	whole := *reg
	if reg.GraphDefVersion != 0 || reg.DataTypes != nil {
		whole.Header = reg.Release
		whole.Header.Version = cmp.Or(reg.Version, reg.Header.Version)
	}
	return writeEncoded(w, reg, &whole, encoding)
}

// ExportKernelsTo writes a registry's kernels as a KernelList.
func (r Jobs) ExportKernelsTo(w io.Writer, reg *registry.Registry, encoding Encoding) error {
	if reg.Kernels() == nil {
		return inputerr.At(reg.String(), 0, "its kernels are not known").Try("A snapshot gets them from snapshot add --kernels.")
	}
	return writeEncoded(w, reg, reg.Kernels(), encoding)
}

type marshaler interface {
	MarshalText() ([]byte, error)
	MarshalBinary() ([]byte, error)
}

func writeEncoded(w io.Writer, reg *registry.Registry, list marshaler, encoding Encoding) error {
	marshal, other := list.MarshalText, BinaryEncoding
	if encoding == BinaryEncoding {
		marshal, other = list.MarshalBinary, TextEncoding
	}
	data, err := marshal()
	if err != nil {
		return inputerr.At(reg.String(), 0, "%v", err).Try("Pass --encoding %s.", other)
	}
	_, err = w.Write(data)
	return err
}

// ExportFiles writes the ops and the kernels to files, of which either may be "".
// Nothing is written unless both can be encoded. With no encoding, a path that
// ends in .pb is binary. A further .gz compresses it.
func (r Jobs) ExportFiles(ctx context.Context, opsPath, kernelsPath string, reg *registry.Registry, encoding Encoding) error {
	if opsPath == "" && kernelsPath == "" {
		return errors.New("there is no path to export to")
	}
	if filepath.Clean(opsPath) == filepath.Clean(kernelsPath) || sameFile(opsPath, kernelsPath) {
		return inputerr.At(kernelsPath, 0, "the ops and the kernels cannot share a file").Try("Choose another output file.")
	}
	ops, opsErr := r.fileContent(opsPath, reg, encoding, r.ExportTo)
	kernels, kernelsErr := r.fileContent(kernelsPath, reg, encoding, r.ExportKernelsTo)
	err := cmp.Or(opsErr, kernelsErr)
	if err == nil && kernelsPath != "" {
		err = staged.WriteFile(ctx, kernelsPath, kernels)
	}
	if err == nil && opsPath != "" {
		err = staged.WriteFile(ctx, opsPath, ops)
	}
	return err
}

func (r Jobs) fileContent(path string, reg *registry.Registry, encoding Encoding, export func(io.Writer, *registry.Registry, Encoding) error) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	if sameFile(path, r.StorePath()) {
		return nil, inputerr.At(path, 0, "this is the store itself").Try("Choose another output file.")
	}
	base, compress := strings.CutSuffix(strings.ToLower(path), ".gz")
	if encoding == "" && filepath.Ext(base) == ".pb" {
		encoding = BinaryEncoding
	}
	var content bytes.Buffer
	var err error
	if compress {
		w := gzip.NewWriter(&content)
		err = errors.Join(export(w, reg, encoding), w.Close())
	} else {
		err = export(&content, reg, encoding)
	}
	return content.Bytes(), err
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
