"""Every operator over ranks and options, in float32. cases.py turns each into the other dtypes."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any, Iterator, Sequence

import numpy as np
from single import options, type_code

random = np.random.default_rng(0)
SHAPES = [(), (7,), (3, 9), (2, 3, 5), (2, 3, 4, 5), (2, 3, 2, 3, 2), (2, 2, 3, 2, 2, 3), (2, 2, 1, 3, 2, 2, 2)]
BROADCASTS = [
    ((3, 9), ()),
    ((), (2, 3, 5)),
    ((2, 3, 4, 5), (5,)),
    ((2, 1, 4, 1), (3, 1, 5)),
    ((2, 3, 2, 3, 2), ()),
    ((2, 3, 1, 3, 2), (2, 1, 2, 1, 2)),
    ((2, 2, 3, 1, 2, 3), (2, 1, 2, 1, 3)),
    ((2, 2, 1, 3, 2, 2, 2), (2, 1)),
]
SAME, VALID, RELU, RELU_N1_TO_1, RELU6, TANH = 0, 1, 1, 2, 3, 4
NO_OPTIONS: list[dict[str, int]] = [{}]
ACTIVATIONS = [{"fusedActivationFunction": a} for a in (RELU, RELU_N1_TO_1, RELU6)]


@dataclass
class Arg:
    """A role is data, which takes the dtype of the case; weights or bias, which follow from it; or param and fed, which keep theirs."""

    value: Any
    role: str = "data"
    constant: bool = False
    axis: int = 0


@dataclass
class Spec:
    op: str
    inputs: Sequence[Arg | None]
    options: Any = None
    # The dtype of each output, where None is that of the data.
    outputs: list[str | None] = field(default_factory=lambda: [None])
    # The share of the result's range that a quantized output covers.
    output_range: float = 0.9


def names(text: str) -> list[str]:
    return text.split()


def x(shape: Any, low: float = -3, high: float = 5, constant: bool = False) -> Arg:
    return Arg(np.asarray(random.uniform(low, high, shape), np.float32), constant=constant)


def param(value: Any, dtype: str = "int32") -> Arg:
    return Arg(np.asarray(value, dtype), "param", True)


def fed(value: Any, dtype: str = "int32") -> Arg:
    return Arg(np.asarray(value, dtype), "fed")


def weights(shape: tuple[int, ...], axis: int = 0, constant: bool = True) -> Arg:
    spread = random.uniform(0.1, 1, [n if i == axis else 1 for i, n in enumerate(shape)])
    return Arg((x(shape, -1, 1).value * spread).astype(np.float32), "weights", constant, axis)


def bias(n: int) -> Arg:
    return Arg(x(n).value, "bias", True)


def elementwise() -> Iterator[Spec]:
    unary = "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC LOGICAL_NOT NEG RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 ROUND SIGN SIN SQUARE TANH"
    for shape in SHAPES:
        yield from (Spec(op, [x(shape)]) for op in (unary + " ZEROS_LIKE").split())
        yield from (Spec(op, [x(shape, 1, 9)]) for op in ("LOG", "SQRT", "RSQRT"))
        yield from (Spec("GELU", [x(shape)], options("Gelu", approximate=a)) for a in (False, True))
        yield Spec("LEAKY_RELU", [x(shape)], options("LeakyRelu", alpha=0.2))
        yield Spec("SOFTMAX", [x(shape)], options("Softmax", beta=1.0))
        yield Spec("LOG_SOFTMAX", [x(shape)])
        yield Spec("L2_NORMALIZATION", [x(shape)], options("L2Norm"))
        yield Spec("ADD_N", [x(shape), x(shape), x(shape)])
        yield from (
            Spec("SHAPE", [x(shape)], options("Shape", outType=type_code(t)), [t]) for t in ("int32", "int64")[: 1 + (len(shape) == 2)]
        )
    yield Spec("RANK", [x((2, 3))], None, ["int32"])
    yield from (Spec(op, [x((3, 9), -300, 500)]) for op in unary.split() if op != "EXP")
    for a, b in [(s, s) for s in SHAPES[::2] + SHAPES[5::2]] + BROADCASTS:
        for op, table in ("ADD", "Add"), ("SUB", "Sub"), ("MUL", "Mul"), ("DIV", "Div"):
            for more in NO_OPTIONS + ACTIVATIONS * (a == (3, 9)) + ACTIVATIONS[:1] * (len(a) == 5):
                yield Spec(op, [x(a), x(b, 1, 4, constant=b == (5,))], options(table, **more))
        yield from (Spec(op, [x(a), x(b)]) for op in names("MAXIMUM MINIMUM SQUARED_DIFFERENCE LOGICAL_AND LOGICAL_OR ATAN2 BITWISE_XOR"))
        for op in "FLOOR_DIV", "FLOOR_MOD":
            yield Spec(op, [x(a, -9, 9), Arg((x(b, 1, 4).value * random.choice([-1, 1], b)).astype(np.float32))])
        yield from (Spec(op, [x(a, 1, 4), x(b, 0, 3)]) for op in ("POW", "RIGHT_SHIFT"))
        yield Spec("PRELU", [x(a), x(b, 0, 1, constant=True)])
        for op in names("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL"):
            for scale in (1, 1000) if len(a) in (0, 2) else (1,):
                yield Spec(op, [Arg(np.asarray(np.round(x(s).value) * scale, np.float32)) for s in (a, b)], None, ["bool"])
        yield Spec("SELECT_V2", [fed(random.random(a) < 0.5, "bool"), x(b), x(a)])
        if a == b:
            yield Spec("SELECT", [fed(random.random(a) < 0.5, "bool"), x(a), x(a)])
            yield Spec("SELECT", [fed(random.random(a[:1]) < 0.5, "bool"), x(a), x(a)])
    for op, table in ("ADD", "Add"), ("SUB", "Sub"), ("MUL", "Mul"):
        for b, share in itertools.product(((3, 9), (9,)), (0.9, 1e-2, 1e-4, 1e-7)):
            yield Spec(op, [x((3, 9), -300, 500), x(b, -300, 500)], options(table), output_range=share)


def reductions() -> Iterator[Spec]:
    for shape in SHAPES:
        r = len(shape)
        choices = [([], False)] if r == 0 else [([r - 1], True), (-1, False)]
        choices += [([0, r - 1], False), ([1, 2], r > 3)] * (r in (3, 4, 5)) + [([1, 2], False), ([0, 1, 2, 3], False), ([], False)] * (
            r == 4
        )
        for op, (axes, keep) in itertools.product(names("SUM MEAN REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL"), choices):
            yield Spec(op, [x(shape, 0.5, 1.6) if op == "REDUCE_PROD" else x(shape), param(axes)], options("Reducer", keepDims=keep))
        if r == 0:
            continue
        for (op, table), t in itertools.product((("ARG_MAX", "ArgMax"), ("ARG_MIN", "ArgMin")), ("int32", "int64")):
            yield Spec(op, [x(shape), param(-1 if t == "int32" else 0)], options(table, outputType=type_code(t)), [t])
        yield Spec("TOPK_V2", [x(shape), param(2)], None, [None, "int32"])
        yield Spec("CUMSUM", [x(shape), param(r - 1)], options("Cumsum", exclusive=r == 2, reverse=r in (2, 3)))
        ids = np.sort(random.integers(0, 2, shape[0]))
        yield Spec("SEGMENT_SUM", [x(shape), fed(ids - ids[0])])
        yield from (Spec("UNSORTED_SEGMENT_" + op, [x(shape), fed(ids[::-1]), param(3)]) for op in ("SUM", "MAX", "MIN", "PROD"))
        yield Spec("WHERE", [Arg(np.maximum(x(shape).value, 0))], None, ["int64"])
    yield Spec("CUMSUM", [x((3, 4)), param(0)], options("Cumsum"))
    yield Spec("CUMSUM", [x((3, 4)), param(-1)], options("Cumsum", exclusive=True))
    yield from (
        Spec("UNIQUE", [Arg(np.round(x(9).value))], options("Unique", idxOutType=type_code(t)), [None, t]) for t in ("int32", "int64")
    )


def slices(shape: tuple[int, ...]) -> Iterator[Spec]:
    r = len(shape)
    begin, ones = [0] * (r - 1) + [1], [1] * r
    yield Spec("SLICE", [x(shape), param(begin), param([-1] * (r - 1) + [1])])
    masks: list[dict[str, Any]] = [{}, {"beginMask": 1, "endMask": 1, "shrinkAxisMask": 1 << r - 1}]
    if r == 3:
        masks += [{"beginMask": 4}, {"endMask": 2}, {"shrinkAxisMask": 1}, {"shrinkAxisMask": 7}, {"offset": True}]
    for mask in masks:
        end = [b + 1 for b in begin] if mask.get("shrinkAxisMask") in (1, 7) or "offset" in mask else list(shape[:-1]) + [2]
        yield Spec("STRIDED_SLICE", [x(shape), param(begin), param(end), param(ones)], options("StridedSlice", **mask))
    if r in (2, 4, 5):
        yield Spec(
            "STRIDED_SLICE", [x(shape), param([-1] * r), param([0] * r), param([-1] * (r - 1) + [-2])], options("StridedSlice", endMask=1)
        )
        yield Spec("STRIDED_SLICE", [x(shape), param([0] * r), param(shape), param([2] * r)], options("StridedSlice"))
        yield Spec("STRIDED_SLICE", [x(shape), param([1]), param([2]), param([1])], options("StridedSlice"))
    if r >= 3:
        for mask in {"ellipsisMask": 1}, {"newAxisMask": 1}, {"ellipsisMask": 1, "newAxisMask": 2}:
            yield Spec("STRIDED_SLICE", [x(shape), param([0, 1]), param([0, 2]), param([1, 1])], options("StridedSlice", **mask))


def movement() -> Iterator[Spec]:
    for shape in SHAPES:
        r = len(shape)
        yield Spec("RESHAPE", [x(shape), param([-1, 1] if r else [])])
        yield Spec("EXPAND_DIMS", [x(shape), param(-(r % 2))])
        yield Spec("SQUEEZE", [x(shape + (1,))], options("Squeeze", squeezeDims=[r]))
        yield Spec("PACK", [x(shape), x(shape)], options("Pack", valuesCount=2, axis=[0, -1, 1][r % 3]))
        yield Spec("FILL", [param(shape), x(())])
        yield Spec("BROADCAST_TO", [x(shape[:-1] + (1,) * (r > 0)), param(shape or [3])])
        yield Spec(
            "ONE_HOT",
            [fed(random.integers(0, 4, shape)), param(4), x((), constant=True), x((), constant=True)],
            options("OneHot", axis=-(r % 2)),
        )
        if r == 0:
            continue
        yield from slices(shape)
        yield Spec("TRANSPOSE", [x(shape), param(range(r - 1, -1, -1))])
        yield from (Spec("TRANSPOSE", [x(shape), param([*range(1, r), first])]) for first in (0, -r)[: 1 + (r in (2, 3))])
        yield Spec("TILE", [x(shape), param([2] + [1] * (r - 1))])
        for axis in {0, -1, r - 1} if r in (2, 5) else {[0, -1, 1][r % 3]}:
            yield Spec("CONCATENATION", [x(shape), x(shape, -1, 1), x(shape)], options("Concatenation", axis=axis))
            yield Spec("UNPACK", [x(shape)], options("Unpack", num=shape[axis], axis=axis), [None] * shape[axis])
            yield Spec("SPLIT", [param(axis), x(shape)], options("Split", numSplits=shape[axis]), [None] * shape[axis])
            yield Spec("SPLIT_V", [x(shape), param([1, -1]), param(axis)], options("SplitV", numSplits=2), [None] * 2)
            yield Spec("REVERSE_V2", [x(shape), param([axis])])
            yield Spec("GATHER", [x(shape), param([[1, 0, 1]] if r < 4 else 1)], options("Gather", axis=axis))
        pads = param([[i % 2, 1] for i in range(r)])
        yield Spec("PAD", [x(shape), pads])
        yield Spec("PADV2", [x(shape), pads, x((), constant=True)])
        yield Spec("MIRROR_PAD", [x(shape), pads], options("MirrorPad", mode=r % 2))
        yield Spec("GATHER_ND", [x(shape), param(random.integers(0, 2, (3, min(r, 2))))])
        yield Spec("SCATTER_ND", [param([[1], [0]]), x((2,) + shape[1:]), param(shape)])
        yield Spec("DYNAMIC_UPDATE_SLICE", [x(shape), x((1,) * r), param([1] + [0] * (r - 1))])
        yield Spec("MATRIX_DIAG", [x(shape)])
        if r >= 2:
            yield Spec("REVERSE_V2", [x(shape), param([0, 1])])
            yield Spec("GATHER", [x(shape), param(random.integers(0, 2, (shape[0], 2)))], options("Gather", axis=1, batchDims=1))
            yield Spec("MATRIX_SET_DIAG", [x(shape), x(shape[:-2] + (min(shape[-2:]),))])
            yield Spec("REVERSE_SEQUENCE", [x(shape), fed([2] * shape[0])], options("ReverseSequence", seqDim=1))
    yield Spec("CONCATENATION", [x((2, 3)), x((2, 3))], options("Concatenation", axis=1, fusedActivationFunction=RELU))
    yield Spec("SPARSE_TO_DENSE", [param([[0, 1], [2, 2]]), param([3, 4]), x(2), x(())], options("SparseToDense"))
    yield Spec("RANGE", [x((), 0, 1), x((), 8, 9), x((), 1, 2)])
    yield Spec("BROADCAST_ARGS", [fed([2, 1]), fed([3])], None, ["int32"])
    yield Spec("BUCKETIZE", [x((3, 9))], options("Bucketize", boundaries=[0.5, 2.5]), ["int32"])
    yield from (Spec(op, [fed(x((3, 9)).value + 1j, "complex64")]) for op in ("REAL", "IMAG", "COMPLEX_ABS"))
    yield Spec("RFFT2D", [x((2, 4, 8)), param([4, 8])], None, ["complex64"])
    for v5 in False, True:
        boxes = fed(np.sort(x((6, 4)).value), "float32")
        limits = [param(v, "float32") for v in (0.5, -9, 0)[: 2 + v5]]
        yield Spec(
            f"NON_MAX_SUPPRESSION_V{4 + v5}", [boxes, x(6), param(1), *limits], None, ["int32", None, "int32"] if v5 else ["int32"] * 2
        )


def images() -> Iterator[Spec]:
    image = (2, 6, 8, 4)
    for op, padding, stride in itertools.product(("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"), (SAME, VALID), (1, 2)):
        for more in NO_OPTIONS + ACTIVATIONS * (stride == 2):
            yield Spec(
                op, [x(image)], options("Pool2D", padding=padding, strideW=stride, strideH=stride, filterWidth=3, filterHeight=2, **more)
            )
    for op, table in ("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"):
        for flags, size in itertools.product(({}, {"alignCorners": True}, {"halfPixelCenters": True}), ([12, 16], [5, 11])):
            yield Spec(op, [x(image), param(size)], options(table, **flags))
    yield Spec("SPACE_TO_DEPTH", [x(image)], options("SpaceToDepth", blockSize=2))
    yield Spec("DEPTH_TO_SPACE", [x(image)], options("DepthToSpace", blockSize=2))
    yield Spec("LOCAL_RESPONSE_NORMALIZATION", [x(image)], options("LocalResponseNormalization", radius=2, bias=1.0, alpha=0.1, beta=0.5))
    for op, shape in itertools.product(("SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND"), ((4, 6, 8, 2), (4, 6, 2))):
        yield Spec(op, [x(shape), param([2] * (len(shape) - 2)), param([[1, 1]] * (len(shape) - 2))])


def layers() -> Iterator[Spec]:
    plain: list[dict[str, Any]] = [{}, *ACTIVATIONS]
    for shape, keep, biased in itertools.product(
        ((3, 32), (2, 3, 32), (2, 3, 2, 32), (32,), (2, 1, 2, 2, 32)), (False, True), (True, False)
    ):
        for more in plain if len(shape) == 2 + keep else plain[:1]:
            for constant in (True, False) if len(shape) in (2, 3) and not more else (True,):
                yield Spec(
                    "FULLY_CONNECTED",
                    [x(shape), weights((12, 32), 0, constant), bias(12) if biased else None],
                    options("FullyConnected", keepNumDims=keep, **more),
                )
    windows = [{"padding": p, "strideW": s, "strideH": s} for p in (SAME, VALID) for s in (1, 2)]
    dilated = [{**w, "dilationWFactor": 2, "dilationHFactor": 2} for w in windows[::2]]
    for window, more in itertools.product(windows + dilated, plain):
        for k, constant in ((3, True), (1, True), (3, False)) if not more else ((3, True),):
            for depth in (8, 4) if constant and k == 3 else (8,):
                yield Spec(
                    "CONV_2D", [x((2, 7, 6, 8)), weights((6, k, k, depth), 0, constant), bias(6)], options("Conv2D", **window, **more)
                )
            for times in (1, 2) if constant and k == 3 else (1,):
                yield Spec(
                    "DEPTHWISE_CONV_2D",
                    [x((2, 7, 6, 8)), weights((1, k, k, 8 * times), 3, constant), bias(8 * times)],
                    options("DepthwiseConv2D", depthMultiplier=times, **window, **more),
                )
    for window, more, biased in itertools.product(windows, plain, (True, False)):
        size = [n * window["strideW"] if window["padding"] == SAME else (n - 1) * window["strideW"] + 3 for n in (4, 3)]
        for constant in (True, False) if not more else (True,):
            yield Spec(
                "TRANSPOSE_CONV",
                [param([2, *size, 6]), weights((6, 3, 3, 8), 0, constant), x((2, 4, 3, 8))] + [bias(6)] * biased,
                options("TransposeConv", **window, **more),
            )
        if window["padding"] == SAME or window["strideW"] == 1:
            three = options("Conv3D", strideD=1, **window, **more)
            yield Spec("CONV_3D", [x((2, 3, 5, 4, 2)), x((2, 2, 2, 2, 3), constant=True), x(3, constant=True) if biased else None], three)
            yield Spec("CONV_3D_TRANSPOSE", [param([2, 3, *size, 3]), x((1, 3, 3, 3, 2), constant=True), x((2, 3, 4, 3, 2))], three)
    batches: list[tuple[tuple[int, ...], tuple[int, ...]]] = [(s, s) for s in ((), (2,), (2, 3))]
    batches += [((2, 3), ()), ((2, 1), (3,)), ((2, 1, 2), (2, 1, 2)), ((2, 1, 2), (3, 1)), ((2, 1, 2, 2), (2, 1, 2, 2))]
    for (a, b), adj_x, adj_y, constant in itertools.product(batches, (False, True), (False, True), (False, True)):
        right = b + ((5, 16) if adj_y else (16, 5))
        yield Spec(
            "BATCH_MATMUL",
            [x(a + ((16, 3) if adj_x else (3, 16))), weights(right, len(right) - 1 - adj_y) if constant else x(right)],
            options("BatchMatMul", adjX=adj_x, adjY=adj_y),
        )
    yield from (Spec("EMBEDDING_LOOKUP", [fed([3, 0, 5]), weights(shape)]) for shape in ((6, 8), (6, 2, 4)))


def extremes() -> Iterator[Spec]:
    """Results far past the range of a quantized output."""
    yield Spec("EXP", [x((3, 9), -9, 40)], output_range=1e-12)
    yield Spec("DIV", [x((3, 9)), x((3, 9), 0.05, 4)], options("Div"), output_range=0.05)
    for op in "SUM", "MEAN":
        yield Spec(op, [x((9, 30), -5, 5), param([1])], options("Reducer"), output_range=0.3)


def every() -> Iterator[Spec]:
    return itertools.chain(elementwise(), reductions(), movement(), images(), layers(), extremes())
