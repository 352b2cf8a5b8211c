package rulelang

import (
	"go/ast"
	"go/token"

	"github.com/opcompat/opcompat/internal/wire/box"
	"github.com/opcompat/opcompat/registry"
)

// A host may put a watch on a float attr, to learn for which other values a
// result holds. Reading the attr narrows that to the one value. So the two things
// that rules mostly do with a float are done here without reading it: comparing
// it with a number, and combining it with a tensor.

// watched is such an attr as a side of an operator. It goes no further.
type watched struct{ registry.Value }

// operand evaluates a side of an operator.
func (f frame) operand(tree ast.Expr) (Value, error) {
	if id, ok := tree.(*ast.Ident); ok && f.vars[id.Name] == nil && f.Named[id.Name] == nil && f.Lets[id.Name] == nil && !hasInput(f.Node.Def, id.Name) {
		if v := f.Node.Attrs.Get(id.Name); box.Value(v).Watch() != nil && v.Type() == registry.FloatAttr {
			f.Budget.steps++
			return watched{v}, nil
		}
	}
	return f.eval(tree)
}

var comparisons = map[token.Token]func(a, b Float) bool{
	token.EQL: func(a, b Float) bool { return a == b }, token.NEQ: func(a, b Float) bool { return a != b },
	token.LSS: func(a, b Float) bool { return a < b }, token.LEQ: func(a, b Float) bool { return a <= b },
	token.GTR: func(a, b Float) bool { return a > b }, token.GEQ: func(a, b Float) bool { return a >= b },
}

// operate is Binary for what operand returns.
func (b Builder) operate(operator token.Token, sides [2]Value) (_ Value, err error) {
	for i, side := range sides {
		attr, ok := side.(watched)
		if !ok {
			continue
		}
		watch, compare := box.Value(attr.Value).Watch(), comparisons[operator]
		if number, ok := asDecimal(sides[1-i]); ok && compare != nil {
			return Bool(watch.Test(func(x float32) bool {
				pair := [2]Float{number, number}
				pair[i] = Float(x)
				return compare(pair[0], pair[1])
			})), nil
		}
		if t, ok := sides[1-i].(Tensor); !ok || t.DType != typeFloat {
			sides[i] = Float(attr.Float())
		} else if sides[i], err = b.Op("Const", Settings{"dtype": typeFloat, "value": Opaque{registry.Value(watch.Scalar)}}); err != nil {
			return nil, err
		}
	}
	return b.Binary(operator, sides[0], sides[1])
}
