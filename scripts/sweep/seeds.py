"""A sound call of each op whose signature does not say what it takes. generate.py varies the fed inputs and the attrs."""

import numpy as np
from calls import Call, const, fed, op, ramp

ONES, HALVE = [1, 1, 1, 1], [1, 2, 2, 1]
ONES_3D, HALVE_3D = [1, 1, 1, 1, 1], [1, 2, 2, 2, 1]
IMAGE, POOLED, VOLUME, MATRIX, CHANNELS = ramp(2, 4, 4, 3), ramp(2, 2, 2, 3), ramp(2, 4, 4, 4, 2), ramp(3, 4), ramp(3)
POSITIVE = fed([0.5, 1, 2])
SQUARE = fed([[4, 1, 0.5], [1, 5, 2], [0.5, 2, 6]])
BOXES: list[list[float]] = [[0, 0, 1, 1], [0, 0, 1, 0.5], [0, 2, 1, 3], [0, 2.1, 1, 3.1], [5, 5, 6, 6], [1, 1, 0, 0], [7, 7, 7, 7]]
SCORES = fed([0.9, 0.8, 0.7, 0.75, 0.3, 0.2, 0.1])
SPARSE = const([[0, 1], [1, 0], [2, 3]], "int64"), CHANNELS, const([3, 4], "int64")
TEXTS = fed(["a b", " Cd,e ", "12"], "string")


def each(names: str, *inputs: object, **attrs: object) -> list[Call]:
    return [getattr(op, name)(*inputs, **attrs) for name in names.split()]


def convolution(layout: str) -> list[Call]:
    def laid(sizes: list[int]) -> list[int]:
        return sizes if layout == "NHWC" else [sizes[0], sizes[-1], *sizes[1:-1]]

    image, pooled, volume, small = (ramp(*laid(list(s))) for s in ((2, 4, 4, 3), (2, 2, 2, 3), (2, 4, 4, 4, 2), (2, 2, 2, 2, 2)))
    flat = {"strides": laid(HALVE), "padding": "SAME", "data_format": layout}
    deep = {"strides": laid(HALVE_3D), "padding": "SAME", "data_format": "NDHWC" if layout == "NHWC" else "NCDHW"}
    dilated = flat | {"strides": ONES, "dilations": laid(HALVE)}
    explicit = flat | {"padding": "EXPLICIT", "explicit_paddings": [n for size in laid([0, 1, 1, 0]) for n in (size, 0)]}
    found = []
    for attrs, out in (flat, pooled), (dilated, image), (explicit, pooled):
        for name, depth in ("Conv2D", 3), ("DepthwiseConv2dNative", 1):
            found += each(name, image, ramp(2, 2, 3, depth), **attrs)
            found += each(name + "BackpropInput", laid([2, 4, 4, 3]), ramp(2, 2, 3, depth), out, **attrs)
            found += each(name + "BackpropFilter", image, [2, 2, 3, depth], out, **attrs)
    statistics = CHANNELS, CHANNELS, CHANNELS, POSITIVE
    return [
        *found,
        op.Conv2D(image, ramp(2, 2, 1, 6), **flat),
        op.Conv2DBackpropInput([4, 4], ramp(2, 2, 3, 3), pooled, **flat),
        op.Conv2DBackpropInput(laid([2, 4, 4, 3]), ramp(2, 2, 1, 3), pooled, **flat),
        op.Conv3D(volume, ramp(2, 2, 2, 2, 2), **deep),
        op.Conv3D(volume, ramp(2, 2, 2, 1, 2), **deep),
        op.Conv3D(volume, ramp(2, 2, 2, 2, 2), **deep | {"strides": ONES_3D, "dilations": laid(HALVE_3D)}),
        op.Conv3DBackpropInputV2(laid([2, 4, 4, 4, 2]), ramp(2, 2, 2, 2, 2), small, **deep),
        op.Conv3DBackpropFilterV2(volume, [2, 2, 2, 2, 2], small, **deep),
        *each("MaxPool AvgPool", image, ksize=laid([1, 3, 3, 1]), **flat),
        op.MaxPool(image, ksize=laid(HALVE), **explicit),
        op.MaxPoolV2(image, laid(HALVE), laid(HALVE), padding="SAME", data_format=layout),
        op.MaxPoolGrad(image, pooled, pooled, ksize=laid(HALVE), **flat),
        op.AvgPoolGrad(laid([2, 4, 4, 3]), pooled, ksize=laid(HALVE), **flat),
        *each("MaxPool3D AvgPool3D", volume, ksize=laid(HALVE_3D), **deep),
        op.BiasAdd(image, CHANNELS, data_format=layout),
        op.BiasAddGrad(image, data_format=layout),
        op.BiasAdd(ramp(3, 3, 3), CHANNELS, data_format=layout),
        op.BiasAdd(ramp(3, 3, 3, 3, 3), CHANNELS, data_format=layout),
        op.SpaceToDepth(image, block_size=2, data_format=layout),
        op.DepthToSpace(ramp(1, 4, 4, 4), block_size=2, data_format=layout),
        *(
            call.only(*outputs)
            for outputs in ((0,), (1, 2))
            for call in each("FusedBatchNorm FusedBatchNormV3", image, *statistics, data_format=layout, is_training=False)
        ),
        op.FusedBatchNormGrad(image, image, CHANNELS, CHANNELS, POSITIVE, data_format=layout).only(0, 1, 2),
    ]


NETWORKS = [
    *convolution("NHWC"),
    *convolution("NCHW"),
    op.MaxPoolWithArgmax(IMAGE, ksize=HALVE, strides=HALVE, padding="VALID"),
    op.Dilation2D(IMAGE, ramp(2, 2, 3), strides=ONES, rates=ONES, padding="SAME"),
    op.LRN(IMAGE),
    op.ExtractImagePatches(IMAGE, ksizes=HALVE, strides=HALVE, rates=ONES, padding="SAME"),
    *each("Softmax LogSoftmax L2Loss", MATRIX),
    *(op.LeakyRelu(ramp(19), alpha=alpha) for alpha in (0.2, 0.0, 2.0, -1.0)),
    *(op.LeakyReluGrad(ramp(19), ramp(19), alpha=alpha) for alpha in (0.2, 2.0)),
    op.SoftmaxCrossEntropyWithLogits(MATRIX, fed(np.eye(3, 4))),
    op.SparseSoftmaxCrossEntropyWithLogits(MATRIX, [0, 3, 1]),
    op.MatMul(MATRIX, ramp(4, 2)),
    *each("BatchMatMul BatchMatMulV2", ramp(2, 3, 3), ramp(2, 3, 3)),
    *(
        op.Einsum((ramp(*a), ramp(*b)), equation=equation)
        for equation, a, b in (
            ("ab,bc->ac", (3, 3), (3, 3)),
            ("...ab,...bc->...ac", (2, 3, 3), (1, 3, 3)),
            ("aab,bc->ca", (3, 3, 3), (3, 3)),
            ("ab,cd->da", (2, 3), (3, 2)),
        )
    ),
    op.Einsum((SQUARE,), equation="aa->a"),
    op.Einsum((CHANNELS,), equation="a->aa"),
    op.TopKV2(ramp(2, 19), 3),
    op.TopKV2(MATRIX, 1),
    op.TopKV2(MATRIX, 4),
    op.InTopKV2(MATRIX, [0, 3, 1], 2),
    op.NthElement(MATRIX, 1),
    op.CTCGreedyDecoder(ramp(4, 2, 3), [4, 3]),
    op.CTCBeamSearchDecoder(ramp(4, 2, 3), [4, 3], beam_width=4, top_paths=2),
    op.CTCLoss(ramp(4, 1, 3), const([[0, 0], [0, 1]], "int64"), [0, 1], [4]),
]

IMAGES = [
    *(
        call
        for size in ([7, 3], [4, 4], [1, 1])
        for call in each("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", IMAGE, size)
    ),
    op.ResizeNearestNeighbor(ramp(1, 3, 3, 1), [5, 5], align_corners=True),
    op.CropAndResize(IMAGE, [[0.1, 0.2, 0.9, 1.2], [1.0, 1.0, 0.0, 0.0]], [0, 1], [3, 2]),
    op.ExtractGlimpse(IMAGE, [3, 3], [[0.0, 0.0], [0.4, 0.4]], uniform_noise=False, noise="zero"),
    op.ExtractGlimpse(ramp(1, 6, 6, 1), [2, 2], [[2.0, 2.0]], centered=False, normalized=False),
    *each("RGBToHSV HSVToRGB", IMAGE),
    *each("AdjustContrastv2 AdjustHue AdjustSaturation", IMAGE, 0.4),
    op.DrawBoundingBoxes(ramp(1, 4, 4, 3), [[[0.1, 0.1, 0.8, 0.8]]]),
    op.DecodeJpeg(op.EncodeJpeg(ramp(9, 9, 3, dtype="uint8"))),
    op.DecodePng(op.EncodePng(ramp(3, 3, 3, dtype="uint8"))),
    *(
        call
        for overlap in (0.5, 0.6, 0.0, 1.0)
        for call in (
            op.NonMaxSuppression(BOXES, SCORES, 9, iou_threshold=overlap),
            op.NonMaxSuppressionV2(BOXES, SCORES, 9, overlap),
            *each("NonMaxSuppressionV3 NonMaxSuppressionV4", BOXES, SCORES, 9, overlap, 0.2),
            *(op.NonMaxSuppressionV5(BOXES, SCORES, 9, overlap, 0.0, sigma) for sigma in (0.0, 0.5)),
            op.NonMaxSuppressionWithOverlaps([[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]], fed([0.9, 0.8, 0.7]), 9, overlap, 0.0),
            op.CombinedNonMaxSuppression(np.reshape(BOXES, (1, 7, 1, 4)), fed(np.resize(SCORES.value, (1, 7, 2))), 5, 8, overlap, 0.2),
        )
    ),
]

ARRAYS = [
    *(call for axes in ([1], [0], [0, 1], [1, 1], []) for call in each("Sum Mean Prod Max Min EuclideanNorm", ramp(3, 19), axes)),
    *each("All Any", ramp(3, 4, dtype="bool"), [1]),
    *each("ArgMax ArgMin Cumsum Cumprod CumulativeLogsumexp ExpandDims", ramp(3, 19), 1),
    *each("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", MATRIX, [0, 0, 2]),
    *(
        call
        for ids in ([2, 0, 2], [-1, 0, 0])
        for call in each("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", MATRIX, ids, 4)
    ),
    *each("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", MATRIX, [0, 1, 2], [0, 0, 2]),
    *(op.Cast(ramp(19, dtype=source), DstT="float") for source in ("int32", "double", "half", "int64")),
    op.Cast(fed([1.01, 2.999, -257.7]), DstT="bfloat16"),
    op.AddN((MATRIX, MATRIX, MATRIX)),
    op.ConcatV2((MATRIX, MATRIX), 1),
    op.Pack((MATRIX, MATRIX)),
    op.Unpack(ramp(3, 3), num=3),
    op.Split(1, MATRIX, num_split=2),
    op.SplitV(MATRIX, const([1, -1], "int64"), 1, num_split=2),
    op.Reshape(MATRIX, [-1, 2]),
    op.Squeeze(ramp(2, 1), squeeze_dims=[-1]),
    op.Transpose(MATRIX, [1, 0]),
    op.Transpose(MATRIX, [-1, 0]),
    op.Fill([2, 2], ramp()),
    op.Slice(MATRIX, [1, 0], [-1, 2]),
    op.StridedSlice(MATRIX, [2, 0], [0, 9], [-1, 2]),
    op.Tile(MATRIX, [2, 1]),
    op.ReverseV2(MATRIX, [1]),
    *(
        call
        for rank in (6, 7, 8, 9)
        for x in [ramp(*[2] * rank)]
        for call in (
            op.Transpose(x, list(range(rank))[::-1]),
            op.Tile(x, [1] * (rank - 1) + [2]),
            op.Slice(x, [1] * rank, [1] * rank),
            op.StridedSlice(x, [0] * rank, [2] * rank, [2] * rank),
            op.Pad(x, [[0, 1]] * rank),
            op.BroadcastTo(ramp(2), [2] * rank),
        )
    ),
    op.Pad(MATRIX, [[1, 0], [0, 2]]),
    op.PadV2(MATRIX, [[1, 0], [0, 2]], 1.0),
    op.MirrorPad(MATRIX, [[1, 0], [0, 2]], mode="REFLECT"),
    op.BroadcastTo(ramp(1, 4), [2, 3, 4]),
    op.Roll(MATRIX, [1], [1]),
    op.ReverseSequence(MATRIX, const([1, 4, 0], "int64"), seq_dim=1),
    *each("Select SelectV2", const(np.eye(3, 4) > 0), MATRIX, MATRIX),
    op.SelectV2([True, False, True, True], MATRIX, ramp(3, 1)),
    op.ClipByValue(ramp(19), -1.0, 1.0),
    op.ClipByValue(ramp(19), 1.0, -1.0),
    op.OneHot(fed([0, 2, -1, 5], "int32"), 3, 1.0, 0.0),
    op.Gather(MATRIX, [2, 0]),
    op.GatherV2(MATRIX, [2, 0], 1),
    op.GatherNd(MATRIX, [[2, 0]]),
    *(op.GatherV2(ramp(2, 3, 4), [[2, 0], [1, 1]], axis, batch_dims=batch) for axis, batch in ((1, 1), (2, 1), (1, -1), (2, 2))),
    op.ScatterNd([[1], [1], [0]], MATRIX, [2, 4]),
    op.DynamicPartition(MATRIX, [0, 1, 0], num_partitions=2),
    *each("TensorScatterUpdate TensorScatterAdd TensorScatterMax TensorScatterMin", MATRIX, [[1], [1], [0]], MATRIX),
    op.DynamicStitch((const([0, 1, 2]), const([2, 3, 4])), (MATRIX, MATRIX)),
    op.ListDiff(ramp(6), ramp(3)),
    op.Range(0.0, 1.0, 0.1),
    op.Range(0.1, 5000.0, 0.7),
    op.Range(5, 0, -2),
    op.Range(0.0, 0.3, 0.1),
    op.LinSpace(0.1, 1.0, 7),
    op.LinSpace(0.1, 1.0, 1),
    op.Bucketize(ramp(19), boundaries=[-1.0, 0.5, 1.0]),
    op.HistogramFixedWidth(ramp(19), [-1.0, 1.0], 4),
    op.Bincount([1, 1, 3], 3, CHANNELS),
    *each("LowerBound UpperBound", [[-1.0, 0.5, 0.5, 1.0]], ramp(1, 5)),
    op.Bitcast(MATRIX, type="int32"),
    op.SpaceToBatchND(IMAGE, [2, 2], [[0, 0], [1, 1]]),
    op.BatchToSpaceND(ramp(4, 2, 2, 1), [2, 2], [[0, 0], [0, 1]]),
    op.MatrixBandPart(MATRIX, const(1, "int64"), const(0, "int64")),
    op.MatrixSetDiag(SQUARE, CHANNELS),
    op.MatrixDiagPart(MATRIX),
    op.MatrixDiagV2(ramp(2, 3), [0, 1], -1, -1, 0.0),
    op.MatrixDiagPartV2(MATRIX, [-1, 2], 0.0),
    op.MatrixSetDiagV2(SQUARE, ramp(3, 3), [-1, 1]),
    op.SparseToDense(SPARSE[0], SPARSE[2], CHANNELS, 0.0),
    op.SparseTensorDenseMatMul(*SPARSE, ramp(4, 2)),
    op.SparseFillEmptyRows(*SPARSE, 0.0),
    *each("SparseReorder SparseSoftmax", *SPARSE),
    *each("SparseReduceSum SparseReduceMax", *SPARSE, [1]),
    op.SparseSplit(const(1, "int64"), *SPARSE, num_split=2),
    op.SparseReshape(SPARSE[0], SPARSE[2], const([-1, 2], "int64")),
    op.SparseConcat(*((x, x) for x in SPARSE), concat_dim=1),
]

NUMBERS = [
    *each("Cholesky MatrixInverse MatrixDeterminant LogMatrixDeterminant MatrixSquareRoot Lu", SQUARE),
    op.Svd(SQUARE).only(0),
    op.SelfAdjointEigV2(SQUARE).only(0),
    op.Qr(SQUARE),
    *each("MatrixSolve MatrixTriangularSolve", SQUARE, ramp(3, 2)),
    op.MatrixTriangularSolve(fed([SQUARE.value]), ramp(2, 3, 2)),
    op.MatrixSolveLs(SQUARE, ramp(3, 2), const(0.1, "double")),
    op.Cross(CHANNELS, POSITIVE),
    *each("FFT IFFT FFT2D", ramp(3, 4, dtype="complex64")),
    *(op.RFFT(MATRIX, [n]) for n in (4, 3)),
    op.IRFFT(ramp(2, 3, dtype="complex64"), [4]),
    op.AudioSpectrogram(ramp(16, 1), window_size=8, stride=4),
    op.Mfcc(fed(np.abs(ramp(1, 2, 129).value)), 16000),
    *(op.QuantizeAndDequantizeV2(ramp(19), -1.0, 2.0, range_given=given) for given in (True, False)),
    op.QuantizeAndDequantizeV2(fed([0.0, 0.3, 1.7]), 0.0, 2.0, signed_input=False),
    op.QuantizeAndDequantizeV3(ramp(19), -1.0, 2.0, 4),
    *(
        op.QuantizeV2(ramp(19), -1.0, 2.0, T=dtype, mode=mode)
        for dtype in ("quint8", "qint8")
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
    ),
    *(
        op.Dequantize(ramp(19, dtype="quint8"), low, 2.0, mode=mode)
        for low in (-1.0, -3.0)
        for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
    ),
    op.FakeQuantWithMinMaxArgs(ramp(19), min=-1.0, max=2.1),
    op.FakeQuantWithMinMaxVars(ramp(19), -1.0, 1.0),
    op.FakeQuantWithMinMaxVarsPerChannel(ramp(2, 3), [-1.0, 0.0, -2.0], [1.0, 2.0, 0.0]),
    *each("StatelessRandomUniform StatelessRandomNormal StatelessTruncatedNormal", [5], const([1, 2], "int64")),
    *each("RandomUniform RandomStandardNormal TruncatedNormal", [5], dtype="float", seed=1, seed2=2),
    op.RandomUniformInt([5], 0, 100, seed=1, seed2=2),
    op.RandomShuffle(ramp(9), seed=1, seed2=2),
    op.Multinomial(MATRIX, 5, seed=1, seed2=2),
]

STRINGS = [
    op.AsString(fed([0.5, 1e10, -3.25, 1e-7])),
    op.AsString(ramp(3), precision=2, width=8, fill="0"),
    *(op.StringToNumber(fed([text], "string")) for text in ("12", " 7 ", "-1.5e3", "inf", "0x1A", "1e99", "+3", "3000000000")),
    op.StringSplit(TEXTS, " ,"),
    op.StringSplit(TEXTS, ""),
    op.StringSplitV2(TEXTS, ","),
    op.StringSplitV2(TEXTS, ""),
    op.StringJoin((TEXTS, TEXTS)),
    op.ReduceJoin(TEXTS, [0]),
    op.Substr(TEXTS, 1, 2),
    op.Substr(TEXTS, -2, 5),
    op.Substr(TEXTS, 2, 1),
    op.Substr(TEXTS, 0, -1),
    *each("StringLength StringStrip StringLower StringUpper EncodeBase64", TEXTS),
    op.StringLower(TEXTS, encoding="utf-8"),
    *each("StringToHashBucketFast StringToHashBucket", TEXTS, num_buckets=1000),
    op.StringToHashBucketStrong(TEXTS, num_buckets=1000, key=[1, 2]),
    op.RegexReplace(TEXTS, "[a-d]*", "-"),
    op.RegexFullMatch(TEXTS, ".*b"),
    op.DecodeRaw(fed(["abcdefgh"], "string"), out_type="int16"),
    op.UnicodeDecode(TEXTS, input_encoding="UTF-8"),
    op.DecodeCSV(fed(["1, 2.5"], "string"), (const([0]), const([0.0]))),
    *(op.StringFormat((x,)) for x in (MATRIX, ramp(9), TEXTS)),
    op.Unique(TEXTS),
]

SEEDS = NETWORKS + IMAGES + ARRAYS + NUMBERS + STRINGS
