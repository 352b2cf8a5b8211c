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

// Has reports whether a revision has something at a path. It asks the tree, so
// a file that a partial clone fails to fetch does not pass for absent.
func Has(dir, rev, path string) (bool, error) {
	args := []string{"--literal-pathspecs", "ls-tree"}
	if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		args = append(args, "--full-tree")
	}
	out, err := run(dir, append(args, "--end-of-options", rev, path)...)
	return len(out) > 0, err
}

// Tags returns the names of the tags that match any of the patterns, or of all
// tags if there is none.
func Tags(dir string, patterns ...string) ([]string, error) {
	out, err := run(dir, append([]string{"tag", "--list", "--no-column", "--sort=refname", "--end-of-options"}, patterns...)...)
	return strings.Fields(string(out)), err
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
