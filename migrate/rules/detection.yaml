# Non-maximum suppression, one version at a time.
format: 1

define:
  pad_to(vector, size): Pad(vector, list(list(0, size - Size(vector))))
  # Of boxes with equal scores, 2.4 takes the first, and 1.14 any.
  ties_differ(): target < 561 && source > 38 && producer != target
  # 2.4 also suppresses a box whose overlap is exactly the threshold.
  threshold_differs(): (target == 561 && source >= 808 || source == 561 && target >= 808) && dtype(iou_threshold) == float
  moved(threshold): choose(target == 561, Maximum(NextAfter(threshold, 1), 1e-37), NextAfter(threshold, 0))

rules:
  - id: nms-v5
    doc: Uses V4 and gathers the scores. Soft suppression has no older form.
    op: NonMaxSuppressionV5
    require:
      - that: value(soft_nms_sigma) == 0
        else: soft suppression changes scores as it goes, which no older op does
    let:
      v4: NonMaxSuppressionV4(boxes, scores, max_output_size, iou_threshold, score_threshold)
      kept: Gather(scores, v4.selected_indices)
    outputs:
      - choose(pad_to_max_output_size, pad_to(v4.selected_indices, max_output_size), v4.selected_indices)
      - choose(pad_to_max_output_size, pad_to(kept, max_output_size), kept)
      - v4.valid_outputs

  - id: nms-v4
    doc: Uses V3, and counts and pads its result.
    op: NonMaxSuppressionV4
    trigger: rejected || ties_differ()
    let:
      v3: NonMaxSuppressionV3(boxes, scores, max_output_size, iou_threshold, score_threshold)
    outputs:
      - choose(pad_to_max_output_size, pad_to(v3, max_output_size), v3)
      - Size(v3)

  - id: nms-v3
    doc: Runs V2 on the boxes above the score threshold.
    op: NonMaxSuppressionV3
    trigger: rejected || ties_differ()
    let:
      above: cast(Reshape(Where(scores > cast(score_threshold, T)), list(-1)), int32)
    outputs: Gather(above, NonMaxSuppressionV2(Gather(boxes, above), Gather(scores, above), max_output_size, iou_threshold))

  - id: nms-ties
    doc: Replaces scores by ranks for releases before 2.4, which break ties in another order.
    op: [NonMaxSuppression, NonMaxSuppressionV2]
    trigger: ties_differ()
    let:
      order: TopKV2(scores, Size(scores)).indices
      sorted: cast(Gather(boxes, order), float)
      ranks: cast(Range(Size(scores), 0, -1), float)
    outputs: >-
      Gather(order, choose(op == "NonMaxSuppression",
        Self(sorted, ranks, max_output_size), Self(sorted, ranks, max_output_size, cast(iou_threshold, float))))

  - id: nms-v2
    doc: Turns a constant threshold into the attr of NonMaxSuppression.
    op: NonMaxSuppressionV2
    become: "NonMaxSuppression{iou_threshold: value(iou_threshold)}(boxes, scores, max_output_size)"

  - id: nms-threshold
    doc: Moves the overlap threshold by one float between 2.4, which suppresses at the threshold, and the releases that suppress above it.
    op: [NonMaxSuppressionV3, NonMaxSuppressionV4]
    trigger: threshold_differs()
    become: Self(boxes, scores, max_output_size, moved(iou_threshold), score_threshold)

  - id: nms-threshold-v2
    doc: Does the same for V2.
    op: NonMaxSuppressionV2
    trigger: threshold_differs()
    become: Self(boxes, scores, max_output_size, moved(iou_threshold))

  - id: nms-threshold-v5
    doc: Does the same for V5.
    op: NonMaxSuppressionV5
    trigger: threshold_differs()
    become: Self(boxes, scores, max_output_size, moved(iou_threshold), score_threshold, soft_nms_sigma)
