# Ops that broadcast, for releases in which they did not.
format: 1

define:
  join(a, b): ConcatV2(list(a, b), 0)
  ones_then_shape(x, other): join(Fill(list(Rank(other)), 1), Shape(x))
  # x itself if keep is 1, and an empty tensor of its rank if keep is 0.
  all_or_nothing(x, keep): Reshape(Reshape(x, list(-1))[:Size(x) * keep], Shape(x) * keep)
  with_batch(x, batch): BroadcastTo(x, join(batch, Shape(x)[-2:]))

rules:
  - id: broadcast-to
    doc: Adds leading axes and tiles. Old kernels need this too above rank 5.
    op: BroadcastTo
    trigger: rejected || differs("broadcast-rank")
    let:
      wanted: cast(shape, int32)
      have: join(Fill(list(Size(wanted) - Rank(input)), 1), Shape(input))
      multiples: Select(have == 1, wanted, Fill(Shape(have), 1))
    outputs: Reshape(Tile(Reshape(input, have), multiples), wanted)

  - id: select-same-shape
    doc: Renames to Select where the shapes are known to need no broadcast.
    op: SelectV2
    when: same_shape(t, e) && (same_shape(condition, t) || rank(condition) == 0)
    rename: Select

  - id: select-broadcast
    doc: Broadcasts all three inputs for Select, which would read a vector condition along the first axis. Release 1.14 needs this above rank 5.
    op: SelectV2
    trigger: rejected || differs("select-rank")
    let:
      shape: BroadcastArgs(BroadcastArgs(Shape(t), Shape(e)), Shape(condition))
    become: Select(BroadcastTo(condition, shape), BroadcastTo(t, shape), BroadcastTo(e, shape))

  - id: compare-with-scalar
    doc: Drops the tolerance for shapes that do not broadcast, which Python's == asks for, where they are known to.
    op: [Equal, NotEqual]
    when: '!incompatible_shape_error && (rank(x) == 0 || rank(y) == 0 || same_shape(x, y))'
    become: "Self{incompatible_shape_error: true}(x, y)"

  - id: compare-any-shapes
    doc: Otherwise tests the shapes at run time, and gives one scalar if they do not broadcast.
    op: [Equal, NotEqual]
    when: '!incompatible_shape_error'
    let:
      a: ones_then_shape(x, y)
      b: ones_then_shape(y, x)
      fits: cast(All(a == b || a == 1 || b == 1, 0), int32)
      compared: "Self{incompatible_shape_error: true}(all_or_nothing(x, fits), all_or_nothing(y, fits))"
      either: join(Reshape(compared, list(-1)), list(op == "NotEqual"))
    outputs: Reshape(either[:Size(compared) + 1 - fits], Shape(compared)[:Rank(compared) * fits])

  - id: batch-matmul-v3
    doc: Casts both operands to the result's dtype for BatchMatMulV2.
    op: BatchMatMulV3
    become: BatchMatMulV2(cast(x, Tout), cast(y, Tout))

  - id: batch-matmul-by-matrix
    doc: Folds the batch into the rows of a MatMul where the right side is one matrix, which saves copying it.
    op: BatchMatMulV2
    when: rank(y) == 2 && !adj_x && !adj_y
    let:
      leading: Shape(x)[:-1]
    outputs: Reshape(MatMul(Reshape(x, list(Prod(leading, 0), Shape(x)[-1])), y), join(leading, Shape(y)[1:]))
    drop: [adj_x, adj_y]

  - id: batch-matmul-broadcast
    doc: Broadcasts the batch axes for BatchMatMul.
    op: BatchMatMulV2
    let:
      batch: BroadcastArgs(Shape(x)[:-2], Shape(y)[:-2])
    become: BatchMatMul(with_batch(x, batch), with_batch(y, batch))

  - id: triangular-solve-broadcast
    doc: Broadcasts the batch axes, which the kernels before 2.2 do not.
    op: MatrixTriangularSolve
    trigger: differs("triangular-solve-broadcast")
    let:
      batch: BroadcastArgs(Shape(matrix)[:-2], Shape(rhs)[:-2])
    become: Self(with_batch(matrix, batch), with_batch(rhs, batch))

  - id: einsum-of-halves
    doc: Expands an equation that sums half or bfloat16 over a label of one operand, as the next rule does.
    op: Einsum
    trigger: rejected || differs("einsum-empty")
    when: is_known(T) && one_of(T, half, bfloat16) && sums_alone(equation)
    caveat: >-
      Einsum adds the numbers of one operand up one after another, so that a sum of halves stops growing at 2,048 times their size.
      Its rewrite can come closer to the true sum.
    outputs: einsum(equation, inputs)

  - id: einsum
    doc: Expands into transposes, sums and one BatchMatMul, which also take the empty inputs that crash the first kernels.
    op: Einsum
    trigger: rejected || differs("einsum-empty")
    outputs: einsum(equation, inputs)
