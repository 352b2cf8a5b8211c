package resolve

import (
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/ops/ccops"
	"github.com/opcompat/opcompat/registry"
)

// Revision is a commit of a repository. Its paths start at the repository's
// root, or at folder if they start with ./ or ../.
type Revision struct {
	// Folder is one in the repository. Empty means the working directory.
	Folder string
	// Name is what messages call the commit, and Ref what git is asked for.
	Name, Ref string
}

// TagRevision returns the commit that a tag names.
func TagRevision(folder, tag string) Revision {
	return Revision{folder, tag, "refs/tags/" + tag} // a branch may have the same name
}

// call returns the name of a registry at the revision, as Resolve takes it.
func (at Revision) call(name string) string { return "git:" + at.Name + ":" + name }

// File reads a file, and reports whether the revision has it.
func (at Revision) File(name string) (data []byte, ok bool, err error) {
	if ok, err = git.Has(at.Folder, at.Ref, name); ok {
		data, err = git.ReadFile(at.Folder, at.Ref, name)
	}
	if err != nil {
		return nil, false, inputerr.At(at.call(name), 0, "%v", err).Try(gitPathRemedy)
	}
	return data, ok, nil
}

// RegistryAt reads a path or cc:PATH. It returns nil where the revision has no
// such file, or no op there.
func (r *Resolver) RegistryAt(at Revision, name string) (*registry.Registry, error) {
	if source, ok := strings.CutPrefix(name, CCPrefix); ok {
		return r.ccAt(at, source)
	}
	data, ok, err := at.File(name)
	if !ok {
		return nil, err
	}
	return registry.Read(at.call(name), bytes.NewReader(data), registry.ReadOptions{Recover: r.Recover})
}

// RegistryPhrase words what a revision has, if registryAt finds it.
func RegistryPhrase(name string) string {
	if source, ok := strings.CutPrefix(name, CCPrefix); ok {
		return "a REGISTER_OP in " + source
	}
	return "the file " + name
}

func (r *Resolver) ccAt(at Revision, name string) (*registry.Registry, error) {
	origin := at.call(CCPrefix + name)
	failed := func(err error) error { return inputerr.At(origin, 0, "%v", err).Try(gitPathRemedy) }
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		here, err := git.Locate(at.Folder)
		if err != nil {
			return nil, failed(err)
		}
		name = here.Prefix + name
	}
	tree, err := git.OpenTree(at.Folder, at.Ref)
	if err != nil {
		return nil, failed(err)
	}
	defer tree.Close()
	// As on disk, the path that was named may lead through a link.
	if name, err = tree.Resolve(path.Clean(name)); err != nil {
		return nil, failed(err)
	}
	reg, err := r.readCC(revisionTree{tree}, ccops.Source{Path: name, Origin: origin, Read: tree.Read, Name: at.call})
	if err != nil && !errors.As(err, new(*inputerr.Error)) {
		return nil, failed(err)
	}
	return reg, err
}
