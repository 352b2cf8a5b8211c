"""XLA's own ops, and functions that are marked for compiling."""

from typing import Any, List, Sequence

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import DType, Op, Tensor, Values

NEW = "2.15.1"
OLD = ["1.15.5"]


def message(**fields: Values) -> bytes:
    """Serializes dimension numbers, whose fields are named f1, f2, ... and hold small integers."""
    wire = []
    for name, value in fields.items():
        number = int(name[1:]) << 3
        wire += [number | 2, len(value), *value] if isinstance(value, list) else [number, value]
    return bytes(wire)


def scalars(function: Op, *dtypes: DType) -> Any:
    return tf.function(function, autograph=False).get_concrete_function(*[tf.TensorSpec([], dtype) for dtype in dtypes])


def pair(function: Op, dtype: DType = np.float32) -> Any:
    return scalars(function, dtype, dtype)


def compiled(function: Op, *inputs: Tensor) -> List[Tensor]:
    return tf.nest.flatten(tf.function(function, autograph=False, jit_compile=True)(*inputs))


def whole(g: Graph, values: Values, dtype: DType = np.int32) -> Tensor:
    return g.feed(values, dtype, np.shape(values))


@case(NEW, OLD + ["1.10.1"])
def xla_slices(g: Graph) -> List[Tensor]:
    x = g.feed([[1, np.nan, 3, 4], [5, 6, np.inf, 8], [9, 10, 11, 12]], np.float32)
    starts = [whole(g, [1, 1]), whole(g, [-2, 7]), whole(g, [1 << 20, 0], np.int64)]
    return (
        [g.XlaDynamicSlice(input=x, start_indices=at, size_indices=tf.constant([2, 2], at.dtype)) for at in starts]
        + [g.XlaDynamicUpdateSlice(input=x, update=g.noise(2, 3), indices=at) for at in starts]
        + [g.XlaDynamicUpdateSlice(input=whole(g, [1, 2, 3]), update=whole(g, [7] * n), indices=whole(g, [1])) for n in (0, 1, 3)]
    )


@case(NEW, OLD)
def xla_pad(g: Graph) -> List[Tensor]:
    def pad(x: Tensor, low: Values, high: Values, gaps: Values) -> Tensor:
        return g.XlaPad(input=x, padding_value=g.known(), padding_low=low, padding_high=high, padding_interior=gaps)

    return [
        pad(g.known(2, 3), [1, 0], [0, 2], [0, 0]),
        pad(g.known(3, 4, 2), [-1, 2, 0], [1, -3, 0], [2, 1, 0]),
        pad(g.known(0), [1], [1], [2]),
    ]


@case(NEW, ["2.4.4"] + OLD)
def xla_dot(g: Graph) -> List[Tensor]:
    def dot(a: Tensor, b: Tensor, result: DType = tf.float32, **axes: Values) -> Tensor:
        return g.XlaDotV2(lhs=a, rhs=b, dimension_numbers=message(**axes), precision_config="", preferred_element_type=result)

    return [
        dot(g.noise(2, 3, shape=[None, 3]), g.known(3, 4), f1=[1], f2=[0]),
        dot(g.known(3, 2, 4, 5), g.known(4, 6, 3, 2), f1=[2, 0], f2=[0, 2], f3=[1], f4=[3]),
        dot(g.known(2), g.known(3)),
        dot(g.known(2, 0), g.known(0), f1=[1], f2=[0]),
        dot(whole(g, [[100, -100]], np.int8), whole(g, [100, 3], np.int8), tf.int32, f1=[1], f2=[0]),
        dot(g.known(2, 3, dtype=np.float16), g.known(3, dtype=np.float16), tf.float16, f1=[1], f2=[0]),
    ]


@case(NEW, ["2.4.4"] + OLD)
def xla_conv(g: Graph) -> List[Tensor]:
    def conv(x: Tensor, w: Tensor, axes: bytes, steps: Values, padding: Values, spread: Values, rates: Values, groups: int = 1) -> Tensor:
        return g.XlaConvV2(
            lhs=x, rhs=w, window_strides=steps, padding=padding, lhs_dilation=spread, rhs_dilation=rates, feature_group_count=groups,
            dimension_numbers=axes, precision_config="", preferred_element_type=tf.float32,
        )  # fmt: skip

    def last(n: int) -> bytes:
        spatial = list(range(1, n + 1))
        return message(f3=n, f4=n + 1, f6=list(range(n)), f8=n + 1, f10=n + 1, f11=spatial, f12=spatial)

    first = message(f3=1, f6=[3, 2], f8=1, f9=2, f10=0, f11=[2, 3], f12=[3, 1])
    return [
        conv(g.known(2, 6, 7, 2), g.known(3, 2, 2, 3), last(2), [2, 1], [[1, 1], [0, 1]], [1, 1], [1, 1]),
        conv(g.known(2, 3, 5, 6), g.known(4, 3, 2, 3), first, [1, 2], [[2, -1], [1, 1]], [2, 1], [1, 2]),
        conv(g.known(1, 5, 5, 4), g.known(2, 2, 2, 6), last(2), [1, 1], [[0, 0], [1, 0]], [1, 1], [1, 1], 2),
        conv(g.known(2, 9, 2), g.known(3, 2, 2), last(1), [2], [[1, 2]], [1], [2]),
        conv(g.known(1, 3, 4, 4, 2), g.known(2, 2, 2, 2, 1), last(3), [1, 2, 1], [[0, 1], [1, 0], [0, 0]], [2, 1, 1], [1, 1, 1]),
    ]


@case(NEW, OLD)
def xla_reduce(g: Graph) -> List[Tensor]:
    def arg_max(a: Tensor, i: Tensor, b: Tensor, j: Tensor) -> Sequence[Tensor]:
        wins = (a > b) | tf.not_equal(a, a)
        return tf.where(wins, a, b), tf.where(wins | (tf.equal(a, b) & (i < j)), i, j)

    def reduce(x: Tensor, first: Values, function: Op, axes: Values) -> Tensor:
        return g.XlaReduce(input=x, init_value=first, dimensions_to_reduce=axes, reducer=pair(function, x.dtype))

    values = whole(g, [[1, 7, 7, 2, 7], [0, np.nan, 3, np.nan, 1], [-np.inf] * 5], np.float32)
    return [
        reduce(g.noise(2, 3, 4), 0.0, tf.add, [0, 2]),
        reduce(g.known(2, 0), -np.inf, tf.maximum, [1]),
        reduce(whole(g, [[True, False], [True, True]], bool), True, tf.logical_and, [1]),
        reduce(whole(g, [[1, 2, 8], [4, 4, 16]]), 0, tf.bitwise.bitwise_or, [1, 0]),
        *g.XlaVariadicReduceV2(
            inputs=[values, whole(g, [range(5)] * 3)],
            init_values=[tf.constant(-np.inf), tf.constant(0)],
            dimensions_to_reduce=[1],
            reducer=scalars(arg_max, tf.float32, tf.int32, tf.float32, tf.int32),
        ),
    ]


@case(NEW, OLD)
def xla_reduce_window(g: Graph) -> List[Tensor]:
    def window(
        x: Tensor, first: float, function: Op, sizes: Values, steps: Values, spread: Values, rates: Values, padding: Values
    ) -> Tensor:
        return g.XlaReduceWindow(
            input=x, init_value=first, window_dimensions=sizes, window_strides=steps, base_dilations=spread, window_dilations=rates,
            padding=padding, computation=pair(function),
        )  # fmt: skip

    return [
        window(g.known(2, 5, 6), -np.inf, tf.maximum, [1, 2, 3], [1, 2, 2], [1, 1, 1], [1, 1, 1], [[0, 0], [0, 1], [1, 1]]),
        window(g.known(4, 5), 0.0, tf.add, [4, 2], [1, 3], [1, 2], [1, 3], [[3, 0], [1, 0]]),
        window(g.known(5), 0.5, tf.minimum, [2], [1], [1], [1], [[1, 1]]),
        window(g.known(2), 1.0, tf.multiply, [3], [1], [1], [1], [[0, 0]]),
    ]


@case(NEW, OLD)
def xla_gather(g: Graph) -> List[Tensor]:
    def gather(x: Tensor, at: Values, sizes: Values, **axes: Values) -> Tensor:
        return g.XlaGather(
            operand=x, start_indices=whole(g, at), slice_sizes=sizes, dimension_numbers=message(**axes), indices_are_sorted=False
        )

    return [
        gather(g.known(5, 3), [[[4], [0]], [[9], [-1]]], [1, 3], f1=[2], f2=[0], f3=[0], f4=2),
        gather(g.known(4, 5, 6), [[5, 1, 2], [0, 3, 1]], [2, 1, 3], f1=[0, 2], f2=[1], f3=[2, 0]),
        gather(g.known(3, 4), [2, 0], [3, 2], f1=[0, 1], f3=[1], f4=1),
    ]


@case(NEW, ["2.3.4"] + OLD)
def xla_scatter(g: Graph) -> List[Tensor]:
    def scatter(x: Tensor, at: Values, updates: Tensor, function: Op, **axes: Values) -> Tensor:
        return g.XlaScatter(
            operand=x, scatter_indices=whole(g, at), updates=updates, update_computation=pair(function),
            dimension_numbers=message(**axes), indices_are_sorted=False,
        )  # fmt: skip

    rows = [
        scatter(g.known(4, 3), [[1], [4], [1], [-1]], g.known(4, 3), function, f1=[1], f2=[0], f3=[0], f4=1)
        for function in (tf.add, tf.multiply, tf.maximum, tf.minimum)
    ]
    return rows + [scatter(g.known(4, 5, 6), [[3, 0, 4], [0, 2, 1]], g.known(2, 3, 3), lambda _, b: b, f1=[0, 2], f2=[1], f3=[2, 0])]


@case(NEW, OLD)
def xla_sort(g: Graph) -> List[Tensor]:
    keys = whole(g, g.random.randint(0, 3, [2, 6, 3]))
    by_key = scalars(lambda a, b, _c, _d: a > b, tf.int32, tf.int32, tf.float32, tf.float32)
    return [
        *g.XlaVariadicSort(inputs=[keys, g.known(2, 6, 3)], dimension=1, comparator=by_key, is_stable=True),
        *g.XlaVariadicSort(inputs=[g.known(7)], dimension=0, comparator=pair(tf.less), is_stable=False),
    ]


@case(NEW, OLD)
def xla_plain_ops(g: Graph) -> List[Tensor]:
    def function(x: Tensor, n: Tensor) -> List[Tensor]:
        twice = scalars(lambda t: t * 2, tf.float32)
        return [
            g.XlaSharding(input=x),
            g.XlaSetBound(input=n, bound=9),
            *g.XlaOptimizationBarrier(input=[x, n]),
            g.XlaEinsum(a=x, b=x, equation="ab,cb->ca"),
            *g.XlaWhile(input=[tf.abs(x[0, 0])], cond=scalars(lambda t: t < 100, tf.float32), body=twice),
        ]

    return compiled(function, g.known(2, 3), whole(g, 3))


@case("2.22.0", ["2.9.3"] + OLD)
def xla_approx_top_k(g: Graph) -> List[Tensor]:
    def function(x: Tensor) -> List[Tensor]:
        return [*g.ApproxTopK(input=x, k=3), *g.ApproxTopK(input=x, k=2, reduction_dimension=0, is_max_k=False)]

    return compiled(function, g.known(4, 2, 300))


@case("2.22.0", ["2.22.0", "2.9.3", "2.7.4"])
def xla_marked_function(g: Graph) -> List[Tensor]:
    def function(x: Tensor) -> Tensor:
        return tf.math.bincount(x, minlength=4, maxlength=4) + tf.reduce_sum(tf.unique(x).y)

    return compiled(function, whole(g, [0, 3, 3, 1]))


@case("2.22.0", ["2.15.1", "2.4.4"], refused_on=["1.15.5"])
def xla_uniform_numbers(g: Graph) -> List[Tensor]:
    return compiled(lambda seed: g.StatelessRandomUniform(shape=[5], seed=seed), whole(g, [1, 2]))


@case("2.22.0", ["2.9.3"], refused_on=["2.4.4"])
def xla_normal_numbers(g: Graph) -> List[Tensor]:
    return compiled(lambda seed: tf.random.stateless_normal([5], seed), whole(g, [1, 2]))


@case("2.22.0", ["2.4.4", "1.15.5"])
def xla_half_sums(g: Graph) -> List[Tensor]:
    def function(x: Tensor) -> List[Tensor]:
        return [tf.reduce_sum(x, 0), tf.reduce_mean(x, 0), tf.cumsum(x)[-1], tf.einsum("ab->b", x)]

    return compiled(function, whole(g, np.ones([5000, 2]), np.float16))


@case("2.22.0", ["2.22.0", "1.15.5"], flags=["--freeze"])
def xla_convolutions_in_3d(g: Graph) -> List[Tensor]:
    """XLA, like a GPU, runs what the plain kernels do not."""

    def function(x: Tensor, grouped: Tensor, kernel: Tensor) -> List[Tensor]:
        def transposed(sizes: Values, steps: Values, padding: str) -> Tensor:
            return g.Conv3DBackpropInputV2(
                input_sizes=[2, *sizes, 2],
                filter=kernel,
                out_backprop=x,
                strides=[1, *steps, 1],
                padding=padding,
                dilations=[1, 2, 3, 1, 1],
            )

        return [
            g.Conv3D(input=x, filter=grouped, strides=[1, 1, 2, 1, 1], padding="SAME"),
            transposed([7, 7, 4], [1, 1, 1], "VALID"),
            transposed([6, 4, 5], [2, 1, 2], "SAME"),
        ]

    return compiled(function, g.known(2, 3, 4, 3, 4), g.known(2, 2, 2, 2, 6), g.known(3, 2, 2, 2, 4))


@case("2.22.0", ["2.6.5", "2.4.4"])
def xla_automatic_algorithm(g: Graph) -> List[Tensor]:
    seeded = {"shape": [5], "key": g.feed([7], np.uint64), "counter": g.feed([1, 2], np.uint64)}
    state = g.VarHandleOp(dtype=tf.int64, shape=[3], shared_name="state")
    g.setup = [g.AssignVariableOp(resource=state, value=tf.constant([1, 2, 3], tf.int64))]
    with tf.control_dependencies([g.RngReadAndSkip(resource=state, alg=3, delta=tf.constant(5, tf.uint64))]):
        skipped = g.ReadVariableOp(resource=state, dtype=tf.int64)
    return [
        g.StatelessRandomUniformV2(alg=3, **seeded),
        g.StatelessRandomNormalV2(alg=whole(g, 3), **seeded),
        g.StatelessTruncatedNormalV2(alg=3, **seeded),
        g.StatelessRandomUniformFullIntV2(alg=3, dtype=tf.int32, **seeded),
        g.StatelessRandomUniformIntV2(alg=3, minval=2, maxval=90, **seeded),
        skipped,
    ]
