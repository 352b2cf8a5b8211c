# Ragged tensors, in terms of gathers and sums.
format: 1

define:
  # For RaggedTensorToTensor, whose level 1 is the first ragged axis.
  by_row_ids(): row_partition_types[0] == "FIRST_DIM_SIZE"
  partition(level): int(row_partition_tensors[choose(by_row_ids(), level, level - 1)])
  row_count(level): >-
    choose(level == 1, choose(by_row_ids(), partition(0), Size(partition(1)) - 1), Sum(row_lengths(level - 1), 0))
  row_lengths(level): >-
    choose(row_partition_types[choose(by_row_ids(), level, level - 1)] == "ROW_SPLITS",
      lengths_of(partition(level)), tally(partition(level), row_count(level)))
  size_at(level, natural): either(wanted[level] < 0, natural, wanted[level])
  # For each place in the result down to a level, the row or value that belongs
  # there. One past the last stands for padding.
  places(level): >-
    choose(level == 0, Minimum(upto(size_at(0, row_count(1))), row_count(1)),
      spread(ExpandDims(places(level - 1), -1), row_lengths(level), upto(size_at(level, largest(row_lengths(level))))))
  spread(rows, lengths, at): >-
    either(at < Gather(join(lengths, list(0)), rows), Gather(splits_of(lengths), rows) + at, Sum(lengths, 0))

  # The elements of some rows, one row after the other.
  elements(splits, rows): runs(Gather(splits, rows), splits_of(Gather(lengths_of(splits), rows)))
  runs(starts, splits): upto(splits[-1]) + Gather(starts - splits[:-1], rows_of(splits))
  picked(level): choose(level == 0, int(flat(indices)), elements(int(params_nested_splits[level - 1]), picked(level - 1)))

  # For RaggedTensorToSparse: the row at a level in which each value lies.
  ancestors(level): >-
    choose(level == RAGGED_RANK, upto(Shape(rt_dense_values)[0]), Gather(rows_of(int(rt_nested_splits[level])), ancestors(level + 1)))
  coordinate(level): >-
    choose(level == 0, ancestors(0), ancestors(level) - Gather(int(rt_nested_splits[level - 1]), ancestors(level - 1)))

rules:
  - id: ragged-to-dense
    doc: Gathers from the values, with the default value as one more.
    op: RaggedTensorToTensor
    require:
      - that: levels > 0 && (by_row_ids() || row_partition_types[0] == "ROW_SPLITS")
        else: its row partitions are of no known form
    let:
      levels: len(row_partition_types) - choose(by_row_ids(), 1, 0)
      # A scalar -1 stands for any shape.
      wanted: join(int(flat(shape)), each(i, levels + 1, -1))
      padding: BroadcastTo(default_value, join(list(1), Shape(values)[1:]))
    outputs: Gather(join(values, padding), places(levels))

  - id: ragged-range
    doc: Counts each row's steps, and multiplies. The kernel adds them up, which rounds floats in another way, so only integers are rewritten.
    op: RaggedRange
    require:
      - that: T == int32 || T == int64
        else: the sums of its float steps would be rounded differently
    settles: lowest-by-minus-one
    let:
      zeros: flat(ZerosLike(starts + limits + deltas))
      from: zeros + starts
      step: zeros + deltas
      splits: splits_of(int(Maximum((limits - from + step - Sign(step)) / step, 0)))
      rows: rows_of(splits)
    outputs:
      - cast(splits, Tsplits)
      - Gather(from, rows) + cast(upto(splits[-1]) - Gather(splits, rows), T) * Gather(step, rows)

  - id: ragged-gather
    doc: Follows the chosen rows down through each level of splits.
    op: RaggedGather
    let:
      # How many levels come from the axes of the indices. A scalar index makes it -1.
      uniform: OUTPUT_RAGGED_RANK - PARAMS_RAGGED_RANK
    become: >-
      IdentityN(each(i, OUTPUT_RAGGED_RANK + 1, choose(i == OUTPUT_RAGGED_RANK, Gather(params_dense_values, picked(PARAMS_RAGGED_RANK)),
        cast(choose(i < uniform, upto(count(Shape(indices)[:i + 1]) + 1) * Shape(indices)[i + 1],
          splits_of(Gather(lengths_of(int(params_nested_splits[i - uniform])), picked(i - uniform)))), Tsplits))))

  - id: ragged-to-sparse
    doc: Works out the coordinates of each value from the splits.
    op: RaggedTensorToSparse
    let:
      inner: Shape(rt_dense_values)[1:]
      at: upto(Size(rt_dense_values))
      outer: "Gather(Pack{axis: 1}(each(i, RAGGED_RANK + 1, coordinate(i))), at / Maximum(count(inner), 1))"
      strides: "Cumprod{exclusive: true, reverse: true}(join(Maximum(inner, 1), list(1)), 0)[:-1]"
      widths: each(i, RAGGED_RANK, largest(lengths_of(int(rt_nested_splits[i]))))
    outputs:
      - cast(ConcatV2(list(outer, column(at) / strides % Maximum(inner, 1)), 1), int64)
      - flat(rt_dense_values)
      - cast(ConcatV2(list(Shape(rt_nested_splits[0]) - 1, widths, inner), 0), int64)

  - id: ragged-fill-empty-rows
    doc: Uses SparseFillEmptyRows on a sparse vector.
    op: RaggedFillEmptyRows
    let:
      filled: SparseFillEmptyRows(column(value_rowids), values, flat(nrows), default_value)
    outputs:
      # With no rows, the kernel gives an empty matrix.
      - Reshape(filled.output_indices, Shape(filled.output_indices)[:1 + int(nrows == 0)])
      - filled.output_values
      - filled.empty_row_indicator
      - filled.reverse_index_map

  - id: ragged-fill-empty-rows-grad
    doc: Renames to the sparse form, which does the same.
    rename:
      RaggedFillEmptyRowsGrad: SparseFillEmptyRowsGrad

  - id: ragged-row-from-variant
    doc: Decodes one row of a ragged tensor, as a loop over its rows does, as a batch of one.
    op: RaggedTensorFromVariant
    when: output_ragged_rank == 0
    require:
      - that: rank(encoded_ragged) == 0
        else: it is not known to decode a single row
    outputs: "Self{input_ragged_rank: 0, output_ragged_rank: 1}(Reshape(encoded_ragged, list(1))).output_dense_values"
