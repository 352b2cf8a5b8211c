define:
  may_be_hard(): op != "NonMaxSuppressionV5" || !is_constant(soft_nms_sigma) || value(soft_nms_sigma) == 0

behaviours:
  - id: nms-threshold
    ops: [NonMaxSuppression, NonMaxSuppressionV2, NonMaxSuppressionV3, NonMaxSuppressionV4, NonMaxSuppressionV5, NonMaxSuppressionWithOverlaps]
    when: may_be_hard()
    before: Suppresses a box whose overlap is the threshold or more.
    after: Suppresses it only above the threshold.
    since: "1.15"
    changed_in: "2.5"
    inputs: Two boxes that overlap by exactly the threshold.
    witness: nms-threshold

  - id: nms-ties
    ops: [NonMaxSuppression, NonMaxSuppressionV2, NonMaxSuppressionV3, NonMaxSuppressionV4, NonMaxSuppressionV5, NonMaxSuppressionWithOverlaps]
    before: Takes boxes with equal scores in an order that its heap or sort happens to give.
    after: Takes the first of them first.
    changed_in: "2.1"
    inputs: Equal scores.
    witness: nms-ties

  - id: nms-flat-boxes
    ops: [NonMaxSuppression, NonMaxSuppressionV2, NonMaxSuppressionV3, NonMaxSuppressionV4, NonMaxSuppressionV5, NonMaxSuppressionWithOverlaps]
    before: Takes a box that does not suppress itself again and again, in place of those that follow.
    after: Takes each box once.
    since: "1.15"
    changed_in: "2.2"
    fails: before
    inputs: A box with no area, as padding and clipping give, or given overlaps with a low diagonal.
    witness: nms-flat-boxes

  - id: nms-sort
    ops: [NonMaxSuppression, NonMaxSuppressionV2]
    when: may_hold("negative", scores)
    before: Keeps a box whose score is the lowest float or -inf.
    after: Leaves that box out.
    changed_in: "1.9"
    inputs: A box that is masked by the lowest float or -inf.
    witness: nms-sort

  - id: nms-heap-ties
    ops: [NonMaxSuppression, NonMaxSuppressionV2]
    before: Takes boxes with equal scores in the order in which a sort leaves them.
    after: Takes them in another order.
    changed_in: "1.9"
    inputs: Equal scores.
    witness: nms-heap-ties

  - id: nms-half
    ops: [NonMaxSuppressionV2, NonMaxSuppressionV3, NonMaxSuppressionV4]
    when: T != T_threshold
    before: Reads the bits of a threshold as if it had the dtype of the boxes.
    after: Converts the threshold.
    since: "1.15"
    changed_in: "2.10"
    fails: before
    witness: nms-half

  - id: nms-soft
    ops: [NonMaxSuppressionV5]
    when: '!is_constant(soft_nms_sigma) || value(soft_nms_sigma) != 0'
    before: Drops a box whose overlap reaches iou_threshold, also where suppression is soft.
    after: Ignores iou_threshold there.
    changed_in: "2.5"
    inputs: Two boxes that overlap by iou_threshold or more.
    witness: nms-soft

  - id: nms-combined-ties
    ops: [CombinedNonMaxSuppression]
    before: Sorts the boxes of a class.
    after: Uses a heap, which has another order for ties.
    changed_in: "2.5"
    inputs: Equal scores within a class.
    witness: nms-combined-ties

  - id: resize-infinity
    ops: [ResizeBilinear]
    when: is_float(T) && (may_hold("inf", images) || may_hold("nan", images))
    before: Blends in the next pixel with weight 0, which spreads an infinity or a NaN.
    after: Reads only one pixel where the position is whole.
    since: "1.0"
    changed_in: "1.14"
    inputs: An infinity or a NaN.
    non_finite: true
    witness: resize-infinity

  - id: draw-boxes-half
    ops: [DrawBoundingBoxes, DrawBoundingBoxesV2]
    when: T == half
    before: Crashes on an image of halves.
    after: Draws on it.
    changed_in: "2.7"
    fails: before
    witness: draw-boxes-half

  - id: bmp-signature
    ops: [DecodeBmp]
    before: Does not look at the first two bytes.
    after: Needs them to be BM.
    changed_in: "2.4"
    fails: after
    inputs: A file that does not start with BM.
    witness: bmp-signature
