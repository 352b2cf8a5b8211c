# Elementwise ops and activations, in terms of older ones.
format: 1

define:
  zero_where(test, x): SelectV2(test, cast(0, dtype(x)), x)

rules:
  - id: add-v2
    doc: Renames to Add.
    op: AddV2
    rename: Add

  - id: leaky-relu-maximum
    doc: Uses Maximum(alpha * x, x). That is right for an alpha in (0, 1], and is what releases up to 1.14 compute for any alpha.
    op: LeakyRelu
    trigger: rejected || differs("leaky-relu-steep")
    when: alpha <= 1 && alpha > 0 || alpha > 1 && source_before("leaky-relu-steep")
    settles: maximum-nan
    outputs: Maximum(features * alpha, features)

  - id: leaky-relu-select
    doc: Selects by sign for any other alpha, also on the releases up to 1.14, whose own kernel would take the maximum.
    op: LeakyRelu
    trigger: rejected || differs("leaky-relu-steep") || differs("leaky-relu-flat") && target_before("leaky-relu-flat")
    when: alpha <= 1 || !source_before("leaky-relu-steep")
    outputs: Select(features > 0, features, features * alpha)

  - id: selu
    doc: Spells out the scaled exponential unit.
    op: Selu
    settles: exp-overflow
    outputs: Select(features < 0, (Exp(features) - 1) * 1.7580993408473768, features * 1.0507009873554805)

  - id: softmax-any-rank
    doc: Spells out the softmax for releases up to 1.10, whose kernel takes rank 2 only.
    op: [Softmax, LogSoftmax]
    trigger: differs("softmax-rank")
    settles: [max-nan, exp-overflow, log-infinity]
    let:
      x: choose(T == double, logits, cast(logits, float))
      shifted: "x - Max{keep_dims: true}(x, -1)"
      total: "Sum{keep_dims: true}(Exp(shifted), -1)"
    outputs: cast(choose(op == "Softmax", Exp(shifted) / total, shifted - Log(total)), T)

  - id: div-no-nan
    doc: Selects zero where the divisor is zero, and as releases from 2.6 do, where a complex product underflows.
    op: DivNoNan
    trigger: rejected || differs("complex-div-no-nan")
    let:
      underflows: is_known(T) && is_complex(T) && !source_before("complex-div-no-nan")
    outputs: zero_where(choose(underflows, y == 0 || x * Conj(y) == 0, y == 0), x / y)

  - id: mul-no-nan
    doc: Selects zero where the second factor is zero.
    op: MulNoNan
    outputs: zero_where(y == 0, x * y)

  - id: x-times-or-over
    doc: Selects zero where x is zero.
    op: [Xdivy, Xlogy, Xlog1py]
    outputs: zero_where(x == 0, choose(op == "Xdivy", x / y, x * choose(op == "Xlogy", Log(y), Log1p(y))))

  - id: clip-by-value
    doc: Uses Minimum and Maximum.
    op: ClipByValue
    settles: maximum-nan
    outputs: Maximum(Minimum(t, clip_value_max), clip_value_min)

  - id: cross-entropy-broadcast
    doc: Broadcasts the logits and the labels to one shape.
    op: SoftmaxCrossEntropyWithLogits
    trigger: differs("cross-entropy-broadcast") || differs("cross-entropy-shapes")
    let:
      shape: BroadcastArgs(Shape(features), Shape(labels))
    become: Self(BroadcastTo(features, shape), BroadcastTo(labels, shape))
