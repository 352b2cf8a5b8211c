package migrate

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/opcompat/opcompat/internal/tfpb"
)

// function is one that rules can call. docs/rule-files.md describes each.
type function struct {
	arity int
	call  func(s *scope, args []value) (value, error)
}

// functions returns them by name. Some lead back to the evaluator, which a
// plain package variable may not.
var functions func() map[string]function

func init() {
	functions = sync.OnceValue(func() map[string]function {
		return map[string]function{
			"list":        {anyArity, func(_ *scope, args []value) (value, error) { return list(args), nil }},
			"len":         oneArg("a list", func(_ *scope, l list) (value, error) { return integer(len(l)), nil }),
			"attr":        oneArg("a name", (*scope).attrNamed),
			"input":       {1, (*scope).inputAt},
			"dtype":       oneArg("a tensor", func(_ *scope, t tensor) (value, error) { return t.dtype, nil }),
			"is_known":    oneArg("a dtype", func(_ *scope, t dtype) (value, error) { return boolean(t.placeholder == ""), nil }),
			"cast":        twoArgs("a value and a dtype", (*scope).convert),
			"lowest":      oneArg("a dtype", (*scope).lowest),
			"value":       oneArg("a tensor", (*scope).valueOf),
			"is_constant": oneArg("a tensor", func(s *scope, t tensor) (value, error) { return boolean(s.fact(t).isConstant()), nil }),
			"rank":        oneArg("a tensor", func(s *scope, t tensor) (value, error) { return integer(s.fact(t).rank()), nil }),
			"dim": twoArgs("a tensor and an axis", func(s *scope, t tensor, axis integer) (value, error) {
				return integer(s.fact(t).dim(int(axis))), nil
			}),
			"same_shape": twoArgs("two tensors", func(s *scope, a, b tensor) (value, error) {
				x, y := s.fact(a), s.fact(b)
				return boolean(x.ranked && y.ranked && slices.Equal(x.dims, y.dims) && !slices.Contains(x.dims, unknown)), nil
			}),
			"made_before": oneArg("a GraphDef version", func(s *scope, version integer) (value, error) {
				before, err := s.sources.madeBefore(int(version))
				return boolean(before), err
			}),
			"stated_before": oneArg("a GraphDef version", func(s *scope, version integer) (value, error) {
				return boolean(s.sources.statedVersion != 0 && s.sources.statedVersion < int(version)), nil
			}),
			"einsum": twoArgs("an equation and a list of tensors", (*scope).einsum),
		}
	})
}

func oneArg[A value](want string, f func(*scope, A) (value, error)) function {
	return function{1, func(s *scope, args []value) (value, error) {
		a, err := as[A](args[0], want)
		if err != nil {
			return nil, err
		}
		return f(s, a)
	}}
}

func twoArgs[A, B value](want string, f func(*scope, A, B) (value, error)) function {
	return function{2, func(s *scope, args []value) (value, error) {
		b, err := as[B](args[1], want)
		if err != nil {
			return nil, err
		}
		return oneArg(want, func(s *scope, a A) (value, error) { return f(s, a, b) }).call(s, args)
	}}
}

func (s *scope) attrNamed(name text) (value, error) {
	if v := s.attr(string(name)); v != nil {
		return v, nil
	}
	return nil, fmt.Errorf("%s has no attr %s", s.node.op, name)
}

func (s *scope) inputAt(args []value) (value, error) {
	if name, ok := args[0].(text); ok {
		return s.node.input(string(name))
	}
	return element(s.node.inputs, args[0])
}

// convert makes a tensor of dtype t from a literal or another tensor.
func (s *scope) convert(v value, t dtype) (value, error) {
	if from, ok := v.(tensor); ok {
		return s.cast(from, t)
	}
	return s.toTensor(v, t)
}

func (x *expansion) cast(from tensor, to dtype) (tensor, error) {
	if from.dtype == to {
		return from, nil
	}
	return x.tensorOp("Cast", settings{"DstT": to}, from)
}

var lowestValues = map[dtype]value{
	typeOf(tfpb.DataType_DT_HALF): decimal(-65504), typeFloat: decimal(-math.MaxFloat32), typeDouble: decimal(-math.MaxFloat64),
	typeOf(tfpb.DataType_DT_INT8): integer(math.MinInt8), typeOf(tfpb.DataType_DT_INT16): integer(math.MinInt16),
	typeInt32: integer(math.MinInt32), typeInt64: integer(math.MinInt64),
	typeOf(tfpb.DataType_DT_UINT8): integer(0), typeOf(tfpb.DataType_DT_UINT16): integer(0),
}

func (*scope) lowest(t dtype) (value, error) {
	if v := lowestValues[t]; v != nil {
		return v, nil
	}
	return nil, cannotf("the lowest value of %s is not known", t)
}

func (s *scope) valueOf(t tensor) (value, error) {
	f := s.fact(t)
	switch {
	case !f.isConstant() && t.draft == external:
		return nil, cannotf("its input %s would have to be a constant", s.origin.Inputs[t.index])
	case !f.isConstant():
		return nil, cannot("an input would have to be a constant")
	case f.rank() == 0:
		return f.elements[0], nil
	}
	return f.elements, nil
}
