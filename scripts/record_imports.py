#!/usr/bin/env python3
"""Records what real TensorFlow releases make of graph/testdata/imports.txtar.

Usage: scripts/record_imports.py PYTHON... > graph/testdata/imports.tsv

Each PYTHON is an interpreter with one release installed, the newest last. A row
holds the case, the release and "refused" (it does not import), "fails" (it
imports, and its node "out" does not run) or "runs". TensorFlow's own messages
go to stderr. `go test ./graph` holds the validator to the rows.
"""
import os
import re
import subprocess
import sys
import tempfile

CASES = os.path.join(os.path.dirname(__file__), "..", "graph", "testdata", "imports.txtar")


def tensorflow():
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    import warnings

    warnings.simplefilter("ignore")
    import tensorflow as tf

    return getattr(getattr(tf, "compat", None), "v1", tf)


def encode(folder):
    """An old release cannot parse the name of a new dtype, so all get binary."""
    tf = tensorflow()
    from google.protobuf import text_format

    with open(CASES) as f:
        parts = re.split(r"^-- (.+) --\n", f.read(), flags=re.M)[1:]
    for name, text in zip(parts[::2], parts[1::2]):
        with open(os.path.join(folder, name), "wb") as f:
            f.write(text_format.Merge(text, tf.GraphDef()).SerializeToString())


def attempt(tf, path, report):
    with open(path, "rb") as f:
        graph = tf.GraphDef.FromString(f.read())
    with tf.Graph().as_default():
        report("refused")
        tf.import_graph_def(graph, name="")
        report("fails")
        with tf.Session() as session:
            session.run("out:0")
        report("runs")


def judge(folder):
    tf = tensorflow()
    for name in sorted(os.listdir(folder)):
        # Some faults abort the process, so each case gets its own.
        read, write = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                attempt(tf, os.path.join(folder, name), lambda stage: os.write(write, (stage + "\n").encode()))
            except Exception as e:
                os.write(2, "{}\t{}\t{}\n".format(name, tf.__version__, " ".join(str(e).split())[:300]).encode())
            os._exit(0)
        os.close(write)
        with os.fdopen(read) as stages:
            print("\t".join([name, tf.__version__, stages.read().split()[-1]]), flush=True)
        os.waitpid(child, 0)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    steps = {"--encode": encode, "--judge": judge}
    if sys.argv[1] in steps:
        steps[sys.argv[1]](sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.check_call([sys.argv[-1], __file__, "--encode", folder])
            for python in sys.argv[1:]:
                subprocess.check_call([python, __file__, "--judge", folder])
