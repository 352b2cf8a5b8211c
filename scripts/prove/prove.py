#!/usr/bin/env python3
"""Proves each migration rule in real TensorFlow.

Each case is built and run in the release that it stands for, migrated, and run
again in each target. A case that passes has its graph and its golden file
written to migrate/testdata/cases, where go test checks them.
"""
import argparse
import collections
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from releases import package, python

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
KEPT = ROOT / "migrate/testdata/cases"
DESCRIBER = "1.10.1"  # Any release can list the cases, and an old one starts sooner.


@dataclass
class Case:
    name: str
    made_by: str
    built_in: str
    targets: list[str]
    refused_on: list[str]
    flags: list[str]
    package: str
    onednn: str
    digest: str  # of the code that builds it


def sections(golden: str) -> dict[str, list[str]]:
    """Returns the lines of the input and of each target."""
    found = {}
    for section in golden.split("\n== ")[1:]:
        heading, *lines = section.splitlines()
        found.update(dict.fromkeys(heading.removeprefix("to: ").split(), lines))
    return found


def graphs(golden: str) -> dict[str, list[str]]:
    """Returns the lines that spell the input and each result that was not refused."""
    return {key: [line for line in lines if line.startswith(" ")]
            for key, lines in sections(golden).items() if not any(line.startswith("refused: ") for line in lines)}


class Prover:
    """Takes cases through the steps. Each has a folder of its own, and drops out when it fails."""

    def __init__(self, tf_dir: Path, folder: Path) -> None:
        self.tf_dir, self.folder = tf_dir, folder
        self.failures: dict[str, list[str]] = collections.defaultdict(list)

    def sound(self, cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if case.name not in self.failures]

    def step(self, step: str, release: str, names: list[str]) -> dict[str, Any]:
        """Runs a step of worker.py. A case that crashes TensorFlow does not stop the rest."""
        answers: dict[str, Any] = {}
        while True:
            command = [str(python(self.tf_dir, release)), "-B", str(HERE / "worker.py"), step, release, str(self.folder), *names]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            answers.update((row["name"], row) for row in map(json.loads, done.stdout.splitlines()))
            names = [name for name in names if name not in answers]
            if names:
                answers[names.pop(0)] = {"error": "TensorFlow crashed: " + done.stderr.strip()[-400:]}
            if not names:
                return answers or sys.exit(done.stderr)

    def each_release(self, step: str, pairs: Iterable[tuple[Case, str]]) -> None:
        by_release = collections.defaultdict(list)
        for case, release in pairs:
            by_release[release].append(case.name)
        for release, names in by_release.items():
            for name, answer in self.step(step, release, names).items():
                if "error" in answer:
                    self.failures[name].append(f"in {release} ({step}): {answer['error']}")

    def describe(self) -> list[Case]:
        return [Case(**answer) for answer in self.step("describe", DESCRIBER, []).values()]

    def graph(self, case: Case) -> Path:
        return self.folder / case.name / f"{case.name}.pb"

    def recording(self, case: Case, graph: Path) -> Path:
        """Returns where the feeds and outputs of this very graph are kept between runs."""
        digest = hashlib.sha256(graph.read_bytes() + (case.digest + case.made_by).encode()).hexdigest()
        return self.tf_dir / "recordings" / f"{case.name}-{digest[:16]}"

    def record(self, cases: list[Case]) -> None:
        for case in cases:
            self.graph(case).parent.mkdir(exist_ok=True)
            if case.package:
                package(self.tf_dir, case.made_by, case.package)
        self.each_release("build", [(case, case.built_in) for case in cases if case.onednn != "both"])
        self.each_release("build-with-onednn", [(case, case.built_in) for case in cases if case.onednn == "both"])
        self.each_release("record", [(case, case.made_by) for case in self.sound(cases) if case.made_by != case.built_in])
        for case in self.sound(cases):
            shutil.copytree(self.graph(case).parent, self.recording(case, self.graph(case)), dirs_exist_ok=True)

    def recall(self, case: Case) -> bool:
        """Brings back what an earlier run recorded for the kept graph, if one did."""
        kept = KEPT / f"{case.name}.pb"
        if not kept.exists() or not (self.recording(case, kept) / f"{case.name}.json").exists():
            return False
        shutil.copytree(self.recording(case, kept), self.graph(case).parent, dirs_exist_ok=True)
        return True

    def migrate(self, cases: list[Case]) -> dict[str, str]:
        """Returns the golden text of each case."""
        requests = [{"name": case.name, "flags": case.flags, "targets": case.targets + case.refused_on, "folder": str(self.graph(case).parent)} for case in cases]
        done = subprocess.run(["go", "run", "./scripts/prove/golden"], cwd=ROOT, input=json.dumps(requests), stdout=subprocess.PIPE, text=True, check=True)
        answers = json.loads(done.stdout)
        for case in cases:
            if "error" in answers[case.name]:
                self.failures[case.name].append(answers[case.name]["error"])
            for target, lines in sections(answers[case.name].get("golden", "")).items():
                reasons = [line for line in lines if line.startswith("refused: ")]
                if bool(reasons) != (target in case.refused_on):
                    self.failures[case.name].append(f"to {target}: " + ("; ".join(reasons) or "not refused"))
        return {case.name: answers[case.name].get("golden", "") for case in cases}

    def keep(self, case: Case, golden: str) -> None:
        kept = KEPT / f"{case.name}.pb"
        if kept.exists() and golden == kept_golden(case):
            # It is the same graph, though old releases write its attrs in any order.
            recorded, alias = self.recording(case, self.graph(case)), self.recording(case, kept)
            if recorded.exists() and recorded != alias:
                shutil.copytree(recorded, alias, dirs_exist_ok=True)
            return
        shutil.copy(self.graph(case), kept)
        kept.with_suffix(".golden").write_text(golden)

    def stale(self, cases: list[Case]) -> list[Case]:
        """Returns the cases that are new, or whose kept graph no longer gives their golden file."""
        known = [case for case in cases if (KEPT / f"{case.name}.pb").exists()]
        for case in known:
            self.graph(case).parent.mkdir()
            shutil.copy(KEPT / f"{case.name}.pb", self.graph(case))
        now = self.migrate(known)
        for case in known:
            shutil.rmtree(self.graph(case).parent)
        return [case for case in cases if case.name in self.failures or now.get(case.name) != kept_golden(case)]


def kept_golden(case: Case) -> str:
    path = KEPT / f"{case.name}.golden"
    return path.read_text() if path.exists() else ""


def unproven(case: Case, golden: str) -> list[str]:
    """Returns the targets whose result is not a graph that TensorFlow has run before."""
    before, now = graphs(kept_golden(case)), graphs(golden)
    return [target for target in case.targets if any(before.get(key) != now.get(key) for key in ("input", target))]


def prove(prover: Prover, prefixes: tuple[str, ...], only_stale: bool) -> int:
    described = prover.describe()
    cases = [case for case in described if case.name.startswith(prefixes or "")]
    if not cases:
        sys.exit("no case starts with " + " or ".join(prefixes))
    if only_stale:
        cases = prover.stale(cases)
        prover.failures.clear()  # They are found again, on the graph that the case builds today.
    prover.record([case for case in cases if not (only_stale and prover.recall(case))])
    goldens = prover.migrate(prover.sound(cases))
    runs = [(case, target) for case in cases if goldens.get(case.name)
            for target in (unproven(case, goldens[case.name]) if only_stale else case.targets) if target in graphs(goldens[case.name])]
    prover.each_release("compare", runs)
    prover.each_release("compare-with-onednn", [(case, to) for case, to in runs if case.onednn and tuple(map(int, to.split("."))) >= (2, 9)])
    for case in prover.sound(cases):
        prover.keep(case, goldens[case.name])
    if not prefixes:
        for path in KEPT.iterdir():
            if path.stem not in {case.name for case in described}:
                path.unlink()
    for name, failures in sorted(prover.failures.items()):
        print(*(f"{name} {failure}" for failure in failures), sep="\n")
    refusals = sum(len(case.refused_on) for case in cases)
    print(f"{len(cases)} cases, with {len(runs)} migrations run and {refusals} to be refused: {len(prover.failures)} failed")
    return 1 if prover.failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tf_dir", type=Path, help="where releases are installed, and recordings kept")
    parser.add_argument("prefixes", nargs="*", help="only the cases whose names start so")
    parser.add_argument("--stale", action="store_true", help="run only the results that differ from their golden file")
    parser.add_argument("--work", type=Path, help="a new folder in which to leave the graphs and their results")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as tmp:
        if args.work:
            args.work.mkdir(parents=True)
        return prove(Prover(args.tf_dir.resolve(), (args.work or Path(tmp)).resolve()), tuple(args.prefixes), args.stale)


if __name__ == "__main__":
    sys.exit(main())
