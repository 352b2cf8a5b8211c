# Single nodes that the target's optimizer would replace wrongly. The rule keep-apart sees to the patterns of several.
format: 1

rules:
  - id: divide-in-float
    doc: Divides in float, where the optimizer's reciprocal has a kernel.
    op: [Div, RealDiv, Xdivy, Pow]
    trigger: differs("reciprocal-bfloat16") || differs("reciprocal-root-bfloat16")
    outputs: cast(Self(cast(x, float), cast(y, float)), T)

  - id: round-the-quotient
    doc: Divides floats, and then rounds.
    op: [FloorDiv, TruncateDiv]
    trigger: differs("floor-div-by-one") || differs("truncate-div-of-one") || op == "TruncateDiv" && rejected && is_known(T) && is_float(T)
    let:
      quotient: RealDiv(x, y)
    outputs: choose(op == "FloorDiv", Floor(quotient), Select(quotient < 0, Ceil(quotient), Floor(quotient)))

  - id: power-of-broadcast-base
    doc: Broadcasts the base, which the optimizer would forget to.
    op: Pow
    trigger: differs("power-broadcast")
    become: Self(x * Fill(Shape(y), cast(1, T)), y)

  - id: log-softmax-fused
    doc: Takes the LogSoftmax that the optimizer makes of the two nodes from 1.14.
    op: Log
    trigger: differs("log-of-softmax")
    outputs: LogSoftmax(input_of(x, 0))
