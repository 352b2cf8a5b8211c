package migrate

import (
	"github.com/opcompat/opcompat/internal/base/releasename"
	"github.com/opcompat/opcompat/internal/graphdef/rulelang"
	"github.com/opcompat/opcompat/internal/ops/attrvalue"
	"github.com/opcompat/opcompat/internal/ops/inert"
	"github.com/opcompat/opcompat/registry"
)

var (
	dropDefault = &Rule{ID: "drop-default-attr",
		Doc: "Drops an attr that the target lacks, if it holds the value that means the behaviour from before the attr."}
	dropInert = &Rule{ID: "drop-inert-attr",
		Doc: "Drops an attr that the target lacks and that has no effect on results, such as debug_name or grad_a."}
	writeDefault = &Rule{ID: "write-default-attr",
		Doc: "Writes out the source's default where the target's differs or is gone, and every default in a function for releases before 1.14."}
)

// fit returns the attrs with which n means the same under the target's
// definition of its op, and the implicit rules that this takes.
func (p *planner) fit(n *rulelang.Node, inFunction bool) (registry.NodeAttrs, []*Rule, error) {
	def := p.target.Op(n.Op)
	if def == nil {
		return nil, nil, p.missingOp(n.Op)
	}
	var (
		attrs registry.NodeAttrs
		used  []*Rule
	)
	for i, a := range n.All() {
		written, theirs := i < len(n.Attrs), def.Attr(a.Name)
		switch {
		case theirs == nil:
			rule := p.droppable(n.Def, a)
			if rule == nil {
				return nil, nil, rulelang.Cannotf("%s in %s has no attr %s, which is %.80s here", n.Op, p.target, a.Name, a.Value)
			}
			if written {
				used = append(used, rule)
			}
		case written:
			attrs = append(attrs, a)
		case !theirs.Default.Equal(a.Value):
			attrs, used = append(attrs, a), append(used, writeDefault)
		}
	}
	// Release 1.10 inlines a function without filling in defaults, and then crashes
	// on what is missing. 1.14 fills them in.
	spell := inFunction && p.line < releasename.NewLine(1, 14)
	for _, a := range def.Attrs {
		if spell && a.Default.IsSet() && !attrs.Get(a.Name).IsSet() {
			attrs, used = append(attrs, registry.NodeAttr{Name: a.Name, Value: a.Default}), append(used, writeDefault)
		}
	}
	if problems := def.CheckNode(attrs, len(n.Inputs)); len(problems) > 0 {
		return nil, nil, rulelang.Cannotf("%s rejects this %s: %s", p.target, n.Op, problems[0].Message)
	}
	for _, a := range attrs {
		for _, t := range a.Value.DataTypes() {
			if p.target.Lacks(t) {
				return nil, nil, rulelang.Cannotf("%s has no dtype %s", p.target, t)
			}
		}
	}
	if def != n.Def && (!sameArgs(n, def, attrs, inputSide) || !sameArgs(n, def, attrs, outputSide)) {
		return nil, nil, rulelang.Cannotf("the inputs or outputs of %s in %s have other types or another order", n.Op, p.target)
	}
	return attrvalue.Sorted(attrs), used, nil
}

// droppable returns the rule by which an attr can go without changing the
// node's meaning, or nil.
func (p *planner) droppable(def *registry.Op, a registry.NodeAttr) *Rule {
	switch {
	case p.source.Neutral(def, a.Name).Equal(a.Value):
		return dropDefault
	case inert.Attr(def.Name, a.Name):
		return dropInert
	}
	return nil
}

type side func(*registry.Op, registry.NodeAttrs) (registry.Ports, bool)

var inputSide, outputSide side = (*registry.Op).InputPorts, (*registry.Op).OutputPorts

// sameArgs reports whether one side of n is the same under def and attrs. Names
// may change, but two that trade places mean a reordering, which would
// pass validation and compute something else.
func sameArgs(n *rulelang.Node, def *registry.Op, attrs registry.NodeAttrs, portsOf side) bool {
	all := n.All()
	before, known := portsOf(n.Def, all)
	after, _ := portsOf(def, attrs)
	if !known {
		return true // The lengths are placeholders.
	}
	previous := 0
	for i := range min(before.Len(), maxPorts) {
		was, _ := before.At(i)
		is, _ := after.At(i)
		first, _, named := after.Span(was.Arg.Name)
		if rulelang.PortType(was, all) != rulelang.PortType(is, attrs) || named && first < previous {
			return false
		}
		previous = max(previous, first)
	}
	return before.Len() == after.Len()
}

// deprecation returns why the target would rather not have an op, or nil, and
// whether it will reject the op in the migrated graph.
func (p *planner) deprecation(op string) (fatal bool, why error) {
	def := p.target.Op(op)
	if def == nil || def.Deprecation == nil {
		return false, nil
	}
	return def.Deprecation.Rejects(p.resultProducer), rulelang.Cannotf("%s is deprecated in %s", op, p.target)
}
