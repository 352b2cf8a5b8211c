# Dtypes that an op gained, where no wider one holds their values: cast-around does the rest.
format: 1

define:
  # The plain integer with the same bits.
  plain(t): choose(one_of(t, qint8, quint8), int8, choose(one_of(t, qint16, quint16), int16, choose(one_of(t, qint32, uint32), int32, int64)))
  has_plain_form(t): one_of(t, qint8, quint8, qint16, quint16, qint32, uint32, uint64)
  bits(x): 'Bitcast{"type": plain(dtype(x))}(x)'
  all_bits(tensors): each(i, len(tensors), bits(tensors[i]))
  restored(x): 'Bitcast{"type": T}(x)'

rules:
  - id: unsigned-arithmetic
    doc: Computes on the same bits as a signed integer, which wraps around alike.
    op: [Add, AddV2, Mul, Square, Sub]
    when: one_of(T, uint32, uint64)
    outputs: restored(choose(op == "Square", bits(x) * bits(x), choose(op == "Mul", bits(x) * bits(y), choose(op == "Sub", bits(x) - bits(y), bits(x) + bits(y)))))

  - id: compare-bits
    doc: Compares quantized and unsigned values as plain integers.
    op: [Equal, NotEqual]
    when: has_plain_form(T)
    become: Self(bits(x), bits(y))

  - id: pack-bits
    doc: Stacks them likewise.
    op: Pack
    when: has_plain_form(T)
    outputs: restored(Self(all_bits(values)))

  - id: stitch-bits
    doc: Stitches them likewise.
    op: [DynamicStitch, ParallelDynamicStitch]
    when: has_plain_form(T)
    outputs: restored(Self(indices, all_bits(data)))

  - id: sparse-to-dense-bits
    doc: Spreads them likewise.
    op: SparseToDense
    when: has_plain_form(T)
    outputs: restored(Self(sparse_indices, output_shape, bits(sparse_values), bits(default_value)))

  - id: arg-extreme-of-bools
    doc: Finds the first true or the first false, by the least of their positions.
    op: [ArgMax, ArgMin]
    when: T == bool
    let:
      at: int(dimension) % Rank(input)
      size: Shape(input)[at]
      positions: Reshape(upto(size), either(upto(Rank(input)) == at, size, 1))
    outputs: cast(Min(either(choose(op == "ArgMax", input, !input), positions, size), at) % size, output_type)
