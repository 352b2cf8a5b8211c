# The ops that only XLA implements, as jax2tf and transformers write them. Their
# meaning is at https://openxla.org/xla/operation_semantics, and the numbers of
# the fields in dimension_numbers are those of xla_data.proto.
format: 1

define:
  long(x): cast(x, int64)
  has(items, item): any(i, len(items), items[i] == item)
  chain(a, b): each(i, len(a) + len(b), choose(i < len(a), a[i], b[i - len(a)]))
  place_in(items, item): fold(at, i, len(items), -1, choose(items[i] == item, i, at))
  inverse(order): each(i, len(order), place_in(order, i))
  # The axes below n that are not taken.
  others(n, taken): fold(kept, i, n, list(), choose(has(taken, i), kept, chain(kept, list(i))))
  in_order(x, order): choose(all(i, len(order), order[i] == i), x, Transpose(x, order))
  sizes_of(x, axes): choose(all(i, len(axes), dim(x, axes[i]) >= 0), int(each(i, len(axes), dim(x, axes[i]))), Gather(Shape(x), axes))
  axes(field): integers(dimension_numbers, field)
  axis(field): choose(len(axes(field)) == 0, 0, axes(field)[0])
  every_second(items, start): each(i, len(items) / 2, items[2 * i + start])
  less_one(items): each(i, len(items), items[i] - 1)

  # An index that would take a window over the edge is moved back.
  clamped(start, sizes): int(Maximum(Minimum(long(start), long(Shape(input(0)) - sizes)), 0))

  # Low and high may be negative, and gaps are the elements to put between neighbours.
  padded(x, low, high, gaps, fill): >-
    choose(any(i, len(low), low[i] < 0 || high[i] < 0 || gaps[i] > 0),
      fold(t, d, len(low), x, choose(low[d] == 0 && high[d] == 0 && gaps[d] == 0, t,
        spread(t, len(low), d, low[d], Maximum(Shape(t)[d] * (gaps[d] + 1) - gaps[d], 0) + low[d] + high[d], gaps[d] + 1, fill))),
      choose(all(i, len(low), low[i] == 0 && high[i] == 0), x, PadV2(x, each(i, len(low), list(low[i], high[i])), fill)))

  # The tensor as a stack of matrices, whose three axes are these groups of its own.
  grouped(x, batch, rows, columns): >-
    Reshape(in_order(x, chain(batch, chain(rows, columns))),
      chain(choose(len(batch) == 0, list(), list(count(sizes_of(x, batch)))), list(count(sizes_of(x, rows)), count(sizes_of(x, columns)))))
  flat_conv(x, filter, steps, rates): "Conv2D{strides: list(1, steps[0], steps[1], 1), dilations: list(1, rates[0], rates[1], 1), padding: \"VALID\"}(x, filter)"

  reduced(how, x, along): >-
    choose(how == "Add", Sum(x, along), choose(how == "Mul", Prod(x, along), choose(how == "Maximum", Max(x, along),
      choose(how == "Minimum", Min(x, along), choose(how == "LogicalAnd", All(x, along), Any(x, along))))))
  is_plain(how): how != "" && how != "second"
  # Combines neighbouring rows of each matrix until one is left.
  halved(matrices, rows): >-
    choose(rows == 1, matrices, halved(rejoined(matrices, rows,
      elementwise(reducer, chain(picked(matrices, upto(rows / 2) * 2), picked(matrices, upto(rows / 2) * 2 + 1)))), (rows + 1) / 2))
  picked(tensors, at): each(i, len(tensors), Gather(tensors[i], at))
  rejoined(matrices, rows, pairs): each(i, len(pairs), choose(rows % 2 == 0, pairs[i], join(pairs[i], matrices[i][-1:])))
  windows(x, d, size, step, rate): >-
    GatherV2(x, column(upto(Maximum(FloorDiv(Shape(x)[d] - (size - 1) * rate - 1, step) + 1, 0)) * step) + upto(size) * rate, d)

  # Gather and scatter work on the flat operand: each window has a start, and each of its elements an offset.
  pitch(): "Cumprod{exclusive: true, reverse: true}(long(Shape(operand)), 0)"
  offsets(sizes): fold(all, d, rank(operand), long(list(0)), flat(column(all) + long(upto(sizes[d])) * pitch()[d]))
  index_rows(indices): >-
    long(grouped(indices, list(), others(rank(indices), list(axis(4))), choose(axis(4) == rank(indices), list(), list(axis(4)))))
  last_start(sizes): Gather(long(Shape(operand) - sizes), int(axes(3)))
  flat_starts(rows): Sum(rows * Gather(pitch(), int(axes(3))), 1)

rules:
  - id: xla-hint
    doc: Passes on the input of an op that only advises XLA.
    op: [XlaSharding, XlaSetBound]
    outputs: Identity(input(0))
    drop: [sharding, unspecified_dims]

  - id: xla-plain-op
    doc: Uses the op of the same meaning that needs no XLA.
    rename: {XlaOptimizationBarrier: IdentityN, XlaWhile: While}

  - id: xla-einsum
    doc: Uses Einsum.
    op: XlaEinsum
    become: Einsum(list(a, b))

  - id: xla-dynamic-slice
    doc: Moves the start into range, and slices.
    op: XlaDynamicSlice
    outputs: Slice(input(0), clamped(start_indices, int(size_indices)), int(size_indices))

  - id: xla-dynamic-update-slice
    doc: Pads the update to the input's shape, and selects it where it lies.
    op: XlaDynamicUpdateSlice
    let:
      before: clamped(indices, Shape(update))
      margins: "Pack{axis: 1}(list(before, Shape(input(0)) - Shape(update) - before))"
    outputs: Select(Pad(Fill(Shape(update), 1), margins) > 0, Pad(update, margins), input(0))

  - id: xla-pad
    doc: Pads, or gathers where there are gaps or cuts.
    op: XlaPad
    outputs: padded(input(0), value(padding_low), value(padding_high), value(padding_interior), padding_value)

  - id: xla-dot
    doc: Groups the axes for a product of matrices.
    op: [XlaDot, XlaDotV2]
    require:
      - that: rank(lhs) >= 0 && rank(rhs) >= 0
        else: the ranks of its inputs are not known
    let:
      result: choose(op == "XlaDot", dtype(lhs), preferred_element_type)
      # An input is never narrowed before the product.
      inner: choose(dtype(lhs) == double || dtype(rhs) == double, double, choose(is_float(result) && result != double, float, result))
      rows: others(rank(lhs), chain(axes(3), axes(1)))
      columns: others(rank(rhs), chain(axes(4), axes(2)))
      a: grouped(cast(lhs, inner), axes(3), rows, axes(1))
      b: grouped(cast(rhs, inner), axes(4), axes(2), columns)
    outputs: >-
      cast(Reshape(choose(len(axes(3)) == 0, MatMul(a, b), BatchMatMulV2(a, b)),
        join(sizes_of(lhs, chain(axes(3), rows)), sizes_of(rhs, columns))), result)
    drop: [dimension_numbers, precision_config, preferred_element_type]

  - id: xla-conv
    doc: Moves the channels last, pads, and uses Conv2D or Conv3D.
    op: [XlaConv, XlaConvV2]
    require:
      - that: op == "XlaConv" || batch_group_count == 1
        else: it has groups of batches
      - that: is_float(result)
        else: it does not give real numbers
      - that: n == 1 || n == 2 || n == 3 && value(feature_group_count) == 1 && rates == list(1, 1, 1)
        else: only one or two spatial axes, or three without groups and dilation, have a plain op
    let:
      result: choose(op == "XlaConv", dtype(lhs), preferred_element_type)
      inner: choose(dtype(lhs) == double || dtype(rhs) == double || result == double, double, float)
      n: len(axes(11))
      steps: value(window_strides)
      rates: value(rhs_dilation)
      low: chain(list(0), chain(every_second(value(padding), 0), list(0)))
      high: chain(list(0), chain(every_second(value(padding), 1), list(0)))
      gaps: chain(list(0), chain(less_one(value(lhs_dilation)), list(0)))
      x: padded(in_order(cast(lhs, inner), chain(list(axis(7)), chain(axes(11), list(axis(8))))), low, high, gaps, cast(0, inner))
      filter: in_order(cast(rhs, inner), chain(axes(6), list(axis(3), axis(4))))
      y: >-
        choose(n == 2, flat_conv(x, filter, steps, rates),
          choose(n == 1, Squeeze{squeeze_dims: list(1)}(flat_conv(ExpandDims(x, 1), ExpandDims(filter, 0), list(1, steps[0]), list(1, rates[0]))),
            Conv3D{strides: chain(list(1), chain(steps, list(1))), padding: "VALID"}(x, filter)))
    outputs: cast(in_order(y, inverse(chain(list(axis(9)), chain(axes(12), list(axis(10)))))), result)
    drop: [dimension_numbers, precision_config, preferred_element_type, batch_group_count]

  - id: xla-reduce
    doc: Uses Sum, Max or their like. Any other reducer combines neighbours until one element is left.
    op: [XlaReduce, XlaVariadicReduce, XlaVariadicReduceV2]
    require:
      - that: is_plain(combiner(reducer)) || rank(all[0]) >= 0 && all(i, len(along), dim(all[0], along[i]) > 0)
        else: the sizes of the axes that it reduces are not known
    let:
      all: choose(op == "XlaReduce", list(input(0)), choose(op == "XlaVariadicReduce", input("input"), inputs))
      firsts: choose(op == "XlaReduce", list(init_value), choose(op == "XlaVariadicReduce", init_value, init_values))
      along: dimensions_to_reduce
      kept: others(rank(all[0]), along)
      last: halved(each(i, len(all), grouped(all[i], list(), along, kept)), fold(size, i, len(along), 1, size * dim(all[0], along[i])))
      ends: choose(is_plain(combiner(reducer)), list(reduced(combiner(reducer), all[0], int(along))), each(i, len(all), Reshape(last[i], sizes_of(all[0], kept))))
    become: IdentityN(elementwise(reducer, chain(each(i, len(all), Fill(Shape(ends[0]), firsts[i])), ends)))

  - id: xla-reduce-window
    doc: Gathers the windows along one axis after another, and reduces them.
    op: XlaReduceWindow
    require:
      - that: is_plain(how)
        else: its computation is not a sum, a product, an extreme or a logical one
      # XLA leaves open how often the first value counts.
      - that: how != "Add" && how != "Mul" || value(init_value) == choose(how == "Add", 0, 1)
        else: its first value is not neutral
    let:
      how: combiner(computation)
      sizes: value(window_dimensions)
      steps: value(window_strides)
      x: padded(input(0), every_second(value(padding), 0), every_second(value(padding), 1), less_one(value(base_dilations)), init_value)
      y: >-
        fold(t, d, len(sizes), x,
          choose(sizes[d] == 1 && steps[d] == 1, t, reduced(how, windows(t, d, sizes[d], steps[d], value(window_dilations)[d]), d + 1)))
    outputs: elementwise(computation, list(init_value, y))[0]

  - id: xla-gather
    doc: Works out the place of each element in the flat operand, and gathers.
    op: XlaGather
    require: &indexed
      - that: rank(operand) >= 0 && rank(input(1)) >= 0
        else: the ranks of its inputs are not known
      - that: len(axes(5)) == 0
        else: it has batching axes
    let:
      sizes: int(slice_sizes)
      batch: others(rank(start_indices), list(axis(4)))
      starts: flat_starts(Maximum(Minimum(index_rows(start_indices), last_start(sizes)), 0))
      shape: join(sizes_of(start_indices, batch), Gather(sizes, int(others(rank(operand), axes(2)))))
      order: inverse(chain(others(len(batch) + len(axes(1)), axes(1)), axes(1)))
    outputs: in_order(Reshape(Gather(flat(operand), column(starts) + offsets(sizes)), shape), order)
    drop: [dimension_numbers, indices_are_sorted]

  - id: xla-scatter
    doc: Leaves out the windows that go over an edge, and scatters into the flat operand.
    op: XlaScatter
    when: one_of(how, "second", "Add", "Mul", "Maximum", "Minimum") && rank(updates) >= 0
    require: *indexed
    let:
      how: combiner(update_computation)
      spans: others(rank(operand), axes(2))
      sizes: int(each(d, rank(operand), choose(has(spans, d), Shape(updates)[axes(1)[place_in(spans, d)]], 1)))
      rows: index_rows(scatter_indices)
      inside: flat(Where(All(rows >= 0 && rows <= last_start(sizes), 1)))
      at: flat(column(Gather(flat_starts(rows), inside)) + offsets(sizes))
      values: flat(Gather(grouped(updates, list(), others(rank(updates), axes(1)), axes(1)), inside))
      x: flat(operand)
    outputs: >-
      Reshape(choose(how == "second", TensorScatterUpdate(x, column(at), values), choose(how == "Add", TensorScatterAdd(x, column(at), values),
        choose(how == "Maximum", TensorScatterMax(x, column(at), values), choose(how == "Minimum", TensorScatterMin(x, column(at), values),
          x * UnsortedSegmentProd(values, at, Size(x)))))), Shape(operand))
    drop: [dimension_numbers, indices_are_sorted]

  - id: xla-sort
    doc: Counts the elements that come before each, along an axis of up to 1,024.
    op: XlaVariadicSort
    require:
      - that: rank(inputs[0]) > 0 && n >= 0 && n <= 1024
        else: its axis is not known to have at most 1,024 elements, and the rewrite compares all pairs
      - that: is_stable || len(inputs) == 1
        else: it leaves the order of ties open
    let:
      along: value(dimension) + choose(value(dimension) < 0, rank(inputs[0]), 0)
      n: dim(inputs[0], along)
      kept: others(rank(inputs[0]), list(along))
      rows: each(i, len(inputs), grouped(inputs[i], list(), kept, list(along)))
      # Element j, down, against element i, across.
      pairs: each(i, 2 * len(inputs), Tile(ExpandDims(rows[i / 2], 2 - i % 2), choose(i % 2 == 0, list(1, 1, n), list(1, n, 1))))
      less: elementwise(comparator, pairs)[0]
      places: Sum(int(less || !Transpose(less, list(0, 2, 1)) && column(upto(n)) < upto(n)), 1)
      order: InvertPermutation(flat(places + column(upto(Shape(places)[0]) * n)))
      moved: chain(kept, list(along))
    become: IdentityN(each(i, len(inputs), in_order(Reshape(Gather(flat(rows[i]), order), sizes_of(inputs[0], moved)), inverse(moved))))
    drop: is_stable

  - id: approx-top-k
    doc: Finds the exact top k, as XLA does on a CPU.
    op: ApproxTopK
    require:
      - that: aggregate_to_topk
        else: the number of its results is XLA's choice
      - that: reduction_dimension == -1 || rank(input(0)) > 0
        else: the rank of its input is not known
    let:
      along: reduction_dimension + choose(reduction_dimension < 0, rank(input(0)), 0)
      moved: choose(reduction_dimension == -1, list(), chain(others(rank(input(0)), list(along)), list(along)))
      x: in_order(cast(input(0), float), moved)
      top: TopKV2(choose(is_max_k, x, -x), k)
    outputs:
      - cast(in_order(choose(is_max_k, top.values, -top.values), inverse(moved)), T)
      - in_order(top.indices, inverse(moved))
    drop: [aggregate_to_topk, recall_target, reduction_input_size_override]
    warn: ApproxTopK leaves the order of ties open, and its rewrite puts the lower index first.
