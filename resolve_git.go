package opcompat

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

// revision is a commit of a repository. Its paths start at the repository's
// root, or at folder if they start with ./ or ../.
type revision struct {
	// folder is one in the repository. Empty means the working directory.
	folder string
	// name is what messages call the commit, and ref what git is asked for.
	name, ref string
}

func tagRevision(folder, tag string) revision {
	return revision{folder, tag, "refs/tags/" + tag} // a branch may have the same name
}

// call returns the name of a registry at the revision, as Resolve takes it.
func (at revision) call(name string) string { return "git:" + at.name + ":" + name }

func (at revision) file(name string) (data []byte, ok bool, err error) {
	if ok, err = git.Has(at.folder, at.ref, name); ok {
		data, err = git.ReadFile(at.folder, at.ref, name)
	}
	if err != nil {
		return nil, false, inputerr.At(at.call(name), 0, "%v", err).Try(gitPathRemedy)
	}
	return data, ok, nil
}

// registryAt reads a path or cc:PATH. It returns nil where the revision has no
// such file, or no op there.
func (r *Resolver) registryAt(at revision, name string) (*registry.Registry, error) {
	if source, ok := strings.CutPrefix(name, ccPrefix); ok {
		return r.ccAt(at, source)
	}
	data, ok, err := at.file(name)
	if !ok {
		return nil, err
	}
	return registry.Read(at.call(name), bytes.NewReader(data), registry.ReadOptions{Recover: r.Recover})
}

// registryPhrase words what a revision has, if registryAt finds it.
func registryPhrase(name string) string {
	if source, ok := strings.CutPrefix(name, ccPrefix); ok {
		return "a REGISTER_OP in " + source
	}
	return "the file " + name
}

func (r *Resolver) ccAt(at revision, name string) (*registry.Registry, error) {
	origin := at.call(ccPrefix + name)
	failed := func(err error) error { return inputerr.At(origin, 0, "%v", err).Try(gitPathRemedy) }
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		here, err := git.Locate(at.folder)
		if err != nil {
			return nil, failed(err)
		}
		name = here.Prefix + name
	}
	tree, err := git.OpenTree(at.folder, at.ref)
	if err != nil {
		return nil, failed(err)
	}
	defer tree.Close()
	source := ccops.Source{Path: path.Clean(name), Read: tree.Read, Name: at.call}
	for _, file := range tree.Files(source.Path) {
		if !isHidden(strings.TrimPrefix(file, source.Path+"/")) || file == source.Path {
			source.Files = append(source.Files, file)
		}
	}
	reg, err := r.readCC(origin, source)
	if err != nil && !errors.As(err, new(*inputerr.Error)) {
		return nil, failed(err)
	}
	return reg, err
}
