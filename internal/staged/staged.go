// Package staged replaces files so that none is ever seen half written.
package staged

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/natefinch/atomic"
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
	aside, err := os.MkdirTemp(folder, ".opcompat-")
	if err != nil {
		return unwritten(folder, err)
	}
	defer func() { _ = os.RemoveAll(aside) }()
	for i, f := range files {
		final := filepath.Join(folder, f.Name)
		if err := cmp.Or(create(filepath.Join(aside, strconv.Itoa(i)), f.Content, final), context.Cause(ctx)); err != nil {
			return unwritten(final, err)
		}
	}
	for i, f := range files {
		if final := filepath.Join(folder, f.Name); f.Content == nil {
			err = os.Remove(final)
		} else {
			err = atomic.ReplaceFile(filepath.Join(aside, strconv.Itoa(i)), final)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// create writes a file through to the disk, with the permissions of the file
// that it will replace. atomic.WriteFile would make every new file private.
func create(path string, content []byte, replaces string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if old, statErr := os.Stat(replaces); statErr == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(content)
	}
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func unwritten(path string, err error) error {
	var temporary *fs.PathError
	if errors.As(err, &temporary) {
		err = temporary.Err
	}
	return fmt.Errorf("cannot write %s: %w\n  Nothing was changed", path, err)
}
