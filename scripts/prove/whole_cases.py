"""The small models with which whole_models.py proves the rules that act on a whole model.

Those in internal/rewrite/freeze/testdata come from here, each from the function with its name.
"""
import os
from pathlib import Path
from typing import Any, Callable, Dict, List

import numpy as np
import tensorflow as tf
from hints import Tensor
from tensorflow.core.protobuf import saved_model_pb2
from whole_calls import SIGNATURE, Calls
from whole_record import WORDS, by_signature, by_tensor, model, noise, record, recorded, v1


@model
def training_signature() -> Calls:
    m = tf.Module()
    m.w = tf.Variable(noise(3, 2))
    serve = tf.function(lambda x: {"y": tf.tanh(x @ m.w)}, input_signature=[tf.TensorSpec([None, 3])])
    m.train = tf.function(lambda seed: m.w.assign(tf.random.experimental.stateless_shuffle(m.w, seed)))
    tf.saved_model.save(m, "model", {SIGNATURE: serve, "train": m.train.get_concrete_function(tf.TensorSpec([2], tf.int32))})
    return recorded(x=noise(4, 3))


@model
def recurrent() -> Calls:
    x = tf.keras.Input((None, 3), name="x")
    tf.keras.Model(x, tf.keras.layers.Dense(2)(tf.keras.layers.GRU(4)(x))).export("model", verbose=False)
    return recorded(x=noise(2, 5, 3))


@model
def vocabulary() -> Calls:
    Path("words.txt").write_text("a\nb\nc d\n")
    m = tf.Module()
    m.ids = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1), 3)
    m.rows = tf.Variable(noise(4, 2))
    serve = tf.function(lambda words: {"y": tf.gather(m.rows, m.ids.lookup(words))}, input_signature=[tf.TensorSpec([None], tf.string)])
    tf.saved_model.save(m, "model", serve)
    os.remove("words.txt")
    return recorded(words=np.array([b"c d", b"zebra", b"a"], object))


@model
def custom_gradient() -> Calls:
    m = tf.Module()
    m.w = tf.Variable(noise(3, 3))
    m.serve = tf.function(lambda x: {"y": tf.nn.silu(x @ m.w)}, input_signature=[tf.TensorSpec([None, 3])])
    tf.saved_model.save(m, "model", m.serve)
    return recorded(x=noise(2, 3))


@model
def keras3_saved() -> Calls:
    """tf.saved_model.save, in place of Keras 3's export."""
    x = tf.keras.Input((3,), name="x")
    net = tf.keras.Model(x, tf.keras.layers.Dense(2)(tf.keras.layers.LayerNormalization()(tf.keras.layers.Dense(4)(x))))
    tf.saved_model.save(net, "model", tf.function(lambda x: {"y": net(x)}, input_signature=[tf.TensorSpec([None, 3])]))
    return recorded(x=noise(2, 3))


@model
def keras2_trained() -> Calls:
    x = tf.keras.Input((3,), name="x")
    net = tf.keras.Model(x, tf.keras.layers.Dense(2)(x))
    net.compile("adam", "mse")
    net.fit(noise(8, 3), noise(8, 2), verbose=0)
    net.save("model")
    return recorded(x=noise(2, 3))


def placeholder(*dims: int) -> Tensor:
    return v1.placeholder(tf.float32, dims, name="x")


@model
def loop_to_train() -> Calls:
    """LeakyRelu becomes several nodes, in a branch in a loop."""
    v1.disable_control_flow_v2()
    with tf.Graph().as_default(), v1.Session() as session:
        x, fed = placeholder(2, 3), noise(2, 3)

        def step(i: Tensor, t: Tensor) -> List[Tensor]:
            return [i + 1, tf.cond(i > 0, lambda: tf.nn.leaky_relu(t * 1.5), lambda: tf.nn.leaky_relu(-t, 0.4))]

        y = tf.identity(tf.while_loop(lambda i, _: i < 3, step, [0, x])[1], name="y")
        v1.train.export_meta_graph("model.meta")
        outputs = session.run({"y:0": y, "y:0/x:0": tf.gradients(y, x)[0]}, {x: fed})
    v1.enable_control_flow_v2()
    return by_tensor("model.meta", {"x:0": fed}, outputs)


@model
def batch_norm_gradient() -> Calls:
    """A MetaGraph records shapes, and those of FusedBatchNormGrad changed."""
    with tf.Graph().as_default(), v1.Session() as session:
        x, fed = placeholder(2, 2, 2, 3), noise(2, 2, 2, 3)
        normal = tf.nn.fused_batch_norm(x, noise(3), noise(3), noise(3), np.abs(noise(3)), is_training=False)[0]
        y = tf.identity(tf.gradients(tf.square(normal), x)[0], name="y")
        v1.train.export_meta_graph("model.meta")
        return by_tensor("model.meta", {"x:0": fed}, {"y:0": session.run(y, {x: fed})})


def damaged(compute: Callable[[Tensor], Tensor], damage: Callable[[Any], Any] = lambda graph: graph) -> Calls:
    """Records a sound graph's first run, and writes what TensorFlow's own freezer and a further tool make of it."""
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x, fed = placeholder(4, 3), noise(4, 3)
        y = tf.identity(compute(x), name="y")
        session.run(v1.global_variables_initializer())
        frozen = v1.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
        Path("model.pb").write_bytes(damage(frozen).SerializeToString())
        return by_tensor("model.pb", {"x:0": fed}, {"y:0": session.run(y, {x: fed})})


@model
def frozen_moving_average() -> Calls:
    """Batch norm as it was once written: the averages are updated in one branch."""

    def compute(x: Tensor) -> Tensor:
        mean, count, last = tf.Variable(noise(3)), tf.Variable(2.0), tf.Variable(noise(3))

        def train() -> Tensor:
            with tf.control_dependencies([tf.assign(last, x[0])]):
                return x - tf.assign_sub(mean, 0.1 * tf.reduce_mean(x, 0)) / tf.assign_add(count, 1.0)

        other = tf.Variable(noise(3))
        return tf.cond(tf.size(x) > 0, train, lambda: x) + tf.cond(tf.size(x) < 0, lambda: x + tf.assign(other, x[1]), lambda: x * other)

    return damaged(compute)


@model
def frozen_resources() -> Calls:
    """The freezer knew only ReadVariableOp, and only outside loops and branches."""

    def compute(x: Tensor) -> Tensor:
        rows, w = (tf.get_variable(name, initializer=noise(3, 3), use_resource=True) for name in ("rows", "w"))
        x += tf.nn.embedding_lookup(rows, [2, 0, 1, 1])
        x = tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, tf.tanh(tf.matmul(t, w)) + rows.sparse_read(i)), [0, x])[1]
        return tf.cond(tf.size(x) > 0, lambda: tf.matmul(x, w), lambda: x)

    return damaged(compute)


@model
def stripped_identities() -> Calls:
    """remove_training_nodes takes out the Identity that holds a constant in its branch."""

    def strip(graph: Any) -> Any:
        pivots = {node.name: node.input[0] for node in graph.node if node.name.endswith(("switch_t", "switch_f"))}
        for node in graph.node:
            node.input[:] = [pivots.get(name.lstrip("^"), name) for name in node.input]
        return v1.graph_util.extract_sub_graph(graph, ["y"])

    return damaged(lambda x: sum(tf.cond(sign * x[0, 0] > 0, lambda: x * 2, lambda: tf.ones([4, 3])) for sign in (1, -1)), strip)


@model
def lost_colocation() -> Calls:
    def compute(x: Tensor) -> Tensor:
        with tf.colocate_with(tf.constant(0, name="anchor")):
            return tf.matmul(x, noise(3, 2))

    def strip(graph: Any) -> Any:
        return v1.GraphDef(node=[node for node in graph.node if node.name != "anchor"])

    return damaged(compute, strip)


@model
def control() -> Calls:
    """Variables that are read in branches and nested loops, and a signature that writes them."""
    m = tf.Module()
    m.w, m.rows, m.label = tf.Variable(noise(3, 3)), tf.Variable(noise(2, 20, 3)), tf.Variable(["yes", "no"])

    @tf.function
    def step(x: tf.Tensor) -> tf.Tensor:
        return tf.cond(x[0, 0] > 0, lambda: tf.tanh(x @ m.w), lambda: x + m.rows.sparse_read(1)[:2])

    def inner(i: tf.Tensor, x: tf.Tensor) -> Any:
        return i + 1, tf.while_loop(lambda j, _: j < i, lambda j, y: (j + 1, step(y)), [0, x])[1]

    @tf.function(input_signature=[tf.TensorSpec([2, 3], name="x"), tf.TensorSpec([], tf.int32, name="n")])
    def serve(x: tf.Tensor, n: tf.Tensor) -> Dict[str, tf.Tensor]:
        tf.Assert(n >= 0, [n])
        return {
            "looped": tf.while_loop(lambda i, _: i < n, inner, [0, x])[1],
            "gathered": tf.raw_ops.ResourceGather(resource=m.rows.handle, indices=[[n], [7]], dtype=tf.float32, batch_dims=1),
            "picked": m.rows.gather_nd([[1, n]]),
            "shape": tf.raw_ops.VariableShape(input=m.rows.handle),
            "label": tf.switch_case(n, [lambda: m.label[0], lambda: m.label[1]]),
        }

    @tf.function(input_signature=[tf.TensorSpec([3, 3], name="delta")])
    def train(delta: tf.Tensor) -> Dict[str, tf.Tensor]:
        return {"w": m.w.assign_sub(delta * tf.random.stateless_normal([3, 3], [1, 2]))}

    m.train = train
    tf.saved_model.save(m, "model", {SIGNATURE: serve, "train": train})
    return recorded(x=noise(2, 3), n=np.int32(4))


@model
def tables() -> Calls:
    """A table from an asset, one from constants, one from the checkpoint, and one that only another signature needs."""
    Path("words.txt").write_bytes(b"a\t0.5\r\nb\t 2\r\nc d\t-1e3")
    m = tf.Module()
    m.ids = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, 0, tf.int64, -1), -1)
    m.weights = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, 0, tf.float32, 1), 0.0)
    m.fixed = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "zebra"], tf.constant([7, 8], tf.int64)), 0)
    m.spare = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["spare"], tf.constant([1], tf.int64)), 0)
    m.learnt = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    m.learnt.insert(["b"], tf.constant([42], tf.int64))
    m.file = tf.saved_model.Asset("words.txt")
    spec = [tf.TensorSpec([None], tf.string, name="words")]

    @tf.function(input_signature=spec)
    def serve(words: tf.Tensor) -> Dict[str, tf.Tensor]:
        found = {name: getattr(m, name).lookup(words) for name in ("ids", "weights", "fixed", "learnt")}
        return dict(found, text=tf.io.read_file(m.file))

    others = {"spare": lambda words: m.spare.lookup(words), "path": lambda words: m.file + words}
    tf.saved_model.save(m, "model", dict({k: tf.function(f, input_signature=spec) for k, f in others.items()}, serving_default=serve))
    os.remove("words.txt")
    return recorded(words=WORDS)


@model
def session() -> Calls:
    """Ref, resource and partitioned variables in TensorFlow 1's loops, with a dataset and an optimizer."""
    Path("words.txt").write_bytes(b"a\nb\nc d\n")
    table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1), 3)
    words = v1.placeholder(tf.string, [None], name="words")
    x = tf.identity(v1.data.make_one_shot_iterator(v1.data.Dataset.from_tensors(noise(4, 3))).get_next(), name="x")
    rows = v1.get_variable("rows", [5, 3], partitioner=v1.fixed_size_partitioner(2))
    ref, resource = v1.get_variable("ref", [3, 3]), v1.get_variable("resource", [3, 3], use_resource=True)
    local = v1.get_variable("local", initializer=tf.constant(noise(3, 3)) * 2, collections=[v1.GraphKeys.LOCAL_VARIABLES], trainable=False)
    y = x + tf.nn.embedding_lookup(rows, table.lookup(words))
    y = tf.while_loop(lambda i, _: i < 3, lambda i, t: (i + 1, tf.tanh(t @ resource) + resource.sparse_read(i)), [0, y])[1]
    y = tf.identity(tf.cond(v1.is_variable_initialized(ref), lambda: y @ ref._ref(), lambda: y) @ local, name="y")
    v1.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(x @ ref))
    with v1.Session() as s:
        s.run(v1.global_variables_initializer())
        setup = tf.group(v1.local_variables_initializer(), v1.tables_initializer())
        s.run(setup)
        builder = v1.saved_model.Builder("model")
        signature = v1.saved_model.predict_signature_def({"words": words, "x": x}, {"y": y})
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(s, ["serve"], {"serving_default": signature}, assets, main_op=setup)
        builder.save()
        fed = noise(4, 3)
        record({"words": WORDS, "x": fed}, {"y": s.run(y, {words: WORDS, x: fed})})
    os.remove("words.txt")
    return by_signature()


@model
def no_main_op() -> Calls:
    """Only tf.saved_model.load gives this a saver and initializes its table. Its warm-up request is for another signature."""
    words = v1.placeholder(tf.string, [None], name="words")
    y = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], noise(2)), 1.0).lookup(words) * tf.Variable(noise(4))
    with v1.Session() as s:
        s.run([v1.global_variables_initializer(), v1.tables_initializer()])
        record({"words": WORDS}, {"y": s.run(y, {words: WORDS})})
        builder, signature = v1.saved_model.Builder("model"), v1.saved_model.predict_signature_def({"words": words}, {"y": y})
        builder.add_meta_graph_and_variables(s, ["serve"], {SIGNATURE: signature, "other": signature})
        path = Path(os.fsdecode(builder.save()))
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    saved.meta_graphs[0].ClearField("saver_def")
    path.write_bytes(saved.SerializeToString())
    os.mkdir("model/assets.extra")
    with tf.io.TFRecordWriter("model/assets.extra/tf_serving_warmup_requests") as requests:
        requests.write(b"\x32\x0b\x0a\x09\x0a\x07\x1a\x05other")  # predict_log { request { model_spec { signature_name } } }
    return by_signature()


@model
def anonymous_table() -> Calls:
    m = tf.Module()
    m.learnt = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, -1.0, experimental_is_anonymous=True)
    m.learnt.insert(["b"], [4.0])
    serve = tf.function(lambda words: {"y": m.learnt.lookup(words)}, input_signature=[tf.TensorSpec([None], tf.string)])
    tf.saved_model.save(m, "model", serve)
    return recorded(words=WORDS)


@model
def saved_again() -> Calls:
    """Once it is loaded and saved again, a model makes its tables in functions."""
    m = tf.Module()
    m.rows = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, [-1.0, 2.0])
    m.rows.insert(["b"], noise(1, 2))
    serve = tf.function(lambda words: {"y": m.rows.lookup(words)}, input_signature=[tf.TensorSpec([4], tf.string)])
    tf.saved_model.save(m, "first", serve)
    first = tf.saved_model.load("first")
    tf.saved_model.save(first, "model", dict(first.signatures))
    return recorded(words=WORDS)


def embedded(words: Tensor) -> Tensor:
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), 0)
    rows = v1.get_variable("rows", [3, 2], partitioner=v1.fixed_size_partitioner(2))
    return tf.identity(tf.nn.embedding_lookup(rows, table.lookup(words)), name="vectors")


@model
def hub() -> Calls:
    """A Hub module of TensorFlow 1 has no saver and no init op, and a graph for training beside the one without tags."""
    words = v1.placeholder(tf.string, [None], name="words")
    y = embedded(words)
    meta = v1.train.export_meta_graph()
    meta.signature_def["default"].CopyFrom(v1.saved_model.predict_signature_def({"words": words}, {"default": y}))
    meta.signature_def["default"].ClearField("method_name")
    saved = saved_model_pb2.SavedModel(saved_model_schema_version=1, meta_graphs=[meta, meta])
    saved.meta_graphs[0].meta_info_def.tags.append("train")
    with v1.Session() as s:
        s.run([v1.global_variables_initializer(), v1.tables_initializer()])
        os.makedirs("model/variables")
        v1.train.Saver().save(s, "model/variables/variables", write_meta_graph=False, write_state=False)
        record({"words": WORDS}, {"default": s.run(y, {words: WORDS})})
    Path("model/saved_model.pb").write_bytes(saved.SerializeToString())
    Path("model/tfhub_module.pb").write_bytes(b"\x08\x03")
    return Calls("model", {"words": "words:0"}, {"default": y.name}, "default", [], in_serving=False)


@model
def training() -> Calls:
    """A .meta file whose input comes from a queue, with an optimizer and a checkpoint of format V1."""
    words, labels = v1.FIFOQueue(2, [tf.string, tf.float32], [[4], [4, 2]]).dequeue(name="batch")
    y = embedded(words)
    v1.train.MomentumOptimizer(0.1, 0.9).minimize(tf.reduce_sum(y * labels))
    with v1.Session() as s:
        s.run([v1.global_variables_initializer(), v1.tables_initializer()])
        v1.train.Saver(write_version=v1.train.SaverDef.V1).save(s, "./model.ckpt", 5000, write_state=False)
        record({"words": WORDS}, {"vectors": s.run(y, {words: WORDS})})
    return Calls("model.ckpt-5000.meta", {"words": words.name}, {"vectors": y.name}, checkpoint="model.ckpt-5000")
