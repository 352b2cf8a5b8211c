"""Graphs that give True in a release which disagrees with itself on the inputs of a behaviour.

Only such a release has no one answer to keep, so only for it may `migrate` leave the difference as an `unstable` caveat.
"""

from collections.abc import Callable

import numpy as np
from calls import Call, Input, const, fed, inf, nan, op, ramp

# Long enough for the vector code of a kernel, with a rest for its scalar code.
LONG = 67


def flat(x: Call | Input) -> Call:
    return op.Reshape(op.Cast(x, DstT="double"), [-1])


def unlike(a: Call | Input, b: Call | Input) -> Call:
    """Whether two results differ in more than their last bits. All NaNs are alike."""
    a, b = flat(a), flat(b)
    near = op.Less(op.Abs(op.Sub(a, b)), op.Mul(op.Minimum(op.Abs(a), op.Abs(b)), const(1e-2, "double")))
    alike = op.LogicalOr(op.LogicalOr(op.Equal(a, b), near), op.LogicalAnd(op.IsNan(a), op.IsNan(b)))
    return op.LogicalNot(op.All(alike, 0))


def by_place(apply: Callable[[Input], Call], value: complex, dtype: str = "float") -> Call:
    """Whether an element's result depends on where it stands among its equals."""
    return unlike(op.Gather(apply(fed([value] * LONG, dtype)), 0), apply(fed([value], dtype)))


def by_dtype(apply: Callable[[Input], Call], value: float) -> Call:
    """Whether the kernels for float and double disagree on a result that both can hold."""
    return unlike(apply(fed([value] * 8)), apply(fed([value] * 8, "double")))


def by_order(apply: Callable[[Input], Call], *orders: object, dtype: str = "float") -> Call:
    """Whether a result depends on the order of numbers that the op does not tell apart."""
    first, *others = (apply(fed(order, dtype)) for order in orders)
    return op.Any(op.Pack(tuple(unlike(first, other) for other in others)), 0)


def turns(values: list[float]) -> list[object]:
    return [np.roll(values, shift) for shift in range(len(values))]


def apart(count: int) -> Input:
    return const([[0, i / 64, 1, (i + 0.5) / 64] for i in range(count)])


def by_count(pick: Callable[[int], Call], *counts: int) -> Call:
    """Whether the choice among equal scores depends on how many there are."""
    return op.Any(op.Pack(tuple(unlike(pick(counts[0]), pick(count)) for count in counts[1:])), 0)


def tied(count: int) -> Call:
    return op.NonMaxSuppressionV2(apart(count), fed([1] * count), 3, 0.5)


def tied_in_class(count: int) -> Call:
    return op.CombinedNonMaxSuppression(apart(count).value.reshape(1, count, 1, 4), fed(np.ones((1, count, 1))), 3, 3, 0.5, 0.0).only(0)


def pooled(x: Input) -> Call:
    return op.MaxPool3D(op.Reshape(x, [1, 3, 1, 1, 1]), ksize=[1, 3, 1, 1, 1], strides=[1] * 5, padding="VALID")


def tied_after(zeros: int) -> Call:
    return op.Sub(op.TopKV2(fed([0] * zeros + [1, 1, 1, 0]), 3, sorted=False).only(1), zeros)


WITH_NAN = turns([nan, 1, 2])
WITH_INF = np.array([[5, inf, 1], [2, 1, 1], [1, 3, 2]])
STEEP = [2048] + [1] * 2047
HIGHEST = fed(2**31 - 1, "int32")
WIDE = ramp(5, 5).value

UNSTABLE: dict[str, Call] = {
    "softmax-nan": by_order(
        lambda x: op.All(op.IsNan(op.Softmax(x)), 1), [[1, nan, 2, 3]], [[1, nan, 2]], [[1, 2, 3, 4, nan]], dtype="double"
    ),
    "log-of-sigmoid": by_dtype(lambda x: op.Log(op.Sigmoid(x)), -20),
    "tanh-nan": by_place(op.Tanh, nan),
    "half-softmax": unlike(op.Sum(op.Cast(op.Softmax(fed(np.ones((1, 3000)), "half")), DstT="float"), 1), const(1.0)),
    "maximum-nan": unlike(op.Maximum(fed([1] * LONG), fed([nan] * LONG)), op.Maximum(fed([nan] * LONG), fed([1] * LONG))),
    "sqrt-infinity": by_place(op.Sqrt, inf),
    "rsqrt-infinity": by_place(op.Rsqrt, inf),
    "log-infinity": by_place(op.Log, inf),
    "exp-overflow": by_place(op.Exp, 88.5),
    "complex-division": by_place(lambda x: op.Real(op.RealDiv(x, x)), 1e-30, "complex64"),
    "floor-div-overflow": unlike(op.FloorDiv(HIGHEST, fed(-10, "int32")), op.FloorDiv(op.Cast(HIGHEST, DstT="int64"), fed(-10, "int64"))),
    "complex-log-range": by_place(lambda x: op.Real(op.Log(x)), 1e-25, "complex64"),
    "sine-range": by_place(op.Sin, 1e9),
    "erf-infinity": by_dtype(op.Erf, inf),
    "narrow-cast-overflow": by_place(lambda x: op.Cast(x, DstT="uint8"), 300),
    "half-sum": by_order(lambda x: op.Sum(x, 0), np.tile(STEEP, (9, 1)).T, np.tile(STEEP[::-1], (9, 1)).T, dtype="half"),
    "bfloat16-sum": by_order(
        lambda x: op.Cast(op.Sum(x, 0), DstT="float"), np.tile(STEEP, (9, 1)).T, np.tile(STEEP[::-1], (9, 1)).T, dtype="bfloat16"
    ),
    "pooled-max-nan": op.LogicalOr(by_order(pooled, *WITH_NAN), by_order(lambda x: op.SegmentMax(x, [0, 0, 0]), *WITH_NAN)),
    "sparse-max-nan": by_order(lambda x: op.SparseReduceMax(const([[0], [1], [2]], "int64"), x, const([3], "int64"), 0), *WITH_NAN),
    "segment-max-nan": by_order(lambda x: op.UnsortedSegmentMax(op.Tile(op.Reshape(x, [3, 1]), [1, 9]), [0, 0, 0], 1), *WITH_NAN),
    "top-k-nan": unlike(op.TopKV2(fed([nan, nan]), 1).only(0), op.Gather(op.TopKV2(fed([nan, nan]), 2).only(0), 0)),
    "top-k-nan-first": by_order(lambda x: op.TopKV2(x, 1).only(0), *WITH_NAN),
    "top-k-order": by_order(lambda x: op.TopKV2(x, 3, sorted=False).only(0), *turns([1, 2, 3, 4, 5, 6, 7])),
    "top-k-order-of-ties": by_count(tied_after, 0, 1, 2, 3, 9),
    "nms-ties": by_count(tied, 3, 5, 40),
    "nms-heap-ties": by_count(tied, 3, 5, 40),
    "nms-combined-ties": by_count(tied_in_class, 3, 5, 40),
    "resize-infinity": by_order(
        lambda x: op.Sum(
            op.Cast(op.IsNan(op.ResizeBilinear(op.Reshape(x, [1, 1, 5, 1]), [1, 2], align_corners=True)), DstT="float"), [0, 1, 2, 3]
        ),
        [1, inf, 1, 1, 1],
        [1, 1, 1, inf, 1],
    ),
    "determinant-infinity": by_order(op.MatrixDeterminant, WITH_INF, WITH_INF.T, WITH_INF[::-1, ::-1]),
    "qr-singular": by_order(lambda x: op.Qr(x).only(0), *(np.full((3, 3), scale) for scale in (1, 3, 7, 0.1, 1.1))),
    "eigenvalue-order": by_order(lambda x: op.Real(op.Eig(x, Tout="complex64")), [[3, 1], [0, 1]], [[1, 0], [1, 3]], [[1, 1], [0, 3]]),
    "eigenvalue-search": by_order(lambda x: op.Real(op.Eig(x, Tout="complex64")), WIDE, WIDE.T, WIDE[::-1, ::-1]),
}
