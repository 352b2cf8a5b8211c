package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// The values of definitions.encoding.
const (
	binaryEncoding = "binary" // an OpDef
	textEncoding   = "text"   // an OpList of one op
)

// definition is an op as the store holds it.
type definition struct {
	op       *registry.Op
	encoding string
	body     []byte
	digest   [sha256.Size]byte
}

func encode(op *registry.Op) (definition, error) {
	d := definition{op: op, encoding: binaryEncoding}
	var err error
	if d.body, err = op.MarshalBinary(); err != nil {
		// The op has a field or dtype that we know by name alone.
		d.encoding = textEncoding
		d.body, err = op.MarshalText()
	}
	d.digest = sha256.Sum256(d.body)
	return d, err
}

func (s *Store) decode(encoding string, body []byte) (*registry.Op, error) {
	if encoding == binaryEncoding {
		return s.decoder.Decode(body)
	}
	list, err := registry.Read("a definition", bytes.NewReader(body), registry.ReadOptions{})
	if err != nil {
		return nil, err
	}
	return list.Ops()[0], nil
}

// digestOf identifies a snapshot's content. The definitions are sorted by name.
func digestOf(definitions []definition, extra []byte) string {
	h := sha256.New()
	for _, d := range definitions {
		h.Write(d.digest[:])
	}
	h.Write(extra)
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}

// signature is the op on one line, for people who query the store.
func signature(op *registry.Op) string {
	text := "(" + joined(op.Inputs, ", ") + ") -> (" + joined(op.Outputs, ", ") + ")"
	if len(op.Attrs) > 0 {
		text += "; " + joined(op.Attrs, "; ")
	}
	return text
}

func joined[T fmt.Stringer](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

func deprecatedAt(op *registry.Op) sql.Null[int] {
	if op.Deprecation == nil {
		return sql.Null[int]{}
	}
	return sql.Null[int]{V: op.Deprecation.Version, Valid: true}
}
