// Package git reads from a repository through the git program.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// maxFileSize is the largest file that ReadFile returns.
const maxFileSize = 128 << 20

// ReadFile returns a file as it is at a revision of the repository that holds
// dir, which may be "" for the working directory.
func ReadFile(dir, rev, path string) ([]byte, error) {
	if err := checkRevision(rev); err != nil {
		return nil, err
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

func checkRevision(rev string) error {
	if strings.HasPrefix(rev, "-") {
		return fmt.Errorf("%q is no revision: it starts with a dash", rev)
	}
	return nil
}

// Has reports whether a revision has something at a path. It asks the tree, so
// a file that a partial clone fails to fetch does not pass for absent.
func Has(dir, rev, path string) (bool, error) {
	if err := checkRevision(rev); err != nil {
		return false, err
	}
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

// Relation is how a tag stands to a commit.
type Relation string

// The relations. A tag of the commit itself has both.
const (
	Before Relation = "--merged"
	After  Relation = "--contains"
)

// TagsThatAre returns the tags with a relation to a revision.
func TagsThatAre(dir string, relation Relation, rev string) ([]string, error) {
	out, err := run(dir, "tag", "--list", "--no-column", string(relation)+"="+rev)
	return strings.Fields(string(out)), err
}

// MergeBase returns the last commit that a revision shares with HEAD, or "".
func MergeBase(dir, rev string) (string, error) {
	out, err := command(dir, "merge-base", "--end-of-options", "HEAD", rev).Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 {
		return "", nil
	}
	return string(bytes.TrimSpace(out)), explain(err)
}

// Origin is what a repository tells of another from which it has its commits.
type Origin struct {
	// Exists is true if there is a remote, or something was ever fetched.
	Exists bool
	// SkipsTags is true if a remote is set to fetch no tags.
	SkipsTags bool
}

// OriginOf asks no remote.
func OriginOf(dir string) Origin {
	settings, _ := run(dir, "config", "--local", "--get-regexp", `^remote\..*\.(url|tagopt)$`) // fails if none matches
	_, neverFetched := run(dir, "rev-parse", "--verify", "--quiet", "FETCH_HEAD")
	return Origin{len(settings) > 0 || neverFetched == nil, bytes.Contains(settings, []byte(".tagopt --no-tags"))}
}

// Folder says where a folder lies in its repository.
type Folder struct {
	// Prefix is the folder's path from the root, with a slash at its end, or "".
	Prefix string
	// Shallow is true if the clone lacks the older commits.
	Shallow bool
}

// Locate fails if dir is in no repository.
func Locate(dir string) (Folder, error) {
	out, err := run(dir, "rev-parse", "--is-shallow-repository", "--show-prefix")
	shallow, prefix, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	return Folder{prefix, shallow == "true"}, err
}

// Ignored returns what git ignores under dir, by its path from there. A folder
// has a slash at its end, and dir itself is "./".
func Ignored(dir string) ([]string, error) {
	out, err := run(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	// A hook is told of its repository by paths that hold only in the folder
	// where it starts.
	if dir != "" && os.Getenv("GIT_INDEX_FILE") != "" {
		cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return name == "GIT_INDEX_FILE" || name == "GIT_DIR" || name == "GIT_WORK_TREE"
		})
	}
	return cmd
}

func run(dir string, args ...string) ([]byte, error) {
	out, err := command(dir, args...).Output()
	if err != nil {
		return nil, explain(err)
	}
	return out, nil
}

// explain puts what git said in place of its exit code.
func explain(err error) error {
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return fmt.Errorf("git: %s", bytes.TrimPrefix(bytes.TrimSpace(exit.Stderr), []byte("fatal: ")))
	}
	return err
}
