package graph_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/opcompat/opcompat/graph"
)

func savedModel(t *testing.T) files {
	return files{
		"saved_model.pb": binary(t, savedText), "fingerprint.pb": "hash", "keras_metadata.pb": "keras",
		"variables/variables.index": "index", "assets/vocab.txt": "words", "assets.extra/warmup": "requests",
	}
}

func wantFiles(t *testing.T, root string, want files) {
	t.Helper()
	if diff := cmp.Diff(want, filesIn(t, root)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Skipf("skipped: cannot make links here: %v", err)
	}
}

func TestSaveCarriesASavedModelsFiles(t *testing.T) {
	want := savedModel(t)
	in := want.create(t)
	for _, path := range []string{in, filepath.Join(in, "saved_model.pb")} {
		out := filepath.Join(t.TempDir(), "new", "out")
		must(t, open(t, path).Save(t.Context(), out, graph.SaveOptions{}))
		wantFiles(t, out, want)
	}

	m, out := open(t, in), filepath.Join(t.TempDir(), "out")
	m.Graphs[0].Producer = 28
	must(t, m.Save(t.Context(), out, graph.SaveOptions{}))
	delete(want, "fingerprint.pb")
	want["saved_model.pb"] = binary(t, strings.Replace(savedText, "producer: 27", "producer: 28", 1))
	wantFiles(t, out, want)
}

func TestSaveTakesTheEncodingFromTheName(t *testing.T) {
	for name, want := range map[string]graph.Encoding{"a.pb": graph.Binary, "a.PBTXT": graph.Text, "a.graph": graph.Text} {
		out := filepath.Join(t.TempDir(), name)
		must(t, read(t, graphText).Save(t.Context(), out, graph.SaveOptions{}))
		if got := open(t, out).Encoding; got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestSaveCopiesWhatLinksPointTo(t *testing.T) {
	want, outside := savedModel(t), files{"blob": "weights", "more/a": "a"}
	in, elsewhere, out := want.create(t), outside.create(t), filepath.Join(t.TempDir(), "out")
	link(t, filepath.Join(elsewhere, "blob"), filepath.Join(in, "variables", "data"))
	link(t, filepath.Join(elsewhere, "more"), filepath.Join(in, "more"))
	must(t, open(t, in).Save(t.Context(), out, graph.SaveOptions{}))
	want["variables/data"], want["more/a"] = "weights", "a"
	wantFiles(t, out, want)
	wantFiles(t, elsewhere, outside)
}

func TestSaveRefusesLinksThatLeadNowhereOrBack(t *testing.T) {
	parent := t.TempDir()
	for _, target := range []string{"..", ".", "loop", "absent", parent} {
		in := savedModel(t).create(t)
		link(t, target, filepath.Join(in, "assets", "loop"))
		wantError(t, open(t, in).Save(t.Context(), filepath.Join(parent, "out"), graph.SaveOptions{}), "loop")
		wantFiles(t, parent, files{})
	}
}

func TestSaveReplacesALinkAndNotItsTarget(t *testing.T) {
	root := files{"precious": "data"}.create(t)
	link(t, "precious", filepath.Join(root, "out.pb"))
	must(t, read(t, graphText).Save(t.Context(), filepath.Join(root, "out.pb"), graph.SaveOptions{Force: true}))
	wantFiles(t, root, files{"precious": "data", "out.pb": binary(t, graphText)})
}

func TestSaveCarriesACheckpoint(t *testing.T) {
	meta := binary(t, metaText)
	in := files{"m-1.meta": meta, "m-1.index": "i", "m-1.data-00000-of-00001": "d", "m-10.index": "other", "m-1.txt": "notes"}.create(t)
	for checkpoint, want := range map[bool]files{
		true:  {"new.meta": meta, "new.index": "i", "new.data-00000-of-00001": "d"},
		false: {"new.meta": meta},
	} {
		out := t.TempDir()
		must(t, open(t, filepath.Join(in, "m-1.meta")).Save(t.Context(), filepath.Join(out, "new.meta"), graph.SaveOptions{Checkpoint: checkpoint}))
		wantFiles(t, out, want)
	}
	out := files{"new.index": "in the way"}.create(t)
	err := open(t, filepath.Join(in, "m-1.meta")).Save(t.Context(), filepath.Join(out, "new.meta"), graph.SaveOptions{Checkpoint: true})
	wantError(t, err, "new.index", "--force")
	wantFiles(t, out, files{"new.index": "in the way"})
}

func TestForceReplacesOnlyAModel(t *testing.T) {
	before := files{"graph.pb": binary(t, graphText), "old.pb": "old", "photos/cat.jpg": "cat", "old/saved_model.pb": "old", "old/assets/stale": "stale",
		"work/saved_model.pb": "old", "work/train.py": "code", "work/runs/1/log": "log", "art/assets/logo.png": "logo"}
	for name, content := range savedModel(t) {
		before["in/"+name] = content
	}
	root := before.create(t)
	save := func(in, out string, force bool) error {
		return open(t, filepath.Join(root, in)).Save(t.Context(), filepath.Join(root, out), graph.SaveOptions{Force: force})
	}
	if err := save("graph.pb", "old.pb", false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want fs.ErrExist", err)
	}
	wantError(t, save("in", "old", false), "--force")
	wantError(t, save("in", "photos", true), "does not hold a model")
	wantError(t, save("graph.pb", "old", true), "--as saved-model")
	wantError(t, save("in", "art", true), "does not hold a model")
	wantError(t, save("in", "work", true), "holds more than a model: runs, train.py")
	for _, c := range [][2]string{{"graph.pb", "graph.pb"}, {"in", "in"}, {"in", "in/assets/new"}, {"in", "."}, {"in/saved_model.pb", "in/x"}} {
		wantError(t, save(c[0], c[1], true), "input")
	}
	wantFiles(t, root, before)

	must(t, save("graph.pb", "old.pb", true))
	must(t, save("in", "old", true))
	after := maps.Clone(before)
	after["old.pb"] = before["graph.pb"]
	delete(after, "old/assets/stale")
	for name, content := range savedModel(t) {
		after["old/"+name] = content
	}
	wantFiles(t, root, after)
}

// countdown is a context that ends once it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptAtAnyPointLeavesTheOldOutput(t *testing.T) {
	m, old := open(t, savedModel(t).create(t)), files{"out/saved_model.pb": "old"}
	root, points := old.create(t), 0
	for ; ; points++ {
		err := m.Save(&countdown{t.Context(), points}, filepath.Join(root, "out"), graph.SaveOptions{Force: true})
		if err == nil {
			break
		}
		wantError(t, err, "canceled")
		wantFiles(t, root, old)
	}
	if points < len(savedModel(t)) {
		t.Errorf("only %d points at which to stop", points)
	}
}

func TestAFailingWriteLeavesNothing(t *testing.T) {
	out := t.TempDir()
	lossy := read(t, node("a", "NoOp", field(900, "new")))
	if err := lossy.Save(t.Context(), filepath.Join(out, "a.pbtxt"), graph.SaveOptions{}); !errors.Is(err, graph.ErrLossy) {
		t.Errorf("got %v, want ErrLossy", err)
	}
	in := filepath.Join(files{"in.pb": node("a", "Const", attr("value", field(8, field(4, strings.Repeat("w", 1<<20)))))}.create(t), "in.pb")
	m := open(t, in)
	must(t, os.Truncate(in, 1000))
	wantError(t, m.Save(t.Context(), filepath.Join(out, "b.pb"), graph.SaveOptions{}), "reading at byte")
	wantFiles(t, out, files{})
}
