package infer

import "github.com/opcompat/opcompat/internal/ops/attrvalue"

// sourceOps make tensors from attrs, shapes and chance.
func sourceOps() family {
	return family{
		"Const HostConst": every(func(c *context) Fact { return Constant(attrvalue.Unwrap(c.attr("value")).GetTensor()) }),

		"Placeholder PlaceholderWithDefault":          each(legacyShape),
		"PlaceholderV2 ImmutableConst ParallelConcat": each(declared("shape")),

		"Fill":      every(func(c *context) Fact { return filled(c.spelled(0), c.in(1)) }),
		"ZerosLike": every(zerosLike),
		"OnesLike":  every(func(c *context) Fact { return filledWith(c, 1) }),
		"Range":     every(rangeOp),
		"LinSpace":  each(func(c *context) Shape { return Shaped(c.size(2)) }),

		"RandomUniform StatelessRandomUniform StatelessRandomUniformV2": each(spelledBy(0)).excluding(
			func(*context) Special { return nonFinite | Negative }),
		`Empty RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal StatelessRandomNormal
		StatelessRandomNormalV2 StatelessTruncatedNormal StatelessTruncatedNormalV2 StatelessRandomUniformInt
		StatelessRandomUniformIntV2 StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomGammaV2
		StatelessRandomPoisson StatelessRandomBinomial`: each(spelledBy(0)),
		"RandomGamma RandomPoisson RandomPoissonV2": each(func(c *context) Shape { return concat(c.spelled(0), c.shape(1)) }),
		"Multinomial StatelessMultinomial":          each(func(c *context) Shape { return Shaped(c.dim(0, 0), c.size(1)) }),
		"SobolSample":                               each(func(c *context) Shape { return Shaped(c.size(1), c.size(0)) }),
		"RandomShuffle":                             each(like(0)).picking(),
		"StatelessRandomGetKeyCounter":              shapes(fixed(1), vector),
		"RngReadAndSkip":                            each(vector),
	}
}

// LastLegacyProducer is the last GraphDef version in which an empty shape attr
// stands for an unknown rank.
const LastLegacyProducer = 21

func legacyShape(c *context) Shape {
	if s := c.shapeAttr("shape"); s.Rank() > 0 || c.Producer > LastLegacyProducer {
		return s
	}
	return Shape{}
}

func zerosLike(c *context) Fact {
	f := filledWith(c, 0)
	f.Handle = c.in(0).Handle // A list of zeros has the elements' shape.
	return f
}

func filledWith(c *context, n int64) Fact {
	value := single(convert(intElement(n), typeOf(c.dtype)))
	if typeOf(c.dtype).kind == String {
		value = Fact{}
	}
	return filled(c.shape(0), value)
}

// rangeOp counts only integers: releases round the length of a float range in
// different ways.
func rangeOp(c *context) Fact {
	const reach = 1 << 30 // Some kernels overflow beyond it.
	f := Fact{Shape: Shaped(Unknown)}
	start, okStart := c.integer(0)
	limit, okLimit := c.integer(1)
	delta, okDelta := c.integer(2)
	if okStart && okLimit && okDelta && max(start, limit, delta) < reach && min(start, limit, delta) > -reach {
		span, step := int64(limit-start), int64(delta)
		if step < 0 {
			span, step = -span, -step
		}
		f = folded(Shaped(quotientUp(span, step)), func(at []int64) Element {
			return intElement(int64(start) + at[0]*int64(delta))
		}, c.in(0))
	}
	f.Excludes = excludedByAll(c.in(0), c.in(2)) & Negative
	if excludedByAll(c.Inputs...)&nonFinite == nonFinite {
		f.Excludes |= nonFinite
	}
	return f
}
