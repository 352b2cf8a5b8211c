package rulelang

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/graphdef/infer"
	"github.com/opcompat/opcompat/internal/wire/tfpb"
	"github.com/opcompat/opcompat/registry"
)

// function is one that every expression can call.
type function struct {
	arity int
	call  func(s *Scope, args []Value) (Value, error)
}

const anyArity = -2

var functions = map[string]function{
	"list":   {anyArity, func(_ *Scope, args []Value) (Value, error) { return List(args), nil }},
	"one_of": {anyArity, oneOf},
	"len":    oneArg("a list", func(_ *Scope, l List) (Value, error) { return Int(len(l)), nil }),
	"contains": twoArgs("two strings", func(_ *Scope, s, part Text) (Value, error) {
		return Bool(strings.Contains(string(s), string(part))), nil
	}),
	"attr":  oneArg("a name", attrNamed),
	"input": {1, inputAt},

	"dtype":      oneArg("a tensor", func(_ *Scope, t Tensor) (Value, error) { return t.DType, nil }),
	"is_known":   oneArg("a dtype", func(_ *Scope, t DType) (Value, error) { return Bool(t.Placeholder == ""), nil }),
	"is_float":   dtypeAmong("half bfloat16 float double"),
	"is_integer": dtypeAmong("int8 int16 int32 int64 uint8 uint16 uint32 uint64"),
	"is_complex": dtypeAmong("complex64 complex128"),
	"lowest":     oneArg("a dtype", func(_ *Scope, t DType) (Value, error) { return Limit(t, false) }),
	"highest":    oneArg("a dtype", func(_ *Scope, t DType) (Value, error) { return Limit(t, true) }),
	"cast": twoArgs("a value and a dtype", func(s *Scope, v Value, t DType) (Value, error) {
		if from, ok := v.(Tensor); ok {
			return s.builder().Cast(from, t)
		}
		return s.builder().ToTensor(v, t)
	}),

	"value":        oneArg("a tensor", valueOf),
	"is_constant":  ofFact(func(f infer.Fact) Value { return Bool(f.IsConstant()) }),
	"rank":         ofFact(func(f infer.Fact) Value { return Int(f.Rank()) }),
	"may_be_empty": ofFact(func(f infer.Fact) Value { return Bool(f.MayBeEmpty()) }),
	"dims": ofFact(func(f infer.Fact) Value {
		dims := List{}
		for _, size := range f.Dims {
			dims = append(dims, Int(size))
		}
		return dims
	}),
	"dim": twoArgs("a tensor and an axis", func(s *Scope, t Tensor, axis Int) (Value, error) { return Int(s.Host.Fact(t).Dim(int(axis))), nil }),
	"element": twoArgs("a tensor and a position", func(s *Scope, t Tensor, at Int) (Value, error) {
		if elements := s.Host.Fact(t).Elements; at >= 0 && int(at) < len(elements) && elements[at].Kind == infer.Int {
			return Int(elements[at].Int()), nil
		}
		return Int(infer.Unknown), nil
	}),
	"same_shape": twoArgs("two tensors", func(s *Scope, a, b Tensor) (Value, error) {
		x, y := s.Host.Fact(a), s.Host.Fact(b)
		return Bool(x.Ranked && y.Ranked && slices.Equal(x.Dims, y.Dims) && !slices.Contains(x.Dims, infer.Unknown)), nil
	}),
	"within": twoArgs("a tensor and a list of two numbers", func(s *Scope, t Tensor, limits List) (Value, error) {
		ends, ok := make([]float64, 2), len(limits) == 2
		for i := 0; ok && i < 2; i++ {
			var end Float
			end, ok = asDecimal(limits[i])
			ends[i] = float64(end)
		}
		if !ok {
			return nil, fmt.Errorf("expected a list of two numbers, not %v", limits)
		}
		return Bool(s.Host.Fact(t).Within(ends[0], ends[1])), nil
	}),
	"may_hold": twoArgs("a kind of value and a tensor", func(s *Scope, kind Text, t Tensor) (Value, error) {
		special, ok := infer.ParseSpecial(string(kind))
		if !ok {
			return nil, fmt.Errorf(`expected "nan", "inf", "negative" or "zero", not %s`, kind)
		}
		return Bool(s.Host.Fact(t).MayHold(special)), nil
	}),
}

// OneArg adapts a function of one typed value. Want says what that is.
func OneArg[C any, A Value](want string, f func(C, A) (Value, error)) func(C, []Value) (Value, error) {
	return func(context C, args []Value) (Value, error) {
		a, err := As[A](args[0], want)
		if err != nil {
			return nil, err
		}
		return f(context, a)
	}
}

// TwoArgs is OneArg for two values.
func TwoArgs[C any, A, B Value](want string, f func(C, A, B) (Value, error)) func(C, []Value) (Value, error) {
	return func(context C, args []Value) (Value, error) {
		a, errA := As[A](args[0], want)
		b, errB := As[B](args[1], want)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		return f(context, a, b)
	}
}

func oneArg[A Value](want string, f func(*Scope, A) (Value, error)) function {
	return function{1, OneArg(want, f)}
}

func twoArgs[A, B Value](want string, f func(*Scope, A, B) (Value, error)) function {
	return function{2, TwoArgs(want, f)}
}

func ofFact(f func(infer.Fact) Value) function {
	return oneArg("a tensor", func(s *Scope, t Tensor) (Value, error) { return f(s.Host.Fact(t)), nil })
}

func dtypeAmong(names string) function {
	return oneArg("a dtype", func(_ *Scope, t DType) (Value, error) {
		_, err := equal(t, t)
		return Bool(slices.Contains(strings.Fields(names), t.String())), err
	})
}

func dtypeNamed(name string) (DType, bool) {
	t, ok := registry.ParseDataType(name)
	return DType{DataType: t}, ok && t.String() == name
}

func oneOf(_ *Scope, args []Value) (Value, error) {
	for i := 1; i < len(args); i++ {
		if same, err := equal(args[0], args[i]); same || err != nil {
			return Bool(same), err
		}
	}
	return Bool(false), nil
}

func attrNamed(s *Scope, name Text) (Value, error) {
	if v, _ := s.attr(string(name)); v != nil {
		return v, nil
	}
	return nil, fmt.Errorf("%s has no attr %s", s.Node.Op, name)
}

func inputAt(s *Scope, args []Value) (Value, error) {
	if name, ok := args[0].(Text); ok {
		return s.Node.Input(string(name))
	}
	return element(s.Node.Inputs, args[0])
}

var limits = map[DType][2]Value{
	typeOf(tfpb.DataType_DT_HALF):     {Float(-65504), Float(65504)},
	typeOf(tfpb.DataType_DT_BFLOAT16): {Float(-0x1.fep127), Float(0x1.fep127)},
	typeFloat:                         {Float(-math.MaxFloat32), Float(math.MaxFloat32)},
	typeDouble:                        {Float(-math.MaxFloat64), Float(math.MaxFloat64)},
	typeOf(tfpb.DataType_DT_INT8):     {Int(math.MinInt8), Int(math.MaxInt8)},
	typeOf(tfpb.DataType_DT_INT16):    {Int(math.MinInt16), Int(math.MaxInt16)},
	typeInt32:                         {Int(math.MinInt32), Int(math.MaxInt32)},
	typeInt64:                         {Int(math.MinInt64), Int(math.MaxInt64)},
	typeOf(tfpb.DataType_DT_UINT8):    {Int(0), Int(math.MaxUint8)},
	typeOf(tfpb.DataType_DT_UINT16):   {Int(0), Int(math.MaxUint16)},
}

// Limit returns a dtype's lowest or highest finite value.
func Limit(t DType, highest bool) (Value, error) {
	both, ok := limits[t]
	switch {
	case !ok:
		return nil, Cannotf("the range of %s is not known", t)
	case highest:
		return both[1], nil
	}
	return both[0], nil
}

func valueOf(s *Scope, t Tensor) (Value, error) {
	f := s.Host.Fact(t)
	if name := s.Host.InputName(t); !f.IsConstant() && name != "" {
		return nil, Cannotf("its input %s would have to be a constant", name)
	} else if !f.IsConstant() {
		return nil, Cannot("an input would have to be a constant")
	}
	values := make(List, len(f.Elements))
	for i, e := range f.Elements {
		switch e.Kind {
		case infer.Int:
			values[i] = Int(e.Int())
		case infer.Float:
			values[i] = Float(e.Float())
		case infer.Bool:
			values[i] = Bool(e.Bool())
		default:
			values[i] = Text(e.Text())
		}
	}
	if f.Rank() == 0 {
		return values[0], nil
	}
	return values, nil
}
