// Package paths answers where a path lies, whatever links lead there.
package paths

import (
	"os"
	"path/filepath"
)

// Real returns the absolute path, with the links resolved in as much of it as
// exists.
func Real(path string) string {
	if !filepath.IsAbs(path) {
		// The working directory may be named through a link, which ".." does not go back over.
		here, _ := os.Getwd()
		here, _ = filepath.EvalSymlinks(here)
		path, _ = filepath.Abs(filepath.Join(here, path))
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path, which need not exist, is outer or lies in it.
// It compares files and not names, which may differ in case.
func Within(path, outer string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	for previous, path := "", Real(path); path != previous; previous, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
	}
	return false
}

// FromHere returns a clean path, relative if it lies under the working directory.
func FromHere(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return filepath.Clean(path)
}
