# Elementwise ops and activations, in terms of older ones.
format: 1

define:
  zero_where(test, x): SelectV2(test, cast(0, dtype(x)), x)

rules:
  - id: add-v2
    doc: Renames to Add.
    op: AddV2
    rename: Add

  # The kernel of 1.14 (GraphDef 38) computes Maximum(x, alpha * x), and that of
  # 2.4 (561) selects by sign. They differ for an alpha above 1, and on infinity
  # for an alpha of 0.
  - id: leaky-relu-maximum
    doc: Uses Maximum(x, alpha * x). That is right for an alpha in (0, 1], and is what 1.14 computes for any alpha.
    op: LeakyRelu
    trigger: rejected || alpha > 1 && target > 38 && made_before(39)
    when: alpha <= 1 && alpha > 0 || alpha > 1 && made_before(39)
    outputs: Maximum(features * alpha, features)

  - id: leaky-relu-select
    doc: Selects by sign for any other alpha, also on the releases before 2.4 whose own kernel would take the maximum.
    op: LeakyRelu
    trigger: >-
      rejected || producer != target &&
      (alpha == 0 && target < 561 || alpha > 1 && !made_before(39) && (target < 561 || made_before(561)))
    require:
      - that: alpha <= 1 || !made_before(561)
        else: for an alpha above 1, it is not known which of two results the releases from 1.15 to 2.3 give
    outputs: Select(features > 0, features, features * alpha)

  - id: selu
    doc: Spells out the scaled exponential unit.
    op: Selu
    outputs: Select(features < 0, (Exp(features) - 1) * 1.7580993408473768, features * 1.0507009873554805)

  - id: softmax-any-rank
    doc: Spells out the softmax for releases up to 1.10, whose kernel takes rank 2 only.
    op: [Softmax, LogSoftmax]
    trigger: target <= 26 && rank(logits) != 2 && (rank(logits) > 0 || producer == 0 || producer > 26)
    let:
      x: choose(T == double, logits, cast(logits, float))
      shifted: "x - Max{keep_dims: true}(x, -1)"
      total: "Sum{keep_dims: true}(Exp(shifted), -1)"
    outputs: cast(choose(op == "Softmax", Exp(shifted) / total, shifted - Log(total)), T)

  - id: div-no-nan
    doc: Selects zero where the divisor is zero.
    op: DivNoNan
    outputs: zero_where(y == 0, x / y)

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
    outputs: Maximum(Minimum(t, clip_value_max), clip_value_min)
