package infer

import "github.com/opcompat/opcompat/internal/ops/attrvalue"

// sparseOps work on sparse tensors, which are indices, values and a dense
// shape, and on ragged ones, which are row splits and values.
func sparseOps() family {
	indices := func(input int) func(*context) Shape {
		return func(c *context) Shape { return Shaped(Unknown, c.dim(input, 1)) }
	}
	anyIndices := fixed(Unknown, Unknown)
	anySparse := shapes(anyIndices, vector, vector)
	return family{
		"SparseToDense":           each(spelledBy(1)).excluding(func(c *context) Special { return excludedByAll(c.in(2), c.in(3)) }),
		"SparseTensorDenseAdd":    each(like(3)),
		"SparseTensorDenseMatMul": each(sparseMatMul),
		"EditDistance":            each(func(c *context) Shape { return OfRank(c.spelled(2).batch(1).Rank()) }),
		"SetSize":                 each(func(c *context) Shape { return c.spelled(2).batch(1) }),

		"SparseReorder": shapes(like(0), like(1)),
		"SparseSoftmax SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul": each(like(1)),
		"SparseAdd SparseSlice":                       shapes(func(c *context) Shape { return Shaped(Unknown, c.dim(2, 0)) }, vector, like(2)),
		"SparseSparseMaximum SparseSparseMinimum":     shapes(indices(0), vector),
		"SparseConcat":                                shapes(indices(0), vector, func(c *context) Shape { return Shaped(c.dim(0, 1)) }),
		"SparseReshape":                               shapes(func(c *context) Shape { return Shaped(c.dim(0, 0), c.dim(2, 0)) }, like(2)),
		"SparseFillEmptyRows RaggedFillEmptyRows":     sparseFill,
		"SparseFillEmptyRowsGrad":                     shapes(like(0), scalar),
		"SparseAddGrad SparseSliceGrad":               each(vector),
		"SparseCross SparseCrossV2 SparseCrossHashed": shapes(fixed(Unknown, 2), vector, fixed(2)),
		`DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation DenseCountSparseOutput
		RaggedCountSparseOutput SparseCountSparseOutput DeserializeManySparse DeserializeSparse RaggedTensorToSparse
		SparseReduceSumSparse SparseReduceMaxSparse CSRSparseMatrixToSparseTensor`: anySparse,
		"SparseSplit": named(map[string]func(*context) Shape{
			"output_indices": indices(1), "output_values": vector, "output_shape": like(3),
		}),
		"SerializeManySparse": each(fixed(Unknown, 3)),
		"SerializeSparse":     each(fixed(3)),

		"RaggedRange":          each(vector),
		"RaggedTensorToTensor": each(raggedToDense),
		"RaggedGather": named(map[string]func(*context) Shape{
			"output_nested_splits": vector,
			"output_dense_values":  func(c *context) Shape { return c.in(len(c.Inputs)-2).with(0, Unknown) },
		}),
		"RaggedTensorFromVariant": named(map[string]func(*context) Shape{"output_nested_splits": vector}),
	}
}

func sparseMatMul(c *context) Shape {
	rows, columns := 0, 1
	if c.flag("adjoint_a") {
		rows = 1
	}
	if c.flag("adjoint_b") {
		columns = 0
	}
	return Shaped(c.sizeAt(2, rows), c.dim(3, columns))
}

// sparseFill adds entries to the indices, which for a ragged tensor are row numbers.
func sparseFill(c *context, out []Fact) {
	shapes(func(c *context) Shape { return c.in(0).with(0, Unknown) }, vector, vector, vector)(c, out)
}

// raggedToDense has an axis for each partition, and then the values' inner axes.
// The shape input overrides the sizes that it knows.
func raggedToDense(c *context) Shape {
	ragged := c.attr("row_partition_types").Len()
	if types := attrvalue.Unwrap(c.attr("row_partition_types")).GetList().GetS(); len(types) > 0 && string(types[0]) == "FIRST_DIM_SIZE" {
		ragged--
	}
	return c.spelled(0).refined(OfRank(concat(OfRank(ragged), c.shape(1)).Rank()))
}
