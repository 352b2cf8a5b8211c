"""Writes old forms of a model into a folder, each beside a SavedModel for Serving.

That is NAME-served, and NAME-changed is the same with one other weight. The model has an asset
and a table, whose last word no generated input has.
"""
import os
import sys
from typing import Any, Tuple

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow.python.ops import lookup_ops

v1 = getattr(getattr(tf, "compat", None), "v1", tf)
folder = sys.argv[1]
words = os.path.join(folder, "words.txt")


def build(change: float, frozen: bool) -> Tuple[Any, Any]:
    values = np.arange(62, dtype=np.float32).reshape(31, 2)
    values[29] += change
    w = tf.constant(values, name="w") if frozen else tf.Variable(values, name="w")
    x = v1.placeholder(tf.string, [None], name="x")
    table = lookup_ops.index_table_from_file(words, num_oov_buckets=1)
    return x, tf.tanh(tf.gather(w, table.lookup(x)) / 30, name="y")


def save_model(session: Any, path: str, key: str, x: Any, y: Any, **options: Any) -> None:
    signature = v1.saved_model.signature_def_utils.predict_signature_def({"word": x}, {"score": y})
    builder = v1.saved_model.builder.SavedModelBuilder(path)
    builder.add_meta_graph_and_variables(session, ["serve"], {key: signature},
                                         assets_collection=v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS), **options)
    builder.save()


def make_hub_module(path: str) -> None:
    """A module has no tags, no saver and no main op, and nothing says where its assets were."""
    with open(os.path.join(path, "saved_model.pb"), "rb") as f:
        model = saved_model_pb2.SavedModel.FromString(f.read())
    meta = model.meta_graphs[0]
    meta.ClearField("saver_def")
    del meta.meta_info_def.tags[:]
    kept = [node for node in meta.graph_def.node if not node.name.startswith("save")]
    del meta.graph_def.node[:]
    for node in kept:
        if node.op == "Const" and node.attr["value"].tensor.string_val == [words.encode()]:
            node.attr["value"].tensor.string_val[0] = b"SAVEDMODEL-ASSET"
        meta.graph_def.node.add().CopyFrom(node)
    with open(os.path.join(path, "saved_model.pb"), "wb") as f:
        f.write(model.SerializeToString())


with open(words, "w") as vocabulary:
    vocabulary.writelines("word{}\n".format(i) for i in range(30))
for name in "frozen", "checkpoint":
    for suffix, change in ("-served", 0.0), ("-changed", 1.0):
        with tf.Graph().as_default() as graph, v1.Session() as session:
            x, y = build(change, frozen=name == "frozen")
            session.run(v1.global_variables_initializer())
            if name == "frozen" and not change:
                v1.train.write_graph(graph, folder, "frozen.pb", as_text=False)
            elif not change:
                v1.train.Saver().save(session, os.path.join(folder, "v2"))
                v1.train.Saver(write_version=v1.train.SaverDef.V1).save(session, os.path.join(folder, "v1"))
                v1.train.Saver(write_version=v1.train.SaverDef.V1, sharded=True).save(session, os.path.join(folder, "shards"))
                save_model(session, os.path.join(folder, "hub"), "default", x, y)
                make_hub_module(os.path.join(folder, "hub"))
                save_model(session, os.path.join(folder, "checkpoint-without-tables"), "serving_default", x, y)
            save_model(session, os.path.join(folder, name + suffix), "serving_default", x, y, main_op=v1.tables_initializer())
