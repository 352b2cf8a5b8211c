#!/usr/bin/env python3
"""Looks for ops that give other values when XLA compiles them.

Usage, with the Python of a release:

    python scripts/compare_compiled.py SUITE.jsonl.gz... [--each 3]

Each line of a suite has a graph, its feeds and its fetches. The graph runs with
TensorFlow's own kernels and compiled, and a row is printed where the two differ:
in "values", only in "non-finite" ones, or in that the plain run "fails".
internal/graphdef/xla/plain.go holds what this has found.
"""

import argparse
import base64
import collections
import gzip
import json
import os
import signal
from typing import Any, Dict, Iterator, List, Optional, Tuple

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402

Case = Dict[str, Any]


def graph_of(case: Case) -> Any:
    return tf.compat.v1.GraphDef.FromString(base64.b64decode(case["graph"]))


def ops_of(graph: Any) -> Tuple[str, ...]:
    return tuple(sorted({node.op for node in graph.node} - {"Const", "Identity", "Placeholder"}))


def compare(case: Case) -> Optional[str]:
    graph = graph_of(case)
    inputs = {name: np.frombuffer(base64.b64decode(v["data"]), v["dtype"]).reshape(v["shape"]) for name, v in case["feeds"].items()}
    # TensorFlow would fold constants with its own kernels, before XLA sees them.
    for node in graph.node:
        if node.op == "Const" and tf.as_dtype(node.attr["dtype"].type).is_floating and node.attr["value"].tensor.tensor_shape.dim:
            inputs[node.name + ":0"] = tf.make_ndarray(node.attr["value"].tensor)

    def run(jit: bool) -> List[Any]:
        def imported(*values: Any) -> Any:
            return tf.graph_util.import_graph_def(graph, dict(zip(inputs, values)), case["fetches"])

        return [t.numpy() for t in tf.function(imported, autograph=False, jit_compile=jit)(*map(tf.constant, inputs.values()))]

    compiled = run(True)
    try:
        plain = run(False)
    except tf.errors.OpError:
        return "fails"
    for a, b in zip(compiled, plain):
        if a.shape != b.shape:
            return "values"
        tolerance = 0 if a.dtype.kind in "biu" else 3e-2 if a.dtype.itemsize < 4 else 1e-3
        a, b = a.astype(np.complex128), b.astype(np.complex128)
        if not np.allclose(a, b, tolerance, tolerance * np.abs(b[np.isfinite(b)]).max(initial=1), equal_nan=True):
            return "values" if all(np.isfinite(np.asarray(x, np.complex128)).all() for x in inputs.values()) else "non-finite"
    return None


def sample(suites: List[str], each: int) -> Iterator[Case]:
    """Gives a few graphs, spread over each suite, for each set of up to three ops."""
    for suite in suites:
        by_ops = collections.defaultdict(list)
        with gzip.open(suite, "rt") as lines:
            for case in map(json.loads, lines):
                by_ops[ops_of(graph_of(case))].append(case)
        for ops, cases in by_ops.items():
            if len(ops) <= 3:
                yield from cases[:: -(-len(cases) // each)]


def work(cases: List[Case], progress: int) -> None:
    for case in cases:
        signal.alarm(60)
        try:
            verdict, outcome = compare(case), b"+"
        except (tf.errors.OpError, TypeError, ValueError):  # XLA does not compile it.
            verdict, outcome = None, b"-"
        if verdict:
            print(verdict, " ".join(ops_of(graph_of(case))), case["name"], sep="\t", flush=True)
        os.write(progress, outcome)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--each", type=int, default=3)
    args = parser.parse_args()
    tf.get_logger().setLevel("ERROR")
    cases, outcomes = list(sample(args.suites, args.each)), b""
    while len(outcomes) < len(cases):  # A crash costs one case.
        batch, (reader, writer) = cases[len(outcomes) :][:300], os.pipe()
        if not os.fork():
            work(batch, writer)
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            outcomes += (pipe.read() + b"-")[: len(batch)]
        os.wait()
    print("%d graphs were compared, of %d" % (outcomes.count(b"+"), len(cases)))


if __name__ == "__main__":
    main()
