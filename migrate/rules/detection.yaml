# Non-maximum suppression, one version at a time, and across its changes of kernel.
format: 1

define:
  pad_to(vector, size): Pad(vector, list(list(0, size - Size(vector))))
  above(scores, floor): cast(Reshape(Where(scores > cast(floor, dtype(scores))), list(-1)), int32)
  # The indices of the scores above floor, best first. TopKV2 keeps ties in order.
  in_order(scores, floor): Gather(above(scores, floor), TopKV2(Gather(scores, above(scores, floor)), Size(above(scores, floor))).indices)
  ranks(order): cast(Range(Size(order), 0, -1), float)
  by_rank(order, boxes, most, threshold): >-
    Gather(order, NonMaxSuppressionV2(cast(Gather(boxes, order), float), ranks(order), most, cast(threshold, float)))
  ties_need_ranks(): target_before("nms-ties") && !source_before("nms-ties")

  # The float beside a threshold, so that > does what >= did, or the reverse.
  moved(threshold): >-
    choose(target_before("nms-threshold"), Maximum(NextAfter(cast(threshold, float), 1), 1e-37), cast(threshold, float) * 0.99999994)
  # No threshold lies beyond 0 or 1. There the boxes become points, of which none
  # overlap, or one and the same square.
  at_the_end(threshold): cast(cast(threshold, float) == choose(target_before("nms-threshold"), 1, 0), float)
  stand_in(): choose(target_before("nms-threshold"), list(0, 0, 0, 0), list(0, 0, 1, 1))
  boxes_for(boxes, threshold): >-
    choose(is_constant(threshold) && value(threshold) > 0 && value(threshold) < 1, cast(boxes, float),
           cast(boxes, float) * (1 - at_the_end(threshold)) + at_the_end(threshold) * stand_in())

  # Each box with no area becomes a square of its own, away from all the others.
  with_area(boxes): Select(is_flat(boxes), squares(cast(Range(0, Shape(boxes)[0], 1), float) * 2, Max(Abs(boxes), list(0, 1))), boxes)
  is_flat(boxes): Prod(Sum(Reshape(boxes, list(-1, 2, 2)) * list(list(-1), list(1)), 1), 1) == 0
  squares(left, reach): Reshape(left, list(-1, 1)) * list(0, 1, 0, 1) + Maximum(reach, 1) * list(2, 0, 3, 0) + list(0, 0, 0, 1)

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
    let:
      v3: NonMaxSuppressionV3(boxes, scores, max_output_size, iou_threshold, score_threshold)
    outputs:
      - choose(pad_to_max_output_size, pad_to(v3, max_output_size), v3)
      - Size(v3)

  - id: nms-ties
    doc: Replaces scores by ranks for releases before 2.1, which break ties in another order.
    op: [NonMaxSuppression, NonMaxSuppressionV2, NonMaxSuppressionV3]
    trigger: differs("nms-ties")
    when: ties_need_ranks()
    settles: [nms-sort, nms-heap-ties, top-k-nan, top-k-nan-first]
    let:
      floor: choose(op == "NonMaxSuppressionV3", score_threshold, lowest(dtype(scores)))
    outputs: by_rank(in_order(scores, floor), boxes, max_output_size, iou_threshold)

  - id: nms-ties-padded
    doc: Does the same for V4.
    op: NonMaxSuppressionV4
    trigger: differs("nms-ties")
    when: ties_need_ranks()
    settles: [nms-sort, nms-heap-ties, top-k-nan, top-k-nan-first]
    let:
      kept: by_rank(in_order(scores, score_threshold), boxes, max_output_size, iou_threshold)
    outputs:
      - choose(pad_to_max_output_size, pad_to(kept, max_output_size), kept)
      - Size(kept)

  - id: nms-ties-scored
    doc: Does the same for V5 where it is not soft.
    op: NonMaxSuppressionV5
    trigger: differs("nms-ties")
    when: ties_need_ranks() && value(soft_nms_sigma) == 0
    settles: [nms-sort, nms-heap-ties, top-k-nan, top-k-nan-first]
    let:
      kept: by_rank(in_order(scores, score_threshold), boxes, max_output_size, iou_threshold)
      best: Gather(scores, kept)
    outputs:
      - choose(pad_to_max_output_size, pad_to(kept, max_output_size), kept)
      - choose(pad_to_max_output_size, pad_to(best, max_output_size), best)
      - Size(kept)

  - id: nms-ties-overlaps
    doc: Does the same for given overlaps.
    op: NonMaxSuppressionWithOverlaps
    trigger: differs("nms-ties")
    when: ties_need_ranks()
    settles: [top-k-nan, top-k-nan-first]
    let:
      order: in_order(scores, score_threshold)
    outputs: Gather(order, Self(GatherV2(Gather(overlaps, order), order, 1), ranks(order), max_output_size, overlap_threshold, 0))

  - id: nms-masked-boxes
    doc: Leaves out the boxes whose score is the lowest float or -inf, or raises that score by one float, as the source calls for.
    op: [NonMaxSuppression, NonMaxSuppressionV2]
    trigger: differs("nms-sort")
    settles: maximum-nan
    let:
      kept: above(scores, lowest(float))
      raised: Maximum(cast(scores, float), -3.4028233e38)
    outputs: >-
      choose(target_before("nms-sort"),
        Gather(kept, NonMaxSuppressionV2(Gather(boxes, kept), Gather(scores, kept), max_output_size, cast(iou_threshold, float))),
        NonMaxSuppressionV2(boxes, raised, max_output_size, cast(iou_threshold, float)))

  - id: nms-v3
    doc: Runs V2 on the boxes above the score threshold.
    op: NonMaxSuppressionV3
    let:
      kept: above(scores, score_threshold)
    outputs: >-
      Gather(kept, NonMaxSuppressionV2(cast(Gather(boxes, kept), float), cast(Gather(scores, kept), float),
                                       max_output_size, cast(iou_threshold, float)))

  - id: nms-v2
    doc: Turns a constant threshold into the attr of NonMaxSuppression.
    op: NonMaxSuppressionV2
    become: "NonMaxSuppression{iou_threshold: value(iou_threshold)}(boxes, scores, max_output_size)"

  - id: nms-half
    doc: Works in float where the kernel would misread a threshold of another dtype.
    op: [NonMaxSuppressionV3, NonMaxSuppressionV4]
    trigger: differs("nms-half")
    become: Self(cast(boxes, float), cast(scores, float), max_output_size, cast(iou_threshold, float), cast(score_threshold, float))

  - id: nms-half-v2
    doc: Does the same for V2.
    op: NonMaxSuppressionV2
    trigger: differs("nms-half")
    become: Self(cast(boxes, float), cast(scores, float), max_output_size, cast(iou_threshold, float))

  - id: nms-threshold
    doc: Moves the overlap threshold by one float between the releases that suppress at it and those that suppress above it.
    op: [NonMaxSuppressionV3, NonMaxSuppressionV4]
    trigger: differs("nms-threshold")
    settles: maximum-nan
    become: Self(boxes_for(boxes, iou_threshold), cast(scores, float), max_output_size, moved(iou_threshold), cast(score_threshold, float))

  - id: nms-threshold-v2
    doc: Does the same for V2, which also stands in for the first version.
    op: [NonMaxSuppression, NonMaxSuppressionV2]
    trigger: differs("nms-threshold")
    settles: maximum-nan
    let:
      threshold: cast(iou_threshold, float)
    become: NonMaxSuppressionV2(boxes_for(boxes, threshold), cast(scores, float), max_output_size, moved(threshold))

  - id: nms-threshold-v5
    doc: Does the same for V5.
    op: NonMaxSuppressionV5
    trigger: differs("nms-threshold")
    when: value(soft_nms_sigma) == 0
    settles: maximum-nan
    let:
      wide: >-
        Self(boxes_for(boxes, iou_threshold), cast(scores, float), max_output_size, moved(iou_threshold),
             cast(score_threshold, float), cast(0, float))
    outputs: [wide.selected_indices, "cast(wide.selected_scores, T)", wide.valid_outputs]

  - id: nms-threshold-overlaps
    doc: Compares the given overlaps with the threshold first, as the source would.
    op: NonMaxSuppressionWithOverlaps
    trigger: differs("nms-threshold")
    let:
      suppresses: choose(target_before("nms-threshold"), overlaps > overlap_threshold, overlaps >= overlap_threshold)
    become: Self(cast(suppresses, float), scores, max_output_size, 0.5, score_threshold)

  - id: nms-soft-same-boxes
    doc: Raises the overlap threshold to 1 for releases before 2.5, which apply it to soft suppression too.
    op: NonMaxSuppressionV5
    trigger: differs("nms-soft")
    when: target_before("nms-soft") && value(soft_nms_sigma) > 0
    become: Self(boxes, scores, max_output_size, 1, score_threshold, soft_nms_sigma)
    caveat: Soft suppression before 2.5 drops the second of two boxes that are exactly the same, and later releases lower its score.

  - id: nms-flat-boxes
    doc: Gives every box an area for releases 1.15 to 2.1, which would take one that has none again and again.
    op: [NonMaxSuppressionV3, NonMaxSuppressionV4]
    trigger: differs("nms-flat-boxes")
    settles: &of-finite-boxes [maximum-nan, max-nan]
    become: Self(with_area(cast(boxes, float)), cast(scores, float), max_output_size, cast(iou_threshold, float), cast(score_threshold, float))

  - id: nms-flat-boxes-v2
    doc: Does the same for V2, which also stands in for the first version.
    op: [NonMaxSuppression, NonMaxSuppressionV2]
    trigger: differs("nms-flat-boxes")
    settles: *of-finite-boxes
    become: NonMaxSuppressionV2(with_area(cast(boxes, float)), cast(scores, float), max_output_size, cast(iou_threshold, float))

  - id: nms-flat-boxes-v5
    doc: Does the same for V5.
    op: NonMaxSuppressionV5
    trigger: differs("nms-flat-boxes")
    settles: *of-finite-boxes
    let:
      wide: >-
        Self(with_area(cast(boxes, float)), cast(scores, float), max_output_size, cast(iou_threshold, float),
             cast(score_threshold, float), cast(soft_nms_sigma, float))
    outputs: [wide.selected_indices, "cast(wide.selected_scores, T)", wide.valid_outputs]

  - id: nms-flat-boxes-overlaps
    doc: Makes each box suppress itself, for the same releases.
    op: NonMaxSuppressionWithOverlaps
    trigger: differs("nms-flat-boxes")
    let:
      own: Fill(Shape(scores), Abs(overlap_threshold) * 2 + 1)
    become: Self(MatrixSetDiag(overlaps, own), scores, max_output_size, overlap_threshold, score_threshold)
