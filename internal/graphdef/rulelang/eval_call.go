package rulelang

import (
	"go/ast"
	"maps"
)

func (f frame) call(e *ast.CallExpr) (Value, error) {
	name, _ := callee(e)
	m := f.library.macros[name]
	if isOpName(name) {
		made, err := f.opCall(e, name == "Self")
		return made.value(), err
	}
	if _, lazy := lazyFunctions[name]; lazy && m == nil {
		return f.lazyCall(name, e.Args)
	}
	return f.with(func(args List) (Value, error) {
		if m != nil {
			params := make(map[string]Value, len(args))
			for i, param := range m.params {
				params[param] = args[i]
			}
			return f.evalWith(m.body, params)
		}
		if function, ok := functions[name]; ok {
			return function.call(f.Scope, args)
		}
		return f.Host.Ask(name, args)
	}, e.Args...)
}

// opCall adds the node of `Op{attrs}(inputs)`. With carry, it takes over the
// attrs of the old.
func (f frame) opCall(e *ast.CallExpr, carry bool) (Outputs, error) {
	name, attrs := callee(e)
	call := Call{Op: name}
	if name == "Self" {
		call.Op = f.Node.Op
	}
	if carry {
		f.Host.Carry(&call, Reads(f.Lets, &Expr{tree: e, library: f.library}))
	}
	if len(attrs) > 0 {
		call.Set = Settings{}
	}
	for _, attr := range attrs {
		pair, _ := attr.(*ast.KeyValueExpr)
		v, err := f.eval(pair.Value)
		if err != nil {
			return Outputs{}, err
		}
		call.Set[attrKey(pair)] = v
	}
	if _, err := f.with(func(args List) (Value, error) { call.Args = args; return args, nil }, e.Args...); err != nil {
		return Outputs{}, err
	}
	if !f.Budget.spend(call.Args) {
		return Outputs{}, errTooLarge
	}
	return f.Host.Emit(call)
}

// lazyFunctions choose which of their arguments to evaluate. The first few of
// those may name variables. In all but choose, the last variable runs through
// the numbers below the argument after it.
var lazyFunctions = map[string]struct{ arity, variables int }{
	"choose": {3, 0}, "each": {3, 1}, "all": {3, 1}, "any": {3, 1}, "fold": {5, 2},
}

func (f frame) lazyCall(name string, args []ast.Expr) (Value, error) {
	body := args[len(args)-1]
	switch name {
	case "choose":
		yes, err := f.condition(args[0])
		if err != nil {
			return nil, err
		} else if yes {
			return f.eval(args[1])
		}
		return f.eval(body)
	case "each":
		results := List{}
		err := f.loop(args, func(inner frame) (bool, error) {
			v, err := inner.eval(body)
			results = append(results, v)
			return true, err
		})
		return results, err
	case "fold":
		result, err := f.eval(args[3])
		if err == nil {
			err = f.loop(args[1:], func(inner frame) (_ bool, err error) {
				inner.vars[identifier(args[0])] = result
				result, err = inner.eval(body)
				return true, err
			})
		}
		return result, err
	}
	undecided := Bool(name == "all")
	result := undecided
	err := f.loop(args, func(inner frame) (_ bool, err error) {
		result, err = inner.condition(body)
		return result == undecided, err
	})
	return result, err
}

// loop calls step, until it returns false, with the variable args[0] set to
// each number below args[1].
func (f frame) loop(args []ast.Expr, step func(frame) (bool, error)) error {
	count, err := f.eval(args[1])
	if err != nil {
		return err
	}
	n, err := As[Int](count, "a count")
	inner := frame{f.Scope, f.library, map[string]Value{}}
	maps.Copy(inner.vars, f.vars)
	for i, more := Int(0), true; i < n && more && err == nil; i++ {
		inner.vars[identifier(args[0])] = i
		more, err = step(inner)
	}
	return err
}

func (f frame) condition(tree ast.Expr) (Bool, error) {
	v, err := f.eval(tree)
	if err != nil {
		return false, err
	}
	return As[Bool](v, "true or false")
}
