package migrate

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

func isTensor(v value) bool {
	_, ok := v.(tensor)
	return ok
}

func asDecimal(v value) (decimal, bool) {
	if i, ok := v.(integer); ok {
		return decimal(i), true
	}
	f, ok := v.(decimal)
	return f, ok
}

func (x *expansion) unary(operator token.Token, v value) (value, error) {
	switch {
	case isTensor(v) && operator == token.NOT:
		return x.tensorOp("LogicalNot", nil, v)
	case isTensor(v):
		return x.tensorOp("Neg", nil, v)
	case operator == token.NOT:
		b, err := as[boolean](v, "true or false")
		return !b, err
	}
	return x.binary(token.MUL, integer(-1), v)
}

func (x *expansion) binary(operator token.Token, left, right value) (value, error) {
	if isTensor(left) || isTensor(right) {
		return x.tensorOp(tensorOperators[operator], nil, left, right)
	}
	switch operator {
	case token.LAND, token.LOR: // The left side did not decide.
		_, errLeft := as[boolean](left, "true or false")
		b, err := as[boolean](right, "true or false")
		return b, cmp.Or(errLeft, err)
	case token.EQL, token.NEQ:
		same, err := equal(left, right)
		return boolean(same == (operator == token.EQL)), err
	}
	i, leftWhole := left.(integer)
	j, rightWhole := right.(integer)
	switch {
	case leftWhole && rightWhole && j == 0 && (operator == token.QUO || operator == token.REM):
		return nil, cannot("the rewrite would divide by zero")
	case leftWhole && rightWhole && operator == token.REM:
		return (i%j + j) % j, nil
	case leftWhole && rightWhole:
		return arithmetic(operator, i, j)
	}
	var sides [2]decimal
	for k, side := range []value{left, right} {
		var ok bool
		if sides[k], ok = asDecimal(side); !ok {
			return as[decimal](side, "a number")
		}
	}
	return arithmetic(operator, sides[0], sides[1])
}

func arithmetic[T interface {
	integer | decimal
	value
}](operator token.Token, a, b T) (value, error) {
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
		return boolean(a < b), nil
	case token.LEQ:
		return boolean(a <= b), nil
	case token.GTR:
		return boolean(a > b), nil
	case token.GEQ:
		return boolean(a >= b), nil
	}
	return nil, errors.New("% needs integers")
}

func equal(a, b value) (bool, error) {
	for _, side := range []value{a, b} {
		o, _ := side.(opaque)
		if t, _ := side.(dtype); t.placeholder != "" || o.Placeholder() != "" {
			return false, cannotf("the attr %s is not known until the function is called", side)
		}
	}
	switch a := a.(type) {
	case list:
		other, ok := b.(list)
		return ok && slices.EqualFunc(a, other, func(x, y value) bool {
			same, _ := equal(x, y)
			return same
		}), nil
	case opaque:
		other, ok := b.(opaque)
		return ok && a.Equal(other.Value), nil
	case outputs:
		return false, errors.New("choose one output to compare")
	case decimal:
		other, ok := asDecimal(b)
		return ok && a == other, nil
	case integer:
		if other, ok := b.(decimal); ok {
			return decimal(a) == other, nil
		}
	}
	return a == b, nil
}

func selectOutput(v value, name string) (value, error) {
	all, err := as[outputs](v, "an op with several outputs")
	if err != nil {
		return nil, err
	}
	first, count, ok := all.ports.Span(name)
	if !ok {
		return nil, fmt.Errorf("the op has no output %s", name)
	}
	if first+count > len(all.tensors) {
		return nil, cannotf("the target has no equivalent of the output %s", name)
	}
	if port, _ := all.ports.At(first); count == 1 && !isListArg(port.Arg) {
		return all.tensors[first], nil
	}
	return tensorList(all.tensors[first : first+count]), nil
}

func tensorList(tensors []tensor) list {
	all := make(list, len(tensors))
	for i, t := range tensors {
		all[i] = t
	}
	return all
}

func (x *expansion) index(v, at value) (value, error) {
	if isTensor(v) {
		next, err := x.binary(token.ADD, at, integer(1))
		if err != nil {
			return nil, err
		}
		return x.tensorOp("StridedSlice", settings{"shrink_axis_mask": integer(1)}, v, list{at}, list{next}, list{integer(1)})
	}
	if all, ok := v.(outputs); ok {
		return element(all.tensors, at)
	}
	elements, err := as[list](v, "a list or a tensor")
	if err != nil {
		return nil, err
	}
	return element(elements, at)
}

func element[T value](elements []T, at value) (value, error) {
	i, err := as[integer](at, "an index")
	if err != nil {
		return nil, err
	}
	if i < 0 {
		i += integer(len(elements))
	}
	if i < 0 || i >= integer(len(elements)) {
		return nil, cannotf("a list of %d has no element %s", len(elements), at)
	}
	return elements[i], nil
}

// slice cuts a tensor along its first axis. A nil bound is open.
func (x *expansion) slice(v, low, high value) (value, error) {
	if _, err := as[tensor](v, "a tensor"); err != nil {
		return nil, err
	}
	set := settings{}
	if low == nil {
		low = integer(0)
	}
	if high == nil {
		high, set["end_mask"] = integer(0), integer(1)
	}
	return x.tensorOp("StridedSlice", set, v, list{low}, list{high}, list{integer(1)})
}
