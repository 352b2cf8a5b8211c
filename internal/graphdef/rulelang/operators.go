package rulelang

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"slices"
)

// tensorOperators gives the op that an operator adds when a side is a tensor.
var tensorOperators = map[token.Token]string{
	token.ADD: "Add", token.SUB: "Sub", token.MUL: "Mul", token.QUO: "Div", token.REM: "FloorMod",
	token.EQL: "Equal", token.NEQ: "NotEqual", token.LSS: "Less", token.LEQ: "LessEqual",
	token.GTR: "Greater", token.GEQ: "GreaterEqual", token.LAND: "LogicalAnd", token.LOR: "LogicalOr",
}

func isTensor(v Value) bool {
	_, ok := v.(Tensor)
	return ok
}

func asDecimal(v Value) (Float, bool) {
	if i, ok := v.(Int); ok {
		return Float(i), true
	}
	f, ok := v.(Float)
	return f, ok
}

func (b Builder) unary(operator token.Token, v Value) (Value, error) {
	switch {
	case isTensor(v) && operator == token.NOT:
		return b.Op("LogicalNot", nil, v)
	case isTensor(v):
		return b.Op("Neg", nil, v)
	case operator == token.NOT:
		yes, err := As[Bool](v, "true or false")
		return !yes, err
	}
	return b.Binary(token.MUL, Int(-1), v)
}

// Binary applies an operator: at once, or as a node if a side is a tensor.
func (b Builder) Binary(operator token.Token, left, right Value) (Value, error) {
	if isTensor(left) || isTensor(right) {
		return b.Op(tensorOperators[operator], nil, left, right)
	}
	switch operator {
	case token.LAND, token.LOR: // The left side did not decide.
		_, errLeft := As[Bool](left, "true or false")
		yes, err := As[Bool](right, "true or false")
		return yes, cmp.Or(errLeft, err)
	case token.EQL, token.NEQ:
		same, err := equal(left, right)
		return Bool(same == (operator == token.EQL)), err
	}
	i, leftWhole := left.(Int)
	j, rightWhole := right.(Int)
	switch {
	case leftWhole && rightWhole && j == 0 && (operator == token.QUO || operator == token.REM):
		return nil, Cannot("the rewrite would divide by zero")
	case leftWhole && rightWhole && operator == token.REM:
		return (i%j + j) % j, nil
	case leftWhole && rightWhole:
		return arithmetic(operator, i, j)
	}
	var sides [2]Float
	for k, side := range []Value{left, right} {
		var ok bool
		if sides[k], ok = asDecimal(side); !ok {
			return As[Float](side, "a number")
		}
	}
	return arithmetic(operator, sides[0], sides[1])
}

func arithmetic[T interface {
	Int | Float
	Value
}](operator token.Token, a, b T) (Value, error) {
	switch operator {
	case token.ADD:
		return a + b, nil
	case token.SUB:
		return a - b, nil
	case token.MUL:
		return a * b, nil
	case token.QUO:
		return a / b, nil
	case token.LSS:
		return Bool(a < b), nil
	case token.LEQ:
		return Bool(a <= b), nil
	case token.GTR:
		return Bool(a > b), nil
	case token.GEQ:
		return Bool(a >= b), nil
	}
	return nil, errors.New("% needs integers")
}

func equal(a, b Value) (bool, error) {
	for _, side := range []Value{a, b} {
		o, _ := side.(Opaque)
		if t, _ := side.(DType); t.Placeholder != "" || o.Placeholder() != "" {
			return false, Cannotf("the attr %s is not known until the function is called", side)
		}
	}
	switch a := a.(type) {
	case List:
		other, ok := b.(List)
		return ok && slices.EqualFunc(a, other, func(x, y Value) bool {
			same, _ := equal(x, y)
			return same
		}), nil
	case Opaque:
		other, ok := b.(Opaque)
		return ok && a.Equal(other.Value), nil
	case Outputs:
		return false, errors.New("choose one output to compare")
	case Float:
		other, ok := asDecimal(b)
		return ok && a == other, nil
	case Int:
		if other, ok := b.(Float); ok {
			return Float(a) == other, nil
		}
	}
	return a == b, nil
}

func selectOutput(v Value, name string) (Value, error) {
	all, err := As[Outputs](v, "an op with several outputs")
	if err != nil {
		return nil, err
	}
	first, count, ok := all.Ports.Span(name)
	if !ok {
		return nil, fmt.Errorf("the op has no output %s", name)
	}
	if first+count > len(all.Tensors) {
		return nil, Cannotf("the target has no equivalent of the output %s", name)
	}
	if port, _ := all.Ports.At(first); count == 1 && !port.Arg.IsList() {
		return all.Tensors[first], nil
	}
	return TensorList(all.Tensors[first : first+count]), nil
}

// TensorList returns tensors as a List.
func TensorList(tensors []Tensor) List {
	all := make(List, len(tensors))
	for i, t := range tensors {
		all[i] = t
	}
	return all
}

func (b Builder) index(v, at Value) (Value, error) {
	if isTensor(v) {
		next, err := b.Binary(token.ADD, at, Int(1))
		if err != nil {
			return nil, err
		}
		return b.Op("StridedSlice", Settings{"shrink_axis_mask": Int(1)}, v, List{at}, List{next}, List{Int(1)})
	}
	if all, ok := v.(Outputs); ok {
		return element(all.Tensors, at)
	}
	elements, err := As[List](v, "a list or a tensor")
	if err != nil {
		return nil, err
	}
	return element(elements, at)
}

func element[T Value](elements []T, at Value) (Value, error) {
	i, err := As[Int](at, "an index")
	if err != nil {
		return nil, err
	}
	if i < 0 {
		i += Int(len(elements))
	}
	if i < 0 || i >= Int(len(elements)) {
		return nil, Cannotf("a list of %d has no element %s", len(elements), at)
	}
	return elements[i], nil
}

// Slice cuts a tensor along its first axis. A nil bound is open.
func (b Builder) Slice(v, low, high Value) (Value, error) {
	if _, err := As[Tensor](v, "a tensor"); err != nil {
		return nil, err
	}
	set := Settings{}
	if low == nil {
		low = Int(0)
	}
	if high == nil {
		high, set["end_mask"] = Int(0), Int(1)
	}
	return b.Op("StridedSlice", set, v, List{low}, List{high}, List{Int(1)})
}
