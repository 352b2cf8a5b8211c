package infer

// parseOps turn tf.Example messages into tensors.
func parseOps() family {
	return family{
		"ParseExample":       parseExample(func(c *context) Shape { return Shaped(c.dim(0, 0)) }),
		"ParseExampleV2":     parseExample(like(0)),
		"ParseSingleExample": parseExample(scalar),

		"ParseSingleSequenceExample": parseSequence(scalar),
		"ParseSequenceExample":       parseSequence(func(c *context) Shape { return Shaped(c.dim(0, 0)) }),
		"ParseSequenceExampleV2":     parseSequence(like(0)),
	}
}

func parseExample(batch func(*context) Shape) inference {
	return func(c *context, out []Fact) { features(c, out, "", batch(c)) }
}

func parseSequence(batch func(*context) Shape) inference {
	return func(c *context, out []Fact) {
		features(c, out, "context_", batch(c))
		features(c, out, "feature_list_", batch(c).then(Unknown))
	}
}

// features fills the outputs whose names have a prefix. Each feature has the
// outer axes in front of its own.
func features(c *context, out []Fact, prefix string, outer Shape) {
	sparseRank := int64(outer.then(Unknown).Rank())
	c.fill(out, prefix+"sparse_indices", Shaped(Unknown, sparseRank))
	c.fill(out, prefix+"sparse_shapes", Shaped(sparseRank))
	for _, name := range []string{"sparse_values", "ragged_values", "ragged_row_splits", "ragged_outer_splits", "ragged_inner_splits"} {
		c.fill(out, prefix+name, Shaped(Unknown))
	}
	c.fill(out, prefix+"dense_lengths", outer.batch(1))
	dense, declared := c.output(out, prefix+"dense_values"), Shapes(c.attr(prefix+"dense_shapes"))
	for i := range min(len(dense), len(declared)) {
		dense[i].Shape = concat(outer, declared[i])
	}
}
