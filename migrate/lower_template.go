package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/registry"
)

// Where every Const has its own weights, or every LeakyRelu its own alpha, no two
// nodes are of a kind. Their plans are still alike, as few look at those values.
// So a node of such an op is planned with stand-ins for its floats, shapes and
// tensors, and the plan serves each node that the stand-ins' watches admit.
// Likewise a plan that asked about the node's inputs serves where the answers are
// the same.

// templatesAfter is how many plans an op gets before it is worth templates.
var templatesAfter = 64

// maxTemplates is for one op, and bounds the search.
const maxTemplates = 16

// opTemplates is what a planner keeps for one op.
type opTemplates struct {
	planned int
	recent  []template
}

type template struct {
	setting setting
	inputs  int
	// attrs has the stand-ins.
	attrs    registry.NodeAttrs
	premises []premise
	plan     *plan
}

// premise reports whether the graph gives an answer at another site too.
type premise func(site) bool

// find returns a plan that serves a node, or nil.
func (ts *opTemplates) find(at site, in setting) *plan {
	n, fails := at.scope.Node(at.id), func(holds premise) bool { return !holds(at) }
	admits := func(own, a registry.NodeAttr) bool {
		watch := box.Value(own.Value).Watch()
		return own == a || own.Name == a.Name && watch != nil && watch.Admits(box.Value(a.Value))
	}
	for i := len(ts.recent) - 1; i >= 0; i-- {
		t := &ts.recent[i]
		if t.setting == in && slices.EqualFunc(t.attrs, n.Attrs, admits) && t.inputs == n.DataInputs() && !slices.ContainsFunc(t.premises, fails) {
			return t.plan
		}
	}
	return nil
}

func (ts *opTemplates) add(t template) {
	ts.recent = append(ts.recent[max(0, len(ts.recent)+1-maxTemplates):], t)
}

func withStandIns(n *ir.Node) *ir.Node {
	watched := *n
	watched.Attrs = slices.Clone(n.Attrs)
	for i, a := range n.Attrs {
		if watch := box.NewWatch(box.Value(a.Value)); watch != nil {
			watched.Attrs[i].Value = registry.Value(watch.StandIn)
		}
	}
	return &watched
}

// hole is an attr of a draft that takes its value from an attr of the old node.
type hole struct {
	at, from int
	asScalar bool
}

// holesIn finds the stand-ins of a node among the attrs of a draft.
func holesIn(attrs registry.NodeAttrs, origin *ir.Node) (holes []hole) {
	for at, a := range attrs {
		if watch := box.Value(a.Value).Watch(); watch != nil {
			from := slices.IndexFunc(origin.Attrs, func(own registry.NodeAttr) bool { return box.Value(own.Value) == watch.StandIn })
			holes = append(holes, hole{at, from, box.Value(a.Value) == watch.Scalar})
		}
	}
	return holes
}

// attrsFor returns the attrs of the draft where it replaces n.
func (d *placedDraft) attrsFor(n *ir.Node) registry.NodeAttrs {
	if d.holes == nil {
		return d.attrs
	}
	attrs := slices.Clone(d.attrs)
	for _, h := range d.holes {
		if attrs[h.at].Value = n.Attrs[h.from].Value; h.asScalar {
			attrs[h.at].Value = registry.Value(box.ScalarOf(box.Value(attrs[h.at].Value)))
		}
	}
	return attrs
}
