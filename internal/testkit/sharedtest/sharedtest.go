// Package sharedtest finds the real TensorFlow data that some tests read. It
// lives in a folder named shared beside the checkout and is not distributed.
package sharedtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// checkout is found before any test can leave its package's folder. The path of
// this file would not do: go test -trimpath hides it.
var checkout = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Path returns the absolute path of a file in the shared folder. It skips the
// test where the folder is absent.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root := filepath.Join(checkout, "..", "shared")
	if _, err := os.Stat(filepath.Join(root, "registries")); err != nil {
		t.Skip("skipped: needs the real data in ../shared, which is absent")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}

// Rows returns the cells of a tab-separated file in the shared folder.
func Rows(t testing.TB, elem ...string) [][]string {
	t.Helper()
	data, err := os.ReadFile(Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]string
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows
}
