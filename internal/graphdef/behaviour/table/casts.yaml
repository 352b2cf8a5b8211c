define:
  is_quantized(t): one_of(t, qint8, quint8, qint16, quint16, qint32)
  # A NaN becomes 0 on both sides only in an unsigned dtype.
  fits_signed(half_range): within(x, list(-half_range - 0.99, half_range - 0.01)) && !may_hold("nan", x)
  is_wide_unsigned(t): one_of(t, uint32, uint64)

behaviours:
  - id: bfloat16-rounding
    ops: [Cast]
    when: DstT == bfloat16 && !Truncate && !one_of(SrcT, bfloat16, bool, int8, uint8)
    before: Truncates.
    after: Rounds to the nearest.
    changed_in: "1.11"
    witness: bfloat16-rounding

  - id: bfloat16-casts
    ops: [Cast]
    when: SrcT != DstT && (DstT == bfloat16 && SrcT != float || SrcT == bfloat16 && DstT != float)
    before: Casts bfloat16 only to and from float.
    after: Casts it to and from any number.
    changed_in: "1.8"
    fails: before
    witness: bfloat16-casts

  - id: rare-casts
    ops: [Cast]
    when: SrcT != DstT && (is_quantized(SrcT) || is_quantized(DstT) || one_of(SrcT, uint32, uint64) || one_of(DstT, uint32, uint64))
    before: Does not cast uint32, uint64 or a quantized dtype.
    after: Casts them.
    changed_in: "1.11"
    fails: before
    witness: rare-casts

  - id: narrow-cast-overflow
    ops: [Cast]
    when: >-
      is_float(SrcT) && (
        one_of(DstT, uint8, quint8) && !within(x, list(-0.99, 255.99)) || one_of(DstT, uint16, quint16) && !within(x, list(-0.99, 65535.99)) ||
        one_of(DstT, int8, qint8) && !fits_signed(128) || one_of(DstT, int16, qint16) && !fits_signed(32768))
    before: Wraps a float that an 8-bit or 16-bit integer cannot hold.
    after: Clips it, except in the last few elements of a tensor.
    changed_in: "2.13"
    inputs: A NaN, or a number outside the range of the integer.
    witness: narrow-cast-overflow

  - id: unsigned-folding
    ops: [Const, Cast, Bitcast]
    when: >-
      op == "Const" && is_wide_unsigned(dtype) ||
      op != "Const" && is_wide_unsigned(attr(choose(op == "Cast", "DstT", "type"))) && is_constant(input(0)) && rank(input(0)) > 0 && len(value(input(0))) > 4
    before: Gives zeros for a uint32 or uint64 tensor of more than four elements, if the optimizer works it out from constants.
    after: Gives the values.
    changed_in: "1.15"
    fails: before
    inputs: Any input, where such a tensor depends on constants alone.
    witness: unsigned-folding
