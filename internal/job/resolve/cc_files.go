package resolve

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/internal/ops/ccops"
)

// sourceTree is a working tree or a revision. Both must list the same files for
// the same commit, or a check would see changes that nobody made.
type sourceTree interface {
	// files lists the files and links at or under a path that has no link in it.
	files(under string) ([]string, error)
	// folderBehind returns the path of the folder to which a link leads, or "".
	folderBehind(name string) (string, error)
}

// listSource lists the files under a source's path, and those behind its links to
// folders. A file that is reached in two ways is listed once.
func listSource(tree sourceTree, source ccops.Source, options ccops.Options) (listed []string, _ error) {
	type folder struct{ shown, real string }
	seen := map[string]bool{}
	for queue := []folder{{source.Path, source.Path}}; len(queue) > 0; queue = queue[1:] {
		here := queue[0]
		names, err := tree.files(here.real)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			shown := name
			if here.shown != here.real {
				shown = path.Join(here.shown, strings.TrimPrefix(name, here.real+"/"))
			}
			switch behind, err := tree.folderBehind(name); {
			case behind == "" && err == nil:
				listed = append(listed, shown)
			case options.SkipsFile(source.Path, shown):
			case err != nil:
				return nil, ccops.WithKeys(inputerr.At(source.Name(shown), 0, "%v", err).
					Try("If it registers none of your ops or kernels, leave it out with --cc-skip %s.", words.Shell(path.Base(shown))))
			case behind == "." || strings.HasPrefix(source.Path+"/", behind+"/") && name != source.Path:
				// A link upwards serves includes, and does not widen what was named.
			case !seen[behind+"/"]:
				seen[behind+"/"], queue = true, append(queue, folder{shown, behind})
			}
		}
	}
	return listed, nil
}

// isHidden reports whether a path leads through a name that starts with a dot.
func isHidden(path string) bool { return strings.Contains("/"+path, "/.") }

type revisionTree struct{ *git.Tree }

func (t revisionTree) files(under string) ([]string, error) {
	return slices.DeleteFunc(t.Files(under), func(name string) bool { return name != under && isHidden(strings.TrimPrefix(name, under+"/")) }), nil
}

func (t revisionTree) folderBehind(name string) (string, error) {
	switch target, err := t.Resolve(name); {
	case err != nil || target == name:
		return "", err
	case t.IsFolder(target):
		return target, nil
	case len(t.Files(target)) == 0 && path.Ext(name) == "":
		return "", errors.New("cannot tell what lies behind this link: it leads out of the revision")
	}
	return "", nil
}

// diskTree has its paths from a root, which they may leave by "..".
type diskTree struct{ root string }

func (t diskTree) onDisk(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// files lists what a commit would hold, so that a working tree compares with a
// tag. A repository inside is listed as one name.
func (t diskTree) files(under string) (files []string, err error) {
	folder := t.onDisk(under)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return []string{under}, err
	}
	ignored := map[string]bool{}
	names, _ := git.Ignored(folder) // outside a repository, nothing is
	for _, name := range names {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch skipped := ignored[name] || isHidden(name); {
		case err != nil:
			return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		case name == ".":
		case skipped && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && isRepositoryRoot(filepath.Join(folder, name)):
			files = append(files, path.Join(under, name))
			return fs.SkipDir
		case !skipped && !entry.IsDir():
			files = append(files, path.Join(under, name))
		}
		return nil
	})
	return files, err
}

func (t diskTree) folderBehind(name string) (string, error) {
	whole := t.onDisk(name)
	if info, err := os.Stat(whole); err != nil || !info.IsDir() {
		return "", nil //nolint:nilerr // Reading it reports the fault, if it is source.
	}
	if target := paths.Real(whole); target != whole {
		inRoot, err := filepath.Rel(t.root, target)
		return filepath.ToSlash(inRoot), err
	}
	return "", t.confirmPlain(name)
}

// confirmPlain fails if a submodule registers something. No tag of the repository
// around it holds its files, so a check would not see them change.
func (t diskTree) confirmPlain(submodule string) error {
	names, err := t.files(submodule)
	for _, name := range names {
		if !ccops.IsSource(name) {
			continue
		}
		const largest = 16 << 20
		if text, _ := readRegular(t.onDisk(name), largest); ccops.MayRegister(text) {
			return fmt.Errorf("this is a repository of its own, which is not read, and its %s may register ops or kernels", strings.TrimPrefix(name, submodule+"/"))
		}
	}
	return err
}

// readRegular takes anything but a regular file for absent.
func readRegular(path string, limit int) ([]byte, error) {
	if info, err := os.Stat(path); !errors.Is(err, fs.ErrPermission) && (err != nil || !info.Mode().IsRegular()) {
		return nil, fs.ErrNotExist
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, int64(limit)))
}
