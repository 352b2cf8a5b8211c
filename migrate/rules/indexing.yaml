# Gathering, and ops whose index arguments gained dtypes.
format: 1

define:
  count(sizes): Prod(sizes, 0)

rules:
  - id: gather-first-axis
    doc: Uses Gather for axis 0.
    op: GatherV2
    when: batch_dims == 0 && is_constant(axis) && value(axis) == 0
    become: Gather(params, indices)

  - id: gather-any-axis
    doc: Moves the batch axes and the gathered axis to the front for Gather. Releases before 2.4 need this too for some batch_dims.
    op: GatherV2
    trigger: rejected || differs("gather-all-batch") || differs("gather-negative-batch")
    let:
      batch: choose(batch_dims < 0, Rank(indices) + batch_dims, batch_dims)
      at: cast(Reshape(axis, list()), int32) % Rank(params)
      p: Shape(params)
      i: Shape(indices)
      batches: count(p[:batch])
      outer: count(p[batch:at])
      inner: count(p[at+1:])
      rows: Reshape(Transpose(Reshape(params, list(batches, outer, p[at], inner)), list(0, 2, 1, 3)), list(batches * p[at], outer, inner))
      starts: cast(ExpandDims(Range(0, batches, 1) * p[at], 1), Tindices)
      picked: Gather(rows, Reshape(indices, list(batches, count(i[batch:]))) + starts)
    outputs: Reshape(Transpose(picked, list(0, 2, 1, 3)), ConcatV2(list(p[:at], i[batch:], p[at+1:]), 0))

  - id: resource-gather-batch
    doc: Reads the variable for GatherV2.
    op: ResourceGather
    trigger: batch_dims > 0 && rejected || differs("gather-all-batch")
    outputs: "GatherV2{batch_dims: batch_dims}(ReadVariableOp{dtype: dtype}(resource), indices, batch_dims)"

  - id: fill-index-type
    doc: Casts the shape to int32.
    op: Fill
    when: index_type != int32
    become: Fill(cast(dims, int32), value)

  - id: band-part-index-type
    doc: Casts the bounds to int64.
    op: MatrixBandPart
    when: Tindex != int64
    become: MatrixBandPart(input, cast(num_lower, int64), cast(num_upper, int64))

  - id: top-k-index-type
    doc: Casts k and the indices.
    op: TopKV2
    when: Tk != int32 || index_type != int32
    let:
      top: "Self{index_type: int32}(input, cast(k, int32))"
    outputs:
      - top.values
      - cast(top.indices, index_type)

  - id: arg-extreme-output-type
    doc: Casts the result from int64.
    op: [ArgMax, ArgMin]
    when: output_type != int64
    outputs: "cast(Self{output_type: int64}(input, dimension), output_type)"

  - id: where-any-dtype
    doc: Compares with zero first.
    op: Where
    when: T != bool
    become: Where(input(0) != 0)

  - id: bad-indices-policy
    doc: Drops a policy that names the default behaviour.
    op: GatherNd
    when: bad_indices_policy == "DEFAULT"
    become: 'Self{bad_indices_policy: ""}(params, indices)'

  - id: segment-ids-type
    doc: Casts the segment ids to int32.
    op: [SparseSegmentMean, SparseSegmentSqrtN, SparseSegmentSum]
    when: Tsegmentids != int32
    become: Self(data, indices, cast(segment_ids, int32))

  - id: tensor-scatter-add
    doc: Scatters into zeros, and adds or subtracts that.
    op: [TensorScatterAdd, TensorScatterSub]
    let:
      change: ScatterNd(indices, updates, cast(Shape(tensor), Tindices))
    outputs: choose(op == "TensorScatterAdd", tensor + change, tensor - change)
