package graph

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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
// No file is open to more users than the one that it comes from or replaces,
// and no tensor of a checkpoint is copied that does not match its checksum.
func (m *Model) Save(ctx context.Context, path string, options SaveOptions) error {
	draft := m.NewDraft(path)
	return errors.Join(draft.Publish(ctx, options, func(string) error { return nil }), draft.Close())
}

// Draft is an output while it is hidden. Save is NewDraft, Publish and Close.
type Draft struct {
	model *Model
	path  string
	stage *staged.Stage

	ahead  map[string]bool // the files that CopyWeights writes
	copier errgroup.Group
	cancel context.CancelFunc
}

// NewDraft starts an output. It touches nothing yet.
func (m *Model) NewDraft(path string) *Draft { return &Draft{model: m, path: path, cancel: func() {}} }

// CopyWeights starts to copy the checkpoint in the background, as the disk can take
// longer for that than all the work on the graph. The model must not change its
// Kind or its checkpoint afterwards. Any error is left for Publish.
func (d *Draft) CopyWeights(ctx context.Context, options SaveOptions) {
	ctx, d.cancel = context.WithCancel(ctx)
	files, err := d.model.outputFiles(ctx, filepath.Clean(d.path), options)
	if files = slices.DeleteFunc(files, func(f outputFile) bool { return !f.weights && !f.mode.IsDir() }); err != nil || d.open() != nil {
		return
	}
	d.ahead = map[string]bool{}
	for _, f := range files {
		// Publish may put files into the folders at any time.
		if f.mode.IsDir() && d.write(f) != nil {
			clear(d.ahead)
			return
		}
		d.ahead[f.name] = true
	}
	d.copier.Go(func() error {
		for _, f := range files {
			if !f.weights {
				continue
			}
			if err := d.write(f); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *Draft) open() (err error) {
	if d.stage == nil {
		d.stage, err = staged.NewWithParents(filepath.Dir(filepath.Clean(d.path)))
	}
	return err
}

func (d *Draft) write(f outputFile) error {
	if f.mode.IsDir() {
		return d.stage.Mkdir(f.name, f.mode.Perm())
	}
	return d.stage.Create(f.name, f.mode.Perm(), f.content)
}

// Publish writes the model as it is now. The last word is for approve, which is
// given the path of the finished output while that is still hidden.
func (d *Draft) Publish(ctx context.Context, options SaveOptions, approve func(finished string) error) error {
	m, path := d.model, filepath.Clean(d.path)
	if err := m.CheckOutput(d.path, options); err != nil {
		return err
	}
	if err := d.open(); err != nil {
		return err
	}
	files, err := m.outputFiles(ctx, path, options)
	for i := 0; i < len(files) && err == nil; i++ {
		if !d.ahead[files[i].name] {
			err = d.write(files[i])
		}
	}
	if err != nil {
		return err
	}
	if err := d.copier.Wait(); err != nil {
		return err
	}
	if err := approve(d.stage.Path(filepath.Base(path))); err != nil {
		return err
	}
	// All that took time, in which the destination may have changed.
	if err := cmp.Or(m.CheckOutput(path, options), ctx.Err()); err != nil {
		return err
	}
	names := m.outputNames(path, options)
	if options.Force {
		return d.stage.Replace(names...)
	}
	if err := d.stage.Publish(names...); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return outputExists(path)
}

// Close removes all that was not published.
func (d *Draft) Close() error {
	d.cancel()
	if _ = d.copier.Wait(); d.stage == nil { // Publish has reported any error that matters.
		return nil
	}
	return d.stage.Close()
}

// Rehearse reads and checks all that Save would, and writes nothing. The path may be "".
func (m *Model) Rehearse(ctx context.Context, path string, options SaveOptions) error {
	weights, err := m.weights(ctx, options)
	for _, suffix := range slices.Sorted(maps.Keys(weights)) {
		if err == nil {
			err = weights[suffix](io.Discard)
		}
	}
	if err != nil {
		return err
	}
	return m.Write(ctx, io.Discard, m.OutputEncoding(path))
}

// IsFolder reports whether Save writes a folder. A SavedModel whose Kind was
// changed to GraphDef is one file.
func (m *Model) IsFolder() bool { return m.Kind == SavedModel && (m.folder != "" || m.files.made) }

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
