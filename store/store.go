// Package store keeps snapshots of op registries in one SQLite file. Each
// distinct op definition is stored once, and every change is one transaction,
// so processes can share a store and a crash leaves each snapshot whole or
// absent.
package store

import (
	"context"
	"database/sql"
	_ "embed" // for the schema
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
)

// These two stand in the file's header. The SQL files set them.
const (
	applicationID = 0x6f70636d
	format        = 3
)

var (
	//go:embed schema.sql
	schema string
	//go:embed format2.sql
	toFormat2 string
	//go:embed format3.sql
	toFormat3 string
)

// Store is an open snapshot store. It is safe for concurrent use.
type Store struct {
	path string
	db   *sql.DB

	mu      sync.Mutex
	decoder registry.Decoder
	decoded map[int64]definition // by row ID, which is never reused
}

// Open opens an existing store, which may be read-only. Where there is none
// yet, the error matches fs.ErrNotExist.
func Open(path string) (*Store, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	// Not "ro": a reader must be able to roll back what a killed writer left.
	// SQLite opens a write-protected file for reading all the same.
	return open(path, "rw", func(s *Store) error {
		return s.read(func(tx *sql.Tx) error {
			blank, err := s.checkFormat(tx)
			if err == nil && blank {
				return &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
			}
			return err
		})
	})
}

// Create opens a store, and makes it first if there is none.
func Create(path string) (*Store, error) {
	return open(path, "rwc", func(s *Store) error {
		return s.write(context.Background(), func(tx *sql.Tx) error {
			blank, err := s.checkFormat(tx)
			if err == nil && blank {
				_, err = tx.Exec(schema + toFormat2 + toFormat3)
			}
			return err
		})
	})
}

func open(path, mode string, prepare func(*Store) error) (*Store, error) {
	// SQLite takes a file of one byte for an empty one, and would overwrite it.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() == 1) {
		return nil, notAStore(path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// The default rollback journal keeps the store one file, which can be
	// committed, copied, or read from a read-only folder. WAL would not.
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "mode=" + mode + "&_txlock=immediate&_pragma=busy_timeout(120000)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{path: path, db: db, decoded: map[int64]definition{}}
	if err := prepare(s); err != nil {
		_ = db.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

// checkFormat refuses what is no store of ours. A blank file is one that has
// just been created, perhaps by a process that was then killed.
func (s *Store) checkFormat(tx *sql.Tx) (blank bool, err error) {
	var id, version, edits int
	err = tx.QueryRow(`SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version`).Scan(&id, &version, &edits)
	switch {
	case err != nil:
		return false, err
	case id == 0 && version == 0 && edits == 0:
		return true, nil
	case id != applicationID:
		return false, notAStore(s.path)
	case version > format:
		return false, inputerr.At(s.path, 0, "the store has format %d, from a newer opcompat; this one reads up to format %d", version, format).
			Try("Upgrade opcompat.")
	}
	return false, nil
}

func formatOf(tx *sql.Tx) (version int, err error) {
	err = tx.QueryRow(`PRAGMA user_version`).Scan(&version)
	return version, err
}

// upgrade brings the store to the present format. It is part of the transaction
// that first changes the store, so a kill leaves the old format with the old
// content, and a store that is only read stays fit for an older opcompat.
func (s *Store) upgrade(tx *sql.Tx) error {
	version, err := formatOf(tx)
	if err != nil || version == format {
		return err
	}
	steps := toFormat3
	if version == 1 {
		steps = toFormat2 + toFormat3
	}
	if _, err := tx.Exec(steps); err != nil {
		return err
	}
	// Format 1 had rc10 before rc2.
	return s.renumber(tx, "")
}

func notAStore(path string) error {
	return inputerr.At(path, 0, "not an opcompat store").Try("Name another file with --store or $OPCOMPAT_STORE.")
}

func (s *Store) read(do func(*sql.Tx) error) error {
	return s.explain(s.transact(context.Background(), &sql.TxOptions{ReadOnly: true}, do))
}

func (s *Store) write(ctx context.Context, do func(*sql.Tx) error) error {
	err := s.transact(ctx, nil, do)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.explain(err)
}

func (s *Store) transact(ctx context.Context, options *sql.TxOptions, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// explain words SQLite's errors for people.
func (s *Store) explain(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	const primaryCode = 0xff
	switch failure.Code() & primaryCode {
	case codes.SQLITE_NOTADB:
		return notAStore(s.path)
	case codes.SQLITE_CORRUPT:
		return s.damaged(err.Error())
	case codes.SQLITE_FULL, codes.SQLITE_IOERR:
		return inputerr.At(s.path, 0, "%v", err).Try("The store is as it was. Check that the disk has room, and try again.")
	case codes.SQLITE_READONLY:
		return inputerr.At(s.path, 0, "the store is read-only").Try("Writing needs permission for both the file and its folder.")
	case codes.SQLITE_CANTOPEN:
		return inputerr.At(s.path, 0, "cannot open the store").Try("Check that its folder exists, and the permissions of both.")
	case codes.SQLITE_BUSY:
		return inputerr.At(s.path, 0, "another process has kept the store locked for two minutes").Try("Close that program and try again.")
	}
	return inputerr.At(s.path, 0, "%v", err)
}

func (s *Store) damaged(how string) error {
	return inputerr.At(s.path, 0, "the store is damaged: %s", how).Try("Restore it from a copy, or add its snapshots to a new store.")
}

// damage is a fault in one snapshot, which adding it again can mend.
type damage struct{ place *inputerr.Error }

func (d damage) Error() string { return d.place.Error() }
func (d damage) Unwrap() error { return d.place }

func (s *Store) damagedSnapshot(r row, how string) error {
	return damage{inputerr.At(s.path, 0, "the store is damaged: %s@%s: %s", r.Name, r.Version, how).
		Try("Restore it from a copy, or mend the snapshot: opcompat snapshot add %s REGISTRY --force", words.Shell(r.Name+"@"+r.Version))}
}
