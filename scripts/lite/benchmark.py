#!/usr/bin/env python3
"""Measures what migrating a TensorFlow Lite model costs: the size and run time of the result, and the time and memory of migrate.

Usage: scripts/lite/benchmark.py OPCOMPAT TF_DIR WORK

WORK keeps the models. It needs GNU time and dd.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from pathlib import Path

import interpreters

CONVERTER, OLD, BOTH = "2.22.0", "tflite-runtime-2.7.0", "ai-edge-litert-1.4.0"
ROUNDS = 9

# The two files take turns, so that they meet the same load. It prints the medians of wall and CPU time.
TIME_MODELS = """
import sys, time, numpy as np
from ai_edge_litert.interpreter import Interpreter
models = [Interpreter(path, num_threads=1) for path in sys.argv[1:]]
times = [[] for _ in models]
for m in models:
    m.allocate_tensors()
    spec = m.get_input_details()[0]
    m.set_tensor(spec["index"], np.random.default_rng(0).uniform(-1, 1, spec["shape"]).astype(np.float32))
for _ in range(60):
    for m, taken in zip(models, times):
        start = time.perf_counter(), time.process_time()
        m.invoke()
        taken.append((time.perf_counter() - start[0], time.process_time() - start[1]))
print(*(" %.2f ms (%.2f CPU) |" % tuple(1e3 * np.median(taken, 0)) for taken in times))
"""

MAKE_LARGE = """
import sys, numpy as np
from single import Operator, Tensor, job, options
random, x, layers = np.random.default_rng(0), Tensor(np.zeros((1, 1024), np.float32)), []
for _ in range(128):
    weights = Tensor(random.integers(-127, 128, (1024, 1024), np.int8), True, random.uniform(1e-4, 5e-4, 1024))
    inputs, x = [x, weights, Tensor(np.ones(1024, np.float32), True)], Tensor(x.value)
    layers.append(Operator("FULLY_CONNECTED", inputs, [x], options("FullyConnected", asymmetricQuantizeInputs=True)))
open(sys.argv[1], "wb").write(job(*layers).model)
"""

PEER = """
import sys, time
from tensorflow.lite.tools import flatbuffer_utils
start = time.perf_counter(), time.process_time()
flatbuffer_utils.write_model(flatbuffer_utils.read_model(sys.argv[1]), sys.argv[2])
print("%.2f s (%.2f CPU)" % (time.perf_counter() - start[0], time.process_time() - start[1]))
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True, cwd=Path(__file__).parent).stdout.strip()


def measured(*command: str | Path) -> tuple[float, float, float, str]:
    """Returns seconds, CPU seconds, MiB and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], capture_output=True, text=True, check=True)
    user, system, kib = map(float, done.stderr.splitlines()[-1].split())
    return time.perf_counter() - start, user + system, kib / 1024, done.stdout.strip()


def models(opcompat: Path, tf_dir: Path, work: Path) -> None:
    if not (work / "transformer-int8.tflite").exists():
        output(interpreters.python(tf_dir, CONVERTER), "convert.py", work)
    print("| Model | Size | Migrated | Run time | Migrated |")
    for name in "mobilenet-dynamic", "mobilenet-int8", "transformer-dynamic", "transformer-int8":
        before, after = work / f"{name}.tflite", work / f"{name}-migrated.tflite"
        output(opcompat, "migrate", before, "--to", interpreters.target(OLD), "-o", after, "--force")
        times = output(interpreters.python(tf_dir, BOTH), "-c", TIME_MODELS, before, after)
        print(f"| {name} | {before.stat().st_size:,} | {after.stat().st_size:,} | {times}")
        for wheel in BOTH, OLD:
            pythons = ["--old-python", str(interpreters.python(tf_dir, BOTH)), "--new-python", str(interpreters.python(tf_dir, wheel))]
            verified = subprocess.run([opcompat, "verify", before, after, *pythons], capture_output=True, text=True, check=False)
            print(f"  in {wheel}:", *verified.stdout.splitlines()[2:3], verified.stderr.strip())


def large(opcompat: Path, tf_dir: Path, work: Path) -> None:
    model, copy = work / "large.tflite", work / "large-copy.tflite"
    if not model.exists():
        output(interpreters.python(tf_dir, interpreters.NEWEST), "-c", MAKE_LARGE, model)
    commands: dict[str, list[str | Path]] = {
        "dd conv=fsync": ["dd", f"if={model}", f"of={copy}", "bs=1M", "conv=fsync", "status=none"],
        "opcompat migrate": [opcompat, "migrate", model, "--to", interpreters.target(OLD), "-o", copy],
    }
    runs: dict[str, list[tuple[float, float, float, str]]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            copy.unlink(missing_ok=True)
            runs[name].append(measured(*command))
    runs["flatbuffer_utils"] = [measured(interpreters.python(tf_dir, CONVERTER), "-c", PEER, model, copy)]
    print(f"{model.stat().st_size / 2**20:.0f} MiB. flatbuffer_utils, without its import: {runs['flatbuffer_utils'][0][3]}")
    for name, found in runs.items():
        seconds, cpu, mib = (statistics.median(column) for column in list(zip(*found))[:3])
        print(f"| {name} | {seconds:.3f} s | {cpu:.2f} s CPU | {mib:.0f} MiB |")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    for part in models, large:
        part(*(Path(path).resolve() for path in sys.argv[1:]))
