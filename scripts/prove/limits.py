"""Arguments and sizes that only some releases' kernels take, or take in another way."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor, Values

NEW = "2.22.0"


def longs(g: Graph, values: Values) -> Tensor:
    return g.feed(values, np.int64)


def texts(g: Graph, values: Values) -> Tensor:
    return g.feed(values, object)


def flat_gaps(g: Graph) -> List[Tensor]:
    """SAME windows that leave pixels over along one axis, and need padding along the other."""
    x, strides = g.noise(1, 10, 6, 2), [1, 5, 5, 1]
    return [
        g.Conv2D(input=x, filter=g.noise(2, 2, 2, 3), strides=strides, padding="SAME"),
        g.ExtractImagePatches(images=x, ksizes=[1, 2, 2, 1], strides=strides, rates=[1, 1, 2, 1], padding="SAME"),
    ]


def deep_gaps(g: Graph) -> List[Tensor]:
    x, window, strides = g.noise(1, 10, 6, 7, 2), [1, 2, 2, 1, 1], [1, 5, 5, 4, 1]
    return [
        g.Conv3D(input=x, filter=g.noise(2, 2, 1, 2, 3), strides=strides, padding="SAME"),
        g.MaxPool3D(input=x, ksize=window, strides=strides, padding="SAME"),
        g.AvgPool3D(input=x, ksize=window, strides=strides, padding="SAME"),
        g.ExtractVolumePatches(input=x, ksizes=window, strides=strides, padding="SAME"),
    ]


@case(NEW, ["2.4.4", "1.10.1", "1.5.1"])
def gaps_of_new_windows(g: Graph) -> List[Tensor]:
    return flat_gaps(g) + deep_gaps(g)


@case("1.15.5", [NEW, "1.10.1"])
def gaps_of_old_windows(g: Graph) -> List[Tensor]:
    return deep_gaps(g)


@case("1.5.1", [NEW], flags=["--from", "tf@1.5"])
def gaps_of_first_windows(g: Graph) -> List[Tensor]:
    return flat_gaps(g)


def counts(g: Graph, values: Values, maxlength: int) -> List[Tensor]:
    return list(g.DenseCountSparseOutput(values=longs(g, values), weights=longs(g, []), binary_output=False, maxlength=maxlength))


@case(NEW, ["2.4.4", "1.15.5"])
def counts_of_new_kernels(g: Graph) -> List[Tensor]:
    huge = [[2**62, 3, 2**62], [2**40, 2**62 - 1, 0], [2**62, 2**62, 2**62]]
    return (
        counts(g, huge, -1)
        + counts(g, [[1, 2]], 0)
        + [
            g.DenseBincount(input=g.feed(1, np.int32, []), size=3, weights=g.noise(0)),
            g.SparseBincount(
                indices=longs(g, [[0, 0], [1, 1]]), values=[7, 1], dense_shape=longs(g, [2, 2]), size=2, weights=g.noise(0)
            ),
        ]
    )


@case("2.4.4", [NEW, "1.15.5"])
def counts_of_old_kernels(g: Graph) -> List[Tensor]:
    return counts(g, [[1, 5], [1, 1]], 0)


@case(NEW, ["1.15.5", "1.14.0", "1.10.1"])
def strings_of_new_kernels(g: Graph) -> List[Tensor]:
    grams = {"separator": "|", "ngram_widths": [2], "left_pad": "<", "right_pad": ">", "pad_width": -1, "preserve_short_sequences": False}
    return [
        g.Substr(input=texts(g, [[b"abcdef"]]), pos=[1, 2, 3], len=[1, 2, 1]),
        g.Substr(input=texts(g, [b"abc", b"defgh"]), pos=-2, len=5),
        g.Substr(input=texts(g, [b"abc", b"defgh"]), pos=g.feed([[-3, 1], [0, -1]], np.int32), len=[[2, 2], [1, 1]]),
        g.DecodeCSV(records=texts(g, [b"1,2", b",3"]), record_defaults=[g.feed(7, np.int32), [0]], field_delim=",")[0],
        g.StringNGrams(data=texts(g, [b"a", b"b"]), data_splits=longs(g, [0, 0, 2]), **grams)[0],
        g.TensorScatterUpdate(tensor=texts(g, [b"a", b"b"]), indices=[[1]], updates=texts(g, [b"c"])),
    ]


def divisions(g: Graph) -> List[Tensor]:
    return [g.DivNoNan(x=g.feed([0, 1e-30, 1, 3j], np.complex128), y=g.feed([1e-30, 1e-30, 0, 2], np.complex128))]


@case(NEW, ["2.4.4", "1.15.5"])
def complex_of_new_kernels(g: Graph) -> List[Tensor]:
    tiny = g.feed([0, 1e-30, 1, 3j], np.complex64)
    return divisions(g) + [
        g.DivNoNan(x=tiny, y=g.feed([1e-30, 1e-30, 0, 2], np.complex64)),
        g.DecodeRaw(bytes=texts(g, [b"\x40\x40\0\0\x40\x80\0\0"]), out_type=tf.complex64, little_endian=False),
    ]


@case("1.15.5", [NEW, "1.10.1"])
def norms_of_old_kernels(g: Graph) -> List[Tensor]:
    x = g.feed([[-3.0], [4.0]], np.float32)
    return [g.EuclideanNorm(input=x, reduction_indices=g.feed(axes, np.int32)) for axes in ([], [0], [1])]


@case("1.15.5", ["1.10.1"])
def tridiagonal_of_old_kernels(g: Graph) -> List[Tensor]:
    return [g.TridiagonalSolve(diagonals=g.noise(3, 4), rhs=g.noise(4, 2))]


@case(NEW, ["1.10.1"])
def tridiagonal_of_new_kernels(g: Graph) -> List[Tensor]:
    return [g.TridiagonalSolve(diagonals=g.noise(3, 4), rhs=g.noise(4, 2))]


@case(NEW, ["1.15.5", "1.10.1"], flags=["--accept", "einsum-of-halves"])
def reductions_of_new_kernels(g: Graph) -> List[Tensor]:
    holed, many = g.feed([[1, np.nan, 2], [-np.inf, 0, 3]], np.float32), g.feed(np.ones((1, 3000)), np.float16)
    return [
        g.Max(input=holed, reduction_indices=[1]),
        g.Min(input=holed, reduction_indices=[0], keep_dims=True),
        g.Softmax(logits=many)[0, 0] * 1000,
        g.L2Loss(t=many),
        g.Einsum(inputs=[g.noise(2, 3, dtype=np.float16)], equation="ab->a"),
    ]


@case(NEW, ["2.4.4", "1.15.5", "1.10.1"])
def images_of_new_kernels(g: Graph) -> List[Tensor]:
    one, box = {"strides": [1] * 4, "padding": "SAME"}, [[[0.0, 0.0, 1.0, 1.0]]]
    endless = g.feed([[[[1], [np.inf]], [[3], [4]]]], np.float32)
    return [
        g.Conv2DBackpropInput(input_sizes=[3, 4], filter=g.noise(2, 2, 3, 2), out_backprop=g.noise(2, 3, 4, 2), **one),
        g.Conv2DBackpropInput(input_sizes=[1, 2, 2, 1], filter=g.known(1, 1, 1, 0), out_backprop=g.known(1, 2, 2, 0), **one),
        g.DrawBoundingBoxes(images=g.noise(1, 3, 3, 1, dtype=np.float16), boxes=box),
        g.ResizeBilinear(images=endless, size=[2, 2], half_pixel_centers=True),
        g.TensorStridedSliceUpdate(input=g.noise(3, 4), begin=[0], end=[0], strides=[2], value=g.noise(4), end_mask=1),
    ]


@case(NEW, ["1.15.5", "1.10.1", "1.7.1"])
def shapes_of_new_kernels(g: Graph) -> List[Tensor]:
    sparse = {"indices": longs(g, [[0], [2]]), "values": g.noise(2), "shape": longs(g, [3])}
    return [
        g.OneHot(indices=g.feed(np.arange(256) % 3, np.uint8), depth=2, on_value=1, off_value=0, axis=0),
        g.Roll(input=g.noise(3, 4), shift=[-5, 1], axis=[0, -1]),
        g.Reshape(tensor=g.noise(0, 2, 3), shape=[0, -1, 2]),
        g.AccumulateNV2(inputs=[g.noise(2), g.noise(2)], shape=[None]),
        *g.SparseSlice(start=longs(g, [7]), size=longs(g, [1]), **sparse),
        *g.SparseSlice(start=longs(g, [1]), size=longs(g, [5]), **sparse),
        *g.SoftmaxCrossEntropyWithLogits(features=g.noise(2, 3), labels=g.noise(1, 3)),
        *g.SoftmaxCrossEntropyWithLogits(features=g.known(2, 3), labels=g.known(3)),
    ]
