package migrate

import (
	"fmt"
	"slices"

	"github.com/opcompat/opcompat/internal/graphdef/behaviour"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/registry"
)

// Gradients are built in Python, when someone trains a MetaGraph that they import.

// lostGradient says why the target cannot differentiate a node of a MetaGraph
// where the source could, or is nil.
func (x *expansion) lostGradient(n *rulelang.Node) error {
	if !x.planner.trains {
		return nil
	}
	since, sources := behaviour.GradientSince(n.Op), x.planner.route().Source
	if x.planner.line >= since || n == x.first && sources[len(sources)-1] < since || !slices.ContainsFunc(n.Inputs, isReal) {
		return nil
	}
	return rulelang.Cannotf("%s has no gradient before %s, so the MetaGraph cannot be trained through it", n.Op, since)
}

func isReal(t rulelang.Tensor) bool {
	return slices.Contains([]string{"half", "bfloat16", "float", "double", "complex64", "complex128"}, t.DType.String())
}

// keepGradient deals with a node that names its own gradient function. That
// function gets the node, and would misread one with other inputs.
func (x *expansion) keepGradient(p *plan) error {
	const attr = "_gradient_op_type"
	override, root := x.origin.Attrs.Get(attr), &p.drafts[len(p.drafts)-1]
	sameInput := func(a, b rulelang.Tensor) bool { return a.Node == b.Node && a.Index == b.Index }
	if override.Type() != registry.StringAttr || slices.EqualFunc(root.inputs, p.inputs, sameInput) {
		return nil
	}
	if x.planner.trains {
		return rulelang.Cannotf("its gradient is overridden by %s, which cannot follow its rewrite into several nodes [%s]", override, p.rules[0].ID)
	}
	root.attrs = attrvalue.Without(root.attrs, attr)
	p.caveats = append(p.caveats, caveat{id: gradientCaveat, message: fmt.Sprintf("its gradient was overridden by %s, and is now that of its rewrite", override)})
	return nil
}
