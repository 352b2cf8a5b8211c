package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opcompat/opcompat/internal/testkit/capped"
)

func TestLargeFileIsRefusedUnread(t *testing.T) {
	capped.Run(t, func(t *testing.T) {
		if _, err := exec.LookPath("git"); err != nil {
			t.Skip("needs git")
		}
		dir := t.TempDir()
		for name, size := range map[string]int{"large": maxFileSize + 1, "small": 3} {
			if err := os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var out []byte
		for _, args := range [][]string{{"init"}, {"-c", "core.looseCompression=1", "add", "."}, {"write-tree"}} {
			var err error
			if out, err = run(dir, args...); err != nil {
				t.Fatal(err)
			}
		}
		rev := strings.TrimSpace(string(out))
		if _, err := ReadFile(dir, rev, "large"); err == nil || !strings.Contains(err.Error(), "limit of 128 MiB") {
			t.Errorf("got %v", err)
		}
		tree, err := OpenTree(dir, rev)
		if err != nil {
			t.Fatal(err)
		}
		defer tree.Close()
		start, _ := tree.Read("large", 10)
		if next, err := tree.Read("small", 10); len(start) != 10 || len(next) != 3 {
			t.Errorf("got %d bytes, and then %d and %v", len(start), len(next), err)
		}
	})
}
