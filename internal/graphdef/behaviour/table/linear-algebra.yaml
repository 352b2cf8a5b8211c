define:
  is_empty(t): any(i, len(dims(t)), dim(t, i) == 0)
  same_batch(a, b): rank(a) >= 2 && rank(a) == rank(b) && all(i, rank(a) - 2, dim(a, i) >= 0 && dim(a, i) == dim(b, i))

behaviours:
  - id: einsum-empty
    ops: [Einsum]
    when: any(i, len(inputs), may_be_empty(inputs[i]))
    before: Can crash on an empty input.
    after: Gives zeros, or an empty result.
    changed_in: "2.1"
    fails: before
    inputs: An empty input.
    witness: einsum-empty

  - id: svd-empty
    ops: [Svd]
    when: dim(input, -1) <= 0 || dim(input, -2) <= 0
    before: Crashes on a matrix with no rows or no columns.
    after: Gives no singular values.
    changed_in: "2.3"
    fails: before
    inputs: An empty matrix.
    certain: dim(input, -1) == 0 || dim(input, -2) == 0
    witness: svd-empty

  - id: triangular-solve-broadcast
    ops: [MatrixTriangularSolve]
    when: '!same_batch(matrix, rhs)'
    before: Needs the same batch axes on both sides.
    after: Broadcasts them.
    changed_in: "2.2"
    fails: before
    inputs: Batch axes that differ.
    witness: triangular-solve-broadcast

  - id: triangular-solve-singular
    ops: [MatrixTriangularSolve]
    when: may_hold("zero", matrix) && op_of(matrix) != "Cholesky"
    before: Rejects a zero on the diagonal.
    after: Gives infinities or NaN.
    changed_in: "2.9"
    fails: before
    inputs: A singular matrix.
    witness: triangular-solve-singular

  - id: tridiagonal-solve-singular
    ops: [TridiagonalSolve]
    before: Rejects a matrix that it cannot solve.
    after: Gives NaN.
    changed_in: "2.6"
    fails: before
    inputs: A singular matrix, or without pivoting one that needs it.
    witness: tridiagonal-solve-singular

  - id: cholesky-indefinite
    ops: [Cholesky]
    before: Rejects a matrix that is not positive definite.
    after: Gives NaN.
    changed_in: "2.7"
    fails: before
    inputs: A matrix that is not positive definite.
    witness: cholesky-indefinite

  - id: determinant-nan
    ops: [MatrixDeterminant, LogMatrixDeterminant]
    when: may_hold("nan", input)
    before: Gives a determinant of 0 for a matrix with a NaN.
    after: Gives NaN.
    changed_in: "2.17"
    inputs: A NaN.
    non_finite: true
    witness: determinant-nan

  - id: determinant-infinity
    ops: [MatrixDeterminant, LogMatrixDeterminant]
    when: may_hold("inf", input)
    before: Gives a determinant of 0 or NaN for a matrix with an infinity.
    after: Gives an infinity or NaN.
    changed_in: "2.17"
    inputs: An infinity.
    non_finite: true
    witness: determinant-infinity

  - id: qr-singular
    ops: [Qr]
    before: Takes the spare columns of q from rounding noise.
    after: Treats that noise as 0, and gives other spare columns.
    changed_in: "2.22"
    inputs: A matrix whose columns depend on each other.
    witness: qr-singular

  - id: eigenvalue-order
    ops: [Eig]
    before: Orders the eigenvalues by magnitude.
    after: Leaves those of a real matrix in the order in which it finds them.
    changed_in: "2.10"
    inputs: Most real matrices, and also the scale of the vectors.
    witness: eigenvalue-order

  - id: eigenvalue-search
    ops: [Eig]
    before: Can find the eigenvalues of a real matrix in another order.
    after: Finds them in the usual one.
    since: "2.17"
    changed_in: "2.21"
    inputs: A singular matrix, among others.
    witness: eigenvalue-search
