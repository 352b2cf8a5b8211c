# Casts, reductions and arithmetic whose kernel changed under one signature.
format: 1

define:
  bits(x): 'Bitcast{"type": int32}(x)'

rules:
  - id: bfloat16-truncation
    doc: Keeps the truncation of a cast to bfloat16 from 1.10 or earlier. Only a cast from float can truncate.
    op: Cast
    trigger: differs("bfloat16-rounding")
    when: source_before("bfloat16-rounding")
    become: "Self{Truncate: true}(cast(x, float))"

  - id: bfloat16-nearest
    doc: Rounds the bits of the float to even first, for the releases up to 1.10, which then truncate.
    op: Cast
    trigger: differs("bfloat16-rounding")
    when: target_before("bfloat16-rounding")
    let:
      wide: cast(x, float)
      rounded: 'Bitcast{"type": float}(FloorDiv(bits(wide) + 32767 + FloorDiv(bits(wide), 65536) % 2, 65536) * 65536)'
    become: Self(Select(IsNan(wide), wide, rounded))

  - id: bfloat16-truncating
    doc: Drops Truncate for the releases up to 1.10, which always truncate.
    op: Cast
    when: Truncate && SrcT == float && DstT == bfloat16 && target_before("bfloat16-rounding")
    settles: bfloat16-rounding
    become: "Self{Truncate: false}(x)"

  - id: bfloat16-through-float
    doc: Casts by way of float.
    op: Cast
    trigger: differs("bfloat16-casts")
    become: Self(cast(x, float))

  - id: compare-in-float
    doc: Compares bfloat16 as float.
    op: [Less, LessEqual]
    trigger: differs("compare-bfloat16")
    become: Self(cast(x, float), cast(y, float))

  - id: round-nothing
    doc: Passes integers on.
    op: Round
    trigger: differs("round-integers") || differs("round-integers-to-zero")
    become: Identity(x)

  - id: log-sigmoid
    doc: Uses Softplus where the sigmoid is too rough for its logarithm.
    op: Log
    trigger: differs("log-of-sigmoid")
    when: target_before("log-of-sigmoid")
    outputs: -Softplus(-input_of(x, 0))

  - id: times-reciprocal
    doc: Multiplies by the reciprocal, so that the optimizer leaves the Sqrt alone.
    op: [RealDiv, Div]
    trigger: differs("divide-by-sqrt")
    when: T != bfloat16 # The rule divide-in-float sees to that.
    outputs: x * Reciprocal(y)

  - id: mean-in-int64
    doc: Takes the mean of integers in 64 bits, as releases from 2.2 do.
    op: Mean
    trigger: differs("integer-mean")
    when: target_before("integer-mean")
    outputs: cast(Self(cast(input, int64), reduction_indices), T)

  - id: mean-of-wrapped-sum
    doc: Divides a sum and a count in the dtype itself, as releases before 2.2 do.
    op: Mean
    trigger: differs("integer-mean")
    when: source_before("integer-mean")
    let:
      total: "Sum{keep_dims: keep_dims}(input, reduction_indices)"
      count: cast(cast(Size(input) / Maximum(Size(total), 1), T), int64)
    outputs: cast(cast(total, int64) / Select(count == 0, count + 1, count), T)

  - id: bfloat16-sum-in-float
    doc: Adds bfloat16 up in float, as releases from 2.3 do.
    op: [Sum, Mean]
    trigger: differs("bfloat16-sum")
    when: target_before("bfloat16-sum")
    outputs: cast(Self(cast(input, float), reduction_indices), T)

  - id: half-in-float
    doc: Works in float where releases before 1.13 would stop a sum of halves from growing.
    op: [Softmax, LogSoftmax, L2Loss]
    trigger: differs("half-softmax") || differs("half-sum")
    when: target_before("half-sum")
    outputs: cast(Self(cast(input(0), float)), T)

  - id: max-keeps-nan
    doc: Gives NaN where one is among the numbers, as releases from 2.4 do.
    op: [Max, Min]
    trigger: differs("max-nan")
    when: target_before("max-nan")
    let:
      extreme: Self(input, reduction_indices)
    outputs: "Select(Any{keep_dims: keep_dims}(IsNan(input), reduction_indices), extreme + 0.0 / 0.0, extreme)"

  - id: axes-once
    doc: Gives each axis of a reduction once.
    op: [Sum, Mean, Prod, Max, Min, All, Any, EuclideanNorm]
    trigger: differs("repeated-axes")
    become: Self(input, Unique(cast(reduction_indices, int32) % Rank(input)).y)

  - id: axes-in-int32
    doc: Casts the axes of a reduction to int32.
    op: [Sum, Mean, Prod, Max, Min, All, Any]
    trigger: differs("int64-axes")
    become: Self(input, cast(reduction_indices, int32))

  - id: norm-of-magnitudes
    doc: Takes magnitudes first, which changes no norm.
    op: EuclideanNorm
    trigger: differs("norm-of-one")
    when: target_before("norm-of-one")
    become: 'Self(choose(is_complex(T), cast(ComplexAbs{Tout: choose(T == complex64, float, double)}(input), T), Abs(input)), reduction_indices)'

  - id: norm-keeps-sign
    doc: Passes the input on where there is nothing to add up, as releases before 2.1 do.
    op: EuclideanNorm
    trigger: differs("norm-of-one") || rejected
    when: source_before("norm-of-one")
    let:
      norm: Self(input, reduction_indices)
    outputs: "Select(Size(norm) == Size(input), Sum{keep_dims: keep_dims}(input, reduction_indices), norm)"

  - id: accumulate-by-add-n
    doc: Uses AddN, which needs no shape.
    op: AccumulateNV2
    trigger: rejected || differs("accumulate-partial-shape")
    become: AddN(inputs)
    drop: shape
