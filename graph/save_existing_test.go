package graph_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/opcompat/opcompat/graph"
)

func TestCompareOutput(t *testing.T) {
	m := open(t, savedModel(t).create(t))
	for name, c := range map[string]struct {
		edit func(files)
		want graph.Existing
	}{
		"untouched":    {func(files) {}, graph.Same},
		"shown on Mac": {func(f files) { f["assets/.DS_Store"] = "x" }, graph.Same},
		"no variables": {func(f files) { delete(f, "variables/variables.index") }, graph.Incomplete},
		"no graph":     {func(f files) { delete(f, "saved_model.pb") }, graph.Incomplete},
		"cut short":    {func(f files) { f["variables/variables.index"] = "ind" }, graph.Different},
		"grown":        {func(f files) { f["saved_model.pb"] += "\x08\x01" }, graph.Different},
		"other bytes":  {func(f files) { f["assets/vocab.txt"] = "Words" }, graph.Different},
		"one more":     {func(f files) { f["assets/old.txt"] = "old" }, graph.Different},
	} {
		there := savedModel(t)
		c.edit(there)
		if got, err := m.CompareOutput(t.Context(), there.create(t), graph.SaveOptions{}); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
	if got, err := m.CompareOutput(t.Context(), filepath.Join(t.TempDir(), "a", "b"), graph.SaveOptions{}); got != graph.Absent || err != nil {
		t.Errorf("nothing there: got %v, %v", got, err)
	}
}

func TestOnlyOneOfManySavesToOnePathSucceeds(t *testing.T) {
	in := files{"m.meta": binary(t, metaText), "m.index": "i", "g.pb": binary(t, graphText)}.create(t)
	for _, model := range []string{filepath.Join(in, "m.meta"), filepath.Join(in, "g.pb"), savedModel(t).create(t)} {
		out, errs := filepath.Join(t.TempDir(), "out.meta"), make([]error, 8)
		var ready, done sync.WaitGroup
		ready.Add(len(errs))
		for i := range errs {
			m := open(t, model)
			done.Go(func() {
				errs[i] = saveIf(t, m, out, graph.SaveOptions{Checkpoint: true}, func(string) error {
					ready.Done()
					ready.Wait()
					return nil
				})
			})
		}
		done.Wait()
		succeeded := 0
		for _, err := range errs {
			if err == nil {
				succeeded++
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		}
		if succeeded != 1 {
			t.Errorf("%s: %d succeeded", model, succeeded)
		}
	}
}

func TestWhatIsNotApprovedLeavesNoTrace(t *testing.T) {
	want, root, refusal := savedModel(t), t.TempDir(), errors.New("no")
	err := saveIf(t, open(t, want.create(t)), filepath.Join(root, "a", "b", "out"), graph.SaveOptions{}, func(finished string) error {
		wantFiles(t, finished, want)
		return refusal
	})
	if left, _ := os.ReadDir(root); !errors.Is(err, refusal) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}

func TestAFrozenModelIsOneFile(t *testing.T) {
	meta := files{"m.meta": binary(t, metaText), "m.index": "i"}.create(t)
	for _, in := range []string{savedModel(t).create(t), filepath.Join(meta, "m.meta")} {
		m, root := open(t, in), t.TempDir()
		m.Kind, m.Graphs = graph.GraphDef, m.Graphs[:1]
		must(t, m.Save(t.Context(), filepath.Join(root, "frozen.pbtxt"), graph.SaveOptions{Checkpoint: true}))
		if got := open(t, filepath.Join(root, "frozen.pbtxt")); len(filesIn(t, root)) != 1 || got.Kind != graph.GraphDef || got.Encoding != graph.Text {
			t.Errorf("got a %s %s among %d files", got.Encoding, got.Kind, len(filesIn(t, root)))
		}
	}
}

func TestPrivateFilesStayPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("skipped: Windows has no modes")
	}
	start := files{"m.meta": binary(t, metaText), "m.index": "i", "g.pb": binary(t, graphText), "secret.pb": "old"}
	for name, content := range savedModel(t) {
		start["in/"+name] = content
	}
	root := start.create(t)
	for name, mode := range map[string]fs.FileMode{
		"m.meta": 0o644, "m.index": 0o600, "g.pb": 0o644, "secret.pb": 0o600, "in": 0o755, "in/saved_model.pb": 0o400,
		"in/assets": 0o700, "in/assets/vocab.txt": 0o700, "in/variables/variables.index": 0o600,
	} {
		must(t, os.Chmod(filepath.Join(root, name), mode))
	}
	for _, c := range [][2]string{{"in", "out"}, {"m.meta", "n.meta"}, {"g.pb", "secret.pb"}, {"m.meta", "frozen.pb"}} {
		m := open(t, filepath.Join(root, c[0]))
		if c[1] == "frozen.pb" {
			m.Kind = graph.GraphDef
		}
		must(t, m.Save(t.Context(), filepath.Join(root, c[1]), graph.SaveOptions{Force: true, Checkpoint: true}))
	}
	for name, want := range map[string]fs.FileMode{
		"n.index": 0o600, "secret.pb": 0o600, "frozen.pb": 0o600, "out/saved_model.pb": 0o600,
		"out/assets": 0o700, "out/assets/vocab.txt": 0o700, "out/variables/variables.index": 0o600,
	} {
		info, err := os.Stat(filepath.Join(root, name))
		if must(t, err); info.Mode().Perm() != want {
			t.Errorf("%s has mode %o, want %o", name, info.Mode().Perm(), want)
		}
	}
}

func saveIf(t *testing.T, m *graph.Model, path string, options graph.SaveOptions, approve func(string) error) error {
	draft := m.NewDraft(path)
	draft.CopyWeights(t.Context(), options)
	return errors.Join(draft.Publish(t.Context(), options, approve), draft.Close())
}
