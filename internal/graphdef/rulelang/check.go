package rulelang

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"github.com/opcompat/opcompat/internal/base/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// Catalogue holds every definition of each op that a rule may name.
type Catalogue struct {
	// Elsewhere, unless nil, is asked about an op that was not added.
	Elsewhere func(op string) *registry.Op

	defs map[string][]*registry.Op
}

// Add takes in more definitions.
func (c *Catalogue) Add(ops []*registry.Op) {
	if c.defs == nil {
		c.defs = map[string][]*registry.Op{}
	}
	for _, op := range ops {
		if !slices.Contains(c.defs[op.Name], op) {
			c.defs[op.Name] = append(c.defs[op.Name], op)
		}
	}
}

func (c *Catalogue) of(op string) []*registry.Op {
	if c.defs[op] == nil && c.Elsewhere != nil {
		if def := c.Elsewhere(op); def != nil {
			return []*registry.Op{def}
		}
	}
	return c.defs[op]
}

// CheckConditions is Check for expressions about these ops that are in no rule.
// They may also use the names of a pattern, which may be nil.
func (c *Catalogue) CheckConditions(id string, ops []string, pattern *Pattern, conditions ...*Expr) []*inputerr.Error {
	r := &Rule{ID: id, Ops: ops, Outputs: conditions, Lets: map[string]*Expr{}}
	k := &checker{catalogue: c, rule: r}
	if pattern != nil {
		pattern.Walk(func(part *Pattern) {
			r.Lets[part.Name] = nil
			for _, op := range part.Ops {
				k.opExists(0, op)
			}
		})
	}
	return append(k.faults, c.Check(r)...)
}

// Check returns the names in a rule that no definition bears out.
func (c *Catalogue) Check(r *Rule) []*inputerr.Error {
	expressions := slices.Concat([]*Expr{r.Trigger, r.When, r.Become}, r.Outputs,
		slices.Collect(maps.Values(r.Lets)), slices.Collect(maps.Values(r.Attrs)))
	for _, need := range r.Requires {
		expressions = append(expressions, need.That)
	}
	k := &checker{catalogue: c, rule: r, complete: true, seen: map[*Expr]bool{}}
	for _, op := range r.Ops {
		k.complete = k.opExists(r.Line, op) && k.complete
		k.subjects = append(k.subjects, c.of(op)...)
		if renamed := r.Renames[op]; renamed != "" && k.opExists(r.Line, renamed) {
			for _, attr := range slices.Sorted(maps.Keys(r.Attrs)) {
				k.attrExists(r.Attrs[attr].Line, renamed, c.of(renamed), attr)
			}
		}
	}
	for _, e := range expressions {
		k.expression(e, nil)
	}
	slices.SortStableFunc(k.faults, func(a, b *inputerr.Error) int { return a.Line - b.Line })
	return slices.CompactFunc(k.faults, func(a, b *inputerr.Error) bool { return *a == *b })
}

type checker struct {
	catalogue *Catalogue
	rule      *Rule
	subjects  []*registry.Op // every definition of the rule's ops
	complete  bool           // whether each of those ops has one
	seen      map[*Expr]bool
	faults    []*inputerr.Error
}

func (k *checker) fault(line int, remedy, format string, args ...any) {
	k.faults = append(k.faults, inputerr.At(k.rule.File, line, "rule %s: %s", k.rule.ID, fmt.Sprintf(format, args...)).Try("%s", remedy))
}

func (k *checker) opExists(line int, op string) bool {
	if k.catalogue.of(op) == nil {
		remedy := Suggest(op, slices.Sorted(maps.Keys(k.catalogue.defs)), "If it is a custom op, pass its registry with --from or --extra-ops.")
		k.fault(line, remedy, "no registry in use has op %s", op)
	}
	return k.catalogue.of(op) != nil
}

func (k *checker) attrExists(line int, op string, defs []*registry.Op, attr string) {
	var names []string
	for _, def := range defs {
		for _, a := range def.Attrs {
			names = append(names, a.Name)
		}
	}
	if !slices.Contains(names, attr) {
		k.fault(line, Suggest(attr, names, "Correct the rule."), "%s has no attr %s", op, attr)
	}
}

func (k *checker) expression(e *Expr, bound []string) {
	if e == nil || k.seen[e] {
		return
	}
	k.seen[e] = true
	tree := e.tree
	if slices.ContainsFunc(e.namespaces, func(name string) bool { return slices.Contains(k.names(e, bound), name) }) {
		tree = e.comparing
	}
	k.tree(e, tree, bound)
}

func (k *checker) tree(e *Expr, tree ast.Expr, bound []string) {
	parts, _ := partsOf(tree)
	switch tree := tree.(type) {
	case *ast.Ident:
		if _, isDType := dtypeNamed(tree.Name); k.complete && !isDType && !slices.Contains(k.names(e, bound), tree.Name) {
			k.fault(e.Line, Suggest(tree.Name, k.names(e, bound), "Correct the rule."), "%s has no input or attr %s", k.rule.Ops[0], tree.Name)
		}
	case *ast.CallExpr:
		switch name, _ := callee(tree); {
		case isOpName(name):
			k.opCall(e.Line, tree)
		case e.library.macros[name] != nil:
			k.expression(e.library.macros[name].body, e.library.macros[name].params)
		default:
			bound = slices.Concat(bound, e.library.variables(tree))
		}
	}
	for _, part := range parts {
		k.tree(e, part, bound)
	}
}

// names returns all that an identifier may be, other than a dtype.
func (k *checker) names(e *Expr, bound []string) []string {
	names := slices.Concat(bound, slices.Sorted(maps.Keys(k.rule.Lets)), slices.Sorted(maps.Keys(constants)), []string{"op"})
	for _, def := range k.subjects {
		for _, arg := range def.Inputs {
			names = append(names, arg.Name)
		}
		for _, attr := range def.Attrs {
			names = append(names, attr.Name)
		}
	}
	for _, word := range slices.Sorted(maps.Keys(e.library.vocabulary)) {
		if e.library.vocabulary[word] == Name {
			names = append(names, word)
		}
	}
	return names
}

func (k *checker) opCall(line int, call *ast.CallExpr) {
	op, attrs := callee(call)
	defs := k.catalogue.of(op)
	if op == "Self" && k.complete {
		op, defs = k.rule.Ops[0], k.subjects
	} else if op == "Self" || !k.opExists(line, op) {
		return
	}
	if !slices.ContainsFunc(defs, func(def *registry.Op) bool { return len(def.Inputs) == len(call.Args) }) {
		k.fault(line, "Give one argument for each input arg.", "%s takes %d inputs, not %d", op, len(defs[len(defs)-1].Inputs), len(call.Args))
	}
	for _, attr := range attrs {
		pair, _ := attr.(*ast.KeyValueExpr)
		k.attrExists(line, op, defs, attrKey(pair))
	}
}
