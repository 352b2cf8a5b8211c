"""The graph that shows each entry of internal/graphdef/behaviour/table."""

import numpy as np
from calls import Call, Input, const, fed, inf, nan, op, ramp
from unstable import UNSTABLE

ONES, TWOS, DEEP = [1, 1, 1, 1], [1, 2, 2, 1], [1, 1, 1, 2]
PAIR, IMAGE, NOTHING = fed([1, 2]), ramp(1, 2, 2, 2), ramp(0)
HALF_COVERED = [[0, 0, 1, 1], [0, 0, 1, 0.5]]
SCORES = fed([0.9, 0.8])


def vector(value: complex, dtype: str = "float") -> Input:
    """As many copies as it takes to reach a kernel's vector code."""
    return fed([value] * 8, dtype)


def first(call: Call) -> Call:
    return op.Gather(call, 0)


def unranked(x: Input) -> Call:
    return op.PlaceholderWithDefault(x, shape=None)


def apart(count: int) -> Input:
    return const([[0, i / 8, 1, (i + 0.5) / 8] for i in range(count)])


def text(value: object) -> Input:
    return fed(value, "string")


ELEMENTWISE = {
    "leaky-relu-steep": op.LeakyRelu(fed([-1, 1]), alpha=2.0),
    "leaky-relu-flat": op.LeakyRelu(fed(-inf), alpha=0.0),
    "softmax-rank": op.Softmax(PAIR),
    "softmax-nan": op.Softmax(fed([[1, nan, 2, 3]], "double")),
    "cross-entropy-broadcast": op.SoftmaxCrossEntropyWithLogits(PAIR, fed([[1, 0]])).only(0),
    "log-of-sigmoid": first(op.Log(op.Sigmoid(vector(-20)))),
    "tanh-nan": first(op.Tanh(vector(nan))),
    "maximum-nan": op.Maximum(fed(1), fed(nan)),
    "sign-nan": op.Sign(fed(nan)),
    "sqrt-infinity": first(op.Sqrt(vector(inf))),
    "rsqrt-infinity": first(op.Rsqrt(vector(inf))),
    "log-infinity": first(op.Log(vector(inf))),
    "exp-overflow": first(op.Exp(vector(88.5))),
    "divide-by-sqrt": op.RealDiv(fed(1), op.Sqrt(fed(4)).also()),
    "complex-division": first(op.RealDiv(vector(1e-30, "complex64"), vector(1e-30, "complex64"))),
    "complex-div-no-nan": op.DivNoNan(fed([1e-25] * 3, "complex64"), fed([1e-25] * 3, "complex64")),
    "floor-div-overflow": op.FloorDiv(fed(2**31 - 1, "int32"), fed(-10, "int32")),
    "floor-mod-infinity": op.FloorMod(fed(-1), fed(inf)),
    "round-integers": op.Equal(op.Round(fed(1, "int32")), 2),
    "round-integers-to-zero": op.Round(fed([2, 4], "int32")),
    "compare-bfloat16": op.Less(fed(1, "bfloat16"), fed(2, "bfloat16")),
    "range-steps": op.Gather(op.Range(0.0, 20000.0, 0.1), 199000),
    "digamma-poles": op.Digamma(fed(-2)),
    "digamma-zero": op.Digamma(fed(0)),
    "zeta-poles": op.Zeta(fed(3), fed(-2)),
    "betainc-zero": op.Betainc(fed(0), fed(2), fed(0.25)),
    "igamma-infinity": op.Igamma(fed(inf), fed(3)),
    "igamma-nan": op.Igamma(fed(2), fed(nan)),
    "erfinv-domain": op.Erfinv(fed(2)),
    "erf-infinity": first(op.Erf(vector(inf, "double"))),
    "bfloat16-rounding": op.Cast(op.Cast(fed(1.007), DstT="bfloat16"), DstT="float"),
    "bfloat16-casts": op.Cast(fed(3, "int32"), DstT="bfloat16"),
    "rare-casts": op.Cast(fed(3, "qint32"), DstT="int32"),
    "narrow-cast-overflow": first(op.Cast(fed([300] * 64), DstT="uint8")),
    "quantize-range": op.QuantizeAndDequantizeV2(fed([-1, 0.8]), 0.0, 0.0, num_bits=3),
    "quantize-ties": op.QuantizeAndDequantizeV2(fed([0.5, 2.5]), 0.0, 255.0, range_given=True, signed_input=False),
    "quantize-scaled": op.Dequantize(fed([127], "qint8"), -3.0, 2.0, mode="SCALED"),
    "fake-quant-ties": op.FakeQuantWithMinMaxArgs(fed([0, 0.1, -0.1, 0.31]), min=-0.3, max=0.7, num_bits=4),
    "half-softmax": op.Max(op.Softmax(fed(np.ones((1, 3000)), "half")), [0, 1]),
    "cross-entropy-shapes": op.SoftmaxCrossEntropyWithLogits(fed([[1, 2], [4, 3]]), fed([[1, 0]])).only(0),
    "lowest-by-minus-one": op.FloorMod(fed(-(2**31), "int32"), fed(-1, "int32")),
    "complex-log-range": first(op.Log(vector(1e-25, "complex64"))),
    "sine-range": op.LessEqual(op.Abs(first(op.Sin(vector(1e9)))), 1.0),
    "range-overflow": op.Range(-(2**31), 2**31 - 1, 2**30),
    "unsigned-folding": op.Bitcast(op.Add([1, 2, 3, 4, 5], 1), type="uint32"),
    "accumulate-partial-shape": op.AccumulateNV2((PAIR, PAIR), shape=[-1]),
}

REDUCTIONS = {
    "integer-mean": op.Mean(fed([100, 120], "int8"), 0),
    "half-sum": op.Sum(fed(np.ones(30000), "half"), 0),
    "bfloat16-sum": op.Sum(fed(np.ones((3000, 2)), "bfloat16"), 0),
    "max-nan": op.Max(fed([1, nan, 2]), 0),
    "pooled-max-nan": op.SegmentMax(fed([nan, 1, 2, 1, 2, nan]), [0, 0, 0, 1, 1, 1]),
    "sparse-max-nan": op.SparseReduceMax(const([[0], [1]], "int64"), fed([1, nan]), const([2], "int64"), 0),
    "segment-max-nan": op.UnsortedSegmentMax(fed([[nan] * 4, [1] * 4]), [0, 0], 1),
    "segment-max-half": op.UnsortedSegmentMax(fed([-1], "half"), [0], 1),
    "negative-segment": op.UnsortedSegmentSum(PAIR, [-1, 0], 1),
    "repeated-axes": op.Sum(PAIR, [0, -1]),
    "int64-axes": op.Sum(PAIR, const([0], "int64")),
    "norm-of-one": op.EuclideanNorm(fed([-3]), 0),
    "logsumexp-start": op.CumulativeLogsumexp(PAIR, 0, exclusive=True),
    "logsumexp-infinity": op.CumulativeLogsumexp(fed([inf, inf]), 0),
    "arg-max-rank": op.ArgMax(ramp(1, 1, 1, 1, 1, 2), 5),
    "top-k-nan": op.TopKV2(fed([nan, nan]), 1).only(0),
    "top-k-nan-first": op.TopKV2(fed([[nan, 1, -2, nan], [0.5, 1, nan, -2]]), 1).only(0),
    "top-k-order": op.TopKV2(ramp(19), 3, sorted=False).only(0),
    "top-k-order-of-ties": op.TopKV2(fed(np.resize([0, 1, 0, 2, 0], 19)), 3, sorted=False).only(1),
    "in-top-k-range": op.InTopKV2(fed([[1, 2]]), [5], 1),
    "histogram-overflow": op.HistogramFixedWidth(fed([2**31 - 1], "int32"), [-1, 1], 2),
    "count-nothing": op.DenseCountSparseOutput([1, 1], const([], "int64"), binary_output=False, maxlength=0).only(1),
    "bincount-scalar": op.DenseBincount(1, 3, NOTHING),
    "sparse-bincount-range": op.SparseBincount(const([[0, 0]], "int64"), [7], const([1, 1], "int64"), 2, NOTHING),
    "count-large-values": op.DenseCountSparseOutput(fed([2**40 + 1], "int64"), const([], "int64"), binary_output=False).only(0),
}

PIXEL, SQUARE, TAPS, VALID = ramp(1, 1, 1, 2), ramp(1, 3, 3, 1), ramp(2, 2, 1, 1), {"strides": ONES, "padding": "VALID"}
STATISTICS = PAIR, PAIR, PAIR, PAIR
BMP = b"XX" + bytes([58, 0, 0, 0, 0, 0, 0, 0, 54, 0, 0, 0, 40, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 24, *[0] * 25, 1, 2, 3, 0])
IMAGES = {
    "convolution-channels-first": op.Conv2D(IMAGE, ramp(1, 1, 2, 1), **VALID, data_format="NCHW"),
    "pooling-channels-first": op.MaxPool(IMAGE, ksize=[1, 1, 2, 2], **VALID, data_format="NCHW"),
    "blocks-channels-first": op.SpaceToDepth(IMAGE, block_size=2, data_format="NCHW"),
    "convolution-groups": op.Conv2D(PIXEL, PIXEL, **VALID),
    "convolution-dilation": op.Conv2D(SQUARE, TAPS, **VALID, dilations=TWOS),
    "gradient-dilation": op.Conv2DBackpropInput([1, 3, 3, 1], TAPS, ramp(1, 1, 1, 1), **VALID, dilations=TWOS),
    "depthwise-dilation": op.DepthwiseConv2dNative(ramp(1, 2, 2, 1), TAPS, strides=ONES, padding="SAME", dilations=TWOS),
    "convolution-3d-dilation": op.Conv3D(
        ramp(1, 3, 1, 1, 1), ramp(2, 1, 1, 1, 1), strides=[1] * 5, padding="VALID", dilations=[1, 2, 1, 1, 1]
    ),
    "gradient-3d-dilation": op.Conv3DBackpropInputV2(
        [1, 3, 1, 1, 1], ramp(2, 1, 1, 1, 1), ramp(1, 1, 1, 1, 1), strides=[1] * 5, padding="VALID", dilations=[1, 2, 1, 1, 1]
    ),
    "convolution-3d-groups": op.Conv3D(ramp(1, 1, 1, 1, 2), ramp(1, 1, 1, 1, 2), strides=[1] * 5, padding="VALID"),
    "random-automatic-algorithm": op.StatelessRandomUniformV2([2], fed([1], "uint64"), fed([1, 2], "uint64"), 3),
    "transposed-convolution-sizes": op.Conv2DBackpropInput([1, 1], PIXEL, PIXEL, **VALID),
    "transposed-convolution-empty": op.Conv3DBackpropInputV2(
        [1, 0, 1, 1, 1], ramp(*[1] * 5), ramp(1, 0, 1, 1, 1), strides=[1] * 5, padding="SAME"
    ),
    "bias-channels-first": op.BiasAdd(ramp(1, 2, 1, 1), PAIR, data_format="NCHW"),
    "bias-channels-first-rank": op.BiasAdd(ramp(1, 2, 1), PAIR, data_format="NCHW"),
    "bias-gradient-rank": op.BiasAddGrad(ramp(2, 2, 2), data_format="NCHW"),
    "bias-rank": op.BiasAdd(ramp(1, 1, 1, 1, 1, 2), PAIR),
    "argmax-pool-batch": op.MaxPoolWithArgmax(ramp(2, 1, 1, 1), ksize=ONES, **VALID).only(1),
    "argmax-pool-depth": first(
        op.Reshape(op.MaxPoolWithArgmax(unranked(ramp(1, 2, 2, 4)), ksize=DEEP, strides=DEEP, padding="VALID"), [-1])
    ),
    "batch-norm-channels-first": op.FusedBatchNorm(ramp(1, 2, 1, 1), *STATISTICS, is_training=False, data_format="NCHW").only(0),
    "batch-norm-statistics": op.Equal(op.FusedBatchNorm(IMAGE, *STATISTICS, is_training=False).only(1), PAIR),
    "batch-norm-given-mean": op.FusedBatchNorm(PIXEL, *STATISTICS).only(0),
    "batch-norm-rank": op.FusedBatchNormV3(unranked(ramp(1, 1, 1, 1, 2)), *STATISTICS, is_training=False).only(0),
    "batch-norm-bfloat16": op.FusedBatchNormV3(ramp(1, 1, 1, 2, dtype="bfloat16"), *STATISTICS, is_training=False).only(0),
    "batch-norm-frozen-gradient": op.FusedBatchNormGrad(PIXEL, PIXEL, PAIR, PAIR, PAIR, is_training=False).only(0),
    "nms-threshold": op.NonMaxSuppressionV2(HALF_COVERED, SCORES, 2, 0.5),
    "nms-ties": op.NonMaxSuppressionV3(apart(5), fed([1] * 5), 5, 0.5, 0.0),
    "nms-flat-boxes": op.NonMaxSuppressionV2(const([[0, 0, 0, 0], [1, 1, 2, 2]], "float"), SCORES, 2, 0.5),
    "nms-sort": op.NonMaxSuppressionV2(apart(2), fed([1, -inf]), 2, 0.5),
    "nms-heap-ties": op.NonMaxSuppressionV2(apart(5), fed([1] * 5), 5, 0.5),
    "nms-half": op.NonMaxSuppressionV3(const(HALF_COVERED, "half"), fed([0.9, 0.8], "half"), 2, 0.6, 0.0),
    "nms-soft": op.NonMaxSuppressionV5(HALF_COVERED, SCORES, 2, 0.3, 0.0, 0.5).only(1),
    "nms-combined-ties": op.CombinedNonMaxSuppression(apart(5).value.reshape(1, 5, 1, 4), fed(np.ones((1, 5, 1))), 5, 2, 0.5, 0.0).only(0),
    "resize-infinity": op.ResizeBilinear(fed([[[[1], [inf]]]]), [1, 1]),
    "draw-boxes-half": op.DrawBoundingBoxes(ramp(1, 2, 2, 1, dtype="half"), [[[0.0, 0, 1, 1]]]),
    "bmp-signature": op.DecodeBmp(text(BMP)),
    "same-padding-inset": op.Conv2D(ramp(1, 3, 1, 1), fed([[[[1]]]]), strides=[1, 3, 1, 1], padding="SAME"),
    "same-padding-inset-3d": op.MaxPool3D(ramp(1, 3, 1, 1, 1), ksize=[1] * 5, strides=[1, 3, 1, 1, 1], padding="SAME"),
    "transposed-convolution-no-channels": op.Equal(op.Conv2DBackpropInput([1, 1, 1, 1], ramp(1, 1, 1, 0), ramp(1, 1, 1, 0), **VALID), 0.0),
}

ARRAYS = {
    "gather-all-batch": op.GatherV2(fed([[1, 2], [3, 4]]), [1, 0], 1, batch_dims=1),
    "gather-negative-batch": op.GatherV2(fed([[1, 2]]), [[[0]]], 1, batch_dims=-3),
    "gather-nd-policy": op.GatherNd(PAIR, [[5]], bad_indices_policy="IGNORE"),
    "index-depth": op.GatherNd(ramp(*[1] * 6), [[0] * 6]),
    "slice-rank": op.Slice(ramp(*[1] * 7, 2), [0] * 7 + [1], [1] * 8),
    "where-rank": op.Where(ramp(*[1] * 6, dtype="bool")),
    "broadcast-rank": op.BroadcastTo(fed([1]), [1, 1, 1, 1, 1, 2]),
    "select-rank": op.SelectV2(ramp(2, 1, 1, 1, 1, 2, dtype="bool"), ramp(2, 1, 1, 1, 1, 2), 0.0),
    "tile-narrow": op.Tile(fed([1], "int8"), [2]),
    "tile-unsigned": op.Tile(fed([1], "uint32"), [2]),
    "tile-uint16": op.Tile(fed([1], "uint16"), [2]),
    "pad-int64": op.PadV2(PAIR, const([[1, 0]], "int64"), 9.0),
    "transpose-negative": op.Transpose(fed([[1, 2]]), [-1, 0]),
    "conjugate-vector": op.ConjugateTranspose(fed([1j], "complex64"), [0]),
    "reverse-empty": op.ReverseV2(ramp(0, 3, 4), [1]),
    "reshape-empty": op.Reshape(ramp(0, 2), [0, -1]),
    "split-empty-rest": op.SplitV(PAIR, const([-1, 2], "int64"), 0, num_split=2),
    "sparse-split-negative": op.SparseSplit(const(-1, "int64"), const([[0]], "int64"), fed([1]), const([2], "int64"), num_split=2).only(2),
    "loose-scalars": op.Fill([2], unranked(const([1.0]))),
    "format-map-rank": op.DataFormatDimMap(fed([4], "int32"), src_format="NDHWC", dst_format="NCDHW"),
    "format-permute-pair": op.DataFormatVecPermute(fed([1, 2], "int32")),
    "stateless-lowering": op.StatelessIf(
        fed(True, "bool"), (PAIR,), Tout=["float"], then_branch="Neg", else_branch="Square", _lower_using_switch_merge=True
    ),
    "roll-negative": op.Roll(fed([[1, 2, 3]]), 1, -1),
    "sparse-slice-beyond": op.SparseSlice(const([[0]], "int64"), fed([1]), *(const([n], "int64") for n in (2, 7, 1))).only(2),
    "scatter-strings": op.TensorScatterUpdate(text(["a", "b"]), [[1]], text(["c"])),
    "slice-update-broadcast": op.TensorStridedSliceUpdate(PAIR, [0], [2], [1], 5.0),
    "unravel-nothing": op.UnravelIndex([], [2, 3]),
    "symbolic-gradient-add": op.SymbolicGradient((PAIR, PAIR), Tout=["float"], f="AddV2"),
    "one-hot-bytes": op.Sum(op.OneHot(fed(np.ones(256), "uint8"), 2, 1.0, 0.0, axis=0), 1),
    "zeros-of-optional": op.OptionalHasValue(op.ZerosLike(op.OptionalFromValue((PAIR,)))),
}

MATRICES = {
    "einsum-empty": op.Einsum((ramp(0, 3),), equation="ab->b"),
    "svd-empty": op.Svd(ramp(0, 2)).only(0),
    "triangular-solve-broadcast": op.MatrixTriangularSolve(fed([[2]]), fed([[[2]], [[4]]])),
    "triangular-solve-singular": op.MatrixTriangularSolve(fed([[0]]), fed([[1]])),
    "tridiagonal-solve-singular": op.TridiagonalSolve(fed([[1, 0], [1, 1], [0, 1]]), fed([[1], [2]])),
    "cholesky-indefinite": op.Cholesky(fed([[-1]])),
    "determinant-nan": op.MatrixDeterminant(fed([[1, nan], [2, 3]])),
    "determinant-infinity": op.MatrixDeterminant(fed([[inf, 1], [2, 3]])),
    "qr-singular": op.Qr(fed(np.ones((3, 3)))).only(0),
    "eigenvalue-order": op.Eig(fed([[3, 1], [0, 1]]), Tout="complex64").only(0),
    "eigenvalue-search": op.Real(op.Eig(ramp(5, 5), Tout="complex64")),
}

STRINGS = {
    "substr-negative": op.Substr(text("abc"), -2, 1),
    "substr-at-end": op.Substr(text("abc"), 3, 1),
    "substr-broadcast": op.Substr(text(["abc"]), [[0, 1]], [[1, 1]]),
    "format-quotes": op.StringFormat((text(["a"]),)),
    "format-unicode": op.StringFormat((text(["\u00e9"]),)),
    "number-plus-sign": op.StringToNumber(text("+3"), out_type="int32"),
    "unicode-noncharacters": op.UnicodeEncode(fed([0xFFFF], "int32"), const([0, 1], "int64"), output_encoding="UTF-8"),
    "decode-raw-complex": op.DecodeRaw(text(b"\x40\x40\0\0\x40\x80\0\0"), out_type="complex64", little_endian=False),
    "decode-raw-empty": op.Size(op.DecodeRaw(unranked(text("")), out_type="int16")),
    "fingerprint-empty": op.Fingerprint(NOTHING, "farmhash64"),
    "ctc-log-probability": op.CTCBeamSearchDecoder(ramp(2, 1, 2), [2], beam_width=2, top_paths=1).only(3),
    "csv-scalar-defaults": op.DecodeCSV(text(["1"]), (const(7),)),
    "padded-raw-rows": op.DecodePaddedRaw(text(["ab", "cd", "ef"]), 2, out_type="int16"),
    "ngrams-empty-row": op.StringNGrams(
        text(["a"]),
        const([0, 0, 1], "int64"),
        separator="|",
        ngram_widths=[2],
        left_pad="<",
        right_pad=">",
        pad_width=-1,
        preserve_short_sequences=False,
    ).only(0),
    "number-long-forms": op.StringToNumber(text("infinity")),
    "unicode-13-scripts": op.UnicodeScript(fed([0x16FE4], "int32")),
    "unicode-15-scripts": op.UnicodeScript(fed([0x11F00], "int32")),
}

WITNESSES: dict[str, Call] = ELEMENTWISE | REDUCTIONS | IMAGES | ARRAYS | MATRICES | STRINGS
WITNESSES |= {name + "-unstable": call for name, call in UNSTABLE.items()}
