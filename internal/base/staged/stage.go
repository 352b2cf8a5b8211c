package staged

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Stage is a hidden folder in which files and folders are built under their
// names, and from which Publish moves them into the folder that holds it.
type Stage struct {
	folder, aside string
	created       []string // the folders that NewWithParents made, innermost first
}

// New makes a stage in a folder.
func New(folder string) (*Stage, error) {
	aside, err := os.MkdirTemp(folder, ".opcompat-")
	if err != nil {
		return nil, unwritten(folder, err)
	}
	return &Stage{folder: folder, aside: aside}, nil
}

// NewWithParents is New for a folder that may not exist yet. Unless something
// is published, Close removes it again.
func NewWithParents(folder string) (s *Stage, err error) {
	var missing []string
	for path := folder; !exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		missing = append(missing, path)
	}
	// Another stage's Close can take a folder away between the two steps.
	for range 10 {
		if err = os.MkdirAll(folder, 0o777); err != nil {
			err = unwritten(folder, err)
		} else if s, err = New(folder); err == nil {
			s.created = missing
			return s, nil
		}
	}
	return nil, err
}

// Close removes the stage, with all that was not published or was replaced.
func (s *Stage) Close() error {
	err := os.RemoveAll(s.aside)
	for _, folder := range s.created {
		_ = os.Remove(folder) // only if it is empty
	}
	return err
}

// Path returns where a name is until it is published.
func (s *Stage) Path(name string) string { return filepath.Join(s.aside, name) }

func (s *Stage) final(name string) string { return filepath.Join(s.folder, name) }

// Mkdir makes a folder.
func (s *Stage) Mkdir(name string, perm fs.FileMode) error {
	return unwritten(s.final(name), os.Mkdir(s.Path(name), s.narrowed(name, perm|0o700)))
}

// Content writes what a file is to hold.
type Content func(io.Writer) error

// Create writes a file through to the disk. The content is handed the *os.File.
func (s *Stage) Create(name string, perm fs.FileMode, content Content) error {
	f, err := os.OpenFile(s.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.narrowed(name, perm|0o600))
	if err != nil {
		return unwritten(s.final(name), err)
	}
	if err = content(f); err == nil {
		err = f.Sync()
	}
	err = errors.Join(err, f.Close())
	if own := new(fs.PathError); errors.As(err, &own) && own.Path == f.Name() {
		return unwritten(s.final(name), err)
	}
	return err
}

// narrowed keeps a file as private as the one that it will replace.
func (s *Stage) narrowed(name string, perm fs.FileMode) fs.FileMode {
	if old, err := os.Stat(s.final(name)); err == nil {
		return perm & (old.Mode().Perm() | 0o700)
	}
	return perm
}

// CopyOf is the content of another file. Between two files, the kernel does the
// copying, and clones the blocks where the file system can.
func CopyOf(ctx context.Context, path string) Content {
	return func(w io.Writer) error {
		in, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = in.Close() }()
		for ctx.Err() == nil {
			if _, err := io.CopyN(w, in, 64<<20); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return ctx.Err()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
