# Ops whose kernel changed its result under one signature.
format: 1

rules:
  - id: no-old-quantization
    op: [QuantizeAndDequantizeV2, QuantizeAndDequantizeV3]
    trigger: >-
      producer != target && (target < 38 && source >= 38 ||
      original && source < 38 && (producer == 0 || producer > 21 || stated_before(38)))
    refuse: These ops quantize to other steps up to 1.10 than from 1.14 on.

  - id: no-bfloat16-rounding
    op: Cast
    trigger: target <= 26 && source > 26 && !Truncate && is_known(DstT) && DstT == bfloat16 && SrcT != bfloat16
    refuse: Up to 1.10 a cast to bfloat16 truncates, and later ones round.

  - id: bfloat16-truncation
    doc: Keeps the truncation of a cast to bfloat16 from 1.10 or earlier.
    op: Cast
    trigger: original && target > 26 && source <= 26 && !Truncate && is_known(DstT) && DstT == bfloat16 && SrcT == float && made_before(27)
    become: "Self{Truncate: true}(x)"

  - id: max-pool-argmax
    doc: Takes the batch out of the indices, where the CPU kernel of 1.10 counts it in.
    op: MaxPoolWithArgmax
    trigger: target < 38 && source >= 38 && !include_batch_in_index
    let:
      pooled: Self(input)
    outputs:
      - pooled.output
      - pooled.argmax % cast(Prod(Shape(input)[1:], 0), Targmax)
