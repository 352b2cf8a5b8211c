package diagnose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/registry"
)

// Releases is some of the known releases, oldest first.
type Releases []*registry.Registry

func (all Releases) where(keep func(*registry.Registry) bool) Releases {
	return slices.DeleteFunc(slices.Clone(all), func(r *registry.Registry) bool { return !keep(r) })
}

// narrowed is where, unless that leaves nothing: a patched build, or a release
// that we do not know, fits no clue exactly.
func (all Releases) narrowed(keep func(*registry.Registry) bool) Releases {
	if kept := all.where(keep); len(kept) > 0 {
		return kept
	}
	return all
}

func (all Releases) has(r *registry.Registry) bool { return slices.Contains(all, r) }

// Name returns a release as it is written on a command line.
func Name(r *registry.Registry) string { return r.Name + "@" + r.Version }

// String returns "tf@1.14.0" or "tf@1.14.0 to tf@2.3.4".
func (all Releases) String() string {
	switch len(all) {
	case 0:
		return "no known release"
	case 1:
		return Name(all[0])
	}
	return Name(all[0]) + " to " + Name(all[len(all)-1])
}

var (
	runtimeGraphVersion = pattern(`trying to import the GraphDef was built when GraphDef version was (\d+)\.|above current version (\d+) for`)
	writerGraphVersion  = pattern(`produced by a binary built when GraphDef version was (\d+)\.`)
	runtimeVersion      = []expression{
		pattern(`for TensorFlow (\d\.\d+\.\d)`), pattern(`TensorFlow Library: (\d\.\d+\.\d)`), pattern(`tensorflow/serving:(\d\.\d+\.\d)`),
	}
)

// withGraphVersion returns the releases with the GraphDef version that a pattern finds, if it does.
func (all Releases) withGraphVersion(re expression, log squeezed) Releases {
	version, err := strconv.Atoi(firstGroup(re, log.text))
	return all.where(func(r *registry.Registry) bool { return err == nil && r.GraphDefVersion == version })
}

// stated returns the releases that a log says it comes from, or none.
func (all Releases) stated(log squeezed) Releases {
	for _, re := range runtimeVersion {
		if line := firstGroup(re, log.text); line != "" {
			return all.where(func(r *registry.Registry) bool { return releasename.SameLine(r.Version, line) })
		}
	}
	return all.withGraphVersion(runtimeGraphVersion, log)
}

var (
	signature   = pattern(`Op<name=[\w>]+;(.*?)(?:>;NodeDef|>This may be|>$|$)`)
	printedAttr = pattern(`attr=(\w+):[^;]*?(?:allowed=\[([^\]]*)\])?(?:;|$)`)
)

// prints reports whether a release's op is the one that a message spells out.
// That may be cut short, so what is there must only be the op's start.
func prints(op *registry.Op, text string) bool {
	printed := signature().FindStringSubmatch(text)
	if printed == nil {
		return true
	}
	attrs, whole := printedAttr().FindAllStringSubmatch(printed[1], -1), !strings.HasSuffix(printed[0], printed[1])
	if len(attrs) > len(op.Attrs) || whole && len(attrs) < len(op.Attrs) {
		return false
	}
	for i, attr := range attrs {
		var allowed []string
		for _, v := range op.Attrs[i].Allowed.Elements() {
			if allowed = append(allowed, "'"+v.Text()+"'"); v.DataType() != 0 {
				allowed[len(allowed)-1] = "DT_" + strings.ToUpper(v.DataType().String())
			}
		}
		if attr[1] != op.Attrs[i].Name || attr[2] != strings.Join(allowed, ",") && (whole || i < len(attrs)-1) {
			return false
		}
	}
	return true
}
