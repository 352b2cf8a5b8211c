define:
  is_whole(t): is_constant(t) && one_of(value(t), 1, -1, 2, -2)
  may_be_minus_one(t): may_hold("negative", t) && (!is_constant(t) || rank(t) != 0 || value(t) == -1)
  may_be_long(): '!is_scalar(start) || !is_scalar(limit) || !is_scalar(delta) || (value(limit) - value(start)) / value(delta) > 1000'
  is_scalar(t): is_constant(t) && rank(t) == 0
  exceeds_int32(n): n > 2147483647 || n < -2147483647

behaviours:
  - id: maximum-nan
    ops: [Maximum, Minimum]
    when: is_float(T) && (may_hold("nan", x) || may_hold("nan", y))
    before: Skips a NaN in its second input, and the optimizer can swap the two.
    after: Gives NaN.
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: maximum-nan

  - id: sign-nan
    ops: [Sign]
    when: is_float(T) && may_hold("nan", x)
    before: Gives 0 for NaN.
    after: Gives NaN.
    changed_in: "2.4"
    inputs: A NaN.
    non_finite: true
    witness: sign-nan

  - id: sqrt-infinity
    ops: [Sqrt]
    when: T == float && may_hold("inf", x)
    before: Can give NaN for infinity.
    after: Gives infinity.
    changed_in: "2.9"
    inputs: Infinity.
    non_finite: true
    witness: sqrt-infinity

  - id: rsqrt-infinity
    ops: [Rsqrt]
    when: T == float && may_hold("inf", x)
    before: Can give NaN for infinity.
    after: Gives 0.
    changed_in: "2.1"
    inputs: Infinity.
    non_finite: true
    witness: rsqrt-infinity

  - id: log-infinity
    ops: [Log]
    when: T == float && may_hold("inf", x)
    before: Can give 88.7 for infinity.
    after: Gives infinity.
    changed_in: "1.14"
    inputs: Infinity.
    non_finite: true
    witness: log-infinity

  - id: exp-overflow
    ops: [Exp]
    when: T == float && !within(x, list(-infinity, 88))
    before: Can overflow from 88.4.
    after: Overflows from 88.73, where floats end.
    changed_in: "2.5"
    inputs: A number from 88.4 to 88.73.
    witness: exp-overflow

  - id: divide-by-sqrt
    ops: [RealDiv, Div]
    when: op_of(y) == "Sqrt"
    before: Lets the optimizer turn the Sqrt into an Rsqrt, even if that is fetched too.
    after: Leaves a Sqrt that is fetched alone.
    since: "1.10"
    changed_in: "1.13"
    fails: before
    inputs: Any input, if the divisor is fetched as well.
    witness: divide-by-sqrt

  - id: complex-division
    ops: [RealDiv, Div, Reciprocal, Inv]
    when: T == complex64
    before: Can give NaN where the square of the divisor is out of range.
    after: Scales first.
    changed_in: "2.7"
    inputs: A divisor whose magnitude is below 1e-19 or above 1e19.
    witness: complex-division

  - id: complex-div-no-nan
    ops: [DivNoNan]
    when: is_complex(T)
    before: Gives 0 only where the divisor is 0.
    after: Also gives 0 where a square or a product underflows.
    changed_in: "2.6"
    inputs: A magnitude below 1e-19, or 1e-154 for complex128.
    witness: complex-div-no-nan

  - id: floor-div-overflow
    ops: [FloorDiv]
    when: one_of(T, int32, int64) && !is_constant(y) && (may_hold("negative", x) || may_hold("negative", y))
    before: Overflows where the signs differ and the magnitudes add up to more than the dtype holds.
    after: Is exact.
    changed_in: "2.6"
    inputs: Operands of different signs, near the limits of the dtype.
    witness: floor-div-overflow

  - id: floor-mod-infinity
    ops: [FloorMod]
    when: is_float(T) && may_hold("inf", y)
    before: Gives NaN for an infinite divisor of the other sign.
    after: Gives the divisor.
    changed_in: "1.14"
    inputs: An infinite divisor.
    non_finite: true
    witness: floor-mod-infinity

  - id: round-integers
    ops: [Round]
    when: is_integer(T)
    before: Rounds 1 to 2, among others.
    after: Leaves integers as they are.
    changed_in: "1.14"
    fails: before
    inputs: Any input.
    witness: round-integers

  - id: round-integers-to-zero
    ops: [Round]
    when: is_integer(T)
    before: Gives 0 for every integer.
    after: Leaves integers as they are.
    since: "2.17"
    changed_in: "2.22"
    fails: before
    inputs: Any input.
    witness: round-integers-to-zero

  - id: compare-bfloat16
    ops: [Less, LessEqual]
    when: T == bfloat16
    before: Has two kernels for bfloat16, and takes neither.
    after: Has one.
    since: "1.10"
    changed_in: "1.15"
    fails: before
    device: cpu
    witness: compare-bfloat16

  - id: range-steps
    ops: [Range]
    when: Tidx == float && !is_whole(delta) && may_be_long()
    before: Adds the step again and again, so that errors pile up.
    after: Multiplies the step by the index.
    changed_in: "2.12"
    inputs: A fractional step, taken thousands of times.
    witness: range-steps

  - id: lowest-by-minus-one
    ops: [Div, FloorDiv, TruncateDiv, FloorMod, TruncateMod]
    when: one_of(T, int32, int64) && may_hold("negative", x) && may_be_minus_one(y)
    before: Crashes on the lowest integer divided by -1.
    after: Wraps around.
    changed_in: "2.6"
    fails: before
    inputs: The lowest integer, with a divisor of -1.
    witness: lowest-by-minus-one

  - id: complex-log-range
    ops: [Log]
    when: T == complex64
    before: Can give NaN where the square of the magnitude underflows.
    after: Gives the logarithm.
    since: "2.17"
    inputs: A magnitude below 1e-19.
    witness: complex-log-range

  - id: sine-range
    ops: [Sin]
    when: T == float && !within(x, list(-10000, 10000))
    before: Can give numbers far outside -1 to 1 for a large angle.
    after: Reduces the angle first.
    changed_in: "1.14"
    inputs: An angle beyond about 100,000.
    witness: sine-range

  - id: range-overflow
    ops: [Range]
    when: Tidx == int32 && is_constant(start) && is_constant(limit) && rank(start) == 0 && rank(limit) == 0 && exceeds_int32(value(limit) - value(start))
    before: Overflows as it counts the steps, and gives too few.
    after: Counts them without a sign.
    changed_in: "2.19"
    fails: before
    witness: range-overflow

  - id: accumulate-partial-shape
    ops: [AccumulateNV2]
    before: Crashes on a shape attr with a size that is not known.
    after: Takes it.
    changed_in: "1.8"
    fails: before
    inputs: Any input, if the shape attr is not complete.
    witness: accumulate-partial-shape
