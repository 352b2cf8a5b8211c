package graph

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/opcompat/opcompat/internal/base/staged"
)

// SaveOptions adjusts Model.Save.
type SaveOptions struct {
	// Force replaces an existing output.
	Force bool
	// Checkpoint copies the checkpoint beside a .meta file along with it.
	Checkpoint bool
}

// Save writes the model to path, whole or not at all. A SavedModel becomes a
// folder with all its other files. A single file is text if path ends in
// .pbtxt, binary if it ends in .pb, and otherwise encoded as the input was.
// No file is open to more users than the one that it comes from or replaces.
func (m *Model) Save(ctx context.Context, path string, options SaveOptions) error {
	return m.SaveIf(ctx, path, options, func(string) error { return nil })
}

// SaveIf is Save with a last word for approve, which is given the path of the
// finished output while that is still hidden. If it fails, nothing is written.
func (m *Model) SaveIf(ctx context.Context, path string, options SaveOptions, approve func(finished string) error) (err error) {
	path = filepath.Clean(path)
	if err := m.CheckOutput(path, options); err != nil {
		return err
	}
	stage, err := staged.NewWithParents(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	files, err := m.outputFiles(ctx, path, options)
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.mode.IsDir() {
			err = stage.Mkdir(f.name, f.mode.Perm())
		} else {
			err = stage.Create(f.name, f.mode.Perm(), f.content)
		}
		if err != nil {
			return err
		}
	}
	if err := approve(stage.Path(filepath.Base(path))); err != nil {
		return err
	}
	// All that took time, in which the destination may have changed.
	if err := m.CheckOutput(path, options); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	names := m.outputNames(path, options)
	if options.Force {
		return stage.Replace(names...)
	}
	if err := stage.Publish(names...); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return outputExists(path)
}

// IsFolder reports whether Save writes a folder. A SavedModel whose Kind was
// changed to GraphDef is one file.
func (m *Model) IsFolder() bool { return m.folder != "" && m.Kind == SavedModel }

// OutputEncoding returns the encoding that Save would use for path.
func (m *Model) OutputEncoding(path string) Encoding {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case !m.IsFolder() && extension == ".pbtxt":
		return Text
	case !m.IsFolder() && extension == ".pb":
		return Binary
	}
	return m.Encoding
}
