# Guards for kernels that crash on an empty input, or leave a part of their result unset.
format: 1

rules:
  - id: reverse-with-spare-axis
    doc: Adds a last axis, which keeps the kernel off its path for rank 3.
    op: ReverseV2
    trigger: differs("reverse-empty")
    outputs: Reshape(Self(ExpandDims(ExpandDims(tensor, -1), -1), axis % cast(Maximum(Rank(tensor), 1), Tidx)), Shape(tensor))

  - id: conv-3d-transpose-zeros
    doc: Gives zeros for an empty filter or gradient.
    op: Conv3DBackpropInputV2
    trigger: differs("transposed-convolution-empty")
    outputs: Fill(int(input_sizes), cast(0, T))
    drop: [data_format, dilations, padding, strides]

  - id: fingerprint-never-empty
    doc: Adds a row to the batch, and drops its fingerprint.
    op: Fingerprint
    trigger: differs("fingerprint-empty")
    outputs: Self(join(data, Fill(join(list(1), Shape(data)[1:]), cast(choose(T == string, "", choose(T == bool, false, 0)), T))), method)[:-1]

  - id: decode-raw-nothing
    doc: Cuts off the number that the kernel makes up for empty strings.
    op: DecodeRaw
    trigger: differs("decode-raw-empty")
    let:
      plain: Self(bytes)
    outputs: Slice(plain, Fill(list(Rank(plain)), 0), join(Shape(bytes), Shape(plain)[-1:] * int(Any(flat(bytes) != "", 0))))

  - id: padded-raw-as-bytes
    doc: Decodes single bytes, and puts them together.
    op: DecodePaddedRaw
    trigger: differs("padded-raw-rows")
    let:
      width: choose(one_of(out_type, double, int64), 8, choose(one_of(out_type, float, int32), 4, 2))
      grouped: 'Reshape(Self{out_type: uint8}(input_bytes, fixed_length), join(Shape(input_bytes), list(fixed_length / width, width)))'
    outputs: 'Bitcast{"type": out_type}(choose(little_endian, grouped, ReverseV2(grouped, list(-1))))'
