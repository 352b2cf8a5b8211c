package freeze

import (
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/ir"
	"github.com/opcompat/opcompat/internal/rewrite/flatten"
)

// busy returns the nodes that it can matter to wait for: those after a side
// effect, or in or after a loop or branch.
func (f *freezer) busy() map[ir.ID]bool {
	effects := flatten.NewEffects(f.Graph)
	var causes []ir.ID
	for id, n := range f.Body.Nodes {
		if op := strings.TrimPrefix(n.Op, "Ref"); op == "Switch" || op == "_SwitchN" || op == "Enter" || effects.Of(n) {
			causes = append(causes, ir.ID(id))
		}
	}
	return f.Downstream(causes)
}

// dropIdleControls removes each control edge that orders nothing. Most of an
// initializer goes with them, and they trip other readers of frozen graphs.
func (f *freezer) dropIdleControls() {
	busy := f.busy()
	idle := func(text string) bool {
		id := f.Owner(text)
		return strings.HasPrefix(text, "^") && id.IsNode() && !busy[id]
	}
	for id, n := range f.Body.Nodes {
		if slices.ContainsFunc(n.Inputs, idle) {
			f.Edit(ir.ID(id), func(n *ir.Node) { n.Inputs = slices.DeleteFunc(slices.Clone(n.Inputs), idle) })
		}
	}
}

// bypassBundles leads edges around the IdentityN that tf.custom_gradient leaves,
// as in every swish. OpenCV does not know the op.
func (f *freezer) bypassBundles() {
	busy := f.busy()
	for i, n := range f.Body.Nodes {
		id := ir.ID(i)
		if n.Op != "IdentityN" || busy[id] || !n.Attrs.Get("_gradient_op_type").IsSet() {
			continue
		}
		for port, v := range f.Scope.Inputs(id) {
			if v != ir.NoValue && !f.Graph.Fed[ir.Input{Node: n.Name, Index: port}] {
				f.Redirect(ir.Value{Node: id, Index: port}, v)
			}
		}
	}
}
