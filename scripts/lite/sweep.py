"""Finds out what TensorFlow Lite interpreters really run. scripts/lite/add_runtime.py starts it.

Usage: PYTHON sweep.py WORK [--suite FILE]... NAME=PYTHON...

PYTHON has the newest ai-edge-litert, whose answers count as right. Each NAME, such as lite@2.9, gets a column in the
tables of internal/lite/runtimes. Where a NAME comes twice, the worse result counts. WORK keeps what has been run.
"""

from __future__ import annotations

import argparse
import hashlib
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import numpy as np
import tables
from ai_edge_litert import schema_py_generated as schema
from single import CUSTOM, OP_NAMES, Operator, Tensor, job, operator_code, serialize
from worker import Job, Outcome

HERE = Path(__file__).resolve().parent
# Even the newest kernels take these for another dtype, or divide by a scale of 0. What comes out is luck, and no answer.
UNDEFINED = re.compile(r"MATRIX_(SET_)?DIAG\.\d+\.(bool|float16|float64|complex64)|MEAN\.\d+\.(u?int8|int16)")
OWN_CUSTOM_OPS = ["AudioSpectrogram", "Mfcc", "NumericVerify", "TFLite_Detection_PostProcess"]


def run(python: str, jobs: list[Job]) -> list[list[Outcome]]:
    with tempfile.TemporaryDirectory() as folder:
        given, results = Path(folder, "cases"), Path(folder, "results")
        given.write_bytes(pickle.dumps([tuple(j) for j in jobs], 4))
        subprocess.run([python, HERE / "worker.py", given, results], check=True, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        return pickle.loads(results.read_bytes())


def run_cached(work: Path, python: str, jobs: list[Job]) -> list[list[Outcome]]:
    path = work / (re.sub(r"\W+", "-", python) + ".pickle")
    known = pickle.loads(path.read_bytes()) if path.exists() else {}
    keys = [hashlib.sha1(b"".join([j.model, *(v[2] for _, v in j.inputs), repr(j.slack).encode()])).digest() for j in jobs]
    missing = {key: j for key, j in zip(keys, jobs) if key not in known}
    if missing:
        known.update(zip(missing, run(python, list(missing.values()))))
        path.write_bytes(pickle.dumps(known))
    return [known[key] for key in keys]


def answers(work: Path, jobs: list[Job]) -> list[Outcome]:
    return [default if isinstance(builtin, str) else builtin for default, builtin in run_cached(work, sys.executable, jobs)]


def make_cases(work: Path, suites: list[Path]) -> list[cases.Case]:
    stamp = hashlib.sha1(b"".join(p.read_bytes() for p in [HERE / "cases.py", HERE / "specs.py", HERE / "single.py", *suites])).hexdigest()
    path = work / f"cases-{stamp}.pickle"
    if path.exists():
        return pickle.loads(path.read_bytes())
    made = [*cases.generated(lambda jobs: answers(work, jobs)), *(c for suite in suites for c in cases.cut(suite))]
    made = [c.answered(answer) for c, answer in zip(made, answers(work, [c.job for c in made]))]
    path.write_bytes(pickle.dumps(made))
    return made


def bare(code: int, version: int, custom: str | None = None) -> Job:
    """An interpreter looks up every operator code of a file, so one that nothing uses will do."""
    graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
    if custom:
        graph.tensors, graph.outputs = [schema.TensorT(shape=[1], name="t")], [0]
        graph.operators = [schema.OperatorT(inputs=[], outputs=[0], customOptions=[0, 0, 1, 0, 0, 36, 1])]  # an empty FlexBuffer map
    return Job(
        serialize(
            schema.ModelT(version=3, operatorCodes=[operator_code(code, version, custom)], subgraphs=[graph], buffers=[schema.BufferT()])
        ),
        [],
        [],
    )


def unused(dtype: int) -> Job:
    graph = schema.SubGraphT(tensors=[schema.TensorT(shape=[2], type=dtype, name="t")], inputs=[], outputs=[], operators=[])
    return Job(serialize(schema.ModelT(version=3, operatorCodes=[], subgraphs=[graph], buffers=[schema.BufferT()])), [], [])


def by_offset() -> Job:
    one = np.ones(4, np.float32)
    inline = job(Operator("NEG", [Tensor(one, True)], [Tensor(one)]))
    model = schema.ModelT.InitFromPackedBuf(inline.model, 0)
    model.buffers[1] = schema.BufferT(offset=1024, size=16)
    return inline._replace(model=serialize(model).ljust(1024, b"\0") + one.tobytes(), wanted=[("<f4", (4,), (-one).tobytes())], slack=(0,))


def probes() -> dict[tuple[str, int], Job]:
    made = {
        (name, v): bare(code, v)
        for code, name in OP_NAMES.items()
        if code not in (CUSTOM, 127)
        for v in range(1, 25 if name == "FULLY_CONNECTED" else 14)
    }
    made.update({("custom:" + name, 1): bare(CUSTOM, 1, name) for name in OWN_CUSTOM_OPS})
    made.update({("dtype:" + name, 1): unused(code) for name, code in vars(schema.TensorType).items() if name.isupper()})
    return {**made, ("buffer-offsets", 1): by_offset()}


def registered(asked: dict[tuple[str, int], Job], outcomes: list[list[Outcome]]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for (name, version), (outcome, _) in zip(asked, outcomes):
        absent = (
            re.search("Didn't find|out of range|unresolved custom op", str(outcome))
            or name.startswith(("buffer-", "dtype:"))
            and outcome not in ("ok", [])
        )
        found.setdefault(name, []).extend([] if absent else [version])
    for name, versions in found.items():
        if versions and (
            versions != list(range(versions[0], versions[-1] + 1)) or versions[-1] > 12 and (name, versions[-1] + 1) not in asked
        ):
            raise SystemExit(f"{name} has versions {versions}: ask for more, or for more than a range")
    return found


def verdict(default: Outcome, builtin: Outcome) -> str:
    """internal/lite/runtimes/witnessed.go says what each letter means."""
    if default != "ok":
        return "W" if default == "differs" else "F"
    return "." if builtin == "ok" else "w" if builtin == "differs" else "f"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("interpreters", nargs="*")
    parser.add_argument("--suite", type=Path, action="append", default=[])
    args = parser.parse_intermixed_args()
    args.work.mkdir(parents=True, exist_ok=True)
    every, asked = make_cases(args.work, args.suite), probes()
    every = [c.answered("undefined") if UNDEFINED.match(c.name) else c for c in every]
    good = [c for c in every if c.job.wanted is not None]
    print(f"{len(every)} cases, of which the newest interpreter runs {len(good)}", flush=True)
    ops: dict[str, dict[str, list[int]]] = {}
    verdicts: dict[str, list[dict[str, str]]] = {}
    for name, python in (text.split("=", 1) for text in args.interpreters):
        outcomes = run_cached(args.work, python, [*asked.values(), *(c.job for c in good)])
        found = registered(asked, outcomes)
        ops[name] = {op: [v for v in versions if v in ops.get(name, found)[op]] for op, versions in found.items()}
        verdicts.setdefault(name, []).append({c.name: verdict(*outcome) for c, outcome in zip(good, outcomes[len(asked) :])})
        print(name, python, sum(v == "." for v in verdicts[name][-1].values()), "work", flush=True)
    tables.update(every, ops, verdicts)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
