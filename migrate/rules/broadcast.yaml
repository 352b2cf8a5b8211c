# Ops that broadcast, for releases in which they did not.
format: 1

define:
  join(a, b): ConcatV2(list(a, b), 0)
  with_batch(x, batch): BroadcastTo(x, join(batch, Shape(x)[-2:]))

rules:
  - id: broadcast-to
    doc: Adds leading axes and tiles.
    op: BroadcastTo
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
    doc: Broadcasts all three inputs for Select, which would read a vector condition along the first axis.
    op: SelectV2
    let:
      shape: BroadcastArgs(BroadcastArgs(Shape(t), Shape(e)), Shape(condition))
    become: Select(BroadcastTo(condition, shape), BroadcastTo(t, shape), BroadcastTo(e, shape))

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

  - id: einsum
    doc: Expands into transposes, sums and one BatchMatMul.
    op: Einsum
    outputs: einsum(equation, inputs)
