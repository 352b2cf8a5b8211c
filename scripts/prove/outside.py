"""Ops of tf.contrib and Addons, and their heirs in TensorFlow itself."""

import functools
import glob
import importlib
import sys
from typing import Any, List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import DType, Op, Tensor, Values

ADDONS = "tensorflow-addons==0.9.1"
# A turn, a shift by half a pixel, a perspective that divides by zero, and a wide view.
TRANSFORMS = [
    [0.8, -0.6, 1.3, 0.6, 0.8, -0.9, 0, 0],
    [1, 0, -0.5, 0, 1, 0.5, 0, 0],
    [1, 0, 0, 0, 1, 0, -0.5, 0],
    [7.3, 0, -19.1, 0, -5.2, 11.4, 0.01, 0.02],
]


def contrib(name: str) -> Any:
    return importlib.import_module("tensorflow.contrib." + name)


def images(g: Graph, dtype: DType, *dims: int) -> Tensor:
    return g.feed(g.random.randint(0, 256, dims), dtype)


def transformed(g: Graph, op: Op, **more: Any) -> List[Tensor]:
    """Returns the op's results for each interpolation and for several dtypes."""
    every, one = g.feed(TRANSFORMS, np.float32), g.feed(TRANSFORMS[1:2], np.float32)
    inputs = [(g.noise(4, 4, 5, 2), every), (images(g, np.uint8, 2, 3, 1, 3), one), (images(g, np.float64, 0, 2, 2, 1), one)]
    return [op(images=x, transforms=t, interpolation=how, **more) for x, t in inputs for how in ("NEAREST", "BILINEAR")]


def resampled(g: Graph, op: Op) -> List[Tensor]:
    edges = [[-1, 0], [-0.5, -0.5], [0, 0], [3, 2], [3.5, 2.5], [4, 1], [np.nan, 1], [1, np.inf], [1.25, 0.75]]
    return [
        op(data=g.noise(2, 3, 4, 2), warp=g.feed([edges, edges[::-1]], np.float32)),
        op(data=g.noise(2, 3, 3, 1, dtype=np.float64), warp=g.noise(2, 2, 3, 2, dtype=np.float64)),
        op(data=g.noise(2, 2, 2, 1, dtype=np.float16), warp=g.noise(2, 2, dtype=np.float16)),
        op(data=g.noise(1, 2, 2, 1), warp=g.noise(1, 0, 2)),
    ]


def gathered(g: Graph, op: Op) -> List[Tensor]:
    def tree(steps: int, lengths: Values, shape: Values = None) -> Tensor:
        dims = [steps, len(lengths), 3]
        return op(
            step_ids=g.feed(g.random.randint(0, 30, dims), np.int32, shape),
            parent_ids=g.feed(g.random.randint(0, 3, dims), np.int32, shape),
            max_sequence_lengths=g.feed(lengths, np.int32),
            end_token=5,
        )

    return [tree(19, [19, 7, 0, 40, 1, -1]), tree(9, [9, 4], [9, 2, 3]), tree(1, [1], [1, 1, 3]), tree(0, [2])]


@case("2.22.0", ["2.3.4", "1.15.5", "1.10.1"])
def projective_transform(g: Graph) -> List[Tensor]:
    return [
        t
        for mode in ("CONSTANT", "REFLECT", "WRAP", "NEAREST")
        for t in transformed(g, g.ImageProjectiveTransformV3, output_shape=[5, 4], fill_value=7.5, fill_mode=mode)
    ]


@case("2.4.4", ["1.15.5"])
def projective_transform_v2(g: Graph) -> List[Tensor]:
    return transformed(g, g.ImageProjectiveTransformV2, output_shape=[2, 6], fill_mode="REFLECT")


@case("1.10.1", ["2.22.0", "2.1.4", "1.15.5"])
def contrib_transform(g: Graph) -> List[Tensor]:
    contrib("image")
    return transformed(g, g.ImageProjectiveTransform)


@case("1.14.0", ["2.22.0", "1.15.5", "1.10.1"])
def contrib_transform_v2(g: Graph) -> List[Tensor]:
    contrib("image")
    return transformed(g, g.ImageProjectiveTransformV2, output_shape=[5, 4])


@case("1.14.0", ["2.22.0", "1.10.1"])
def contrib_resampler(g: Graph) -> List[Tensor]:
    return resampled(g, contrib("resampler.ops.gen_resampler_ops").resampler)


@case("1.14.0", ["2.22.0", "1.10.1"])
def contrib_gather_tree(g: Graph) -> List[Tensor]:
    return gathered(g, contrib("seq2seq").gather_tree)


@case("2.1.4", ["2.22.0", "1.15.5"], package=ADDONS)
def addons(g: Graph) -> List[Tensor]:
    def op(library: str, name: str) -> Op:
        (path,) = glob.glob("%s/packages/%s/**/_%s_ops.so" % (sys.prefix, ADDONS, library), recursive=True)
        # Release 1.15 would reject the > in a node's default name.
        return functools.partial(getattr(tf.load_op_library(path), "addons_" + name), name=name)

    return (
        transformed(g, op("image", "image_projective_transform_v2"), output_shape=[5, 4])
        + resampled(g, op("resampler", "resampler"))
        + gathered(g, op("beam_search", "gather_tree"))
    )
