"""Banded matrices, scans and windows."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor, Values

NEW = "2.22.0"


def complex_noise(g: Graph, *dims: int) -> Tensor:
    return g.feed(g.values(*dims) + 1j * g.values(*dims), np.complex64)


@case(NEW, ["1.15.5", "1.10.1"])
def banded_triangular_solve(g: Graph) -> List[Tensor]:
    def bands(lower: bool, *dims: int) -> Values:
        values = g.values(*dims)
        values[..., 0 if lower else -1, :] += 5
        return values

    outputs = [
        g.BandedTriangularSolve(matrix=g.feed(bands(lower, 2, 1, 3, 5)), rhs=g.noise(3, 5, 2), lower=lower, adjoint=adjoint)
        for lower in (True, False)
        for adjoint in (True, False)
    ]
    return outputs + [
        g.BandedTriangularSolve(matrix=g.feed(bands(True, 1, 3), np.float64), rhs=g.noise(3, 1, dtype=np.float64)),
        g.BandedTriangularSolve(matrix=g.feed(bands(True, 4, 4) + 1j, np.complex64), rhs=complex_noise(g, 4, 2), adjoint=True),
    ]


@case("1.15.5", ["1.10.1"])
def tridiagonal(g: Graph) -> List[Tensor]:
    needs_pivoting = g.feed([[1, 2, np.nan], [0, 0, 3], [np.nan, 4, 5]], np.float32)
    dominant = g.feed(g.values(2, 3, 4) + [[0], [6], [0]], np.float64)
    products = [
        g.TridiagonalMatMul(superdiag=g.noise(*d), maindiag=g.noise(*d), subdiag=g.noise(*d), rhs=g.noise(*rhs))
        for d, rhs in (([2, 1, 4], [2, 4, 3]), ([1, 1], [1, 2]), ([0, 1, 2], [0, 2, 2]))
    ]
    return products + [
        g.TridiagonalSolve(diagonals=needs_pivoting, rhs=g.noise(3, 2)),
        g.TridiagonalSolve(diagonals=complex_noise(g, 3, 1), rhs=complex_noise(g, 1, 2)),
        g.TridiagonalSolve(diagonals=dominant, rhs=g.noise(2, 4, 1, dtype=np.float64), partial_pivoting=False),
    ]


@case(NEW, ["1.10.1"])
def euclidean_norm(g: Graph) -> List[Tensor]:
    inputs = [
        g.noise(2, 3),
        g.noise(2, 3, dtype=np.float16),
        g.noise(2, 0, dtype=np.float64),
        complex_noise(g, 2, 3),
        g.feed([[3, -4], [5, 6]], np.int32),
        g.feed([[np.inf, 1], [np.nan, 1e30]], np.float32),
        g.feed([[-2.0], [3.0]]),
    ]
    return [
        g.EuclideanNorm(input=x, reduction_indices=axes, keep_dims=keep) for x in inputs for axes, keep in (([1], False), ([0, -1], True))
    ]


@case(NEW, ["1.14.0", "1.10.1"], flags=["--from", "tf@2.22"])
def cumulative_logsumexp(g: Graph) -> List[Tensor]:
    awkward = g.feed([[-np.inf, -np.inf, 1, 1000, -1000], [0, np.inf, 1, 2, 3]], np.float32, [2, 5])
    outputs = [
        g.CumulativeLogsumexp(x=awkward, axis=-1, exclusive=exclusive, reverse=reverse)
        for exclusive in (True, False)
        for reverse in (True, False)
    ]
    return outputs + [
        g.CumulativeLogsumexp(x=g.noise(2, 37, 2, dtype=np.float64), axis=g.feed(1, np.int64)),
        g.CumulativeLogsumexp(x=g.known(0, 2), axis=0),
        g.CumulativeLogsumexp(x=g.known(3, dtype=np.float16), axis=0),
    ]


@case(NEW, ["2.4.4", "1.10.1"])
def conv_of_any_rank(g: Graph) -> List[Tensor]:
    return [
        g.Conv(input=g.known(2, 5, 6, 3), filter=g.known(2, 3, 3, 4), strides=[1, 2, 1, 1], padding="SAME"),
        g.Conv(
            input=g.known(2, 3, 5, 5, 4), filter=g.known(2, 2, 4, 3), strides=[1] * 4, padding="VALID", batch_dims=2, dilations=[1, 2, 1, 1]
        ),
        g.Conv(
            input=g.known(1, 4, 4, 2),
            filter=g.known(3, 3, 2, 1),
            strides=[1] * 4,
            padding="EXPLICIT",
            explicit_paddings=[0, 0, 1, 2, 0, 3, 0, 0],
        ),
        g.Conv(input=g.known(1, 3, 4, 5, 2), filter=g.known(2, 2, 2, 2, 3), strides=[1, 1, 2, 2, 1], padding="SAME"),
    ]


@case("1.15.5", ["1.10.1"])
def extract_volume_patches(g: Graph) -> List[Tensor]:
    return [
        g.ExtractVolumePatches(input=x, ksizes=[1] + sizes + [1], strides=[1] + strides + [1], padding=padding)
        for x, sizes, strides, padding in (
            (g.noise(2, 4, 5, 3, 2), [2, 3, 2], [1, 2, 2], "SAME"),
            (g.noise(1, 4, 5, 3, 2), [2, 3, 3], [2, 1, 4], "VALID"),
            (g.feed(np.arange(210).reshape(1, 5, 6, 7, 1), np.uint8), [1, 2, 1], [2, 3, 2], "SAME"),
            (g.noise(0, 2, 2, 2, 1), [1] * 3, [1] * 3, "VALID"),
        )
    ]


@case(NEW, ["2.3.4", "1.15.5"])
def stateless_random(g: Graph) -> List[Tensor]:
    key, counter = g.StatelessRandomGetKeyCounter(seed=g.feed([-7, 2**40 + 1], np.int64))
    scrambled = g.StatelessRandomGetKeyCounterAlg(seed=g.feed([1, -2], np.int32))
    state = {"key": key, "counter": counter, "alg": g.StatelessRandomGetAlg()}
    about_to_carry = {"key": scrambled[0], "counter": g.feed([2**64 - 2, 2**32 - 1], np.uint64), "alg": 3}
    floats = [
        op(shape=g.feed([3, 3], np.int64), dtype=dtype, **state)
        for op in (g.StatelessRandomUniformV2, g.StatelessRandomNormalV2)
        for dtype in (tf.float16, tf.float32, tf.float64)
    ]
    bits = [g.StatelessRandomUniformFullIntV2(shape=[13], dtype=dtype, **about_to_carry) for dtype in (tf.int32, tf.int64, tf.uint64)]
    return (
        floats
        + bits
        + list(scrambled)
        + [
            g.StatelessRandomUniformV2(shape=g.feed([], np.int32), **state),
            g.StatelessRandomUniformV2(shape=[0, 2], **state),
            g.StatelessRandomUniformV2(shape=[5], dtype=tf.bfloat16, **state),
            g.StatelessRandomUniformIntV2(shape=[7], minval=-(2**31), maxval=2**31 - 9, **state),
        ]
    )


@case(NEW, ["2.1.4", "1.10.1"])
def small_conversions(g: Graph) -> List[Tensor]:
    truths = [
        g.ToBool(input=x)
        for x in (
            g.feed(0.0),
            g.feed(np.nan),
            g.feed([0, 0]),
            g.feed(np.zeros([2, 0])),
            g.feed(b"", object),
            g.feed([b""], object),
            g.feed(True, shape=[]),
            g.feed(3, shape=[]),
        )
    ]
    x = g.feed([-np.inf, -90.5, -2.5, -0.0, 1e-3, 3, np.nan], np.float32)
    texts = [
        g.AsString(input=g.feed([b"a", b""], object)),
        g.AsString(input=g.feed([0.1, -np.inf], np.float16), precision=7),
        g.AsString(input=g.feed([255, 7], np.uint8), width=4, fill="0"),
        g.AsString(input=g.feed([65535], np.uint16)),
    ]
    return truths + texts + [g.BesselI0(x=x), g.BesselI1(x=x), g.LeakyReluGrad(gradients=g.noise(7), features=x, alpha=0.3)]
