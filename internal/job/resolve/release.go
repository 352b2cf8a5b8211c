package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/base/words"
	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

// StoredPrefix names a snapshot even where a built-in release matches.
const StoredPrefix = "store:"

// StorePath returns the path of the snapshot store.
func (r *Resolver) StorePath() string { return cmp.Or(r.Store, "opcompat.db") }

// Releases returns every release with a name, by ascending version: the
// snapshots in the store, and for "tf" the built-in releases, which win over a
// snapshot of the same version. "store:tf" is the snapshots alone.
func (r *Resolver) Releases(name string) ([]*registry.Registry, error) {
	name, storedOnly := strings.CutPrefix(name, StoredPrefix)
	var all []*registry.Registry
	if !storedOnly && IsTensorFlow(name) {
		var err error
		if all, err = BuiltInReleases(); err != nil {
			return nil, err
		}
	}
	builtIn := all
	err := r.ReadStore(func(s *store.Store) error {
		snapshots, err := s.List(name)
		for _, snapshot := range snapshots {
			if slices.ContainsFunc(builtIn, func(b *registry.Registry) bool { return releasename.Compare(b.Version, snapshot.Version) == 0 }) {
				continue
			}
			reg, err := r.load(s, snapshot)
			if err != nil {
				return err
			}
			all = append(all, reg)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0 || name == "":
		return nil, r.unknownName(name, name)
	}
	slices.SortFunc(all, func(a, b *registry.Registry) int { return releasename.Compare(a.Version, b.Version) })
	return all, nil
}

// IsTensorFlow reports whether a series is that of TensorFlow's releases.
func IsTensorFlow(name string) bool { return strings.EqualFold(name, history.TensorFlow) }

// BuiltInReleases returns TensorFlow's releases, oldest first.
func BuiltInReleases() ([]*registry.Registry, error) {
	var all []*registry.Registry
	for _, version := range BuiltInVersions() {
		reg, err := history.Load(version)
		if err != nil {
			return nil, err
		}
		all = append(all, reg)
	}
	return all, nil
}

// BuiltInVersions returns the versions of BuiltInReleases, without loading them.
func BuiltInVersions() []string {
	var versions []string
	for _, release := range history.Releases() {
		versions = append(versions, release.Version)
	}
	return versions
}

// Release resolves NAME@VERSION. For TensorFlow, the built-in release with that
// version comes first, then a snapshot, then the built-in patch of that line.
func (r *Resolver) Release(name, spelling string, storedOnly bool) (*registry.Registry, error) {
	whole := name + "@" + spelling
	if _, err := releasename.Pick(nil, spelling); err != nil {
		return nil, inputerr.At(whole, 0, "no such file, and %.40q is not a version", spelling).
			Try("Write NAME@VERSION like tf@2.19, tf@2.19.1 or tf@latest.")
	}
	var known []string
	if !storedOnly && IsTensorFlow(name) {
		known = BuiltInVersions()
		if at, _ := releasename.Pick(known, spelling); at >= 0 {
			return history.Load(known[at])
		}
	}
	var reg *registry.Registry
	err := r.ReadStore(func(s *store.Store) error {
		snapshots, err := s.List(name)
		versions := VersionsOf(snapshots)
		known = append(known, versions...)
		if at, _ := releasename.Pick(versions, spelling); at >= 0 {
			reg, err = r.load(s, snapshots[at])
		}
		return err
	})
	if err != nil || reg != nil {
		return reg, err
	}
	builtIn := !storedOnly && IsTensorFlow(name)
	if builtIn && slices.ContainsFunc(BuiltInVersions(), func(v string) bool { return releasename.SameLine(v, spelling) }) {
		return history.Load(spelling)
	}
	return nil, r.UnknownVersion(name, spelling, known, builtIn)
}

// VersionsOf returns the version of each snapshot.
func VersionsOf(snapshots []store.Snapshot) []string {
	versions := make([]string, len(snapshots))
	for i, s := range snapshots {
		versions[i] = s.Version
	}
	return versions
}

// ReadStore calls read with the store, unless there is none.
func (r *Resolver) ReadStore(read func(*store.Store) error) error {
	s, err := store.Open(r.StorePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(read(s), s.Close())
}

func (r *Resolver) load(s *store.Store, snapshot store.Snapshot) (*registry.Registry, error) {
	reg, err := s.Load(snapshot.Name, snapshot.Version)
	if err != nil {
		return nil, err
	}
	reg.Origin = fmt.Sprintf("snapshot in %s, from %s", r.StorePath(), snapshot.Origin)
	return reg, nil
}

// UnknownVersion returns the error for a version that is not among the known ones.
func (r *Resolver) UnknownVersion(name, spelling string, known []string, builtIn bool) error {
	whole := name + "@" + spelling
	if len(known) == 0 {
		return r.unknownName(whole, name)
	}
	slices.SortFunc(known, releasename.Compare)
	nearest := releasename.Nearest(name, known, spelling)
	switch {
	case builtIn:
		if strings.Count(spelling, ".") == 1 {
			spelling += ".0"
		}
		return inputerr.At(whole, 0, "this release is neither built in nor in the store %s", r.StorePath()).Try("%s\n"+
			"  To add it, run the script that `opcompat dump-script` prints under that TensorFlow, then: opcompat snapshot add %s DUMP\n"+
			"  Or from a TensorFlow checkout: opcompat snapshot import-git tf tensorflow/core/ops/ops.pbtxt --tags %s",
			nearest, words.Shell("tf@"+spelling), words.Shell("v"+strings.TrimPrefix(spelling, "v")))
	case strings.EqualFold(spelling, "latest"):
		return inputerr.At(whole, 0, "%s has only pre-releases of %s, which latest skips", r.StorePath(), name).Try("%s", nearest)
	}
	return inputerr.At(whole, 0, "no such snapshot in %s", r.StorePath()).Try("%s", nearest)
}

func (r *Resolver) unknownName(whole, name string) error {
	snapshots, err := r.Snapshots("")
	if err != nil {
		return err
	}
	names := []string{history.TensorFlow}
	for _, s := range snapshots {
		names = append(names, s.Name)
	}
	remedy := "To add one, run opcompat snapshot add NAME@VERSION REGISTRY. To use another store, pass --store."
	if strings.EqualFold(name, "tensorflow") {
		remedy = "TensorFlow's releases are named tf."
	} else if near := words.Nearest(name, names, 1); near != nil && !strings.EqualFold(near[0], name) {
		remedy = fmt.Sprintf("Did you mean %s? %s", near[0], remedy)
	}
	return inputerr.At(whole, 0, "no such file, and no snapshot named %q in %s", name, r.StorePath()).Try("%s", remedy)
}

// Snapshots lists the snapshots with a name, or all for "", by name and then
// by version. Where there is no store the list is empty.
func (r *Resolver) Snapshots(name string) (list []store.Snapshot, err error) {
	err = r.ReadStore(func(s *store.Store) error {
		list, err = s.List(name)
		return err
	})
	return list, err
}
