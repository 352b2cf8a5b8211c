behaviours:
  - id: quantize-range
    ops: [QuantizeAndDequantizeV2, QuantizeAndDequantizeV3]
    when: signed_input
    before: Uses the steps from -127 to 127.
    after: Uses the steps from -128 to 127.
    changed_in: "1.9"
    inputs: A range whose negative end is the wider, or a number below the range.
    certain: '!range_given'
    witness: quantize-range

  - id: quantize-ties
    ops: [QuantizeAndDequantizeV2, QuantizeAndDequantizeV3]
    when: op == "QuantizeAndDequantizeV3" || round_mode != "HALF_UP"
    before: Rounds halves up.
    after: Rounds halves to even.
    changed_in: "1.11"
    inputs: A number exactly between two steps.
    witness: quantize-ties

  - id: quantize-scaled
    ops: [QuantizeV2, Dequantize]
    when: mode == "SCALED"
    before: Spreads the steps of mode SCALED over the larger magnitude of the range.
    after: Takes the finest steps with which both ends fit.
    changed_in: "1.9"
    inputs: Any signed dtype, and an unsigned one whose range reaches further below 0 than above.
    certain: one_of(T, qint8, qint16, qint32)
    witness: quantize-scaled

  - id: fake-quant-ties
    ops: [FakeQuantWithMinMaxArgs, FakeQuantWithMinMaxVars, FakeQuantWithMinMaxVarsPerChannel]
    before: Counts steps from the low end of the range.
    after: Counts them from 0, which rounds some halves the other way.
    changed_in: "2.9"
    inputs: A number exactly between two steps.
    witness: fake-quant-ties
