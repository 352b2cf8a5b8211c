// Package registry reads, checks and writes TensorFlow op registries (OpList
// messages), and answers whether an op accepts a node.
package registry

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Registry is a set of ops with unique names.
type Registry struct {
	Release
	// Header is what the comments at the top of a dump declare: Version,
	// GraphDefVersion and DataTypes. The last two are also in Release.
	Header Release
	// Extra holds unknown fields that stood beside the ops.
	Extra Extra
	// Warnings describes what was repaired or not understood on reading.
	Warnings []string

	ops    []*Op
	byName map[string]*Op
	// deferred, unless nil, stands in for those two.
	deferred *deferredOps
}

type deferredOps struct {
	find func(name string) *Op
	all  func() []*Op
}

// Release says which release a registry describes and how well. For a plain
// file only Origin and File are set, and what its Header gives.
type Release struct {
	// Name and Version identify a built-in release or a snapshot: "tf", "2.19.1".
	Name, Version string
	// Requested is the patch that was asked for, where the built-in release of
	// its line stands in for it, or "".
	Requested string
	// Origin is where the ops came from, for reports.
	Origin string
	// File is the path to which the ops' line numbers refer, or "".
	File string
	// GraphDefVersion is the release's GraphDef version, or 0 if not known.
	GraphDefVersion int
	// BuiltIn marks a release that ships with opcompat. It has no documentation.
	BuiltIn bool
	// Approximate marks a release taken from a source tree's ops.pbtxt, which
	// can lag: an op or attr that it lacks may exist all the same.
	Approximate bool
	// DataTypes lists the dtypes that the release has, or is nil if not known.
	DataTypes []DataType
	// Source is nil unless the ops were read from C++.
	Source *Source

	kernels *lazyKernels
}

// Lacks reports whether the release is known not to have a dtype.
func (r Release) Lacks(t DataType) bool {
	return r.DataTypes != nil && !slices.Contains(r.DataTypes, t)
}

// String names the release for people: "tf@2.19.1", or else its origin.
func (r Release) String() string {
	switch {
	case r.Name == "":
		return r.Origin
	case r.Approximate:
		return r.Name + "@" + r.Version + " (approximate)"
	}
	return r.Name + "@" + r.Version
}

// Equal reports whether two releases have the same facts, and one source of kernels.
func (r Release) Equal(other Release) bool {
	return r.kernels == other.kernels && reflect.DeepEqual(r, other)
}

// New returns a registry of ops. Of several ops with one name the last
// counts, so a list can be laid over another by appending it.
func New(release Release, ops []*Op) *Registry {
	r := &Registry{Release: release, ops: slices.Clone(ops), byName: make(map[string]*Op, len(ops))}
	for _, op := range ops {
		r.byName[op.Name] = op
	}
	if len(r.byName) < len(ops) {
		r.ops = slices.Collect(maps.Values(r.byName))
	}
	slices.SortFunc(r.ops, func(a, b *Op) int { return strings.Compare(a.Name, b.Name) })
	return r
}

// Deferred returns a registry that asks for its ops only when they are needed. A
// model uses a few dozen of a release's thousands. find returns the op with a name
// or nil, and all, which is called once at most, returns those same ops sorted by
// name. Both must be safe for concurrent use.
func Deferred(release Release, find func(name string) *Op, all func() []*Op) *Registry {
	return &Registry{Release: release, deferred: &deferredOps{find, sync.OnceValue(all)}}
}

// Ops returns the ops sorted by name. The slice must not be modified.
func (r *Registry) Ops() []*Op {
	if r.deferred != nil {
		return r.deferred.all()
	}
	return r.ops
}

// Op returns the op with that name, or nil.
func (r *Registry) Op(name string) *Op {
	if r.deferred != nil {
		return r.deferred.find(name)
	}
	return r.byName[name]
}
