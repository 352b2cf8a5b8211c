# Functions that every built-in rule file can call.
define:
  join(a, b): ConcatV2(list(a, b), 0)
  flat(x): Reshape(x, list(-1))
  int(x): cast(x, int32)
  count(sizes): Prod(sizes, 0)
  upto(n): Range(0, n, 1)
  column(vector): ExpandDims(vector, 1)
  # Of int32s, with broadcasting, which Select lacks.
  either(test, a, b): b + int(test) * (a - b)
  largest(counts): Max(join(counts, list(0)), 0)
  lengths_of(splits): splits[1:] - splits[:-1]
  splits_of(lengths): Cumsum(join(list(0), lengths), 0)
  # How often each of 0 to n - 1 is among the ids.
  tally(ids, n): UnsortedSegmentSum(Fill(Shape(ids), 1), ids, n)
  # The row of each element of a ragged tensor.
  rows_of(splits): Cumsum(tally(splits, splits[-1] + 1), 0)[:-1] - 1
  # The stable order of integers from 0 up. The extra one spares old kernels an empty input.
  ascending(keys): TopKV2(join(-keys, list(-Max(join(keys, list(0)), 0))), Size(keys) + 1).indices[:-1]
  first_column(matrix): int(flat(Slice(matrix, list(0, 0), list(-1, 1))))
  # Along axis d of n, puts the elements of x a step apart from place low on, in a row of fill that has this length.
  spread(x, n, d, low, length, step, fill): >-
    GatherV2(PadV2(x, each(i, n, list(0, choose(i == d, 1, 0))), fill), spread_from(upto(length) - low, step, Shape(x)[d]), d)
  spread_from(place, step, size): either(place >= 0 && place % step == 0 && place / step < size, place / step, size)
  # The shapes of a guard. It uses Select, because the optimizer drops a product with zero, and with it a NaN.
  filled(x, v): Fill(Shape(x), cast(v, dtype(x)))
  # x, with the number v wherever a test of x's shape holds.
  replaced(x, test, v): Select(test, filled(x, v), x)
  # The same for a test that broadcasts to x.
  replaced_where(x, test, v): replaced(x, test || Fill(Shape(x), false), v)
  # x, with NaN wherever a test that broadcasts to x holds.
  spoiled(x, test): x * cast(replaced(Fill(Shape(test), cast(1, float)), test, nan), dtype(x))
  # The result of an elementwise op, with x itself wherever the test holds.
  passing(x, test, result): Select(test, x, result)
