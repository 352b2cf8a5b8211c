package graph

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/staged"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

// CheckOutput returns the error that Save would give for its destination. For
// an output that is only in the way, the error wraps fs.ErrExist.
func (m *Model) CheckOutput(path string, options SaveOptions) error {
	if err := m.checkName(path); err != nil {
		return err
	}
	if input := cmp.Or(m.folder, m.File); paths.Within(path, input) || paths.Within(input, path) {
		return inputerr.At(path, 0, "the output would overwrite or lie inside the input %s", input).Try("Choose another output.")
	}
	for _, name := range slices.Backward(m.outputNames(path, options)) {
		path := filepath.Join(filepath.Dir(filepath.Clean(path)), name)
		info, err := os.Lstat(path)
		switch {
		case err != nil:
		case !options.Force:
			return outputExists(path)
		case info.IsDir():
			if err := m.checkFolder(path); err != nil {
				return err
			}
		case !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0:
			return inputerr.At(path, 0, "the output is a device, pipe or socket").Try("Choose another output.")
		}
	}
	return nil
}

// checkName refuses an output that would pass for a SavedModel and be none.
func (m *Model) checkName(path string) error {
	const remedy = "To write a SavedModel's folder, pass --as saved-model. For one file, give -o a name such as model.pb."
	info, err := os.Stat(path)
	switch named := modelfiles.NamedAsSavedModel(path); {
	case m.IsFolder() && named:
		return inputerr.At(path, 0, "the output is a folder that will hold this file").Try("Name only the folder: -o %s", words.Shell(filepath.Dir(path)))
	case m.IsFolder():
	case named && m.Kind != SavedModel:
		return inputerr.At(path, 0, "the output is a bare graph, which no loader reads under this name").Try(remedy)
	case path != "" && os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir():
		return inputerr.At(path, 0, "this names a folder, and the output is one file").Try(remedy)
	}
	return nil
}

func outputExists(path string) error {
	return existsError{inputerr.At(path, 0, "the output exists").Try("Pass --force to replace it.")}
}

type existsError struct{ error }

func (existsError) Is(target error) bool { return target == fs.ErrExist }

// savedModelParts is what TensorFlow, Keras and TensorFlow Hub write beside a
// SavedModel's graph.
var savedModelParts = []string{"variables", "assets", "assets.extra", "debug", "fingerprint.pb", "keras_metadata.pb", "tfhub_module.pb"}

// checkFolder keeps --force from deleting other work: all in the folder must be
// part of a SavedModel there, or be about to be written again.
func (m *Model) checkFolder(folder string) error {
	hasGraph := slices.ContainsFunc(modelfiles.SavedModelFiles, func(name string) bool { return present(filepath.Join(folder, name)) })
	others, err := strangers(folder, func(name string) bool {
		top, _, _ := strings.Cut(filepath.ToSlash(name), "/")
		return hasGraph && slices.Contains(slices.Concat(modelfiles.SavedModelFiles, savedModelParts), top) || m.folder != "" && present(filepath.Join(m.folder, name))
	})
	switch {
	case !m.IsFolder() || !hasGraph && len(others) > 0:
		return inputerr.At(folder, 0, "the output is a folder that does not hold a model of this kind").Try("Choose another output.")
	case len(others) > 0:
		return inputerr.At(folder, 0, "the output is a folder that holds more than a model: %s", words.Few(others, 3)).
			Try("Move that away, or choose another output.")
	}
	return err
}

// strangers lists what in a folder does not belong there. Links are not followed.
func strangers(folder string, belongs func(name string) bool) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		// Finder leaves its file in every folder that it shows.
		if err != nil || name == "." || entry.Name() == ".DS_Store" || belongs(filepath.FromSlash(name)) {
			return err
		}
		if names = append(names, name); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Existing is how what is at a path compares with what Save would put there.
type Existing int

// The results of CompareOutput.
const (
	Absent     Existing = iota // nothing is there
	Incomplete                 // files are missing, and the rest are the same
	Same                       // all is there, byte for byte
	Different                  // replacing it would lose something
)

// CompareOutput compares what is at path with what Save would write.
func (m *Model) CompareOutput(ctx context.Context, path string, options SaveOptions) (Existing, error) {
	path = filepath.Clean(path)
	files, err := m.outputFiles(ctx, path, options)
	if err != nil {
		return Different, err
	}
	found := map[string]bool{}
	for _, f := range files {
		at := filepath.Join(filepath.Dir(path), f.name)
		info, err := os.Stat(at)
		if errors.Is(err, fs.ErrNotExist) && !present(at) {
			continue
		}
		same := err == nil && info.IsDir() == f.mode.IsDir()
		if same && !info.IsDir() {
			if same, err = staged.Holds(at, f.content); err != nil {
				return Different, err
			}
		}
		if !same {
			return Different, nil
		}
		found[at] = true
	}
	var extra []string
	if found[path] && m.IsFolder() {
		extra, err = strangers(path, func(name string) bool { return found[filepath.Join(path, name)] })
	}
	switch {
	case len(extra) > 0 || err != nil:
		return Different, err
	case len(found) == len(files):
		return Same, nil
	case len(found) > 0:
		return Incomplete, nil
	}
	return Absent, nil
}
