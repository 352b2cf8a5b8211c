package modelfiles

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
)

// Watch remembers the state of a model's files. They are read in place, a piece
// at a time, so one that changes meanwhile gives a mix of old and new.
type Watch struct {
	list   func() []string
	stamps map[string]stamp
}

// stamp is what any write to a file changes.
type stamp struct {
	size, modified int64
	identity
}

// WatchAll watches a model with its checkpoint or all of its folder, and other
// checkpoints by their prefixes. Call it before the model is opened.
func WatchAll(model string, checkpoints ...string) *Watch {
	return watch(func() []string {
		files, root := graphFiles(model), Root(model)
		if len(files) == 0 {
			return nil // This is no model, and may be a huge folder.
		}
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			entries, _ := Tree(root) // Whoever reads the files reports what is wrong with them.
			for _, entry := range entries {
				files = append(files, filepath.Join(root, entry.Name))
			}
		}
		if prefix, ok := strings.CutSuffix(model, ".meta"); ok {
			files = append(files, CheckpointAt(prefix)...)
		}
		for _, prefix := range checkpoints {
			files = append(files, CheckpointAt(CheckpointPrefix(prefix))...)
		}
		return files
	})
}

// WatchGraph is WatchAll for only the file that holds the graph.
func WatchGraph(model string) *Watch { return watch(func() []string { return graphFiles(model) }) }

func graphFiles(model string) []string {
	return slices.DeleteFunc([]string{model, GraphIn(Version(model))}, func(path string) bool {
		_, isFile := stampOf(path)
		return !isFile || model == "-"
	})
}

func watch(list func() []string) *Watch {
	w := &Watch{list: list}
	w.stamps = w.now()
	return w
}

func (w *Watch) now() map[string]stamp {
	stamps := map[string]stamp{}
	for _, path := range w.list() {
		if s, isFile := stampOf(path); isFile {
			stamps[path] = s
		}
	}
	return stamps
}

func stampOf(path string) (_ stamp, isFile bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), identityOf(path)}, true
}

// Check returns an error if a file was written, replaced, added or removed.
func (w *Watch) Check() error {
	now := w.now()
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(w.stamps)), slices.Sorted(maps.Keys(now))) {
		if now[path] != w.stamps[path] {
			return inputerr.At(path, 0, "the file changed while the model was being read").
				Try("Wait until the model is complete, and run this again.")
		}
	}
	return nil
}
