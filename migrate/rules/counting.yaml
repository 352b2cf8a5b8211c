# Ops that count values, as the encoding layers of Keras use them.
format: 1

define:
  # An empty tensor of weights stands for ones.
  weights_of(values, binary): >-
    choose(binary, Fill(list(Size(values)), cast(1, dtype(weights))),
      join(flat(weights), Fill(list(Size(values)), cast(1, dtype(weights))))[:Size(values)])
  capped(sums, binary): choose(binary, cast(sums > 0, dtype(weights)), sums)
  # Values past the last bin go to a spare one. Negative ones go beyond that, and fail as they did.
  bin_ids(values, rows, spare): >-
    either(values < 0, spare + 1, either(values < size, rows * int(size) + int(Minimum(values, size)), spare))
  bins(values, rows, outer, binary): >-
    Reshape(
      capped(UnsortedSegmentSum(weights_of(values, binary), bin_ids(values, rows, count(outer) * int(size)), count(outer) * int(size) + 1)[:-1], binary),
      join(outer, list(int(size))))
  # The row of each element of a matrix, or zeros for a vector.
  dense_rows(x): upto(Size(x)) / Maximum(count(Shape(x)[-1:]), 1)
  # The same for a sparse tensor, and its number of rows as a list of one or none.
  sparse_rows(): first_column(indices) * int(Size(dense_shape) > 1)
  sparse_outer(): int(dense_shape)[:Minimum(Size(dense_shape) - 1, 1)]

rules:
  - id: dense-bincount
    doc: Sums the weights into one segment for each row and bin.
    op: DenseBincount
    trigger: rejected || differs("bincount-scalar")
    outputs: bins(flat(input), dense_rows(input), Shape(input)[:-1], binary_output)

  - id: ragged-bincount
    doc: Does the same for a ragged tensor.
    op: RaggedBincount
    outputs: bins(flat(values), rows_of(int(splits)), list(Size(splits) - 1), binary_output)

  - id: sparse-bincount
    doc: Does the same for a sparse tensor.
    op: SparseBincount
    trigger: rejected || differs("sparse-bincount-range")
    let:
      # In a matrix, the kernel skips negative values.
      counted: Select(values < 0 && Size(dense_shape) > 1, Fill(Shape(values), size), values)
    outputs: bins(counted, sparse_rows(), sparse_outer(), binary_output)

  - id: count-without-limit
    doc: Writes -1 for a maxlength of 0, which meant no limit before 2.10.
    trigger: differs("count-nothing") || maxlength == 0 && (rejected || differs("count-large-values"))
    when: source_before("count-nothing")
    rename:
      DenseCountSparseOutput: DenseCountSparseOutput
      RaggedCountSparseOutput: RaggedCountSparseOutput
      SparseCountSparseOutput: SparseCountSparseOutput
    attrs:
      maxlength: -1

  - id: count-sparse-output
    doc: Sums the weights of each distinct row and value, and sorts those.
    op: [DenseCountSparseOutput, RaggedCountSparseOutput, SparseCountSparseOutput]
    trigger: rejected || differs("count-nothing") || differs("count-large-values")
    when: maxlength != 0 || !source_before("count-nothing")
    let:
      dense: op == "DenseCountSparseOutput"
      ragged: op == "RaggedCountSparseOutput"
      rows: choose(dense, dense_rows(values), choose(ragged, rows_of(int(splits)), sparse_rows()))
      outer: cast(choose(dense, Shape(values)[:-1], choose(ragged, Shape(splits) - 1, sparse_outer())), int64)
      every: cast(flat(values), int64)
      kept: choose(maxlength < 0, upto(Size(every)), flat(Where(every < maxlength)))
      # A key holds the place of a value among the others, since the value itself can take all 64 bits.
      seen: Unique(Gather(every, kept))
      by_size: ascending(seen.y)
      width: cast(Maximum(Size(by_size), 1), int64)
      distinct: Unique(cast(Gather(rows, kept), int64) * width + cast(Gather(InvertPermutation(by_size), seen.idx), int64))
      order: ascending(distinct.y)
      keys: column(Gather(distinct.y, order))
    outputs:
      - Slice(ConcatV2(list(keys / width, Gather(Gather(seen.y, by_size), keys % width)), 1), list(0, 1 - Size(outer)), list(-1, -1))
      - Gather(capped(UnsortedSegmentSum(Gather(weights_of(values, binary_output), kept), distinct.idx, Size(distinct.y)), binary_output), order)
      - join(outer, list(choose(maxlength < 0, Maximum(largest(seen.y) + 1, minlength), maxlength)))

  - id: boosted-trees-bucketize
    doc: Searches the boundaries with LowerBound. The last bucket has no upper end.
    op: BoostedTreesBucketize
    become: >-
      IdentityN(each(i, num_features, Minimum(
        flat(LowerBound(Reshape(join(flat(bucket_boundaries[i]), list(Exp(1000.0))), list(1, -1)), Reshape(float_values[i], list(1, -1)))),
        Maximum(Size(bucket_boundaries[i]) - 1, 0))))

  - id: search-sorted
    doc: Counts the sorted elements that come before each value.
    op: [LowerBound, UpperBound]
    let:
      sorted: ExpandDims(sorted_inputs, 1)
      sought: ExpandDims(values, 2)
    outputs: Sum(choose(op == "LowerBound", cast(sorted < sought, out_type), 1 - cast(sought < sorted, out_type)), 2)
