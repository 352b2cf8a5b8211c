"""The steps of prove.py that need TensorFlow: worker.py STEP RELEASE FOLDER [NAME...]

Each step prints a line of JSON for each case.
"""
import glob
import hashlib
import importlib
import inspect
import json
import os
import sys

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS=str(int(sys.argv[1].endswith("with-onednn"))))
HERE = os.path.dirname(os.path.abspath(__file__))
sys.path.append(os.path.join(HERE, "../../internal/verify/tfrun"))
import numpy as np
import runner
import tensorflow as tf
from tensorflow.python.framework import meta_graph

from case import CASES, Graph, v1

# The protobuf of TensorFlow 1.1 may lack the option.
DETERMINISTIC = {"deterministic": True} if tf.__version__ >= "2" else {}


def store(path, value):
    with open(path, "w") as f:
        json.dump(value, f)


def load(path):
    with open(path) as f:
        return json.load(f)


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
    store(path + ".json", {"feeds": {name: runner.pack(v, graph.get_tensor_by_name(name).dtype) for name, v in g.feeds.items()},
                         "setup": [op.name for op in g.setup], "outputs": [t.name for t in outputs],
                         "expected": g.expected and [runner.pack(v, t.dtype) for v, t in zip(g.expected, outputs)]})
    if case.made_by == release:
        record(case, release, path)


def run(path, io):
    model = runner.SessionModel(path)
    try:
        arrays = model.run({name: runner.unpack(v) for name, v in io["feeds"].items()}, io["outputs"], io["setup"])
        return [runner.pack(array, model.dtype(name)) for array, name in zip(arrays, io["outputs"])]
    finally:
        model.close()


def record(_case, _release, path):
    io = load(path + ".json")
    io["expected"] = io["expected"] or run(path + ".pb", io)
    store(path + ".json", io)


def difference(got, want):
    """Returns how two packed arrays differ, or None."""
    kinds = ["%s%s" % (tf.as_dtype(packed["dtype"]).name, packed["shape"]) for packed in (got, want)]
    if kinds[0] != kinds[1]:
        return "is %s, not %s" % tuple(kinds)
    a, b = runner.unpack(got).ravel(), runner.unpack(want).ravel()
    if "floats" in want:
        tolerance = 4e-3 if b.dtype == np.float16 else 1e-4
        wide = np.complex128 if b.dtype.kind == "c" else np.float64
        same = np.isclose(a.astype(wide), b.astype(wide), rtol=tolerance, atol=tolerance, equal_nan=True)
    else:
        same = np.array([x == y for x, y in zip(a.tolist(), b.tolist())], bool)
    at = np.flatnonzero(~same)
    return "has %r at %d, not %r" % (a[at[0]], at[0], b[at[0]]) if len(at) else None


def compare(_case, release, path):
    io = load(path + ".json")
    differences = map(difference, run("%s.%s.pb" % (path, release), io), io["expected"])
    wrong = ["%s %s" % pair for pair in zip(io["outputs"], differences) if pair[1]]
    if wrong:
        raise AssertionError("; ".join(wrong))


def register_cases():
    """Imports each module beside this one that holds cases."""
    for path in sorted(glob.glob(os.path.join(HERE, "*.py"))):
        with open(path, encoding="utf-8") as f:
            if any(line.startswith("from case import") for line in f) and not os.path.samefile(path, __file__):
                importlib.import_module(os.path.basename(path)[:-3])


def main(step, release, folder, *names):
    register_cases()
    for name in names or CASES:
        answer = {"name": name}
        try:
            steps = {"describe": describe, "build": build, "record": record, "compare": compare}
            steps.update({name + "-with-onednn": steps[name] for name in ("build", "compare")})
            if step != "describe":
                os.chdir(os.path.join(folder, name))  # Cases name their data files relative to it.
            answer.update(steps[step](CASES[name], release, os.path.join(folder, name, name)) or {})
        except Exception as e:  # Whatever TensorFlow raises is the verdict.
            answer["error"] = " ".join(str(e).split())[:600] or repr(e)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
