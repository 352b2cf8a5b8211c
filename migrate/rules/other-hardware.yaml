# Models that were made with a GPU, or with the kernels of TensorFlow Addons.
format: 1

define:
  reach(axis): (Shape(filter)[axis - 1] - 1) * dilations[axis]
  size(axis): input_sizes[axis - choose(dim(input_sizes, 0) == 2, 1, 0)]
  margin(axis): >-
    choose(padding == "VALID", 0, Maximum((Shape(out_backprop)[axis] - 1) * strides[axis] + reach(axis) + 1 - size(axis), 0) / 2)
  strewn(x, axis): strewn_past(x, axis, margin(axis))
  strewn_past(x, axis, cut): spread(x, len(strides), axis, reach(axis) - cut, size(axis) + reach(axis), strides[axis], cast(0, T))
  zeros(): ZerosLike(features)

rules:
  - id: conv-transpose-dilation
    doc: Spreads the input by the strides, and convolves it with the mirrored filter, which a CPU can dilate.
    op: Conv2DBackpropInput
    trigger: differs("gradient-dilation")
    when: data_format == "NHWC"
    require:
      - that: dim(input_sizes, 0) == 2 || dim(input_sizes, 0) == 4
        else: the length of input_sizes is not known
      - that: dim(input_sizes, 0) == 2 || depth < 0 || depth == dim(filter, 2)
        else: it has groups
    let:
      depth: dim(Fill(input_sizes, 0), 3)
      mirrored: Transpose(ReverseV2(filter, list(0, 1)), list(0, 1, 3, 2))
      x: >-
        choose(padding == "EXPLICIT", strewn_past(strewn_past(out_backprop, 1, explicit_paddings[2]), 2, explicit_paddings[4]),
          strewn(strewn(out_backprop, 1), 2))
      result: 'Conv2D{strides: list(1, 1, 1, 1), dilations: dilations, padding: "VALID"}(x, mirrored)'
    outputs: choose(dim(input_sizes, 0) == 2, result, Reshape(result, input_sizes))
    drop: [data_format, explicit_paddings, padding, strides, use_cudnn_on_gpu]

  - id: conv-3d-transpose-dilation
    doc: Does the same in three dimensions, with a convolution in two for each plane of the filter.
    op: Conv3DBackpropInputV2
    trigger: differs("gradient-3d-dilation")
    when: data_format == "NDHWC"
    require:
      - that: dim(filter, 0) > 0 && dim(filter, 0) <= 256
        else: the depth of its filter is not known, or is more than 256
      - that: Tshape == int32
        else: its sizes are not int32
    let:
      mirrored: Transpose(ReverseV2(filter, list(0, 1, 2)), list(0, 1, 2, 4, 3))
      x: strewn(strewn(strewn(out_backprop, 1), 2), 3)
      planes: >-
        each(i, dim(filter, 0), Conv2D{strides: list(1, 1, 1, 1), dilations: list(1, dilations[2], dilations[3], 1), padding: "VALID"}(
          Reshape(GatherV2(x, upto(size(1)) + i * dilations[1], 1), join(list(size(0) * size(1)), Shape(x)[2:])), mirrored[i]))
    outputs: Reshape(AddN(planes), input_sizes)
    drop: [data_format, padding, strides]

  - id: conv-3d-groups
    doc: Computes each group by itself.
    op: Conv3D
    trigger: differs("convolution-3d-groups")
    require:
      - that: groups <= 4096
        else: it has more than 4,096 groups
    let:
      axis: choose(data_format == "NCDHW", 1, -1)
      groups: dim(input, axis) / dim(filter, 3)
      inputs: "Split{num_split: groups}(axis, input)"
      filters: "Split{num_split: groups}(4, filter)"
    outputs: ConcatV2(each(i, groups, Self(inputs[i], filters[i])), axis)

  - id: addons-mish
    doc: Spells out the formula.
    op: Addons>Mish
    outputs: features * Tanh(Softplus(features))

  - id: addons-lisht
    doc: Spells out the formula.
    op: Addons>Lisht
    outputs: features * Tanh(features)

  - id: addons-tanhshrink
    doc: Spells out the formula.
    op: Addons>Tanhshrink
    outputs: features - Tanh(features)

  - id: addons-hardshrink
    doc: Selects zero between the bounds.
    op: Addons>Hardshrink
    outputs: Select(features < lower || features > upper, features, zeros())

  - id: addons-softshrink
    doc: Selects zero between the bounds, and takes the bound off elsewhere.
    op: Addons>Softshrink
    outputs: Select(features < lower, features - lower, Select(features > upper, features - upper, zeros()))

  - id: addons-gelu
    doc: Spells out the formula, or its approximation.
    op: [Gelu, Addons>Gelu]
    outputs: >-
      0.5 * features * (1 + choose(approximate,
        Tanh(0.7978845608028654 * (features + 0.044715 * features * Square(features))), Erf(features * 0.7071067811865476)))
