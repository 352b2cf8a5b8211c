"""Small graphs that Grappler's remapper, arithmetic optimizer and constant folding match, and others that they nearly match.

Each family is a function that yields its graphs, built from the tensors of a Kit. The kit sets the dtype, the kind of values,
and whether the weights are constants, so that one description gives all of those.
"""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import calls
import numpy as np
from calls import Call, Input, const, inf, nan, op
from releases import Case, Release

Tensor: TypeAlias = Call | Input
Graphs = Iterator[tuple[str, Call]]
FLOATS = ("float", "double", "half", "bfloat16")
NUMBERS = (*FLOATS, "int32", "int64", "int16", "int8", "uint8", "uint32", "complex64")
ONES, ONES_3D = [1] * 4, [1] * 5
STEPS = np.random.RandomState(0).randint(-12, 13, 2000)
ACTIVATIONS = ("Relu", "Relu6", "Elu", "Tanh", "Sigmoid")
MONOTONIC = (
    *("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Ceil", "Elu", "Erf", "Erfc", "Exp", "Expm1", "Floor", "Log"),
    *("Log1p", "Neg", "Relu", "Relu6", "Rint", "Rsqrt", "Selu", "Sigmoid", "Sign", "Sinh", "Softplus", "Softsign", "Sqrt", "Tanh"),
)


@dataclasses.dataclass
class Kit:
    dtype: str
    values: str = "ordinary"  # or "NaN", "infinities", "large" or "empty"
    frozen: bool = True
    shaped: bool = False
    made: int = 0

    def numbers(self, shape: tuple[int, ...]) -> Any:
        self.made += 1
        steps = (STEPS[self.made % 50 :][: math.prod(shape)]).reshape(shape)
        if "int" in self.dtype:
            return abs(steps) + 1 if "u" in self.dtype else steps * 2 + 1
        return (steps + 0.5) / 8 * (1 + 0.5j if "complex" in self.dtype else 1)

    def x(self, *shape: int) -> Input:
        """Data, whose first axis is the batch."""
        numbers = self.numbers((0, *shape[1:]) if self.values == "empty" else shape)
        if self.values in ("NaN", "infinities"):
            numbers.flat[1::29] = nan if self.values == "NaN" else inf
            numbers.flat[12::31] = nan if self.values == "NaN" else -inf
        return Input(calls.array(numbers * (80 if self.values == "large" else 1), self.dtype), True, f"x{self.made}", self.shaped)

    def w(self, *shape: int, positive: bool = False, dtype: str = "") -> Input:
        numbers = self.numbers(shape)
        values = calls.array(abs(numbers) if positive else numbers, dtype or self.dtype)
        return Input(values, fed=not self.frozen, shaped=self.shaped and not self.frozen)

    def c(self, value: Any) -> Input:
        return const(value, self.dtype)


@dataclasses.dataclass(frozen=True)
class Family:
    name: str
    graphs: Callable[[Kit], Graphs]
    dtypes: tuple[str, ...]
    weighted: bool


FAMILIES: list[Family] = []


def family(dtypes: tuple[str, ...] = FLOATS, weighted: bool = False) -> Callable[[Callable[[Kit], Graphs]], None]:
    return lambda graphs: FAMILIES.append(Family(graphs.__name__.replace("_", "-"), graphs, dtypes, weighted))


def conv(x: Tensor, w: Tensor, kind: str = "Conv2D", **attrs: Any) -> Call:
    return getattr(op, kind)(x, w, **{"strides": ONES_3D if kind == "Conv3D" else ONES, "padding": "SAME"} | attrs)


def depthwise(x: Tensor, w: Tensor, **attrs: Any) -> Call:
    return conv(x, w, "DepthwiseConv2dNative", **attrs)


def batch_norm(k: Kit, x: Tensor, channels: int, **attrs: Any) -> Call:
    scale, offset, mean, variance = (k.w(channels, positive=i == 3, dtype="float") for i in range(4))
    return op.FusedBatchNormV3(x, scale, offset, mean, variance, **{"is_training": False} | attrs).only(0)


def swish(x: Tensor) -> Call:
    return op.Mul(x.named("y"), op.Sigmoid(x.named("y")))


def mish(x: Tensor, other: Tensor) -> Call:
    return op.Mul(op.Tanh(op.Softplus(x)), other)


def hard_swish(k: Kit, x: Tensor, three: float = 3, sixth: float = 1 / 6) -> Call:
    return op.Mul(op.Mul(k.c(sixth), x.named("y")), op.Relu6(op.AddV2(x.named("y"), k.c(three))))


def gelu(k: Kit, x: Tensor, root: float = 0.7071068) -> Call:
    return op.Mul(op.Mul(op.AddV2(op.Erf(op.Mul(x.named("y"), k.c(root))), k.c(1)), k.c(0.5)), x.named("y"))


def gelu_by_tanh(k: Kit, x: Tensor, cubic: float = 0.044715) -> Call:
    y = x.named("y")
    inner = op.Mul(op.AddV2(y, op.Mul(k.c(cubic), op.Pow(y, k.c(3)))), k.c(0.7978846))
    return op.Mul(op.Mul(op.AddV2(op.Tanh(inner), k.c(1)), k.c(0.5)), y)


def contractions(k: Kit) -> Iterator[tuple[str, Call, tuple[int, ...]]]:
    """Each has six channels last in its result, whose shape comes with it."""
    x, image = k.x(2, 5, 5, 4), (2, 5, 5, 6)
    yield "conv", conv(x, k.w(3, 3, 4, 6)), image
    yield "conv 1x1", conv(x, k.w(1, 1, 4, 6)), image
    yield "conv of the whole image", conv(x, k.w(5, 5, 4, 6), padding="VALID"), (2, 1, 1, 6)
    yield "conv in groups", conv(x, k.w(3, 3, 2, 6)), image
    yield "conv dilated", conv(x, k.w(2, 2, 4, 6), dilations=[1, 2, 3, 1]), image
    yield "conv strided", conv(x, k.w(1, 1, 4, 6), strides=[1, 2, 3, 1]), (2, 3, 2, 6)
    yield "conv explicit", conv(x, k.w(3, 3, 4, 6), padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 0, 2, 0, 0]), image
    yield "conv 1x1 explicit", conv(x, k.w(1, 1, 4, 6), padding="EXPLICIT", explicit_paddings=[0, 0, 1, 0, 0, 1, 0, 0]), (2, 6, 6, 6)
    yield "depthwise", depthwise(k.x(2, 5, 5, 3), k.w(3, 3, 3, 2)), image
    yield (
        "depthwise explicit",
        depthwise(k.x(2, 5, 5, 6), k.w(3, 3, 6, 1), padding="EXPLICIT", explicit_paddings=[0, 0, 2, 0, 0, 2, 0, 0]),
        image,
    )
    yield "conv 3d", conv(k.x(2, 3, 3, 3, 2), k.w(2, 2, 2, 2, 6), "Conv3D"), (2, 3, 3, 3, 6)
    yield "conv 3d in groups", conv(k.x(2, 3, 3, 3, 4), k.w(2, 2, 2, 2, 6), "Conv3D"), (2, 3, 3, 3, 6)
    yield "matmul", op.MatMul(k.x(3, 4), k.w(4, 6)), (3, 6)
    yield "matmul of a row", op.MatMul(k.x(1, 4), k.w(4, 6)), (1, 6)
    yield "matmul transposed a", op.MatMul(k.x(4, 3), k.w(4, 6), transpose_a=True), (3, 6)
    yield "matmul transposed b", op.MatMul(k.x(3, 4), k.w(6, 4), transpose_b=True), (3, 6)
    yield "matmul over nothing", op.MatMul(k.w(3, 0), calls.fed(np.zeros((0, 6)), k.dtype)), (3, 6)


@family(weighted=True)
def contraction_and_bias(k: Kit) -> Graphs:
    for name, y, shape in contractions(k):
        biased = op.BiasAdd(y, k.w(6))
        yield name, y
        yield f"{name}, bias", biased
        yield f"{name}, bias, Relu", op.Relu(biased)
        yield f"{name}, added vector", op.AddV2(y, k.w(6))
        yield f"{name}, bias, residual", op.AddV2(biased, k.x(*shape))
        if len(shape) == 4:
            yield f"{name}, batch norm", batch_norm(k, y, 6)


@family(("float", "bfloat16"), weighted=True)
def contraction_and_tail(k: Kit) -> Graphs:
    for name, y, shape in contractions(k):
        if name not in ("conv", "conv in groups", "depthwise", "conv 3d", "matmul", "matmul transposed a"):
            continue
        biased, rank = op.BiasAdd(y, k.w(6)), len(shape)
        heads = {"bias": biased, "bias, residual": op.AddV2(k.x(*shape), biased), "added vector first": op.AddV2(k.w(6), y)}
        for head, z in (heads | ({"batch norm": batch_norm(k, y, 6)} if rank == 4 else {})).items():
            tails = [(kind, getattr(op, kind)(z)) for kind in ACTIVATIONS] + [
                (f"LeakyRelu {a}", op.LeakyRelu(z, alpha=a)) for a in (0.3, 2.0)
            ]
            tails += [("swish", swish(z)), ("mish", mish(z.named("y"), z.named("y"))), ("hard swish", hard_swish(k, z))]
            yield from ((f"{name}, {head}, {tail}", graph) for tail, graph in tails)
        for odd in (1,), (1, 6), (1,) * (rank - 1) + (6,), (1,) * rank + (6,), (shape[-2], 1), shape[1:]:
            yield f"{name}, added {odd}", op.AddV2(y, k.w(*odd))
            yield f"{name}, bias, added {odd}, Relu", op.Relu(op.AddV2(biased, k.w(*odd)))
        yield f"{name}, bias along axis 1", op.BiasAdd(y, k.w(shape[1]), data_format="NCHW")
        yield f"{name}, bias, added constant of one element", op.AddV2(biased, k.c([2]))
        yield f"{name}, added one element, constant bias", op.BiasAdd(op.AddV2(y, k.w(1)), k.c(range(6)))
        yield (
            f"{name}, bias along axis 1, added constant",
            op.AddV2(op.BiasAdd(op.Neg(y), k.w(shape[1]), data_format="NCHW"), k.c(range(6))),
        )
        yield f"{name}, bias, AddN", op.AddN((biased, k.x(*shape)))
        yield f"{name}, bias, added to itself", op.AddV2(biased.named("y"), biased.named("y"))
        residual = op.Neg(k.x(*shape)).named("r")
        yield f"{name}, bias, residual read again", op.Sub(op.Relu(op.AddV2(biased, residual)), residual)
        total = op.AddV2(biased, k.x(*shape)).named("sum")
        yield f"{name}, bias, residual, sum read again", op.Sub(op.Relu(total), total)
        yield f"{name}, bias, Tanh, LeakyRelu", op.LeakyRelu(op.Tanh(biased), alpha=0.3)
        yield f"{name}, bias, swish, LeakyRelu", op.LeakyRelu(swish(biased), alpha=0.3)
        yield f"{name}, bias read again after LeakyRelu", op.Sub(op.LeakyRelu(biased.named("y"), alpha=0.3), biased.named("y"))
        yield f"{name}, scaled, bias", op.BiasAdd(op.Mul(y, k.w(6)), k.w(6))
        yield f"{name}, scaled by rows", op.Mul(y, k.w(shape[-2], 1))
        yield f"{name}, bias, nearly hard swish", hard_swish(k, biased, sixth=0.16)
        if rank == 4:
            yield f"{name}, batch norm along axis 1", batch_norm(k, y, shape[1], data_format="NCHW")
        if rank == 2:
            yield f"{name}, gelu", gelu(k, biased)
            yield f"{name}, nearly gelu", gelu(k, biased, 0.7)
            yield f"{name}, gelu by tanh", gelu_by_tanh(k, biased)
            yield f"{name}, nearly gelu by tanh", gelu_by_tanh(k, biased, 0.036)


@family(weighted=True)
def around_convolution(k: Kit) -> Graphs:
    x, volume = k.x(2, 5, 5, 4), k.x(2, 3, 3, 3, 2)
    paddings = {
        "image": [[0, 0], [1, 2], [2, 0], [0, 0]],
        "batch": [[1, 0], [1, 1], [1, 1], [0, 0]],
        "channels": [[0, 0], [1, 1], [0, 0], [1, 1]],
    }
    for (name, pads), padding, index in itertools.product(paddings.items(), ("VALID", "SAME"), ("int32", "int64")):
        more = sum(pads[3])
        flat = conv(op.Pad(x, const(pads, index)), k.w(3, 3, 4 + more, 6), padding=padding)
        deep = conv(op.Pad(volume, const(pads[:2] + pads[1:], index)), k.w(2, 2, 2, 2 + more, 6), "Conv3D", padding=padding)
        for kind, y in ("conv", flat), ("conv 3d", deep):
            yield f"pad {name} by {index}, {kind} {padding}", y
            yield f"pad {name} by {index}, {kind} {padding}, bias", op.BiasAdd(y, k.w(6))
    padded = op.Pad(x, paddings["image"])
    yield "pad, conv 1x1", conv(padded, k.w(1, 1, 4, 6), padding="VALID")
    yield "pad, conv in groups", conv(padded, k.w(3, 3, 2, 6), padding="VALID")
    yield "pad, conv dilated", conv(padded, k.w(2, 2, 4, 6), padding="VALID", dilations=[1, 2, 2, 1])
    yield "pad, conv explicit", conv(padded, k.w(3, 3, 4, 6), padding="EXPLICIT", explicit_paddings=[0, 0, 1, 0, 0, 1, 0, 0])
    yield "padded filter", conv(x, op.Pad(k.w(1, 1, 4, 6), [[1, 1], [1, 1], [0, 0], [0, 0]]), padding="VALID")
    cube = op.Pad(volume, [[0, 0], [1, 1], [1, 1], [1, 1], [0, 0]]).named("p")
    yield "pad read again, conv 3d", op.AddV2(conv(cube, k.w(1, 1, 1, 2, 2), "Conv3D", padding="VALID"), cube)
    for groups, dims in itertools.product((1, 2), ([1], [-3], [])):
        line = conv(k.x(2, 1, 5, 4), k.w(1, 3, 4 // groups, 6))
        yield f"conv in {groups} groups, squeeze {dims}, bias", op.BiasAdd(op.Squeeze(line, squeeze_dims=dims), k.w(6))
    for dims in [3], [-1], []:
        yield f"conv, squeeze channels {dims}, bias", op.BiasAdd(op.Squeeze(conv(x, k.w(3, 3, 4, 1)), squeeze_dims=dims), k.w(5))
    yield "scaled, conv", conv(op.Mul(x, k.c(0.3)), k.w(3, 3, 4, 6))
    yield "scaled, transposed, conv", conv(op.Transpose(op.Mul(x, k.c(0.3)), [0, 2, 1, 3]), k.w(3, 3, 4, 6))
    first = conv(op.Transpose(x, [0, 3, 1, 2]), k.w(3, 3, 4, 6), data_format="NCHW")
    yield "transposed around conv", op.Transpose(first, [0, 2, 3, 1])
    for attrs in {"strides": [1, 2, 1, 1]}, {"strides": [1, 2, 2, 1]}, {"dilations": [1, 2, 2, 1]}:
        w = k.w(2, 2, 4, 1)
        y = depthwise(x, w, **attrs)
        yield f"depthwise {attrs}", y
        yield f"depthwise {attrs}, bias", op.BiasAdd(y, k.w(4))
        shape = 2, 3 if "strides" in attrs else 5, 3 if attrs.get("strides") == [1, 2, 2, 1] else 5, 4
        full = {"strides": ONES, "padding": "SAME"} | attrs
        yield f"depthwise input gradient {attrs}", op.DepthwiseConv2dNativeBackpropInput([2, 5, 5, 4], w, k.x(*shape), **full)
        yield f"depthwise filter gradient {attrs}", op.DepthwiseConv2dNativeBackpropFilter(x, [2, 2, 4, 1], k.x(*shape), **full)
    yield "transposed conv in groups", op.Conv2DBackpropInput([2, 5, 5, 4], k.w(3, 3, 2, 6), k.x(2, 5, 5, 6), strides=ONES, padding="SAME")
    yield "batch norm, Relu", op.Relu(batch_norm(k, x, 4))
    yield "batch norm in training, Relu", op.Relu(batch_norm(k, x, 4, is_training=True))
    yield "batch norm of rank 5", batch_norm(k, volume, 2, data_format="NDHWC")
    yield "batch norm of rank 5, Relu", op.Relu(batch_norm(k, volume, 2, data_format="NDHWC"))


@family()
def gates(k: Kit) -> Graphs:
    x = k.x(3, 8)
    halves = op.Split(1, x, num_split=2).named("halves")
    for name, a, b in (
        ("one tensor", x, x),
        ("two outputs", halves.only(0), halves.only(1)),
        ("second output", halves.only(1), halves.only(1)),
    ):
        yield f"swish of {name}", op.Mul(a, op.Sigmoid(b))
        yield f"swish of {name}, swapped", op.Mul(op.Sigmoid(a), b)
        yield f"mish of {name}", mish(a, b)
        yield f"mish of {name}, swapped", op.Mul(a, op.Tanh(op.Softplus(b)))
        for alpha in 0.2, 0, 1, 2, -0.5, [0.2], [[[0.2]]], [0.2] * (8 if a is x else 4):
            yield f"maximum of {name} and {alpha} times it", op.Maximum(op.Mul(a, k.c(alpha)), b)
        yield f"maximum of {name} and 2 times it, swapped", op.Maximum(a, op.Mul(k.c(2), b))
    for alpha in 0.2, 0.0, 2.0, -0.5:
        yield f"LeakyRelu {alpha}", op.LeakyRelu(x, alpha=alpha)


def moments(k: Kit, x: Tensor, axes: list[int], epsilon: float, variance_axes: list[int] | None = None) -> tuple[Call, Call]:
    mean = op.Mean(x, axes, keep_dims=True).named("mean")
    variance = op.Mean(op.SquaredDifference(x, op.StopGradient(mean)), variance_axes or axes, keep_dims=True)
    return mean, op.Rsqrt(op.AddV2(variance, k.c(epsilon)))


def folded_norm(x: Tensor, mean: Call, inverse: Call, gamma: Tensor, beta: Tensor) -> Call:
    """As tf.nn.batch_normalization spells it."""
    scale = op.Mul(inverse, gamma).named("scale")
    return op.AddV2(op.Mul(x, scale), op.Sub(beta, op.Mul(mean, scale)))


def centred_norm(x: Tensor, mean: Call, inverse: Call, gamma: Tensor, beta: Tensor) -> Call:
    return op.AddV2(op.Mul(op.Mul(op.Sub(x, mean), inverse), gamma), beta)


def keras_norm(k: Kit, x: Input, rows: int, gamma: Tensor, beta: Tensor, unit: float = 1, zero: float = 0, **attrs: Any) -> Call:
    """As Keras 2's LayerNormalization spells it. The number of rows is fed, so that the Fill nodes are not folded."""
    count, empty = calls.fed([rows], "int32").named("rows"), const(np.zeros(0), "float").named("empty")
    flat = op.Reshape(x, [1, rows, x.value.size // rows, 1])
    attrs = {"data_format": "NCHW", "epsilon": 0.001} | attrs
    normal = op.FusedBatchNormV3(flat, op.Fill(count, float(unit)), op.Fill(count, float(zero)), empty, empty, **attrs).only(0)
    return op.AddV2(op.Mul(op.Reshape(normal, list(x.value.shape)), gamma), beta)


@family(("float", "half", "bfloat16"), weighted=True)
def normalization(k: Kit) -> Graphs:
    for form, shape in itertools.product((folded_norm, centred_norm), ((3, 4), (2, 4, 4), (2, 4, 4, 4), (2, 2, 2, 2, 4))):
        x, last, name = k.x(*shape), len(shape) - 1, f"{form.__name__} of {shape}"
        inner = list(range(1, last))
        for axes in [[last], [-1], [0]] + [inner, [axis + 1 for axis in inner]] * (last > 2):
            for epsilon in 0.001, 0.5:
                yield f"{name} over {axes}, epsilon {epsilon}", form(x, *moments(k, x, axes, epsilon), k.w(4), k.w(4))
            for sizes in (), (1,) * last + (4,), (shape[-2], 1), (1, shape[1]) + (1,) * (last - 1):
                yield f"{name} over {axes}, weights {sizes}", form(x, *moments(k, x, axes, 0.001), k.w(*sizes), k.w(*sizes))
        axes = inner if last > 2 else [last]
        yield f"{name}, variance over another axis", form(x, *moments(k, x, axes, 0.001, [0]), k.w(4), k.w(4))
        second = op.Split(0, k.x(2 * shape[0], *shape[1:]), num_split=2).named("halves").only(1)
        yield f"{name} of a second output", form(second, *moments(k, second, axes, 0.001), k.w(4), k.w(4))
        pair = op.Split(0, calls.fed(k.numbers((8,)), k.dtype), num_split=2).named("pair")
        yield f"{name}, weights from one node", form(x, *moments(k, x, axes, 0.001), pair.only(0), pair.only(1))
        yield f"{name}, LeakyRelu", op.LeakyRelu(form(x, *moments(k, x, axes, 0.001), k.w(4), k.w(4)), alpha=0.3)
    x = k.x(2, 3, 4)
    if k.values != "empty":
        for epsilon in 0.001, 0.5:
            yield f"keras, epsilon {epsilon}", keras_norm(k, x, 6, k.w(4), k.w(4), epsilon=epsilon)
        yield "keras over two axes", keras_norm(k, x, 2, k.w(3, 4), k.w(3, 4))
        yield "keras over two axes, weights for one", keras_norm(k, x, 2, k.w(4), k.w(4))
        yield "keras with scalar weights", keras_norm(k, x, 6, k.w(), k.w())
        yield "keras with another scale", keras_norm(k, x, 6, k.w(4), k.w(4), unit=2, zero=1)


@family(weighted=True)
def products(k: Kit) -> Graphs:
    for left, right in ((2, 2, 3, 4), (2, 2, 4, 3)), ((2, 3, 4), (2, 4, 3)), ((2, 2, 3, 4), (4, 3)), ((2, 1, 3, 4), (1, 2, 4, 3)):
        product = op.BatchMatMulV2(k.x(*left), k.w(*right))
        yield f"{left} by {right}, scaled", op.Mul(product, k.w())
        for scale, added in itertools.product(((), (1,), (3,)), ((2, 1, 3, 3), (2, 1, 1, 3), (1, 1, 3, 3), (2, 2, 3, 3), (3,))):
            yield f"{left} by {right}, scaled by {scale}, added {added}", op.AddV2(op.Mul(product, k.w(*scale)), k.w(*added))
        yield f"scaled {left} by {right}, added", op.AddV2(op.BatchMatMulV2(op.Mul(k.x(*left), k.w()), k.w(*right)), k.w(2, 1, 3, 3))
    second = op.Split(0, k.x(2, 1, 3, 3), num_split=2).only(1)
    yield "scaled, added a second output", op.AddV2(op.Mul(op.BatchMatMulV2(k.x(1, 2, 3, 4), k.w(1, 2, 4, 3)), k.w()), second)
    yield "second output, scaled, added", op.AddV2(op.BatchMatMulV2(op.Mul(second, k.c(0.5)), k.w(1, 2, 3, 3)), k.w(1, 1, 3, 3))
    wide = op.BatchMatMulV2(k.x(1, 1, 3, 4), k.w(1, 1, 4, 3))
    yield "scaled, and broadcast by what is added", op.AddV2(op.Mul(wide, k.w()), k.w(2, 1, 3, 3))
    dense = op.BiasAdd(op.MatMul(op.AddV2(k.x(3, 4), k.x(3, 4)), k.w(4, 6)), k.w(6))
    turned = op.BiasAdd(op.MatMul(op.AddV2(k.x(3, 6), k.x(3, 6)), k.w(6, 6), transpose_b=True), k.w(6))
    for sizes in (6,), (), (3, 1), (3, 6):
        yield f"dense, scaled by {sizes}, added, Elu", op.Elu(op.AddV2(op.Mul(dense, k.w(*sizes)), k.w(*sizes)))
    yield "transposed dense, scaled, added, Elu", op.Elu(op.AddV2(op.Mul(turned, k.w(6)), k.w(6)))


@family(NUMBERS)
def arithmetic(k: Kit) -> Graphs:
    x, y = k.x(3, 8), k.x(3, 8)
    for power in 0, 1, 2, 3, *(() if "int" in k.dtype else (0.5, -0.5, -1)):
        yield f"power {power}", op.Pow(x, k.c(power))
        yield f"power {power} that broadcasts", op.Pow(x, k.c([[[power]], [[power]]]))
    for kind in "Div", "RealDiv", "Xdivy", "DivNoNan", "FloorDiv", "TruncateDiv":
        yield f"{kind} by a constant", getattr(op, kind)(x, k.c(3))
        yield f"{kind} of one", getattr(op, kind)(k.c(1), x)
        yield f"{kind} by one", getattr(op, kind)(x, k.c(1))
        yield f"{kind} by a root", getattr(op, kind)(x, op.Sqrt(op.Square(y)))
        if "int" not in k.dtype:
            tiny = 1e-5 if k.dtype == "half" else 2e38
            yield f"{kind} by a constant whose inverse is out of range", getattr(op, kind)(op.Mul(x, calls.fed(tiny, k.dtype)), k.c(tiny))
    for kind, unit in itertools.product(("Mul", "AddV2", "Sub"), (0, 1)):
        yield f"{kind} with {unit}", getattr(op, kind)(x, k.c(unit))
        yield f"{kind} of {unit} that broadcasts", getattr(op, kind)(k.c(np.full((2, 1, 8), unit)), x)
    yield "zero less", op.Sub(k.c(0), x)
    yield "log of one more", op.Log(op.AddV2(op.Square(x), k.c(1)))
    yield "exp less one", op.Sub(op.Exp(x), k.c(1))
    yield "exp less ones that broadcast", op.Sub(op.Exp(x), k.c([[[1]], [[1]]]))
    yield "log of softmax", op.Log(op.Softmax(x))
    yield "square of a difference", op.Square(op.Sub(x, y))
    yield "times itself", op.Mul(x, x)
    yield "plus itself", op.AddV2(x, x)
    yield "sum of three alike", op.AddN((x, x, x))
    yield "chain of sums", op.AddV2(op.AddV2(x, y), op.AddV2(k.x(3, 8), k.w(8)))
    yield "chain of old sums", op.Add(op.Add(x, y), k.x(3, 8))
    yield "common factor", op.AddV2(op.Mul(x, y), op.Mul(x, k.x(3, 8)))
    yield "common divisor", op.AddN((op.Div(x, y), op.Div(k.x(3, 8), y)))
    yield "plus a negative", op.AddV2(x, op.Neg(y))
    yield "less a negative", op.Sub(x, op.Neg(y))
    for outer, inner in itertools.product(("AddV2", "Sub"), repeat=2):
        yield f"{outer} of {inner} with constants", getattr(op, outer)(k.c(5), getattr(op, inner)(x, k.c(3)))
    for outer, inner in itertools.product(("Mul", "Div"), repeat=2):
        yield f"{outer} of {inner} with constants", getattr(op, outer)(k.c(50), getattr(op, inner)(x, k.c(3)))
    for kind in "Neg", "Reciprocal":
        yield f"{kind} twice", getattr(op, kind)(getattr(op, kind)(x))
    for kind in "Less", "GreaterEqual", "Equal":
        yield f"not {kind}", op.LogicalNot(getattr(op, kind)(x, y))
    yield "unary chain", op.Tanh(op.Relu(op.Neg(op.Abs(op.Sin(x)))))
    for kind in "Relu", "Relu6", "Elu", "Sigmoid", "Round", "Rsqrt", "Exp":
        yield f"{kind} in a chain", getattr(op, kind)(op.Neg(x))
    yield "unary ops before a concat", op.ConcatV2((op.Exp(x), op.Exp(y)), 1)
    parts = op.Split(1, x, num_split=2).named("parts")
    yield "unary ops after a split", op.Sub(op.Exp(parts.only(0)), op.Exp(parts.only(1)))
    yield "transposed into a product", op.MatMul(op.Transpose(x, [1, 0]), y)
    yield "conjugated into a product", op.BatchMatMulV2(op.ConjugateTranspose(x, [1, 0]), y)
    yield "times ones that tile", op.Mul(op.Reshape(x, [-1, 1, 8, 1]), k.c(np.ones((1, 2, 1, 2))))
    yield "stack of copies", op.Pack((op.Pack((x, x), axis=1).named("p"),) * 2, axis=3)
    yield "slice of a stack", op.StridedSlice(op.Pack((x, y)), [1], [2], [1], shrink_axis_mask=1)
    yield "last slice of a stack", op.StridedSlice(op.Pack((x, y)), [-1], [0], [1], shrink_axis_mask=1)
    yield "cast, then transposed", op.Transpose(op.Cast(x, DstT="double"), [1, 0])
    yield "cast, then reversed", op.ReverseV2(op.Cast(x, DstT="double"), [1])
    yield "cast, then rolled", op.Roll(op.Cast(x, DstT="double"), 1, 1)
    yield "cast, then depth to space", op.DepthToSpace(op.Cast(k.x(1, 2, 2, 4), DstT="double"), block_size=2)
    yield "cast, then space to batch", op.SpaceToBatchND(op.Cast(k.x(1, 2, 2), DstT="double"), [2], [[0, 0]])
    yield "reversed, then cast", op.Cast(op.ReverseV2(op.Cast(x, DstT="float").also(), [1]), DstT=k.dtype)
    yield "concat with constants", op.ConcatV2((k.w(3, 1), k.w(3, 2), x, k.w(3, 1)), 1)
    yield "concat of a concat", op.ConcatV2((op.ConcatV2((x, y), 1), k.x(3, 8)), -1)
    yield "select by a constant", op.SelectV2(const([[True]]), k.x(1, 8), y)
    yield "mean over axes of one", op.Mean(k.x(3, 1), [1])
    yield "norm over axes of one", op.EuclideanNorm(k.x(3, 1), [1])


@family(("float", "half", "bfloat16", "int32", "uint8"))
def monotonic(k: Kit) -> Graphs:
    for kind in MONOTONIC if k.dtype == "float" else ("Neg", "Relu", "Sign", "Sigmoid", "Rsqrt"):
        y = getattr(op, kind)(k.x(3, 8))
        yield f"Max of {kind}", op.Max(y, 1)
        yield f"ArgMax of {kind}", op.ArgMax(y, 1)
        if kind in ("Neg", "Relu", "Sigmoid", "Rsqrt"):
            second = getattr(op, kind)(op.Split(1, k.x(3, 8), num_split=2).only(1))
            yield f"Min of {kind}", op.Min(y, 1)
            yield f"ArgMin of {kind}", op.ArgMin(y, 1)
            yield f"Max of {kind} over nothing", op.Max(getattr(op, kind)(k.x(3, 0)), 1)
            yield f"Max of {kind} of a second output", op.Max(second, 1)
            yield f"ArgMax of {kind} of a second output", op.ArgMax(second, 1)
            yield f"SegmentMax of {kind}", op.SegmentMax(y, [0, 0, 2])
            yield f"UnsortedSegmentMax of {kind}", op.UnsortedSegmentMax(y, [0, 0, 2], 3)
            image, window = getattr(op, kind)(k.x(1, 4, 4, 2)), {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}
            yield f"MaxPool of {kind}", op.MaxPool(image, **window)
            yield f"MaxPoolWithArgmax of {kind}", op.MaxPoolWithArgmax(image, **window).only(1)
            yield (
                f"MaxPool of {kind} of a second output",
                op.MaxPool(getattr(op, kind)(op.Split(3, k.x(1, 4, 4, 2), num_split=2).only(1)), **window),
            )


@family(("int8", "int32", "int64", "uint8", "float"))
def lookups(k: Kit) -> Graphs:
    yield "hash of a number's text", op.StringToHashBucketFast(op.AsString(k.x(3, 4)), num_buckets=100)
    if "int" in k.dtype:
        ids = calls.fed([3, 1, 3, 0], k.dtype)
        unique = op.Unique(ids).named("unique")
        for kind in "SparseSegmentSum", "SparseSegmentMean":
            yield (
                f"{kind} of unique rows",
                getattr(op, kind)(op.GatherV2(calls.ramp(4, 2), unique.only(0), 0), unique.only(1), [0, 0, 1, 1]),
            )
            yield f"{kind} by cast ids", getattr(op, kind)(calls.ramp(4, 2), op.Cast(ids, DstT="int32"), [0, 0, 1, 1])


def kits(one: Family) -> Iterator[tuple[Kit, int]]:
    """Each kit, and how far apart its graphs are taken. Those of a family with weights are many, and alike in what values do to them."""
    yield from ((Kit(dtype), 3 if one.weighted and dtype != "float" else 1) for dtype in one.dtypes)
    yield Kit(one.dtypes[0], shaped=True), 1
    if one.weighted:
        yield Kit("float", frozen=False, shaped=True), 1
    if one.dtypes[0] == "float":
        yield from ((Kit("float", values), 7 if one.weighted else 1) for values in ("NaN", "infinities", "large", "empty"))


def cases(release: Release, wanted: Callable[[str], object]) -> Iterator[Case]:
    for one in FAMILIES:
        for kit, step in kits(one):
            for label, call in itertools.islice(one.graphs(kit), 0, None, step):
                name = f"{one.name}: {label} ({kit.dtype}, {kit.values}{'' if kit.frozen else ', fed weights'}{', shaped' * kit.shaped})"
                if wanted(name):
                    # The optimizer leaves a node alone that is fetched.
                    yield dataclasses.replace(calls.to_case(name, op.Identity(call), release.ops), op=one.name)
