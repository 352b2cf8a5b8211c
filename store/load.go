package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/registry"
)

// Load returns a snapshot's registry, having checked it against its digest.
// An op that two snapshots share is the same pointer in both.
func (s *Store) Load(name, version string) (*registry.Registry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var reg *registry.Registry
	err := s.read(func(tx *sql.Tx) error {
		r, err := s.find(tx, name, version)
		if err != nil {
			return err
		}
		if reg, err = s.loadOps(tx, r); err != nil {
			return err
		}
		kernels, err := s.readKernels(tx, r)
		kernels.attachTo(reg)
		return err
	})
	if err != nil {
		return nil, err
	}
	return reg, nil
}

func (s *Store) loadOps(tx *sql.Tx, r row) (*registry.Registry, error) {
	if r.fault != nil {
		return nil, r.fault
	}
	definitions, err := s.members(tx, r)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(definitions, func(a, b definition) int { return strings.Compare(a.op.Name, b.op.Name) })
	if digestOf(definitions, r.extra) != r.Digest || len(definitions) != r.Ops {
		return nil, s.damagedSnapshot(r, "its ops do not match its digest")
	}
	ops := make([]*registry.Op, len(definitions))
	for i, d := range definitions {
		ops[i] = d.op
	}
	reg := registry.New(r.Release, ops)
	reg.Extra = r.extra
	return reg, nil
}

// members returns a snapshot's definitions. IDs travel as JSON arrays, which
// is several times faster than a row or a statement for each.
func (s *Store) members(tx *sql.Tx, r row) ([]definition, error) {
	var array []byte
	if err := tx.QueryRow(`SELECT json_group_array(definition) FROM members WHERE snapshot = ?`, r.id).Scan(&array); err != nil {
		return nil, err
	}
	var ids []int64
	if err := json.Unmarshal(array, &ids); err != nil {
		return nil, s.damagedSnapshot(r, err.Error())
	}
	missing := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return s.decoded[id].op != nil })
	if err := s.fetch(tx, r, missing); err != nil {
		return nil, err
	}
	definitions := make([]definition, len(ids))
	for i, id := range ids {
		if definitions[i] = s.decoded[id]; definitions[i].op == nil {
			return nil, s.damagedSnapshot(r, fmt.Sprintf("definition %d is missing", id))
		}
	}
	return definitions, nil
}

func (s *Store) fetch(tx *sql.Tx, r row, ids []int64) error {
	rows, err := tx.Query(`SELECT id, encoding, body FROM definitions WHERE id IN (SELECT value FROM json_each(?))`, jsonArray(ids))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var id int64
		var encoding string
		var body []byte
		if err := rows.Scan(&id, &encoding, &body); err != nil {
			return err
		}
		op, err := s.decode(encoding, body)
		if err != nil {
			return s.damagedSnapshot(r, fmt.Sprintf("definition %d: %v", id, err))
		}
		s.decoded[id] = definition{op: op, digest: sha256.Sum256(body)}
	}
	return rows.Err()
}

// jsonArray returns "null" for a nil slice.
func jsonArray[T ~int32 | ~int64](numbers []T) string {
	text, _ := json.Marshal(numbers) // numbers cannot fail
	return string(text)
}
