"""Runs frozen graphs, in TensorFlow or else in OpenCV, and prints how far each is from its recorded outputs.

Usage: run.py REPORT.json ARRAYS.npz [REPORT.json ARRAYS.npz ...]
A report is that of migrate --freeze, which says what to feed, run and fetch. It is the graph's name with .json added.
"""

import importlib.util
import json
import sys
from pathlib import Path
from typing import Any, Dict, List

import numpy as np

TOLERANCE = 1e-3  # of the largest output


def in_tensorflow(path: str, frozen: Dict[str, Any], inputs: List[np.ndarray]) -> List[np.ndarray]:
    import tensorflow as tf

    v1 = getattr(getattr(tf, "compat", None), "v1", tf)
    graph = v1.GraphDef.FromString(Path(path).read_bytes())
    assert not graph.library.function and not any(n.op.startswith("Var") for n in graph.node), "it is not frozen"
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graph, name="")
        if frozen.get("initializer"):
            session.run(frozen["initializer"])
        return session.run([t["tensors"][0] for t in frozen["outputs"]], {t["tensors"][0]: v for t, v in zip(frozen["inputs"], inputs)})


def in_opencv(path: str, _frozen: Dict[str, Any], inputs: List[np.ndarray]) -> List[np.ndarray]:
    import cv2

    net = cv2.dnn.readNetFromTensorflow(path)
    net.setInput(np.ascontiguousarray(inputs[0].transpose(0, 3, 1, 2)))
    return [net.forward()]


def error(got: np.ndarray, want: np.ndarray) -> float:
    if want.dtype.kind != "f":
        return 0 if np.array_equal(np.asarray(got).astype("S" if want.dtype.kind == "S" else want.dtype), want) else np.inf
    return float(np.abs(got - want).max() / np.abs(want).max()) if got.shape == want.shape else np.inf


def main(pairs: List[str]) -> bool:
    run = in_opencv if importlib.util.find_spec("cv2") else in_tensorflow
    passed = True
    for report, recorded in zip(pairs[::2], pairs[1::2]):
        arrays, frozen = np.load(recorded), json.loads(Path(report).read_text())["frozen"]
        try:
            outputs = run(report[: -len(".json")], frozen, [arrays["in%d" % i] for i in range(len(frozen["inputs"]))])
            worst = float(np.max([error(got, arrays["out%d" % i]) for i, got in enumerate(outputs)]))
            verdict = "%s, relative error %.1e" % ("same" if worst <= TOLERANCE else "DIFFERS", worst)
        except Exception as e:  # Whatever the runtime raises is the verdict.
            verdict = "FAILS: " + " ".join(str(e).split())[:400]
        print("  %-20s %s" % (Path(recorded).stem, verdict), flush=True)
        passed = passed and verdict.startswith("same")
    return passed


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
