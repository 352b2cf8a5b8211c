"""Graphs that the optimizer or oneDNN gets wrong, and nodes that only oneDNN runs."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor

NEW, FIRST = "2.22.0", "2.9.3"
ONES = [1, 1, 1, 1]


def results(tensors: List[Tensor]) -> List[Tensor]:
    """The optimizer leaves a node alone that is fetched."""
    return [tf.identity(t) for t in tensors]


def narrow(g: Graph, *dims: int) -> Tensor:
    """Small integers, so that no sum is rounded."""
    return tf.cast(g.feed(g.random.randint(-3, 4, dims), np.float32), tf.bfloat16)


@case(NEW, [FIRST], onednn="target")
def bfloat16_without_onednn(g: Graph) -> List[Tensor]:
    x, w, y, sizes = narrow(g, 1, 4, 4, 2), narrow(g, 2, 2, 2, 2), narrow(g, 1, 4, 4, 2), [1, 4, 4, 2]
    same = {"strides": ONES, "padding": "SAME"}
    window = {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}
    outputs = [
        g.Conv2D(input=x, filter=w, **same),
        g.DepthwiseConv2dNative(input=x, filter=w, **same),
        g.Conv2DBackpropInput(input_sizes=sizes, filter=w, out_backprop=y, **same),
        g.Conv2DBackpropFilter(input=x, filter_sizes=[2, 2, 2, 2], out_backprop=y, **same),
        g.AvgPool(value=x, **window),
        g.AvgPoolGrad(orig_input_shape=[1, 8, 8, 2], grad=y, **window),
    ]
    return [tf.cast(t, tf.float32) for t in outputs]


@case(NEW, ["1.15.5"])
def bfloat16_by_a_constant(g: Graph) -> List[Tensor]:
    x = narrow(g, 5)
    return [tf.cast(t, tf.float32) for t in (x / tf.constant(4, tf.bfloat16), g.Square(x=x - narrow(g, 5)))]


@case(NEW, [NEW, FIRST, "1.15.5"], onednn="both")
def depthwise_strides_and_dilations(g: Graph) -> List[Tensor]:
    x, w = g.noise(2, 7, 8, 2), g.noise(3, 4, 2, 2)
    return [
        g.DepthwiseConv2dNative(input=x, filter=w, strides=[1, 2, 3, 1], padding="SAME"),
        g.DepthwiseConv2dNative(input=x, filter=w, strides=[1, 1, 4, 1], padding="VALID"),
        g.DepthwiseConv2dNative(input=x, filter=w, strides=ONES, dilations=[1, 2, 3, 1], padding="SAME"),
        g.DepthwiseConv2dNative(input=x, filter=w, strides=[1, 2, 2, 1], dilations=[1, 3, 2, 1], padding="SAME"),
        g.DepthwiseConv2dNative(input=x, filter=w, strides=ONES, dilations=[1, 2, 2, 1], padding="VALID"),
    ]


@case("2.4.4", [FIRST], onednn="target")
def depthwise_dilations_stay_ignored(g: Graph) -> List[Tensor]:
    return [
        g.DepthwiseConv2dNative(input=g.noise(1, 5, 5, 2), filter=g.noise(2, 2, 2, 1), strides=ONES, dilations=[1, 2, 2, 1], padding="SAME")
    ]


@case(NEW, [NEW, "1.15.5"], onednn="both")
def transposed_convolution_in_groups(g: Graph) -> List[Tensor]:
    w, y = g.known(3, 3, 2, 6), g.noise(2, 3, 3, 6)
    return [g.Conv2DBackpropInput(input_sizes=[2, 5, 5, 4], filter=w, out_backprop=y, strides=[1, 2, 2, 1], padding="SAME")]


@case(NEW, [NEW, FIRST], onednn="target")
def kernels_of_onednn(g: Graph) -> List[Tensor]:
    halves = g.feed([[-1.5, 0.5, 1.5], [2.5, -0.5, 0.25]], np.float32)
    first = g.QuantizeV2(input=halves, min_range=-1.0, max_range=2.0, T=tf.quint8, mode="MIN_FIRST")
    scaled = g.QuantizeV2(input=halves, min_range=-1.0, max_range=2.0, T=tf.qint8, mode="SCALED", round_mode="HALF_TO_EVEN")
    wide = tf.bitcast(g.feed([[1 << 30, -5], [7, -(1 << 29)]], np.int32, (2, 2)), tf.qint32)
    return [
        tf.bitcast(first[0], tf.uint8),
        tf.bitcast(scaled[0], tf.int8),
        *first[1:],
        *scaled[1:],
        g.Dequantize(input=first[0], min_range=0.0, max_range=2.0, mode="SCALED"),
        g.Dequantize(input=scaled[0], min_range=-3.0, max_range=2.0, mode="SCALED", narrow_range=True),
        g.Dequantize(input=wide, min_range=[-1.0, -4.0], max_range=[2.0, 1.0], mode="SCALED", axis=0),
        g.AvgPool3DGrad(orig_input_shape=[1, 2, 2, 0, 1], grad=g.known(1, 2, 2, 0, 1), ksize=[1] * 5, strides=[1] * 5, padding="SAME"),
        g.Softmax(logits=g.known(1, 2, 1, 2, 1, 3)),
        g.Conv2D(input=g.known(0, 4, 4, 2), filter=g.known(2, 2, 2, 3), strides=ONES, padding="VALID"),
    ]


@case(NEW, [NEW, "2.15.1", FIRST], onednn="target")
def fusions_of_onednn(g: Graph) -> List[Tensor]:
    x, image = g.known(3, 8), g.known(1, 4, 4, 2)
    a, b = tf.split(x, 2, 1)
    mean, variance = tf.nn.moments(x, [1], keepdims=True)
    convolved = tf.nn.bias_add(tf.nn.conv2d(image, g.values(1, 1, 2, 2), 1, "SAME"), g.values(2))
    padded = tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 1]])
    return results(
        [
            a * tf.sigmoid(b),
            tf.maximum(x * 2.0, x),
            tf.nn.batch_normalization(x, mean, variance, g.values(8), g.values(8), 0.5),
            tf.nn.leaky_relu(tf.add_n([convolved, image]), 0.3),
            tf.nn.conv2d(padded, g.values(3, 3, 3, 2), 1, "VALID"),
        ]
    )


@case(NEW, [NEW, FIRST], onednn="both")
def groups_before_a_bias_in_another_function(g: Graph) -> List[Tensor]:
    w, bias = g.values(3, 3, 2, 6), g.values(6)
    convolve = tf.function(lambda x: tf.nn.conv2d(x, w, 1, "SAME"), autograph=False)
    finish = tf.function(lambda y: tf.nn.relu(tf.nn.bias_add(y, bias)), autograph=False)
    return results([finish(convolve(g.known(1, 5, 5, 4)))])


@case("1.8.0", ["1.12.3", "1.15.5", NEW])
def reordered_by_the_optimizer(g: Graph) -> List[Tensor]:
    second = tf.split(g.known(4, 3), 2)[1]
    return results(
        [
            tf.reduce_max(tf.nn.relu(second), 1),
            tf.argmax(tf.floor(g.feed([1.25, 1.75], np.float32))),
            tf.logical_not(g.feed([np.nan, 0], np.float32) < 1.0),
            tf.pow(g.known(3), [[2.0], [2.0]]),
        ]
    )


@case(NEW, ["2.15.1", "2.4.4"])
def rounded_division_by_one(g: Graph) -> List[Tensor]:
    x = tf.reshape(g.feed([0.4, -0.3, 2.5, -1.5], np.float32), [4])
    return results([g.FloorDiv(x=x, y=1.0), g.FloorDiv(x=1.0, y=x), g.TruncateDiv(x=1.0, y=x)])


@case(NEW, ["1.10.1"])
def log_of_a_softmax(g: Graph) -> List[Tensor]:
    return results([tf.math.log(tf.nn.softmax(g.feed([[0, 200, 1]], np.float32, (1, 3))))])
