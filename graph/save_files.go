package graph

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/opcompat/opcompat/internal/inputerr"
)

// createFile writes a new file through to the disk.
func createFile(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = write(f); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

func copyFile(ctx context.Context, to, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	return createFile(to, func(w io.Writer) error {
		for ctx.Err() == nil {
			if _, err := io.CopyN(w, in, 64<<20); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// copyFolder copies all but the skipped names. It copies what a link points to
// and never creates one, so the result stands alone and no write can leave it.
// Outer lists the folders into which a link must not lead back.
func copyFolder(ctx context.Context, to, from string, skip, outer []string) error {
	if slices.ContainsFunc(outer, func(o string) bool { return within(o, from) }) {
		return inputerr.At(from, 0, "this link leads to a folder that contains it or the output").Try("Remove the link.")
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o777); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		info, err := os.Stat(source)
		switch {
		case slices.Contains(skip, entry.Name()):
			continue
		case err != nil:
		case info.IsDir():
			err = copyFolder(ctx, target, source, nil, append(outer, from))
		case info.Mode().IsRegular():
			err = copyFile(ctx, target, source)
		default:
			err = inputerr.At(source, 0, "this is a device, pipe or socket, which cannot be copied").Try("Remove it from the model.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// publish gives a finished file or folder its final name. A folder cannot
// replace anything in one step, so what is there moves out of the way first.
func publish(staged, final string) error {
	if info, err := os.Stat(staged); err != nil || !info.IsDir() {
		return os.Rename(staged, final)
	}
	old := staged + ".old"
	if err := os.Rename(final, old); errors.Is(err, os.ErrNotExist) {
		return os.Rename(staged, final)
	} else if err != nil {
		return err
	}
	if err := os.Rename(staged, final); err != nil {
		return errors.Join(err, os.Rename(old, final))
	}
	return nil
}
