package behaviour

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/history"
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/provenance"
	"github.com/opcompat/opcompat/registry"
)

// UntestedID is the ID under which a user accepts a release in which no witness was run.
const UntestedID = "untested-release"

// oldestTarget is the first line whose kernels were recorded and swept.
var oldestTarget = releasename.NewLine(1, 3)

// untested names the end of a route of whose kernels nothing is known, or is "".
func untested(r Route, stated bool, producer int, target registry.Release) string {
	releases := history.Releases()
	newest := provenance.LineOf(releases[len(releases)-1])
	later := func(version int) bool {
		return !slices.ContainsFunc(releases, func(known registry.Release) bool { return known.GraphDefVersion >= version })
	}
	named := strings.EqualFold(target.Name, history.TensorFlow)
	switch source := r.Source[len(r.Source)-1]; {
	case stated && source == r.Target && (named || !later(target.GraphDefVersion)), producer == target.GraphDefVersion && later(producer):
		return "" // The model stays where it was made.
	case r.Target > newest || r.Target < oldestTarget || !named && later(target.GraphDefVersion):
		return fmt.Sprintf("the target, %s,", target)
	case source > newest || !stated && later(producer):
		return fmt.Sprintf("the release that made the model, which is later than %s,", newest)
	}
	return ""
}

// UntestedMessage says why an op's results cannot be promised on a route, or is
// "". An op that has changed once is taken to be able to change again.
func (r Route) UntestedMessage(op string) string {
	if r.untested == "" || !slices.ContainsFunc(OfOp(op), (*Behaviour).Changed) {
		return ""
	}
	return fmt.Sprintf("%s has computed differently from one release to another, and %s was never tested for such changes", op, r.untested)
}
