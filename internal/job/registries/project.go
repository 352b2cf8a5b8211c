package registries

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/opcompat/opcompat/internal/base/git"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/paths"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/yamlfile"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/policies"
	"github.com/opcompat/opcompat/registry"
)

// ProjectFile is the name of a project's policy file.
const ProjectFile = "opcompat.yaml"

// FindProject returns the path of the nearest ProjectFile at or above the
// working directory and within its repository, or "" if there is none.
func FindProject() string {
	here := paths.Real(".")
	for up, root := ".", resolve.RepositoryRoot(here); ; up, here = filepath.Join(up, ".."), filepath.Dir(here) {
		if _, err := os.Lstat(filepath.Join(here, ProjectFile)); !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(up, ProjectFile)
		}
		if here == root {
			return ""
		}
	}
}

// project is an op library in a git repository.
type project struct {
	policies.Project
	resolver Jobs
	git.Folder
	// folder is that of the policy file, and name what its releases are called.
	folder, name string
	// earlyTags is set by tags, if there are releases that tags.after leaves out.
	earlyTags bool
}

func (r Jobs) openProject(settings policies.Project) (*project, error) {
	if settings.Registry == "" {
		return nil, inputerr.At(cmp.Or(r.Project, ProjectFile), 0, "the policy does not say where the ops are").
			Try("Add a line such as `registry: cc:src` or `registry: ops.pbtxt`, or name the registries.")
	}
	p := &project{Project: settings, resolver: r, folder: filepath.Dir(settings.File), name: "ops"}
	var err error
	if p.Folder, err = git.Locate(p.folder); err != nil {
		return nil, p.errorf("cannot look for releases: %v", err).Try("Releases are the tags of a git repository. Without one, name both registries.")
	}
	if name := filepath.Base(paths.Real(p.folder)); releasename.IsName(name) {
		p.name = name
	}
	if _, relative := splitKind(p.Registry); !fs.ValidPath(path.Join(p.Prefix, relative)) {
		return nil, p.errorf("%s lies outside the repository, so no tag has it", p.Registry).Try("Give its path from this file's folder.")
	}
	return p, nil
}

func (p *project) errorf(format string, args ...any) *inputerr.Error {
	return inputerr.At(p.File, p.Line, format, args...)
}

// splitKind splits the value of a registry key after its cc:, if it has one.
func splitKind(name string) (kind, path string) {
	path = strings.TrimPrefix(name, resolve.CCPrefix)
	return name[:len(name)-len(path)], path
}

// inRevision turns the value of a registry key into its name in a revision.
func (p *project) inRevision(name string) string {
	kind, relative := splitKind(name)
	inRoot := path.Join(p.Prefix, relative)
	if inRoot == "." && p.Prefix != "" { // which in a revision would mean the policy's folder
		inRoot = path.Clean(relative)
	}
	return kind + inRoot
}

func (p *project) workingTree() (*registry.Registry, error) {
	kind, relative := splitKind(p.Registry)
	onDisk := filepath.Join(p.folder, relative)
	if _, err := os.Stat(onDisk); errors.Is(err, fs.ErrNotExist) {
		return nil, p.errorf("the registry %s does not exist", p.Registry).Try("Give its path from this file's folder.")
	}
	return p.resolver.Resolve(kind + onDisk)
}

// at reads the ops of a revision, or returns nil if it has none.
func (p *project) at(rev resolve.Revision) (*registry.Registry, error) {
	reg, err := p.resolver.RegistryAt(rev, p.inRevision(p.Registry))
	if reg != nil || err != nil {
		return reg, err
	}
	// The ops may have moved since. The policy of that time knows where they were.
	data, ok, err := rev.File(p.Prefix + filepath.Base(p.File))
	if then := registryKey(data); ok && then != "" && then != p.Registry {
		return p.resolver.RegistryAt(rev, p.inRevision(then))
	}
	return nil, err
}

// registryKey returns the value of registry in a policy file, or "".
func registryKey(file []byte) string {
	var keys struct{ Registry string }
	if document, err := yamlfile.Parse("", bytes.NewReader(file)); err != nil || document.Decode(&keys) != nil {
		return ""
	}
	return keys.Registry
}

// release reads a tag's ops, or returns nil if it has none.
func (p *project) release(tag releaseTag) (*registry.Registry, error) {
	at := resolve.TagRevision(p.folder, tag.name)
	reg, err := p.at(at)
	if reg == nil {
		return nil, err
	}
	reg.Name, reg.Version = p.name, tag.version
	return reg, nil
}

// releases reads those of the tags that have ops.
func (p *project) releases(tags []releaseTag) ([]*registry.Registry, error) {
	var all []*registry.Registry
	for _, tag := range tags {
		reg, err := p.release(tag)
		var fault *inputerr.Error
		if errors.As(err, &fault) {
			fault.Remedy += " To count only later releases, set `tags: {after: " + tag.version + "}` in " + p.File + "."
		}
		if err != nil {
			return nil, err
		}
		if reg != nil {
			all = append(all, reg)
		}
	}
	return all, nil
}

// sameOps reports whether two registries hold the same definitions.
func sameOps(a, b *registry.Registry) bool {
	changes, _ := Diff(a, b)
	return len(changes) == 0
}
