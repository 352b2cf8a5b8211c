package migrate

import (
	"slices"

	"github.com/opcompat/opcompat/internal/inert"
	"github.com/opcompat/opcompat/registry"
)

// fit returns the attrs with which n means the same under the target's
// definition of its op, and the implicit rules that this takes.
func (b *bodyRewrite) fit(n *node) (registry.NodeAttrs, []*Rule, error) {
	def := b.target.Op(n.op)
	if def == nil {
		return nil, nil, cannotf("%s has no op %s", b.target, n.op)
	}
	var (
		attrs registry.NodeAttrs
		used  []*Rule
	)
	for i, a := range n.all() {
		written, theirs := i < len(n.attrs), def.Attr(a.Name)
		switch {
		case theirs == nil:
			rule := b.droppable(n.def, a)
			if rule == nil {
				return nil, nil, cannotf("%s in %s has no attr %s, which is %.80s here", n.op, b.target, a.Name, a.Value)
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
	for _, a := range def.Attrs {
		if b.spellsDefaults() && a.Default.IsSet() && !attrs.Get(a.Name).IsSet() {
			attrs, used = append(attrs, registry.NodeAttr{Name: a.Name, Value: a.Default}), append(used, writeDefault)
		}
	}
	if problems := def.CheckNode(attrs, len(n.inputs)); len(problems) > 0 {
		return nil, nil, cannotf("%s rejects this %s: %s", b.target, n.op, problems[0].Message)
	}
	for _, a := range attrs {
		for _, t := range a.Value.DataTypes() {
			if b.target.DataTypes != nil && !slices.Contains(b.target.DataTypes, t) {
				return nil, nil, cannotf("%s has no dtype %s", b.target, t)
			}
		}
	}
	if def != n.def && (!sameArgs(n, def, attrs, inputSide) || !sameArgs(n, def, attrs, outputSide)) {
		return nil, nil, cannotf("the inputs or outputs of %s in %s have other types or another order", n.op, b.target)
	}
	return sorted(attrs), used, nil
}

// spellsDefaults reports whether nodes of this body must carry every attr.
// Release 1.10 inlines a function without filling in defaults, and then crashes
// on what is missing. 1.14 fills them in.
func (b *bodyRewrite) spellsDefaults() bool {
	const fillsDefaults = 38
	return b.body.Signature != nil && b.target.GraphDefVersion != 0 && b.target.GraphDefVersion < fillsDefaults
}

// droppable returns the rule by which an attr can go without changing the
// node's meaning, or nil.
func (m *migration) droppable(def *registry.Op, a registry.NodeAttr) *Rule {
	switch {
	case m.sources.neutral(def, a.Name).Equal(a.Value):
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
func sameArgs(n *node, def *registry.Op, attrs registry.NodeAttrs, portsOf side) bool {
	all := n.all()
	before, known := portsOf(n.def, all)
	after, _ := portsOf(def, attrs)
	if !known {
		return true // The lengths are placeholders.
	}
	previous := 0
	for i := range min(before.Len(), maxPorts) {
		was, _ := before.At(i)
		is, _ := after.At(i)
		first, _, named := after.Span(was.Arg.Name)
		if portType(was, all) != portType(is, attrs) || named && first < previous {
			return false
		}
		previous = max(previous, first)
	}
	return before.Len() == after.Len()
}

// deprecation returns why the target would rather not have an op, or nil, and
// whether it will reject the op in the migrated graph.
func (m *migration) deprecation(op string) (fatal bool, why error) {
	def := m.target.Op(op)
	if def == nil || def.Deprecation == nil {
		return false, nil
	}
	return m.resultProducer() >= def.Deprecation.Version, cannotf("%s is deprecated in %s", op, m.target)
}
