#!/usr/bin/env python3
"""Proves in real TensorFlow the rules that act on a whole model: pruning, freezing, repairs and what loaders need.

Each model of whole_cases.py is built and run in the release that makes it. In each target it must fail as it is,
unless it is only frozen or pruned, and compute the same once migrated. The rules of those that pass are written to
migrate/testdata/whole-models.json, which go test reads.
"""
import argparse
import collections
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from releases import python

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RECORD = ROOT / "migrate/testdata/whole-models.json"


@dataclass
class Case:
    """A function of whole_cases.py, and what is done with its model."""

    name: str
    made_by: str
    targets: list[str]
    flags: list[str] = field(default_factory=list)
    runs_as_it_is: bool = False


CASES = [
    Case("training_signature", "2.19.1", ["1.15.5", "2.4.4"], ["--signature", "serving_default"], runs_as_it_is=True),
    Case("recurrent", "2.19.1", ["1.10.1"]),
    Case("recurrent", "2.19.1", ["1.10.1", "1.15.5"], ["--freeze"], runs_as_it_is=True),
    Case("vocabulary", "2.19.1", ["1.10.1"]),
    Case("vocabulary", "2.19.1", ["1.10.1", "2.22.0"], ["--freeze"], runs_as_it_is=True),
    Case("custom_gradient", "2.19.1", ["2.4.4"]),
    Case("keras3_saved", "2.19.1", ["2.22.0"], ["--repair"]),
    Case("keras3_saved", "2.19.1", ["1.15.5"], ["--repair", "--freeze"]),
    Case("loop_to_train", "2.19.1", ["1.10.1"]),
    Case("keras2_trained", "2.4.4", ["2.22.0"]),
    Case("batch_norm_gradient", "1.10.1", ["2.22.0"]),
    Case("frozen_moving_average", "1.10.1", ["1.10.1", "2.22.0"], ["--repair"]),
    Case("frozen_resources", "1.10.1", ["1.10.1", "2.22.0"], ["--repair"]),
    Case("stripped_identities", "1.10.1", ["1.10.1", "2.22.0"], ["--repair"]),
    Case("lost_colocation", "1.10.1", ["1.10.1", "2.22.0"], ["--repair"]),
]


@dataclass
class Migration:
    case: Case
    target: str
    output: Path
    rules: list[str] = field(default_factory=list)
    fault: str = ""

    def entry(self) -> dict[str, Any]:
        return {"model": self.case.name, "made_by": self.case.made_by, "to": self.target, "flags": self.case.flags, "rules": self.rules}


def ask(tf_dir: Path, release: str, requests: list[dict[str, str]]) -> list[str]:
    """Returns what went wrong with each request to whole_cases.py, or ""."""
    command = [str(python(tf_dir, release)), "-B", str(HERE / "whole_cases.py")]
    done = subprocess.run(command, input=json.dumps(requests), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"in {release}: {done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def model_of(folder: Path) -> Path:
    return folder / json.loads((folder / "calls.json").read_text())["model"]


def build(tf_dir: Path, work: Path, cases: list[Case]) -> None:
    """Builds the models that the work folder does not have yet."""
    for release in {case.made_by for case in cases}:
        names = {case.name for case in cases if case.made_by == release and not (work / case.name / "calls.json").exists()}
        if names:
            ask(tf_dir, release, [{"build": name, "folder": str(work / name)} for name in sorted(names)])


def migrate(work: Path, case: Case, target: str) -> Migration:
    model = model_of(work / case.name)
    output = model.with_name(target + "".join(case.flags) + (".pb" if "--freeze" in case.flags else model.suffix))
    command = [str(work / "opcompat"), "migrate", str(model), "--to", "tf@" + target, *case.flags, "-o", str(output), "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return Migration(case, target, output, fault="not migrated: " + " ".join((done.stdout + done.stderr).split())[:600])
    Path(f"{output}.json").write_text(done.stdout)
    return Migration(case, target, output, sorted(json.loads(done.stdout)["rewrites"]))


def run(tf_dir: Path, release: str, migrations: list[Migration]) -> None:
    """Runs each result and its original, and notes the faults."""
    models = [model for m in migrations for model in (m.output, model_of(m.output.parent))]
    faults = ask(tf_dir, release, [{"run": str(model), "folder": str(model.parent)} for model in models])
    for migration, fault, fault_of_original in zip(migrations, faults[::2], faults[1::2]):
        needless = not fault_of_original and not migration.case.runs_as_it_is
        migration.fault = fault or ("it needs no migration, so it proves nothing" if needless else "")


def prove(tf_dir: Path, work: Path, names: list[str]) -> bool:
    cases = [case for case in CASES if not names or case.name in names]
    subprocess.run(["go", "build", "-o", str(work / "opcompat"), "./cmd/opcompat"], cwd=ROOT, check=True)
    build(tf_dir, work, cases)
    migrations = [migrate(work, case, target) for case in cases for target in case.targets]
    by_release = collections.defaultdict(list)
    for migration in migrations:
        if not migration.fault:
            by_release[migration.target].append(migration)
    for release, group in by_release.items():
        run(tf_dir, release, group)
    for m in migrations:
        print(f"{' '.join([m.case.name, *m.case.flags]):48} {m.target:7} {m.fault or 'same'}")
    if not names:
        RECORD.write_text("[\n" + ",\n".join(json.dumps(m.entry()) for m in migrations if not m.fault) + "\n]\n")
    return not any(m.fault for m in migrations)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tf_dir", type=Path, help="where releases are installed")
    parser.add_argument("names", nargs="*", help="only these models; the record is then left alone")
    parser.add_argument("--work", type=Path, help="a folder in which to leave the models, where a later run finds them")
    args = parser.parse_intermixed_args()
    for name in set(args.names) - {case.name for case in CASES}:
        parser.error(f"there is no model {name}")
    with tempfile.TemporaryDirectory() as tmp:
        return prove(args.tf_dir, (args.work or Path(tmp)).resolve(), args.names)


if __name__ == "__main__":
    sys.exit(not main())
