//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// newModelFolder returns a folder with the SavedModel "in", large enough that
// writing it takes a while, and its migrated form "want".
func newModelFolder(t *testing.T) workFolder {
	f := newWorkFolder(t, 0)
	f.check(os.MkdirAll(f.path("in/variables"), 0o755))
	f.check(os.WriteFile(f.path("in/variables/weights"), make([]byte, 4<<20), 0o644))
	graph := fmt.Sprintf(`meta_graphs { graph_def { node { name: "x" op: "NoOp" device: %q } } }`, strings.Repeat("d", 1<<16))
	f.check(os.WriteFile(f.path("in/saved_model.pbtxt"), []byte(graph), 0o644))
	f.run("migrate in --to tf@1.10 -o want")
	return f
}

func (f workFolder) requireWholeOrAbsent(out string) {
	f.Helper()
	if f.glob(out) == nil {
		return
	}
	for _, name := range []string{"/saved_model.pbtxt", "/variables/weights"} {
		if !bytes.Equal(f.read(out+name), f.read("want"+name)) {
			f.Errorf("%s is partial", out+name)
		}
	}
}

func TestStoppedMigrationLeavesAWholeModelOrNone(t *testing.T) {
	f := newModelFolder(t)
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		f.check(os.RemoveAll(f.path("out")))
		stopped := f.signalWhile("migrate in --to tf@1.10 -o out/model", "out/.opcompat-*", delay, signal)
		f.requireWholeOrAbsent("out/model")
		if signal == os.Interrupt && f.glob("out/.opcompat-*") != nil {
			t.Errorf("an interrupt after %v left the staging folder", delay)
		}
		return stopped
	})
}

func TestMigrationOnAFullDiskChangesNothing(t *testing.T) {
	f := newModelFolder(t)
	f.run("migrate in --to tf@1.10 -o kept")
	f.runOnFullDisk(8, "migrate in --to tf@1.14 -o kept --force", "file too large")
	f.runOnFullDisk(8, "migrate in --to tf@1.14 -o new", "file too large")
	if f.requireWholeOrAbsent("kept"); f.glob("kept") == nil || f.glob("new") != nil || f.glob(".opcompat-*") != nil {
		t.Errorf("got %v", f.glob("*"))
	}
}

func TestMigrationIntoAClosedPipeLeavesWholeModels(t *testing.T) {
	f := newModelFolder(t)
	f.check(os.CopyFS(f.path("second"), os.DirFS(f.path("in"))))
	reader, writer, err := os.Pipe()
	f.check(err)
	f.check(reader.Close())
	cmd := f.command("migrate in second --to tf@1.10 --out-dir out --jobs 1")
	if cmd.Stdout = writer; cmd.Run() == nil {
		t.Error("a report that nobody could read counted as success")
	}
	f.check(writer.Close())
	f.requireWholeOrAbsent("out/in")
	f.requireWholeOrAbsent("out/second")
}
