"""Exports small models that are awkward to freeze or prune, each with inputs and their outputs.

Usage, once in TensorFlow 2 and once in 1.15: export_small.py FOLDER
The models in internal/rewrite/freeze/testdata come from here.
"""

import os
import sys
from pathlib import Path
from typing import Any, Dict, List

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
RANDOM = np.random.RandomState(0)
WORDS = np.array([b"b", b"zebra", b"c d", b"a"])


def noise(*dims: int) -> np.ndarray:
    return RANDOM.standard_normal(dims).astype(np.float32)


def record(name: str, inputs: List[Any], outputs: List[Any]) -> None:
    arrays = {side + str(i): np.asarray(v) for side, values in (("in", inputs), ("out", outputs)) for i, v in enumerate(values)}
    unpickled: Dict[str, Any] = {key: v.astype("S") if v.dtype == object else v for key, v in arrays.items()}
    np.savez(name + ".npz", **unpickled)


def save(name: str, module: tf.Module, signatures: Dict[str, Any], inputs: Dict[str, Any]) -> None:
    tf.saved_model.save(module, name, signatures)
    loaded = tf.saved_model.load(name)
    outputs = loaded.signatures["serving_default"](**{key: tf.constant(v) for key, v in inputs.items()})
    record(name, [inputs[key] for key in sorted(inputs)], [outputs[key] for key in sorted(outputs)])


def control() -> None:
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
    save("control", m, {"serving_default": serve, "train": train}, {"x": noise(2, 3), "n": np.int32(4)})


def tables() -> None:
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
    save("tables", m, dict({k: tf.function(f, input_signature=spec) for k, f in others.items()}, serving_default=serve), {"words": WORDS})
    os.remove("words.txt")


def session() -> None:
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
        builder = v1.saved_model.Builder("session")
        signature = v1.saved_model.predict_signature_def({"words": words, "x": x}, {"y": y})
        assets = v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(s, ["serve"], {"serving_default": signature}, assets, main_op=setup)
        builder.save()
        fed = noise(4, 3)
        record("session", [WORDS, fed], [s.run(y, {words: WORDS, x: fed})])
    os.remove("words.txt")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for export in [control, tables] if tf.executing_eagerly() else [session]:
        export()
