package graph

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/inputerr"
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
func (m *Model) Save(ctx context.Context, path string, options SaveOptions) (err error) {
	path = filepath.Clean(path)
	if err := m.CheckOutput(path, options); err != nil {
		return err
	}
	parent, name := filepath.Dir(path), filepath.Base(path)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	// Everything is built in a folder beside the output and then renamed.
	stage, err := os.MkdirTemp(parent, ".opcompat-*")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()

	if err := m.saveAs(ctx, filepath.Join(stage, name), stage); err != nil {
		return err
	}
	var names []string
	for _, c := range m.checkpointFiles(name, options) {
		if err := copyFile(ctx, filepath.Join(stage, c.name), c.from); err != nil {
			return err
		}
		names = append(names, c.name)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, name := range append(names, name) { // The model goes last, as the sign that all is there.
		if err := publish(filepath.Join(stage, name), filepath.Join(parent, name)); err != nil {
			return err
		}
	}
	return nil
}

// OutputEncoding returns the encoding that Save would use for path.
func (m *Model) OutputEncoding(path string) Encoding {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case m.folder == "" && extension == ".pbtxt":
		return Text
	case m.folder == "" && extension == ".pb":
		return Binary
	}
	return m.Encoding
}

// CheckOutput returns the error that Save would give for its destination. For
// an output that is only in the way, the error wraps fs.ErrExist.
func (m *Model) CheckOutput(path string, options SaveOptions) error {
	input := m.File
	if m.folder != "" {
		input = m.folder
	}
	if within(path, input) || within(input, path) {
		return inputerr.At(path, 0, "the output would overwrite or lie inside the input %s", input).Try("Choose another output.")
	}
	paths := []string{path}
	for _, c := range m.checkpointFiles(filepath.Base(path), options) {
		paths = append(paths, filepath.Join(filepath.Dir(path), c.name))
	}
	for _, path := range paths {
		info, err := os.Lstat(path)
		switch {
		case err != nil:
		case !options.Force:
			return existsError{inputerr.At(path, 0, "the output exists").Try("Pass --force to replace it.")}
		case info.IsDir() && (m.folder == "" || !replaceable(path)):
			return inputerr.At(path, 0, "the output is a folder that does not hold a model of this kind").Try("Choose another output.")
		case !info.IsDir() && !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0:
			return inputerr.At(path, 0, "the output is a device, pipe or socket").Try("Choose another output.")
		}
	}
	return nil
}

type existsError struct{ error }

func (existsError) Is(target error) bool { return target == fs.ErrExist }

// replaceable keeps --force from deleting a folder of something else.
func replaceable(folder string) bool {
	entries, err := os.ReadDir(folder)
	return err == nil && (len(entries) == 0 || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(savedModelFiles, e.Name()) }))
}

// within reports whether path, which need not exist, is outer or lies in it.
func within(path, outer string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	path, _ = filepath.Abs(path)
	for previous := ""; path != previous; previous, path = path, filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
	}
	return false
}

func (m *Model) saveAs(ctx context.Context, path, stage string) error {
	encoding := m.OutputEncoding(path)
	if m.folder != "" {
		// A graph in another encoding, and the hash of the old graph, would be stale.
		skip := slices.Clone(savedModelFiles)
		if m.Changed() {
			skip = append(skip, "fingerprint.pb")
		}
		if err := copyFolder(ctx, path, m.folder, skip, []string{stage}); err != nil {
			return err
		}
		name := savedModelFiles[0]
		if encoding == Text {
			name = savedModelFiles[1]
		}
		path = filepath.Join(path, name)
	}
	return createFile(path, func(w io.Writer) error { return m.Write(ctx, w, encoding) })
}

type companion struct{ from, name string }

// checkpointFiles lists the checkpoint of a .meta file, with the names that
// its files must have beside an output of the given name.
func (m *Model) checkpointFiles(output string, options SaveOptions) []companion {
	prefix, ok := strings.CutSuffix(filepath.Base(m.File), ".meta")
	if !ok || !options.Checkpoint || m.Kind != MetaGraph {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(m.File))
	var files []companion
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), prefix)
		shard, _ := filepath.Match(".data-*-of-*", suffix)
		oldShard, _ := filepath.Match("-[0-9][0-9][0-9][0-9][0-9]-of-*", suffix) // the V1 format, like the bare prefix
		if ok && !entry.IsDir() && (suffix == ".index" || suffix == "" || shard || oldShard) {
			files = append(files, companion{filepath.Join(filepath.Dir(m.File), entry.Name()), strings.TrimSuffix(output, ".meta") + suffix})
		}
	}
	return files
}
