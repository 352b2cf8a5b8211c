package infer

import (
	"math"

	"github.com/opcompat/opcompat/internal/wire/tfpb"
)

// unaryOps give a result of their first input's shape.
func unaryOps() family {
	same := each(like(0))
	return family{
		`Acos Acosh Angle Asin Asinh Atan Atanh BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 BesselK0 BesselK0e
		BesselK1 BesselK1e BesselY0 BesselY1 Conj Cos Cosh Dawsn Digamma Erf Erfc Erfinv Expint Expm1 FresnelCos FresnelSin
		Imag Inv Invert IsFinite IsInf IsNan Lgamma Log Log1p Ndtri PopulationCount Real Reciprocal Rsqrt Sin Sinh Spence Tan
		Elu Selu Softplus Softsign LeakyRelu LogSoftmax Cumsum Cumprod CumulativeLogsumexp DataFormatDimMap
		DataFormatVecPermute`: same,
		"Bucketize": same.counting(),

		"Cast":         every(cast),
		"LogicalNot":   unary(func(e Element) Element { return boolElement(!e.Bool()) }),
		"Neg":          unary(negate).excluding(keeping(nonFinite | Zero)),
		"Abs":          unary(absolute).excluding(keeping(anySpecial)).excluding(ofFloats(Negative)),
		"Floor":        unary(rounding(math.Floor)).excluding(keeping(nonFinite | Negative)),
		"Ceil":         unary(rounding(math.Ceil)).excluding(keeping(nonFinite | Negative)),
		"Round Rint":   same.excluding(keeping(nonFinite | Negative)),
		"Sign":         same.excluding(keeping(NaN | Negative)).excluding(ofFloats(Inf)),
		"ComplexAbs":   same.excluding(ofFloats(Negative)),
		"Exp Square":   same.excluding(given(NaN)).excluding(ofFloats(Negative)),
		"Relu":         same.excluding(keeping(nonFinite)).excluding(func(*context) Special { return Negative }),
		"Relu6":        same.excluding(keeping(NaN)).excluding(func(*context) Special { return Negative | Inf }),
		"Softmax":      same.excluding(ofFloats(Negative)).excluding(given(nonFinite)),
		"Sqrt":         same.excluding(given(nonFinite | Negative)),
		"Sigmoid Tanh": same.excluding(given(nonFinite)),
	}
}

// keeping excludes those of some special values that the first input lacks.
func keeping(s Special) func(*context) Special {
	return func(c *context) Special { return c.in(0).excluded() & s }
}

// given excludes some special values if the first input is real and lacks them all.
func given(s Special) func(*context) Special {
	return func(c *context) Special { return when(c.isFloat() && !c.in(0).MayHold(s), s) }
}

// ofFloats excludes special values from a real result. Integers can wrap.
func ofFloats(s Special) func(*context) Special {
	return func(c *context) Special { return when(c.isFloat(), s) }
}

func (c *context) isFloat() bool { return typeOf(c.dtype).kind == Float }

// unary folds a function of known elements.
func unary(apply func(Element) Element) inference {
	return every(func(c *context) Fact {
		return mapped(c.in(0), func(e Element) Element {
			// Kernels differ on the sign of a zero that comes from, or becomes, a negative.
			result := typeOf(c.dtype).exactly(apply(e))
			if result.Kind == Float && result.Float() == 0 && (math.Signbit(e.Float()) || math.Signbit(result.Float())) {
				return Element{}
			}
			return result
		})
	})
}

func mapped(x Fact, apply func(Element) Element) Fact {
	return folded(x.Shape, func(at []int64) Element {
		if e := x.at(at); e.Kind != NotKnown {
			return apply(e)
		}
		return Element{}
	}, x)
}

func negate(e Element) Element {
	switch {
	case e.Kind == Float:
		return floatElement(-e.Float())
	case e.Kind == Int && e.Int() != math.MinInt64:
		return intElement(-e.Int())
	}
	return Element{}
}

func absolute(e Element) Element {
	if e.Int() < 0 { // A float has its sign in the same bit.
		return negate(e)
	}
	return e
}

func rounding(round func(float64) float64) func(Element) Element {
	return func(e Element) Element {
		if math.Abs(e.Float()) < 0x1p-126 && e.Float() != 0 { // A kernel may flush it to zero first.
			return Element{}
		}
		return floatElement(round(e.Float()))
	}
}

func cast(c *context) Fact {
	x := c.in(0)
	if x.DType == 0 {
		x.DType = c.attr("SrcT").DataType()
	}
	from, to := typeOf(x.DType), typeOf(c.dtype)
	if from.kind == NotKnown || to.kind == NotKnown {
		return Fact{Shape: x.Shape}
	}
	if x.DType == c.dtype {
		return x
	}
	f := mapped(x, func(e Element) Element { return convert(from.exactly(e), to) })
	var kept Special
	switch {
	case from.kind == Bool:
		kept = anySpecial
	case from.kind == Int && to.kind == Float:
		kept = NaN | Negative | Zero | when(float64(from.most) < to.largest, Inf)
	case from.kind == Int && to.kind == Int:
		fits := from.least >= to.least && from.most <= to.most && tfpb.DataType(x.DType) != tfpb.DataType_DT_UINT64
		kept = when(fits, anySpecial)
	case from.kind == Float && to.kind == Float:
		kept = NaN | Negative | when(from.largest <= to.largest, Inf|Zero)
	}
	f.Excludes = x.excluded() & kept
	return f
}

// convert returns a number in another dtype, if nothing but a fraction is lost.
func convert(e Element, to numberType) Element {
	const exact = 1 << 53
	var x float64
	switch {
	case e.Kind == Float:
		x = e.Float()
	case e.Kind != Int && e.Kind != Bool:
		return Element{}
	case to.kind == Int:
		return to.exactly(intElement(e.Int()))
	default:
		x = float64(e.Int())
	}
	switch {
	case to.kind == Bool:
		return boolElement(x != 0)
	case math.Abs(x) >= exact:
		return Element{}
	case to.kind == Int && x > -1 || to.kind == Int && to.least < 0:
		return to.exactly(intElement(int64(x)))
	}
	return to.exactly(floatElement(x))
}
