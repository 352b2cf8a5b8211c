package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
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

// content is a snapshot with all that is stored for it.
type content struct {
	Snapshot
	definitions []definition
	extra       []byte
	kernels     kernelList
}

func contentOf(reg *registry.Registry) (c content, err error) {
	if _, err := releasename.Parse(reg.Name, reg.Version); err != nil {
		return c, err
	}
	if len(reg.Ops()) == 0 {
		return c, inputerr.At(reg.Origin, 0, "the registry is empty: it holds no op")
	}
	c.definitions, c.extra = make([]definition, len(reg.Ops())), reg.Extra
	for i, op := range reg.Ops() {
		if c.definitions[i], err = encode(op); err != nil {
			return c, err
		}
	}
	if c.kernels, err = encodeKernels(reg.Kernels()); err == nil && c.kernels.count > 0 {
		_, err = c.kernels.decode(reg)
	}
	c.Snapshot = Snapshot{
		reg.WithKernels(nil), time.Now().UTC().Truncate(time.Second), digestOf(c.definitions, c.extra), len(c.definitions),
		c.kernels.count, c.kernels.digest,
	}
	c.Version, c.File, c.BuiltIn, c.Requested = strings.TrimPrefix(reg.Version, "v"), "", false, ""
	c.Source = reg.Source
	return c, err
}

// Add stores a registry, with its kernels if it has any, under its Name and
// Version. Adding the same content again changes nothing. Other content is
// refused, and so is a snapshot that is there but damaged, unless force is set.
func (s *Store) Add(ctx context.Context, reg *registry.Registry, force bool) (Snapshot, Outcome, error) {
	c, err := contentOf(reg)
	if err != nil {
		return Snapshot{}, "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// What was decoded earlier may have been damaged since, or may be mended now.
	clear(s.decoded)
	defer clear(s.decoded)
	var outcome Outcome
	err = s.write(ctx, func(tx *sql.Tx) error {
		held, err := s.find(tx, c.Name, c.Version)
		if errors.Is(err, ErrNotFound) {
			outcome, err = Added, nil
		} else if err == nil {
			outcome, err = s.weigh(tx, held, &c, force)
		}
		if err != nil || outcome == Unchanged {
			return err
		}
		if err := s.upgrade(tx); err != nil {
			return err
		}
		if outcome == Replaced {
			if err := s.remove(tx, held); err != nil {
				return err
			}
		}
		return s.insert(tx, c)
	})
	if err != nil {
		return Snapshot{}, "", err
	}
	return c.Snapshot, outcome, nil
}

// weigh decides what becomes of a snapshot that is held under c's version. Where
// c only repeats it, c takes on the facts that were not given this time.
func (s *Store) weigh(tx *sql.Tx, held row, c *content, force bool) (Outcome, error) {
	switch how := difference(held.Snapshot, c.Snapshot); {
	case held.fault == nil && how != "" && !force:
		return "", fmt.Errorf("%s: %s@%s is already stored with %s, and %w", s.path, held.Name, held.Version, how, ErrConflict)
	case force && (how != "" || c.KernelsAreSource() && !held.KernelsAreSource() && held.KernelDigest == ""):
		return Replaced, nil
	}
	kernels, kernelsErr := s.readKernels(tx, held)
	_, err := s.loadOps(tx, held)
	if err = cmp.Or(err, kernelsErr); err == nil {
		c.Snapshot = held.Snapshot
		return Unchanged, nil
	} else if !force || !errors.As(err, new(damage)) {
		return "", err
	}
	if c.GraphDefVersion = held.GraphDefVersion; c.DataTypes == nil {
		c.DataTypes = held.DataTypes
	}
	if kernelsErr == nil && !c.KernelsAreSource() {
		c.kernels, c.KernelCount, c.KernelDigest = kernels, kernels.count, kernels.digest
	}
	return Replaced, nil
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
	case given.KernelsAreSource() && !held.KernelsAreSource():
		// They came with the C++, unasked, so they contradict nothing either.
	case given.KernelDigest != "" && held.KernelDigest == "":
		return "no kernels"
	case given.KernelDigest != "" && held.KernelDigest != given.KernelDigest:
		return "other kernels"
	}
	return ""
}

func (s *Store) insert(tx *sql.Tx, c content) error {
	ids, err := insertDefinitions(tx, c.definitions)
	if err != nil {
		return err
	}
	source, _ := json.Marshal(c.Source) // strings cannot fail
	var id int64
	err = tx.QueryRow(`
		INSERT INTO snapshots (name, version, position, graph_def_version, data_types, approximate, origin, added, digest, op_count, extra, source)
		VALUES (?, ?, 0, nullif(?, 0), nullif(?, 'null'), ?, ?, ?, ?, ?, ?, nullif(?, 'null')) RETURNING id`,
		c.Name, c.Version, c.GraphDefVersion, jsonArray(c.DataTypes), c.Approximate,
		c.Origin, c.Added.Format(time.RFC3339), c.Digest, c.Ops, c.extra, string(source)).Scan(&id)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	if _, err := tx.Exec(`INSERT INTO members SELECT ?, value FROM json_each(?)`, id, jsonArray(ids)); err != nil {
		return err
	}
	if err := c.kernels.insert(tx, id); err != nil {
		return err
	}
	return s.renumber(tx, c.Name)
}

// insertDefinitions adds those that are new, and returns the IDs of all. It also
// rewrites one that is damaged, which mends every snapshot that shares it.
func insertDefinitions(tx *sql.Tx, definitions []definition) ([]int64, error) {
	// The transaction closes both statements when it ends.
	lookup, err := tx.Prepare(`SELECT id FROM definitions WHERE digest = ? AND op = ? AND encoding = ? AND body = ?`)
	if err != nil {
		return nil, err
	}
	insert, err := tx.Prepare(`
		INSERT INTO definitions (digest, op, signature, deprecated_at, encoding, body) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (digest) DO UPDATE SET op = ?2, signature = ?3, deprecated_at = ?4, encoding = ?5, body = ?6 RETURNING id`)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(definitions))
	for i, d := range definitions {
		err := lookup.QueryRow(d.digest[:], d.op.Name, d.encoding, d.body).Scan(&ids[i])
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
		if err := s.upgrade(tx); err != nil {
			return err
		}
		return s.remove(tx, held)
	})
	return held.Snapshot, err
}

func (s *Store) remove(tx *sql.Tx, held row) error {
	_, err := tx.Exec(`
		DELETE FROM members WHERE snapshot = ?1;
		DELETE FROM kernels WHERE snapshot = ?1;
		DELETE FROM snapshots WHERE id = ?1;
		DELETE FROM definitions WHERE id NOT IN (SELECT definition FROM members)`, held.id)
	if err != nil {
		return err
	}
	return s.renumber(tx, held.Name)
}

// renumber keeps snapshots.position, since SQL cannot order versions itself. No
// name stands for all.
func (s *Store) renumber(tx *sql.Tx, name string) error {
	rows, err := s.rows(tx, name)
	if err != nil {
		return err
	}
	var ids []int64
	for i, r := range rows {
		if ids = append(ids, r.id); i+1 < len(rows) && strings.EqualFold(rows[i+1].Name, r.Name) {
			continue
		}
		_, err := tx.Exec(`UPDATE snapshots SET position = o.key + 1 FROM json_each(?) o WHERE snapshots.id = o.value`, jsonArray(ids))
		if ids = nil; err != nil {
			return err
		}
	}
	return nil
}
