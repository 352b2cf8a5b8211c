// Package modelfiles knows which files make up a model, and notices when one
// of them changes.
package modelfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
)

// Root returns the path that holds all of a model: for a SavedModel's graph its
// folder, and else the path itself.
func Root(path string) string {
	if name := filepath.Base(path); name == "saved_model.pb" || name == "saved_model.pbtxt" {
		return filepath.Dir(path)
	}
	return filepath.Clean(path)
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
		shard, _ := filepath.Match(".data-*-of-*", suffix)
		oldShard, _ := filepath.Match("-[0-9][0-9][0-9][0-9][0-9]-of-*", suffix) // the V1 format, like the bare prefix
		if ok && !entry.IsDir() && (suffix == ".index" || suffix == "" || shard || oldShard) {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes
}

// CheckpointAt lists the files of a checkpoint, given its prefix or its index.
func CheckpointAt(prefix string) (files []string) {
	if prefix = strings.TrimSuffix(prefix, ".index"); prefix == "" {
		return nil
	}
	for _, suffix := range Checkpoint(prefix + ".meta") {
		files = append(files, prefix+suffix)
	}
	return files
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
