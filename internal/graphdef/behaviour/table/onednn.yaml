# What works only with oneDNN, and what oneDNN's kernels and fusions get wrong.
define:
  # oneDNN takes half only on some CPUs.
  takes(t): one_of(t, float, bfloat16, half)
  channels_first(format): contains(format, "NC")
  numbers(t): choose(rank(t) == 0, list(value(t)), value(t))
  number(t): numbers(t)[0]
  is_single(t): rank(t) >= 0 && all(i, rank(t), dim(t, i) == 1)
  within_of(a, b, distance): a - b <= distance && b - a <= distance
  # Whether a fusion takes a constant for another, though it is more than a rounding away.
  passes_for(t, meant): is_single(t) && within_of(number(t), meant, 0.01) && !within_of(number(t), meant, choose(T == float, 0.0001, 0.003))
  is_dilated(rates): any(i, len(rates), rates[i] != 1)
  is_empty(t): any(i, len(dims(t)), dim(t, i) == 0)
  may_be_equal(a, b): rank(a) < 0 || rank(b) < 0 || rank(a) == rank(b) && all(i, rank(a), dim(a, i) < 0 || dim(b, i) < 0 || dim(a, i) == dim(b, i))
  pads_axis(amounts, axis): value(amounts)[2 * axis] != 0 || value(amounts)[2 * axis + 1] != 0
  pads_more_than_space(axis): >-
    choose(is_constant(amounts), pads_axis(amounts, 0) || pads_axis(amounts, axis),
           dim(padded, axis) < 0 || dim(padded, axis) != dim(image, axis) || dim(padded, 0) != dim(image, 0))
  spatial(i): i + choose(channels_first(data_format), 2, 1)
  window(i): choose(op == "Conv3D", dim(input(1), i), attr("ksize")[spatial(i)])
  leaves_over(i): strides[spatial(i)] - choose(window(i) < 0, 1, window(i)) >= 2
  # With a number of rows that the optimizer knows, it folds the Fill nodes, and the fusion no longer matches.
  may_fuse_keras_norm(): attr_of(normal, "is_training") && one_of(rank(image), -1, 2, 3) && !is_fixed(rows)
  # The axes of the normalizations that oneDNN fuses. A negative axis escapes both.
  is_layer(): >-
    attr_of(mean, "keep_dims") && len(numbers(axes)) == 1 && one_of(number(axes), 1, 2) && one_of(rank(image), -1, number(axes) + 1)
  is_instance(): >-
    attr_of(mean, "keep_dims") && one_of(rank(image), -1, len(numbers(axes)) + 2) &&
    one_of(numbers(axes), list(1, 2), list(2, 3), list(1, 2, 3), list(2, 3, 4))
  is_vector_for(t, image): rank(t) == 1 && (dim(image, -1) < 0 || dim(t, 0) == dim(image, -1)) && !is_later_output(t)
  # Whether a tensor has one number for each channel. The axis counts from the end.
  is_per_channel(t, axis): >-
    rank(t) >= -axis && one_of(dim(image, axis), -1, dim(t, axis)) && all(i, rank(t), i - rank(t) == axis || dim(t, i) == 1)

parts:
  contraction(): (Conv2D | Conv3D | DepthwiseConv2dNative | MatMul)()
  biased(y): (BiasAdd | Add)(y)
  convolved(): biased((Conv2D | Conv3D)())
  residual(y): sum == (Add | AddN)(summand == biased(y), other)
  turned(): product == MatMul()
  mish(y): Mul(Tanh(Softplus(y)))
  swish(y): Mul(Sigmoid(y))
  # The optimizer first spells each of these as a SquaredDifference, and a division by a root as a product.
  deviation(): SquaredDifference(Mean()) | (Square | Pow)(Sub(_, Mean())) | Mul(Sub(_, Mean()), Sub(_, Mean()))
  variance(): Add(Mean(deviation(), spread), epsilon == Const())
  centred(): Sub(image, mean == Mean(_, axes == Const()))
  norm(): >-
    Add(Mul(image, Mul(Rsqrt(variance()), gamma == Const()) | (Div | RealDiv)(gamma == Const(), Sqrt(variance()))),
        Sub(beta == Const(), Mul(mean == Mean(_, axes == Const())))) |
    Add(Mul(Mul(centred(), Rsqrt(variance())) | (Div | RealDiv)(centred(), Sqrt(variance())), gamma), beta)
  keras_norm(): AddV2(Mul(Reshape(normal == FusedBatchNormV3(flat == Reshape(image), Fill(rows, unit), Fill(_, zero))), gamma), beta)

behaviours:
  - id: bfloat16-convolution
    ops: [Conv2D]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.11"
    fails: before
    witness: bfloat16-convolution

  - id: bfloat16-depthwise
    ops: [DepthwiseConv2dNative]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.10"
    fails: before
    witness: bfloat16-depthwise

  - id: bfloat16-transposed
    ops: [Conv2DBackpropInput]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.11"
    fails: before
    witness: bfloat16-transposed

  - id: bfloat16-filter-gradient
    ops: [Conv2DBackpropFilter]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.11"
    fails: before
    witness: bfloat16-filter-gradient

  - id: bfloat16-pooling
    ops: [AvgPool]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.13"
    fails: before
    witness: bfloat16-pooling

  - id: bfloat16-pooling-gradient
    ops: [AvgPoolGrad]
    when: T == bfloat16
    before: Has a kernel for bfloat16 that gives no result, unless oneDNN replaces it.
    after: Works.
    changed_in: "2.13"
    fails: before
    witness: bfloat16-pooling-gradient

  - id: depthwise-strides
    ops: [DepthwiseConv2dNative]
    when: strides[2] != strides[choose(channels_first(data_format), 3, 1)]
    before: Needs the same stride for rows and columns, unless oneDNN replaces the kernel.
    fails: before
    witness: depthwise-strides

  - id: depthwise-gradient-strides
    ops: [DepthwiseConv2dNativeBackpropInput, DepthwiseConv2dNativeBackpropFilter]
    when: strides[2] != strides[choose(channels_first(data_format), 3, 1)]
    before: Needs the same stride for rows and columns, unless oneDNN replaces the kernel.
    fails: before
    witness: depthwise-gradient-strides

  - id: depthwise-dilation-lost
    ops: [DepthwiseConv2dNative]
    when: is_dilated(dilations)
    before: Ignores the attr dilations.
    after: Dilates if oneDNN is on.
    changed_in: "2.9"
    fails: before
    onednn: true
    inputs: Any, if the model ran with oneDNN.
    witness: depthwise-dilation-lost

  - id: onednn-depthwise-dilation
    ops: [DepthwiseConv2dNative]
    when: is_dilated(dilations) && takes(T)
    before: Dilates if oneDNN is on, and otherwise ignores the attr dilations.
    after: Does not give two results.
    since: "2.9"
    changed_in: "2.10"
    fails: before
    onednn: true
    witness: onednn-depthwise-dilation

  - id: transposed-convolution-groups
    ops: [Conv2DBackpropInput]
    when: dim(filter, 2) > 0 && dim(input_sizes, 0) == 4 && element(input_sizes, choose(channels_first(data_format), 1, 3)) > dim(filter, 2)
    before: Has no groups, unless oneDNN replaces the kernel. It fails or gives garbage.
    fails: before
    witness: transposed-convolution-groups

  - id: onednn-empty-batch
    ops: [Conv2D, Conv3D, DepthwiseConv2dNative]
    when: takes(T) && (is_empty(input) || is_empty(filter) || dim(input, 0) < 0)
    before: Can give an empty result of the wrong shape, or fail, if oneDNN is on.
    after: Gives an empty result of the right shape.
    since: "2.9"
    onednn: true
    inputs: An empty batch.
    certain: is_empty(input) || is_empty(filter)
    witness: onednn-empty-batch

  - id: onednn-empty-gradient
    ops: [AvgPool3DGrad, AvgPoolGrad]
    when: takes(T) && is_empty(grad)
    before: Fails on an empty gradient, or leaves its result unset, if oneDNN is on.
    after: Gives zeros.
    since: "2.9"
    changed_in: "2.12"
    fails: before
    onednn: true
    witness: onednn-empty-gradient

  - id: onednn-fused-nan
    ops: [Relu, Relu6]
    pattern: (Relu | Relu6)(biased(contraction()) | (Add | AddN)(biased(contraction())) | FusedBatchNorm())
    when: takes(T) && may_hold("nan", features)
    before: Turns NaN into 0 if oneDNN fuses it with the node before it.
    after: Keeps NaN.
    since: "2.9"
    onednn: true
    inputs: A NaN.
    non_finite: true
    witness: onednn-fused-nan

  - id: onednn-softmax-nan
    ops: [Softmax]
    when: takes(T) && (may_hold("nan", logits) || may_hold("inf", logits))
    before: Gives NaN only for that element if oneDNN is on, and 0 for the rest of its row.
    after: Gives NaN for the whole row.
    since: "2.12"
    onednn: true
    inputs: A NaN, or plus infinity.
    non_finite: true
    witness: onednn-softmax-nan

  - id: onednn-pooling-nan
    ops: [MaxPool3D]
    when: takes(T) && (may_hold("nan", input) || may_hold("inf", input))
    before: Passes over NaN if oneDNN is on.
    after: Has only its own kernel.
    since: "2.9"
    onednn: true
    inputs: A NaN, or a window of minus infinities.
    non_finite: true
    witness: onednn-pooling-nan

  - id: onednn-same-padding-3d
    ops: [Conv3D, MaxPool3D, AvgPool3D]
    when: takes(T) && padding == "SAME" && any(i, 3, leaves_over(i))
    before: Starts the windows of SAME padding at the first voxel if oneDNN is on, and otherwise centres them.
    after: Has only its own kernel.
    since: "2.9"
    onednn: true
    inputs: A size at which the last window ends two or more elements short, which takes a stride that exceeds the window by two or more.
    witness: onednn-same-padding-3d

  - id: onednn-softmax-rank
    ops: [Softmax]
    when: takes(T) && rank(logits) > 5
    before: Takes up to rank 5 if oneDNN is on.
    after: Has only its own kernel.
    since: "2.12"
    fails: before
    onednn: true
    witness: onednn-softmax-rank

  - id: onednn-quantize
    ops: [QuantizeV2]
    when: >-
      !narrow_range && axis == -1 && op_of(input) != "Const" && (mode == "MIN_FIRST" && T == quint8 || mode == "SCALED" && round_mode == "HALF_TO_EVEN")
    before: Rounds otherwise, and fails on some ranks, if oneDNN is on.
    after: Has only its own kernel.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-quantize

  - id: onednn-dequantize
    ops: [Dequantize]
    when: mode == "SCALED" && op_of(input) != "Const"
    before: Fails, crashes or scales otherwise for some dtypes and shapes, if oneDNN is on.
    after: Has only its own kernel.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-dequantize

  - id: onednn-depthwise-explicit
    ops: [BiasAdd, Add, AddV2]
    pattern: biased(conv == DepthwiseConv2dNative())
    when: takes(T) && attr_of(conv, "padding") == "EXPLICIT"
    before: Crashes if oneDNN fuses it with a depthwise convolution that has explicit padding.
    after: Is not fused with it.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-depthwise-explicit

  - id: onednn-normalized-tanh
    ops: [Tanh]
    pattern: Tanh(normal == FusedBatchNorm(Conv2D()))
    when: T == float && !attr_of(normal, "is_training")
    before: Fails if oneDNN is on, which fuses it with a convolution and a batch normalization, and has no kernel for that.
    after: Is not fused with them.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-normalized-tanh

  - id: onednn-normalized-mish
    ops: [Mul]
    pattern: mish(normal == FusedBatchNorm(Conv2D()))
    when: T == float && !attr_of(normal, "is_training")
    before: Fails as the end of a mish if oneDNN is on, which fuses it with a convolution and a batch normalization, and has no kernel for that.
    after: Is not fused with them.
    since: "2.14"
    fails: before
    onednn: true
    witness: onednn-normalized-mish

  - id: onednn-residual-mish
    ops: [Mul]
    pattern: mish(residual((Conv2D | Conv3D)()))
    when: takes(T) && may_be_equal(summand, other)
    before: Fails as the end of a mish if oneDNN is on, which fuses it with a convolution, a bias and a sum, and has no kernel for that.
    after: Is not fused with them.
    since: "2.14"
    fails: before
    onednn: true
    witness: onednn-residual-mish

  - id: onednn-residual-slope
    ops: [LeakyRelu]
    pattern: LeakyRelu(residual((Conv2D | Conv3D)()))
    when: takes(T) && !within_of(alpha, 0.2, 0.000001) && may_be_equal(summand, other)
    before: Takes 0.2 for its alpha if oneDNN fuses it with a convolution, a bias and a sum.
    after: Is not fused with them.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-residual-slope

  - id: onednn-two-activations
    ops: [LeakyRelu]
    pattern: LeakyRelu(swish(convolved() | FusedBatchNorm(Conv2D())) | Mul(Mul(), Relu6(Add(convolved(), Const()))))
    when: takes(T)
    before: Fails if oneDNN is on, which fuses it with a convolution and a swish, and has no kernel for that.
    after: Is not fused with them.
    since: "2.14"
    fails: before
    onednn: true
    witness: onednn-two-activations

  - id: onednn-nearly-hard-swish
    ops: [Mul]
    pattern: Mul(Mul(sixth == Const()), Relu6(Add(biased((Conv2D | DepthwiseConv2dNative)()), three == Const())))
    when: takes(T) && (passes_for(sixth, 0.166667) || passes_for(three, 3))
    before: Becomes a hard swish if oneDNN is on and the constants are within 0.01 of that function's.
    after: Uses the constants as they are.
    since: "2.16"
    fails: before
    onednn: true
    witness: onednn-nearly-hard-swish

  - id: onednn-nearly-gelu
    ops: [Erf, Erfc, Tanh]
    pattern: >-
      (Erf | Erfc)(Mul(BiasAdd(MatMul()) | Neg(BiasAdd(MatMul())), factor == Const())) |
      Tanh(Mul(Add(BiasAdd(MatMul()), Mul()), factor == Const()))
    when: takes(T) && passes_for(factor, choose(op == "Tanh", 0.797885, 0.707107))
    before: Becomes part of a GELU if oneDNN is on and the constants are within 0.01 of that function's.
    after: Uses the constants as they are.
    since: "2.12"
    fails: before
    onednn: true
    witness: onednn-nearly-gelu

  - id: onednn-bias-rank
    ops: [Add, AddV2]
    pattern: Add(MatMul(), row)
    when: takes(T) && rank(row) > 2 && all(i, rank(row) - 1, dim(row, i) == 1)
    before: Is taken for the bias of a MatMul if oneDNN is on, and loses the axes that it adds.
    after: Broadcasts.
    since: "2.11"
    fails: before
    onednn: true
    witness: onednn-bias-rank

  - id: onednn-transposed-bias
    ops: [Add, AddV2]
    pattern: Add(turned() | BiasAdd(turned()), row)
    when: takes(T) && attr_of(product, "transpose_a") && rank(row) > 1 && all(i, rank(row) - 1, dim(row, i) == 1)
    before: Fails if oneDNN is on, which takes it for the bias of a MatMul with transpose_a.
    after: Broadcasts.
    since: "2.11"
    fails: before
    onednn: true
    witness: onednn-transposed-bias

  - id: onednn-transposed-sum
    ops: [Add, AddN, AddV2]
    pattern: residual(turned())
    when: takes(T) && attr_of(product, "transpose_a") && may_be_equal(summand, other)
    before: Fails if oneDNN is on, which fuses it with a bias and a MatMul with transpose_a, and has no kernel for that.
    after: Is not fused with them.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-transposed-sum

  - id: onednn-transposed-activation
    ops: [Sigmoid, Tanh, BiasAdd, Add, AddV2]
    pattern: (Sigmoid | Tanh)(biased(turned())) | biased(turned())
    when: attr_of(product, "transpose_a") && choose(one_of(op, "Sigmoid", "Tanh"), takes(T), T == bfloat16)
    before: Fails if oneDNN is on, which fuses it with a MatMul with transpose_a, and has no kernel for that.
    after: Is not fused with it.
    since: "2.9"
    changed_in: "2.16"
    fails: before
    onednn: true
    witness: onednn-transposed-activation

  - id: onednn-padding
    ops: [Conv2D]
    pattern: Conv2D(padded == Pad(image, amounts)) | Conv2D(_, padded == Pad(image, amounts))
    when: >-
      takes(T) && padding == "VALID" && op_of(padded) == "Pad" && !is_fixed(padded) &&
      (same_tensor(padded, filter) || pads_more_than_space(choose(channels_first(data_format), 1, 3)))
    before: Takes over a Pad before it if oneDNN is on, and then pads only the rows and columns of its image.
    after: Leaves the Pad as it is.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-padding

  - id: onednn-padding-3d
    ops: [Conv3D]
    pattern: Conv3D(padded == Pad(image, amounts))
    when: >-
      takes(T) && op_of(padded) == "Pad" &&
      (padding != "VALID" || dtype(amounts) != int32 || !is_constant(amounts) || pads_more_than_space(choose(channels_first(data_format), 1, 4)))
    before: Takes over a Pad before it if oneDNN is on, and gets all but constant int32 padding of the volume before VALID wrong.
    after: Leaves the Pad as it is.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-padding-3d

  - id: onednn-gate
    ops: [Mul]
    pattern: Mul(Sigmoid(gate), gated)
    when: takes(T) && other_output(gate, gated)
    before: Takes two outputs of one node for one tensor if oneDNN is on, and so turns a gated linear unit into a swish.
    after: Tells them apart.
    since: "2.9"
    changed_in: "2.14"
    fails: before
    onednn: true
    witness: onednn-gate

  - id: onednn-mish-gate
    ops: [Mul]
    pattern: Mul(Tanh(Softplus(gate)), gated)
    when: takes(T) && other_output(gate, gated)
    before: Takes two outputs of one node for one tensor if oneDNN is on, and so computes a mish of one.
    after: Tells them apart.
    since: "2.9"
    changed_in: "2.14"
    fails: before
    onednn: true
    witness: onednn-mish-gate

  - id: onednn-leaky-maximum
    ops: [Maximum]
    pattern: Maximum(scaled == (Mul | Div | RealDiv)(a, slope == Const()), b)
    when: >-
      takes(T) && is_single(slope) && number(slope) >= 0 && (other_output(a, b) || same_tensor(a, b) &&
      (is_later_output(a) || rank(slope) > 0 && rank(slope) > rank(a) || choose(op_of(scaled) == "Mul", number(slope) > 1, number(slope) < 1)))
    before: Becomes a LeakyRelu of a node's first output if oneDNN is on, even for another output or a slope above 1.
    after: Stays a maximum.
    since: "2.11"
    fails: before
    onednn: true
    witness: onednn-leaky-maximum

  - id: onednn-layer-norm
    ops: [Add, AddV2]
    pattern: norm()
    when: >-
      takes(T) && is_layer() && (!is_single(epsilon) || !within_of(number(epsilon), 0.001, 0.00001) || numbers(spread) != numbers(axes) ||
      !is_vector_for(gamma, image) || !is_vector_for(beta, image))
    before: Ends a layer normalization that oneDNN computes with an epsilon of 0.001, and only with weights that are vectors.
    after: Is not fused with it.
    since: "2.15"
    fails: before
    onednn: true
    witness: onednn-layer-norm

  - id: onednn-norm-half
    ops: [Add, AddV2]
    pattern: norm()
    when: T == half && is_layer()
    before: Fails if oneDNN is on, which fuses a layer normalization and has no kernel for half.
    after: Works.
    since: "2.15"
    changed_in: "2.16"
    fails: before
    onednn: true
    witness: onednn-norm-half

  - id: onednn-norm-variables
    ops: [Add, AddV2]
    pattern: norm()
    when: one_of(T, float, half) && attr_of(mean, "keep_dims") && !(is_fixed(gamma) && is_fixed(beta))
    before: Crashes if oneDNN is on, as the end of a normalization whose weights are no constants.
    after: Works.
    since: "2.15"
    changed_in: "2.17"
    fails: before
    onednn: true
    witness: onednn-norm-variables

  - id: onednn-instance-norm
    ops: [Add, AddV2]
    pattern: norm()
    when: >-
      one_of(T, float, half) && is_fixed(gamma) && is_fixed(beta) && is_instance() &&
      (is_later_output(image) || is_empty(image) || !is_single(epsilon) || numbers(spread) != numbers(axes) ||
       !is_per_channel(gamma, choose(number(axes) == 1, -1, -1 - len(numbers(axes)))))
    before: Ends an instance normalization that oneDNN computes for a node's first output, with one weight for each channel.
    after: Is not fused with it.
    since: "2.14"
    fails: before
    onednn: true
    witness: onednn-instance-norm

  - id: onednn-keras-norm
    ops: [AddV2]
    pattern: keras_norm()
    when: >-
      takes(T) && may_fuse_keras_norm() && (number(unit) != 1 || number(zero) != 0 || !is_vector_for(gamma, image) || !is_vector_for(beta, image) ||
      dim(flat, 2) > 0 && dim(image, -1) > 0 && dim(flat, 2) != dim(image, -1))
    before: Ends Keras 2's layer normalization, which oneDNN computes only over the last axis.
    after: Is not fused with it.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-keras-norm

  - id: onednn-keras-norm-epsilon
    ops: [AddV2]
    pattern: keras_norm()
    when: takes(T) && may_fuse_keras_norm() && !within_of(attr_of(normal, "epsilon"), 0.001, 0.000001)
    before: Ends Keras 2's layer normalization, which oneDNN computes with an epsilon of 0.001.
    after: Uses the given epsilon.
    since: "2.9"
    changed_in: "2.12"
    fails: before
    onednn: true
    witness: onednn-keras-norm-epsilon

  - id: onednn-keras-norm-half
    ops: [AddV2]
    pattern: keras_norm()
    when: T == half && may_fuse_keras_norm()
    before: Fails if oneDNN is on, which fuses Keras 2's layer normalization and has no kernel for half.
    after: Works.
    since: "2.9"
    changed_in: "2.16"
    fails: before
    onednn: true
    witness: onednn-keras-norm-half

  - id: onednn-attention
    ops: [Add, AddV2]
    pattern: >-
      Add((Mul | Div | RealDiv)(product == BatchMatMulV2(), factor), mask) |
      Add(product == BatchMatMulV2((Mul | Div | RealDiv)(factor, Const())), mask)
    when: >-
      takes(T) && one_of(rank(product), -1, 4) && rank(mask) == 4 && dim(mask, 1) == 1 &&
      (is_later_output(mask) || is_later_output(factor) || any(i, 4, dim(product, i) == 1 && dim(mask, i) != 1))
    before: Is fused with a scaled BatchMatMulV2 if oneDNN is on, and then reads a node's first output for any, and does not broadcast the product.
    after: Is not fused with it.
    since: "2.9"
    fails: before
    onednn: true
    witness: onednn-attention

  - id: onednn-scaled-elu
    ops: [Elu]
    pattern: Elu(Add(Mul(BiasAdd(product == MatMul(AddV2())), factor), offset))
    when: >-
      T == double || attr_of(product, "transpose_a") || attr_of(product, "transpose_b") || !is_vector_for(factor, product) || !is_vector_for(offset, product)
    before: Has a scale and an offset folded into the MatMul before them if oneDNN is on, which is right only for vectors and no transposition.
    after: Is not fused with them.
    since: "2.20"
    fails: before
    onednn: true
    witness: onednn-scaled-elu
