package infer

import "slices"

// indexOps gather, scatter, search and count.
func indexOps() family {
	// A GPU gathers zeros for an index that is out of range.
	gathered := keeping(nonFinite | Negative)
	return family{
		"Gather":   every(func(c *context) Fact { return gather(c.in(0), c.in(1), 0, 0) }).excluding(gathered),
		"GatherV2": every(gatherV2).excluding(gathered),
		"GatherNd": each(func(c *context) Shape { return gatherNd(c.shape(0), c.shape(1)) }).excluding(gathered),

		"ScatterNd": each(spelledBy(2)),
		`TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate
		ScatterNdNonAliasingAdd`: each(like(0)),
		"OneHot": each(oneHot).excluding(func(c *context) Special { return excludedByAll(c.in(2), c.in(3)) }),

		"Where":                       each(func(c *context) Shape { return Shaped(Unknown, int64(c.in(0).Rank())) }).counting(),
		"ListDiff":                    listDiff,
		"Unique UniqueWithCounts":     shapes(vector, like(0), vector).picking(),
		"UniqueV2 UniqueWithCountsV2": shapes(uniqueAlong, vector, vector).picking(),
		"LowerBound UpperBound":       each(like(1)).counting(),

		"TopK":            topK(func(c *context) int64 { return c.sizeAttr("k") }),
		"TopKV2":          topK(func(c *context) int64 { return c.size(1) }),
		"NthElement":      each(func(c *context) Shape { return c.in(0).batch(1) }).picking(),
		"InTopK InTopKV2": each(func(c *context) Shape { return Shaped(either(c.dim(0, 0), c.dim(1, 0))) }),

		"Bincount":            each(func(c *context) Shape { return Shaped(c.size(1)) }),
		"DenseBincount":       each(func(c *context) Shape { return bins(c.shape(0), c.size(1)) }),
		"SparseBincount":      each(func(c *context) Shape { return bins(c.spelled(2), c.size(3)) }),
		"RaggedBincount":      each(func(c *context) Shape { return Shaped(difference(c.dim(0, 0), 1), c.size(2)) }),
		"HistogramFixedWidth": each(func(c *context) Shape { return Shaped(c.size(2)) }).counting(),
	}
}

func gatherV2(c *context) Fact {
	axis, known := c.integer(2)
	batch := c.number("batch_dims")
	if batch < 0 && c.in(1).Ranked {
		batch += c.in(1).Rank()
	}
	switch {
	case known && axis == 0 && batch != 0: // Some kernels then take the axis to be batch_dims.
	case known:
		return gather(c.in(0), c.in(1), axis, batch)
	}
	return Fact{Shape: OfRank(concat(c.in(0).batch(1), c.in(1).from(batch)).Rank())}
}

func gather(params, indices Fact, axis, batch int) Fact {
	axis, ok := params.axis(axis)
	if !ok {
		return Fact{}
	}
	s := concat(params.part(0, axis), indices.from(batch), params.from(axis+1))
	if batch != 0 {
		return Fact{Shape: s}
	}
	return folded(s, func(at []int64) Element {
		end := axis + len(indices.Dims)
		return params.at(slices.Concat(at[:axis], []int64{indices.at(at[axis:end]).size()}, at[end:]))
	}, params)
}

func gatherNd(params, indices Shape) Shape {
	return concat(indices.batch(1), params.from(int(min(indices.Dim(-1), maxRank+1))))
}

func oneHot(c *context) Shape { return c.in(0).inserted(c.number("axis"), c.size(1)) }

func listDiff(c *context, out []Fact) {
	each(vector)(c, out)
	x, y := c.in(0), c.in(1)
	if len(out) != 2 || typeOf(c.dtype).kind != Int || !x.IsConstant() || !y.IsConstant() || len(x.Elements) > maxFolded {
		return
	}
	values, indices := []Element{}, []Element{}
	for i, e := range x.Elements {
		if !slices.Contains(y.Elements, e) {
			values, indices = append(values, e), append(indices, intElement(int64(i)))
		}
	}
	s := Shaped(int64(len(values)))
	out[0], out[1] = Fact{Shape: s, Elements: values}, Fact{Shape: s, Elements: indices}
}

func uniqueAlong(c *context) Shape {
	if axis, ok := c.integer(1); ok {
		return c.in(0).with(axis, Unknown)
	}
	return OfRank(c.in(0).Rank())
}

func topK(k func(*context) int64) inference {
	return each(func(c *context) Shape { return c.in(0).with(-1, k(c)) }).picking()
}

// bins counts a vector into a vector, and each row of a matrix into a row.
func bins(input Shape, size int64) Shape {
	if input.Rank() == 1 || input.Rank() == 2 {
		return input.with(-1, size)
	}
	return Shape{}
}
