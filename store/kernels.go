package store

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/opcompat/opcompat/registry"
)

// kernelList is a snapshot's kernels as the store holds them. The zero value
// stands for kernels that are not known.
type kernelList struct {
	count  int
	digest string
	body   []byte
}

func encodeKernels(kernels *registry.Kernels) (kernelList, error) {
	if kernels.Len() == 0 {
		return kernelList{}, nil
	}
	wire, err := kernels.MarshalBinary()
	if err != nil {
		return kernelList{}, err
	}
	var body bytes.Buffer
	w := gzip.NewWriter(&body)
	_, err = w.Write(wire)
	err = errors.Join(err, w.Close())
	return kernelList{kernels.Len(), fmt.Sprintf("sha256:%x", sha256.Sum256(wire)), body.Bytes()}, err
}

// readKernels returns a snapshot's kernels, having checked them against their digest.
func (s *Store) readKernels(tx *sql.Tx, r row) (kernelList, error) {
	list := kernelList{count: r.KernelCount, digest: r.KernelDigest}
	if list.digest == "" {
		return kernelList{}, nil
	}
	if err := tx.QueryRow(`SELECT body FROM kernels WHERE snapshot = ?`, r.id).Scan(&list.body); err != nil {
		return kernelList{}, err
	}
	const largest = 64 << 20 // past what registry reads
	digest := sha256.New()
	wire, err := gzip.NewReader(bytes.NewReader(list.body))
	if err == nil {
		_, err = io.Copy(digest, io.LimitReader(wire, largest))
	}
	if err != nil || fmt.Sprintf("sha256:%x", digest.Sum(nil)) != list.digest {
		return kernelList{}, s.damagedSnapshot(r, "its kernels do not match their digest")
	}
	return list, nil
}

// attachTo gives a registry these kernels, to be decoded when they are asked for.
func (l kernelList) attachTo(reg *registry.Registry) {
	if l.digest != "" {
		ops := *reg
		reg.Release = reg.WithKernels(func() *registry.Kernels {
			kernels, _ := l.decode(&ops) // Add has decoded these same bytes
			return kernels
		})
	}
}

func (l kernelList) decode(of *registry.Registry) (*registry.Kernels, error) {
	return registry.ReadKernels(of.String(), bytes.NewReader(l.body), of)
}

func (l kernelList) insert(tx *sql.Tx, snapshot int64) error {
	if l.digest == "" {
		return nil
	}
	_, err := tx.Exec(`INSERT OR REPLACE INTO kernels VALUES (?, ?, ?, ?)`, snapshot, l.count, l.digest, l.body)
	return err
}
