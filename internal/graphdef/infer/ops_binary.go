package infer

import (
	"cmp"
	"math"
	"math/big"
)

// binaryOps work element by element on several inputs.
func binaryOps() family {
	return family{
		`Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Igamma Igammac IgammaGradA LeftShift MulNoNan NextAfter
		Polygamma Pow RightShift Xdivy Xlog1py Xlogy Zeta`: each(broadcastInputs),
		"SquaredDifference": each(broadcastInputs).excluding(ofFloats(Negative)),

		"Add AddV2":       pairwise(arithmetic((*big.Rat).Add)).excluding(sumExcludes),
		"Sub":             pairwise(arithmetic((*big.Rat).Sub)).excluding(differenceExcludes),
		"Mul":             pairwise(arithmetic((*big.Rat).Mul)).excluding(productExcludes),
		"Div RealDiv":     pairwise(divide).excluding(quotientExcludes),
		"TruncateDiv":     pairwise(division(func(q, _, _ int64) int64 { return q })),
		"Mod TruncateMod": pairwise(division(func(_, r, _ int64) int64 { return r })),
		"FloorDiv":        pairwise(division(func(q, r, b int64) int64 { return q - borrow(r, b) })),
		"FloorMod":        pairwise(division(func(_, r, b int64) int64 { return r + b*borrow(r, b) })),
		"Maximum":         pairwise(extreme(1)).excluding(maximumExcludes),
		"Minimum":         pairwise(extreme(-1)).excluding(func(c *context) Special { return excludedByAll(c.Inputs...) }),

		"Less":         pairwise(comparison(func(order int) bool { return order < 0 })),
		"LessEqual":    pairwise(comparison(func(order int) bool { return order <= 0 })),
		"Greater":      pairwise(comparison(func(order int) bool { return order > 0 })),
		"GreaterEqual": pairwise(comparison(func(order int) bool { return order >= 0 })),
		"Equal":        equality(true),
		"NotEqual":     equality(false),
		"LogicalAnd":   pairwise(logical(false)),
		"LogicalOr":    pairwise(logical(true)),

		"Select":      every(selectOp),
		"SelectV2":    every(selectV2),
		"ClipByValue": each(like(0)).excluding(clipExcludes),
		"Betainc":     each(sameOrScalar),
		`AddN AccumulateNV2 ApproximateEqual EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad
		SeluGrad SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad Cross`: each(
			func(c *context) Shape { return common(c.Inputs...) }),
	}
}

func broadcastInputs(c *context) Shape { return broadcast(c.shape(0), c.shape(1)) }

// pairwise folds a function of two elements, either of which may not be known.
func pairwise(apply func(a, b Element) Element) inference {
	return every(func(c *context) Fact {
		x, y := c.in(0), c.in(1)
		return folded(broadcastInputs(c), func(at []int64) Element {
			return typeOf(c.dtype).exactly(apply(x.usable(at), y.usable(at)))
		}, x, y)
	})
}

// usable is broadcastAt without the floats on which kernels differ.
func (f Fact) usable(at []int64) Element { return typeOf(f.DType).exactly(f.broadcastAt(at)) }

// arithmetic computes without rounding. A result that would need some is left
// unknown, for TensorFlow's optimizer reorders arithmetic.
func arithmetic(apply func(z, a, b *big.Rat) *big.Rat) func(a, b Element) Element {
	return func(a, b Element) Element {
		var x, y big.Rat
		switch {
		case a.Kind == Int && b.Kind == Int:
			if n := apply(&x, x.SetInt64(a.Int()), y.SetInt64(b.Int())).Num(); n.IsInt64() {
				return intElement(n.Int64())
			}
		case a.Kind == Float && b.Kind == Float:
			// The sign of a zero depends on more than the value.
			if z, exact := apply(&x, x.SetFloat64(a.Float()), y.SetFloat64(b.Float())).Float64(); exact && z != 0 {
				return floatElement(z)
			}
		}
		return Element{}
	}
}

func divide(a, b Element) Element {
	if b.Kind == Int {
		return division(func(q, _, _ int64) int64 { return q })(a, b)
	}
	// The optimizer multiplies by the reciprocal, which is exact for a power of two.
	if fraction, _ := math.Frexp(b.Float()); math.Abs(fraction) != 0.5 {
		return Element{}
	}
	return arithmetic((*big.Rat).Quo)(a, b)
}

// division folds a function of the truncated quotient, remainder and divisor.
func division(result func(q, r, b int64) int64) func(a, b Element) Element {
	return func(a, b Element) Element {
		if a.Kind != Int || b.Kind != Int || b.Int() == 0 || a.Int() == math.MinInt64 {
			return Element{}
		}
		return intElement(result(a.Int()/b.Int(), a.Int()%b.Int(), b.Int()))
	}
}

// borrow is 1 where a quotient was rounded up.
func borrow(remainder, divisor int64) int64 {
	if remainder != 0 && remainder < 0 != (divisor < 0) {
		return 1
	}
	return 0
}

func compare(a, b Element) (order int, ok bool) {
	switch a.Kind {
	case Float:
		order = cmp.Compare(a.Float(), b.Float())
	case String:
		order = cmp.Compare(a.text, b.text)
	default:
		order = cmp.Compare(a.Int(), b.Int())
	}
	return order, a.Kind == b.Kind && a.Kind != NotKnown
}

func extreme(sign int) func(a, b Element) Element {
	return func(a, b Element) Element {
		switch order, ok := compare(a, b); {
		case !ok || order == 0 && a != b: // the two zeros
			return Element{}
		case order == sign:
			return a
		}
		return b
	}
}

func comparison(holds func(order int) bool) func(a, b Element) Element {
	return func(a, b Element) Element {
		if order, ok := compare(a, b); ok {
			return boolElement(holds(order))
		}
		return Element{}
	}
}

// equality allows for the attr under which shapes that do not broadcast give a scalar.
func equality(equal bool) inference {
	infer := pairwise(comparison(func(order int) bool { return order == 0 == equal }))
	return func(c *context, out []Fact) {
		a, b, strict := c.shape(0), c.shape(1), c.attr("incompatible_shape_error")
		if !strict.IsSet() || strict.Bool() || a.Size() == 1 || b.Size() == 1 || a.equal(b) && !a.MayBeEmpty() {
			infer(c, out)
		}
	}
}

// logical folds the operator whose result one decisive operand settles.
func logical(decisive bool) func(a, b Element) Element {
	return func(a, b Element) Element {
		if settled := boolElement(decisive); a == settled || b == settled {
			return settled
		}
		if a != b {
			return Element{}
		}
		return a
	}
}

// selectOp reads a vector condition along the first axis.
func selectOp(c *context) Fact {
	return selection(c, common(c.in(1), c.in(2)), func(at []int64) Element {
		return c.in(0).at(at[:min(len(at), len(c.in(0).Dims))])
	})
}

func selectV2(c *context) Fact {
	return selection(c, broadcast(broadcastInputs(c), c.shape(2)), c.in(0).broadcastAt)
}

func selection(c *context, s Shape, condition func(at []int64) Element) Fact {
	f := folded(s, func(at []int64) Element {
		yes, no := c.in(1).broadcastAt(at), c.in(2).broadcastAt(at)
		switch e := condition(at); {
		case e == boolElement(true) || yes == no:
			return yes
		case e == boolElement(false):
			return no
		}
		return Element{}
	}, c.in(1), c.in(2))
	f.Excludes = excludedByAll(c.in(1), c.in(2))
	return f
}

// sameOrScalar is for ops that take inputs of one shape, and scalars.
func sameOrScalar(c *context) Shape {
	var s Shape
	scalars := 0
	for _, in := range c.Inputs {
		if in.Rank() > 0 {
			s = s.refined(in.Shape)
		} else if in.Ranked {
			scalars++
		}
	}
	if scalars == len(c.Inputs) {
		return Shaped()
	}
	return s
}
