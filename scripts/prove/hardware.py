"""Models that were made with a GPU, TensorRT or Addons. Where no CPU runs one, Keras or NumPy says what it gives."""

import glob
import sys
from typing import Any, List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor, Values

ADDONS = "tensorflow-addons==0.9.1"
CPU = ["--device", "cpu"]


@case("2.1.4", ["2.22.0", "1.15.5"], package=ADDONS)
def hardware_addons_activations(g: Graph) -> List[Tensor]:
    (path,) = glob.glob("%s/packages/%s/**/_activation_ops.so" % (sys.prefix, ADDONS), recursive=True)
    ops = tf.load_op_library(path)
    calls: List[Any] = [("mish", {}), ("lisht", {}), ("tanhshrink", {}), ("gelu", {}), ("gelu", {"approximate": False})]
    calls += [(name, bounds) for name in ("hardshrink", "softshrink") for bounds in ({}, {"lower": -2.0, "upper": 0.25})]
    inputs = [g.feed([-100, -20, -2, -0.5, -0.1, 0, 0.25, 0.5, 3, 20, 100, np.nan], dtype) for dtype in (np.float32, np.float64)]
    return [getattr(ops, "addons_" + name)(x, name=name, **attrs) for x in inputs for name, attrs in calls]


@case("2.15.1", ["2.22.0", "1.15.5"], flags=CPU)
def hardware_dilated_transpose(g: Graph) -> List[Tensor]:
    def transposed(sizes: Values, gradient: Values, steps: Values, rates: Values, padding: str, margins: Values = ()) -> Tensor:
        kernel, values = g.values(3, 2, sizes[3], gradient[3]), g.values(*gradient)
        low = margins[2:6:2] or [0, 0]
        if padding == "SAME":
            low = [max((gradient[i + 1] - 1) * steps[i] + (kernel.shape[i] - 1) * rates[i] + 1 - sizes[i + 1], 0) // 2 for i in (0, 1)]
        want = np.zeros(sizes, np.float32)
        for y, x, i, j in np.ndindex(*gradient[1:3], *kernel.shape[:2]):
            row, column = y * steps[0] + i * rates[0] - low[0], x * steps[1] + j * rates[1] - low[1]
            if 0 <= row < sizes[1] and 0 <= column < sizes[2]:
                want[:, row, column] += values[:, y, x] @ kernel[i, j].T
        g.expected = (g.expected or []) + [want]
        return g.Conv2DBackpropInput(
            input_sizes=sizes, filter=kernel, out_backprop=g.feed(values, shape=gradient), strides=[1, *steps, 1],
            dilations=[1, *rates, 1], padding=padding, explicit_paddings=list(margins),
        )  # fmt: skip

    return [
        transposed([2, 7, 6, 2], [2, 3, 3, 3], [1, 1], [2, 3], "VALID"),
        transposed([1, 6, 5, 2], [1, 6, 5, 1], [1, 1], [2, 3], "SAME"),
        transposed([1, 8, 7, 1], [1, 4, 3, 2], [2, 3], [2, 1], "SAME"),
        transposed([1, 8, 7, 1], [1, 3, 6, 2], [2, 1], [2, 2], "EXPLICIT", [0, 0, 2, 0, 0, 1, 0, 0]),
    ]


@case("2.4.4", ["2.22.0", "2.4.4", "1.15.5", "1.10.1"], flags=CPU)
def hardware_tensorrt(g: Graph) -> List[Tensor]:
    weights, values = g.values(3, 2), g.values(4, 3)
    segment = tf.function(lambda x: (tf.nn.relu(x @ weights), x + 1)).get_concrete_function(tf.TensorSpec([None, 3]))

    def engine(x: Tensor) -> Any:
        return g.TRTEngineOp(
            in_tensor=[x], serialized_segment="", segment_func=segment, OutT=[tf.float32] * 2, workspace_size_bytes=1, precision_mode="FP32"
        )

    g.setup = [g.InitializeTRTResource(resource_handle=g.CreateTRTResourceHandle(resource_name="engine"), filename="engine.trt")]
    x = g.feed(values, shape=[None, 3])
    g.expected = [np.maximum(values @ weights, 0), values + 1] * 2
    return [*engine(x), *tf.function(engine, autograph=False)(x)]


@case("2.22.0", ["2.22.0", "2.4.4", "1.15.5", "1.10.1"], flags=CPU)
def hardware_cudnn(g: Graph) -> List[Tensor]:
    """Keras writes each node as it does beside a GPU, and its own cell says what that gives."""
    from unittest import mock

    import keras
    from keras.src.backend.tensorflow import rnn
    from tensorflow.python.eager import context

    outputs, g.expected = [], []
    for name, states, lengths, backwards in [("LSTM", 2, None, False), ("GRU", 1, [5, 2], False), ("LSTM", 2, [3, 5], True)]:
        values, first = g.values(2, 5, 3), [g.values(2, 4) for _ in range(states)]
        mask = lengths and np.arange(5) < np.array(lengths)[:, None]
        with context.eager_mode():
            layer = getattr(keras.layers, name)(
                4, return_sequences=True, return_state=True, go_backwards=backwards, zero_output_for_mask=True
            )
            layer.build(values.shape)
            weights = [g.values(*w.shape) for w in layer.weights]
            layer.set_weights(weights)
            got = layer(values, initial_state=[tf.constant(s) for s in first], mask=lengths and tf.constant(mask))
            g.expected += [t.numpy() for t in got]
        with mock.patch.object(tf.sysconfig, "get_build_info", return_value={"is_cuda_build": True, "is_rocm_build": False}):
            _, sequence, last = getattr(rnn, "_cudnn_" + name.lower())(
                g.feed(values, shape=[None, None, 3]),
                *map(tf.constant, first + weights),
                lengths and tf.constant(mask),
                False,
                backwards,
                True,
            )
        outputs += [sequence, *last]
    # The first layer again, as the op of TensorFlow 1, whose first axis is time.
    *tensors, params, _ = next(op for op in outputs[0].graph.get_operations() if op.type == "CudnnRNNV3").inputs
    x, h, c = (tf.transpose(t, [1, 0, 2]) for t in tensors)
    g.expected += g.expected[:1]
    return outputs + [tf.transpose(g.CudnnRNN(input=x, input_h=h, input_c=c, params=params)[0], [1, 0, 2])]


@case("2.22.0", [], refused_on=["2.22.0"], flags=CPU)
def hardware_rocm_gates(g: Graph) -> List[Tensor]:
    from unittest import mock

    from keras.src.backend.tensorflow import rnn

    inputs = [g.known(2, 5, 3), g.known(2, 4), g.known(2, 4), g.known(3, 16), g.known(4, 16), g.known(16)]
    g.expected = [np.zeros([2, 4], np.float32)]  # Nothing runs it.
    with mock.patch.object(tf.sysconfig, "get_build_info", return_value={"is_cuda_build": False, "is_rocm_build": True}):
        return [rnn._cudnn_lstm(*inputs, None, False, False, False)[0]]


@case("1.15.5", ["2.15.1", "1.15.5"], flags=CPU)
def hardware_parameter_server(g: Graph) -> List[Tensor]:
    x = g.feed([1.0, 2.0], np.float32)
    for device in ("/job:ps/task:0", "/job:worker/replica:1/device:CPU:0", "/cpu:1"):
        with tf.device(device):
            x *= 2
    g.expected = [np.array([8, 16], np.float32)]
    return [x]
