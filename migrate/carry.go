package migrate

import (
	"go/ast"
	"slices"
)

// opCall evaluates the parts of `Op{attrs}(inputs)`. With carry, the new node
// takes over the attrs of the old.
func (s *scope) opCall(e *ast.CallExpr, vars locals, carry bool) (opCall, error) {
	name, attrs := callee(e)
	call := opCall{op: name, set: settings{}}
	if name == "Self" {
		call.op = s.node.op
	}
	if carry {
		s.carryInto(&call, &expression{tree: e})
	}
	for _, attr := range attrs {
		pair, _ := attr.(*ast.KeyValueExpr)
		v, err := s.eval(pair.Value, vars)
		if err != nil {
			return call, err
		}
		call.set[attrKey(pair)] = v
	}
	args, err := s.with(vars, func(v []value) (value, error) { return list(v), nil }, e.Args...)
	call.args, _ = args.(list)
	return call, err
}

// carryInto passes the node's attrs to a call that is made of these parts.
func (s *scope) carryInto(call *opCall, parts ...*expression) {
	s.carried = true
	call.carry, call.needs = s.node.all(), s.unaccounted(parts)
}

// unaccounted lists the node's attrs that bear on its result and that these
// expressions do not read and the rule does not drop. Unless they pass to a new
// node, the rule must not apply: it may have been written before they existed.
func (s *scope) unaccounted(expressions []*expression) []string {
	read := map[string]bool{}
	for _, e := range expressions {
		e.mentions(s.rule.lets, read)
	}
	var names []string
	for _, a := range s.node.all() {
		if !read[a.Name] && !slices.Contains(s.rule.drops, a.Name) && !structural(s.node.def, a.Name) && s.droppable(s.node.def, a) == nil {
			names = append(names, a.Name)
		}
	}
	return names
}
