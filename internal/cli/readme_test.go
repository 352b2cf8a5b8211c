package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestReadmeCommands runs each example, which must exit 0 unless it says otherwise.
func TestReadmeCommands(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	dir, ran := t.TempDir(), 0
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	inCode := false
	for line := range strings.Lines(string(readme)) {
		inCode = inCode != strings.HasPrefix(line, "```")
		command, comment, _ := strings.Cut(strings.TrimPrefix(line, "go run ./cmd/"), "#")
		if !inCode || !strings.HasPrefix(command, "opcompat ") {
			continue
		}
		cmd := exec.Command("opcompat", strings.Fields(command)[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "OPCOMPAT_STORE=")
		out, _ := cmd.CombinedOutput()
		want := 0
		if strings.Contains(comment, "exits 1") {
			want = 1
		}
		if ran++; cmd.ProcessState.ExitCode() != want {
			t.Errorf("%s: %v, want exit %d\n%s", command, cmd.ProcessState, want, out)
		}
	}
	if ran == 0 {
		t.Error("the README has no example")
	}
}
