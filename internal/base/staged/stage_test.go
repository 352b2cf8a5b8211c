package staged

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stageOf returns a stage with files, given as names and contents in turn.
func stageOf(t *testing.T, folder string, files ...string) *Stage {
	s, err := New(folder)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	for ; len(files) > 0; files = files[2:] {
		must(t, os.MkdirAll(filepath.Dir(s.Path(files[0])), 0o777))
		must(t, s.add(File{files[0], []byte(files[1])}))
	}
	return s
}

func read(folder, name string) string {
	content, _ := os.ReadFile(filepath.Join(folder, name))
	return string(content)
}

// What another process sees at any moment is what a kill would leave.
func TestAFolderIsNeverAbsentWhileItIsReplaced(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("skipped: this system cannot exchange folders")
	}
	folder := t.TempDir()
	must(t, stageOf(t, folder, "out/a", "0").Publish("out"))
	var stop atomic.Bool
	absent := make(chan bool)
	go func() {
		gone := false
		for !gone && !stop.Load() {
			gone = !exists(filepath.Join(folder, "out"))
		}
		absent <- gone
	}()
	for range 100 {
		must(t, stageOf(t, folder, "out/a", "1").Replace("out"))
	}
	if stop.Store(true); <-absent || read(folder, "out/a") != "1" {
		t.Error("the folder was absent for a moment, or was not replaced")
	}
}

func TestReplacingInTwoSteps(t *testing.T) {
	folder := t.TempDir()
	must(t, stageOf(t, folder, "out/a", "old").Publish("out"))
	s := stageOf(t, folder, "out/a", "new")
	if err := replaceInTwoSteps(s.Path("absent"), s.final("out")); err == nil || read(folder, "out/a") != "old" {
		t.Errorf("a failed second step: %v, %q", err, read(folder, "out/a"))
	}
	must(t, replaceInTwoSteps(s.Path("out"), s.final("out")))
	if read(folder, "out/a") != "new" || exists(s.final("out.opcompat-old")) {
		t.Error("not replaced, or the old one is left")
	}
}

func TestPublishTakesAllNamesOrNone(t *testing.T) {
	folder := t.TempDir()
	must(t, stageOf(t, folder, "m.meta", "theirs").Publish("m.meta"))
	err := stageOf(t, folder, "m.index", "ours", "m.meta", "ours").Publish("m.index", "m.meta")
	if !errors.Is(err, fs.ErrExist) || read(folder, "m.meta") != "theirs" || exists(filepath.Join(folder, "m.index")) {
		t.Errorf("got %v", err)
	}
}

func TestAnOldGraphNeverStandsBesideNewWeights(t *testing.T) {
	for weights, want := range map[string]string{"old weights": "old graph", "new weights": ""} {
		folder := t.TempDir()
		must(t, stageOf(t, folder, "m.index", "old weights", "m.meta", "old graph").Publish("m.index", "m.meta"))
		// With no graph staged, Replace stops where a kill before the last step would.
		if stageOf(t, folder, "m.index", weights).Replace("m.index", "m.meta") == nil || read(folder, "m.meta") != want {
			t.Errorf("beside %s stands %q", weights, read(folder, "m.meta"))
		}
	}
}
