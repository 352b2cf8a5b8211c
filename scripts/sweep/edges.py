"""Calls at the edge of what an op takes. Unlike the seeds they are run as they are, with no variants."""

import numpy as np
from calls import Call, Input, const, fed, inf, nan, op, ramp
from seeds import CHANNELS, HALVE, IMAGE, MATRIX, ONES, ONES_3D, POOLED, SPARSE, SQUARE, VOLUME, each


def longs(values: object) -> Input:
    return const(values, "int64")


def texts(*values: str | bytes) -> Input:
    return fed(list(values), "string")


NO_PAIRS = longs(np.zeros((0, 2)))
NO_ENTRIES = NO_PAIRS, ramp(0), longs([3, 4])
SINGULAR, INDEFINITE = fed([[1, 2], [2, 4]]), fed([[1, 2], [2, 1]])
WORDS = texts("h\u00e9llo w\u00f6rld", "", b"\xff\xfea\xc3", "\U0001f60a \ufffd\x01")
PADDINGS = ("SAME", "VALID")

WINDOWS = [
    *(
        call
        for padding in PADDINGS
        for size, stride in ((1, 2), (2, 3), (1, 4), (3, 1), (5, 1), (5, 3), (6, 4), (8, 1))
        for k, s, k3, s3 in [([1, size, size, 1], [1, stride, stride, 1], [1, size, size, size, 1], [1, stride, stride, stride, 1])]
        for image, volume in [(ramp(1, 7, 4, 2), ramp(1, 7, 4, 7, 1))]
        for call in (
            *each("MaxPool AvgPool MaxPoolWithArgmax", image, ksize=k, strides=s, padding=padding),
            *each("MaxPool3D AvgPool3D", volume, ksize=k3, strides=s3, padding=padding),
            *each("Conv2D DepthwiseConv2dNative", image, ramp(size, size, 2, 2), strides=s, padding=padding),
            op.Conv3D(volume, ramp(size, size, size, 1, 1), strides=s3, padding=padding),
            op.Dilation2D(image, ramp(size, size, 2), strides=s, rates=ONES, padding=padding),
            op.ExtractImagePatches(image, ksizes=k, strides=s, rates=ONES, padding=padding),
            op.ExtractVolumePatches(volume, ksizes=k3, strides=s3, padding=padding),
        )
    ),
    *each("MaxPool AvgPool", ramp(1, 2, 2, 4), ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID"),
    op.MaxPoolWithArgmax(ramp(1, 2, 2, 4), ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID").only(0),
    *(
        call
        for x in (IMAGE, fed(np.ones((2, 4, 4, 3))), fed(np.full((2, 4, 4, 3), nan)), fed(np.full((2, 4, 4, 3), -inf)))
        for call in (
            op.MaxPoolGrad(x, POOLED, POOLED, ksize=HALVE, strides=HALVE, padding="VALID"),
            op.MaxPoolGradGrad(x, POOLED, IMAGE, ksize=HALVE, strides=HALVE, padding="VALID"),
            op.Dilation2DBackpropInput(x, ramp(2, 2, 3), POOLED, strides=HALVE, rates=ONES, padding="VALID"),
            op.Dilation2DBackpropFilter(x, ramp(2, 2, 3), POOLED, strides=HALVE, rates=ONES, padding="VALID"),
        )
    ),
    op.MaxPool3DGrad(
        VOLUME,
        op.MaxPool3D(VOLUME, ksize=[1, 2, 2, 2, 1], strides=ONES_3D, padding="SAME"),
        VOLUME,
        ksize=[1, 2, 2, 2, 1],
        strides=ONES_3D,
        padding="SAME",
    ),
    op.AvgPool3DGrad([2, 4, 4, 4, 2], VOLUME, ksize=[1, 2, 3, 2, 1], strides=ONES_3D, padding="SAME"),
    op.Conv2D(ramp(1, 2, 2, 0), ramp(1, 1, 0, 2), strides=ONES, padding="SAME"),
    op.Conv2D(ramp(1, 2, 2, 2), ramp(1, 1, 2, 0), strides=ONES, padding="SAME"),
    op.Conv2DBackpropFilter(ramp(0, 2, 2, 1), [1, 1, 1, 2], ramp(0, 2, 2, 2), strides=ONES, padding="SAME"),
    op.Conv2DBackpropInput([0, 2, 2, 1], ramp(1, 1, 1, 2), ramp(0, 2, 2, 2), strides=ONES, padding="SAME"),
    op.Conv2DBackpropInput([1, 2, 2, 1], ramp(1, 1, 1, 0), ramp(1, 2, 2, 0), strides=ONES, padding="SAME"),
    op.Conv2DBackpropFilter(IMAGE, [2, 2, 1, 3], POOLED, strides=HALVE, padding="SAME"),
    *(
        call
        for random in (False, True)
        for overlapping in (False, True)
        for call in each(
            "FractionalMaxPool FractionalAvgPool",
            ramp(1, 9, 9, 1),
            pooling_ratio=[1, 1.5, 1.7, 1],
            pseudo_random=random,
            overlapping=overlapping,
            deterministic=True,
            seed=1,
            seed2=2,
        )
    ),
    op.LRNGrad(IMAGE, IMAGE, op.LRN(IMAGE)),
    op.LRN(ramp(1, 1, 2, 400), depth_radius=2, beta=0.75),
    *(
        call
        for corners in (False, True)
        for call in (
            op.ResizeBilinearGrad(ramp(1, 5, 3, 1), ramp(1, 3, 4, 1), align_corners=corners),
            op.ResizeBicubicGrad(ramp(1, 5, 3, 1), ramp(1, 3, 4, 1), align_corners=corners),
            op.ResizeNearestNeighborGrad(ramp(1, 5, 3, 1), [3, 4], align_corners=corners),
        )
    ),
    *(
        op.ExtractGlimpse(ramp(1, 6, 7, 1), [3, 4], [offset], centered=centered, normalized=normalized, uniform_noise=False, noise="zero")
        for offset in ([0.5, 0.5], [-1.0, 1.0], [3.0, 2.0])
        for centered in (False, True)
        for normalized in (False, True)
    ),
    *(
        op.DrawBoundingBoxes(ramp(1, 5, 5, depth), [[box]])
        for depth in (1, 3, 4)
        for box in ([0.0, 0, 1, 1], [-0.5, 0.2, 0.6, 1.5], [0.8, 0.8, 0.2, 0.2])
    ),
    op.ScaleAndTranslate(IMAGE, [3, 5], [0.7, 1.2], [0.3, -0.5]),
    op.CropAndResize(IMAGE, const(np.zeros((0, 4)), "float"), [], [2, 2]),
    *(
        call
        for training in (False, True)
        for x in (ramp(0, 2, 2, 3), ramp(1, 1, 1, 3))
        for given in [ramp(0) if training else fed([1, 2, 3])]
        for call in (
            op.FusedBatchNorm(x, CHANNELS, CHANNELS, given, given, is_training=training).only(0, 1, 2),
            op.FusedBatchNormGrad(x, x, CHANNELS, CHANNELS, fed([1, 2, 3]), is_training=training).only(0, 1, 2),
        )
    ),
]

ARRAYS = [
    *(op.Roll(x, shift, axis) for x in (MATRIX, ramp(0, 4), ramp(3, 0)) for shift, axis in ((-5, 0), (1, -1), ([1, 2, 1], [0, 1, 0]))),
    op.ConcatV2((ramp(0, 4), MATRIX), -2),
    op.ConcatV2((MATRIX, MATRIX), longs(1)),
    op.ConcatV2((MATRIX, MATRIX), [1]),
    op.ConcatOffset(-1, (const([2, 3]), const([2, 5]))),
    op.Unpack(ramp(2, 0), num=2),
    op.Split(0, ramp(0, 2), num_split=2),
    op.SplitV(ramp(0, 4), longs([1, -1]), -1, num_split=2),
    op.SplitV(MATRIX, longs([-1]), 0, num_split=1),
    op.SplitV(MATRIX, [0, 3, 0], 0, num_split=3),
    *(
        op.BroadcastTo(x, shape)
        for x, shape in ((ramp(1), [0]), (ramp(0), [2, 0]), (ramp(), []), (ramp(1, 3), [2, 0, 3]), (ramp(2, 1, 2, 1, 2, 1), [2] * 6))
    ),
    *(
        call
        for a, b in (([], []), ([1], [1]), ([0, 1], [1, 3]), ([1, 1, 2], [2]), ([2, 0], [1]), ([1, 1], [1, 1, 1]))
        for call in each("BroadcastArgs BroadcastGradientArgs", a, b)
    ),
    op.GatherV2(ramp(0, 2), const(np.zeros(0)), 0),
    op.GatherV2(ramp(2, 0), [1], 0),
    op.GatherV2(ramp(0, 2), [1], 1),
    op.GatherV2(MATRIX, 1, longs(-1)),
    op.GatherV2(ramp(0, 2, 2), const(np.zeros((0, 1))), 1, batch_dims=1),
    op.GatherV2(ramp(2, 3, 4), [[1], [0]], -1, batch_dims=1),
    op.GatherNd(MATRIX, const(np.zeros((2, 0)))),
    op.GatherNd(ramp(0, 3), const(np.zeros((0, 2)))),
    op.GatherNd(ramp(2, 0), [[1]]),
    op.ScatterNd(const(np.zeros((0, 1))), ramp(0), [0]),
    op.ScatterNd(const(np.zeros((0, 1))), ramp(0, 2), [3, 2]),
    op.ScatterNd([1], ramp(), [3]),
    op.ScatterNd([[1], [1]], fed([True, True], "bool"), [3]),
    op.ScatterNd(const(np.zeros((1, 0))), ramp(1, 3), [3]),
    *each("TensorScatterUpdate TensorScatterAdd", MATRIX, const(np.zeros((0, 1))), ramp(0, 4)),
    *each("TensorScatterUpdate TensorScatterAdd", ramp(3), const(np.zeros((1, 0))), ramp(1, 3)),
    op.TensorScatterUpdate(texts("a", "b"), [[1]], texts("c")),
    op.TensorScatterAdd(fed([True, False], "bool"), [[0]], fed([True], "bool")),
    op.DynamicStitch((const([]), const([0])), (ramp(0, 2), ramp(1, 2))),
    op.DynamicStitch((const([]),), (ramp(0, 2),)),
    op.DynamicPartition(ramp(0, 2), [], num_partitions=2),
    op.DynamicPartition(ramp(2, 0), [0, 1], num_partitions=2),
    op.DynamicPartition(MATRIX, 1, num_partitions=2),
    *(op.Pad(x, pads) for x, pads in ((ramp(0, 2), [[1, 1], [0, 1]]), (ramp(), const(np.zeros((0, 2)))))),
    *(
        op.MirrorPad(x, pads, mode=mode)
        for mode in ("REFLECT", "SYMMETRIC")
        for x, pads in ((ramp(0, 3), [[0, 0], [1, 2]]), (texts("a", "b"), [[1, 1]]))
    ),
    op.OneHot(fed([], "int32"), 3, 1.0, 0.0),
    op.OneHot(fed([1], "int32"), 0, 1.0, 0.0),
    op.OneHot(fed([1, 255], "uint8"), 300, 1.0, 0.0),
    op.Tile(MATRIX, [0, 2]),
    op.Tile(ramp(), []),
    op.Tile(ramp(0, 2), [2, 2]),
    op.ReverseV2(ramp(), []),
    op.ReverseV2(MATRIX, longs([0])),
    op.ReverseSequence(ramp(0, 3), longs([]), seq_dim=1),
    op.Squeeze(ramp(1, 0)),
    op.ExpandDims(MATRIX, [-1]),
    op.ExpandDims(MATRIX, longs(1)),
    op.StridedSlice(MATRIX, [5, -9], [-9, 9], [-2, 3]),
    op.StridedSlice(MATRIX, [-1], [0], [1], shrink_axis_mask=1),
    op.StridedSlice(ramp(), [0], [0], [1], new_axis_mask=1),
    op.StridedSlice(ramp(0, 2), [0], [0], [-1], begin_mask=1, end_mask=1),
    op.StridedSliceGrad([3, 4], [2], [0], [1], ramp(0, 4)),
    op.TensorStridedSliceUpdate(MATRIX, [0], [2], [1], ramp(4)),
    op.Slice(MATRIX, [3, 0], [0, -1]),
    *each("Diag DiagPart MatrixDiagPart MatrixDiag", ramp(0, 0)),
    op.Diag(ramp(1, 2, 1, 2)),
    op.MatrixBandPart(MATRIX, longs(3), longs(-1)),
    op.MatrixSetDiag(MATRIX, CHANNELS),
    op.SpaceToBatchND(ramp(2, 3), const([]), const(np.zeros((0, 2)))),
    op.DepthToSpace(ramp(0, 1, 1, 4), block_size=2),
    *each("InplaceAdd InplaceUpdate", MATRIX, [-1, 4], ramp(2, 4)),
    op.InvertPermutation([]),
    op.UnravelIndex([5, 2], [2, 3]),
    op.UnravelIndex([], [2, 3]),
    *(
        call
        for x in (fed([nan, 1, nan, 0, -0.0]), ramp(0), fed([True, False, True], "bool"))
        for call in each("Unique UniqueWithCounts Where", x)
    ),
    *(op.UniqueV2(fed([[1, 0, 1], [1, 0, 1]]), [axis]) for axis in (0, -1)),
    op.ListDiff(fed([nan, 0, 1]), fed([nan, -0.0])),
    op.Where(fed(True, "bool")),
    op.Select([True, False], ramp(2, 0), ramp(2, 0)),
    op.Select(True, MATRIX, MATRIX),
    op.SelectV2([True], ramp(0), ramp()),
    *(
        op.Range(const(a, dtype), const(b, dtype), const(c, dtype))
        for a, b, c, dtype in (
            (0, 0, 1, "int32"),
            (-(2**31), 2**31 - 1, 2**30, "int32"),
            (0, 2**62, 2**61 - 1, "int64"),
            (0, 2**53 + 1, 2**53, "int64"),
            (1, 1.3, 0.1, "double"),
            (0, 1, 0.1, "float"),
            (0, 6e10, 2e10, "float"),
            (5, 0, -0.7, "float"),
        )
    ),
    op.Fill([], ramp()),
    op.Bitcast(ramp(0, 4, dtype="int8"), type="int32"),
    op.Bitcast(ramp(2, dtype="complex64"), type="float"),
]

REDUCTIONS = [
    *(
        call
        for dtype in ("float", "int32", "half", "complex64")
        for x, axes in ((ramp(0, 2, dtype=dtype), [0]), (ramp(dtype=dtype), []))
        for call in each("Sum Mean Prod Max Min EuclideanNorm", x, axes)
    ),
    *each("Sum Mean Max", ramp(*[2] * 9), [0, 2, 4, 6, 8]),
    *each("ArgMax ArgMin", ramp(0, 2), 1),
    *each("ArgMax ArgMin", MATRIX, longs(1)),
    *each("ArgMax ArgMin", fed(np.zeros((3, 70))), 1),
    *each("ArgMax ArgMin", fed(np.zeros((70, 3))), 0),
    *each("ArgMax ArgMin", fed([-inf] * 3), 0),
    *each("Cumsum Cumprod", MATRIX, longs(-1), exclusive=True, reverse=True),
    op.Cumsum(fed(np.ones(3000), "half"), 0),
    op.BiasAddGrad(fed(np.ones((3000, 2)), "half")),
    op.L2Loss(fed(np.ones(5000), "half")),
    op.AddN((fed([2048], "half"), *[fed([1], "half")] * 9)),
    op.MatMul(fed(np.ones((2, 5000)), "half"), fed(np.ones((5000, 2)), "half")),
    op.MatMul(fed(np.ones((1, 5000)), "half"), fed(np.ones((5000, 1)), "half")),
    op.Einsum((fed(np.ones((2, 5000)), "half"),), equation="ab->a"),
    op.Softmax(fed(np.ones((1, 5000)), "half")),
    op.AvgPool(fed(np.ones((1, 70, 70, 1)), "half"), ksize=[1, 70, 70, 1], strides=ONES, padding="VALID"),
    *each("SegmentSum SegmentMean SegmentMax SegmentProd", ramp(0, 2), []),
    *each("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", MATRIX, [2, 2, 5]),
    *each("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentProd", ramp(0, 2), [], 2),
    op.UnsortedSegmentSum(MATRIX, 1, longs(2)),
    op.UnsortedSegmentSum(MATRIX, [-1, -1, -1], 0),
    *each("SparseSegmentSum SparseSegmentMean", MATRIX, [], []),
    *(
        call
        for ids in ([], [1, 3])
        for call in each("SparseSegmentSumWithNumSegments SparseSegmentSqrtNWithNumSegments", MATRIX, [0, 2][: len(ids)], ids, 5)
    ),
    *each("SparseSegmentMeanGrad SparseSegmentSqrtNGrad", MATRIX, [0, 1, 1], [0, 0, 2], 4),
    *(
        op.Bincount(values, size, weights)
        for values, size, weights in (([], 2, ramp(0)), ([1], 0, ramp(0)), ([[1, 5], [1, 0]], 3, ramp(2, 2)))
    ),
    *(
        call
        for binary in (False, True)
        for call in (
            op.DenseBincount([[1, 5], [1, 0]], 3, ramp(0), binary_output=binary),
            op.DenseBincount(1, 3, ramp(0), binary_output=binary),
            op.DenseBincount([1, 1], 3, ramp(2), binary_output=binary),
            op.RaggedBincount(longs([0, 0, 2]), [1, 1], 3, ramp(0), binary_output=binary),
            op.SparseBincount(SPARSE[0], [1, 1, 7], SPARSE[2], 3, ramp(0), binary_output=binary),
        )
    ),
    *(
        op.DenseCountSparseOutput([[1, 5], [1, 1]], longs([]), binary_output=False, maxlength=most, minlength=least)
        for most, least in ((0, -1), (3, -1), (-1, 9))
    ),
    op.HistogramFixedWidth(fed([-inf, inf, 0.5]), [0.0, 1.0], 3),
    op.HistogramFixedWidth(ramp(0), [0.0, 1.0], 3),
    op.Bucketize(MATRIX, boundaries=[]),
    op.Bucketize(fed([16777217], "int32"), boundaries=[16777216.0, 16777218.0]),
    *each("LowerBound UpperBound", const(np.zeros((1, 0)), "float"), ramp(1, 2)),
    op.TopKV2(MATRIX, 0),
    op.TopKV2(ramp(0, 3), 2),
    op.TopKV2(fed(np.resize([1, 0, 1], 300)), 200),
    op.TopKV2(fed([1, nan, 3, nan, 2]), 5),
    op.InTopKV2(fed([[1, nan, 2], [inf, 1, 0], [1, 1, 1]]), [2, 0, 2], 1),
    op.NthElement(fed([1, 1, 0]), 2, reverse=True),
    *each("SoftmaxCrossEntropyWithLogits", fed([[-inf, 0], [1e38, -1e38]]), fed([[0, 1], [1, 0]])),
    op.SoftmaxCrossEntropyWithLogits(ramp(0, 2), ramp(0, 2)),
    op.SoftmaxCrossEntropyWithLogits(ramp(2, 3), ramp(1, 3)),
    op.SoftmaxCrossEntropyWithLogits(ramp(2, 3), ramp(2, 1)),
    op.SparseSoftmaxCrossEntropyWithLogits(ramp(0, 2), []),
    op.SparseSoftmaxCrossEntropyWithLogits(fed([[-inf, 0, 1]]), [1]),
    *(
        op.CTCLoss(
            ramp(2, 1, 3),
            longs([[0, i] for i in range(len(labels))] or np.zeros((0, 2))),
            labels,
            [steps],
            ignore_longer_outputs_than_inputs=True,
        )
        for labels, steps in (([], 2), ([0, 0], 2), ([0, 1, 0], 2), ([1], 0))
    ),
]

NUMBERS = [
    *(
        call
        for dtype in ("int8", "int32", "int64", "uint8")
        for call in each("LeftShift RightShift", fed([1, -1, 77, -77], dtype), fed([-1, 8, 64, 33], dtype))
    ),
    *(
        call
        for dtype in ("int32", "int64", "float", "half")
        for call in each(
            "Div FloorDiv TruncateDiv Mod FloorMod TruncateMod",
            fed([7, -7, 7, -7, 0, 6] * 3, dtype),
            fed([2, 2, -2, -2, -3, -3] * 3, dtype),
        )
    ),
    *each("Div FloorDiv FloorMod TruncateMod", fed([-(2**31)], "int32"), fed([-1], "int32")),
    *(
        op.Pow(fed(base * 4, dtype), fed(power * 4, dtype))
        for base, power, dtype in (
            ([0, -2, -8, -1], [0, 3, 0.5, 1e10], "float"),
            ([0, 0, 1j], [0, 2, 0], "complex64"),
            ([2, -3, 0], [40, 3, 0], "int32"),
        )
    ),
    *(op.Pow(fed([0, -0.0, -2, 4, inf, -inf] * 3), power) for power in (0.5, -0.5, 2.0, 3.0, -1.0, 0.0)),
    *(
        call
        for x in (
            fed([1e-9, -1e-9, 1e-5] * 6),
            fed([1e9, -1e9, 1e30] * 6),
            fed([1e200, -1e200, 750, -750] * 3, "double"),
            fed([-20, -50, -100] * 6),
            fed([1e-9j, 1e-9, -1, -2j, 2, 1e-25] * 3, "complex64"),
        )
        for call in each(
            "Sign Abs ComplexAbs Log Log1p Expm1 Exp Sqrt Rsqrt Sin Cos Tan Sinh Cosh Tanh Asinh Acosh Atanh Asin Acos Atan "
            "Sigmoid Softplus "
            "Softsign Elu Selu Erf Erfc Lgamma Digamma Reciprocal Round Rint Floor Ceil",
            x,
        )
    ),
    *(
        op.Cast(fed(values * 5, source), DstT=target)
        for source, values in (
            ("float", [nan, inf, -0.0, -1.9]),
            ("double", [1e300, 1e-300, 65519.99, 2049.0000001]),
            ("complex64", [1j, 0, 2.5, -1]),
            ("int64", [2**40 + 1, -1, 256, 2**24 + 1]),
        )
        for target in ("bool", "half", "float", "int32", "int64", "complex128")
    ),
    *(
        call
        for matrix in (SINGULAR, INDEFINITE, ramp(0, 0), ramp(0, 2, 2), fed([[1e-30, 0], [0, 1e-30]]), fed([[0, 1], [1, 0]], "complex64"))
        for call in (
            *each(
                "MatrixInverse MatrixDeterminant LogMatrixDeterminant MatrixSquareRoot MatrixLogarithm Lu Qr SelfAdjointEigV2 Svd", matrix
            ),
            op.MatrixSolve(matrix, matrix),
        )
    ),
    *(
        call
        for matrix in (SQUARE, ramp(3, 5), ramp(5, 3), ramp(20, 20), ramp(3, 3, dtype="complex64"))
        for full in (False, True)
        for call in each("Svd Qr", matrix, full_matrices=full)
    ),
    op.SelfAdjointEigV2(SQUARE),
    op.SelfAdjointEigV2(ramp(3, 3, dtype="complex64")),
    op.MatrixSolve(SQUARE, ramp(3, 0)),
    op.MatrixTriangularSolve(SQUARE, ramp(3, 0)),
    *(
        op.MatrixSolveLs(a, b, const(0, "double"), fast=fast)
        for fast in (False, True)
        for a, b in ((SINGULAR, SINGULAR), (ramp(2, 0), ramp(2, 1)), (ramp(0, 2), ramp(0, 1)))
    ),
    op.BandedTriangularSolve(fed([[1, 0, 2], [1, 1, 1]]), ramp(3, 1)),
    op.BandedTriangularSolve(fed([[1, 3, 2], [1, 1, 1]]), ramp(2, 3, 1)),
    *(
        op.TridiagonalSolve(diagonals, ramp(diagonals.value.shape[1], 1), partial_pivoting=pivoting)
        for pivoting in (False, True)
        for diagonals in (fed([[0], [2], [0]]), fed([[0], [0], [0]]), fed([[1, 1, 0], [0, 1, 2], [0, 1, 1]]))
    ),
    *(
        call
        for a, b in (((2, 0), (0, 3)), ((0, 2), (2, 3)))
        for call in each("MatMul SparseMatMul BatchMatMul BatchMatMulV2", ramp(*a), ramp(*b))
    ),
    op.BatchMatMulV2(ramp(0, 2, 2), ramp(1, 2, 2)),
    op.MatMul(fed([[0, 1]]), fed([[inf], [1]])),
    op.SparseMatMul(MATRIX, ramp(4, 2), a_is_sparse=True),
    *(
        op.Einsum(tuple(ramp(*shape) for shape in shapes), equation=equation)
        for equation, *shapes in (
            ("ab,bc->aaca", (0, 2), (2, 3)),
            ("ab,bc->aaca", (2, 2), (2, 3)),
            ("aab,bc->ac", (0, 0, 2), (2, 3)),
            ("ab,bc->ac", (2, 0), (0, 3)),
            (",->", (), ()),
        )
    ),
    *(call for n in (0, 1, 3, 8) for call in (op.RFFT(ramp(2, 5), [n]), op.IRFFT(ramp(2, 5, dtype="complex64"), [n]))),
    op.RFFT(ramp(0, 4), [4]),
    op.IRFFT(ramp(2, 0, dtype="complex64"), [4]),
    op.FFT(ramp(2, 0, dtype="complex64")),
    op.FFT3D(ramp(2, 3, 2, dtype="complex128")),
    op.RFFT2D(ramp(4, 5), [3, 4]),
    *(op.IRFFT2D(ramp(4, 3, dtype="complex64"), size) for size in ([4, 4], [3, 5])),
    op.IRFFT3D(ramp(2, 2, 3, dtype="complex64"), [2, 2, 4]),
    *(
        op.QuantizeV2(ramp(9), low, high, T=dtype, mode=mode)
        for dtype in ("quint8", "qint8", "qint32")
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
        for low, high in ((0.0, 0.0), (1.0, 2.0), (-2.0, -1.0))
    ),
    *(
        op.Dequantize(ramp(9, dtype=dtype), -1.0, 2.0, mode=mode)
        for dtype in ("qint8", "qint16", "qint32")
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
    ),
    op.QuantizeAndDequantizeV2(fed([0, 0]), 0.0, 0.0),
    op.FakeQuantWithMinMaxVars(ramp(9), 0.0, 0.0),
    op.FakeQuantWithMinMaxArgs(ramp(9), min=0.5, max=2.0, narrow_range=True),
]

SPARSE_TENSORS = [
    call
    for t in (SPARSE, NO_ENTRIES, (longs([[2, 1], [0, 0], [2, 0]]), CHANNELS, longs([3, 4])))
    for call in (
        op.SparseAdd(*t, *t, 0.0),
        op.SparseTensorDenseAdd(*t, MATRIX),
        op.SparseDenseCwiseMul(*t, ramp(4)),
        op.SparseSparseMaximum(*t, *SPARSE),
        op.SparseSlice(*t, longs([1, 0]), longs([5, 2])),
        op.SparseSlice(*t, longs([7, 0]), longs([1, 2])),
        op.SparseSplit(longs(1), *t, num_split=3),
        op.SparseConcat(*((x, x) for x in t), concat_dim=-1),
        op.SparseReorder(*t),
        op.SparseSoftmax(*t),
        op.SparseFillEmptyRows(*t, 0.0),
        *each("SparseReduceSum SparseReduceMax SparseReduceSumSparse SparseReduceMaxSparse", *t, [-1]),
        op.SparseReduceSum(*t, []),
        op.SparseTensorDenseMatMul(*t, MATRIX, adjoint_a=True),
        op.SparseToDense(t[0], t[2], t[1], 1.0, validate_indices=False),
        op.SparseReshape(t[0], t[2], longs([2, -1])),
        op.DeserializeManySparse(op.SerializeManySparse(*t), dtype="float"),
        *(op.EditDistance(*t, *other, normalize=normalize) for other in (SPARSE, NO_ENTRIES) for normalize in (False, True)),
    )
] + [
    op.SparseFillEmptyRows(NO_PAIRS, ramp(0), longs([0, 4]), 0.0),
    op.SparseReshape(NO_PAIRS, longs([0, 4]), longs([-1, 2])),
    op.SparseToDense(1, [3], 2.0, 0.0),
    op.SparseToDense(NO_PAIRS, longs([0, 2]), ramp(0), 0.0),
    *(
        op.DenseToDenseSetOperation(a, b, set_operation=how)
        for how in ("a-b", "intersection", "union")
        for a, b in (([[1, 2, 2], [3, 4, 5]], [[2], [9]]), (const(np.zeros((2, 0))), [[2], [9]]))
    ),
    *(op.RaggedRange(a, b, c) for a, b, c in (([0, 5], [3, 0], 1), (0.0, [1.0], 0.3), ([2**31 - 3], 2**31 - 1, 5), ([], [], 1))),
]

STRINGS = [
    *(
        op.AsString(x, **attrs)
        for x in (fed([nan, -nan, inf, -0.0, 1e-5, 123456789]), fed([1e300, 0.1], "double"), fed([1 - 2j], "complex64"))
        for attrs in ({}, {"shortest": True}, {"scientific": True, "precision": 1}, {"width": 12, "fill": "0"})
    ),
    *(
        op.AsString(x, **attrs)
        for x in (fed([True], "bool"), fed([-5], "int8"), fed([-(2**63)], "int64"))
        for attrs in ({}, {"width": 6}, {"width": 6, "fill": "-"})
    ),
    *(
        op.StringToNumber(texts(text), out_type=dtype)
        for dtype in ("float", "double", "int64")
        for text in ("nan", "-INF", "infinity", "1e-60", "1e999", ".5", "5.", "\t1\n", "-0", "0" * 40 + "1", "1f", "+1.5", "-0x10")
    ),
    *each("StringLength StringStrip StringLower StringUpper EncodeBase64", WORDS),
    op.StringLength(WORDS, unit="UTF8_CHAR"),
    op.StringUpper(WORDS, encoding="utf-8"),
    op.StringStrip(texts("\t\v\f a\r\n", "\u00a0a")),
    op.EncodeBase64(WORDS, pad=True),
    *(op.DecodeBase64(texts(t)) for t in ("", "YQ", "YQ==", "-_8", "YR")),
    *(op.Substr(WORDS, 0, length, unit=unit) for unit in ("BYTE", "UTF8_CHAR") for length in (-1, 0, 2, 2**31 - 1)),
    op.Substr(texts("abc"), -3, 9),
    op.Substr(fed([["ab", "cd"]], "string"), [[0], [1]], [[1], [1]]),
    op.Substr(fed([["abc"]], "string"), [1, 2], [1, 1]),
    *(op.StringSplit(texts(",a,,b,", ""), by, skip_empty=skip) for by in (",", "", ",a") for skip in (False, True)),
    op.StringSplit(texts(), " "),
    *(op.StringSplitV2(texts("  a  b c ", "", ",,a,"), by, maxsplit=most) for by in ("", ",", ",,") for most in (-1, 0, 1)),
    *(
        op.ReduceJoin(fed(np.full(shape, "a"), "string"), axes, separator="-")
        for shape, axes in (((2, 2), []), ((2, 2), [-1, 0]), ((0, 2), [0]), ((), []))
    ),
    op.StringJoin((fed("a", "string"), texts("b", "")), separator="-"),
    op.UnsortedSegmentJoin(texts("", "a", "b"), [0, 0, 2], 4, separator="-"),
    *(
        op.RegexReplace(WORDS, pattern, rewrite, replace_global=everywhere)
        for pattern, rewrite in (("", "-"), ("(l+)", r"<\1\0>"), (r"\pL", ""), (".", "x"))
        for everywhere in (False, True)
    ),
    op.RegexFullMatch(WORDS, ".*"),
    op.RegexFullMatch(WORDS, ""),
    *(
        op.StringFormat((x,), summarize=most)
        for most in (-1, 1, 3)
        for x in (
            fed([1.5, 1e-7, nan, 1e9]),
            ramp(3, 3, 3, dtype="int8"),
            fed([True], "bool"),
            ramp(0, 2),
            ramp(),
            fed([1j], "complex64"),
            fed([0.1], "half"),
            texts('"\n\\'),
        )
    ),
    *(
        call
        for errors in ("replace", "ignore")
        for control in (False, True)
        for call in (
            op.UnicodeDecodeWithOffsets(WORDS, input_encoding="UTF-8", errors=errors, replace_control_characters=control),
            op.UnicodeTranscode(
                WORDS, input_encoding="UTF-8", output_encoding="UTF-16-BE", errors=errors, replace_control_characters=control
            ),
        )
    ),
    *(op.UnicodeEncode(fed([point], "int32"), longs([0, 1]), output_encoding="UTF-8") for point in (0, 0xD800, 0x110000, -1)),
    op.UnicodeScript(fed([-1, 0x41, 0x4E00, 0x1F60A, 0x10FFFF], "int32")),
    op.UnicodeScript(fed([0x1E900, 0x10D00, 0x16FE4, 0x11F00], "int32")),
    *(
        op.StringNGrams(
            texts("a", "b", "c"),
            longs([0, 0, 1, 3]),
            separator="|",
            ngram_widths=[2, 3],
            left_pad="<",
            right_pad=">",
            pad_width=pad,
            preserve_short_sequences=short,
        )
        for pad in (-1, 0, 1)
        for short in (False, True)
    ),
    *(
        op.DecodeCSV(texts(line), (const([7]), const([0.5]), const(["x"])), **attrs)
        for line, attrs in (
            (",,", {}),
            ('1,"2","a,""b"""', {}),
            (" 1 , 2e3 , a ", {}),
            ('1,inf,"a"', {"use_quote_delim": False}),
            ("NA,NA,NA", {"na_value": "NA"}),
            ("+1,+2,\r", {}),
        )
    ),
    op.DecodeCSV(texts("1"), (const(7),)),
    op.DecodeCSV(fed("1", "string"), (const([]),)),
    *(
        op.DecodeRaw(x, out_type=dtype, little_endian=little)
        for x in (texts(b"\1\2\0\4"), texts())
        for dtype in ("int16", "half", "float", "bool")
        for little in (False, True)
    ),
    *(
        op.DecodePaddedRaw(texts("a", "abcdef", "abc"), 4, out_type=dtype, little_endian=little)
        for dtype in ("uint8", "int16")
        for little in (False, True)
    ),
    op.Fingerprint(WORDS, "farmhash64"),
    op.Fingerprint(MATRIX, "farmhash64"),
    op.SerializeTensor(MATRIX),
    op.SerializeTensor(WORDS),
]

EDGES: list[Call] = WINDOWS + ARRAYS + REDUCTIONS + NUMBERS + SPARSE_TENSORS + STRINGS
