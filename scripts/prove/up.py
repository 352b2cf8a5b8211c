"""Old graphs, for new releases."""
import os

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import function

from case import case

OLD, NEW = "1.1.0", ["2.19.1"]


def positive_definite(g, *batch):
    m = g.values(*batch, 3, 3)
    return np.matmul(m, m.swapaxes(-1, -2)) + 3 * np.eye(3, dtype=np.float32)


@case(OLD, NEW + ["1.14.0"], producer=10)
def batch_linear_algebra(g):
    a, b = g.feed(positive_definite(g, 2, 2)), g.noise(2, 2, 3, 4)
    factor = g.BatchCholesky(input=a)
    e, v = g.BatchSelfAdjointEigV2(input=a)
    s, u, _ = g.BatchSvd(input=b, full_matrices=True)
    diagonal = g.BatchMatrixDiagPart(input=a)
    return [factor, g.BatchCholeskyGrad(l=factor, grad=a), g.BatchMatrixDeterminant(input=a), e, tf.abs(v), s, tf.abs(u),
            g.BatchMatrixInverse(input=a, adjoint=True), g.BatchMatrixSolve(matrix=a, rhs=b, adjoint=True),
            g.BatchMatrixSolveLs(matrix=a, rhs=b, l2_regularizer=np.float64(0.5)),
            g.BatchMatrixTriangularSolve(matrix=a, rhs=b, lower=False), g.BatchMatrixDiag(diagonal=diagonal),
            g.BatchMatrixSetDiag(input=a, diagonal=-diagonal), g.BatchMatrixBandPart(input=b, num_lower=0, num_upper=-1)]


@case(OLD, NEW, producer=14)
def batch_fft(g):
    z = (g.values(2, 3, 4, 5) + 1j * g.values(2, 3, 4, 5)).astype(np.complex64)
    x = g.feed(z)
    g.expected = [f(z, axes=range(-rank, 0)).astype(np.complex64) for f in (np.fft.fftn, np.fft.ifftn) for rank in (1, 2, 3)]
    return [getattr(g, "Batch" + kind + rank)(input=x) for kind in ("FFT", "IFFT") for rank in ("", "2D", "3D")]


@case(OLD, NEW, producer=10)
def self_adjoint_eig(g):
    return [g.SelfAdjointEig(input=g.feed(positive_definite(g))), g.BatchSelfAdjointEig(input=g.feed(positive_definite(g, 2, 3), np.float64))]


@case(OLD, NEW + ["1.5.1"], producer=8)
def batch_norm_global(g):
    outputs = []
    for dtype in (np.float32, np.float64):
        t, backprop = g.noise(2, 3, 3, 4, dtype=dtype), g.noise(2, 3, 3, 4, dtype=dtype)
        m, beta, gamma = (g.noise(4, dtype=dtype) for _ in range(3))
        for scale in (False, True):
            common = dict(t=t, m=m, v=m * m, gamma=gamma, variance_epsilon=0.25, scale_after_normalization=scale)
            outputs += [g.BatchNormWithGlobalNormalization(beta=beta, **common)]
            outputs += g.BatchNormWithGlobalNormalizationGrad(backprop=backprop, **common)
    return outputs


@case(OLD, NEW, producer=6)
def top_k(g):
    return list(g.TopK(input=g.feed([[1, 3, 3, 2], [0, 0, 0, 0]], np.int32), k=3)) + list(g.TopK(input=g.noise(2, 2, 5), k=1, sorted=False))


@case(OLD, NEW, producer=6)
def old_ops_in_loops_and_branches(g):
    x = g.known(2, 5)
    channel = g.known(5)

    def normalized(t):
        t = g.BatchNormWithGlobalNormalization(t=tf.reshape(t, [1, 1, 2, 5]), m=channel, v=channel * channel, beta=channel, gamma=channel,
                                               variance_epsilon=0.5, scale_after_normalization=False)
        return tf.reshape(t, [2, 5])

    def best(t):
        return g.TopK(input=t, k=2)[0]

    _, looped = tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, normalized(t) + tf.reduce_sum(best(t)) + tf.reduce_sum(best(x))), [0, x])
    return [looped] + [tf.cond(g.feed(taken, shape=[]), lambda: best(x), lambda: best(normalized(x))) for taken in (True, False)]


@case(OLD, NEW, producer=9)
def conv3d_backprop(g):
    common = dict(input=g.noise(2, 5, 4, 4, 2), filter=g.noise(2, 2, 2, 2, 3), out_backprop=g.noise(2, 3, 2, 4, 3), strides=[1, 2, 2, 1, 1], padding="SAME")
    return [g.Conv3DBackpropInput(**common), g.Conv3DBackpropFilter(**common)]


@case(OLD, NEW, producer=2)
def tile_grad(g):
    return [g.TileGrad(input=g.noise(4, 9, 2), multiples=g.feed([2, 3, 1], np.int32)), g.TileGrad(input=g.feed(np.arange(6), np.int32), multiples=[6]),
            g.TileGrad(input=g.noise(2, 4, 6, 2, 4, dtype=np.float64), multiples=[2, 2, 3, 1, 2])]


@case(OLD, NEW, producer=1)
def adjust_contrast(g):
    return [g.AdjustContrast(images=g.feed(g.random.randint(0, 120, dims), dtype), contrast_factor=factor, min_value=10.0, max_value=100.0)
            for dims, dtype, factor in (((4, 4, 3), np.uint8, 2.0), ((2, 2, 3, 5, 1), np.float64, -0.5), ((1, 3, 3, 2), np.int32, 3.0))]


@case(OLD, NEW + ["1.3.0"])
def placeholders(g):
    scalar = g.PlaceholderV2(dtype=tf.float32, shape=[])
    g.feeds[scalar.name] = np.float32(2)
    return [g.noise(2, 3) * scalar]


@case(OLD, NEW, producer=0)
def placeholders_without_producer(g):
    return [g.noise(2, 3) + g.known(3)]


@case("1.14.0", NEW, built_in=OLD, flags=["--accept", "quantize-and-dequantize-any-source"])
def quantize_and_dequantize_of_any_source(g):
    return [g.QuantizeAndDequantize(input=g.feed(np.linspace(-3, 2, 41), np.float32))]


@case("1.14.0", NEW, built_in=OLD, flags=["--from", "tf@1.14"])
def quantize_and_dequantize(g):
    x = g.feed(np.linspace(-3, 2, 41), np.float32)
    return [g.QuantizeAndDequantize(input=x), g.QuantizeAndDequantize(input=tf.abs(x), signed_input=False, num_bits=3),
            g.QuantizeAndDequantize(input=tf.cast(x, tf.float64), num_bits=4, range_given=True, input_min=-1.3, input_max=0.7)]


@case("1.14.0", NEW, built_in=OLD)
def random_poisson(g):
    return [g.RandomPoisson(shape=[3], rate=g.feed([0.5, 4, 50], dtype), seed=3, seed2=4) for dtype in (np.float32, np.float64)]


@case(OLD, NEW, producer=14)
def audio_summary(g):
    return [g.AudioSummary(tag="sound", tensor=g.noise(3, 8), sample_rate=8000.0, max_outputs=2)]


@case(OLD, ["1.3.0"], producer=16)
def inv(g):
    x = g.noise(4)
    return [g.Inv(x=x), g.InvGrad(x=x, y=x + 1)]


@case(OLD, NEW, producer=17)
def reduction_indices(g):
    x = g.noise(2, 3, 4)
    return [g.Sum(input=x, reduction_indices=[[0], [2]]), g.Max(input=x, reduction_indices=g.feed([[1]], np.int32), keep_dims=True),
            g.Mean(input=x, reduction_indices=[1])]


@case(OLD, NEW, producer=15)
def tensor_array_v1(g):
    x, zero = g.noise(3, 2), tf.constant(0.0)

    def array(size=3):
        return g.TensorArray(size=size, dtype=tf.float32, clear_after_read=False, dynamic_size=True)

    a, b, c = array(), array(), array(2)
    unpacked = g.TensorArrayUnpack(handle=a, value=x, flow_in=zero)
    grown = g.TensorArrayWrite(handle=a, index=3, value=x[0] * 2, flow_in=unpacked)
    scattered = g.TensorArrayScatter(handle=b, indices=[2, 0, 1], value=x, flow_in=zero)
    gradient = g.TensorArrayGrad(handle=b, flow_in=scattered, source="gradients")
    written = g.TensorArrayWrite(handle=gradient, index=1, value=x[1], flow_in=scattered)
    joined = g.TensorArrayConcat(handle=c, flow_in=g.TensorArraySplit(handle=c, value=x, lengths=[1, 2], flow_in=zero), dtype=tf.float32)
    with tf.control_dependencies(list(joined)), tf.control_dependencies([g.TensorArrayClose(handle=c)]):
        closed = tf.identity(joined[0])
    return [g.TensorArrayPack(handle=a, flow_in=grown, dtype=tf.float32), g.TensorArraySize(handle=a, flow_in=grown), closed, joined[1],
            g.TensorArrayGather(handle=b, indices=[1, 2], flow_in=scattered, dtype=tf.float32),
            g.TensorArrayRead(handle=gradient, index=1, flow_in=written, dtype=tf.float32)]


@case(OLD, NEW + ["1.10.0"], producer=15)
def tensor_arrays_in_loops(g):
    x, outputs = g.known(4, 2), []
    for version in ("", "V2"):
        def op(name, **arguments):
            return getattr(g, "TensorArray" + name + version)(**arguments)

        def write(i, flow):
            return i + 1, op("Write", handle=handle, index=i, value=tf.gather(x, 3 - i), flow_in=flow)

        handle = op("", size=4, dtype=tf.float32, clear_after_read=False)
        _, flow = tf.while_loop(lambda i, _: i < 4, write, [0, 0.0], [tf.TensorShape([]), tf.TensorShape(None)])

        def read(index):
            return lambda: op("Read", handle=handle, index=index, flow_in=flow, dtype=tf.float32)

        outputs += [op("Gather", handle=handle, indices=[0, 3], flow_in=flow, dtype=tf.float32), tf.cond(g.feed(False, shape=[]), read(1), read(2))]
    _, last = tf.while_loop(lambda i, _: i < 2, lambda i, total: (i + 1, total + tf.reshape(pack_in_frame(g, x), [])), [0, 0.0])
    return outputs + [last]


def pack_in_frame(g, x):
    handle = g.TensorArray(size=4, dtype=tf.float32)
    return tf.reduce_sum(g.TensorArrayPack(handle=handle, flow_in=g.TensorArrayUnpack(handle=handle, value=x, flow_in=0.0), dtype=tf.float32))


@case(OLD, NEW)
def readers(g):
    with open(os.path.join(g.folder, "lines.txt"), "w") as f:
        f.write("head\nabcd\nefgh\n")
    with tf.python_io.TFRecordWriter(os.path.join(g.folder, "data.records")) as f:
        f.write(b"record")
    outputs = []
    for reader, path in ((g.TextLineReader(skip_header_lines=1), "lines.txt"), (g.FixedLengthRecordReader(header_bytes=2, record_bytes=3), "lines.txt"),
                         (g.IdentityReader(), "work"), (g.TFRecordReader(), "data.records")):
        queue = g.FIFOQueue(component_types=[tf.string], shapes=[[]])
        g.setup.append(g.QueueEnqueue(handle=queue, components=[tf.constant(path)]))
        key, value = g.ReaderRead(reader_handle=reader, queue_handle=queue)
        with tf.control_dependencies([key]):
            outputs += [key, value, g.ReaderNumRecordsProduced(reader_handle=reader), g.QueueSize(handle=queue)]
    return outputs


@case(OLD, NEW, flags=["--modernize"])
def queues_and_stacks(g):
    x = g.noise(4, 2)
    fifo = g.FIFOQueue(component_types=[tf.float32], shapes=[[2]], capacity=9)
    padding = g.PaddingFIFOQueue(component_types=[tf.float32], shapes=[tf.TensorShape([None])])
    priority = g.PriorityQueue(component_types=[tf.float32], shapes=[[2]])
    modern = g.FIFOQueueV2(component_types=[tf.float32], shapes=[[2]])
    fake = g.FakeQueue(resource=modern)
    stack = g.Stack(elem_type=tf.float32)
    g.setup += [g.QueueEnqueueMany(handle=g.RefIdentity(input=fifo), components=[x]), g.QueueClose(handle=fifo),
                g.QueueEnqueue(handle=padding, components=[x[0]]), g.QueueEnqueue(handle=padding, components=[x[:, 0]]),
                g.QueueEnqueueMany(handle=priority, components=[tf.constant([4, 1, 3, 2], tf.int64), x]),
                g.QueueEnqueue(handle=fake, components=[x[2]])]
    with tf.control_dependencies([g.StackPush(handle=stack, elem=x)]):
        popped = g.StackPop(handle=stack, elem_type=tf.float32)
    return (g.QueueDequeueUpTo(handle=fifo, n=6, component_types=[tf.float32]) + g.QueueDequeueMany(handle=padding, n=2, component_types=[tf.float32])
            + g.QueueDequeue(handle=priority, component_types=[tf.int64, tf.float32]) + g.QueueDequeueV2(handle=modern, component_types=[tf.float32]) + [popped])


@case(OLD, NEW, flags=["--modernize"])
def tables_and_accumulators(g):
    words, numbers = tf.constant(["a", "b"]), tf.constant([1, 2], tf.int64)
    fixed, mutable = g.HashTable(key_dtype=tf.string, value_dtype=tf.int64), g.MutableHashTable(key_dtype=tf.string, value_dtype=tf.int64)
    accumulator = g.ConditionalAccumulator(dtype=tf.float32, shape=[2])
    g.setup += [g.InitializeTable(table_handle=fixed, keys=words, values=numbers), g.LookupTableInsert(table_handle=mutable, keys=words, values=numbers * 5),
                g.AccumulatorSetGlobalStep(handle=accumulator, new_global_step=1)]
    g.setup += [g.AccumulatorApplyGradient(handle=accumulator, local_step=step, gradient=g.noise(2)) for step in (0, 1, 2)]
    count = g.AccumulatorNumAccumulated(handle=accumulator)
    query = g.feed([b"b", b"z"], object)
    return [g.LookupTableFind(table_handle=table, keys=query, default_value=np.int64(-1)) for table in (fixed, mutable)] + [
        g.LookupTableSize(table_handle=mutable), count, g.AccumulatorTakeGradient(handle=accumulator, num_required=count, dtype=tf.float32)]


@case("1.5.1", ["1.13.2"])
def defaults_in_a_function(g):
    """Cast gained Truncate between the two."""
    return [function.Defun(tf.float32, func_name="Whole")(lambda x: tf.cast(x, tf.int32))(g.feed([1.5, -2.5], np.float32))]
