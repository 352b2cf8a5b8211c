package infer

import (
	"math"
	"slices"
)

// bounds holds every element of a tensor that is not NaN. The zero value says nothing.
type bounds struct{ least, most float32 }

var unbounded = interval{math.Inf(-1), math.Inf(1)}

// interval is what bounds are computed in.
type interval struct{ least, most float64 }

// Within reports whether every element but a NaN is known to lie between two numbers, or at one.
func (f Fact) Within(least, most float64) bool {
	own := f.interval()
	return own.least >= least && own.most <= most
}

func (f Fact) interval() interval {
	t, own := typeOf(f.DType), unbounded
	switch {
	case f.IsConstant() && len(f.Elements) > 0 && (t.kind == Float || t.kind == Int):
		var numbers []float64
		for _, e := range f.Elements {
			if t.kind == Int {
				numbers = append(numbers, float64(e.Int()))
			} else {
				numbers = append(numbers, e.Float())
			}
		}
		return hull(numbers...)
	case f.bounds != bounds{}:
		own = interval{float64(f.bounds.least), float64(f.bounds.most)}
	case t.kind == Bool:
		own = interval{0, 1}
	case t.kind == Int && t.most <= math.MaxUint32:
		own = interval{float64(t.least), float64(t.most)}
	}
	if !f.MayHold(Negative) {
		own.least = max(own.least, 0)
	}
	return own
}

func hull(numbers ...float64) interval {
	if slices.ContainsFunc(numbers, math.IsNaN) {
		return unbounded
	}
	return interval{slices.Min(numbers), slices.Max(numbers)}
}

// corners bounds a function that is monotonic in each of the first two inputs.
func corners(f func(a, b float64) float64) func(*context) interval {
	return func(c *context) interval {
		a, b := c.in(0).interval(), c.in(1).interval()
		return hull(f(a.least, b.least), f(a.least, b.most), f(a.most, b.least), f(a.most, b.most))
	}
}

// extremum is for a Maximum or Minimum. Beside a NaN, some kernels pick the other
// input, so that one's bounds count where it may be picked whatever it is.
func extremum(pick func(a, b float64) float64) func(*context) interval {
	return func(c *context) interval {
		own := corners(pick)(c)
		for i := range 2 {
			if other := c.in(1 - i).interval(); c.in(i).MayHold(NaN) {
				own = hull(own.least, own.most, other.least, other.most)
			}
		}
		return own
	}
}

func between(least, most float64) func(*context) interval {
	return func(*context) interval { return interval{least, most} }
}

// bounding has the ops that commonly bring numbers into a range before a cast or
// an exponential, and those that keep them there.
var bounding = func() map[string]func(*context) interval {
	same := func(c *context) interval { return c.in(0).interval() }
	whole := func(c *context) interval {
		in := same(c)
		return interval{math.Floor(in.least), math.Ceil(in.most)}
	}
	negated := func(c *context) interval {
		in := same(c)
		return interval{-in.most, -in.least}
	}
	sum := corners(func(a, b float64) float64 { return a + b })
	return map[string]func(*context) interval{
		"Reshape": same, "Squeeze": same, "ExpandDims": same, "Transpose": same, "Slice": same, "StridedSlice": same, "Cast": same,
		"Round": whole, "Rint": whole, "Floor": whole, "Ceil": whole,
		"Relu6": between(0, 6), "Sigmoid": between(0, 1), "Softmax": between(0, 1), "Tanh": between(-1, 1), "Sign": between(-1, 1),
		"Add": sum, "AddV2": sum,
		"Sub":     corners(func(a, b float64) float64 { return a - b }),
		"Mul":     corners(func(a, b float64) float64 { return a * b }),
		"Neg":     negated,
		"Maximum": extremum(math.Max), "Minimum": extremum(math.Min),
		"ClipByValue": func(c *context) interval {
			low, high := c.in(1).interval(), c.in(2).interval()
			return hull(low.least, low.most, high.least, high.most)
		},
	}
}()

// bounded returns the bounds of a result of floats. Halves round too coarsely for
// arithmetic on bounds, unless those are whole numbers that every dtype holds.
func bounded(c *context) bounds {
	bound := bounding[c.Def.Name]
	if bound == nil || !c.isFloat() || c.in(0).DType != 0 && typeOf(c.in(0).DType).kind == NotKnown {
		return bounds{}
	}
	own := bound(c)
	outwards := func(x, sign float64) float32 {
		if x == math.Trunc(x) && math.Abs(x) <= 256 || c.dtype.String() != "half" && c.dtype.String() != "bfloat16" && float64(float32(x)) == x {
			return float32(x)
		} else if x += sign * (math.Abs(x) + 1) / 64; math.Abs(x) > typeOf(c.dtype).largest {
			return float32(math.Inf(int(sign)))
		}
		return float32(x)
	}
	if own == unbounded {
		return bounds{}
	}
	return bounds{outwards(own.least, -1), outwards(own.most, 1)}
}
