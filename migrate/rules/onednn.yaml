# Nodes that work only with oneDNN, or only without it.
format: 1

define:
  wide(x): cast(x, float)
  reach(axis): (Shape(filter)[axis - 1] - 1) * dilations[axis]
  # With a stride, SAME pads less, so its first window is a later one of those that a stride of 1 has.
  skipped(axis): choose(padding == "SAME", reach(axis) / 2 - Maximum(reach(axis) - (Shape(input)[axis] - 1) % strides[axis], 0) / 2, 0)
  strided(dense): >-
    choose(strides == list(1, 1, 1, 1), dense, StridedSlice{end_mask: 15}(dense, list(0, skipped(1), skipped(2), 0), list(0, 0, 0, 0), strides))
  margin(axis, side): choose(padding == "SAME", (reach(axis) + side) / 2, choose(padding == "VALID", 0, explicit_paddings[2 * axis + side]))
  # What makes a padded axis a multiple of its dilation.
  surplus(axis): -(Shape(input)[axis] + margin(axis, 0) + margin(axis, 1)) % dilations[axis]
  plain(t): choose(t == qint8, int8, choose(t == quint8, uint8, choose(t == qint16, int16, choose(t == quint16, uint16, int32))))

rules:
  - id: bfloat16-in-float
    doc: Computes in float where the kernel for bfloat16 works only with oneDNN.
    op: [Conv2D, DepthwiseConv2dNative, Conv2DBackpropInput, Conv2DBackpropFilter, AvgPool, AvgPoolGrad]
    trigger: >-
      differs("bfloat16-convolution") || differs("bfloat16-depthwise") || differs("bfloat16-transposed") ||
      differs("bfloat16-filter-gradient") || differs("bfloat16-pooling") || differs("bfloat16-pooling-gradient")
    outputs: >-
      cast(choose(op == "AvgPool", Self(wide(input(0))),
           choose(op == "AvgPoolGrad", Self(input(0), wide(input(1))),
           choose(op == "Conv2DBackpropInput", Self(input(0), wide(input(1)), wide(input(2))),
           choose(op == "Conv2DBackpropFilter", Self(wide(input(0)), input(1), wide(input(2))), Self(wide(input(0)), wide(input(1))))))), T)

  - id: depthwise-dilated
    doc: Moves the phases of a dilation into the batch, for a model from 2.10 or later, where only oneDNN ran it.
    op: DepthwiseConv2dNative
    trigger: differs("depthwise-dilation") || differs("depthwise-dilation-lost") || differs("onednn-depthwise-dilation")
    when: data_format == "NHWC" && !source_before("depthwise-dilation")
    let:
      rates: list(dilations[1], dilations[2])
      phases: SpaceToBatchND(input, rates, each(i, 2, list(margin(i + 1, 0), margin(i + 1, 1) + surplus(i + 1))))
      each_phase: 'Self{strides: list(1, 1, 1, 1), dilations: list(1, 1, 1, 1), padding: "VALID", explicit_paddings: list()}(phases, filter)'
    outputs: strided(BatchToSpaceND(each_phase, rates, each(i, 2, list(0, surplus(i + 1)))))

  - id: depthwise-unequal-strides
    doc: Convolves at every pixel, and keeps those that the strides pick.
    op: DepthwiseConv2dNative
    trigger: differs("depthwise-strides")
    when: data_format == "NHWC"
    outputs: "strided(Self{strides: list(1, 1, 1, 1)}(input, filter))"

  - id: conv-transpose-groups
    doc: Computes each group by itself.
    op: Conv2DBackpropInput
    trigger: differs("transposed-convolution-groups")
    require:
      - that: groups <= 4096
        else: it has more than 4,096 groups
    let:
      axis: choose(data_format == "NCHW", 1, 3)
      groups: element(input_sizes, axis) / dim(filter, 2)
      sizes: input_sizes / each(i, 4, choose(i == axis, groups, 1))
      filters: "Split{num_split: groups}(3, filter)"
      gradients: "Split{num_split: groups}(axis, out_backprop)"
    outputs: ConcatV2(each(i, groups, Self(sizes, filters[i], gradients[i])), axis)

  - id: past-onednn-in-double
    doc: Computes in double, which oneDNN leaves to TensorFlow's own kernel.
    op: [Conv2D, Conv3D, DepthwiseConv2dNative, Softmax]
    trigger: differs("onednn-empty-batch") || differs("onednn-softmax-rank")
    # A batch that only may be empty is not worth a network in double.
    when: op == "Softmax" || any(i, 2, any(j, len(dims(input(i))), dim(input(i), j) == 0))
    outputs: cast(choose(op == "Softmax", Self(cast(input(0), double)), Self(cast(input(0), double), cast(input(1), double))), T)

  - id: pool-gradient-of-nothing
    doc: Gives zeros for an empty gradient.
    op: [AvgPool3DGrad, AvgPoolGrad]
    trigger: differs("onednn-empty-gradient")
    outputs: Fill(orig_input_shape, cast(0, T))
    drop: [data_format, ksize, padding, strides]

  - id: quantize-past-onednn
    doc: Sets narrow_range, which MIN_FIRST ignores, or quantizes along a new axis of one. oneDNN takes neither.
    op: QuantizeV2
    trigger: differs("onednn-quantize")
    let:
      narrow: "Self{narrow_range: true}(input, min_range, max_range)"
      sliced: "Self{axis: 0}(Reshape(input, list(1, -1)), Reshape(min_range, list(1)), Reshape(max_range, list(1)))"
    outputs:
      - choose(mode == "MIN_FIRST", narrow[0], Reshape(sliced[0], Shape(input)))
      - choose(mode == "MIN_FIRST", narrow[1], Reshape(sliced[1], list()))
      - choose(mode == "MIN_FIRST", narrow[2], Reshape(sliced[2], list()))

  - id: dequantize-scaled
    doc: Multiplies the integers by their scale.
    op: Dequantize
    trigger: differs("onednn-dequantize")
    require:
      - that: '!source_before("quantize-scaled")'
        else: the release that made the model, like all up to 1.8, took another scale
    let:
      least: lowest(plain(T)) + choose(narrow_range, 1, 0)
      top: max_range / highest(plain(T))
      scale: choose(lowest(plain(T)) == 0, top, Maximum(min_range / least, top))
      along: choose(axis == -1, Reshape(scale, list()), Reshape(scale, join(list(-1), Fill(list(Rank(input) - axis - 1), 1))))
    outputs: 'cast(wide(Bitcast{"type": plain(T)}(input)) * along, attr("dtype"))'
    drop: mode
