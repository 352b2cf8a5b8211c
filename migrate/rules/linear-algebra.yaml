# Banded matrices and norms.
format: 1

define:
  complex(): T == complex64 || T == complex128
  # The square matrices for bands of shape [..., K, M]. band says, for each row and
  # column, which one holds the element, at the place of its row.
  unbanded(bands, band): >-
    Reshape(
      Transpose(Gather(
        Pad(Transpose(Reshape(bands, list(count(Shape(bands)[:-2]), count(Shape(bands)[-2:]))), list(1, 0)), list(list(0, 1), list(0, 0))),
        either(band >= 0 && band < Shape(bands)[-2], band * Shape(bands)[-1] + column(upto(Shape(bands)[-1])), count(Shape(bands)[-2:]))),
        list(2, 0, 1)),
      join(Shape(bands)[:-2], Shape(band)))
  # How far below the diagonal each element is.
  below(bands): column(upto(Shape(bands)[-1])) - upto(Shape(bands)[-1])
  # As a stack of matrices.
  stacked(x, rows, columns): Reshape(x, list(count(Shape(rhs)[:-2]), rows, columns))
  rows_from(x, first): Slice(x, list(0, first, 0), list(-1, m - 1, -1))
  diagonal(x): stacked(x, m, 1)

rules:
  - id: banded-triangular-solve
    doc: Builds the whole matrix for MatrixTriangularSolve.
    op: BandedTriangularSolve
    settles: triangular-solve-singular # This op rejects a singular matrix in every release.
    warn: A banded matrix of M rows now takes M * M elements of memory.
    become: MatrixTriangularSolve(unbanded(matrix, choose(lower, below(matrix), Shape(matrix)[-2] - 1 + below(matrix))), rhs)

  - id: tridiagonal-solve
    doc: Builds the whole matrix for MatrixSolve, which pivots in the same way.
    op: TridiagonalSolve
    when: source_before("tridiagonal-solve-singular")
    warn: A tridiagonal matrix of M rows now takes M * M elements of memory.
    outputs: MatrixSolve(unbanded(diagonals, 1 + below(diagonals)), rhs)
    drop: partial_pivoting

  - id: tridiagonal-solve-regular
    doc: Does the same for a model from 2.6 on, which counts on NaN for a singular matrix.
    op: TridiagonalSolve
    require:
      - that: "!perturb_singular"
        else: no older op perturbs a singular matrix
    warn: A tridiagonal matrix of M rows now takes M * M elements of memory.
    may_fail: The rewrite of TridiagonalSolve fails on a singular matrix, for which releases from 2.6 give NaN.
    outputs: MatrixSolve(unbanded(diagonals, 1 + below(diagonals)), rhs)
    drop: partial_pivoting

  - id: tridiagonal-matmul
    doc: Adds the products of each diagonal with the rows that it meets.
    op: TridiagonalMatMul
    let:
      m: Shape(rhs)[-2]
      x: stacked(rhs, m, Shape(rhs)[-1])
      upper: Pad(rows_from(diagonal(superdiag), 0) * rows_from(x, 1), list(list(0, 0), list(0, 1), list(0, 0)))
      lower: Pad(rows_from(diagonal(subdiag), 1) * rows_from(x, 0), list(list(0, 0), list(1, 0), list(0, 0)))
    outputs: Reshape(diagonal(maindiag) * x + lower + upper, Shape(rhs))

  - id: euclidean-norm
    doc: Takes the root of a sum of squares.
    op: EuclideanNorm
    let:
      squares: "Sum{keep_dims: keep_dims}(input * choose(complex(), Conj(input), input), reduction_indices)"
    outputs: choose(complex() || T == float || T == half, Sqrt(squares), cast(Sqrt(cast(squares, double)), T))

  - id: no-general-eigenvalues
    op: Eig
    refuse: Older releases find the eigenvalues of self-adjoint matrices only.

  - id: no-matrix-square-root
    op: MatrixSquareRoot
    refuse: It needs a Schur decomposition, which no older op computes.
