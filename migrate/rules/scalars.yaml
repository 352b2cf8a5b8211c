# Small ops on each element, and conversions.
format: 1

rules:
  - id: to-bool
    doc: Tests a scalar against zero or the empty string, and any other tensor for having elements.
    op: ToBool
    let:
      nonzero: choose(T == bool, input, input != choose(T == string, "", 0))
    outputs: choose(rank(input) == 0, nonzero, Select(Rank(input) == 0, Any(Reshape(nonzero, list(-1)), 0), Size(input) > 0))

  - id: leaky-relu-grad
    doc: Selects by the sign of the features.
    op: LeakyReluGrad
    outputs: Select(features > 0, gradients, gradients * alpha)

  - id: bessel
    doc: Undoes the scaling of the older op.
    op: [BesselI0, BesselI1]
    let:
      wide: choose(T == double, x, cast(x, float))
    outputs: cast(choose(op == "BesselI0", BesselI0e(wide), BesselI1e(wide)) * Exp(Abs(wide)), T)

  - id: as-string-of-string
    doc: Uses Identity for strings that need no padding.
    op: AsString
    when: T == string
    require:
      - that: width <= 0
        else: no older op pads a string
    become: Identity(input)
    drop: [fill, precision, scientific, shortest, width]

  - id: as-string-wider
    doc: Casts to a dtype that prints the same.
    op: AsString
    when: T == half || T == bfloat16 || (T == uint8 || T == uint16 || T == uint32) && fill != "+" && fill != " "
    become: Self(cast(input, choose(T == half || T == bfloat16, float, int64)))
