package registries

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/job/resolve"
	"github.com/opcompat/opcompat/registry"
	"github.com/opcompat/opcompat/store"
)

// Snapshot describes one registry in the store.
type Snapshot = store.Snapshot

// SnapshotOptions adjusts how a snapshot is added.
type SnapshotOptions struct {
	// GraphDefVersion, if not 0, overrides what the registry says of itself.
	GraphDefVersion int
	// Kernels, if set, names a KernelList with the kernels of the registry's ops:
	// a path, "-" or git:REV:PATH.
	Kernels string
	// Force replaces other content under the same version, and mends a snapshot
	// that is damaged.
	Force bool
}

// Stored is the result of adding a snapshot.
type Stored struct {
	Snapshot
	Outcome store.Outcome
}

// BuiltInSnapshots describes the built-in releases, which have no time or digest.
func BuiltInSnapshots() ([]Snapshot, error) {
	releases, err := resolve.BuiltInReleases()
	list := make([]Snapshot, len(releases))
	for i, reg := range releases {
		list[i] = SnapshotOf(reg)
	}
	return list, err
}

// SnapshotOf describes a registry that need not be in a store.
func SnapshotOf(reg *registry.Registry) Snapshot {
	return Snapshot{Release: reg.Release, Ops: len(reg.Ops()), KernelCount: reg.Kernels().Len()}
}

// FindSnapshot describes the snapshot that NAME@VERSION means. Unlike Resolve,
// it turns to the built-in releases only if no snapshot matches.
func (r Jobs) FindSnapshot(id string) (Snapshot, error) {
	name, spelling, err := splitID(id)
	if err != nil {
		return Snapshot{}, err
	}
	snapshots, err := r.Snapshots(name)
	if err != nil {
		return Snapshot{}, err
	}
	if at, _ := releasename.Pick(resolve.VersionsOf(snapshots), spelling); at >= 0 {
		return snapshots[at], nil
	}
	reg, err := r.Release(name, spelling, strings.HasPrefix(id, resolve.StoredPrefix))
	if err != nil {
		return Snapshot{}, err
	}
	return SnapshotOf(reg), nil
}

func splitID(id string) (name, spelling string, err error) {
	name, spelling, ok := releasename.Split(strings.TrimPrefix(id, resolve.StoredPrefix))
	if !ok {
		return "", "", inputerr.At("", 0, "%.60q does not name a snapshot", id).
			Try("Write NAME@VERSION, such as my-ops@1.2.0. A name starts with a letter or digit, and may also hold . _ and -.")
	}
	return name, spelling, nil
}

// splitExactID is splitID where latest and X.Y stand for no other version.
func splitExactID(id string) (name, version string, err error) {
	if name, version, err = splitID(id); err == nil {
		_, err = releasename.ParseVersion(version)
	}
	return name, version, err
}

// AddSnapshot stores the registry named source as NAME@VERSION. It creates the
// store if there is none.
func (r Jobs) AddSnapshot(ctx context.Context, id, source string, options SnapshotOptions) (Stored, error) {
	name, version, err := splitExactID(id)
	if err != nil {
		return Stored{}, err
	}
	if resolve.ReadsStdin(source) && options.Kernels == "-" {
		return Stored{}, inputerr.At("", 0, "standard input can be only one of the ops and the kernels").Try("Save the other to a file.")
	}
	reg, err := r.Resolve(source)
	if err == nil && options.Kernels != "" {
		reg, err = r.WithKernels(reg, options.Kernels)
	}
	if err != nil {
		return Stored{}, err
	}
	s, err := store.Create(r.StorePath())
	if err != nil {
		return Stored{}, err
	}
	stored, err := r.addSnapshot(ctx, s, name, version, reg, options)
	if errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w\n  Give this one a new version, or pass --force to replace the stored one", err)
	}
	if err == nil && resolve.IsTensorFlow(name) {
		if at, _ := releasename.Pick(resolve.BuiltInVersions(), stored.Version); at >= 0 {
			r.warnOfShadow(stored.Snapshot)
		}
	}
	return stored, errors.Join(err, s.Close())
}

func (r Jobs) warnOfShadow(s Snapshot) {
	r.Warning(fmt.Sprintf("%s means the built-in release; name the snapshot as %s%[1]s", s.Name+"@"+s.Version, resolve.StoredPrefix))
}

func (r Jobs) addSnapshot(ctx context.Context, s *store.Store, name, version string, source *registry.Registry, options SnapshotOptions) (Stored, error) {
	reg := *source
	if reg.Name == "" {
		reg.Approximate = resolve.IsTensorFlow(name) && isSourceList(source)
	}
	reg.Name, reg.Version, reg.Origin = name, version, source.String()
	if options.GraphDefVersion != 0 {
		reg.GraphDefVersion = options.GraphDefVersion
	}
	snapshot, outcome, err := s.Add(ctx, &reg, options.Force)
	if err == nil && source.KernelsAreSource() && source.HasKernels() && snapshot.KernelCount == 0 {
		r.Warning(fmt.Sprintf("%s was stored without the kernels of its C++, so no check compares them. To add them, pass --force.", snapshot.Release))
	}
	return Stored{snapshot, outcome}, err
}

// isSourceList tells TensorFlow's ops.pbtxt from a dump, which always has
// internal ops.
func isSourceList(reg *registry.Registry) bool {
	const smallestRelease = 200
	return len(reg.Ops()) >= smallestRelease &&
		!slices.ContainsFunc(reg.Ops(), func(op *registry.Op) bool { return strings.HasPrefix(op.Name, "_") })
}

// RemoveSnapshot deletes the snapshot with exactly this NAME@VERSION.
func (r Jobs) RemoveSnapshot(ctx context.Context, id string) (Snapshot, error) {
	name, version, err := splitExactID(id)
	if err != nil {
		return Snapshot{}, err
	}
	var removed Snapshot
	var known []Snapshot
	err = r.ReadStore(func(s *store.Store) error {
		if removed, err = s.Remove(ctx, name, version); errors.Is(err, store.ErrNotFound) {
			known, err = s.List(name)
		}
		return err
	})
	if err == nil && removed.Name == "" {
		err = r.UnknownVersion(name, version, resolve.VersionsOf(known), false)
	}
	return removed, err
}
