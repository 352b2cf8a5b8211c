# What Grappler, the optimizer, gets wrong whether or not oneDNN is on.
define:
  channels_first(t): contains(attr_of(t, "data_format"), "NC")
  channels(t, of): dim(t, choose(channels_first(of), 1, -1))
  squeezes(axes, axis): len(axes) == 0 || any(i, len(axes), axes[i] == axis)
  numbers(t): choose(rank(t) == 0, list(value(t)), value(t))
  is_one(t): is_constant(t) && all(i, len(numbers(t)), numbers(t)[i] == 1)
  unlike(a, b): a > 0 && b > 0 && a != b

parts:
  convolution(): conv == (Conv2D | Conv3D | DepthwiseConv2dNative)(image, filter)
  # The optimizer moves a constant factor into the filter.
  scaled(y): y | (Mul | Div | RealDiv)(y, Const())
  monotonic(x): >-
    f == (Acos | Acosh | Asin | Asinh | Atan | Atanh | Ceil | Elu | Erf | Erfc | Exp | Expm1 | Floor | Log | Log1p | Neg | Relu | Relu6 |
          Rint | Rsqrt | Selu | Sigmoid | Sign | Sinh | Softplus | Softsign | Sqrt | Tanh)(x)

behaviours:
  - id: fused-convolution-groups
    ops: [BiasAdd, FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    pattern: >-
      (BiasAdd | FusedBatchNorm)(scaled(conv == Conv2D(image, filter))) | BiasAdd(Squeeze(conv == Conv2D(image, filter)))
    when: >-
      (op == "BiasAdd" || !is_training) && (dim(filter, 2) < 0 || channels(image, conv) != dim(filter, 2))
    before: Is fused with a grouped convolution before it, into a kernel that has no groups unless oneDNN is on.
    after: Does not meet that kernel.
    since: "2.5"
    fails: before
    inputs: An image with more channels than the filter.
    certain: dim(filter, 2) > 0 && channels(image, conv) > 0
    witness: fused-convolution-groups

  - id: fused-channel-axis
    ops: [BiasAdd, FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    pattern: (BiasAdd | FusedBatchNorm)(scaled(convolution()) | Squeeze(convolution()))
    when: contains(data_format, "NC") != channels_first(conv)
    before: Is fused with a convolution before it, and then works along that one's channels, whatever its own data_format says.
    after: Works along its own channels.
    since: "1.13"
    fails: before
    witness: fused-channel-axis

  - id: fused-squeezed-channels
    ops: [BiasAdd]
    pattern: BiasAdd(squeezed == Squeeze(convolution()))
    when: channels(conv, conv) == 1 && dim(bias, 0) != 1 && squeezes(attr_of(squeezed, "squeeze_dims"), -1)
    before: Is moved before a Squeeze that drops the one channel of a convolution, and adds only its first number.
    after: Stays after the Squeeze.
    since: "1.13"
    fails: before
    witness: fused-squeezed-channels

  - id: fused-empty-product
    ops: [BiasAdd, Add, AddV2]
    pattern: (BiasAdd | Add)(product == MatMul(a, b))
    when: dim(a, choose(attr_of(product, "transpose_a"), 0, 1)) == 0 || dim(b, choose(attr_of(product, "transpose_b"), 1, 0)) == 0
    before: Is fused with a MatMul over no elements, into a kernel that forgets the bias, or crashes with oneDNN.
    after: Adds the bias.
    since: "1.14"
    fails: before
    witness: fused-empty-product

  - id: bias-swapped
    ops: [Add, AddV2, BiasAdd]
    pattern: Add(inner == BiasAdd(matrix, vector), constant == Const()) | BiasAdd(inner == (Add | BiasAdd)(matrix, vector), constant == Const())
    when: >-
      choose(op == "BiasAdd",
        rank(vector) == 1 && !is_fixed(vector) && (unlike(dim(vector, 0), dim(constant, 0)) || (data_format == "NCHW") != (op_of(inner) == "BiasAdd" && channels_first(inner))),
        rank(constant) == 1 && !is_fixed(vector) && (unlike(dim(vector, 0), dim(constant, 0)) || channels_first(inner)) ||
        rank(constant) > 1 && rank(constant) == rank(matrix) && unlike(channels(constant, inner), dim(vector, 0)))
    before: Trades its constant for an input of the addition before it, though only one of the two broadcasts as a bias does.
    after: Keeps its inputs.
    since: "2.1"
    fails: before
    witness: bias-swapped

  - id: power-broadcast
    ops: [Pow]
    when: >-
      op_of(y) == "Const" && rank(y) > 0 && is_constant(y) && len(value(y)) > 0 && one_of(value(y)[0], 1, 2, 3, 0.5, -0.5, -1) &&
      all(i, len(value(y)), value(y)[i] == value(y)[0]) && rank(x) >= 0 &&
      (rank(y) > rank(x) || any(i, rank(y), dim(y, -1 - i) > 1 && dim(x, -1 - i) == 1))
    before: Is replaced by a square, a root or a reciprocal, which the exponent no longer broadcasts.
    after: Broadcasts.
    since: "1.10"
    fails: before
    witness: power-broadcast

  - id: squared-difference-narrow
    ops: [Square]
    pattern: Square(Sub())
    when: one_of(T, int8, int16, uint8, uint16, uint32, uint64)
    before: Is fused with a Sub before it into SquaredDifference, which lacks this dtype.
    fails: before
    witness: squared-difference-narrow

  - id: squared-difference-bfloat16
    ops: [Square]
    pattern: Square(Sub())
    when: T == bfloat16
    before: Is fused with a Sub before it into SquaredDifference, which has no kernel for bfloat16.
    after: Works.
    since: "1.14"
    changed_in: "2.4"
    fails: before
    witness: squared-difference-bfloat16

  - id: squared-difference-complex
    ops: [Square]
    pattern: Square(Sub())
    when: is_complex(T)
    before: Is fused with a Sub before it into SquaredDifference, which gives the square of the magnitude.
    after: Squares the complex number.
    since: "1.14"
    changed_in: "2.4"
    fails: before
    witness: squared-difference-complex

  - id: reciprocal-bfloat16
    ops: [Div, RealDiv]
    when: T == bfloat16
    before: Is replaced by a product with a Reciprocal, which has no kernel for bfloat16.
    after: Works.
    changed_in: "2.4"
    fails: before
    inputs: A divisor that follows from constants.
    certain: is_constant(y) || op_of(y) == "Const"
    witness: reciprocal-bfloat16

  - id: reciprocal-root-bfloat16
    ops: [Div, RealDiv, Xdivy, Pow]
    when: T == bfloat16 && choose(op == "Pow", is_constant(y) && len(numbers(y)) > 0 && numbers(y)[0] == -0.5, op_of(y) == "Sqrt")
    before: Is replaced, where it divides by a root, with the help of an Rsqrt, which has no kernel for bfloat16.
    after: Works.
    since: "1.10"
    changed_in: "2.6"
    fails: before
    witness: reciprocal-root-bfloat16

  - id: floor-div-by-one
    ops: [FloorDiv]
    when: is_float(T) && (is_one(x) || is_one(y))
    before: Is taken for a true division if one side is the constant 1, and so does not round.
    after: Rounds down.
    since: "1.7"
    changed_in: "2.6"
    fails: before
    witness: floor-div-by-one

  - id: floor-div-by-root
    ops: [FloorDiv]
    pattern: FloorDiv(_, Sqrt())
    before: Is replaced by a product with an Rsqrt, and so does not round.
    after: Rounds down.
    since: "1.10"
    changed_in: "1.14"
    fails: before
    witness: floor-div-by-root

  - id: truncate-div-of-one
    ops: [TruncateDiv]
    when: is_float(T) && is_one(x)
    before: Is replaced by a Reciprocal if it divides the constant 1, and so does not round.
    after: Rounds towards zero.
    changed_in: "2.22"
    fails: before
    witness: truncate-div-of-one

  - id: reversed-before-cast
    ops: [ReverseV2]
    pattern: ReverseV2(Cast(narrow))
    when: one_of(dtype(narrow), uint32, uint64)
    before: Is moved before a Cast, to a dtype that it does not take.
    after: Works.
    since: "2.4"
    changed_in: "2.6"
    fails: before
    witness: reversed-before-cast

  - id: negated-comparison-bfloat16
    ops: [LogicalNot]
    pattern: LogicalNot(GreaterEqual(a))
    when: dtype(a) == bfloat16
    before: Is replaced, with a GreaterEqual before it, by a Less, which cannot choose between its two kernels for bfloat16.
    after: Works.
    changed_in: "1.15"
    fails: before
    witness: negated-comparison-bfloat16

  - id: extreme-of-later-output
    ops: [Max, Min, MaxPool, MaxPoolV2, MaxPool3D, ArgMax, ArgMin]
    pattern: (Max | Min | MaxPool | MaxPool3D | ArgMax | ArgMin)(monotonic(argument))
    when: is_later_output(argument)
    before: Is moved before a monotonic function of a node's later output, and then reads that node's first output.
    after: Stays after the function.
    since: "1.12"
    fails: before
    witness: extreme-of-later-output

  - id: extreme-outside-domain
    ops: [Max, Min]
    pattern: (Max | Min)(f == (Acos | Acosh | Asin | Atanh | Log | Log1p | Rsqrt | Sqrt)(argument))
    when: may_hold("negative", argument) || contains(op_of(f), "A")
    before: Is moved before a function that is monotonic only where it is defined.
    after: Stays after the function.
    since: "1.12"
    inputs: A number for which the function gives NaN.
    non_finite: true
    witness: extreme-outside-domain

  - id: arg-extreme-of-ties
    ops: [ArgMax, ArgMin]
    pattern: (ArgMax | ArgMin)(monotonic(_))
    when: op_of(f) != "Neg"
    before: Skips a monotonic function before it, and so tells numbers apart that the function makes equal.
    after: Takes the first of equal results.
    since: "1.14"
    changed_in: "2.22"
    inputs: Numbers that the function rounds or saturates to one result.
    witness: arg-extreme-of-ties

  - id: pooled-indices-of-ties
    ops: [MaxPoolWithArgmax]
    pattern: MaxPoolWithArgmax(monotonic(_))
    when: used(1)
    before: Is moved before a monotonic function, and so tells numbers apart that the function makes equal.
    after: Takes the first of equal results.
    since: "1.14"
    changed_in: "2.6"
    inputs: Numbers that the function rounds or saturates to one result.
    witness: pooled-indices-of-ties

  - id: segment-extreme-of-nothing
    ops: [SegmentMax, SegmentMin, UnsortedSegmentMax, UnsortedSegmentMin]
    pattern: (SegmentMax | SegmentMin | UnsortedSegmentMax | UnsortedSegmentMin)(monotonic(_))
    before: Is moved before a monotonic function, which then changes the filler of an empty segment too.
    after: Stays after the function.
    since: "1.14"
    changed_in: "2.10"
    inputs: A segment with no element.
    witness: segment-extreme-of-nothing

  - id: negated-comparison
    ops: [LogicalNot]
    pattern: LogicalNot((Greater | GreaterEqual | Less | LessEqual)(a, b))
    when: may_hold("nan", a) || may_hold("nan", b)
    before: Is replaced, with the comparison before it, by the opposite comparison, which is false for NaN too.
    after: Gives true for NaN.
    since: "1.9"
    inputs: A NaN.
    non_finite: true
    witness: negated-comparison

  - id: log-of-softmax
    ops: [Log]
    when: op_of(x) == "Softmax"
    before: Gives minus infinity where the Softmax before it underflows.
    after: Is fused with it into LogSoftmax, which stays finite.
    changed_in: "1.14"
    fails: before
    inputs: Logits that lie about 90 or more apart.
    witness: log-of-softmax
