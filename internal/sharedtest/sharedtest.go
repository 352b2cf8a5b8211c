// Package sharedtest finds the real TensorFlow data that some tests read. It
// lives in a folder named shared beside the checkout and is not distributed.
package sharedtest

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Path returns the absolute path of a file in the shared folder. It skips the
// test where the folder is absent.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(self), "..", "..", "..", "shared")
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
