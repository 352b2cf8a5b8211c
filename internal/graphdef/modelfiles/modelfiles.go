// Package modelfiles knows which files make up a model, and notices when one
// of them changes.
package modelfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
)

// SavedModelFiles are the names of a SavedModel's graph, in the order in which
// TensorFlow looks for them.
var SavedModelFiles = []string{"saved_model.pb", "saved_model.pbtxt", "saved_model.cpb"}

// NamedAsSavedModel reports whether a path ends in one of SavedModelFiles.
func NamedAsSavedModel(path string) bool {
	return slices.Contains(SavedModelFiles, filepath.Base(path))
}

// GraphIn returns the path of the SavedModel's graph in a folder, or "".
func GraphIn(folder string) string {
	for _, name := range SavedModelFiles {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// Version returns, for a folder of numbered versions, the one that Serving would
// load: the highest. It returns any other path as it is.
func Version(path string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || GraphIn(path) != "" {
		return path
	}
	entries, _ := os.ReadDir(path) // Whoever opens the model reports what is wrong.
	version, highest, anyModel := path, int64(-1), false
	for _, entry := range entries {
		inside := filepath.Join(path, entry.Name())
		if number, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil {
			if anyModel = anyModel || GraphIn(inside) != ""; number > highest {
				version, highest = inside, number
			}
		}
	}
	if !anyModel {
		return path
	}
	return version
}

// Root returns the path that holds all of a model: for a SavedModel's graph its
// folder, for a folder of versions the highest, and else the path itself.
func Root(path string) string {
	if NamedAsSavedModel(path) {
		return filepath.Dir(path)
	}
	return filepath.Clean(Version(path))
}

// Checkpoint lists the checkpoint beside a .meta file, each file as what
// follows the prefix that they share with it.
func Checkpoint(meta string) (suffixes []string) {
	prefix, ok := strings.CutSuffix(filepath.Base(meta), ".meta")
	if !ok {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(meta))
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), prefix)
		if shard, _ := filepath.Match(".data-*-of-*", suffix); ok && !entry.IsDir() && (suffix == ".index" || shard || isV1(suffix)) {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes
}

// isV1 reports whether a file with that suffix belongs to a checkpoint of format V1.
func isV1(suffix string) bool {
	shard, _ := filepath.Match("-[0-9][0-9][0-9][0-9][0-9]-of-[0-9][0-9][0-9][0-9][0-9]", suffix)
	return shard || suffix == ""
}

// CheckpointPrefix returns a checkpoint's prefix, given that or one of its files.
// A sharded one of format V1 may also be named PREFIX-?????-of-00002.
func CheckpointPrefix(path string) string {
	for _, suffix := range []string{".index", ".meta", ".data-?????-of-?????", "-?????-of-?????"} {
		if start := len(path) - len(suffix); start > 0 {
			if matches, _ := filepath.Match(suffix, path[start:]); matches {
				return path[:start]
			}
		}
	}
	return path
}

// CheckpointAt lists the files of the checkpoint with a prefix.
func CheckpointAt(prefix string) (files []string) {
	if prefix == "" {
		return nil
	}
	for _, suffix := range Checkpoint(prefix + ".meta") {
		files = append(files, prefix+suffix)
	}
	return files
}

// V1Checkpoint lists those of them that are of format V1.
func V1Checkpoint(prefix string) []string {
	return slices.DeleteFunc(CheckpointAt(prefix), func(file string) bool { return !isV1(file[len(prefix):]) })
}

// Entry is a file or folder in a tree, or what a link there points to.
type Entry struct {
	// Name is its path from the top of the tree, which itself is ".".
	Name string
	Mode fs.FileMode
}

// Tree lists a folder and all in it, each folder before its files. No link may
// lead back to a folder above it, or to one that holds a path in outside. After
// an error it goes on, and returns the first.
func Tree(folder string, outside ...string) ([]Entry, error) {
	var entries []Entry
	var first error
	var visit func(name string, above []string)
	visit = func(name string, above []string) {
		path := filepath.Join(folder, name)
		info, err := os.Stat(path)
		var inside []fs.DirEntry
		switch {
		case err != nil:
		case info.Mode().IsRegular():
		case !info.IsDir():
			err = inputerr.At(path, 0, "this is a device, pipe or socket, which cannot be copied").Try("Remove it from the model.")
		case slices.ContainsFunc(above, func(inner string) bool { return paths.Within(inner, path) }):
			err = inputerr.At(path, 0, "this link leads to a folder that contains it or the output").Try("Remove the link.")
		default:
			inside, err = os.ReadDir(path)
		}
		if err == nil {
			entries = append(entries, Entry{name, info.Mode()})
		} else if first == nil {
			first = err
		}
		for _, entry := range inside {
			visit(filepath.Join(name, entry.Name()), append(above, path))
		}
	}
	visit(".", slices.Clip(outside))
	return entries, first
}
