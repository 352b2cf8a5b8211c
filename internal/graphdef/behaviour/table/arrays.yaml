define:
  is_empty(t): any(i, len(dims(t)), dim(t, i) == 0)
  holds(t, n): is_constant(t) && rank(t) == 1 && any(i, len(value(t)), value(t)[i] == n)
  holds_negative(t): is_constant(t) && may_hold("negative", t)

behaviours:
  - id: gather-all-batch
    ops: [GatherV2, ResourceGather]
    when: batch_dims > 0 && rank(indices) <= batch_dims
    before: Needs indices with an axis beyond batch_dims.
    after: Takes one index for each batch too.
    changed_in: "2.2"
    fails: before
    inputs: Indices whose rank is batch_dims.
    certain: rank(indices) >= 0
    witness: gather-all-batch

  - id: gather-negative-batch
    ops: [GatherV2]
    when: batch_dims < 0
    before: Misreads a negative batch_dims as it infers shapes, and can reject the graph.
    after: Counts it from the end of the indices.
    changed_in: "2.4"
    fails: before
    inputs: Any inputs whose shapes the graph states.
    witness: gather-negative-batch

  - id: gather-nd-policy
    ops: [GatherNd]
    when: bad_indices_policy == "IGNORE"
    before: Has the attr bad_indices_policy, and rejects a bad index all the same.
    after: Gives zeros for it.
    changed_in: "2.18"
    fails: before
    inputs: An index out of range.
    witness: gather-nd-policy

  - id: index-depth
    ops: [GatherNd, ScatterNd]
    when: dim(indices, -1) > 5
    before: Takes indices into up to 5 axes.
    after: Takes up to 7.
    changed_in: "1.5"
    fails: before
    witness: index-depth

  - id: slice-rank
    ops: [Slice, StridedSlice]
    when: rank(input) > 7
    before: Takes up to rank 7, unless it cuts only the first axis.
    after: Takes rank 8 too.
    changed_in: "2.1"
    fails: before
    inputs: Rank 8.
    witness: slice-rank

  - id: where-rank
    ops: [Where]
    when: rank(input) > 5
    before: Takes up to rank 5.
    after: Takes more.
    changed_in: "1.15"
    fails: before
    witness: where-rank

  - id: broadcast-rank
    ops: [BroadcastTo]
    when: dim(shape, 0) > 5 || dim(shape, 0) < 0
    before: Gives up to rank 5.
    after: Gives any rank whose axes merge into 5.
    changed_in: "1.14"
    fails: before
    inputs: A shape of more than 5 axes.
    certain: dim(shape, 0) > 5
    witness: broadcast-rank

  - id: select-rank
    ops: [SelectV2]
    when: rank(condition) > 5 || rank(t) > 5 || rank(e) > 5
    before: Broadcasts up to rank 5.
    after: Broadcasts more.
    changed_in: "1.15"
    fails: before
    inputs: Inputs of different shapes above rank 5.
    witness: select-rank

  - id: tile-narrow
    ops: [Tile]
    when: one_of(T, int8, bfloat16)
    before: Does not take int8 or bfloat16, though its kernel is listed for any dtype.
    after: Takes them.
    changed_in: "1.14"
    fails: before
    witness: tile-narrow

  - id: tile-unsigned
    ops: [Tile]
    when: one_of(T, uint32, uint64)
    before: Does not take uint32 or uint64, though its kernel is listed for any dtype.
    after: Takes them.
    changed_in: "2.3"
    fails: before
    witness: tile-unsigned

  - id: tile-uint16
    ops: [Tile]
    when: T == uint16
    before: Does not take uint16, though its kernel is listed for any dtype.
    fails: before
    witness: tile-uint16

  - id: pad-int64
    ops: [Pad, PadV2]
    when: Tpaddings == int64
    before: Can crash on paddings of dtype int64.
    after: Takes them.
    changed_in: "2.4"
    fails: before
    inputs: Any input.
    witness: pad-int64

  - id: transpose-negative
    ops: [Transpose, ConjugateTranspose]
    when: holds_negative(perm)
    before: Rejects a negative axis, or crashes on it.
    after: Counts it from the end.
    changed_in: "2.20"
    fails: before
    witness: transpose-negative

  - id: conjugate-vector
    ops: [ConjugateTranspose]
    when: is_complex(T) && one_of(dim(perm, 0), 0, 1)
    before: Crashes below rank 2.
    after: Conjugates.
    changed_in: "2.1"
    fails: before
    witness: conjugate-vector

  - id: reverse-empty
    ops: [ReverseV2]
    when: one_of(rank(tensor), 3, -1) && dim(tensor, 0) <= 0 && (!is_constant(axis) || holds(axis, 1) || holds(axis, -2))
    before: Crashes on an empty batch of rank 3, if it reverses the second axis.
    after: Gives it back.
    since: "1.0"
    changed_in: "2.4"
    fails: before
    inputs: An empty batch.
    witness: reverse-empty

  - id: reshape-empty
    ops: [Reshape]
    when: holds(shape, -1) && holds(shape, 0)
    before: Cannot work out a size of -1 beside a size of 0.
    after: Works it out from the sizes that are not 0.
    changed_in: "1.14"
    fails: before
    witness: reshape-empty

  - id: split-empty-rest
    ops: [SplitV]
    when: holds(size_splits, -1)
    before: Rejects a size of -1 that comes to 0.
    after: Gives an empty part.
    since: "1.2"
    changed_in: "1.11"
    fails: before
    inputs: Sizes that leave nothing for the -1.
    witness: split-empty-rest

  - id: sparse-split-negative
    ops: [SparseSplit]
    when: holds_negative(split_dim)
    before: Rejects a negative axis.
    after: Counts it from the end.
    changed_in: "2.4"
    fails: before
    witness: sparse-split-negative

  - id: loose-scalars
    ops: [Reshape, Fill, Range]
    when: >-
      op == "Reshape" && rank(shape) < 1 || op == "Fill" && (rank(input(0)) < 1 || rank(value) != 0) ||
      op == "Range" && (rank(start) != 0 || rank(limit) != 0 || rank(delta) != 0)
    before: Tells a scalar from a vector of one element.
    after: Takes either for the other.
    changed_in: "2.2"
    fails: before
    inputs: A scalar for a shape, or a vector of one element for a scalar.
    witness: loose-scalars

  - id: format-map-rank
    ops: [DataFormatDimMap]
    when: contains(src_format, "D")
    before: Fails or gives other axes for a format of 5 letters.
    after: Maps it.
    changed_in: "2.4"
    fails: before
    witness: format-map-rank

  - id: format-permute-pair
    ops: [DataFormatVecPermute]
    when: dim(x, 0) == 2
    before: Needs all four axes.
    after: Also takes the height and width alone.
    changed_in: "2.3"
    fails: before
    witness: format-permute-pair

  - id: roll-negative
    ops: [Roll]
    when: may_hold("negative", axis) || may_hold("negative", shift)
    before: Ignores a negative axis, and can crash on a negative shift.
    after: Counts them from the end.
    changed_in: "1.9"
    fails: before
    inputs: A negative axis or shift.
    witness: roll-negative

  - id: sparse-slice-beyond
    ops: [SparseSlice]
    before: Crashes on a slice that starts past the end.
    after: Gives an empty one.
    changed_in: "2.3"
    fails: before
    inputs: A start beyond the shape.
    witness: sparse-slice-beyond

  - id: scatter-strings
    ops: [TensorScatterUpdate]
    when: T == string
    before: Does not take strings, though it lists a kernel for them.
    after: Takes them.
    changed_in: "1.15"
    fails: before
    witness: scatter-strings

  - id: slice-update-broadcast
    ops: [TensorStridedSliceUpdate]
    before: Needs a value of the shape of the slice.
    after: Broadcasts the value.
    changed_in: "2.10"
    fails: before
    inputs: A value of another shape than the slice.
    witness: slice-update-broadcast

  - id: unravel-nothing
    ops: [UnravelIndex]
    when: is_empty(indices)
    before: Gives no coordinates for no indices.
    after: Rejects that.
    changed_in: "2.17"
    fails: after
    witness: unravel-nothing

  - id: one-hot-bytes
    ops: [OneHot]
    when: TI == uint8 && axis != -1
    before: Crashes on uint8 indices with 256 or more elements after the new axis.
    after: Takes them.
    changed_in: "1.14"
    fails: before
    inputs: Indices with 256 or more elements after the new axis.
    witness: one-hot-bytes
