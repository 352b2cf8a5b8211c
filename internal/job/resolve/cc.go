package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/ops/ccops"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// CCPrefix names the ops that C++ source registers.
const CCPrefix = "cc:"

// splitCC takes apart cc:PATH and git:REV:cc:PATH. The two prefixes may come in
// either order.
func splitCC(name string) (rev, path string, ok bool) {
	path, ok = strings.CutPrefix(name, CCPrefix)
	if spec, inGit := strings.CutPrefix(path, "git:"); inGit {
		if rev, path, _ = strings.Cut(spec, ":"); !ok {
			path, ok = strings.CutPrefix(path, CCPrefix)
		}
		ok = ok && rev != ""
	}
	return rev, path, ok
}

func (r *Resolver) resolveCC(name, rev, path string) (reg *registry.Registry, err error) {
	remedy := "Name the file or folder that has them. Tests, hidden folders and what git ignores are not read from a folder."
	switch {
	case path == "":
		return nil, inputerr.At(name, 0, "a path is missing").Try("Write it as cc:PATH, such as cc:src/ops or cc:. for this folder.")
	case rev != "":
		reg, err = r.ccAt(Revision{Name: rev, Ref: rev}, filepath.ToSlash(path))
		remedy = gitPathRemedy
	default:
		reg, err = r.CCOnDisk(path)
	}
	if reg == nil && err == nil {
		err = inputerr.At(name, 0, "the registry is empty: found no REGISTER_OP to read").Try("%s", remedy)
	}
	return reg, err
}

// readCC returns nil if the source has no op.
func (r *Resolver) readCC(origin string, source ccops.Source) (*registry.Registry, error) {
	options, err := r.ccOptions()
	if err != nil {
		return nil, err
	}
	ops, warnings, err := ccops.Read(source, options)
	if len(ops) == 0 {
		return nil, err
	}
	reg := registry.New(registry.Release{Origin: origin}, ops)
	if !slices.ContainsFunc(ops, func(op *registry.Op) bool { return op.File != ops[0].File }) {
		reg.File = ops[0].File
	}
	for _, warning := range warnings {
		reg.Warnings = append(reg.Warnings, origin+": "+warning)
	}
	return reg, nil
}

func (r *Resolver) ccOptions() (ccops.Options, error) {
	var under policies.CC
	if r.Project != "" {
		policy, err := policies.Load(r.Project)
		if err != nil {
			return ccops.Options{}, err
		}
		under = policy.Project().CC
	}
	stillUndefined := slices.DeleteFunc(under.Undefine, func(name string) bool {
		return slices.ContainsFunc(r.CC.Define, func(macro string) bool { return strings.HasPrefix(macro+"=", name+"=") })
	})
	named := strings.TrimPrefix(cmp.Or(r.CC.TensorFlow, under.TensorFlow), history.TensorFlow+"@")
	options := ccops.Options{
		Define: slices.Concat(under.Define, r.CC.Define), Undefine: slices.Concat(stillUndefined, r.CC.Undefine), Skip: slices.Concat(under.Skip, r.CC.Skip),
		TensorFlow: sync.OnceValues(func() (*registry.Registry, error) {
			return r.Release(history.TensorFlow, cmp.Or(named, "latest"), false)
		}),
	}
	if named == "" {
		return options, nil
	}
	release, err := options.TensorFlow()
	if err != nil {
		return options, err
	}
	v, err := releasename.ParseVersion(release.Version)
	if err != nil {
		return options, err
	}
	numbers := v.Segments64()
	options.Define = slices.Insert(options.Define, 0, fmt.Sprint("TF_MAJOR_VERSION=", numbers[0]), fmt.Sprint("TF_MINOR_VERSION=", numbers[1]))
	return options, nil
}

// isHidden reports whether a path leads through a name that starts with a dot.
func isHidden(path string) bool { return strings.Contains("/"+path, "/.") }

// CCOnDisk returns nil if the source has no op.
func (r *Resolver) CCOnDisk(name string) (*registry.Registry, error) {
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, inputerr.At(CCPrefix+name, 0, "no such file or folder").Try("Name a C++ file, or a folder that has some.")
	} else if err != nil {
		return nil, Unreadable(name, err)
	}
	// Headers are looked for up to the repository's root, as in a revision.
	whole := paths.Real(name)
	root := RepositoryRoot(whole)
	inRoot, err := filepath.Rel(root, whole)
	if err != nil {
		return nil, err
	}
	source := ccops.Source{Path: filepath.ToSlash(inRoot)}
	source.Name = func(file string) string {
		fromNamed, _ := filepath.Rel(inRoot, filepath.FromSlash(file))
		return filepath.ToSlash(filepath.Join(name, fromNamed))
	}
	source.Read = func(file string, limit int) ([]byte, error) {
		data, err := readRegular(filepath.Join(root, filepath.FromSlash(file)), limit)
		if err != nil && (file == source.Path || !errors.Is(err, fs.ErrNotExist)) {
			err = Unreadable(source.Name(file), err)
		}
		return data, err
	}
	files, err := ProjectFiles(whole)
	if err != nil {
		return nil, Unreadable(name, err)
	}
	for _, file := range files {
		source.Files = append(source.Files, filepath.ToSlash(filepath.Join(inRoot, file)))
	}
	return r.readCC(CCPrefix+name, source)
}

// RepositoryRoot returns the nearest folder at or above an absolute path that
// has a .git, or else the topmost one.
func RepositoryRoot(path string) string {
	for !isRepositoryRoot(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

func isRepositoryRoot(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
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

// ProjectFiles lists the files under a folder that a commit would hold, so that
// a working tree compares with a tag. A file lists as ".".
func ProjectFiles(folder string) (files []string, err error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return []string{"."}, err
	}
	ignored := map[string]bool{}
	names, _ := git.Ignored(folder) // outside a repository, nothing is
	for _, name := range names {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		skipped := name != "." && (ignored[name] || isHidden(name) || entry.IsDir() && isRepositoryRoot(filepath.Join(folder, name)))
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		case skipped && entry.IsDir():
			return fs.SkipDir
		case !skipped && !entry.IsDir():
			files = append(files, name)
		}
		return nil
	})
	return files, err
}
