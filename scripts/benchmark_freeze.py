#!/usr/bin/env python3
"""Times the freezing of 512 MiB of variables beside TensorFlow's convert_variables_to_constants_v2, on Linux.

Usage: scripts/benchmark_freeze.py OPCOMPAT PYTHON WORK_DIR

PYTHON has TensorFlow 2. WORK_DIR gets 1.5 GB of files. Both sides start from nothing, read the SavedModel and write
the GraphDef. They take turns, and each figure is a median. The exit code is 1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List, Tuple

ROUNDS = 3

EXPORT = """
import tensorflow as tf
model = tf.Module()
model.weights = [tf.Variable(tf.random.normal([1024, 1024], stddev=1 / 32)) for _ in range(128)]

@tf.function(input_signature=[tf.TensorSpec([None, 1024], name="x")])
def serve(x):
    for w in model.weights:
        x = tf.tanh(x @ w)
    return x

tf.saved_model.save(model, "model", serve)
"""

CONVERT = """
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
model = tf.saved_model.load("model")
frozen = convert_variables_to_constants_v2(model.signatures["serving_default"])
tf.io.write_graph(frozen.graph.as_graph_def(), ".", "frozen.pb", as_text=False)
"""


def once(command: List[str]) -> Tuple[float, float, float]:
    """Returns the seconds on the clock, the seconds of CPU, and the peak memory in MiB."""
    Path("frozen.pb").unlink(missing_ok=True)
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status or Path("frozen.pb").stat().st_size < 512 << 20:
        sys.exit(f"failed: {command[0]}")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(opcompat: str, python: str, folder: str) -> bool:
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    if not Path("model/saved_model.pb").exists():
        subprocess.run([python, "-c", EXPORT], check=True)
    commands = {
        "opcompat": [opcompat, "migrate", "model", "--freeze", "--to", "tf@1.15", "-o", "frozen.pb"],
        "tensorflow": [python, "-c", CONVERT],
    }
    samples: Dict[str, List[Tuple[float, float, float]]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            samples[name].append(once(command))
    medians = {name: [statistics.median(column) for column in zip(*runs)] for name, runs in samples.items()}
    for name, (seconds, cpu, mib) in medians.items():
        print(f"{name:12} {seconds:7.2f} s, {cpu:7.2f} s of CPU, {mib:6.0f} MiB")
    ratio, mib = medians["opcompat"][0] / medians["tensorflow"][0], medians["opcompat"][2]
    print(f"time ratio {ratio:.3f}, target at most 0.1; {mib:.0f} MiB, target under 100")
    return ratio <= 0.1 and mib < 100


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(not main(*map(os.path.abspath, sys.argv[1:])))
