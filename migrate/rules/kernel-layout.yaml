# Channels-first ops for a CPU, which runs them only with channels last.
format: 1

define:
  last_order(n): each(i, n, choose(i == 0, 0, choose(i == n - 1, 1, i + 1)))
  first_order(n): each(i, n, choose(i == 0, 0, choose(i == 1, n - 1, i - 1)))
  to_last(x, n): Transpose(x, last_order(n))
  to_first(x, n): Transpose(x, first_order(n))
  reordered(sizes): each(i, len(sizes), sizes[last_order(len(sizes))[i]])
  reordered_pairs(p): each(i, len(p), p[2 * last_order(4)[i / 2] + i % 2])
  # The height and width alone are in the same order in both layouts.
  sizes_last(sizes, n): choose(dim(sizes, 0) == 2, sizes, Gather(sizes, last_order(n)))
  last_format(n): choose(n == 4, "NHWC", "NDHWC")

rules:
  - id: convolution-channels-last
    doc: Transposes around a convolution, or around one of its gradients.
    op: [Conv2D, Conv2DBackpropInput, Conv2DBackpropFilter, DepthwiseConv2dNative, DepthwiseConv2dNativeBackpropInput, DepthwiseConv2dNativeBackpropFilter]
    trigger: differs("convolution-channels-first")
    let:
      s: reordered(strides)
      d: reordered(dilations)
      p: reordered_pairs(explicit_paddings)
    outputs: >-
      choose(contains(op, "Filter"),
        Self{data_format: "NHWC", strides: s, dilations: d, explicit_paddings: p}(to_last(input(0), 4), input(1), to_last(input(2), 4)),
        to_first(choose(contains(op, "Input"),
          Self{data_format: "NHWC", strides: s, dilations: d, explicit_paddings: p}(sizes_last(input(0), 4), input(1), to_last(input(2), 4)),
          Self{data_format: "NHWC", strides: s, dilations: d, explicit_paddings: p}(to_last(input(0), 4), input(1))), 4))

  - id: convolution-3d-channels-last
    doc: Does the same in three dimensions.
    op: [Conv3D, Conv3DBackpropInputV2, Conv3DBackpropFilterV2]
    trigger: differs("convolution-channels-first")
    let:
      s: reordered(strides)
      d: reordered(dilations)
    outputs: >-
      choose(contains(op, "Filter"),
        Self{data_format: "NDHWC", strides: s, dilations: d}(to_last(input(0), 5), input(1), to_last(input(2), 5)),
        to_first(choose(contains(op, "Input"),
          Self{data_format: "NDHWC", strides: s, dilations: d}(sizes_last(input(0), 5), input(1), to_last(input(2), 5)),
          Self{data_format: "NDHWC", strides: s, dilations: d}(to_last(input(0), 5), input(1))), 5))

  - id: max-pool-channels-last
    doc: Transposes around a max pooling, or around its gradient.
    op: [MaxPool, MaxPoolGrad]
    trigger: differs("pooling-channels-first")
    let:
      k: reordered(ksize)
      s: reordered(strides)
      p: reordered_pairs(explicit_paddings)
    outputs: >-
      to_first(choose(op == "MaxPool",
        Self{data_format: "NHWC", ksize: k, strides: s, explicit_paddings: p}(to_last(input(0), 4)),
        Self{data_format: "NHWC", ksize: k, strides: s, explicit_paddings: p}(to_last(input(0), 4), to_last(input(1), 4), to_last(input(2), 4))), 4)

  - id: max-pool-v2-channels-last
    doc: Does the same where the window and strides are inputs.
    op: [MaxPoolV2, MaxPoolGradV2]
    trigger: differs("pooling-channels-first")
    let:
      k: sizes_last(ksize, 4)
      s: sizes_last(strides, 4)
    outputs: >-
      to_first(choose(op == "MaxPoolV2",
        Self{data_format: "NHWC"}(to_last(input(0), 4), k, s),
        Self{data_format: "NHWC"}(to_last(input(0), 4), to_last(input(1), 4), to_last(input(2), 4), k, s)), 4)

  - id: pool-channels-last
    doc: Does the same for average pooling, and in three dimensions.
    op: [AvgPool, AvgPoolGrad, AvgPool3D, AvgPool3DGrad, MaxPool3D, MaxPool3DGrad]
    trigger: differs("pooling-channels-first")
    let:
      n: len(ksize)
      k: reordered(ksize)
      s: reordered(strides)
    outputs: >-
      to_first(choose(!contains(op, "Grad"),
        Self{data_format: last_format(n), ksize: k, strides: s}(to_last(input(0), n)),
        choose(contains(op, "Avg"),
          Self{data_format: last_format(n), ksize: k, strides: s}(sizes_last(input(0), n), to_last(input(1), n)),
          Self{data_format: last_format(n), ksize: k, strides: s}(to_last(input(0), n), to_last(input(1), n), to_last(input(2), n)))), n)

  - id: blocks-channels-last
    doc: Transposes around a move between space and depth.
    op: [SpaceToDepth, DepthToSpace]
    trigger: differs("blocks-channels-first") || rejected && data_format == "NCHW"
    outputs: 'to_first(Self{data_format: "NHWC"}(to_last(input, 4)), 4)'

  - id: batch-norm-gradient-channels-last
    doc: Transposes around the gradient of a batch normalization.
    op: [FusedBatchNormGrad, FusedBatchNormGradV2, FusedBatchNormGradV3]
    trigger: differs("batch-norm-channels-first")
    let:
      last: >-
        choose(op == "FusedBatchNormGradV3",
          Self{data_format: "NHWC"}(to_last(y_backprop, 4), to_last(x, 4), scale, input(3), input(4), input(5)),
          Self{data_format: "NHWC"}(to_last(y_backprop, 4), to_last(x, 4), scale, input(3), input(4)))
    outputs: ["to_first(last[0], 4)", "last[1]", "last[2]", "last[3]", "last[4]"]

  - id: depthwise-undilated
    doc: Writes out the dilations of 1 that releases before 2.10 used, whatever the attr said.
    op: DepthwiseConv2dNative
    trigger: differs("depthwise-dilation") || differs("depthwise-dilation-lost") || differs("onednn-depthwise-dilation")
    when: source_before("depthwise-dilation")
    become: "Self{dilations: list(1, 1, 1, 1)}(input, filter)"
