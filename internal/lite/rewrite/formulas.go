package rewrite

import (
	"math"
	"slices"
	"strings"

	"github.com/opcompat/opcompat/internal/lite/form"
	"github.com/opcompat/opcompat/internal/lite/schema"
	"github.com/opcompat/opcompat/internal/lite/tflite"
)

func formula(b *builder) {
	need(!form.Of(b.op).Quantized())
	x := b.in(0)
	zero := func() tensor { return b.number(x.Type, 0) }
	switch name := b.op.Name(); name {
	case "GELU":
		b.finish(b.gelu(x))
	case "FlexErf":
		rest := b.erfc(b.each("ABS", x))
		b.finish(b.each("SELECT", b.with("LESS", x, 0), b.with("SUB", rest, 1), b.each("SUB", b.number(x.Type, 1), rest)))
	case "RELU_0_TO_1":
		b.finish(b.with("MINIMUM", b.each("RELU", x), 1))
	case "ABS":
		need(x.Type == tflite.Int32)
		b.finish(b.each("MAXIMUM", x, b.each("NEG", x)))
	case "SIGN":
		b.finish(b.each("SUB", b.cast(b.each("GREATER", x, zero()), x.Type), b.cast(b.each("LESS", x, zero()), x.Type)))
	case "SQUARED_DIFFERENCE":
		gap := b.each("SUB", x, b.in(1))
		b.finish(b.each("MUL", gap, gap))
	case "ATAN2":
		b.finish(b.atan2(x, b.in(1)))
	case "RIGHT_SHIFT":
		b.finish(b.rightShift(x, b.in(1)))
	case "BROADCAST_TO":
		b.finish(b.each("MUL", x, b.emit("FILL", nil, b.as(x.Type, b.out), b.in(1), b.number(x.Type, 1))))
	case "REDUCE_ALL":
		none := b.as(tflite.Bool, b.out)
		b.finish(b.each("LOGICAL_NOT", b.emit("REDUCE_ANY", b.op.Options, none, b.each("LOGICAL_NOT", x), b.in(1))))
	default:
		reduction, isSegment := strings.CutPrefix(name, "UNSORTED_SEGMENT_")
		need(isSegment && b.op.Op != tflite.Custom)
		b.finish(b.segments(reduction, x, b.in(1), b.in(2)))
	}
}

// polynomial takes its coefficients from the highest power down to the first.
func (b *builder) polynomial(x tensor, coefficients ...float64) tensor {
	need(x.Type == tflite.Float32)
	sum := b.with("MUL", x, coefficients[0])
	for _, c := range coefficients[1:] {
		sum = b.each("MUL", b.with("ADD", sum, c), x)
	}
	return sum
}

// erfc is formula 7.1.26 of Abramowitz and Stegun, for x from 0 up. It is off by at most 1.5e-7.
func (b *builder) erfc(x tensor) tensor {
	t := b.each("DIV", b.number(x.Type, 1), b.with("ADD", b.with("MUL", x, 0.3275911), 1))
	return b.each("MUL", b.polynomial(t, 1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592), b.each("EXP", b.each("NEG", b.each("MUL", x, x))))
}

func (b *builder) gelu(x tensor) tensor {
	if optionsOf[schema.GeluOptionsT](b).Approximate {
		// (1 + tanh(u)) / 2 is the logistic function of 2u.
		slope := 2 * math.Sqrt(2/math.Pi)
		return b.each("MUL", x, b.each("LOGISTIC", b.polynomial(x, slope*0.044715, 0, slope)))
	}
	tail := b.with("MUL", b.erfc(b.with("MUL", b.each("ABS", x), math.Sqrt2/2)), 0.5)
	return b.each("MUL", x, b.each("SELECT", b.with("LESS", x, 0), tail, b.each("SUB", b.number(x.Type, 1), tail)))
}

// atan2 takes the arctangent of a ratio up to 1 from formula 4.4.49 of Abramowitz and
// Stegun, which is off by at most 2e-8, and then unfolds the octants.
func (b *builder) atan2(y, x tensor) tensor {
	need(slices.Equal(x.Dims(), y.Dims())) // The kernel does not broadcast.
	across, up := b.each("ABS", x), b.each("ABS", y)
	// Where both are 0 the ratio is 0, and where both are infinite it is 1.
	tie := b.cast(b.with("GREATER", across, 0), x.Type)
	ratio := b.each("SELECT_V2", b.each("EQUAL", across, up), tie, b.each("DIV", b.each("MINIMUM", across, up), b.each("MAXIMUM", across, up)))
	series := b.polynomial(b.each("MUL", ratio, ratio), 0.0028662257, -0.0161657367, 0.0429096138, -0.0752896400, 0.1065626393, -0.1420889944, 0.1999355085, -0.3333314528)
	angle := b.each("MUL", ratio, b.with("ADD", series, 1))
	mirror := func(where tensor, twice float64) {
		angle = b.each("SELECT_V2", where, b.each("SUB", b.number(x.Type, twice), angle), angle)
	}
	// The sum with the reciprocal is negative for -0 too.
	signed := func(v tensor) tensor {
		return b.with("LESS", b.each("ADD", v, b.each("DIV", b.number(v.Type, 1), v)), 0)
	}
	mirror(b.each("GREATER", up, across), math.Pi/2)
	mirror(signed(x), math.Pi)
	mirror(signed(y), 0)
	// MINIMUM and MAXIMUM can lose a NaN.
	sum := b.each("ADD", across, up)
	return b.each("SELECT_V2", b.each("EQUAL", sum, sum), angle, sum)
}

func (b *builder) rightShift(x, by tensor) tensor {
	var divisors []int32
	for _, bits := range intsOf(by) {
		need(bits >= 0 && bits < 31 && x.Type == tflite.Int32)
		divisors = append(divisors, 1<<bits)
	}
	return b.each("FLOOR_DIV", x, constant(b, tflite.Int32, divisors, by.Shape...))
}

// segments reduces a copy of the data for each segment, in which the rows of the others are neutral.
func (b *builder) segments(reduction string, x, ids, count tensor) tensor {
	const mostElements = 1 << 24
	lowest, highest := -math.MaxFloat32, math.MaxFloat32
	if x.Type == tflite.Int32 {
		lowest, highest = math.MinInt32, math.MaxInt32
	}
	need(ids.Rank() == 1 && x.Rank() > 0 && count.Size() == 1 && float64(x.Size())*float64(max(1, ids.Size(), b.out.Size()/max(1, x.Size()/max(1, ids.Size())))) <= mostElements)
	op := map[string]tflite.Op{"SUM": "SUM", "PROD": "REDUCE_PROD", "MAX": "REDUCE_MAX", "MIN": "REDUCE_MIN"}[reduction]
	neutral := map[string]float64{"PROD": 1, "MAX": lowest, "MIN": highest}[reduction]
	if count.Rank() > 0 {
		count = b.reshape(count)
	}
	all := b.emit("RANGE", nil, b.plain(tflite.Int32, -1), b.index(0), count, b.index(1))
	belongs := b.each("EQUAL", b.expand(all, 1), ids)
	for range x.Rank() - 1 {
		belongs = b.expand(belongs, belongs.Rank())
	}
	return b.emit(op, &schema.ReducerOptionsT{}, b.as(x.Type, b.out), b.each("SELECT_V2", belongs, x, b.number(x.Type, neutral)), b.ints(1))
}
