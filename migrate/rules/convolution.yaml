# Convolution, pooling, batch normalization and resizing.
format: 1

define:
  pairs(p): each(i, 4, list(p[2*i], p[2*i+1]))
  channels_first(format): format == "NCHW" || format == "NCDHW"
  # Images, and the numbers of an attr for their height and width, whatever the layout.
  as_last(x): choose(channels_first(data_format), Transpose(x, list(0, 2, 3, 1)), x)
  as_given(x): choose(channels_first(data_format), Transpose(x, list(0, 3, 1, 2)), x)
  spatial(sizes): each(i, 2, sizes[i + choose(channels_first(data_format), 2, 1)])
  for_images(pair): list(1, pair[0], pair[1], 1)
  # Where each pixel of the result lies along one axis, without half-pixel centres.
  positions(axis): >-
    cast(upto(size[axis-1]), float) *
    cast(cast(Shape(images)[axis] - inset(), double) / cast(Maximum(size[axis-1] - inset(), 1), double), float)
  inset(): choose(align_corners, 1, 0)
  # The centre of each pixel of the result along one axis, in pixels of the image.
  # The scale is worked out in double, because the optimizer would turn a float
  # division into a product, whose rounding can choose another pixel.
  centres(images, size, axis): >-
    (cast(Range(0, size[axis-1], 1), float) + 0.5) * cast(cast(Shape(images)[axis], double) / cast(size[axis-1], double), float)
  pick(images, at, axis): GatherV2(images, Maximum(Minimum(cast(at, int32), Shape(images)[axis] - 1), 0), axis)
  blend(low, high, weight): low + (high - low) * weight
  interpolate(images, at, axis): >-
    unless_kept(pick(images, Floor(at), axis),
      blend(pick(images, Floor(at), axis), pick(images, Ceil(at), axis),
            Reshape(at - Floor(at), choose(axis == 1, list(-1, 1, 1), list(-1, 1)))))
  # The kernel copies an image that keeps its size, where blending would turn an infinity into NaN.
  unless_kept(copied, blended): choose(is_resized(input(0)), blended, Select(All(Shape(input(0))[1:3] == size, 0), copied, blended))
  is_resized(images): is_constant(size) && any(i, 2, dim(images, i + 1) >= 0 && dim(images, i + 1) != value(size)[i])

rules:
  - id: conv-explicit-padding
    doc: Pads with zeros first.
    op: [Conv2D, DepthwiseConv2dNative]
    when: padding == "EXPLICIT"
    become: 'Self{padding: "VALID", explicit_paddings: list()}(Pad(input, pairs(explicit_paddings)), filter)'

  - id: conv-transpose-four-sizes
    doc: Adds the batch and the channels to a height and width.
    op: Conv2DBackpropInput
    trigger: differs("transposed-convolution-sizes")
    when: dim(input_sizes, 0) == 2
    let:
      batch: Shape(out_backprop)[:1]
      depth: Shape(filter)[2:3]
    become: Self(ConcatV2(choose(data_format == "NCHW", list(batch, depth, input_sizes), list(batch, input_sizes, depth)), 0), filter, out_backprop)

  - id: conv-transpose-zeros
    doc: Gives zeros for a gradient with no channels.
    op: Conv2DBackpropInput
    trigger: differs("transposed-convolution-no-channels")
    when: dim(input_sizes, 0) == 4
    outputs: Fill(input_sizes, cast(0, T))
    drop: [data_format, dilations, explicit_paddings, padding, strides, use_cudnn_on_gpu]

  - id: conv-transpose-explicit-padding
    doc: Computes the padded result, and cuts the padding off.
    op: Conv2DBackpropInput
    when: padding == "EXPLICIT"
    require:
      - that: dim(input_sizes, 0) == 4
        else: input_sizes is not known to have four elements
    let:
      padded: input_sizes + each(i, 4, explicit_paddings[2*i] + explicit_paddings[2*i+1])
    outputs: >-
      Slice(Self{padding: "VALID", explicit_paddings: list()}(padded, filter, out_backprop),
            each(i, 4, explicit_paddings[2*i]), input_sizes)

  - id: max-pool-explicit-padding
    doc: Pads with the dtype's lowest value first, since zeros could win the maximum.
    op: MaxPool
    when: padding == "EXPLICIT"
    become: 'Self{padding: "VALID", explicit_paddings: list()}(PadV2(input, pairs(explicit_paddings), lowest(T)))'

  - id: conv-groups
    doc: Splits a grouped convolution for releases up to 2.4, whose CPU kernel has no groups. Groups of one channel become a depthwise convolution.
    op: Conv2D
    trigger: differs("convolution-groups")
    when: dim(filter, 2) > 0 && channels > dim(filter, 2)
    require:
      - that: depthwise || groups <= 4096
        else: it has more than 4,096 groups
    let:
      axis: choose(channels_first(data_format), 1, -1)
      channels: dim(input, axis)
      groups: channels / dim(filter, 2)
      inputs: "Split{num_split: groups}(axis, input)"
      filters: "Split{num_split: groups}(3, filter)"
      depthwise: >-
        dim(filter, 2) == 1 && strides[1] == strides[2] && axis == -1 &&
        dilations == list(1, 1, 1, 1) && padding != "EXPLICIT" && T == float
    outputs: >-
      choose(depthwise,
        DepthwiseConv2dNative{strides: strides, padding: padding}(
          input, Reshape(filter, list(Shape(filter)[0], Shape(filter)[1], channels, -1))),
        ConcatV2(each(i, groups, Self(inputs[i], filters[i])), axis))
    drop: use_cudnn_on_gpu

  - id: conv-maybe-groups
    doc: >-
      Where channels are not known until run time, moves any groups into the batch, and keeps of each one's result the channels
      that belong to it.
    op: Conv2D
    trigger: differs("convolution-groups")
    when: (dim(filter, 2) < 0 || dim(input, axis) < 0) && !source_before("convolution-groups")
    let:
      axis: choose(channels_first(data_format), 1, -1)
      given: Shape(as_last(input))
      depth: Shape(filter)[2]
      groups: given[3] / Maximum(depth, 1)
      split: Transpose(Reshape(as_last(input), join(given[:3], list(groups, depth))), list(0, 3, 1, 2, 4))
      whole: as_last(Self(as_given(Reshape(split, list(given[0] * groups, given[1], given[2], depth))), filter))
      made: Shape(whole)
      by_group: Transpose(Reshape(whole, join(list(given[0], groups), made[1:])), list(0, 2, 3, 1, 4))
      own: GatherV2(Reshape(by_group, list(given[0], made[1], made[2], groups * groups, made[3] / groups)), upto(groups) * (groups + 1), 3)
    outputs: as_given(Reshape(own, join(given[:1], made[1:])))

  - id: conv-dilation
    doc: Moves the pixels that one window reads next to each other, for releases up to 1.6, whose kernel has no dilations.
    op: Conv2D
    trigger: differs("convolution-dilation") || rejected && target_before("convolution-dilation") && dilations != list(1, 1, 1, 1)
    let:
      rates: spatial(dilations)
      steps: spatial(strides)
      size: Shape(as_last(input))[1:3]
      reach: (Shape(filter)[:2] - 1) * rates + 1
      margin: choose(padding == "SAME", Maximum((size - 1) / steps * steps + reach - size, 0), cast(list(0, 0), int32))
      spare: (size + margin + rates - 1) / rates * rates - size - margin
      blocks: 'SpaceToBatchND(as_last(input), rates, Pack{axis: 1}(list(margin / 2, margin - margin / 2 + spare)))'
      narrow: 'Self{data_format: "NHWC", dilations: list(1, 1, 1, 1), strides: list(1, 1, 1, 1), padding: "VALID"}(blocks, filter)'
      dense: 'BatchToSpaceND(narrow, rates, Pack{axis: 1}(list(spare - spare, spare)))'
    outputs: >-
      as_given(choose(steps == list(1, 1), dense,
        StridedSlice{begin_mask: 15, end_mask: 15}(dense, list(0, 0, 0, 0), list(0, 0, 0, 0), for_images(steps))))

  - id: bias-add-channels-first
    doc: Adds the bias, reshaped if channels come first, where the kernel lacks this rank or layout.
    op: BiasAdd
    trigger: differs("bias-channels-first") || differs("bias-channels-first-rank") || differs("bias-rank")
    outputs: value + choose(data_format == "NCHW", Reshape(bias, join(list(-1), Fill(list(Rank(value) - 2), 1))), bias)

  - id: bias-gradient-channels-first
    doc: Sums over all axes but the second.
    op: BiasAddGrad
    trigger: differs("bias-channels-first") || differs("bias-gradient-rank")
    outputs: Sum(out_backprop, join(list(0), Range(2, Rank(out_backprop), 1)))
    drop: data_format

  - id: fused-batch-norm-spelt-out
    doc: >-
      Spells out the normalization where older kernels cannot do it: with 5-D or channels-first input,
      with mixed precision, or when training with running averages.
    op: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    trigger: >-
      rejected && (is_training && exponential_avg_factor != 1 || data_format == "NDHWC" || data_format == "NCDHW" || T != float) ||
      differs("batch-norm-channels-first") || differs("batch-norm-rank") || differs("batch-norm-bfloat16")
    settles: rsqrt-infinity
    let:
      wide: cast(x, float)
      first: channels_first(data_format)
      axes: >-
        choose(rank(x) > 0, each(i, rank(x) - 1, choose(first && i > 0, i + 1, i)),
               choose(first, join(list(0), Range(2, Rank(x), 1)), Range(0, Rank(x) - 1, 1)))
      per_channel: >-
        choose(!first, list(-1),
               choose(rank(x) > 0, each(i, rank(x) - 1, choose(i == 0, -1, 1)), join(list(-1), Fill(list(Rank(x) - 2), 1))))
      centre: choose(is_training, Mean(wide, axes), mean)
      centred: wide - Reshape(centre, per_channel)
      spread: choose(is_training, Mean(Square(centred), axes), variance)
      count: cast(Size(x) / Size(scale), float)
      unbiased: spread * (count / Maximum(count - 1, 1))
      averaged: is_training && exponential_avg_factor != 1
    outputs:
      - cast(centred * Reshape(Rsqrt(spread + epsilon) * scale, per_channel) + Reshape(offset, per_channel), T)
      - choose(averaged, blend(mean, centre, exponential_avg_factor), centre)
      - choose(averaged, blend(variance, unbiased, exponential_avg_factor), choose(is_training, unbiased, spread))
      - centre
      - spread

  - id: fused-batch-norm-training
    doc: Passes an empty mean and variance, which training does not read and releases before 2.2 insist on.
    op: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    trigger: differs("batch-norm-given-mean")
    when: exponential_avg_factor == 1
    become: Self(x, scale, offset, mean[:0], variance[:0])

  - id: fused-batch-norm-statistics-v3
    doc: Passes on the given mean and variance as the statistics, which releases before 2.2 do not do themselves.
    op: FusedBatchNormV3
    trigger: differs("batch-norm-statistics")
    when: has_op("FusedBatchNormV3")
    let:
      fused: Self(x, scale, offset, mean, variance)
    outputs: [fused.y, mean, variance, mean, variance, fused.reserve_space_3]

  - id: fused-batch-norm-statistics
    doc: Does the same where there is no sixth output.
    op: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    trigger: differs("batch-norm-statistics")
    outputs: ["Self(x, scale, offset, mean, variance).y", mean, variance, mean, variance]

  - id: fused-batch-norm-v3
    doc: Renames to V2. The sixth output goes.
    op: FusedBatchNormV3
    settles: batch-norm-statistics
    rename: FusedBatchNormV2

  - id: fused-batch-norm-v2
    doc: Renames to FusedBatchNorm.
    op: FusedBatchNormV2
    settles: batch-norm-statistics
    rename: FusedBatchNorm

  - id: fused-batch-norm-inference
    doc: Drops exponential_avg_factor, which counts only when training.
    op: [FusedBatchNorm, FusedBatchNormV2, FusedBatchNormV3]
    when: exponential_avg_factor != 1 && !is_training
    settles: batch-norm-statistics
    become: "Self{exponential_avg_factor: 1}(x, scale, offset, mean, variance)"

  - id: resize-bilinear-half-pixel
    doc: Gathers and blends the neighbours of each pixel's centre.
    op: ResizeBilinear
    when: half_pixel_centers
    let:
      across: interpolate(cast(images, float), centres(images, size, 2) - 0.5, 2)
    outputs: interpolate(across, centres(images, size, 1) - 0.5, 1)
    drop: half_pixel_centers

  - id: resize-bilinear-spelt-out
    doc: Gathers and blends the neighbours of each pixel, so that an infinity or a NaN spreads no further than in the source.
    op: ResizeBilinear
    trigger: differs("resize-infinity")
    when: target_before("resize-infinity")
    outputs: interpolate(interpolate(cast(images, float), positions(2), 2), positions(1), 1)
    drop: align_corners # The positions read it.

  - id: resize-nearest-half-pixel
    doc: Gathers the pixel under each pixel's centre.
    op: ResizeNearestNeighbor
    when: half_pixel_centers
    outputs: pick(pick(images, Floor(centres(images, size, 1)), 1), Floor(centres(images, size, 2)), 2)
    drop: half_pixel_centers
