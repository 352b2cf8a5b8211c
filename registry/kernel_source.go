package registry

import (
	"encoding/json"
	"errors"
	"path"
	"slices"

	"github.com/opcompat/opcompat/internal/base/builds"
)

// Source is what a registry that was read from C++ knows of its own gaps.
type Source struct {
	// Kernels is true if its kernels are those that the C++ registers. That may be
	// none, and Release.Kernels is then nil.
	Kernels bool `json:"kernels"`
	// Skipped holds patterns of the ops that were left out by name.
	Skipped []string `json:"skipped,omitempty"`
	// Aside names the ops that files and registrations which were left out seem
	// to register.
	Aside []string `json:"aside,omitempty"`
	// Unread counts the registrations that were left out unread. Their ops may
	// have any name.
	Unread int `json:"unread,omitempty"`
}

// KernelsAreSource reports whether the release's kernels were read from C++, and
// so are those of all its builds.
func (r Release) KernelsAreSource() bool { return r.Source != nil && r.Source.Kernels }

// LeavesOut reports whether the registry lacks an op only because it was skipped.
// The other release is one that has the op.
func (r *Registry) LeavesOut(op string, other Release) bool {
	if r.Source == nil || r.Op(op) != nil {
		return false
	}
	byName := slices.ContainsFunc(r.Source.Skipped, func(pattern string) bool {
		ok, _ := path.Match(pattern, op)
		return ok
	})
	// If the other has such a copy too, the copy is not what became of its op.
	return byName || slices.Contains(r.Source.Aside, op) && (other.Source == nil || !slices.Contains(other.Source.Aside, op))
}

// MayHideOpsOf reports whether an op of an earlier release that this one lacks may
// have moved into a registration that was not read.
func (r Release) MayHideOpsOf(earlier Release) bool {
	return r.Source != nil && r.Source.Unread > 0 && (earlier.Source == nil || r.Source.Unread > earlier.Source.Unread)
}

// A KernelDef has no field for what C++ leaves open, so that travels as a
// constraint of strings under one of these names, which no attr can have.
const (
	// WhenConstraint holds Kernel.When as JSON.
	WhenConstraint = "#if"
	// UnreadConstraint holds Kernel.Unread.
	UnreadConstraint = "#unread"
)

// takeOpen moves one of the constraints above into its field, and reports whether c is one.
func (k *Kernel) takeOpen(c Constraint) (bool, error) {
	if c.Attr != WhenConstraint && c.Attr != UnreadConstraint {
		return false, nil
	}
	var texts []string
	for _, v := range c.Allowed.Elements() {
		texts = append(texts, v.Text())
	}
	switch {
	case len(texts) == 0:
	case c.Attr == UnreadConstraint:
		k.Unread = texts
		return true, nil
	case json.Unmarshal([]byte(texts[0]), &k.When) == nil && len(k.When) > 0:
		return true, nil
	}
	return true, errors.New("malformed constraint " + c.Attr)
}

// IsCertain reports whether every build has the kernel, with just its Constraints.
func (k *Kernel) IsCertain() bool { return k.When == nil && k.Unread == nil }

// Builds is a set of the builds of C++ source.
type Builds = builds.Set
