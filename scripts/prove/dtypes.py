"""Dtypes that ops gained, and devices that a machine lacks."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import DType, Tensor

NEW = "2.22.0"
CPU = ["--device", "cpu"]


def extremes(g: Graph, dtype: DType) -> Tensor:
    limits = np.iinfo(dtype)
    return g.feed(np.array([limits.min, limits.max, limits.max - 1, 0, 7, limits.max // 2 + 1], dtype))


@case(NEW, ["2.4.4", "1.15.5"], flags=CPU)
def cast_around(g: Graph) -> List[Tensor]:
    outputs = []
    for x in (extremes(g, np.int8), extremes(g, np.int16)):
        outputs += [g.Neg(x=x), g.Abs(x=x), g.Sign(x=x), g.Square(x=x), g.Maximum(x=x, y=x[::-1]), g.Minimum(x=x, y=x[::-1])]
    half = g.feed(g.values(3, 3) + 3 * np.eye(3), np.float16)
    odd = g.Cast(x=g.feed([np.inf, np.nan, 3.0, 0], np.float32), DstT=tf.bfloat16)
    return outputs + [g.MatrixInverse(input=half), g.RGBToHSV(images=g.feed([[0, 0.5, 1], [0.25] * 3], np.float16)), g.IsFinite(x=odd)]


@case(NEW, ["2.4.4", "1.15.5"], flags=CPU)
def unsigned_arithmetic(g: Graph) -> List[Tensor]:
    outputs = []
    for x in (extremes(g, np.uint32), extremes(g, np.uint64)):
        y = g.feed(g.feeds[x.name][::-1])
        outputs += [g.Square(x=x)] + [op(x=x, y=y) for op in (g.AddV2, g.Sub, g.Mul, g.Equal)]
    return outputs


@case(NEW, ["2.4.4", "1.15.5", "1.10.1"], flags=CPU)
def quantized_values(g: Graph) -> List[Tensor]:
    outputs = []
    for plain, quantized in ((np.int8, tf.qint8), (np.uint8, tf.quint8), (np.int16, tf.qint16)):
        x, y = (g.Bitcast(input=t, type=quantized) for t in (extremes(g, plain), g.feed([7] * 6, plain)))
        moved = [
            g.Pack(values=[x, y], axis=1),
            g.SparseToDense(
                sparse_indices=[0, 1, 2, 4, 5, 7],
                output_shape=[8],
                sparse_values=x,
                default_value=g.Bitcast(input=g.feed(3, plain), type=quantized),
            ),
        ]
        if quantized != tf.qint16:
            moved.append(g.DynamicStitch(indices=[[5, 4, 3, 2, 1, 0]], data=[x]))
        outputs += [g.Equal(x=x, y=y), g.NotEqual(x=x, y=y)] + [g.Bitcast(input=t, type=tf.as_dtype(plain)) for t in moved]
    return outputs


@case(NEW, ["1.15.5", "1.10.1"])
def arg_extreme_of_bools(g: Graph) -> List[Tensor]:
    x = g.feed([[False, True, True], [False, False, False], [True, True, True], [True, False, False]])
    return [op(input=x, dimension=axis, output_type=out) for op in (g.ArgMax, g.ArgMin) for axis, out in ((0, tf.int64), (-1, tf.int32))]


@case("1.15.5", ["2.22.0", "1.15.5"], flags=CPU)
def clear_placement(g: Graph) -> List[Tensor]:
    x = g.noise(2, 3)
    with tf.device("/device:GPU:1"):
        doubled = x + x
    g.expected = [2 * g.feeds[x.name]]  # A machine without that GPU cannot run the source.
    return [doubled]
