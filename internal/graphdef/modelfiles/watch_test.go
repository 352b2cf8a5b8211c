package modelfiles_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/opcompat/opcompat/internal/graphdef/modelfiles"
)

func TestWatchNoticesEachKindOfChange(t *testing.T) {
	past := time.Unix(1e9, 0)
	write := func(path string) error { return os.WriteFile(path, []byte("new"), 0o644) }
	disguised := func(path string) error {
		time.Sleep(20 * time.Millisecond) // past the tick of the file system's clock
		return errors.Join(write(path), os.Chtimes(path, past, past))
	}
	if runtime.GOOS == "windows" {
		disguised = write
	}
	for _, c := range []struct {
		model, file string
		change      func(string) error
		noticed     bool
	}{
		{"g.pb", "g.pb", write, true},
		{"g.pb", "g.pb", disguised, true},
		{"g.pb", "m.index", write, false},
		{"m.meta", "m.index", write, true},
		{"m.meta", "m.index", os.Remove, true},
		{"m.meta", "m.data-00000-of-00001", write, true},
		{"m.meta", "m-2.index", write, false},
		{"m.meta", "given.index", write, true},
		{"s", "s/variables/data", write, true},
		{"s/saved_model.pb", "s/variables/more", write, true},
		{"s", "s/saved_model.pb", disguised, true},
	} {
		root, start := t.TempDir(), fstest.MapFS{}
		for _, name := range []string{"g.pb", "m.meta", "m.index", "s/saved_model.pb", "s/variables/data"} {
			start[name] = &fstest.MapFile{Data: []byte("old")}
		}
		err := os.CopyFS(root, start)
		for name := range start {
			err = errors.Join(err, os.Chtimes(filepath.Join(root, name), past, past))
		}
		w := modelfiles.WatchAll(filepath.Join(root, c.model), filepath.Join(root, "given"))
		if err := errors.Join(err, w.Check(), c.change(filepath.Join(root, c.file))); err != nil {
			t.Fatal(err)
		}
		if err := w.Check(); (err != nil) != c.noticed || c.noticed && !strings.HasPrefix(err.Error(), filepath.Join(root, c.file)) {
			t.Errorf("%s of %s: got %v", c.file, c.model, err)
		}
	}
}
