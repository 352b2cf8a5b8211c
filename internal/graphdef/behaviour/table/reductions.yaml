define:
  may_be_long(t, most): rank(t) < 0 || any(i, rank(t), dim(t, i) < 0) || fold(size, i, rank(t), 1, size * dim(t, i)) > most
  may_be_one(t): '!is_constant(t) || value(t) == 1'
  repeats(axes, rank): any(i, len(axes), any(j, i, axes[i] == axes[j] || rank > 0 && (axes[i] - axes[j]) % rank == 0))

behaviours:
  - id: integer-mean
    ops: [Mean]
    when: one_of(T, int8, uint8, int16, uint16, int32)
    before: Adds up in the dtype itself, which can overflow.
    after: Adds up in 64 bits.
    changed_in: "2.2"
    inputs: Numbers whose sum or count the dtype cannot hold.
    witness: integer-mean

  - id: half-sum
    ops: [Sum, Mean, L2Loss]
    when: T == half && may_be_long(input(0), 256)
    before: Adds one number after another, so that a sum stops growing at 2,048 times their size.
    after: Adds the last axis in pairs.
    changed_in: "1.13"
    inputs: Hundreds of numbers in one sum.
    witness: half-sum

  - id: bfloat16-sum
    ops: [Sum, Mean]
    when: T == bfloat16 && may_be_long(input, 8)
    before: Adds up in bfloat16, so that a sum stops growing at 256 times the size of its numbers.
    after: Adds up in float.
    changed_in: "2.3"
    inputs: Dozens of numbers in one sum.
    witness: bfloat16-sum

  - id: max-nan
    ops: [Max, Min]
    when: is_float(T) && may_hold("nan", input)
    before: Skips a NaN.
    after: Gives NaN.
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: max-nan

  - id: pooled-max-nan
    ops: [SegmentMax, SegmentMin, MaxPool3D]
    when: is_float(T) && may_hold("nan", input(0))
    before: Skips a NaN.
    after: Can give NaN.
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: pooled-max-nan

  - id: sparse-max-nan
    ops: [SparseReduceMax, SparseReduceMaxSparse]
    when: is_float(T) && may_hold("nan", input_values)
    before: Skips a NaN.
    after: Can give NaN.
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: sparse-max-nan

  - id: segment-max-nan
    ops: [SegmentMax, SegmentMin, SegmentMaxV2, SegmentMinV2, UnsortedSegmentMax, UnsortedSegmentMin]
    when: is_float(T) && may_hold("nan", data)
    before: Skips a NaN in some places of a segment.
    after: Gives NaN for every segment that has one.
    changed_in: "2.22"
    inputs: A NaN.
    non_finite: true
    witness: segment-max-nan

  - id: segment-max-half
    ops: [UnsortedSegmentMax]
    when: T == half
    before: Starts each maximum of halves at 0.
    after: Starts it at the lowest half.
    changed_in: "1.4"
    inputs: A segment that is empty or all negative.
    witness: segment-max-half

  - id: negative-segment
    ops: [UnsortedSegmentSum, UnsortedSegmentMax]
    when: may_hold("negative", segment_ids)
    before: Rejects a negative segment.
    after: Leaves its rows out.
    changed_in: "1.5"
    fails: before
    inputs: A negative segment id.
    witness: negative-segment

  - id: repeated-axes
    ops: [Sum, Mean, Prod, Max, Min, All, Any, EuclideanNorm]
    when: is_constant(reduction_indices) && rank(reduction_indices) == 1 && repeats(value(reduction_indices), rank(input))
    before: Ignores an axis that is given again.
    after: Rejects it.
    changed_in: "2.4"
    fails: after
    witness: repeated-axes

  - id: int64-axes
    ops: [Sum, Mean, Prod, Max, Min, All, Any]
    when: Tidx == int64
    before: Crashes on axes of dtype int64.
    after: Takes them.
    changed_in: "1.5"
    fails: before
    witness: int64-axes

  - id: norm-of-one
    ops: [EuclideanNorm]
    when: rank(input) < 1 || dim(reduction_indices, 0) == 0 || any(i, rank(input), one_of(dim(input, i), 1, -1))
    before: Gives the input itself, with its sign, where there is nothing to add up.
    after: Gives its magnitude.
    changed_in: "2.1"
    inputs: Axes of size 1, or no axes.
    witness: norm-of-one

  - id: logsumexp-start
    ops: [CumulativeLogsumexp]
    when: exclusive || may_hold("inf", x)
    before: Starts from the lowest finite number.
    after: Starts from minus infinity.
    changed_in: "2.3"
    inputs: Any input if it is exclusive, and else a leading minus infinity.
    witness: logsumexp-start

  - id: logsumexp-infinity
    ops: [CumulativeLogsumexp]
    when: may_hold("inf", x)
    before: Gives NaN from the second infinity on.
    after: Gives infinity.
    changed_in: "2.22"
    inputs: Two infinities along the axis.
    non_finite: true
    witness: logsumexp-infinity

  - id: arg-max-rank
    ops: [ArgMax, ArgMin]
    when: rank(input) > 5
    before: Takes up to rank 5.
    after: Takes up to rank 7.
    changed_in: "2.1"
    fails: before
    witness: arg-max-rank

  - id: top-k-nan
    ops: [TopKV2]
    when: is_float(T) && may_hold("nan", input) && may_be_one(k)
    before: Gives minus infinity and an index that is not set, if k is 1 and a row is all NaN.
    after: Gives NaN and index 0.
    since: "1.3"
    changed_in: "1.15"
    inputs: A row that is all NaN.
    non_finite: true
    witness: top-k-nan

  - id: top-k-nan-first
    ops: [TopKV2]
    when: is_float(T) && may_hold("nan", input) && may_be_one(k)
    before: Skips a NaN if k is 1.
    after: Can give the NaN, or miss the numbers before it.
    since: "1.3"
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: top-k-nan-first

  - id: top-k-order
    ops: [TopKV2]
    when: '!sorted'
    before: Leaves an unsorted result in the order of its heap.
    after: Builds that heap in another way.
    changed_in: "1.15"
    inputs: The order of the k results, and not which they are.
    witness: top-k-order

  - id: top-k-order-of-ties
    ops: [TopKV2]
    when: '!sorted'
    before: Leaves equal numbers of an unsorted result in one order.
    after: Leaves them in another.
    changed_in: "2.9"
    inputs: Equal numbers among the k largest.
    witness: top-k-order-of-ties

  - id: in-top-k-range
    ops: [InTopK, InTopKV2]
    before: Rejects a target that is no class.
    after: Gives false.
    changed_in: "1.14"
    fails: before
    inputs: A target outside the classes.
    witness: in-top-k-range

  - id: histogram-overflow
    ops: [HistogramFixedWidth]
    when: '!is_constant(values) || !is_constant(value_range)'
    before: Crashes where the width of the range, or the distance of a number from it, overflows.
    after: Counts the number in the last bin.
    changed_in: "2.11"
    fails: before
    inputs: Numbers near the limits of the dtype.
    witness: histogram-overflow

  - id: count-nothing
    ops: [DenseCountSparseOutput, SparseCountSparseOutput, RaggedCountSparseOutput]
    when: maxlength == 0
    before: Reads a maxlength of 0 as no limit.
    after: Counts nothing.
    changed_in: "2.10"
    witness: count-nothing

  - id: bincount-scalar
    ops: [DenseBincount]
    when: rank(input) == 0
    before: Gives no result for a scalar.
    after: Counts it.
    changed_in: "2.17"
    fails: before
    witness: bincount-scalar

  - id: sparse-bincount-range
    ops: [SparseBincount]
    when: dim(dense_shape, 0) != 1
    before: Rejects a value beyond the last bin in a matrix.
    after: Leaves it out.
    since: "2.4"
    changed_in: "2.14"
    fails: before
    inputs: A value of size or more.
    witness: sparse-bincount-range

  - id: count-large-values
    ops: [DenseCountSparseOutput, SparseCountSparseOutput, RaggedCountSparseOutput]
    when: T == int64 && (maxlength <= 0 || maxlength > 2147483647)
    before: Keeps only 32 bits of each value.
    after: Keeps all 64.
    changed_in: "2.10"
    fails: before
    inputs: A value of 2^31 or more.
    witness: count-large-values
