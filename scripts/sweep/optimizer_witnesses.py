"""The graph that shows each entry of optimizer.yaml and onednn.yaml in internal/graphdef/behaviour/table."""

import dataclasses

import numpy as np
import patterns
from calls import Call, Input, const, fed, nan, op, ramp
from patterns import ONES, Kit, Tensor, conv, depthwise

IMAGE, VOLUME, ROWS = fed([[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]), fed([[[[[1], [2]]]]]), fed([[1, 2], [3, 5]]).named("x")
TAPS, SAME = const(np.eye(2).reshape(1, 1, 2, 2)), conv(IMAGE, const(np.eye(2).reshape(1, 1, 2, 2)))
BIAS, UNIT, FLOAT = const([10.0, 20.0]), const([1.0, 1.0]), Kit("float")
HALF = fed([[1, 2], [3, 5]], "half").named("x")
HALVES = op.Split(0, fed([1, 2, -3, -4]), num_split=2).named("halves")
DENSE = op.BiasAdd(op.MatMul(ROWS, const([[0.0, 1.0], [-1.0, 0.0]])), const([0.5, 0.25]))
TURNED = op.BiasAdd(op.MatMul(ROWS, fed(np.eye(2)), transpose_a=True), BIAS)
RESIDUAL = op.AddN((op.BiasAdd(SAME, BIAS), IMAGE)).named("y")
DILATED = depthwise(ramp(1, 3, 3, 1), ramp(2, 2, 1, 1), dilations=[1, 2, 2, 1])


def known(x: Input) -> Input:
    return dataclasses.replace(x, shaped=True)


def narrow(*shape: int) -> Input:
    return ramp(*shape, dtype="bfloat16")


def normalized(x: Tensor) -> Call:
    return op.FusedBatchNormV3(x, UNIT, BIAS, BIAS, UNIT, is_training=False).only(0)


def norm(x: Input, axes: list[int], epsilon: float, gamma: Input) -> Call:
    return patterns.folded_norm(x, *patterns.moments(FLOAT, x, axes, epsilon), gamma, const(gamma.value + 1))


OPTIMIZER = {
    "fused-convolution-groups": op.BiasAdd(conv(IMAGE, ramp(1, 1, 1, 2)), BIAS),
    "fused-channel-axis": op.BiasAdd(SAME, BIAS, data_format="NCHW"),
    "fused-squeezed-channels": op.BiasAdd(op.Squeeze(conv(IMAGE, ramp(1, 1, 2, 1)), squeeze_dims=[-1]), BIAS),
    "fused-empty-product": op.BiasAdd(op.MatMul(ramp(1, 0), ramp(0, 2)), BIAS),
    "bias-swapped": op.Add(op.BiasAdd(known(ROWS), known(fed([10, 20]))), const([1.0])),
    "power-broadcast": op.Pow(fed([3]), const([2.0, 2.0])),
    "squared-difference-narrow": op.Square(op.Sub(fed([3], "int16"), fed([1], "int16"))),
    "squared-difference-bfloat16": op.Square(op.Sub(fed([3], "bfloat16"), fed([1], "bfloat16"))),
    "squared-difference-complex": op.Square(op.Sub(fed([3j], "complex64"), fed([1j], "complex64"))),
    "reciprocal-bfloat16": op.RealDiv(fed([3], "bfloat16"), const(2, "bfloat16")),
    "pooled-indices-of-ties": op.MaxPoolWithArgmax(
        op.Floor(fed([[[[1.25], [1.75]]]])), ksize=[1, 1, 2, 1], strides=ONES, padding="VALID"
    ).only(1),
    "reciprocal-root-bfloat16": op.RealDiv(fed([3], "bfloat16"), op.Sqrt(fed([4], "bfloat16"))),
    "floor-div-by-one": op.FloorDiv(known(fed([1.5])), 1.0),
    "floor-div-by-root": op.FloorDiv(fed([3]), op.Sqrt(fed([4]))),
    "truncate-div-of-one": op.TruncateDiv(1.0, known(fed([0.4]))),
    "negated-comparison-bfloat16": op.LogicalNot(op.GreaterEqual(fed([1], "bfloat16"), fed([2], "bfloat16"))),
    "reversed-before-cast": op.ReverseV2(op.Cast(fed([1, 2], "uint32"), DstT="double"), [0]),
    "extreme-of-later-output": op.Max(op.Neg(HALVES.only(1)), 0),
    "extreme-outside-domain": op.Max(op.Rsqrt(fed([[4, -0.0]])), 1),
    "arg-extreme-of-ties": op.ArgMax(op.Floor(fed([1.25, 1.75])), 0),
    "segment-extreme-of-nothing": op.SegmentMax(op.Sigmoid(fed([1])), [1]),
    "negated-comparison": op.LogicalNot(op.Less(fed([nan]), fed([1]))),
    "log-of-softmax": op.Log(op.Softmax(fed([[0, 200]]))),
}

ONEDNN = {
    "bfloat16-convolution": conv(narrow(1, 1, 1, 2), narrow(1, 1, 2, 1)),
    "bfloat16-depthwise": depthwise(narrow(1, 1, 1, 2), narrow(1, 1, 2, 1)),
    "bfloat16-transposed": op.Conv2DBackpropInput(ONES, narrow(1, 1, 1, 1), narrow(1, 1, 1, 1), strides=ONES, padding="SAME"),
    "bfloat16-filter-gradient": op.Conv2DBackpropFilter(narrow(1, 1, 1, 1), ONES, narrow(1, 1, 1, 1), strides=ONES, padding="SAME"),
    "bfloat16-pooling": op.AvgPool(narrow(1, 1, 2, 1), ksize=[1, 1, 2, 1], strides=ONES, padding="VALID"),
    "bfloat16-pooling-gradient": op.AvgPoolGrad(ONES, narrow(1, 1, 1, 1), ksize=ONES, strides=ONES, padding="VALID"),
    "depthwise-gradient-strides": op.DepthwiseConv2dNativeBackpropInput(
        [1, 2, 1, 1], ramp(1, 1, 1, 1), ramp(1, 1, 1, 1), strides=[1, 2, 1, 1], padding="SAME"
    ),
    "depthwise-strides": depthwise(IMAGE, ramp(1, 1, 2, 1), strides=[1, 2, 1, 1]),
    "depthwise-dilation-lost": DILATED,
    "transposed-convolution-groups": op.Conv2DBackpropInput([1, 2, 2, 2], ramp(1, 1, 1, 2), IMAGE, strides=ONES, padding="SAME"),
    "onednn-depthwise-dilation": DILATED,
    "onednn-fused-nan": op.Relu(op.BiasAdd(op.MatMul(fed([[nan, 1]]), const(np.eye(2))), BIAS)),
    "onednn-softmax-nan": op.Softmax(fed([[1, nan]])),
    "onednn-pooling-nan": op.MaxPool3D(fed([[[[[1], [nan]]]]]), ksize=[1, 1, 1, 2, 1], strides=[1] * 5, padding="VALID"),
    "onednn-empty-gradient": op.AvgPool3DGrad([1, 1, 1, 0, 1], ramp(1, 1, 1, 0, 1), ksize=[1] * 5, strides=[1] * 5, padding="SAME"),
    "onednn-softmax-rank": op.Softmax(ramp(1, 1, 1, 1, 1, 2)),
    "onednn-same-padding-3d": op.AvgPool3D(ramp(1, 1, 1, 3, 1), ksize=[1] * 5, strides=[1, 1, 1, 3, 1], padding="SAME"),
    "onednn-quantize": op.QuantizeV2(fed([1.5]), -1.0, 2.0, T="quint8", mode="MIN_FIRST").only(0),
    "onednn-dequantize": op.Dequantize(fed([1 << 30], "qint32"), -1.0, 2.0, mode="SCALED"),
    "onednn-empty-batch": op.Shape(conv(op.PlaceholderWithDefault(ramp(0, 2, 2, 2), shape=None), ramp(1, 1, 2, 3))),
    "onednn-depthwise-explicit": op.BiasAdd(
        depthwise(IMAGE, ramp(1, 1, 2, 1), padding="EXPLICIT", explicit_paddings=[0, 0, 1, 0, 0, 0, 0, 0]), BIAS
    ),
    "onednn-normalized-tanh": op.Tanh(normalized(SAME)),
    "onednn-normalized-mish": patterns.mish(normalized(SAME).named("y"), normalized(SAME).named("y")),
    "onednn-two-activations": op.LeakyRelu(patterns.swish(op.BiasAdd(SAME, BIAS))),
    "onednn-residual-slope": op.LeakyRelu(op.AddN((op.BiasAdd(SAME, const([-10.0, -20.0])), IMAGE)), alpha=0.5),
    "onednn-residual-mish": patterns.mish(RESIDUAL, RESIDUAL),
    "onednn-nearly-hard-swish": patterns.hard_swish(FLOAT, op.BiasAdd(SAME, BIAS), sixth=0.16),
    "onednn-nearly-gelu": patterns.gelu(FLOAT, DENSE, 0.7),
    "onednn-bias-rank": op.AddV2(op.MatMul(known(ROWS), const(np.eye(2))), const([[[10.0, 20.0]]])),
    "onednn-transposed-bias": op.AddV2(op.MatMul(known(ROWS), const(np.eye(2)), transpose_a=True), const([[10.0, 20.0]])),
    "onednn-transposed-sum": op.AddN((TURNED, ramp(2, 2))),
    "onednn-transposed-activation": op.Sigmoid(TURNED),
    "onednn-padding": conv(op.Pad(IMAGE, [[1, 0], [0, 0], [0, 0], [0, 0]]), TAPS, padding="VALID"),
    "onednn-padding-3d": conv(op.Pad(VOLUME, [[0, 0], [0, 0], [0, 0], [1, 0], [0, 0]]), ramp(1, 1, 2, 1, 1), "Conv3D"),
    "onednn-gate": op.Mul(HALVES.only(0), op.Sigmoid(HALVES.only(1))),
    "onednn-mish-gate": patterns.mish(HALVES.only(0), HALVES.only(1)),
    "onednn-leaky-maximum": op.Maximum(op.Mul(ROWS, 2.0), ROWS),
    "onednn-layer-norm": norm(ROWS, [1], 0.5, const([1.0, 2.0])),
    "onednn-norm-half": patterns.folded_norm(
        HALF, *patterns.moments(Kit("half"), HALF, [1], 0.001), *(const(v, "half") for v in np.eye(2))
    ),
    "onednn-norm-variables": patterns.centred_norm(ROWS, *patterns.moments(FLOAT, ROWS, [-1], 0.001), ramp(2), fed([3, 4])),
    "onednn-instance-norm": norm(ramp(1, 2, 2, 2).named("x"), [1, 2], 0.001, const([[1.0], [2.0]])),
    "onednn-keras-norm": patterns.keras_norm(FLOAT, known(ramp(1, 2, 2)), 1, const(np.eye(2) + 1), const(np.eye(2))),
    "onednn-keras-norm-half": patterns.keras_norm(FLOAT, known(HALF), 2, const([1, 2], "half"), const([3, 4], "half")),
    "onednn-keras-norm-epsilon": patterns.keras_norm(FLOAT, known(ROWS), 2, BIAS, UNIT, epsilon=0.5),
    "onednn-attention": op.AddV2(op.Mul(op.BatchMatMulV2(ramp(1, 1, 1, 2), ramp(1, 1, 2, 2)), 0.5), ramp(2, 1, 1, 2)),
    "onednn-scaled-elu": op.Elu(
        op.AddV2(op.Mul(op.BiasAdd(op.MatMul(op.AddV2(ROWS, ramp(2, 2)), const([[1.0, 2], [3, 4]]), transpose_b=True), BIAS), BIAS), UNIT)
    ),
}

# The optimizer leaves a node alone that is fetched.
WITNESSES: dict[str, Call] = {name: op.Identity(call) for name, call in (OPTIMIZER | ONEDNN).items()}
