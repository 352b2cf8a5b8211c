//go:build unix

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// workFolder runs the real command in a folder of its own.
type workFolder struct {
	*testing.T
	dir string
}

// newWorkFolder returns a folder with old.pbtxt and new.pbtxt, in which each of
// that many ops gains an attr. The documentation makes writing take a while.
func newWorkFolder(t *testing.T, ops int) workFolder {
	t.Parallel()
	f := workFolder{t, t.TempDir()}
	for name, attr := range map[string]string{"old.pbtxt": "", "new.pbtxt": `attr { name: "a" type: "int" default_value { i: 1 } }`} {
		var text strings.Builder
		for i := range ops {
			fmt.Fprintf(&text, "op { name: 'Op%d' %s summary: '%s' }\n", i, attr, strings.Repeat("words ", 400))
		}
		f.check(os.WriteFile(f.path(name), []byte(text.String()), 0o644))
	}
	return f
}

func (f workFolder) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f workFolder) path(name string) string { return filepath.Join(f.dir, name) }

func (f workFolder) command(line string) *exec.Cmd {
	cmd := exec.Command("opcompat", strings.Fields(line)...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "OPCOMPAT_STORE=")
	return cmd
}

func (f workFolder) run(line string) string {
	f.Helper()
	out, err := f.command(line).CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// runOnFullDisk requires a command to fail where no file may grow past a number
// of blocks. Writes then fail partway, as they do on a full disk.
func (f workFolder) runOnFullDisk(blocks int, line, want string) {
	f.Helper()
	cmd := exec.Command("sh", "-c", fmt.Sprintf("ulimit -f %d; exec opcompat %s", blocks, line))
	cmd.Dir, cmd.Env = f.dir, f.command(line).Env
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), want) {
		f.Errorf("%s: %v\n%s", line, cmd.ProcessState, out)
	}
}

// signalWhile sends a signal a delay after a file that matches the pattern
// appears. It reports whether that stopped the command.
func (f workFolder) signalWhile(line, pattern string, delay time.Duration, signal os.Signal) bool {
	cmd := f.command(line)
	f.check(cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && f.glob(pattern) == nil {
		time.Sleep(50 * time.Microsecond)
	}
	time.Sleep(delay)
	_ = cmd.Process.Signal(signal)
	return <-ended != nil
}

func (f workFolder) glob(pattern string) []string {
	matches, _ := filepath.Glob(f.path(pattern))
	return matches
}

func (f workFolder) read(name string) []byte {
	content, err := os.ReadFile(f.path(name))
	f.check(err)
	return content
}

// eachSignal calls try at ever later moments, until each signal has both stopped
// the command a few times and come too late.
func (f workFolder) eachSignal(try func(os.Signal, time.Duration) (stopped bool)) {
	for _, signal := range []os.Signal{syscall.SIGKILL, os.Interrupt} {
		stops, delay := 0, time.Duration(0)
		for range 100 {
			if try(signal, delay) {
				stops++
				delay = 5*delay + 300*time.Microsecond
			} else if delay = 0; stops > 0 {
				break
			}
		}
		if stops == 0 {
			f.Errorf("%v never came in time", signal)
		}
	}
}

func TestEightProcessesAddAtOnce(t *testing.T) {
	f := newWorkFolder(t, 200)
	var adding sync.WaitGroup
	for i := range 8 {
		adding.Go(func() {
			for _, id := range []string{fmt.Sprint("own@", i), "shared@1"} {
				if out, err := f.command("snapshot add " + id + " new.pbtxt").CombinedOutput(); err != nil {
					t.Errorf("%s: %v\n%s", id, err, out)
				}
			}
		})
	}
	adding.Wait()
	if list := f.run("snapshot list"); strings.Count(list, "@") != 9 {
		t.Errorf("got\n%s", list)
	}
	f.run("history show --in own")
}

func TestStoppedAddLeavesEachSnapshotWholeOrAbsent(t *testing.T) {
	f := newWorkFolder(t, 400)
	f.run("snapshot add lib@1 old.pbtxt")
	before, want := f.read("opcompat.db"), f.run("snapshot export new.pbtxt -o -")
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		f.check(os.RemoveAll(f.path("opcompat.db-journal")))
		f.check(os.WriteFile(f.path("opcompat.db"), before, 0o644))
		stopped := f.signalWhile("snapshot add lib@2 new.pbtxt", "opcompat.db-journal", delay, signal)
		// Loading checks a snapshot against its digest.
		if strings.Contains(f.run("history show --in lib"), "lib@2") && f.run("snapshot export lib@2 -o -") != want {
			t.Errorf("%v after %v left a partial snapshot", signal, delay)
		}
		return stopped
	})
}

func (f workFolder) storeOfFormat1() []byte {
	content, err := os.ReadFile("../../store/testdata/format-1.db")
	f.check(err)
	return content
}

func TestStoppedUpgradeLeavesTheOldFormatOrTheNew(t *testing.T) {
	f := newWorkFolder(t, 400)
	f.check(os.WriteFile(f.path("kernels.pbtxt"), []byte(`kernel { op: "Op1" device_type: "CPU" }`), 0o644))
	before := f.storeOfFormat1()
	f.check(os.WriteFile(f.path("opcompat.db"), before, 0o644))
	want := f.run("history show --in lib --format json")
	const add = "snapshot add other@1 new.pbtxt --kernels kernels.pbtxt"
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		f.check(os.RemoveAll(f.path("opcompat.db-journal")))
		f.check(os.WriteFile(f.path("opcompat.db"), before, 0o644))
		stopped := f.signalWhile(add, "opcompat.db-journal", delay, signal)
		if f.run("history show --in lib --format json") != want {
			t.Errorf("%v after %v changed the old snapshots", signal, delay)
		}
		const formatByte = 63 // the last of user_version in SQLite's header
		if added, format := strings.Contains(f.run("snapshot list"), "other@1"), f.read("opcompat.db")[formatByte]; added != (format > 1) {
			t.Errorf("%v after %v left format %d, and added is %v", signal, delay, format, added)
		}
		if f.run(add); !strings.Contains(f.run("snapshot export other@1 --kernels -"), "Op1") {
			t.Errorf("%v after %v lost the kernels", signal, delay)
		}
		return stopped
	})
}

func TestStoppedFirstAddLeavesAUsableStore(t *testing.T) {
	f := newWorkFolder(t, 100)
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		stopped := f.signalWhile("snapshot add lib@1 old.pbtxt", "opcompat.db", delay, signal)
		f.run("snapshot list")
		f.run("snapshot add lib@1 old.pbtxt")
		f.check(os.Remove(f.path("opcompat.db")))
		return stopped
	})
}

func TestFullDiskChangesNothing(t *testing.T) {
	f := newWorkFolder(t, 300)
	f.runOnFullDisk(4, "snapshot add lib@1 old.pbtxt", "Check that the disk has room")
	f.run("snapshot add lib@1 old.pbtxt")
	// A block is 512 or 1024 bytes, by the shell. Either way the store cannot double.
	f.runOnFullDisk(len(f.read("opcompat.db"))/1024, "snapshot add lib@1 new.pbtxt --force", "Check that the disk has room")
	if f.run("snapshot export lib@1 -o -") != f.run("snapshot export old.pbtxt -o -") {
		t.Error("the stored snapshot changed")
	}

	f.check(os.Mkdir(f.path("folder"), 0o755))
	f.check(os.WriteFile(f.path("single"), nil, 0o644))
	for file, line := range map[string]string{
		"out":              "snapshot export %s -o out",
		"single":           "history update single %s",
		"folder/Op0.pbtxt": "history update folder %s",
	} {
		f.run(fmt.Sprintf(line, "old.pbtxt"))
		before := f.read(file)
		// Op0 fits, and the op after it does not.
		large := fmt.Sprintf("%s op { name: 'Op00' attr { name: '%s' type: 'int' } }", f.read("new.pbtxt"), strings.Repeat("a", 5000))
		f.check(os.WriteFile(f.path("large.pbtxt"), []byte(large), 0o644))
		f.runOnFullDisk(2, fmt.Sprintf(line, "large.pbtxt"), "Nothing was changed")
		if !bytes.Equal(f.read(file), before) || f.glob(".opcompat-*") != nil || f.glob("folder/.opcompat-*") != nil {
			t.Errorf("%s changed, or something was left behind", file)
		}
	}
}

func TestStoppedExportLeavesTheOldFileOrTheNew(t *testing.T) {
	f := newWorkFolder(t, 400)
	const old = "the file of before"
	want := f.run("snapshot export new.pbtxt -o -")
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		f.check(os.RemoveAll(f.path("out")))
		f.check(os.Mkdir(f.path("out"), 0o755))
		f.check(os.WriteFile(f.path("out/ops"), []byte(old), 0o644))
		stopped := f.signalWhile("snapshot export new.pbtxt -o out/ops", "out/.opcompat-*", delay, signal)
		if got := string(f.read("out/ops")); got != old && got != want || signal == os.Interrupt && len(f.glob("out/*")) != 1 {
			t.Errorf("%v after %v left %d bytes and %v", signal, delay, len(got), f.glob("out/*"))
		}
		return stopped
	})
}

func TestStoppedUpdateLeavesWholeFiles(t *testing.T) {
	const ops = 30
	f := newWorkFolder(t, ops)
	f.check(os.Mkdir(f.path("before"), 0o755))
	f.run("history update before old.pbtxt")
	f.eachSignal(func(signal os.Signal, delay time.Duration) bool {
		f.check(os.RemoveAll(f.path("folder")))
		f.check(os.CopyFS(f.path("folder"), os.DirFS(f.path("before"))))
		stopped := f.signalWhile("history update folder new.pbtxt", "folder/.opcompat-*", delay, signal)
		updated := 0
		for i := range ops {
			name := fmt.Sprintf("/Op%d.pbtxt", i)
			if got := f.read("folder" + name); bytes.HasSuffix(got, []byte("      i: 1\n    }\n  }\n}\n")) {
				updated++
			} else if !bytes.Equal(got, f.read("before"+name)) {
				t.Errorf("%v after %v left %s as %q", signal, delay, name, got)
			}
		}
		if signal == os.Interrupt && (updated%ops != 0 || len(f.glob("folder/*")) != ops) {
			t.Errorf("an interrupt after %v left %d ops updated, in %d files", delay, updated, len(f.glob("folder/*")))
		}
		f.run("history update folder new.pbtxt")
		f.run("history verify folder new.pbtxt --up-to-date")
		return stopped
	})
}

func TestClosedPipeLeavesWholeOutput(t *testing.T) {
	f := newWorkFolder(t, 20)
	f.check(os.Mkdir(f.path("folder"), 0o755))
	reader, writer, err := os.Pipe()
	f.check(err)
	f.check(reader.Close())
	defer func() { _ = writer.Close() }()
	for _, line := range []string{"snapshot export new.pbtxt -o -", "snapshot export new.pbtxt -o out", "history update folder new.pbtxt"} {
		cmd := f.command(line)
		if cmd.Stdout = writer; cmd.Run() == nil {
			t.Errorf("%s claims to have written to a closed pipe", line)
		}
	}
	if string(f.read("out")) != f.run("snapshot export new.pbtxt -o -") {
		t.Error("the export is partial")
	}
	f.run("history verify folder new.pbtxt --up-to-date")
}

func TestReadOnlyStore(t *testing.T) {
	t.Run("new", func(t *testing.T) {
		f := newWorkFolder(t, 5)
		f.run("snapshot add lib@1.0.0 old.pbtxt")
		f.readOnly("Op4")
	})
	t.Run("format 1", func(t *testing.T) {
		f := newWorkFolder(t, 5)
		f.check(os.WriteFile(f.path("opcompat.db"), f.storeOfFormat1(), 0o644))
		f.readOnly("Blur")
	})
}

// readOnly locks a store whose lib@1.0.0 has an op, and tries each kind of use.
func (f workFolder) readOnly(op string) {
	t, before := f.T, f.read("opcompat.db")
	// Root may write anywhere, so under root the command runs as nobody. It then
	// needs a copy of the program that it can reach.
	// Another process makes the copy. Were it open for writing here, a child that a
	// parallel test forks could inherit it, and running it would fail as "busy".
	f.check(exec.Command("cp", f.command("").Path, f.path("opcompat")).Run())
	f.check(os.Chmod(f.path("opcompat"), 0o755))
	f.check(os.Chmod(f.path("opcompat.db"), 0o444))
	f.check(os.Chmod(filepath.Dir(f.dir), 0o755))
	f.check(os.Chmod(f.dir, 0o555))
	t.Cleanup(func() { _ = os.Chmod(f.dir, 0o755) })
	for line, want := range map[string]string{
		"snapshot list":                    "lib@1.0.0",
		"snapshot export lib@1.0 -o -":     op,
		"history show " + op + " --in lib": "1 version",
		"snapshot add lib@2 new.pbtxt":     "the store is read-only",
		"snapshot remove lib@1.0.0":        "the store is read-only",
	} {
		cmd := f.command(line)
		if cmd.Path = f.path("opcompat"); os.Geteuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
	if !bytes.Equal(f.read("opcompat.db"), before) {
		t.Error("the store changed")
	}
}
