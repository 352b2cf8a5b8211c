#!/usr/bin/env python3
"""Checks validate and migrate in real interpreters, on the sweep's operators with other values.

Usage: scripts/lite/prove.py OPCOMPAT TF_DIR WHEEL... [--seed N] [--share X] [--only PATTERN]

A file that validate passes, and every file that migrate writes, must give what the newest interpreter
gives for the original. A rewritten file must do so with a larger batch too. --share takes a seeded sample.
"""

from __future__ import annotations

import argparse
import collections
import dataclasses
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import interpreters

if TYPE_CHECKING:
    from cases import Case


def opcompat(program: Path, folder: str, count: int, *words: str) -> str:
    names = "\n".join(f"{i}.tflite" for i in range(count))
    done = subprocess.run(
        [program, *words, "--files-from", "-", "--format", "json"], input=names, cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.stdout


def doubled(case: Case) -> Case:
    """The case with twice the batch in each input that has the batch of the first."""
    import numpy as np
    from worker import pack, unpack

    if "TRANSPOSE_CONV" in case.name:  # Its batch is in a constant too.
        return case
    shapes = [value[1] for _, value in case.job.inputs if value[0] != "<i4"] + [()]
    inputs = [
        (
            index,
            pack(np.concatenate([unpack(value), unpack(value)[::-1]]))
            if value[1][:1] == shapes[0][:1] != () and len(value[1]) == len(shapes[0])
            else value,
        )
        for index, value in case.job.inputs
    ]
    return dataclasses.replace(
        case, name=case.name + " with a larger batch", job=case.job._replace(inputs=inputs, resize=True, wanted=None)
    )


def answered(made: list[Case]) -> list[Case]:
    import sweep

    outcomes = sweep.run(sys.executable, [c.job for c in made])
    return [c.answered(default if isinstance(builtin, str) else builtin) for c, (default, builtin) in zip(made, outcomes)]


def check(args: Any, wheel: str, every: list[Case], folder: str) -> int:
    import sweep

    target, out = interpreters.target(wheel), Path(folder, wheel)
    valid = json.loads(opcompat(args.opcompat, folder, len(every), "validate", "--against", target))["models"]
    plans = map(json.loads, opcompat(args.opcompat, folder, len(every), "migrate", "--to", target, "--dry-run").splitlines())
    passed, rewritten, rules = [], [], collections.Counter[str]()
    for i, (case, verdict, plan) in enumerate(zip(every, valid, plans)):
        if verdict["passed"]:
            passed.append(case)
        elif plan["outcome"] == "planned":
            rewritten.append((i, dataclasses.replace(case, name=f"{case.name} by {' '.join(plan['rewrites'])}")))
            rules.update(list(plan["rewrites"]))
    subprocess.run(
        [args.opcompat, "migrate", "--to", target, "--out-dir", out, "--files-from", "-"],
        cwd=folder,
        check=bool(rewritten),
        input="\n".join(f"{i}.tflite" for i, _ in rewritten),
        text=True,
        capture_output=True,
    )
    runs = list(passed)
    for (i, case), larger in zip(rewritten, answered([doubled(case) for _, case in rewritten])):
        model = (out / f"{i}.tflite").read_bytes()
        runs += [dataclasses.replace(c, job=c.job._replace(model=model)) for c in (case, larger) if c.job.wanted]
    outcomes = sweep.run(str(interpreters.python(args.tf_dir, wheel)), [c.job for c in runs])
    faults = [(c.name, outcome) for c, outcome in zip(runs, outcomes) if outcome != ["ok", "ok"]]
    for name, outcome in faults:
        print("WRONG", wheel, name, *{" ".join(str(o).split()) for o in outcome}, sep="\t")
    print(f"{wheel}: of {len(every)} cases, {len(passed)} are valid and {len(rewritten)} rewritten:", dict(rules))
    print(f"{len(faults)} of {len(runs)} runs go wrong.")
    return len(faults)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("opcompat", type=lambda path: Path(path).resolve())
    parser.add_argument("tf_dir", type=Path)
    parser.add_argument("wheels", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    newest = interpreters.python(args.tf_dir, interpreters.NEWEST)
    if Path(sys.executable) != newest:
        os.execv(newest, [str(newest), *sys.argv])
    import cases
    import numpy as np
    import specs
    import sweep

    specs.random = np.random.default_rng(args.seed)
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as folder:
        made = cases.generated(lambda jobs: sweep.answers(Path(folder), jobs), args.share)
        every = [c for c in answered([c for c in made if re.search(args.only, c.name)]) if c.job.wanted]
        for i, case in enumerate(every):
            Path(folder, f"{i}.tflite").write_bytes(case.job.model)
        faults = sum(check(args, wheel, every, folder) for wheel in args.wheels)
    sys.exit(1 if faults or not every else 0)


if __name__ == "__main__":
    main()
