"""The steps of prove.py that need TensorFlow: worker.py STEP RELEASE FOLDER [NAME...]

Each step prints a line of JSON for each case.
"""
import glob
import hashlib
import importlib
import inspect
import json
import os
import pickle
import sys

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import numpy as np
import tensorflow as tf
from tensorflow.python.framework import meta_graph

from case import CASES, Graph, v1

# The protobuf of TensorFlow 1.1 may lack the option.
DETERMINISTIC = {"deterministic": True} if tf.__version__ >= "2" else {}


def store(path, value):
    with open(path, "wb") as f:
        pickle.dump(value, f, protocol=2)


def load(path):
    with open(path, "rb") as f:
        return pickle.load(f)


def portable(array):
    """NumPy's own pickles do not pass from a new version to an old one."""
    array = np.asarray(array, object if isinstance(array, bytes) else None)
    return array.dtype.name, array.shape, array.ravel().tolist()


def restored(parts):
    dtype, shape, values = parts
    return np.array(values, tf.as_dtype(dtype).as_numpy_dtype if dtype == "bfloat16" else dtype).reshape(shape)


def describe(case, _release, _path):
    answer = {key: value for key, value in case._asdict().items() if key not in ("build", "producer")}
    return dict(answer, digest=hashlib.sha256(inspect.getsource(case.build).encode()).hexdigest())


def build(case, release, path):
    with tf.Graph().as_default() as graph:
        if case.producer and tf.__version__.startswith("1.1."):  # It checks deprecation as nodes are added.
            graph.graph_def_versions.producer = case.producer
        g = Graph(os.path.dirname(path))
        outputs = case.build(g)
        definition = graph.as_graph_def()
    if g.strip_defaults:
        meta = v1.MetaGraphDef(graph_def=definition)
        meta_graph.strip_graph_default_valued_attrs(meta)
        definition = meta.graph_def
    if case.producer is not None:
        definition.versions.producer = case.producer
    with open(path + ".pb", "wb") as f:
        f.write(definition.SerializeToString(**DETERMINISTIC))
    store(path + ".io", {"feeds": {name: portable(v) for name, v in g.feeds.items()},
                         "setup": [op.name for op in g.setup], "outputs": [t.name for t in outputs],
                         "expected": g.expected and [portable(v) for v in g.expected]})
    if case.made_by == release:
        record(case, release, path)


def run(model, io):
    definition = v1.GraphDef()
    with open(model, "rb") as f:
        definition.ParseFromString(f.read())
    feeds = {name: restored(v) for name, v in io["feeds"].items()}
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(definition, name="")
        for name in io["setup"]:
            session.run(name, feeds)
        return [portable(v) for v in session.run(io["outputs"], feeds)]


def record(_case, _release, path):
    io = load(path + ".io")
    io["expected"] = io["expected"] or run(path + ".pb", io)
    store(path + ".io", io)


def compare(_case, release, path):
    io = load(path + ".io")
    wrong = []
    for name, got, want in zip(io["outputs"], run("%s.%s.pb" % (path, release), io), io["expected"]):
        if got[:2] != want[:2]:
            wrong.append("%s is %s, not %s" % (name, got[:2], want[:2]))
        elif got[0].startswith(("float", "complex")):
            tolerance = 4e-3 if got[0] == "float16" else 1e-4
            if not np.allclose(got[2], want[2], rtol=tolerance, atol=tolerance, equal_nan=True):
                wrong.append("%s has other values" % name)
        elif got[2] != want[2]:
            wrong.append("%s has other values" % name)
    if wrong:
        raise AssertionError("; ".join(wrong))


def register_cases():
    """Imports each module beside this one that holds cases."""
    for path in sorted(glob.glob(os.path.join(os.path.dirname(os.path.abspath(__file__)), "*.py"))):
        with open(path, encoding="utf-8") as f:
            if any(line.startswith("from case import") for line in f) and not os.path.samefile(path, __file__):
                importlib.import_module(os.path.basename(path)[:-3])


def main(step, release, folder, *names):
    register_cases()
    for name in names or CASES:
        answer = {"name": name}
        try:
            steps = {"describe": describe, "build": build, "record": record, "compare": compare}
            if step != "describe":
                os.chdir(os.path.join(folder, name))  # Cases name their data files relative to it.
            answer.update(steps[step](CASES[name], release, os.path.join(folder, name, name)) or {})
        except Exception as e:  # Whatever TensorFlow raises is the verdict.
            answer["error"] = " ".join(str(e).split())[:400] or repr(e)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
