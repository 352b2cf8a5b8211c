package staged

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// Publish gives finished files and folders their final names, in order, so the
// last is the sign that all are there. If a name is taken, even by a run that
// ends at the same moment, it publishes none and returns fs.ErrExist.
func (s *Stage) Publish(names ...string) error {
	for i, name := range names {
		if err := moveNew(s.Path(name), s.final(name)); err != nil {
			for _, name := range names[:i] {
				_ = os.Rename(s.final(name), s.Path(name))
			}
			return unwritten(s.final(name), err)
		}
	}
	return nil
}

func moveNew(from, to string) error {
	// Unlike a rename, a link never replaces a file. Where there are no links,
	// look first. A folder cannot be renamed over a file or a folder with files.
	if os.Link(from, to) == nil {
		return os.Remove(from)
	}
	if !exists(to) {
		if err := os.Rename(from, to); err == nil || !exists(to) {
			return err
		}
	}
	return fs.ErrExist
}

// Replace is Publish for names that may be taken. Each goes from old to new in
// one step. An old last file never stands beside new others: where those change,
// it is removed first.
func (s *Stage) Replace(names ...string) error {
	if others, last := names[:len(names)-1], names[len(names)-1]; len(others) > 0 {
		defer s.lock()()
		if slices.ContainsFunc(others, s.changes) {
			if err := os.Remove(s.final(last)); err != nil && exists(s.final(last)) {
				return unwritten(s.final(last), err)
			}
		}
	}
	for _, name := range names {
		if err := replace(s.Path(name), s.final(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) changes(name string) bool {
	same, _ := Holds(s.final(name), CopyOf(context.Background(), s.Path(name)))
	return !same
}

// lock keeps two runs from interleaving their files, where the system can lock
// a folder. It does not wait for ever: the holder may be the user's flock(1).
func (s *Stage) lock() (unlock func()) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	lock := flock.New(s.folder, flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Unlock() }
}

func replace(from, to string) error {
	if info, err := os.Stat(from); err != nil || !info.IsDir() {
		return atomic.ReplaceFile(from, to)
	}
	if err := moveNew(from, to); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if exchange(from, to) == nil {
		return nil
	}
	return replaceInTwoSteps(from, to)
}

// replaceInTwoSteps is for Windows and network file systems, which cannot
// exchange two folders. A kill between the steps leaves the old one in plain
// sight, and not in a stage that looks safe to delete.
func replaceInTwoSteps(from, to string) error {
	old := to + ".opcompat-old"
	if err := os.RemoveAll(old); err != nil {
		return err
	}
	if err := os.Rename(to, old); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return errors.Join(err, os.Rename(old, to))
	}
	return os.RemoveAll(old)
}
