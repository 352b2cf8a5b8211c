# Scatters and segment reductions.
format: 1

define:
  # A scatter sees its tensor as a matrix, with a row for each place that an index can name.
  indexed_shape(): Shape(tensor)[:Shape(indices)[-1]]
  places(): count(indexed_shape())
  # GatherNd fails on an index that is out of range, as the scatter did.
  place_ids(): flat(GatherNd(Reshape(upto(places()), indexed_shape()), choose(Tindices == int64, indices, int(indices))))
  as_rows(x, n): Reshape(x, list(n, count(Shape(tensor)[Shape(indices)[-1]:])))
  # Of two updates to one place, the later wins.
  overwritten(old, ids, new): Gather(join(old, new), UnsortedSegmentMax(upto(Shape(old)[0] + Size(ids)), join(upto(Shape(old)[0]), ids), Shape(old)[0]))
  reports_bad_indices(): bad_indices_policy == "" || bad_indices_policy == "DEFAULT" || bad_indices_policy == "ERROR"
  sliced(x): >-
    StridedSlice{begin_mask: begin_mask, end_mask: end_mask, ellipsis_mask: ellipsis_mask, new_axis_mask: new_axis_mask,
      shrink_axis_mask: shrink_axis_mask}(x, begin, end, strides)
  by_row(vector, x): Reshape(vector, join(Shape(vector), Fill(list(Rank(x) - 1), 1)))
  # What each index receives of the gradient of a sparse segment reduction.
  shares(): >-
    choose(op == "SparseSegmentSumGrad" || op == "SparseSegmentSumGradV2", Gather(grad, segment_ids),
      Gather(grad, segment_ids) / by_row(cast(choose(op == "SparseSegmentMeanGradV2", segment_sizes(), Sqrt(segment_sizes())), T), grad))
  segment_sizes(): cast(Gather(tally(segment_ids, Shape(grad)[0]), segment_ids), double)

rules:
  - id: tensor-scatter-update
    doc: Gathers each slice from the tensor, or from its last update.
    op: TensorScatterUpdate
    trigger: rejected || differs("scatter-strings")
    require:
      - that: reports_bad_indices()
        else: it ignores indices that are out of range
    outputs: Reshape(overwritten(as_rows(tensor, places()), place_ids(), as_rows(updates, Size(place_ids()))), Shape(tensor))
    drop: bad_indices_policy

  - id: tensor-scatter-extreme
    doc: Reduces the updates that beat the tensor's own value, and leaves that where none does.
    op: [TensorScatterMax, TensorScatterMin]
    require:
      - that: reports_bad_indices()
        else: it ignores indices that are out of range
    let:
      ids: place_ids()
      old: as_rows(tensor, places())
      new: as_rows(updates, Size(ids))
      beats: choose(op == "TensorScatterMax", new > Gather(old, ids), new < Gather(old, ids))
      rivals: Select(beats, new, Gather(old, ids))
      best: choose(op == "TensorScatterMax", UnsortedSegmentMax(rivals, ids, places()), UnsortedSegmentMin(rivals, ids, places()))
    outputs: Reshape(Select(UnsortedSegmentSum(int(beats), ids, places()) > 0, best, old), Shape(tensor))
    drop: bad_indices_policy

  - id: slice-update-broadcast
    doc: Broadcasts the value to the shape of the slice.
    op: TensorStridedSliceUpdate
    trigger: differs("slice-update-broadcast") && !rejected
    become: Self(input, begin, end, strides, BroadcastTo(value, Shape(sliced(input))))

  - id: tensor-strided-slice-update
    doc: Slices the positions of the elements, and writes the value there.
    op: TensorStridedSliceUpdate
    let:
      at: sliced(Reshape(upto(Size(input)), Shape(input)))
    outputs: Reshape(overwritten(flat(input), flat(at), flat(BroadcastTo(value, Shape(at)))), Shape(input))
    drop: [begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask] # sliced reads them.

  - id: gather-nd-ignoring
    doc: Gives zeros for the indices that are out of range, by pointing them at an added slice.
    op: GatherNd
    when: bad_indices_policy == "IGNORE"
    let:
      sizes: Shape(params)[:Shape(indices)[-1]]
      slice: Shape(params)[Shape(indices)[-1]:]
      strides: "Cumprod{exclusive: true, reverse: true}(join(sizes, list(1)), 0)[:-1]"
      wide: cast(indices, int64)
      inside: All(wide >= 0 && wide < cast(sizes, int64), -1)
      rows: Reshape(params, join(list(count(sizes)), slice))
      zero: Fill(join(list(1), slice), choose(Tparams == string, "", choose(Tparams == bool, false, cast(0, Tparams))))
    outputs: Gather(join(rows, zero), either(inside, Sum(int(indices) * strides, -1), count(sizes)))
    drop: bad_indices_policy

  - id: resource-gather-nd
    doc: Reads the variable for GatherNd.
    op: ResourceGatherNd
    outputs: "GatherNd(ReadVariableOp{dtype: dtype}(resource), indices)"

  - id: sparse-segment-sum-grad
    doc: Gathers the gradient by segment, and sums it by index.
    op: SparseSegmentSumGrad
    outputs: UnsortedSegmentSum(shares(), indices, output_dim0)

  - id: sparse-segment-grad-v2
    doc: Does the same over the distinct indices, and sorts them.
    op: [SparseSegmentMeanGradV2, SparseSegmentSqrtNGradV2, SparseSegmentSumGradV2]
    let:
      distinct: Unique(indices)
      order: ascending(distinct.y)
    outputs:
      - Gather(UnsortedSegmentSum(shares(), distinct.idx, Size(distinct.y)), order)
      - Gather(distinct.y, order)
