//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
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
	cmd := f.command("migrate in second --to tf@1.10 --out-dir out --jobs 2")
	if cmd.Stdout = writer; cmd.Run() == nil {
		t.Error("a report that nobody could read counted as success")
	}
	f.check(writer.Close())
	f.requireWholeOrAbsent("out/in")
	f.requireWholeOrAbsent("out/second")
	if left := f.glob("out/.opcompat-*"); left != nil || cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("it ended with %v, and left %v", cmd.ProcessState, left)
	}
}

// whileStaging runs a command until it catches it with its output still staged,
// calls act while the command is paused there, and returns how it ended.
func (f workFolder) whileStaging(line, out string, act func(*os.Process)) (exitCode int, stderr string) {
	for range 200 {
		f.check(os.RemoveAll(f.path(out)))
		cmd, errs := f.command(line), new(strings.Builder)
		cmd.Stderr = errs
		f.check(cmd.Start())
		ended := make(chan bool, 1)
		go func() { ended <- cmd.Wait() == nil }()
		for len(ended) == 0 && f.glob(".opcompat-*") == nil {
			time.Sleep(50 * time.Microsecond)
		}
		_ = cmd.Process.Signal(syscall.SIGSTOP)
		time.Sleep(50 * time.Millisecond)
		// The graph is written last, and all checks follow it.
		caught := f.glob(".opcompat-*") != nil && f.glob(".opcompat-*/*/saved_model.*") == nil && f.glob(out) == nil
		if caught {
			act(cmd.Process)
		}
		_ = cmd.Process.Signal(syscall.SIGCONT)
		<-ended
		if caught {
			return cmd.ProcessState.ExitCode(), errs.String()
		}
	}
	f.Fatal("the command was never caught while it wrote")
	return 0, ""
}

func TestAHangupLeavesNoStagingFolder(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("skipped: hangups are ignored here, as under nohup")
	}
	f := newModelFolder(t)
	code, stderr := f.whileStaging("migrate in --to tf@1.10 -o out", "out", func(p *os.Process) { f.check(p.Signal(syscall.SIGHUP)) })
	if f.requireWholeOrAbsent("out"); f.glob(".opcompat-*") != nil || code < 0 {
		t.Errorf("exit %d, %s, left %v", code, stderr, f.glob(".opcompat-*"))
	}
}

func TestAModelThatIsOverwrittenMeanwhileFails(t *testing.T) {
	f := newModelFolder(t)
	for _, name := range []string{"in/saved_model.pbtxt", "in/variables/weights"} {
		code, stderr := f.whileStaging("migrate in --to tf@1.10 -o out", "out", func(*os.Process) {
			f.check(os.WriteFile(f.path(name), bytes.ReplaceAll(f.read(name), []byte("dd"), []byte("ee")), 0o644))
		})
		if code != 2 || !strings.Contains(stderr, name+": the file changed") || f.glob("out") != nil || f.glob(".opcompat-*") != nil {
			t.Errorf("%s: exit %d, %s, left %v", name, code, stderr, f.glob("*"))
		}
	}
}
