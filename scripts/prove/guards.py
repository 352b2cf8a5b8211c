"""The inputs on which kernels differ, through each guard. A case for a move upwards has only the ops whose old kernel has one answer."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import DType, Tensor, Values

NEW = "2.22.0"
FROM_NEW = ["--from", "tf@2.22"]  # 2.21 has the same producer.
nan, inf = float("nan"), float("inf")
AWKWARD = [nan, inf, -inf, 0, 1, -1, -2, 0.5, 2, 88.5, -20, 1e9, 200]
WITH_NAN: Values = [
    [nan, 1, 2],
    [1, nan, 2],
    [1, 2, nan],
    [nan, nan, nan],
    [nan, -inf, nan],
    [3, -1, 2],
    [inf, 1, 2],
    [-inf, -inf, -inf],
    [-inf, 0, 1],
]


def floats(g: Graph, values: Values, dtype: DType = np.float32) -> Tensor:
    return g.feed(values, dtype, np.shape(values))


def pairs(g: Graph, first: Values, second: Values, dtype: DType = np.float32) -> List[Tensor]:
    """Each of the first with each of the second, by broadcasting."""
    return [floats(g, np.reshape(first, (-1, 1)), dtype), floats(g, second, dtype)]


def either_way(g: Graph) -> List[Tensor]:
    x, y = pairs(g, [-1, 1, 0, 2.5, inf, nan], [inf, -inf, 2, -2])
    rows, ids = floats(g, WITH_NAN), [0, 0, 0, 1, 1, 2]
    return [
        g.Sign(x=floats(g, AWKWARD)),
        g.FloorMod(x=x + [[0], [0], [0.5], [0], [0], [0]], y=y),
        g.Max(input=rows, reduction_indices=1),
        g.Min(input=rows, reduction_indices=[0], keep_dims=True),
        g.Max(input=floats(g, [[nan], [1]]), reduction_indices=-1),
        g.Range(start=floats(g, 0), limit=floats(g, 20000), delta=floats(g, 0.1))[199000:199010] - 19900,
        g.Digamma(x=floats(g, AWKWARD)),
        g.Polygamma(**dict(zip("ax", pairs(g, [0, 1, 2], [0, -2, 1.5])))),
        g.Zeta(**dict(zip("xq", pairs(g, [2, 3, 2.5, 1, 0.5], [-2, 0, 1.5])))),
        g.Betainc(
            a=floats(g, [0, 0, 0, 2, 2, 0, 0, 0, 2]),
            b=floats(g, [2, 2, 2, 0, 0, 0, 2, -1, 3]),
            x=floats(g, [0, 0.5, 1, 0, 1, 0.5, 2, 0.5, 0.5]),
        ),
        g.Betainc(a=floats(g, 0), b=floats(g, 2), x=floats(g, [0.25, 0.5])),
        g.Igamma(**dict(zip("ax", pairs(g, [inf, 3e38, 2], [3, 0, 0.5, -1, nan])))),
        g.Igammac(**dict(zip("ax", pairs(g, [inf, 3e38, 2], [3, 0, 0.5, -1, nan])))),
        g.MatrixDeterminant(input=floats(g, [[[1, nan], [2, 3]], [[1, 2], [3, 4]]])),
        g.SegmentMax(data=floats(g, [nan, 1, 2, 1, 2, nan]), segment_ids=ids),
    ]


def since_1_15(g: Graph) -> List[Tensor]:
    rows = floats(g, [[-inf, -inf, 1, 2], [inf, 1, inf, 2], [1, 2, 3, 4]])
    sums = [g.CumulativeLogsumexp(x=rows, axis=1, exclusive=exclusive, reverse=exclusive) for exclusive in (False, True)]
    return sums + list(g.LogMatrixDeterminant(input=floats(g, [[[1, nan], [2, 3]], [[1, 2], [3, 4]]])))


@case(NEW, ["2.19.1", "1.15.5", "1.10.1", "1.5.1"], flags=FROM_NEW)
def guard_numbers_down(g: Graph) -> List[Tensor]:
    x, rows = floats(g, AWKWARD * 5), floats(g, WITH_NAN)
    tiny = floats(g, [1e-30, 1e-25 + 1e-25j, 2 + 1j] * 8, np.complex64)
    whole = dict(zip("xy", pairs(g, [2**31 - 1, -(2**31), 7, -7, 0], [-10, -1, 2, 2**31 - 1], np.int32)))
    return (
        either_way(g)
        + [op(x=x) for op in (g.Tanh, g.Sqrt, g.Rsqrt, g.Log, g.Exp, g.Sin)]
        + [op(**dict(zip("xy", pairs(g, AWKWARD, AWKWARD)))) for op in (g.Maximum, g.Minimum)]
        + [op(logits=floats(g, np.tile(WITH_NAN, 4), dtype)) for op in (g.Softmax, g.LogSoftmax) for dtype in (np.float32, np.float64)]
        + list(g.SparseSoftmaxCrossEntropyWithLogits(features=rows, labels=[2] * len(WITH_NAN)))
        + [g.RealDiv(x=tiny, y=tiny + 0), g.FloorDiv(**whole), g.FloorMod(**whole), g.Div(**whole)]
        + [g.UnsortedSegmentMax(data=rows, segment_ids=[0, 1, 1, 2, 2, 3, 3, 3, 4], num_segments=6)]
        + list(g.TopKV2(input=floats(g, [[nan, nan], [1, 2]]), k=g.feed(1, np.int32, [])))
        + [g.ResizeBilinear(images=floats(g, [[[[1], [inf], [3]], [[4], [5], [6]]]]), size=[3, 2], align_corners=a) for a in (False, True)]
    )


@case(NEW, ["2.19.1", "2.4.4", "1.15.5"], flags=FROM_NEW)
def guard_newer_numbers_down(g: Graph) -> List[Tensor]:
    return since_1_15(g)


@case("1.15.5", [NEW, "2.4.4"])
def guard_numbers_up(g: Graph) -> List[Tensor]:
    rows = floats(g, WITH_NAN)
    with_infinity = floats(g, [[[inf, 1], [2, 3]], [[3, 2], [1, inf]]])
    sparse = {"input_indices": np.array([[0, 0], [0, 1], [1, 0]]), "input_shape": np.array([2, 2]), "reduction_axes": 1}
    return (
        either_way(g)
        + since_1_15(g)
        + [g.Cast(x=floats(g, [300, -1, -200, nan, 70000, 255.5] * 11), DstT=dtype) for dtype in (tf.uint8, tf.int8, tf.int16)]
        + [value for k in (1, g.feed(1, np.int32, [])) for value in g.TopKV2(input=rows, k=k)]
        + list(g.TopKV2(input=floats(g, [[1, 3, 2]]), k=g.feed(2, np.int32, [])))
        + [g.MaxPool3D(input=tf.reshape(rows[:3], [3, 3, 1, 1, 1]), ksize=[1, 3, 1, 1, 1], strides=[1] * 5, padding="VALID")]
        + [g.SparseReduceMax(input_values=floats(g, [1, nan, 2]), **sparse)]
        + [g.MatrixDeterminant(input=with_infinity), *g.LogMatrixDeterminant(input=with_infinity)]
        + [g.Log(x=floats(g, [1e-25, 1j] * 8, np.complex64)), g.Erf(x=floats(g, [inf, -1e200, nan, 0.5] * 4, np.float64))]
    )


@case("1.14.0", [NEW])
def guard_flat_leaky_relu(g: Graph) -> List[Tensor]:
    return [g.LeakyRelu(features=floats(g, [-inf, -1, 0, 2]), alpha=0.0)]


def inverses(g: Graph) -> List[Tensor]:
    return [op(x=floats(g, AWKWARD)) for op in (g.Erfinv, g.Ndtri)]


@case(NEW, ["2.4.4"])
def guard_erfinv_down(g: Graph) -> List[Tensor]:
    return inverses(g)


@case("2.4.4", [NEW])
def guard_erfinv_up(g: Graph) -> List[Tensor]:
    return inverses(g)


def halves_by_segment(g: Graph) -> List[Tensor]:
    return [g.UnsortedSegmentMax(data=floats(g, [-1, -2, 3], np.float16), segment_ids=[0, 0, 2], num_segments=3)]


@case("1.15.5", ["1.3.0"])
def guard_halves_by_segment_down(g: Graph) -> List[Tensor]:
    return halves_by_segment(g)


@case("1.3.0", ["1.15.5"], flags=["--from", "tf@1.3"])
def guard_halves_by_segment_up(g: Graph) -> List[Tensor]:
    return halves_by_segment(g)


@case(NEW, ["1.15.5", "1.5.1"])
def guard_empty_inputs(g: Graph) -> List[Tensor]:
    matrices = [g.noise(*dims) for dims in ((0, 2), (2, 0), (2, 0, 3))]
    images = g.noise(1, 0, 1, 1, 1, shape=[1, 0, 1, 1, 1])
    return (
        [part for x in matrices for full in (False, True) for part in g.Svd(input=x, full_matrices=full)]
        + [g.Svd(input=g.noise(2, 3, 2), compute_uv=False)[0]]
        + [g.ReverseV2(tensor=g.noise(batch, 3, 4), axis=[axis]) for batch in (0, 2) for axis in (1, -2)]
        + [
            g.Conv3DBackpropInputV2(
                input_sizes=[1, 0, 1, 1, 1], filter=g.known(*[1] * 5), out_backprop=images, strides=[1] * 5, padding="SAME"
            )
        ]
        + [g.DecodeRaw(bytes=g.feed(texts, object), out_type=tf.int16) for texts in ([b"", b""], [b"abcd"])]
        + [g.HistogramFixedWidth(values=floats(g, [3e38, -3e38, 0, 1e38]), value_range=floats(g, [-3e38, 3e38]), nbins=4)]
        + [g.HistogramFixedWidth(values=floats(g, [2**31 - 1, -5, 0], np.int32), value_range=[-1, 1], nbins=2)]
    )


@case(NEW, ["1.15.5"])
def guard_bytes(g: Graph) -> List[Tensor]:
    texts = g.feed([b"abcd", b"efghijkl", b"m"], object)
    batches = (g.noise(0, 2), g.noise(3, 2), texts, g.feed([True, False]))
    return [g.Fingerprint(data=data, method="farmhash64") for data in batches] + [
        g.DecodePaddedRaw(input_bytes=texts, fixed_length=8, out_type=dtype, little_endian=little)
        for dtype, little in ((tf.int16, True), (tf.int32, False), (tf.int64, True))
    ]


def quantized(g: Graph) -> List[Tensor]:
    ties = floats(g, np.arange(-300, 300) / 2)
    ranges = [(0, 255, False), (-128, 127, True), (-1, 0.5, True), (-3, 100, True)]
    return [
        g.QuantizeAndDequantizeV2(input=ties, input_min=float(low), input_max=float(high), signed_input=signed, range_given=True)
        for low, high, signed in ranges
    ] + [
        g.QuantizeAndDequantizeV2(input=floats(g, [-1, 0.8, 0.125, 0.375, -0.3]), input_min=0.0, input_max=0.0, num_bits=3),
        g.QuantizeAndDequantizeV3(input=ties, input_min=-8.0, input_max=7.0, num_bits=g.feed(4, np.int32, [])),
    ]


def faked(g: Graph) -> List[Tensor]:
    x = floats(g, np.arange(-3000, 3000).reshape(-1, 2) / 600)
    outputs = []
    for low, high, bits, narrow in (
        (-0.3, 0.7, 4, False),
        (-1, 1, 8, True),
        (0, 6, 8, False),
        (-2.55, 2.55, 8, False),
        (-1.5, 0, 4, False),
    ):
        attrs = {"inputs": x, "num_bits": bits, "narrow_range": narrow}
        outputs += [
            g.FakeQuantWithMinMaxArgs(min=low, max=high, **attrs),
            g.FakeQuantWithMinMaxVars(min=floats(g, low), max=floats(g, high), **attrs),
        ]
    return outputs + [g.FakeQuantWithMinMaxVarsPerChannel(inputs=x, min=[-0.3, -1.0], max=[0.7, 1.0], num_bits=4)]


@case(NEW, ["1.10.1", "1.5.1"])
def guard_quantize_down(g: Graph) -> List[Tensor]:
    return quantized(g)


@case("1.10.1", [NEW, "1.5.1"], flags=["--from", "tf@1.10"])
def guard_quantize_up(g: Graph) -> List[Tensor]:
    return quantized(g)


@case("1.5.1", [NEW])
def guard_quantize_of_old_steps(g: Graph) -> List[Tensor]:
    return quantized(g)


@case(NEW, ["2.4.4"])
def guard_fake_quant_down(g: Graph) -> List[Tensor]:
    return faked(g)


@case("1.15.5", [NEW])
def guard_fake_quant_up(g: Graph) -> List[Tensor]:
    return faked(g)


def decoded(g: Graph) -> List[Tensor]:
    paths = g.CTCBeamSearchDecoder(inputs=g.known(4, 2, 3), sequence_length=[4, 2], beam_width=8, top_paths=1)
    boxes = [[0, i / 4, 1, (i + 0.5) / 4] for i in range(4)]
    scores = floats(g, [1, -inf, 2, np.finfo(np.float32).min])[:3]
    return [paths[1][0] + 0, paths[3] + 0, g.NonMaxSuppressionV2(boxes=boxes[:3], scores=scores, max_output_size=4, iou_threshold=0.5)]


@case("1.14.0", ["1.5.1"])
def guard_decoders_down(g: Graph) -> List[Tensor]:
    return decoded(g)


@case("1.5.1", ["1.14.0"])
def guard_decoders_up(g: Graph) -> List[Tensor]:
    return decoded(g)


@case(NEW, ["1.15.5", "1.5.1"])
def guard_convolutions(g: Graph) -> List[Tensor]:
    """A NaN reaches only the windows and the groups that read it."""
    image = g.values(2, 7, 8, 4)
    image[0, 3, 3, 0], image[1, 2, 5, 3] = nan, inf
    dilated = [
        g.Conv2D(input=floats(g, image), filter=g.values(2, 3, 4, 2), strides=[1, stride, 1, 1], padding=padding, dilations=[1, 3, 2, 1])
        for padding, stride in (("SAME", 1), ("SAME", 2), ("VALID", 2))
    ]
    return dilated + [g.Conv2D(input=g.feed(image), filter=g.values(2, 2, depth, 6), strides=[1] * 4, padding="SAME") for depth in (2, 4)]


@case("2.8.4", ["2.9.3", "2.15.1", NEW], onednn="target")
def guard_against_onednn(g: Graph) -> List[Tensor]:
    """The source has no oneDNN, and so one answer."""
    image = g.values(1, 4, 4, 8)
    image[0, 1, 1, 0] = nan
    convolved = g.Conv2D(input=floats(g, image), filter=g.values(1, 1, 8, 8), strides=[1] * 4, padding="SAME")
    product = g.MatMul(a=floats(g, WITH_NAN), b=g.values(3, 8))
    return [
        g.Relu(features=g.BiasAdd(value=convolved, bias=g.values(8))) + 1,
        g.Relu6(features=g.BiasAdd(value=product, bias=g.values(8))) + 1,
        g.Softmax(logits=floats(g, WITH_NAN)),
        g.MaxPool3D(input=g.known(1, 3, 1, 1, 1), ksize=[1] * 5, strides=[1, 3, 1, 1, 1], padding="SAME"),
    ]
