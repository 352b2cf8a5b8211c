package infer

// These say which special values a result of two inputs cannot hold. Integers
// wrap, so sums and products say nothing of those.

func sumExcludes(c *context) Special {
	x, y := c.in(0), c.in(1)
	if c.isFloat() && !x.MayHold(Negative) && !y.MayHold(Negative) {
		return Negative | excludedByAll(x, y)&NaN | (x.excluded()|y.excluded())&Zero
	}
	return differenceExcludes(c)
}

// differenceExcludes knows that only two infinities make a new NaN.
func differenceExcludes(c *context) Special {
	x, y := c.in(0), c.in(1)
	return when(c.isFloat() && (!x.MayHold(Inf) || !y.MayHold(Inf)), excludedByAll(x, y)&NaN)
}

func productExcludes(c *context) Special {
	x, y := c.in(0), c.in(1)
	zeroTimesInf := x.MayHold(Zero) && y.MayHold(Inf) || x.MayHold(Inf) && y.MayHold(Zero)
	return when(c.isFloat(), excludedByAll(x, y)&(Negative|when(!zeroTimesInf, NaN)))
}

// quotientExcludes needs a divisor that is not zero: -0 makes a negative result.
func quotientExcludes(c *context) Special {
	x, y := c.in(0), c.in(1)
	return when(c.isFloat() && !y.MayHold(Zero), excludedByAll(x, y)&(Negative|when(!x.MayHold(Inf), NaN)))
}

// maximumExcludes needs inputs without NaN, beside which a kernel may pick either.
func maximumExcludes(c *context) Special {
	excluded := excludedByAll(c.Inputs...)
	for _, bound := range c.Inputs {
		if excluded&NaN != 0 && !bound.MayHold(Negative) {
			excluded |= bound.excluded() & (Negative | Zero)
		}
	}
	return excluded
}

func clipExcludes(c *context) Special {
	excluded := excludedByAll(c.Inputs...)
	return excluded | when(excluded&NaN != 0, excludedByAll(c.in(1), c.in(2))&(Inf|Negative))
}
