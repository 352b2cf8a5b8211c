package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/internal/releasename"
	"github.com/opcompat/opcompat/registry"
)

// Outcome is what Add did.
type Outcome string

// The outcomes of Add.
const (
	Added     Outcome = "added"
	Unchanged Outcome = "unchanged" // the store already had it
	Replaced  Outcome = "replaced"
)

// ErrConflict is the error for other content under a version that is taken.
var ErrConflict = errors.New("a snapshot is immutable")

// Add stores a registry under its Name and Version. Adding the same content
// again changes nothing. Other content is refused, unless force is set.
func (s *Store) Add(ctx context.Context, reg *registry.Registry, force bool) (Snapshot, Outcome, error) {
	if _, err := releasename.Parse(reg.Name, reg.Version); err != nil {
		return Snapshot{}, "", err
	}
	if len(reg.Ops()) == 0 {
		return Snapshot{}, "", inputerr.At(reg.Origin, 0, "the registry is empty: it holds no op")
	}
	definitions := make([]definition, len(reg.Ops()))
	for i, op := range reg.Ops() {
		var err error
		if definitions[i], err = encode(op); err != nil {
			return Snapshot{}, "", err
		}
	}
	snapshot := Snapshot{reg.Release, time.Now().UTC().Truncate(time.Second), digestOf(definitions, reg.Extra), len(definitions)}
	snapshot.Version, snapshot.File, snapshot.BuiltIn = strings.TrimPrefix(reg.Version, "v"), "", false
	outcome := Added
	err := s.write(ctx, func(tx *sql.Tx) error {
		held, err := s.find(tx, snapshot.Name, snapshot.Version)
		switch how := difference(held.Snapshot, snapshot); {
		case errors.Is(err, ErrNotFound):
			return s.insert(tx, snapshot, definitions, reg.Extra)
		case err != nil:
			return err
		case how == "":
			snapshot, outcome = held.Snapshot, Unchanged
			return nil
		case !force:
			return fmt.Errorf("%s: %s@%s is already stored with %s, and %w", s.path, held.Name, held.Version, how, ErrConflict)
		}
		outcome = Replaced
		if err := s.remove(tx, held); err != nil {
			return err
		}
		return s.insert(tx, snapshot, definitions, reg.Extra)
	})
	if err != nil {
		return Snapshot{}, "", err
	}
	return snapshot, outcome, nil
}

// difference says what held has in place of what is given, or returns "". A
// fact that is not given this time contradicts nothing.
func difference(held, given Snapshot) string {
	switch {
	case held.Digest != given.Digest:
		return "other ops"
	case given.GraphDefVersion != 0 && held.GraphDefVersion == 0:
		return "no GraphDef version"
	case given.GraphDefVersion != 0 && held.GraphDefVersion != given.GraphDefVersion:
		return fmt.Sprintf("GraphDef version %d", held.GraphDefVersion)
	case given.DataTypes != nil && !slices.Equal(held.DataTypes, given.DataTypes):
		return "another list of dtypes"
	}
	return ""
}

func (s *Store) insert(tx *sql.Tx, snapshot Snapshot, definitions []definition, extra []byte) error {
	ids, err := insertDefinitions(tx, definitions)
	if err != nil {
		return err
	}
	var id int64
	err = tx.QueryRow(`
		INSERT INTO snapshots (name, version, position, graph_def_version, data_types, approximate, origin, added, digest, op_count, extra)
		VALUES (?, ?, 0, nullif(?, 0), nullif(?, 'null'), ?, ?, ?, ?, ?, ?) RETURNING id`,
		snapshot.Name, snapshot.Version, snapshot.GraphDefVersion, jsonArray(snapshot.DataTypes), snapshot.Approximate,
		snapshot.Origin, snapshot.Added.Format(time.RFC3339), snapshot.Digest, snapshot.Ops, extra).Scan(&id)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	if _, err := tx.Exec(`INSERT INTO members SELECT ?, value FROM json_each(?)`, id, jsonArray(ids)); err != nil {
		return err
	}
	return s.renumber(tx, snapshot.Name)
}

// insertDefinitions adds those that are new, and returns the IDs of all.
func insertDefinitions(tx *sql.Tx, definitions []definition) ([]int64, error) {
	// The transaction closes both statements when it ends.
	lookup, err := tx.Prepare(`SELECT id FROM definitions WHERE digest = ?`)
	if err != nil {
		return nil, err
	}
	insert, err := tx.Prepare(`
		INSERT INTO definitions (digest, op, signature, deprecated_at, encoding, body) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(definitions))
	for i, d := range definitions {
		err := lookup.QueryRow(d.digest[:]).Scan(&ids[i])
		if errors.Is(err, sql.ErrNoRows) {
			err = insert.QueryRow(d.digest[:], d.op.Name, signature(d.op), deprecatedAt(d.op), d.encoding, d.body).Scan(&ids[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Remove deletes a snapshot, and the definitions that no other one uses.
func (s *Store) Remove(ctx context.Context, name, version string) (Snapshot, error) {
	var held row
	err := s.write(ctx, func(tx *sql.Tx) (err error) {
		if held, err = s.find(tx, name, version); err != nil {
			return err
		}
		return s.remove(tx, held)
	})
	return held.Snapshot, err
}

func (s *Store) remove(tx *sql.Tx, held row) error {
	_, err := tx.Exec(`
		DELETE FROM members WHERE snapshot = ?1;
		DELETE FROM snapshots WHERE id = ?1;
		DELETE FROM definitions WHERE id NOT IN (SELECT definition FROM members)`, held.id)
	if err != nil {
		return err
	}
	return s.renumber(tx, held.Name)
}

// renumber keeps snapshots.position, since SQL cannot order versions itself.
func (s *Store) renumber(tx *sql.Tx, name string) error {
	rows, err := s.rows(tx, name)
	if err != nil {
		return err
	}
	ids := make([]int64, len(rows))
	for i, r := range rows {
		ids[i] = r.id
	}
	_, err = tx.Exec(`UPDATE snapshots SET position = o.key + 1 FROM json_each(?) o WHERE snapshots.id = o.value`, jsonArray(ids))
	return err
}
