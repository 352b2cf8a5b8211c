# What a GPU or XLA runs, and the plain kernel of a CPU does not.
behaviours:
  - id: gradient-3d-dilation
    ops: [Conv3DBackpropInputV2, Conv3DBackpropFilterV2]
    when: any(i, len(dilations), dilations[i] != 1)
    before: Takes only dilations of 1, unless oneDNN replaces the kernel.
    fails: before
    device: cpu
    witness: gradient-3d-dilation

  - id: convolution-3d-groups
    ops: [Conv3D]
    when: dim(filter, 3) > 0 && dim(input, choose(data_format == "NCDHW", 1, -1)) > dim(filter, 3)
    before: Needs a filter as deep as the input, and in 1.15 gives wrong values without one.
    fails: before
    device: cpu
    witness: convolution-3d-groups

  - id: random-automatic-algorithm
    ops: [StatelessRandomUniformV2, StatelessRandomNormalV2, StatelessTruncatedNormalV2, StatelessRandomUniformIntV2,
          StatelessRandomUniformFullIntV2, RngReadAndSkip]
    when: choose(is_constant(alg), value(alg) == 3, !contains(op_of(alg), "StatelessRandomGet"))
    before: Rejects algorithm 3, which leaves the choice to the device.
    after: Chooses Philox.
    changed_in: "2.7"
    fails: before
    inputs: Algorithm 3.
    certain: is_constant(alg)
    witness: random-automatic-algorithm
