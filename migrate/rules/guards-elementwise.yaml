# Guards for elementwise ops: each gives the source's result on the inputs for which the kernels differ.
format: 1

define:
  on_each_input(dtype): choose(one_of(op, "RealDiv", "Div"), Self(cast(input(0), dtype), cast(input(1), dtype)), Self(cast(input(0), dtype)))
  may_spoil(result, t): choose(may_hold("nan", t), spoiled(result, IsNan(t)), result)
  # The rows for which a softmax is NaN: those with a NaN, with infinity, or with nothing but minus infinity.
  undefined_rows(x): 'Any{keep_dims: true}(IsNan(x - Max{keep_dims: true}(x, -1)), -1)'
  is_pole(t): t <= 0 && t == Floor(t)
  is_even(t): t * 0.5 == Floor(t * 0.5)

rules:
  - id: leaky-relu-keeps-infinity
    doc: Passes minus infinity on for an alpha of 0, as releases up to 1.14 do.
    op: LeakyRelu
    trigger: differs("leaky-relu-flat")
    when: '!target_before("leaky-relu-flat")'
    outputs: passing(features, features == -infinity, Self(features))

  - id: softmax-keeps-nan
    doc: Gives NaN for the whole of a row that has no softmax.
    op: [Softmax, LogSoftmax]
    trigger: differs("softmax-nan") && target_before("softmax-nan") || differs("onednn-softmax-nan")
    settles: max-nan
    outputs: spoiled(Self(logits), undefined_rows(logits))

  - id: cross-entropy-keeps-nan
    doc: Does the same for a cross entropy and its gradient.
    op: [SoftmaxCrossEntropyWithLogits, SparseSoftmaxCrossEntropyWithLogits]
    trigger: differs("softmax-nan")
    when: target_before("softmax-nan")
    settles: max-nan
    let:
      plain: Self(features, labels)
    outputs: ["spoiled(plain.loss, flat(undefined_rows(features)))", "spoiled(plain.backprop, undefined_rows(features))"]

  - id: keep-nan
    doc: Passes a NaN on.
    op: [Tanh, Sign]
    trigger: differs("tanh-nan") || differs("sign-nan")
    when: choose(op == "Tanh", target_before("tanh-nan"), target_before("sign-nan"))
    outputs: passing(x, IsNan(x), Self(x))

  - id: sign-of-nan
    doc: Gives 0 for a NaN, as releases up to 2.3 do.
    op: Sign
    trigger: differs("sign-nan")
    outputs: replaced(Self(x), IsNan(x), 0)

  - id: maximum-keeps-nan
    doc: Gives NaN where either input is one.
    op: [Maximum, Minimum]
    trigger: differs("maximum-nan")
    when: target_before("maximum-nan")
    outputs: may_spoil(may_spoil(Self(x, y), x), y)

  - id: keep-infinity
    doc: Passes infinity on.
    op: [Sqrt, Log]
    trigger: differs("sqrt-infinity") || differs("log-infinity")
    when: choose(op == "Sqrt", target_before("sqrt-infinity"), target_before("log-infinity"))
    outputs: passing(x, x == infinity, Self(x))

  - id: rsqrt-of-infinity
    doc: Gives 0 for infinity.
    op: Rsqrt
    trigger: differs("rsqrt-infinity")
    when: target_before("rsqrt-infinity")
    outputs: replaced(Self(x), x == infinity, 0)

  - id: exp-in-two-steps
    doc: Takes the last factor of e apart, for the numbers just below those that overflow.
    op: Exp
    trigger: differs("exp-overflow")
    when: target_before("exp-overflow")
    let:
      high: cast(x > 88, T)
    outputs: Self(x - high) * (high * 1.718281828459045 + 1)

  - id: in-double-precision
    doc: Works in double precision, where a kernel for single precision loses large or small numbers.
    op: [RealDiv, Div, Reciprocal, Inv, Log, Sin]
    trigger: >-
      differs("complex-division") && target_before("complex-division") || differs("complex-log-range") && target_before("complex-log-range") ||
      differs("sine-range") && target_before("sine-range")
    outputs: cast(on_each_input(choose(T == float, double, complex128)), T)

  - id: floor-div-exact
    doc: Rounds a truncated quotient down, which cannot overflow.
    op: FloorDiv
    trigger: differs("floor-div-overflow")
    when: target_before("floor-div-overflow")
    let:
      truncated: Div(x, y)
    outputs: truncated - cast(truncated * y != x && (x < 0) != (y < 0), T)

  - id: floor-mod-by-infinity
    doc: Gives the source's result for an infinite divisor of the other sign.
    op: FloorMod
    trigger: differs("floor-mod-infinity")
    let:
      plain: Self(x, y)
    outputs: >-
      choose(target_before("floor-mod-infinity"),
        Select(IsNan(plain) && IsFinite(x) && IsInf(y), y * filled(plain, 1), plain), replaced(plain, IsInf(plain), nan))

  - id: never-by-minus-one
    doc: Moves the sign of a divisor of -1 to the dividend, where it wraps around and does not crash.
    op: [Div, FloorDiv, TruncateDiv, FloorMod, TruncateMod]
    trigger: differs("lowest-by-minus-one")
    let:
      sign: 1 - 2 * cast(y == -1, T)
    outputs: Self(x * sign, y * sign)

  - id: range-of-the-source
    doc: Multiplies the step by the index, or adds it up, as the source did.
    op: Range
    trigger: differs("range-steps")
    let:
      steps: Size(Self(start, limit, delta))
    outputs: >-
      choose(target_before("range-steps"), flat(start) + cast(upto(steps), float) * flat(delta),
        Cumsum(join(flat(start), Tile(flat(delta), list(steps))), 0)[:steps])

  - id: cast-wraps
    doc: Casts by way of int32, which wraps around as releases up to 2.12 do.
    op: Cast
    trigger: differs("narrow-cast-overflow")
    when: '!target_before("narrow-cast-overflow")'
    become: Self(int(x))

  - id: digamma-of-zero
    doc: Gives the source's result at 0.
    op: Digamma
    trigger: differs("digamma-zero")
    outputs: replaced(Self(x), x == 0, choose(target_before("digamma-zero"), -infinity, choose(source_before("digamma-poles"), infinity, nan)))

  - id: digamma-at-poles
    doc: Gives the source's result at 0 and the negative integers.
    op: Digamma
    trigger: differs("digamma-poles")
    outputs: replaced(Self(x), is_pole(x), choose(target_before("digamma-poles"), nan, infinity))

  - id: polygamma-at-poles
    doc: Does the same for the derivatives of even order. The odd ones are infinite there in every release.
    op: Polygamma
    trigger: differs("digamma-poles")
    let:
      differing: is_pole(x) && a >= 0 && is_even(a)
    outputs: >-
      choose(target_before("digamma-poles"), replaced(Self(a, x), differing, nan),
        replaced(replaced(Self(a, x), differing, -infinity), differing && a == 0, infinity))

  - id: zeta-at-poles
    doc: Gives the source's result where q is 0 or a negative integer.
    op: Zeta
    trigger: differs("zeta-poles")
    outputs: replaced(Self(x, q), is_pole(q) && !(x <= 1) && !is_even(x), choose(target_before("zeta-poles"), nan, infinity))

  - id: betainc-of-zero
    doc: Gives the source's result where a or b is 0.
    op: Betainc
    trigger: differs("betainc-zero")
    let:
      plain: Self(a, b, x)
      has_limit: '!(a < 0 || b < 0 || x < 0 || x > 1) && (a != 0 || b != 0)'
    outputs: >-
      choose(target_before("betainc-zero"), replaced(replaced(plain, has_limit && a == 0, 1), has_limit && b == 0, 0),
        replaced_where(plain, a == 0 || b == 0, nan))

  - id: igamma-of-infinity
    doc: Gives the source's result where the terms of a huge a overflow against each other.
    op: [Igamma, Igammac, IgammaGradA, RandomGammaGrad]
    trigger: differs("igamma-infinity")
    settles: log-infinity
    let:
      plain: Self(input(0), input(1))
      overflows: input(0) > 1e30 && input(1) > 0 && IsNan(input(0) * Log(input(1)) - input(1) - Lgamma(input(0)))
      lost: choose(op == "Igammac", overflows && IsFinite(input(1)), overflows)
    outputs: >-
      choose(!target_before("igamma-infinity"), replaced(plain, lost, nan),
        choose(op == "Igammac", Select(lost, cast(input(1) < input(0), T), plain), replaced(plain, lost, 0)))

  - id: igamma-without-nan
    doc: Keeps a NaN from the kernel, which would never end.
    op: [Igamma, Igammac]
    trigger: differs("igamma-nan")
    outputs: replaced(Self(replaced(a, IsNan(a), 1), replaced(x, IsNan(x), 1)), IsNan(a) || IsNan(x), nan)

  - id: erfinv-outside
    doc: Gives the source's result outside the domain.
    op: [Erfinv, Ndtri]
    trigger: differs("erfinv-domain")
    when: '!rejected'
    let:
      below: x < choose(op == "Ndtri", 0, -1)
    outputs: >-
      choose(target_before("erfinv-domain"), replaced(Self(x), below || x > 1, nan), replaced(replaced(Self(x), below, -infinity), x > 1, infinity))

  - id: erf-clipped
    doc: Clips the input at 30, long after the result has become 1.
    op: Erf
    trigger: differs("erf-infinity")
    when: target_before("erf-infinity")
    outputs: Self(replaced(replaced(x, x > 30, 30), x < -30, -30))
