#!/usr/bin/env python3
"""Prints what a real TensorFlow says of graphs with one fault each, as JSON lines.

Run it under each release, on Python 3.6 or later, to make the messages that diagnose is tested on:

    for python in PYTHON...; do $python scripts/record_errors.py; done > internal/job/diagnose/testdata/messages.jsonl
"""
import functools
import json
import os
import re
import shutil
import socket
import tempfile
from typing import Any, Callable, Dict, Iterator, List, Tuple

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import tensorflow as tf  # noqa: E402
from google.protobuf import text_format  # noqa: E402
from tensorflow.core.protobuf import saved_model_pb2  # noqa: E402
from tensorflow.python.ops import lookup_ops  # noqa: E402

v1 = getattr(getattr(tf, "compat", None), "v1", tf)

VERSION = tuple(int(part) for part in tf.__version__.split(".")[:2])
# Before 1.8 Python imports a graph by itself. It lets other faults through, or crashes on them.
CHECKED_IN_PYTHON = ["unknown-op", "unknown-attr", "ref-expected", "edge-type-mismatch", "dangling-input", "dangling-colocation",
                     "duplicate-node-name", "deprecated-op"]


def node(name: str, op: str, *inputs: str, **attrs: str) -> str:
    device = attrs.pop("device", "")
    fields = ["input: '%s'" % i for i in inputs] + ["attr { key: '%s' value { %s } }" % pair for pair in sorted(attrs.items())]
    return "node { name: '%s' op: '%s' device: '%s' %s }" % (name, op, device, " ".join(fields))


def const(name: str, dtype: str = "FLOAT", *dims: int) -> str:
    shape = " ".join("dim { size: %d }" % d for d in dims)
    return node(name, "Const", dtype="type: DT_" + dtype, value="tensor { dtype: DT_%s tensor_shape { %s } }" % (dtype, shape))


X, FLOAT, ONES = const("x", "FLOAT", 1, 2, 2, 1), "type: DT_FLOAT", "list { i: [1, 1, 1, 1] }"
RECENT = "versions { producer: 24 }"

# Each is the rule, op and attr that diagnose must find, and the graph.
GRAPHS = [
    ("unknown-op", "Frobnicate", "", X + node("y", "Frobnicate", "x")),
    ("unknown-attr", "Relu", "slope", X + node("y", "Relu", "x", T=FLOAT, slope="f: 1")),
    ("missing-attr", "Conv2D", "padding", X + node("y", "Conv2D", "x", "x", T=FLOAT, strides=ONES)),
    ("value-not-allowed", "Conv2D", "padding", X + node("y", "Conv2D", "x", "x", T=FLOAT, strides=ONES, padding="s: 'WRAP'")),
    ("value-not-allowed", "Sqrt", "T", const("x", "INT32") + node("y", "Sqrt", "x", T="type: DT_INT32")),
    ("wrong-attr-type", "MatMul", "transpose_a", const("x", "FLOAT", 1, 1) + node("y", "MatMul", "x", "x", T=FLOAT, transpose_a="i: 1")),
    ("below-minimum", "AddN", "N", node("y", "AddN", T=FLOAT, N="i: 0")),
    ("no-kernel", "L2Loss", "T", const("x", "BFLOAT16") + node("y", "L2Loss", "x", T="type: DT_BFLOAT16")),
    ("no-kernel", "Mod", "T", const("x", "HALF") + node("y", "Mod", "x", "x", T="type: DT_HALF")),
    ("no-kernel", "NcclReduce", "", X + node("y", "NcclReduce", "x", T=FLOAT, reduction="s: 'sum'", num_devices="i: 1")),
    ("device-placement", "", "", X + node("y", "Relu", "x", T=FLOAT, device="/gpu:3")),
    ("kernel-behaviour", "MaxPool", "data_format",
     X + node("y", "MaxPool", "x", T=FLOAT, ksize=ONES, strides=ONES, padding="s: 'SAME'", data_format="s: 'NCHW'")),
    ("kernel-behaviour", "Conv2D", "data_format", X + const("w", "FLOAT", 1, 1, 2, 1)
     + node("y", "Conv2D", "x", "w", T=FLOAT, strides=ONES, padding="s: 'SAME'", data_format="s: 'NCHW'")),
    ("kernel-behaviour", "AvgPool", "data_format",
     X + node("y", "AvgPool", "x", T=FLOAT, ksize=ONES, strides=ONES, padding="s: 'SAME'", data_format="s: 'NCHW'")),
    ("deprecated-op", "TopK", "", X + node("y", "TopK", "x", T=FLOAT, k="i: 1") + RECENT),
    ("ref-expected", "", "", X + node("y", "AssignSub", "x", "x", T=FLOAT)),
    ("ref-expected", "", "", X + const("i", "INT32") + node("y", "ResourceGather", "x", "i", dtype=FLOAT, Tindices="type: DT_INT32")),
    ("edge-type-mismatch", "", "", X + node("y", "Relu", "x", T="type: DT_DOUBLE")),
    ("stale-output-shapes", "", "", X + node("y", "Relu", "x", T=FLOAT, _output_shapes="list { shape { dim { size: 7 } } }")),
    ("short-output-shapes", "", "", X + node("y", "Unique", "x2", T=FLOAT, _output_shapes="list { shape { unknown_rank: true } }")
     + const("x2", "FLOAT", 2)),
    ("wrong-input-count", "Const", "", X + const("y").replace("device:", "input: 'x' device:")),
    ("dangling-input", "", "", node("y", "Relu", "x", T=FLOAT)),
    ("unknown-output", "", "", X + node("y", "Relu", "x:2", T=FLOAT)),
    ("dangling-colocation", "", "", X + node("y", "Relu", "x", T=FLOAT, _class="list { s: 'loc:@gone' }")),
    ("duplicate-node-name", "", "", const("y") + const("y")),
    ("graph-version", "", "", const("y") + "versions { producer: 9000 min_consumer: 8000 }"),
    ("python-op", "", "", node("y", "PyFunc", token="s: 'pyfunc_0'", Tin="list {}", Tout="list { type: DT_FLOAT }")),
    ("uninitialized", "", "", node("x", "VariableV2", dtype=FLOAT, shape="shape {}") + node("y", "Relu", "x", T=FLOAT)),
    ("uninitialized", "", "", node("x", "VarHandleOp", dtype=FLOAT, shape="shape {}") + node("y", "ReadVariableOp", "x", dtype=FLOAT)),
]


def run(graph: Any) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph, name="")
        session.run("y:0")


def load(tags: str, text: str = "") -> None:
    """Loads a SavedModel that is tagged train, or an empty folder."""
    folder = tempfile.mkdtemp()
    try:
        if text:
            model = text_format.Merge("meta_graphs { meta_info_def { tags: 'train' } %s }" % text, saved_model_pb2.SavedModel())
            with open(os.path.join(folder, "saved_model.pb"), "wb") as f:
                f.write(model.SerializeToString())
        with tf.Graph().as_default(), v1.Session() as session:
            v1.saved_model.loader.load(session, [tags], folder)
    finally:
        shutil.rmtree(folder)


def restore(damage: Callable[[str], None], name: str = "w", dtype: Any = tf.float32, size: int = 2, version: int = 2) -> None:
    """Saves a variable w of two floats, damages the checkpoint, and restores another variable from it."""
    with tempfile.TemporaryDirectory() as folder:
        prefix = os.path.join(folder, "model")
        with tf.Graph().as_default(), v1.Session() as session:
            session.run(tf.Variable([1.0, 2.0], name="w").initializer)
            v1.train.Saver(write_version=version).save(session, prefix)
        damage(prefix)
        with tf.Graph().as_default(), v1.Session() as session:
            v1.get_variable(name, [size], dtype, use_resource=False)
            v1.train.Saver(write_version=version).restore(session, prefix)


def overwrite(suffix: str, content: bytes) -> Callable[[str], None]:
    def damage(prefix: str) -> None:
        with open(prefix + suffix, "wb") as f:
            f.write(content)
    return damage


def look_up(path: str, initialize: bool) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        table = lookup_ops.index_table_from_file(path)
        session.run(v1.tables_initializer() if initialize else table.lookup(tf.constant(["a"])))


def state_cases() -> Iterator[Tuple[str, Callable[[], Any]]]:
    data = ".data-00000-of-00001"
    yield "uninitialized-table", lambda: look_up("/srv/words.txt", False)
    yield "outside-file", lambda: look_up("/srv/words.txt", True)
    yield "missing-asset", lambda: look_up("/srv/model/assets/words.txt", True)
    for damage in (overwrite(data, b"\0"), overwrite(data, bytes(8)), overwrite(".index", b"text" * 20),
                   overwrite(".index", b""), lambda prefix: os.remove(prefix + data), lambda prefix: os.remove(prefix + ".index")):
        yield "broken-checkpoint", functools.partial(restore, damage)
    changes: List[Dict[str, Any]] = [{"name": "other"}, {"name": "other", "version": 1}, {"dtype": tf.int32}, {"size": 3}]
    for change in changes:
        yield "broken-checkpoint", functools.partial(restore, lambda _: None, **change)


def future_dtype() -> None:
    graph = text_format.Merge(node("y", "Placeholder", dtype=FLOAT), v1.GraphDef())
    graph.node[0].attr["dtype"].ParseFromString(b"\x30\x5a")
    run(graph)


def cases() -> Iterator[Tuple[str, str, str, Callable[[], Any]]]:
    for rule, op, attr, text in GRAPHS:
        yield rule, op, attr, lambda text=text: run(text_format.Merge(text, v1.GraphDef()))  # type: ignore[misc]
    yield "unknown-op", "Frobnicate", "", lambda: load("train", "graph_def { %s }" % GRAPHS[0][3])
    if VERSION >= (2, 0):
        yield "no-kernel", "Mod", "T", lambda: tf.raw_ops.Mod(x=tf.ones([], tf.half), y=tf.ones([], tf.half))
    yield "unknown-dtype", "Placeholder", "dtype", future_dtype
    yield "missing-tags", "", "", lambda: load("serve", "graph_def { %s }" % X)
    yield "not-a-saved-model", "", "", lambda: load("serve")
    yield "unknown-text-field", "", "", lambda: text_format.Merge("node { name: 'y' experimental_thing {} }", v1.GraphDef())
    for rule, fail in state_cases():
        yield rule, "", "", fail
    yield "not-a-graph", "", "", lambda: v1.GraphDef.FromString(b"version https://git-lfs.github.com/spec/v1\n")


def main() -> None:
    for rule, op, attr, fail in cases():
        if VERSION < (1, 8) and rule not in CHECKED_IN_PYTHON or VERSION < (1, 13) and op == "NcclReduce":
            continue
        try:
            fail()
        except Exception as e:  # Whatever TensorFlow raises is the message.
            text = "%s: %s" % (type(e).__name__, e)
            # Nothing of this machine belongs in the record.
            text = re.sub(r'(?<=[" \n])/[^ "\n]*/(site-packages/|scripts/|lib/|tmp\w+)', "", text).replace(socket.gethostname(), "host")
            print(json.dumps({"release": tf.__version__, "rule": rule, "op": op, "attr": attr, "text": text}), flush=True)


if __name__ == "__main__":
    main()
