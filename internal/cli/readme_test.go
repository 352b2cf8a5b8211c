package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadmeCommands(t *testing.T) { runReadme(t, "fakepython 2.19.1", "fakepython 1.10.1") }

func TestReadmeCommandsInTensorFlow(t *testing.T) {
	pythons := filepath.SplitList(os.Getenv("OPCOMPAT_TF_PYTHONS"))
	if len(pythons) == 0 {
		t.Skip("skipped: needs $OPCOMPAT_TF_PYTHONS, a list of Pythons that have TensorFlow, the newest first")
	}
	runReadme(t, pythons[0], pythons[len(pythons)-1])
}

// runReadme runs each example, which must exit 0 unless it says otherwise, and
// must print the lines that follow it after #>.
func runReadme(t *testing.T, tf2, tf1 string) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	pythons := strings.NewReplacer("tf2/bin/python", tf2, "tf1/bin/python", tf1)
	var ran []string
	var out []byte
	inCode := false
	for line := range strings.Lines(string(readme)) {
		inCode = inCode != strings.HasPrefix(line, "```")
		if shown, ok := strings.CutPrefix(line, "#> "); ok && !strings.Contains(string(out), strings.TrimSpace(shown)) {
			t.Errorf("the README shows %q, and the command prints:\n%s", shown, out)
		}
		command, comment, _ := strings.Cut(strings.TrimPrefix(line, "go run ./cmd/"), "#")
		if !inCode || !strings.HasPrefix(command, "opcompat ") {
			continue
		}
		args := strings.Fields(command)[1:]
		for i, arg := range args {
			args[i] = pythons.Replace(arg)
		}
		cmd := exec.Command("opcompat", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "OPCOMPAT_STORE=")
		out, _ = cmd.CombinedOutput()
		want := 0
		if strings.Contains(comment, "exits 1") {
			want = 1
		}
		if ran = append(ran, args[0]); cmd.ProcessState.ExitCode() != want {
			t.Errorf("%s: %v, want exit %d\n%s", command, cmd.ProcessState, want, out)
		}
	}
	if !strings.HasPrefix(strings.Join(ran, " "), "diagnose migrate verify") {
		t.Errorf("the README's examples are %v, and do not start with the path from an error to a verified model", ran)
	}
}
