"""Writes the models of tensorflow_test.go into a folder: each as NAME, and as NAME-changed with one other weight."""
import os
import sys

import numpy as np
import tensorflow as tf

v1 = getattr(getattr(tf, "compat", None), "v1", tf)


def weights(changed, *shape):
    values = np.random.RandomState(1).uniform(-1, 1, shape).astype(np.float32)
    values.flat[-1] += changed
    return values


def save_graph(path):
    with open(path, "wb") as f:
        f.write(v1.get_default_graph().as_graph_def().SerializeToString())


def save_model(session, path, inputs, outputs):
    builder = v1.saved_model.builder.SavedModelBuilder(path)
    info = v1.saved_model.utils.build_tensor_info
    signature = v1.saved_model.signature_def_utils.build_signature_def(
        {key: info(t) for key, t in inputs.items()}, {key: info(t) for key, t in outputs.items()})
    session.run(v1.global_variables_initializer())
    builder.add_meta_graph_and_variables(session, ["serve"], {"serving_default": signature})
    builder.save()


def convolution(_session, path, changed):
    """Nothing is known of the input's shape, and a dropout must be turned off."""
    y = tf.nn.conv2d(v1.placeholder(tf.float32), tf.constant(weights(changed, 3, 3, 5, 2), name="w"), [1, 1, 1, 1], "VALID")
    keep = v1.placeholder(tf.float32, name="keep_prob")
    tf.cond(v1.placeholder(tf.bool), lambda: y * 2, lambda: y * tf.floor(keep + v1.random_uniform(tf.shape(y))))
    save_graph(path)


def loop(_session, path, changed):
    x = v1.placeholder(tf.float32, [None, 3, 2])
    tf.map_fn(lambda row: tf.tanh(tf.matmul(row, tf.constant(weights(changed, 2, 2), name="w"))), x)
    save_graph(path)


def decoders(_session, path, changed):
    image = tf.image.decode_jpeg(v1.placeholder(tf.string), channels=3)
    number, _ = v1.decode_csv(v1.placeholder(tf.string, [None]), [[0.0], ["a"]])
    tf.identity(tf.cast(image, tf.float32) * tf.constant(weights(changed, 3), name="w") + tf.reduce_sum(number))
    save_graph(path)


def examples(session, path, changed):
    """The changed row is that of an ID which no generated input has."""
    serialized = v1.placeholder(tf.string, [None])
    parsed = v1.parse_example(serialized, {
        "id": v1.FixedLenFeature([], tf.int64), "x": v1.FixedLenFeature([2], tf.float32), "words": v1.VarLenFeature(tf.string)})
    y = tf.gather(tf.Variable(weights(changed, 50, 2), name="w"), parsed["id"]) * parsed["x"]
    save_model(session, path, {"examples": serialized}, {"y": y, "words": parsed["words"].values})


def sparse(session, path, changed):
    x = v1.sparse_placeholder(tf.float32)
    dense = tf.reduce_sum(v1.sparse_tensor_to_dense(x))
    save_model(session, path, {"x": x}, {"y": dense * tf.Variable(weights(changed, 2), name="w")})


def iterator(_session, path, changed):
    """The training program chose the dataset."""
    batches = v1.data.Iterator.from_string_handle(v1.placeholder(tf.string, []), tf.float32, tf.TensorShape([None, 2]))
    tf.matmul(batches.get_next(), tf.constant(weights(changed, 2, 2), name="w"))
    save_graph(path)


def training(session, path, changed):
    """A training graph, whose variable also changes with each call."""
    w, calls = tf.Variable(weights(changed, 2, 2), name="w"), tf.Variable(0.0)
    loss = tf.reduce_sum(tf.matmul(v1.placeholder(tf.float32, [None, 2]), w)) + v1.assign_add(calls, 1.0)
    v1.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=[w])
    session.run(v1.global_variables_initializer())
    v1.train.Saver().save(session, path)


def random(_session, path, changed):
    x = v1.placeholder(tf.float32, [4]) * tf.constant(weights(changed, 4), name="w")
    tf.identity(x + v1.random_uniform([4]), name="noisy")
    save_graph(path)


def dtypes(_session, path, changed):
    """Each layout of numbers goes to the runner and back."""
    w = tf.constant(weights(changed, 6), name="w")
    for dtype in tf.half, tf.float64, tf.complex64, tf.bool, tf.uint8, tf.int16, tf.int64:
        x = v1.placeholder(dtype, [6])
        tf.identity(x)
        tf.multiply(tf.cast(x, tf.float32), w)
    save_graph(path)


def ragged(path, changed):
    module = tf.Module()
    module.w = tf.Variable(weights(changed, 2), name="w")
    module.call = tf.function(lambda x: {"y": tf.RaggedTensor.from_row_lengths(tf.reshape(x * module.w, [-1]), [1, 3])},
                              input_signature=[tf.TensorSpec([2, 2], name="x")])
    tf.saved_model.save(module, path, signatures=module.call)


def operator(path, changed):
    """No weight differs, but an op two calls deep."""
    module = tf.Module()
    inner = tf.function(lambda x: (tf.tanh if changed else tf.sin)(x * 3, name="w"))
    module.call = tf.function(lambda x: -inner(x + 1), input_signature=[tf.TensorSpec([None, 2], name="x")])
    tf.saved_model.save(module, path, signatures=module.call)


def branch(path, changed):
    """The weight is a constant in a branch that no generated input takes."""
    module = tf.Module()
    module.call = tf.function(lambda x: tf.cond(tf.reduce_sum(x) > 1e9, lambda: x * tf.constant(weights(changed, 2), name="w"), lambda: -x),
                              input_signature=[tf.TensorSpec([2], name="x")])
    tf.saved_model.save(module, path, signatures=module.call)


def functions(path, changed):
    module = tf.Module()
    module.w = tf.Variable(weights(changed, 2, 2), name="w")
    inner = tf.function(lambda x: tf.matmul(x, module.w))
    module.call = tf.function(lambda x: tf.nn.relu(inner(x)), input_signature=[tf.TensorSpec([None, 2], name="x")])
    tf.saved_model.save(module, path, signatures=module.call)


folder = sys.argv[1]
np.savez(os.path.join(folder, "inputs.npz"), np.ones([1, 3, 2]))
for suffix, change in ("", 0), ("-changed", 0.25):
    if tf.__version__ >= "2":
        for export in functions, ragged, operator, branch:
            export(os.path.join(folder, export.__name__ + suffix), change)
    # Early releases cannot save a signature with a sparse tensor.
    for build in [convolution, loop, decoders, examples, iterator, training, random, dtypes] + [sparse] * (tf.__version__ >= "2"):
        with tf.Graph().as_default(), v1.Session() as s:
            build(s, os.path.join(folder, build.__name__ + suffix), change)
