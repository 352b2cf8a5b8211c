package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/opcompat/opcompat/history"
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
func (r *Resolver) readCC(tree sourceTree, source ccops.Source) (*registry.Registry, error) {
	options, err := r.ccOptions()
	if err == nil {
		source.Files, err = listSource(tree, source, options)
	}
	if err != nil {
		return nil, err
	}
	return ccops.Read(source, options)
}

// BuiltAgainst returns the release of TensorFlow that C++ source is taken to use.
func (r *Resolver) BuiltAgainst() (*registry.Registry, error) {
	options, err := r.ccOptions()
	if err != nil {
		return nil, err
	}
	return options.TensorFlow()
}

func (r *Resolver) ccOptions() (ccops.Options, error) {
	cc := r.CC
	if r.Project != "" {
		policy, err := policies.Load(r.Project)
		if err != nil {
			return ccops.Options{}, err
		}
		cc = policy.Project().CC.With(r.CC)
	}
	named := strings.TrimPrefix(cc.TensorFlow, history.TensorFlow+"@")
	options := ccops.Options{
		Define: cc.Define, Undefine: cc.Undefine, Skip: cc.Skip,
		TensorFlow: sync.OnceValues(func() (*registry.Registry, error) {
			return r.Release(history.TensorFlow, cmp.Or(named, "latest"), false)
		}),
	}
	if named == "" {
		return options, nil
	}
	release, err := options.TensorFlow()
	if fault := new(inputerr.Error); errors.As(err, &fault) {
		fault.Remedy += " It comes from --cc-tensorflow, or from cc.tensorflow in opcompat.yaml."
	}
	if err != nil {
		return options, err
	}
	v, err := releasename.ParseVersion(release.Version)
	if err != nil {
		return options, err
	}
	numbers := v.Segments64()
	options.Version = fmt.Sprintf("%d.%d", numbers[0], numbers[1])
	options.Define = slices.Concat([]string{fmt.Sprint("TF_MAJOR_VERSION=", numbers[0]), fmt.Sprint("TF_MINOR_VERSION=", numbers[1])}, options.Define)
	return options, nil
}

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
	source := ccops.Source{Path: filepath.ToSlash(inRoot), Origin: CCPrefix + name}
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
	reg, err := r.readCC(diskTree{root}, source)
	if err != nil && !errors.As(err, new(*inputerr.Error)) {
		return nil, Unreadable(name, err)
	}
	return reg, err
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
