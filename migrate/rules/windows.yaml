# Newer forms of convolution, and other ops that slide a window.
format: 1

define:
  # Along one axis of a volume: how many windows there are, and for each window
  # and place in it, the position in the input, which may lie outside.
  windows(axis): >-
    choose(padding == "SAME", Shape(input)[axis] + strides[axis] - 1, Shape(input)[axis] - ksizes[axis] + strides[axis]) / strides[axis]
  margin(axis): choose(padding == "SAME", Maximum((windows(axis) - 1) * strides[axis] + ksizes[axis] - Shape(input)[axis], 0) / 2, 0)
  never_inset(axis): >-
    strides[axis] - ksizes[axis] < 2 || dim(input, axis) > 0 && (dim(input, axis) - 1) % strides[axis] + 1 - ksizes[axis] < 2
  positions(axis): column(upto(windows(axis)) * strides[axis] - margin(axis)) + upto(ksizes[axis])
  inside(axis): positions(axis) >= 0 && positions(axis) < Shape(input)[axis]
  # Combines two tables of windows by places into one.
  crossed(a, b): >-
    Reshape(ExpandDims(ExpandDims(a, 1), 3) + ExpandDims(b, 1), Shape(a) * Shape(b))
  crossed_all(a, b, c): crossed(crossed(a, b), c)

  # The part of the input that SAME windows cover, which leaves them no choice of where to start.
  covered(window, centred): Slice(input(0), spare(window) / 2 * choose(centred, 1, 0), Shape(input(0)) - spare(window))
  spare(window): Minimum(Maximum((Shape(input(0)) - 1) % strides + 1 - window, 0), Shape(input(0)))
  # The reach of a filter along each axis of its input.
  reach(filter): (Gather(join(Shape(filter)[:-2], list(1)), filter_axes(len(strides))) - 1) * choose(len(dilations) == 0, 1, dilations) + 1
  filter_axes(n): each(i, n, choose(contains(data_format, "NC"), choose(i < 2, n - 2, i - 2), choose(i == 0 || i == n - 1, n - 2, i - 1)))

rules:
  - id: windows-of-the-source
    doc: Cuts off what the windows of SAME padding leave over, on the sides that the source left it.
    op: [Conv2D, ExtractImagePatches]
    trigger: differs("same-padding-inset")
    let:
      centred: source_before("same-padding-inset")
    outputs: >-
      choose(op == "Conv2D", Self(covered(reach(input(1)), centred), input(1)),
        Self(covered(each(i, 4, (ksizes[i] - 1) * rates[i] + 1), centred)))

  - id: windows-of-the-source-3d
    doc: Does the same in three dimensions.
    op: [Conv3D, MaxPool3D, AvgPool3D, ExtractVolumePatches]
    trigger: differs("same-padding-inset-3d") || differs("onednn-same-padding-3d")
    let:
      centred: '!source_before("same-padding-inset-3d")'
    outputs: >-
      choose(op == "Conv3D", Self(covered(reach(input(1)), centred), input(1)),
        Self(covered(choose(contains(op, "Pool"), ksize, ksizes), centred)))

  - id: conv
    doc: Folds the batch axes into one, for a Conv2D or Conv3D.
    op: Conv
    require:
      - that: axes == 4 || axes == 5
        else: only convolutions over two or three axes have an older form
      - that: groups == 1
        else: its groups have no CPU kernel to compare a rewrite with
    let:
      axes: len(strides)
      first: data_format == "CHANNELS_FIRST"
      rates: choose(len(dilations) == 0, each(i, axes, 1), dilations)
      padded: choose(padding == "EXPLICIT", "VALID", padding)
      batch: Shape(input)[:batch_dims]
      folded: choose(batch_dims == 1, input, Reshape(input, join(list(count(batch)), Shape(input)[batch_dims:])))
      x: choose(padding == "EXPLICIT", Pad(folded, each(i, axes, list(explicit_paddings[2*i], explicit_paddings[2*i+1]))), folded)
      y: >-
        choose(axes == 4,
          Conv2D{strides: strides, dilations: rates, padding: padded, data_format: choose(first, "NCHW", "NHWC")}(x, filter),
          Conv3D{strides: strides, dilations: rates, padding: padded, data_format: choose(first, "NCDHW", "NDHWC")}(x, filter))
    outputs: choose(batch_dims == 1, y, Reshape(y, join(batch, Shape(y)[1:])))

  - id: extract-volume-patches
    doc: Gathers the voxels of each patch, with an added zero for the padding.
    op: ExtractVolumePatches
    drop: [padding, strides] # The functions above read them.
    require:
      - that: padding == "VALID" || never_inset(1) && never_inset(2) && never_inset(3) || !original || source_before("same-padding-inset-3d")
        else: releases from 2.5 start the patches elsewhere when they leave gaps
    let:
      sizes: Shape(input)
      voxels: count(sizes[1:4])
      at: >-
        either(crossed_all(int(inside(1)), int(inside(2)), int(inside(3))) == 3,
          crossed_all(positions(1) * sizes[2] * sizes[3], positions(2) * sizes[3], positions(3)), voxels)
      rows: ConcatV2(list(Reshape(input, list(sizes[0], voxels, sizes[4])), Fill(list(sizes[0], 1, sizes[4]), cast(0, T))), 1)
    outputs: >-
      Reshape(GatherV2(rows, at, 1), list(sizes[0], windows(1), windows(2), windows(3), sizes[4] * (ksizes[1] * ksizes[2] * ksizes[3])))
