"""Measures what guards cost a SavedModel, in the TensorFlow that this Python has.

Usage: PYTHON scripts/benchmark_guards.py OPCOMPAT SAVED_MODEL...

Each model is migrated to that release twice: as it is by default, and with every behaviour accepted, which leaves all
guards out. The two take turns on one input and one thread, and the figure is the median ratio of their CPU times.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Callable, Dict, List

import numpy as np
import tensorflow as tf

ROUNDS = 30
v1 = tf.compat.v1


def migrate(opcompat: str, model: str, output: str, accepted: List[str]) -> Dict[str, int]:
    """Returns how many nodes each rule changed."""
    flags = ["--to", "tf@" + tf.__version__, "--device", "cpu", "--format", "json"] + ["--accept=" + name for name in accepted]
    return json.loads(subprocess.check_output([opcompat, "migrate", model, "-o", output] + flags))["rewrites"]


def timer(model: str) -> Callable[[], float]:
    config = v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
    session = v1.Session(graph=tf.Graph(), config=config)
    with session.graph.as_default():
        signature = v1.saved_model.loader.load(session, ["serve"], model).signature_def["serving_default"]
    feeds = {
        given.name: np.ones([max(axis.size, 1) for axis in given.tensor_shape.dim], tf.as_dtype(given.dtype).as_numpy_dtype)
        for given in signature.inputs.values()
    }

    def run() -> float:
        start = time.process_time()
        session.run([output.name for output in signature.outputs.values()], feeds)
        return time.process_time() - start

    run()  # The first run optimizes the graph.
    return run


def main(opcompat: str, *models: str) -> None:
    explained = json.loads(subprocess.check_output([opcompat, "explain", "--format", "json"]))["rules"]
    behaviours = [rule["id"] for rule in explained if "behaviour" in rule]
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            guarded, bare = os.path.join(folder, "guarded"), os.path.join(folder, "bare")
            with_guards, without = migrate(opcompat, model, guarded, []), migrate(opcompat, model, bare, behaviours)
            timers = timer(guarded), timer(bare)
        times = [[run() for run in timers] for _ in range(ROUNDS)]
        guards = ", ".join(f"{count} {rule}" for rule, count in with_guards.items() if rule not in without)
        ratio, seconds = statistics.median(a / b for a, b in times), statistics.median(b for _, b in times)
        print(f"{os.path.basename(model)} on {tf.__version__}: {ratio:.3f} times {seconds * 1000:.0f} ms, with {guards or 'no guard'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
