package migrate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"math"
	"slices"

	"github.com/opcompat/opcompat/internal/inputerr"
	"github.com/opcompat/opcompat/registry"
)

// The limits that stop a rule which calls itself or grows without end.
const (
	maxEvalDepth = 500
	maxEvalSteps = 1_000_000
)

// scope evaluates the expressions of one rule for one node.
type scope struct {
	*expansion
	rule     *Rule
	node     *node
	rejected bool
	lets     map[string]value
	carried  bool // whether a call has taken over the node's attrs
}

// locals are the parameters of a macro, or the variable of each.
type locals map[string]value

// evaluate returns e's value. A fault in it is reported at its line.
func (s *scope) evaluate(e *expression, vars locals) (value, error) {
	v, err := s.eval(e.tree, vars)
	return v, s.placed(e.line, err)
}

func (s *scope) placed(line int, err error) error {
	if _, placed := errors.AsType[*inputerr.Error](err); err == nil || placed || isCannot(err) {
		return err
	}
	if s.rule.builtIn { // Those are proven on sound nodes, and no user can correct one.
		return cannotf("the node is malformed: %v", err)
	}
	return inputerr.At(s.rule.file, line, "rule %s, on node %s: %v", s.rule.ID, s.origin.Name, err).Try("Correct the rule.")
}

func (s *scope) holds(e *expression) (bool, error) {
	v, err := s.evaluate(e, nil)
	if err != nil {
		return false, err
	}
	b, err := as[boolean](v, "true or false")
	return bool(b), s.placed(e.line, err)
}

// as returns v as a T. A placeholder is no fault of the rule's.
func as[T value](v value, want string) (T, error) {
	t, ok := v.(T)
	if ok {
		return t, nil
	}
	if o, ok := v.(opaque); ok && o.Placeholder() != "" {
		return t, cannotf("the attr %s is not known until the function is called", o)
	}
	return t, fmt.Errorf("expected %s, not %s", want, v)
}

func (s *scope) eval(tree ast.Expr, vars locals) (value, error) {
	s.depth++
	defer func() { s.depth-- }()
	if s.steps++; s.depth > maxEvalDepth || s.steps > maxEvalSteps {
		return nil, errors.New("the expression refers to itself, or is too large")
	}
	switch e := tree.(type) {
	case *ast.BasicLit:
		return literal(e)
	case *ast.Ident:
		return s.lookup(e.Name, vars)
	case *ast.ParenExpr:
		return s.eval(e.X, vars)
	case *ast.CallExpr:
		return s.call(e, vars)
	case *ast.BinaryExpr:
		left, err := s.eval(e.X, vars)
		if decided, ok := left.(boolean); err != nil || ok && (e.Op == token.LAND && !bool(decided) || e.Op == token.LOR && bool(decided)) {
			return left, err
		}
		right, err := s.eval(e.Y, vars)
		if err != nil {
			return nil, err
		}
		return s.binary(e.Op, left, right)
	case *ast.UnaryExpr:
		return s.with(vars, func(v []value) (value, error) { return s.unary(e.Op, v[0]) }, e.X)
	case *ast.SelectorExpr:
		return s.with(vars, func(v []value) (value, error) { return selectOutput(v[0], e.Sel.Name) }, e.X)
	case *ast.IndexExpr:
		return s.with(vars, func(v []value) (value, error) { return s.index(v[0], v[1]) }, e.X, e.Index)
	case *ast.SliceExpr:
		return s.with(vars, func(v []value) (value, error) { return s.slice(v[0], v[1], v[2]) }, e.X, e.Low, e.High)
	}
	return nil, errors.New("unsupported expression")
}

// with evaluates trees and passes them to f. One that is absent yields nil.
func (s *scope) with(vars locals, f func([]value) (value, error), trees ...ast.Expr) (value, error) {
	values := make([]value, len(trees))
	for i, tree := range trees {
		if tree == nil {
			continue
		}
		var err error
		if values[i], err = s.eval(tree, vars); err != nil {
			return nil, err
		}
	}
	return f(values)
}

func (s *scope) lookup(name string, vars locals) (value, error) {
	if v, ok := vars[name]; ok {
		return v, nil
	}
	if e := s.rule.lets[name]; e != nil {
		if s.lets[name] == nil {
			v, err := s.evaluate(e, nil)
			if err != nil {
				return nil, err
			}
			s.lets[name] = v
		}
		return s.lets[name], nil
	}
	if slices.ContainsFunc(s.node.def.Inputs, func(a registry.Arg) bool { return a.Name == name }) {
		return s.node.input(name)
	}
	if v := s.attr(name); v != nil {
		return v, nil
	}
	switch name {
	case "true", "false":
		return boolean(name == "true"), nil
	case "rejected":
		return boolean(s.rejected), nil
	case "original":
		return boolean(s.node == s.first), nil
	case "op":
		return text(s.node.op), nil
	case "producer":
		return integer(s.graph.Producer), nil
	case "source":
		return integer(s.sources.earliest()), nil
	case "target":
		if s.target.GraphDefVersion == 0 {
			return integer(math.MaxInt32), nil
		}
		return integer(s.target.GraphDefVersion), nil
	}
	if t, ok := registry.ParseDataType(name); ok && t.String() == name {
		return dtype{DataType: t}, nil
	}
	if s.sources.everHas(s.node.op, name) {
		return nil, cannotf("this version of %s has no %s", s.node.op, name)
	}
	return nil, fmt.Errorf("%s has no input or attr %s", s.node.op, name)
}

// attr returns the node's value for an attr, or nil. An attr that only other
// versions of the op have is read as the value that means its absence.
func (s *scope) attr(name string) value {
	v := s.node.attr(name)
	if !v.IsSet() {
		v = s.sources.neutral(s.node.def, name)
	}
	if !v.IsSet() {
		return nil
	}
	if def := s.node.def.Attr(name); def != nil {
		return fromAttr(v, def.Type)
	}
	return fromAttr(v, "")
}

// lazyFunctions gives the arity of those that choose which arguments to evaluate.
var lazyFunctions = map[string]int{"choose": 3, "each": 3}

func (s *scope) call(e *ast.CallExpr, vars locals) (value, error) {
	name, _ := callee(e)
	switch {
	case isOpName(name):
		call, err := s.opCall(e, vars, name == "Self")
		if err != nil {
			return nil, err
		}
		made, err := s.emit(call)
		return made.value(), err
	case name == "choose":
		return s.with(vars, func(v []value) (value, error) {
			yes, err := as[boolean](v[0], "true or false")
			switch {
			case err != nil:
				return nil, err
			case bool(yes):
				return s.eval(e.Args[1], vars)
			}
			return s.eval(e.Args[2], vars)
		}, e.Args[0])
	case name == "each":
		return s.with(vars, func(v []value) (value, error) { return s.each(identifier(e.Args[0]), v[0], e.Args[2], vars) }, e.Args[1])
	}
	return s.with(vars, func(args []value) (value, error) {
		m := s.rule.macros[name]
		if m == nil {
			return functions()[name].call(s, args)
		}
		params := locals{}
		for i, param := range m.params {
			params[param] = args[i]
		}
		return s.evaluate(m.body, params)
	}, e.Args...)
}

func (s *scope) each(name string, count value, body ast.Expr, vars locals) (value, error) {
	n, err := as[integer](count, "a count")
	if err != nil {
		return nil, err
	}
	inner := locals{}
	maps.Copy(inner, vars)
	all := list{}
	for i := range n {
		inner[name] = i
		v, err := s.eval(body, inner)
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}
