"""Calls, functional control flow and tensor lists, for releases from before them."""

from typing import Any, List

import numpy as np
import tensorflow as tf
from case import Graph, case

NEW = "2.19.1"
OLD = ["1.13.2", "1.10.1", "1.5.1"]
Tensors = List[Any]


@case(NEW, OLD)
def flatten_branches(g: Graph) -> Tensors:
    x = g.known(2)
    sign = tf.function(lambda t: tf.cond(t[0] > 0, lambda: (t, 1), lambda: (-t, -1)))
    chosen = [tf.switch_case(g.feed(np.int32(i), shape=[]), [lambda: x, lambda: sign(x)[0], lambda: tf.ones([2])]) for i in (-1, 0, 1, 7)]
    one, two = (tf.function(lambda n=n: tf.constant(n)).get_concrete_function() for n in (1, 2))
    conditions = [np.float32(0), np.int32(3), np.zeros([2], bool), np.zeros([0], np.int32)]
    return chosen + [g.If(cond=g.feed(c), input=[], Tout=[tf.int32], then_branch=one, else_branch=two)[0] for c in conditions]


@case(NEW, OLD)
def flatten_loops(g: Graph) -> Tensors:
    x = g.known(2)
    double = tf.function(lambda: x * 2)  # It needs nothing that changes in the loop.

    def nested(n: Any) -> Any:
        def step(i: Any, t: Any, _: Any) -> Any:
            inner = tf.while_loop(lambda j, _: j < i, lambda j, u: (j + 1, u + double()), [0, t])[1]
            return i + 1, tf.cond(i % 2 > 0, lambda: inner, lambda: x), x

        return tf.while_loop(lambda i, *_: i < n, step, [0, x + 1, x + 2])[1:]

    untaken = tf.cond(g.feed(False, shape=[]), lambda: nested(2)[0], lambda: x)
    return [*nested(g.feed(np.int32(4), shape=[])), *nested(g.feed(np.int32(0), shape=[])), untaken]


@case(NEW, OLD)
def flatten_side_effects(g: Graph) -> Tensors:
    count = tf.Variable(1.0)
    g.setup.append(count.initializer)

    @tf.function
    def bump(n: Any) -> Any:
        before = count.read_value()
        for i in tf.range(n):
            count.assign(count * 2)
            if i > 1:
                count.assign_add(1.0)
        return before

    with tf.control_dependencies([bump(g.feed(np.int32(4), shape=[]))]):
        return [count.read_value()]


@case(NEW, OLD)
def flatten_lists(g: Graph) -> Tensors:
    f32 = {"element_dtype": tf.float32}
    rows = g.known(3, 2)
    holes = g.TensorListReserve(element_shape=-1, num_elements=3, **f32)
    once = g.TensorListSetItem(input_handle=holes, index=1, item=rows[0])
    twice = g.TensorListSetItem(input_handle=once, index=1, item=rows[1])
    grown = g.TensorListSetItem(input_handle=twice, index=4, item=rows[2], resize_if_index_out_of_bounds=True)
    pushed = g.TensorListPushBack(input_handle=g.TensorListFromTensor(tensor=rows, element_shape=[2]), tensor=rows[0] * 2)
    popped, last = g.TensorListPopBack(input_handle=pushed, element_shape=-1, **f32)
    scattered = g.TensorListScatterV2(tensor=rows, indices=[3, 0, 1], element_shape=[-1], num_elements=-1)
    return [
        *(g.TensorListStack(input_handle=h, element_shape=[2], **f32) for h in (holes, once, grown, popped)),
        g.TensorListGetItem(input_handle=twice, index=0, element_shape=-1, **f32),
        g.TensorListGather(input_handle=g.TensorListResize(input_handle=scattered, size=6), indices=[5, 3, 0], element_shape=-1, **f32),
        g.TensorListLength(input_handle=pushed),
        g.TensorListElementShape(input_handle=scattered, shape_type=tf.int64),
        last,
    ]


@case(NEW, OLD)
def flatten_lists_in_loops(g: Graph) -> Tensors:
    mapped = [tf.map_fn(lambda row: tf.cond(row[0] > 0, lambda: row, lambda: -row), g.noise(n, 2, shape=[None, 2])) for n in (3, 0)]
    return mapped + [tf.scan(lambda a, b: a + b, g.feed([b"a", b"b"], object, shape=[None]))]


@case(NEW, OLD)
def flatten_list_concat(g: Graph) -> Tensors:
    def concat(shape: List[int], count: int, *items: Any) -> Any:
        h = g.TensorListReserve(element_shape=shape, num_elements=count, element_dtype=tf.float32)
        for i, item in enumerate(items):
            h = g.TensorListSetItem(input_handle=h, index=i, item=item)
        return g.TensorListConcatV2(input_handle=h, element_shape=shape, leading_dims=np.zeros(0, np.int64), element_dtype=tf.float32)

    return [*concat([-1, 2], 2, g.noise(1, 2), g.noise(3, 2)), *concat([1, 2], 2, g.noise(1, 2)), *concat([-1, 2], 0)]


@case(NEW, [], refused_on=["1.10.1"])
def flatten_list_written_twice(g: Graph) -> Tensors:
    empty = g.TensorListReserve(element_shape=-1, num_elements=1, element_dtype=tf.float32)
    both = [g.TensorListSetItem(input_handle=empty, index=0, item=g.known()) for _ in range(2)]
    return [g.TensorListStack(input_handle=h, element_shape=-1, element_dtype=tf.float32) for h in both]


@case(NEW, ["2.15.1", "1.10.1"], flags=["--freeze"])
def freeze_folds_weights(g: Graph) -> Tensors:
    scale = tf.math.rsqrt(tf.reshape(np.abs(g.values(3)), [1, 1, 3]) + 1e-3) * tf.expand_dims(g.values(3), 0)
    shift = tf.squeeze(-scale / tf.maximum(tf.sqrt(scale * scale), 0.5) - 1)
    outer = tf.constant(g.values(2, 1)) * tf.constant(g.values(1, 2))  # It is broadcast, and stays.
    return [tf.function(lambda x: tf.nn.silu(x * scale + shift))(g.known(2, 3)), outer, tf.constant(1.0) / 0.0]
