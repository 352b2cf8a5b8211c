package infer

// linalgOps work on matrices, and most on batches of them.
func linalgOps() family {
	matMul := func(c *context) Shape { return matrixProduct(c, "transpose_a", "transpose_b") }
	batch := func(c *context) Shape { return c.in(0).batch(2) }
	diagonal := func(c *context) Shape { return batch(c).then(smaller(c.dim(0, -2), c.dim(0, -1))) }
	return family{
		"MatMul SparseMatMul": each(matMul),
		"QuantizedMatMul":     shapes(matMul, scalar, scalar),
		"BatchMatMul BatchMatMulV2 BatchMatMulV3": each(func(c *context) Shape {
			return concat(batches(c), matrixProduct(c, "adj_x", "adj_y"))
		}),
		"Einsum": each(einsum),

		`Cholesky BatchCholesky CholeskyGrad MatrixInverse BatchMatrixInverse MatrixExponential MatrixLogarithm
		MatrixSquareRoot MatrixSetDiag BatchMatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3`: each(like(0)),
		"MatrixBandPart BatchMatrixBandPart": each(like(0)).excluding(keeping(nonFinite | Negative)),
		`MatrixSolve BatchMatrixSolve MatrixTriangularSolve BatchMatrixTriangularSolve BandedTriangularSolve MatrixSolveLs
		BatchMatrixSolveLs`: each(func(c *context) Shape { return batches(c).then(c.dim(0, -1), c.dim(1, -1)) }),
		"TridiagonalSolve":  each(like(1)),
		"TridiagonalMatMul": each(like(3)),

		"MatrixDeterminant BatchMatrixDeterminant LogMatrixDeterminant": each(batch),
		"Eig SelfAdjointEigV2 BatchSelfAdjointEigV2":                    shapes(diagonal, optional("compute_v", like(0))),
		"Lu":           shapes(like(0), diagonal),
		"Qr":           shapes(factor(-2), func(c *context) Shape { return batch(c).then(factor(-2)(c).Dim(-1), c.dim(0, -1)) }),
		"Svd BatchSvd": shapes(diagonal, optional("compute_uv", factor(-2)), optional("compute_uv", factor(-1))),

		"Diag":                               each(func(c *context) Shape { return concat(c.shape(0), c.shape(0)) }),
		"DiagPart":                           each(func(c *context) Shape { return c.in(0).part(0, len(c.in(0).Dims)/2) }),
		"MatrixDiag BatchMatrixDiag":         each(func(c *context) Shape { return c.in(0).then(c.dim(0, -1)) }),
		"MatrixDiagPart BatchMatrixDiagPart": each(diagonal),
		"MatrixDiagV2 MatrixDiagV3":          each(matrixDiag),
		"MatrixDiagPartV2 MatrixDiagPartV3":  each(matrixDiagPart),
	}
}

// batches broadcasts the batch axes of the first two inputs.
func batches(c *context) Shape { return broadcast(c.in(0).batch(2), c.in(1).batch(2)) }

func matrixProduct(c *context, transposeLeft, transposeRight string) Shape {
	rows, columns := -2, -1
	if c.flag(transposeLeft) {
		rows = -1
	}
	if c.flag(transposeRight) {
		columns = -2
	}
	return Shaped(c.dim(0, rows), c.dim(1, columns))
}

// optional is for an output that holds nothing of use unless an attr asks for it.
func optional(attr string, rule func(*context) Shape) func(*context) Shape {
	return func(c *context) Shape {
		if !c.flag(attr) {
			return Shape{}
		}
		return rule(c)
	}
}

// factor is the orthogonal factor that belongs to a matrix's rows or columns.
func factor(axis int) func(*context) Shape {
	return func(c *context) Shape {
		n := c.dim(0, axis)
		if c.flag("full_matrices") {
			return c.in(0).batch(2).then(n, n)
		}
		return c.in(0).batch(2).then(n, smaller(c.dim(0, -2), c.dim(0, -1)))
	}
}

// band returns the lowest and highest diagonal that input 1 names.
func band(c *context) (lower, upper int64, ok bool) {
	k, ok := c.in(1).ints()
	if !ok || len(k) == 0 {
		return 0, 0, false
	}
	return int64(k[0]), int64(k[len(k)-1]), true
}

func matrixDiag(c *context) Shape {
	lower, upper, ok := band(c)
	if !ok {
		return Shape{}
	}
	batch, length := c.in(0).batch(1), c.dim(0, -1)
	if lower != upper {
		batch = c.in(0).batch(2)
	}
	leastRows, leastColumns := sum(length, -min(upper, 0)), sum(length, max(lower, 0))
	rows, columns := c.size(2), c.size(3)
	openRows, openColumns := c.in(2).element(0) == intElement(-1), c.in(3).element(0) == intElement(-1)
	switch {
	case openRows && openColumns && min(leastRows, leastColumns) != Unknown:
		rows = max(leastRows, leastColumns)
		columns = rows
	case openRows && columns != Unknown:
		rows = leastRows
	case openColumns && rows != Unknown:
		columns = leastColumns
	}
	return batch.then(rows, columns)
}

func matrixDiagPart(c *context) Shape {
	lower, upper, ok := band(c)
	if !ok {
		return Shape{}
	}
	s := c.in(0).batch(2)
	if lower != upper {
		s = s.then(sum(upper-lower, 1))
	}
	return s.then(smaller(difference(c.dim(0, -2), -min(upper, 0)), difference(c.dim(0, -1), max(lower, 0))))
}
