# Guards for ops that combine many numbers: each gives the source's result on the inputs for which the kernels differ.
format: 1

define:
  # What a maximum or minimum that skips a NaN takes it for.
  skipped(x, test): replaced(x, test, choose(contains(op, "Min"), infinity, -infinity))
  so_far(test): 'Cumsum{exclusive: exclusive, reverse: reverse}(int(test), axis)'
  # These two also take complex numbers.
  is_nan(x): x != x
  is_not_finite(x): is_nan(x - x)
  in_matrix(test): Any(test, list(-2, -1))
  # The first rows and columns of each matrix.
  corner(x, sizes): Slice(x, Fill(list(Rank(x)), 0), join(Shape(input)[:-2], sizes))

rules:
  - id: max-skips-nan
    doc: Skips a NaN, as releases up to 2.3 do unless it stands alone.
    op: [Max, Min]
    trigger: differs("max-nan")
    when: '!target_before("max-nan")'
    let:
      among_others: count(Gather(Shape(input), flat(int(reduction_indices)) % Rank(input))) != 1
    become: Self(skipped(input, IsNan(input) && among_others), reduction_indices)

  - id: segment-max-skips-nan
    doc: Does the same for each segment.
    op: [SegmentMax, SegmentMin]
    trigger: differs("pooled-max-nan")
    when: '!target_before("pooled-max-nan")'
    settles: segment-max-nan
    let:
      among_others: Gather(tally(segment_ids, largest(int(segment_ids)) + 1), segment_ids) != 1
    become: Self(Select(among_others, skipped(data, IsNan(data)), data), segment_ids)

  - id: pool-skips-nan
    doc: Skips a NaN in a window.
    op: MaxPool3D
    trigger: differs("pooled-max-nan")
    when: '!target_before("pooled-max-nan")'
    become: Self(skipped(input, IsNan(input)))

  - id: sparse-max-skips-nan
    doc: Skips a NaN among sparse values.
    op: [SparseReduceMax, SparseReduceMaxSparse]
    trigger: differs("sparse-max-nan")
    when: '!target_before("sparse-max-nan")'
    become: Self(input_indices, skipped(input_values, IsNan(input_values)), input_shape, reduction_axes)

  - id: segment-max-keeps-nan
    doc: Gives NaN for each segment that has one.
    op: [SegmentMax, SegmentMin, SegmentMaxV2, SegmentMinV2, UnsortedSegmentMax, UnsortedSegmentMin]
    trigger: differs("segment-max-nan")
    when: target_before("segment-max-nan")
    settles: pooled-max-nan
    let:
      plain: choose(one_of(op, "SegmentMax", "SegmentMin"), Self(data, segment_ids), Self(data, segment_ids, input(2)))
    outputs: replaced(plain, UnsortedSegmentSum(int(IsNan(data)), segment_ids, Shape(plain)[0]) > 0, nan)

  - id: segment-max-of-halves
    doc: Starts each maximum of halves where the source did.
    op: UnsortedSegmentMax
    trigger: differs("segment-max-half")
    outputs: cast(Maximum(Self(cast(data, float), segment_ids, num_segments), choose(target_before("segment-max-half"), -65504, 0)), T)

  - id: top-one-skips-nan
    doc: Skips a NaN where k is 1, and gives NaN and index 0 for a row that holds nothing else.
    op: TopKV2
    trigger: differs("top-k-nan") && target_before("top-k-nan") || differs("top-k-nan-first") && !target_before("top-k-nan-first")
    settles: max-nan
    let:
      hidden: IsNan(input) && k == 1
      numbers: skipped(input, hidden)
      plain: Self(numbers, k)
      first_best: 'Self(cast(input == Max{keep_dims: true}(numbers, -1), float), k).indices'
    outputs: ["spoiled(plain.values, All{keep_dims: true}(hidden, -1))", "Select(k == 1, first_best, plain.indices)"]

  - id: logsumexp-of-infinities
    doc: Gives the source's result once infinity has come up.
    op: CumulativeLogsumexp
    trigger: differs("logsumexp-infinity")
    outputs: >-
      choose(target_before("logsumexp-infinity"), replaced(Self(x, axis), so_far(x == infinity) > 0, infinity),
        replaced(Self(x, axis), so_far(x == infinity) > 1, nan))

  - id: logsumexp-of-nothing
    doc: Starts where the source did.
    op: CumulativeLogsumexp
    trigger: differs("logsumexp-start")
    let:
      plain: Self(x, axis)
    outputs: replaced(plain, so_far(x != -infinity) == 0, choose(target_before("logsumexp-start"), -infinity, lowest(T)))

  - id: histogram-within-range
    doc: Clips the numbers to the range and halves both, or takes integers as doubles, so that no distance overflows.
    op: HistogramFixedWidth
    trigger: differs("histogram-overflow")
    settles: maximum-nan
    let:
      real: choose(is_float(T), T, double)
      ends: cast(value_range, real) * 0.5
    become: Self(Minimum(Maximum(cast(values, real) * 0.5, ends[0]), ends[1]), ends, nbins)

  - id: determinant-keeps-nan
    doc: Gives NaN for a matrix that has one.
    op: MatrixDeterminant
    trigger: differs("determinant-nan")
    when: target_before("determinant-nan")
    outputs: replaced(Self(input), in_matrix(is_nan(input)), nan)

  - id: log-determinant-keeps-nan
    doc: Does the same for its sign and logarithm.
    op: LogMatrixDeterminant
    trigger: differs("determinant-nan")
    when: target_before("determinant-nan")
    outputs: ["replaced(Self(input)[0], in_matrix(is_nan(input)), nan)", "replaced(Self(input)[1], in_matrix(is_nan(input)), nan)"]

  - id: determinant-of-non-finite
    doc: Gives 0 for NaN, and NaN for an infinity that the matrix held, as releases up to 2.16 do.
    op: MatrixDeterminant
    trigger: (differs("determinant-nan") || differs("determinant-infinity")) && !target_before("determinant-nan")
    let:
      plain: Self(input)
    outputs: replaced(replaced(plain, is_not_finite(plain) && in_matrix(is_not_finite(input)), nan), is_nan(plain), 0)

  - id: log-determinant-of-non-finite
    doc: Gives the sign 0 where the logarithm is not finite, and minus infinity for NaN, as those releases do.
    op: LogMatrixDeterminant
    trigger: (differs("determinant-nan") || differs("determinant-infinity")) && !target_before("determinant-nan")
    let:
      plain: Self(input)
    outputs: ["replaced(plain[0], is_not_finite(plain[1]), 0)", "replaced(plain[1], is_nan(plain[1]), -infinity)"]

  - id: svd-never-empty
    doc: Gives an empty matrix a row or a column of zeros, and cuts off what comes of it.
    op: Svd
    trigger: differs("svd-empty")
    let:
      sizes: Shape(input)[-2:]
      none: Fill(list(Rank(input)), 0)
      parts: 'Self(Pad(input, Pack{axis: 1}(list(none, join(none[2:], int(sizes == 0))))))'
      least: Minimum(sizes[0], sizes[1])
    outputs:
      - corner(parts.s, list(least))
      - choose(compute_uv, corner(parts.u, list(sizes[0], choose(full_matrices, sizes[0], least))), parts.u)
      - choose(compute_uv, corner(parts.v, list(sizes[1], choose(full_matrices, sizes[1], least))), parts.v)

  - id: ctc-log-probability
    doc: Puts the softmax's divisor into the log probability of the best path, or takes it out.
    op: CTCBeamSearchDecoder
    trigger: differs("ctc-log-probability")
    require:
      - that: top_paths == 1
        else: only a decoder that gives one path can be guarded
    settles: [max-nan, exp-overflow, log-infinity]
    let:
      plain: Self(inputs, sequence_length)
      divisors: 'Log(Sum(Exp(inputs - Max{keep_dims: true}(inputs, 2)), 2))'
      total: column(Sum(replaced(divisors, column(upto(Shape(inputs)[0])) >= sequence_length, 0), 0))
    outputs: ["plain[0]", "plain[1]", "plain[2]", 'choose(target_before("ctc-log-probability"), plain[3] - total, plain[3] + total)']
