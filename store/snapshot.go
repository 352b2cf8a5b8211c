package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

// ErrNotFound is the error for a snapshot that the store lacks.
var ErrNotFound = errors.New("no such snapshot")

// Snapshot describes one stored registry. Its Origin is where the ops were
// read from when it was added.
type Snapshot struct {
	registry.Release
	Added time.Time
	// Digest identifies the ops, documentation included: "sha256:…".
	Digest string
	// Ops is the number of ops.
	Ops int
	// KernelCount and KernelDigest are 0 and "" unless the snapshot has kernels.
	// Those themselves come with Load.
	KernelCount  int
	KernelDigest string
}

// row is a snapshot with what only the store needs.
type row struct {
	Snapshot
	id     int64
	parsed *version.Version
	extra  []byte
	// fault is the damage to the row's own facts, if any.
	fault error
}

// List returns the snapshots with a name, or all for "", by name and then by
// version. Letter case does not count in a name.
func (s *Store) List(name string) ([]Snapshot, error) {
	var list []Snapshot
	err := s.read(func(tx *sql.Tx) error {
		rows, err := s.rows(tx, name)
		for _, r := range rows {
			list, err = append(list, r.Snapshot), cmp.Or(err, r.fault)
		}
		return err
	})
	return list, err
}

func (s *Store) rows(tx *sql.Tx, name string) ([]row, error) {
	rows, err := s.query(tx, `?1 = '' OR name = ?1`, name)
	// The positions in an older store can follow another order of versions.
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), releasename.CompareParsed(a.parsed, b.parsed))
	})
	return rows, err
}

func (s *Store) query(tx *sql.Tx, condition string, args ...any) ([]row, error) {
	kernels, source := "kernels", "ifnull(source, 'null')"
	switch version, err := formatOf(tx); {
	case err != nil:
		return nil, err
	case version == 1:
		kernels = "(SELECT NULL AS snapshot, NULL AS kernel_count, NULL AS digest)"
		fallthrough
	case version == 2:
		source = "'null'"
	}
	result, err := tx.Query(`
		SELECT id, name, version, ifnull(graph_def_version, 0), ifnull(data_types, 'null'),
			approximate, origin, added, s.digest, op_count, extra, ifnull(kernel_count, 0), ifnull(k.digest, ''), `+source+`
		FROM snapshots s LEFT JOIN `+kernels+` k ON k.snapshot = s.id WHERE `+condition+` ORDER BY name, position`, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = result.Close() }()
	var rows []row
	for result.Next() {
		var r row
		var types, added, source string
		// Scan fills the columns in order, so a row with a bad fact still has its name.
		fault := result.Scan(&r.id, &r.Name, &r.Version, &r.GraphDefVersion, &types, &r.Approximate, &r.Origin, &added,
			&r.Digest, &r.Ops, &r.extra, &r.KernelCount, &r.KernelDigest, &source)
		if r.parsed, err = releasename.ParseVersion(r.Version); err != nil {
			return nil, s.damaged(cmp.Or(fault, err).Error())
		}
		fault = cmp.Or(fault, json.Unmarshal([]byte(types), &r.DataTypes), json.Unmarshal([]byte(source), &r.Source), r.Added.UnmarshalText([]byte(added)))
		if fault != nil {
			r.fault = s.damagedSnapshot(r, fault.Error())
		}
		rows = append(rows, r)
	}
	return rows, result.Err()
}

// find returns the snapshot with a version, however that is spelt: 1.2 is 1.2.0.
func (s *Store) find(tx *sql.Tx, name, spelling string) (row, error) {
	want, err := releasename.Parse(name, spelling)
	if err != nil {
		return row{}, err
	}
	rows, err := s.query(tx, `name = ? AND version = ?`, name, spelling)
	if err == nil && len(rows) == 0 {
		rows, err = s.rows(tx, name)
	}
	if err != nil {
		return row{}, err
	}
	for _, r := range rows {
		if r.parsed.Equal(want) {
			return r, nil
		}
	}
	return row{}, fmt.Errorf("%s: %w: %s@%s", s.path, ErrNotFound, name, spelling)
}
