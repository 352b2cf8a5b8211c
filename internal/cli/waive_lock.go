package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
)

// whileLocked runs update while no other opcompat updates the file. The file
// itself is replaced by the update, so the lock is on one beside it.
func whileLocked(ctx context.Context, path string, update func() error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return update()
	}
	target := paths.Real(path)
	lock := flock.New(filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"), flock.SetPermissions(0o666))
	for {
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return inputerr.At(path, 0, "cannot be written: %v", err).Try("Nothing was changed. Check that its folder exists and can be written to.")
		}
		// Whoever held the lock removed its file, so ours may be one that is gone.
		held, heldErr := lock.Stat()
		if now, err := os.Stat(lock.Path()); errors.Join(heldErr, err) == nil && os.SameFile(held, now) {
			break
		}
		_ = lock.Unlock()
	}
	defer func() {
		err := os.Remove(lock.Path())
		_ = lock.Unlock()
		if err != nil { // Windows removes no open file
			_ = os.Remove(lock.Path())
		}
	}()
	return update()
}
