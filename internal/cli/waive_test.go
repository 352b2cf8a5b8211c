package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/cli"
)

func writeOps(t *testing.T, name string, ops ...string) {
	t.Helper()
	var text []byte
	for _, op := range ops {
		text = fmt.Appendf(text, "op { name: %q }\n", op)
	}
	if err := os.WriteFile(name, text, 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestWaivesAtOnceLoseNoWaiver(t *testing.T) {
	const runs = 12
	for _, policy := range []string{"", "extends: backward\n"} {
		t.Chdir(t.TempDir())
		if policy != "" {
			if err := os.WriteFile("opcompat.yaml", []byte(policy), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		writeOps(t, "new.pbtxt", "Kept")
		// Each run waits for its old registry, so all of them go on together.
		all, commands, inputs := []string{"Kept"}, make([]*exec.Cmd, runs), make([]io.WriteCloser, runs)
		for i := range commands {
			all = append(all, fmt.Sprint("Gone", i))
			commands[i] = exec.Command("opcompat", "waive", "-", "new.pbtxt")
			commands[i].Stderr = new(bytes.Buffer)
			inputs[i], _ = commands[i].StdinPipe()
			if err := commands[i].Start(); err != nil {
				t.Fatal(err)
			}
			_, _ = fmt.Fprintf(inputs[i], `op { name: "Kept" } op { name: "Gone%d" }`, i)
		}
		for _, input := range inputs {
			_ = input.Close()
		}
		for _, command := range commands {
			if err := command.Wait(); err != nil {
				t.Errorf("%v: %s", err, command.Stderr)
			}
		}
		writeOps(t, "old.pbtxt", all...)
		var out bytes.Buffer
		if code := cli.Main([]string{"check", "old.pbtxt", "new.pbtxt"}, nil, &out, &out); code != 0 {
			t.Errorf("with the policy %q, check exits with %d:\n%s", policy, code, &out)
		}
		if left, _ := os.ReadDir("."); len(left) != 3 {
			t.Errorf("files were left behind: %v", left)
		}
	}
}

func TestWaiveWritesNoPolicyTooLargeToRead(t *testing.T) {
	t.Chdir(t.TempDir())
	writeOps(t, "old.pbtxt", "A", "B", "C", "Kept")
	writeOps(t, "new.pbtxt", "Kept")
	const policy = "extends: backward\n"
	if err := os.WriteFile("team.yaml", []byte(policy), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, flags := range [][]string{nil, {"--policy", "team.yaml"}, {"-o", "-"}} {
		var stdout, stderr bytes.Buffer
		code := cli.Main(append([]string{"waive", "old.pbtxt", "new.pbtxt", "--reason", strings.Repeat("x", 3<<19)}, flags...), nil, &stdout, &stderr)
		if code != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), "could not be read back") {
			t.Errorf("%q: exit code %d, %d bytes of output, and %.200s", flags, code, stdout.Len(), &stderr)
		}
	}
	after, _ := os.ReadFile("team.yaml")
	if left, _ := os.ReadDir("."); len(left) != 3 || string(after) != policy {
		t.Errorf("something was written: %v, %.100q", left, after)
	}
}
