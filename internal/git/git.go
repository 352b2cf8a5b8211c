// Package git reads from a repository through the git program.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
)

// maxFileSize is the largest file that ReadFile returns.
const maxFileSize = 128 << 20

// ReadFile returns a file as it is at a revision of the repository that holds
// dir, which may be "" for the working directory.
func ReadFile(dir, rev, path string) ([]byte, error) {
	if strings.HasPrefix(rev, "-") {
		return nil, fmt.Errorf("%q is no revision: it starts with a dash", rev)
	}
	object := rev + ":" + path
	out, err := run(dir, "cat-file", "-s", "--end-of-options", object)
	if err != nil {
		return nil, err
	}
	if size, _ := strconv.ParseInt(string(bytes.TrimSpace(out)), 10, 64); size > maxFileSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxFileSize>>20)
	}
	return run(dir, "cat-file", "--end-of-options", "blob", object)
}

func run(dir string, args ...string) ([]byte, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return nil, fmt.Errorf("git: %s", bytes.TrimPrefix(bytes.TrimSpace(exit.Stderr), []byte("fatal: ")))
	}
	return out, err
}
