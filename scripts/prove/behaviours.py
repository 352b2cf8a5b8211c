"""Kernels that changed under one signature, in both directions."""

from typing import List, Tuple

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor, Values

NEW = "2.22.0"
CPU = ["--device", "cpu"]
SOFT = ["--accept", "nms-soft-same-boxes", "--accept", "nms-ties"]


def laid(sizes: List[Values], first: bool) -> List[Values]:
    return [sizes[0], sizes[-1]] + sizes[1:-1] if first else sizes


def layers(g: Graph, first: bool) -> Tuple[List[Tensor], List[Tensor]]:
    """Each convolution and pooling with its gradients. Channels first, they take the same numbers transposed."""
    g.random = np.random.RandomState(3)

    def image(*dims: int) -> Tensor:
        value = g.values(*dims)
        return tf.constant(np.moveaxis(value, -1, 1) if first else value)

    flat = {"strides": laid([1, 2, 2, 1], first), "padding": "SAME", "data_format": "NCHW" if first else "NHWC"}
    deep = {"strides": laid([1, 2, 1, 2, 1], first), "padding": "SAME", "data_format": "NCDHW" if first else "NDHWC"}
    x, dy, v, dv = image(2, 4, 6, 4), image(2, 2, 3, 4), image(1, 4, 3, 6, 2), image(1, 2, 3, 3, 2)
    sizes, deep_sizes = laid([2, 4, 6, 4], first), laid([1, 4, 3, 6, 2], first)
    w, depthwise, w3 = g.values(3, 2, 4, 4), g.values(3, 2, 4, 1), g.values(2, 2, 3, 2, 2)
    window, deep_window = laid([1, 3, 2, 1], first), laid([1, 2, 2, 3, 1], first)
    pooled, deep_pooled = g.MaxPool(input=x, ksize=window, **flat), g.MaxPool3D(input=v, ksize=deep_window, **deep)
    images = [
        g.Conv2D(input=x, filter=w, **flat),
        g.Conv2DBackpropInput(input_sizes=sizes, filter=w, out_backprop=dy, **flat),
        g.Conv2D(input=x, filter=w, **dict(flat, strides=[1] * 4, dilations=laid([1, 1, 2, 1], first))),
        g.DepthwiseConv2dNative(input=x, filter=depthwise, **flat),
        g.DepthwiseConv2dNativeBackpropInput(input_sizes=sizes, filter=depthwise, out_backprop=dy, **flat),
        g.Conv3D(input=v, filter=w3, **deep),
        g.Conv3DBackpropInputV2(input_sizes=deep_sizes, filter=w3, out_backprop=dv, **deep),
        pooled,
        g.MaxPoolGrad(orig_input=x, orig_output=pooled, grad=dy, ksize=window, **flat),
        g.MaxPoolV2(input=x, ksize=window, **flat),
        g.MaxPoolGradV2(orig_input=x, orig_output=pooled, grad=dy, ksize=window, **flat),
        g.AvgPool(value=x, ksize=window, **flat),
        g.AvgPoolGrad(orig_input_shape=sizes, grad=dy, ksize=window, **flat),
        deep_pooled,
        g.MaxPool3DGrad(orig_input=v, orig_output=deep_pooled, grad=dv, ksize=deep_window, **deep),
        g.AvgPool3D(input=v, ksize=deep_window, **deep),
        g.AvgPool3DGrad(orig_input_shape=deep_sizes, grad=dv, ksize=deep_window, **deep),
        g.SpaceToDepth(input=x, block_size=2, data_format=flat["data_format"]),
        g.DepthToSpace(input=x, block_size=2, data_format=flat["data_format"]),
    ]
    paddings: List[int] = sum(laid([[0, 0], [1, 0], [0, 1], [0, 0]], first), [])
    images += [
        g.Conv2D(input=x, filter=w, **dict(flat, padding="EXPLICIT", explicit_paddings=paddings)),
        g.MaxPool(input=x, ksize=window, **dict(flat, padding="EXPLICIT", explicit_paddings=paddings)),
    ]
    filters = [
        g.Conv2DBackpropFilter(input=x, filter_sizes=w.shape, out_backprop=dy, **flat),
        g.DepthwiseConv2dNativeBackpropFilter(input=x, filter_sizes=depthwise.shape, out_backprop=dy, **flat),
        g.Conv3DBackpropFilterV2(input=v, filter_sizes=w3.shape, out_backprop=dv, **deep),
    ]
    return images, filters


@case(NEW, [NEW, "1.15.5", "1.10.0"], flags=CPU)
def channels_first_on_a_cpu(g: Graph) -> List[Tensor]:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:  # No CPU runs the graph itself.
        images, filters = session.run(layers(g, first=False))
    g.expected = [np.moveaxis(image, -1, 1) for image in images] + filters
    return sum(layers(g, first=True), [])


@case(NEW, ["1.15.5", "1.10.0"], flags=CPU)
def channels_first_normalization(g: Graph) -> List[Tensor]:
    def vector() -> Tensor:
        return tf.abs(g.known(3))

    x = g.known(2, 3, 2, 4)
    grads = g.FusedBatchNormGrad(
        y_backprop=g.known(2, 3, 2, 4), x=x, scale=vector(), reserve_space_1=vector(), reserve_space_2=vector(), data_format="NCHW"
    )
    norms = [
        g.FusedBatchNormV3(
            x=given, scale=vector(), offset=vector(), mean=vector(), variance=vector(), data_format=layout, is_training=training
        )
        for given, layout in ((g.noise(2, 3, 2, 2, 3), "NHWC"), (g.noise(2, 3, 2, 2, 3), "NCHW"), (g.known(2, 2, 2, 3), "NHWC"))
        for training in (True, False)
    ]
    return (
        list(grads[:3])
        + [t for norm in norms for t in norm[:3]]
        + [g.BiasAddGrad(out_backprop=g.noise(2, 3, 4), data_format="NCHW"), g.BiasAdd(value=g.known(2, 1, 2, 1, 2, 3), bias=vector())]
    )


def integer_means(g: Graph) -> List[Tensor]:
    return [
        tf.reduce_mean(g.feed(values, dtype), axis=1, keepdims=keep)
        for keep in (True, False)
        for values, dtype in (
            ([[100, 120, 7], [-100, -101, -3]], np.int8),
            ([[200, 200], [1, 2]], np.uint8),
            ([[2**30, 2**30, 2**30], [-3, -4, 0]], np.int32),
        )
    ]


@case(NEW, ["1.15.5", "1.10.0"])
def numbers_of_new_kernels(g: Graph) -> List[Tensor]:
    root = tf.sqrt(tf.abs(g.known(4)))
    halfway = np.array([1.00390625, 1.01171875, -1.00390625, 1.007, np.inf, np.nan, 3.4e38, 0], np.float32)
    coarse = tf.cast(g.feed([1.0, 2.5]), tf.bfloat16)
    return integer_means(g) + [
        tf.math.log(tf.sigmoid(g.feed([-30, -20, -12, -1, 0, 2, 9, 20], np.float32))),
        root,
        g.RealDiv(x=g.known(4), y=root),
        g.Round(x=g.feed([-3, 1, 2], np.int32)),
        g.Less(x=coarse, y=coarse[::-1]),
        tf.cast(tf.cast(g.feed(halfway), tf.bfloat16), tf.float32),
        tf.cast(tf.cast(g.feed([259, -1023], np.int32), tf.bfloat16), tf.float32),
        tf.cast(g.Cast(x=g.feed(halfway), DstT=tf.bfloat16, Truncate=True), tf.float32),
        tf.cast(tf.reduce_sum(tf.cast(g.feed(np.ones((600, 2), np.float32)), tf.bfloat16), 0), tf.float32),
    ]


@case("1.10.0", [NEW], flags=["--from", "tf@1.10"])
def numbers_of_old_kernels(g: Graph) -> List[Tensor]:
    return integer_means(g) + [
        tf.cast(tf.cast(g.feed([259, -1023], np.int32), tf.bfloat16), tf.float32),
        g.Sum(input=g.noise(2, 3), reduction_indices=[1, 1]),
        g.Max(input=g.known(2, 3), reduction_indices=[-2, 0], keep_dims=True),
        g.QuantizeAndDequantizeV2(
            input=g.feed([0.5, 1.5, 2.5], np.float32), input_min=0, input_max=255, range_given=True, signed_input=False
        ),
        g.MaxPoolWithArgmax(input=g.noise(2, 2, 2, 2), ksize=[1, 2, 2, 1], strides=[1] * 4, padding="VALID")[1],
        g.DepthwiseConv2dNative(
            input=g.noise(1, 4, 4, 2), filter=g.noise(2, 2, 2, 1), strides=[1] * 4, padding="SAME", dilations=[1, 2, 2, 1]
        ),
    ]


@case(NEW, ["1.3.0"])
def dtypes_of_first_kernels(g: Graph) -> List[Tensor]:
    return [
        g.Sum(input=g.noise(2, 3), reduction_indices=g.feed([1], np.int64)),
        tf.cast(tf.cast(g.feed([3, -1023], np.int32), tf.bfloat16), tf.int32),
    ]


@case(NEW, ["1.15.5", "1.10.0"])
def arrays_of_new_kernels(g: Graph) -> List[Tensor]:
    one, two = g.feed([1], np.int32), g.feed(2, np.int32)
    return [
        g.ArgMax(input=g.known(2, 1, 3, 2, 1, 2), dimension=-4),
        g.Tile(input=g.feed([1, -2], np.int8), multiples=[2]),
        g.Pad(input=g.noise(2), paddings=g.feed([[1, 2]], np.int64)),
        g.PadV2(input=g.noise(2), paddings=g.feed([[1, 0]], np.int64), constant_values=7.0),
        g.Transpose(x=g.noise(2, 3, 4), perm=[-1, 0, -2]),
        g.ConjugateTranspose(x=g.feed([1 + 2j], np.complex64), perm=[0]),
        g.Reshape(tensor=g.noise(1, 2), shape=two),
        g.Fill(dims=two, value=g.noise(1)),
        g.Range(start=one, limit=5, delta=two),
        g.MaxPoolWithArgmax(input=g.noise(2, 2, 2, 2), ksize=[1, 2, 2, 1], strides=[1] * 4, padding="VALID", include_batch_in_index=True)[
            1
        ],
    ] + list(g.SplitV(value=g.noise(2, 3), size_splits=[-1, 3], split_dim=-1, num_split=2))


@case(NEW, ["1.15.5"])
def empty_and_single_axes(g: Graph) -> List[Tensor]:
    return [
        g.Einsum(inputs=[g.noise(0, 3)], equation="ab->b"),
        g.EuclideanNorm(input=g.noise(3, 1), reduction_indices=[1]),
        g.EuclideanNorm(input=g.feed([[3 - 4j]], np.complex64), reduction_indices=[1]),
    ]


def suppressions(g: Graph, scores: List[float], thresholds: List[float]) -> List[Tensor]:
    """Boxes of which the first two overlap by a half, the next two wholly, and the rest not at all."""
    corners = [[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 2, 1, 3], [0, 2, 1, 3]] + [[2, i, 3, i + 0.5] for i in range(len(scores) - 4)]
    overlaps = np.eye(len(scores), dtype=np.float32)
    overlaps[[0, 1, 2, 3], [1, 0, 3, 2]] = 0.5, 0.5, 1, 1
    given = {"boxes": g.feed(corners, np.float32), "scores": g.feed(scores, np.float32), "max_output_size": 9}
    outputs = [g.NonMaxSuppression(iou_threshold=0.5, **given)]
    for threshold in (g.feed(value, np.float32) for value in thresholds):
        padded = dict(given, iou_threshold=threshold, score_threshold=0.15, pad_to_max_output_size=True)
        outputs += [g.NonMaxSuppressionV2(iou_threshold=threshold, **given)]
        outputs += list(g.NonMaxSuppressionV4(**padded)) + list(g.NonMaxSuppressionV5(soft_nms_sigma=0.0, **padded))
        outputs += [
            g.NonMaxSuppressionWithOverlaps(
                overlaps=overlaps, scores=given["scores"], max_output_size=9, overlap_threshold=threshold, score_threshold=0.15
            )
        ]
    return outputs


@case(NEW, ["2.4.3", "1.15.5", "1.14.0"])
def suppression_of_new_kernels(g: Graph) -> List[Tensor]:
    return suppressions(g, [0.5] * 8 + [-np.inf, 0.1], [0, 0.5, 1])


def flat_boxes(g: Graph) -> List[Tensor]:
    corners = [[0, 0, 90, 90], [5, 5, 5, 9], [0, 0, 0, 0], [0, 0, 90, 80], [0, 0, 0, 0], [-70, 3, -60, 1], [7, 1, 3, 1]]
    scores = g.feed([0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3], np.float32)
    given = {"boxes": g.feed(corners, np.float32), "scores": scores, "max_output_size": 9, "iou_threshold": 0.5}
    none = dict(given, boxes=g.feed(np.zeros((0, 4)), np.float32), scores=g.feed([], np.float32))
    return [
        g.NonMaxSuppression(**given),
        g.NonMaxSuppressionV2(**given),
        g.NonMaxSuppressionV2(**none),
        g.NonMaxSuppressionV3(score_threshold=0.35, **given),
        *g.NonMaxSuppressionV4(score_threshold=0.0, **given),
        *g.NonMaxSuppressionV5(score_threshold=0.0, soft_nms_sigma=0.0, **given),
        *g.NonMaxSuppressionV5(score_threshold=0.0, soft_nms_sigma=0.5, **given),
        g.NonMaxSuppressionWithOverlaps(
            overlaps=np.zeros((7, 7), np.float32), scores=scores, max_output_size=9, overlap_threshold=0.5, score_threshold=0.0
        ),
    ]


@case(NEW, ["2.1.4", "1.15.5"], flags=SOFT)
def suppression_of_flat_boxes(g: Graph) -> List[Tensor]:
    return flat_boxes(g)


@case("2.4.4", ["2.1.4"])
def suppression_of_flat_boxes_of_2_4(g: Graph) -> List[Tensor]:
    return flat_boxes(g)


@case("1.10.1", ["1.7.1"], flags=["--from", "tf@1.10"])
def suppression_above_a_score(g: Graph) -> List[Tensor]:
    corners = g.feed([[0, 0, 1, 1], [0, 0, 1, 0.9], [2, 2, 3, 3], [4, 4, 5, 5]], np.float32)
    return [
        g.NonMaxSuppressionV3(
            boxes=corners, scores=g.feed([0.8, 0.9, 0.2, 0.5], np.float32), max_output_size=3, iou_threshold=0.5, score_threshold=0.3
        )
    ]


@case("1.15.5", [NEW, "1.14.0"])
def suppression_of_old_kernels(g: Graph) -> List[Tensor]:
    return suppressions(g, [0.9, 0.8, 0.7, 0.6, 0.5, -np.inf, 0.1], [0, 0.5, 1])


@case(NEW, ["2.4.3", "1.15.5"], flags=SOFT)
def suppression_soft_and_half(g: Graph) -> List[Tensor]:
    corners, scores = [[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 0, 1, 0.75]], [0.9, 0.8, 0.7]
    half = {"boxes": g.feed(corners, np.float16), "scores": g.feed(scores, np.float16), "max_output_size": 3}
    soft = g.NonMaxSuppressionV5(
        boxes=g.feed(corners, np.float32),
        scores=g.feed(scores, np.float32),
        max_output_size=3,
        iou_threshold=0.3,
        score_threshold=0.0,
        soft_nms_sigma=0.5,
    )
    return list(soft) + [
        g.NonMaxSuppressionV2(iou_threshold=0.6, **half),
        g.NonMaxSuppressionV3(iou_threshold=0.5, score_threshold=0.0, **half),
    ]
