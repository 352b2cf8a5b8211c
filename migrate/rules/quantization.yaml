# Guards for the ops that round to the steps of a quantized range.
format: 1

define:
  # A quotient as the kernel rounds it. The optimizer would multiply by the reciprocal of a constant.
  over(a, b): cast(cast(a, double) / cast(b, double), float)
  # A value, with the gradient that passes straight through to x.
  straight_through(x, value): StopGradient(value) + (finite(x) - StopGradient(finite(x)))
  finite(x): replaced(x, !IsFinite(x), 0)
  scale_to(step, end): Select(step * end > 0, step / end, cast(highest(T), T))

rules:
  - id: quantize-spelt-out
    doc: Spells out the source's steps, and its rounding of a number between two.
    op: [QuantizeAndDequantizeV2, QuantizeAndDequantizeV3]
    trigger: differs("quantize-range") || differs("quantize-ties")
    require:
      - that: axis == -1
        else: it has a range for each channel
    settles: [maximum-nan, max-nan]
    let:
      symmetric: signed_input && source_before("quantize-range")
      half_up: op == "QuantizeAndDequantizeV2" && round_mode == "HALF_UP"
      steps: cast(Pow(cast(2, double), cast(num_bits, double) - choose(signed_input, 1, 0)), T)
      top: steps - 1
      bottom: choose(!signed_input, cast(0, T), choose(narrow_range || symmetric, -top, -steps))
      least: choose(range_given, Reshape(input_min, list()), Min(flat(input), 0))
      most: choose(range_given, Reshape(input_max, list()), Max(flat(input), 0))
      high: choose(symmetric, Maximum(Abs(least), Abs(most)), most)
      low: choose(symmetric, -high, least)
      low_decides: scale_to(bottom, low) < scale_to(top, high)
      scale: Select(low_decides, scale_to(bottom, low), scale_to(top, high))
      step: Select(low_decides, low / bottom, high / top)
      first: Select(low_decides, low, bottom * step)
      x: choose(range_given, Maximum(Minimum(input, Select(low_decides, top * step, high)), first), input)
    outputs: >-
      straight_through(input,
        choose(source_before("quantize-ties"), Floor((x - first) * scale + 0.5) * step + first,
          choose(half_up, Floor(x * scale + 0.5), Round(x * scale)) * step))

  - id: fake-quant-of-the-source
    doc: Works out the step that the source takes, and moves each number half of the way there, so that no rounding can pick another.
    op: [FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, FakeQuantWithMinMaxVarsPerChannel]
    trigger: differs("fake-quant-ties")
    settles: maximum-nan
    let:
      bottom: choose(narrow_range, 1, 0)
      top: fold(n, i, num_bits, 1, 2 * n) - 1
      low: cast(min, float)
      width: cast(max, float) - low
      step: over(width, top - bottom)
      zero: cast(Floor(cast(Maximum(Minimum(bottom - over(low, step), top), bottom), double) + 0.5), float)
      first: (bottom - zero) * step
      shifted: Maximum(Minimum(inputs, (top - zero) * step), first) - first
      per_step: over(top - bottom, width)
      zero_index: Floor(-first * per_step + 0.5)
      index: >-
        choose(target_before("fake-quant-ties"),
          Floor(choose(op == "FakeQuantWithMinMaxVars", over(shifted, step), shifted * per_step) - zero_index + 0.5) + zero_index,
          Floor(choose(op == "FakeQuantWithMinMaxArgs", shifted * over(1, step), over(shifted, step)) + 0.5))
      moved: inputs + StopGradient((index * step - shifted) * 0.5)
    outputs: choose(op == "FakeQuantWithMinMaxArgs", Self(moved), Self(moved, min, max))
