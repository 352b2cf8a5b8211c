// Package staged writes files and folders so that none is ever seen half written.
package staged

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/opcompat/opcompat/internal/base/words"
)

// File is the new content of a file. Nil content removes the file.
type File struct {
	Name    string
	Content []byte
}

// Write replaces files in a folder. It writes all of them aside first, so a
// full disk or the end of ctx changes nothing. If the process is killed, each
// file is the old one or the new one. A link is replaced, not followed.
func Write(ctx context.Context, folder string, files ...File) error {
	for _, f := range files {
		if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
			return fmt.Errorf("%q cannot name a file in %s", f.Name, folder)
		}
	}
	stage, err := New(folder)
	if err != nil {
		return err
	}
	defer func() { _ = stage.Close() }()
	for _, f := range files {
		if err := cmp.Or(stage.add(f), unwritten(stage.final(f.Name), context.Cause(ctx))); err != nil {
			return err
		}
	}
	for _, f := range files {
		if f.Content == nil {
			err = os.Remove(stage.final(f.Name))
		} else {
			err = stage.Replace(f.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add stages a file with the very permissions of the one that it will replace.
func (s *Stage) add(f File) error {
	if f.Content == nil {
		return nil
	}
	err := s.Create(f.Name, 0o666, func(w io.Writer) error {
		_, err := w.Write(f.Content)
		return err
	})
	if old, statErr := os.Stat(s.final(f.Name)); err == nil && statErr == nil {
		return unwritten(s.final(f.Name), os.Chmod(s.Path(f.Name), old.Mode().Perm()))
	}
	return err
}

// WriteFile is Write for one path that the user chose, where a link is
// followed, and a device or pipe is written to as it is.
func WriteFile(ctx context.Context, path string, content []byte) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, content, 0)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return Write(ctx, filepath.Dir(path), File{filepath.Base(path), append([]byte{}, content...)})
}

// unwritten restates an error, which names the stage, for the final path.
func unwritten(path string, err error) error {
	if err == nil {
		return nil
	}
	if staging := new(fs.PathError); errors.As(err, &staging) {
		err = staging.Err
	} else if moving := new(os.LinkError); errors.As(err, &moving) {
		err = moving.Err
	}
	return fmt.Errorf("cannot write %s: %w\n  Nothing was changed", words.Printable(path), err)
}
