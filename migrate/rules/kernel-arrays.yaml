# Shapes, ranks and index dtypes that only some kernels take.
format: 1

define:
  scalar(t): choose(rank(t) == 0, t, Reshape(t, list()))
  vector(t): choose(rank(t) == 1, t, Reshape(t, list(-1)))

rules:
  - id: max-pool-argmax
    doc: Takes the batch out of the indices, where the kernels up to 1.13 count it in.
    op: MaxPoolWithArgmax
    trigger: differs("argmax-pool-batch")
    when: target_before("argmax-pool-batch")
    settles: lowest-by-minus-one
    let:
      pooled: Self(input)
    outputs:
      - pooled.output
      - pooled.argmax % cast(Prod(Shape(input)[1:], 0), Targmax)

  - id: max-pool-argmax-batch
    doc: Asks for the batch in the indices where the source counted it in, and drops that wish where the target always does.
    op: MaxPoolWithArgmax
    trigger: differs("argmax-pool-batch") || rejected && include_batch_in_index
    when: include_batch_in_index == target_before("argmax-pool-batch")
    become: "Self{include_batch_in_index: !include_batch_in_index}(input)"

  - id: arg-extreme-any-rank
    doc: Merges the axes before and after the one that is searched.
    op: [ArgMax, ArgMin]
    trigger: differs("arg-max-rank")
    let:
      at: cast(dimension, int32) % Rank(input)
      sizes: Shape(input)
    outputs: Reshape(Self(Reshape(input, list(Prod(sizes[:at], 0), sizes[at], Prod(sizes[at+1:], 0))), 1), join(sizes[:at], sizes[at+1:]))

  - id: tile-wider
    doc: Tiles in a wider dtype.
    op: Tile
    trigger: differs("tile-narrow") || differs("tile-unsigned") || differs("tile-uint16")
    settles: bfloat16-rounding
    outputs: cast(Self(cast(input, choose(T == bfloat16, float, int64)), multiples), T)

  - id: pad-in-int32
    doc: Casts the paddings to int32.
    op: [Pad, PadV2]
    trigger: differs("pad-int64")
    outputs: choose(op == "Pad", Self(input, cast(paddings, int32)), Self(input, cast(paddings, int32), input(2)))

  - id: transpose-from-the-start
    doc: Counts the axes of a transpose from the start.
    op: [Transpose, ConjugateTranspose]
    trigger: differs("transpose-negative")
    become: Self(x, each(i, len(value(perm)), value(perm)[i] % len(value(perm))))

  - id: conjugate-only
    doc: Conjugates a scalar or a vector, which has nothing to transpose.
    op: ConjugateTranspose
    trigger: differs("conjugate-vector")
    become: Conj(x)
    drop: Tperm

  - id: split-sizes
    doc: Works out the size that -1 stands for.
    op: SplitV
    trigger: differs("split-empty-rest")
    let:
      rest: cast(Shape(input(0))[scalar(split_dim) % Rank(input(0))], Tlen) - Sum(size_splits, 0) - 1
    become: Self(input(0), size_splits + cast(size_splits == -1, Tlen) * (rest + 1), split_dim)

  - id: strict-reshape
    doc: Makes a vector of a shape that may be a scalar.
    op: Reshape
    trigger: differs("loose-scalars")
    become: Self(tensor, vector(shape))

  - id: strict-fill
    doc: Does the same for Fill, and makes a scalar of its value.
    op: Fill
    trigger: differs("loose-scalars")
    become: Self(vector(input(0)), scalar(input(1)))

  - id: strict-range
    doc: Makes scalars of bounds that may be vectors of one element.
    op: Range
    trigger: differs("loose-scalars")
    become: Self(scalar(start), scalar(limit), scalar(delta))

  - id: one-hot-in-int32
    doc: Casts the indices to int32.
    op: OneHot
    trigger: differs("one-hot-bytes")
    become: Self(int(indices), depth, on_value, off_value)

  - id: roll-forwards
    doc: Counts the axes from the start, and makes each shift positive.
    op: Roll
    trigger: differs("roll-negative")
    let:
      at: int(axis) % Rank(input)
    become: Self(input, shift % cast(Maximum(Gather(Shape(input), at), 1), Tshift), at)

  - id: sparse-slice-within
    doc: Moves a start that is past the end to the end.
    op: SparseSlice
    trigger: differs("sparse-slice-beyond")
    become: Self(indices, values, shape, Minimum(start, shape), size)

  - id: reshape-beside-zero
    doc: Works out the size that -1 stands for from the sizes that are not 0.
    op: Reshape
    trigger: differs("reshape-empty")
    let:
      rest: cast(count(Maximum(Shape(tensor), 1)), Tshape) / Prod(Maximum(shape, 1), 0)
    become: Self(tensor, shape + cast(shape == -1, Tshape) * (rest + 1))

  - id: draw-boxes-in-float
    doc: Draws on the image as floats.
    op: [DrawBoundingBoxes, DrawBoundingBoxesV2]
    trigger: differs("draw-boxes-half")
    outputs: cast(choose(op == "DrawBoundingBoxes", Self(cast(images, float), boxes), Self(cast(images, float), boxes, input(2))), T)
