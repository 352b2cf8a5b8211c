package history

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/filekind"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/registry"
)

const fileSuffix = ".pbtxt"

// Archive is an op history as TensorFlow keeps it: every version of every op,
// oldest first, in one file or in a folder with one file per op.
type Archive struct {
	// Warnings describes what was repaired or not understood on reading.
	Warnings []string

	path     string
	folder   bool
	versions map[string][]*registry.Op
}

// OpenArchive reads a history file or folder. An empty one is a history that
// has no ops yet.
func OpenArchive(path string, options registry.ReadOptions) (*Archive, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, inputerr.At(path, 0, "no such file or folder").Try("To start a history, make an empty folder and run opcompat history update on it.")
	} else if err != nil {
		return nil, err
	}
	a := &Archive{path: path, folder: info.IsDir(), versions: map[string][]*registry.Op{}}
	switch {
	case a.folder:
		err = a.readFolder(options)
	case info.Size() > 0 || !info.Mode().IsRegular():
		err = a.readFile(path, options)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// ReadArchive reads a history of the single-file form. The name is used in
// messages, and is the path that Update writes.
func ReadArchive(name string, r io.Reader, options registry.ReadOptions) (*Archive, error) {
	a := &Archive{path: name, versions: map[string][]*registry.Op{}}
	if err := a.read(name, r, options); err != nil {
		return nil, err
	}
	return a, nil
}

func (a *Archive) readFolder(options registry.ReadOptions) error {
	entries, err := os.ReadDir(a.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// Editors and macOS leave hidden files with the same ending.
		if strings.HasSuffix(entry.Name(), fileSuffix) && !strings.HasPrefix(entry.Name(), ".") {
			if err := a.readFile(filepath.Join(a.path, entry.Name()), options); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Archive) readFile(path string, options registry.ReadOptions) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return a.read(path, f, options)
}

func (a *Archive) read(name string, r io.Reader, options registry.ReadOptions) error {
	ops, warnings, err := registry.ReadVersions(name, r, options)
	if err != nil {
		return err
	}
	a.Warnings = append(a.Warnings, warnings...)
	for _, op := range ops {
		if a.folder && filepath.Base(name) != op.Name+fileSuffix {
			return inputerr.At(name, op.Line, "this file holds the op %q, which belongs in a file of that name", op.Name).
				Try("A history folder has one OP%s for each op, and no other %[1]s file.", fileSuffix)
		}
		a.versions[op.Name] = append(a.versions[op.Name], op)
	}
	return nil
}

// Names returns the sorted names of the ops.
func (a *Archive) Names() []string { return slices.Sorted(maps.Keys(a.versions)) }

// Releases returns an op's versions as a series that Trace and Since take. Each
// has the Version "#1", "#2" and so on.
func (a *Archive) Releases(op string) []*registry.Registry {
	var series []*registry.Registry
	for i, def := range a.versions[op] {
		number := "#" + strconv.Itoa(i+1)
		series = append(series, registry.New(registry.Release{Version: number, Origin: number, File: a.file(op)}, []*registry.Op{def}))
	}
	return series
}

func (a *Archive) file(op string) string {
	if a.folder {
		return filepath.Join(a.path, op+fileSuffix)
	}
	return a.path
}

// save writes the history with the versions of some ops replaced. An op with no
// versions leaves the history.
func (a *Archive) save(ctx context.Context, replaced map[string][]*registry.Op) error {
	versions := maps.Clone(a.versions)
	maps.Copy(versions, replaced)
	maps.DeleteFunc(versions, func(_ string, ops []*registry.Op) bool { return len(ops) == 0 })
	var err error
	if a.folder {
		err = a.saveFolder(ctx, replaced)
	} else {
		err = a.saveFile(ctx, versions)
	}
	if err == nil {
		a.versions = versions
	}
	return err
}

func (a *Archive) saveFile(ctx context.Context, versions map[string][]*registry.Op) error {
	if old, err := os.ReadFile(a.path); err == nil && !filekind.IsText(old) {
		return inputerr.At(a.path, 0, "this history is binary, compressed or UTF-16, and an update would write plain text").
			Try("Keep the history as a plain text file, as TensorFlow does.")
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		var err error
		if text, err = appendText(text, versions[name]); err != nil {
			return err
		}
	}
	return staged.WriteFile(ctx, a.path, text)
}

func (a *Archive) saveFolder(ctx context.Context, replaced map[string][]*registry.Op) error {
	folded := map[string]string{}
	for name := range a.versions {
		if ops, ok := replaced[name]; !ok || len(ops) > 0 {
			folded[strings.ToLower(name)] = name
		}
	}
	var removals, writes []staged.File
	for _, name := range slices.Sorted(maps.Keys(replaced)) {
		text, err := appendText(nil, replaced[name])
		switch twin := folded[strings.ToLower(name)]; {
		case err != nil:
			return err
		case text == nil:
			removals = append(removals, staged.File{Name: name + fileSuffix})
		case twin != "" && a.versions[name] == nil:
			return inputerr.At(a.path, 0, "the files of %s and %s would be one file on macOS and Windows", twin, name).
				Try("Rename one of the ops, or keep the history in a single file.")
		default:
			folded[strings.ToLower(name)] = name
			writes = append(writes, staged.File{Name: name + fileSuffix, Content: text})
		}
	}
	return staged.Write(ctx, a.path, append(removals, writes...)...)
}

func appendText(text []byte, ops []*registry.Op) ([]byte, error) {
	for _, op := range ops {
		more, err := op.MarshalText()
		if err != nil {
			return nil, err
		}
		text = append(text, more...)
	}
	return text, nil
}
