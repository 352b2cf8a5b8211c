define:
  channels_first(format): format == "NCHW" || format == "NCDHW"
  channels(t, format): dim(t, choose(channels_first(format), 1, -1))
  is_empty(t): any(i, len(dims(t)), dim(t, i) == 0)
  is_dilated(rates): any(i, len(rates), rates[i] != 1)
  # Whether SAME windows can leave two or more elements of an axis over. A size that is not known is -1.
  leaves_over(size, window, stride): stride - choose(window < 0, 1, window) >= 2 && (size < 0 || (size - 1) % stride + 1 - window >= 2)
  spatial(i): i + choose(contains(op, "Extract") || !channels_first(data_format), 1, 2)
  window(i): choose(contains(op, "Conv"), dim(input(1), i), attr(choose(contains(op, "Extract"), "ksizes", "ksize"))[spatial(i)])
  has_spare(axes): padding == "SAME" && any(i, axes, leaves_over(dim(input(0), spatial(i)), window(i), strides[spatial(i)]))

behaviours:
  - id: convolution-channels-first
    ops: [Conv2D, Conv2DBackpropInput, Conv2DBackpropFilter, DepthwiseConv2dNative, DepthwiseConv2dNativeBackpropInput,
          DepthwiseConv2dNativeBackpropFilter, Conv3D, Conv3DBackpropInputV2, Conv3DBackpropFilterV2]
    when: channels_first(data_format)
    before: Takes only channels last, unless oneDNN replaces the kernel.
    fails: before
    device: cpu
    witness: convolution-channels-first

  - id: pooling-channels-first
    ops: [MaxPool, MaxPoolV2, AvgPool, MaxPoolGrad, MaxPoolGradV2, AvgPoolGrad, MaxPool3D, AvgPool3D, MaxPool3DGrad, AvgPool3DGrad]
    when: channels_first(data_format)
    before: Takes only channels last, unless oneDNN replaces the kernel.
    fails: before
    device: cpu
    witness: pooling-channels-first

  - id: blocks-channels-first
    ops: [SpaceToDepth, DepthToSpace]
    when: data_format == "NCHW"
    before: Takes only channels last.
    fails: before
    device: cpu
    witness: blocks-channels-first

  - id: convolution-groups
    ops: [Conv2D]
    when: dim(filter, 2) < 0 || channels(input, data_format) != dim(filter, 2)
    before: Needs a filter as deep as the input.
    after: Splits a deeper input into groups.
    changed_in: "2.5"
    fails: before
    inputs: An input with more channels than the filter.
    certain: dim(filter, 2) > 0 && channels(input, data_format) > 0
    witness: convolution-groups

  - id: convolution-dilation
    ops: [Conv2D]
    when: is_dilated(dilations)
    before: Has the attr dilations, and takes only ones.
    after: Dilates.
    changed_in: "1.7"
    fails: before
    witness: convolution-dilation

  - id: gradient-dilation
    ops: [Conv2DBackpropInput, Conv2DBackpropFilter]
    when: is_dilated(dilations)
    before: Takes only dilations of 1.
    fails: before
    device: cpu
    witness: gradient-dilation

  - id: depthwise-dilation
    ops: [DepthwiseConv2dNative]
    when: is_dilated(dilations)
    before: Ignores the attr dilations.
    after: Takes only ones.
    changed_in: "2.10"
    fails: after
    witness: depthwise-dilation

  - id: convolution-3d-dilation
    ops: [Conv3D]
    when: is_dilated(dilations)
    before: Ignores the attr dilations.
    after: Takes only ones.
    changed_in: "1.9"
    fails: after
    device: cpu
    witness: convolution-3d-dilation

  - id: transposed-convolution-sizes
    ops: [Conv2DBackpropInput]
    when: dim(input_sizes, 0) != 4
    before: Needs all four sizes of its result.
    after: Also takes the height and width alone.
    changed_in: "2.3"
    fails: before
    inputs: Two input_sizes.
    certain: dim(input_sizes, 0) == 2
    witness: transposed-convolution-sizes

  - id: transposed-convolution-empty
    ops: [Conv3DBackpropInputV2]
    when: is_empty(filter) || is_empty(out_backprop)
    before: Can crash on an empty input.
    after: Gives zeros.
    since: "1.2"
    changed_in: "1.12"
    fails: before
    inputs: An empty filter or image.
    witness: transposed-convolution-empty

  - id: bias-channels-first
    ops: [BiasAdd, BiasAddGrad]
    when: data_format == "NCHW"
    before: Takes only channels last.
    after: Takes channels first too.
    changed_in: "1.4"
    fails: before
    device: cpu
    witness: bias-channels-first

  - id: bias-channels-first-rank
    ops: [BiasAdd]
    when: data_format == "NCHW" && rank(value) != 4
    before: Takes channels first only at rank 4.
    after: Takes ranks 3 and 5 too.
    changed_in: "1.13"
    fails: before
    inputs: A rank other than 4.
    certain: rank(value) >= 0
    witness: bias-channels-first-rank

  - id: bias-gradient-rank
    ops: [BiasAddGrad]
    when: data_format == "NCHW" && rank(out_backprop) != 4
    before: Takes channels first only at rank 4.
    after: Takes ranks 3 and 5 too.
    changed_in: "1.14"
    fails: before
    inputs: A rank other than 4.
    certain: rank(out_backprop) >= 0
    witness: bias-gradient-rank

  - id: bias-rank
    ops: [BiasAdd]
    when: rank(value) > 5 || data_format == "NCHW" && rank(value) < 3
    before: Takes up to rank 5, and channels first only from rank 3.
    after: Takes any rank from 2.
    changed_in: "2.7"
    fails: before
    inputs: A rank above 5, or a matrix with channels first.
    certain: rank(value) > 5
    witness: bias-rank

  - id: argmax-pool-batch
    ops: [MaxPoolWithArgmax]
    when: '!include_batch_in_index && used(1) && dim(input, 0) != 1'
    before: Counts its indices from the start of the batch.
    after: Counts them from the start of each image.
    changed_in: "1.14"
    inputs: A batch of several images.
    certain: dim(input, 0) > 1
    witness: argmax-pool-batch

  - id: argmax-pool-depth
    ops: [MaxPoolWithArgmax]
    when: ksize[3] != 1
    before: Crashes, or gives a result of a random size, for a window across channels.
    after: Gives a result.
    changed_in: "2.12"
    fails: before
    witness: argmax-pool-depth

  - id: same-padding-inset
    ops: [Conv2D, ExtractImagePatches]
    when: has_spare(2)
    before: Centres the windows of SAME padding where they leave part of the image over.
    after: Starts them at the first pixel.
    changed_in: "1.7"
    inputs: A size at which the last window ends two or more elements short, which takes a stride that exceeds the window by two or more.
    witness: same-padding-inset

  - id: same-padding-inset-3d
    ops: [Conv3D, MaxPool3D, AvgPool3D, ExtractVolumePatches]
    when: has_spare(3)
    before: Starts the windows of SAME padding at the first voxel.
    after: Centres them where they leave part of the volume over.
    since: "1.2"
    changed_in: "2.5"
    inputs: A size at which the last window ends two or more elements short, which takes a stride that exceeds the window by two or more.
    witness: same-padding-inset-3d

  - id: transposed-convolution-no-channels
    ops: [Conv2DBackpropInput]
    when: dim(filter, 3) == 0
    before: Leaves its result unset where the gradient has no channels.
    after: Gives zeros.
    changed_in: "2.7"
    fails: before
    witness: transposed-convolution-no-channels
