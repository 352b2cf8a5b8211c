#!/usr/bin/env python3
"""Builds whole models in real TensorFlow, migrates them, and runs the results in the target, under each loader.

  rules   The models of whole_cases.py. Each must fail in its target as it is, unless it is only frozen, pruned or
          served. The rules of those that pass are written to migrate/testdata/whole-models.json, which go test reads.
  keras   The networks of whole_keras.py. A refusal is a valid outcome.
  state   Models from the seeded generator in whole_state.py. At most one in ten may be refused.

The exit code is 1 if a result fails or differs.
"""
import argparse
import collections
import json
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import whole_calls
from releases import python

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RECORD = ROOT / "migrate/testdata/whole-models.json"
MAX_REFUSED = 0.1


@dataclass
class Case:
    """A model, by its name or its seed, and what is done with it."""

    name: str | int
    made_by: str
    targets: list[str]
    flags: list[str] = field(default_factory=list)
    runs_as_it_is: bool = False
    may_refuse: bool = False
    # Of the largest output.
    tolerance: float = 1e-5


RULES = [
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
    Case("control", "2.19.1", ["1.10.1", "2.22.0"], ["--freeze"], runs_as_it_is=True),
    Case("tables", "2.19.1", ["1.10.1", "2.22.0"], ["--freeze"], runs_as_it_is=True),
    Case("session", "1.15.5", ["1.10.1", "2.22.0"], ["--freeze"], runs_as_it_is=True),
    Case("session", "1.15.5", ["1.10.1", "2.22.0"], ["--as", "saved-model"], runs_as_it_is=True),
    Case("no_main_op", "1.15.5", ["2.22.0"], ["--signature", "serving_default"]),
    Case("no_main_op", "1.15.5", ["1.10.1"], ["--repair"]),
    Case("hub", "1.15.5", ["1.10.1", "2.22.0"], ["--freeze"], runs_as_it_is=True),
    Case("hub", "1.15.5", ["1.10.1", "2.22.0"], ["--as", "saved-model"], runs_as_it_is=True),
    Case("training", "1.15.5", ["1.10.1", "2.22.0"], ["--as", "saved-model", "--feed", "words=batch", "--outputs", "vectors"], True),
    Case("saved_again", "2.19.1", ["1.15.5"], runs_as_it_is=True),  # The crash is not certain.
    Case("anonymous_table", "2.19.1", ["2.22.0"]),
]

KERAS = [
    Case(name + form, "2.22.0", ["1.10.1", "1.15.5", "2.4.4"], flags, runs_as_it_is=True, may_refuse=True, tolerance=1e-3)
    for name in ["resnet50", "efficientnet", "convnext", "mobilenet", "unet", "lstm", "attention"]
    for form, flags in [("", []), ("", ["--freeze", "--device", "cpu"]), ("_frozen", [])]
]


def generated(seeds: range, releases: list[str]) -> list[Case]:
    """Half of the models are made by the first release. Each goes to any."""
    choices = {seed: random.Random(-seed) for seed in seeds}
    return [
        Case(seed, c.choice([releases[0], c.choice(releases[1:] or releases)]), [c.choice(releases)], runs_as_it_is=True, may_refuse=True)
        for seed, c in choices.items()
    ]


@dataclass
class Migration:
    case: Case
    target: str
    folder: Path
    flags: list[str]
    output: str = ""
    report: dict[str, Any] = field(default_factory=dict)
    # The error under each loader, or why there is none.
    errors: dict[str, float] = field(default_factory=dict)
    refusal: str = ""
    fault: str = ""

    def entry(self) -> dict[str, Any]:
        rules = sorted(self.report["rewrites"])
        return {"model": self.case.name, "made_by": self.case.made_by, "to": self.target, "flags": self.flags, "rules": rules}

    def judge(self, verdict: dict[str, Any]) -> str:
        errors = verdict.get("errors", {})
        differing = [f"{loader} differs by {error:.1e}" for loader, error in errors.items() if not error <= self.case.tolerance]
        return verdict.get("fault", ", ".join(differing) if errors else "no loader ran it")

    def __str__(self) -> str:
        parts = whole_calls.read(self.folder).parts
        name = " ".join([str(self.case.name), *([f"({self.case.made_by}: {', '.join(parts)})"] if parts else []), *self.flags])
        same = ", ".join(f"{loader} {error:.1e}" for loader, error in self.errors.items())
        return f"{name:56} {self.target:7} " + ("WRONG: " + self.fault if self.fault else self.refusal or "same: " + same)


def ask(tf_dir: Path, release: str, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns the worker's verdict on each request."""
    command = [str(python(tf_dir, release)), "-B", str(HERE / "whole_worker.py")]
    done = subprocess.run(command, input=json.dumps(requests), capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"in {release}: {done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def folder_of(work: Path, case: Case) -> Path:
    return work / f"{case.name}-{case.made_by}"


def build(tf_dir: Path, work: Path, cases: list[Case]) -> None:
    """Builds the models that the work folder does not have yet."""
    for release in sorted({case.made_by for case in cases}):
        lacking = {folder_of(work, case): case.name for case in cases if case.made_by == release}
        lacking = {folder: name for folder, name in lacking.items() if not (folder / "calls.json").exists()}
        for folder in lacking:
            shutil.rmtree(folder, ignore_errors=True)
        verdicts = ask(tf_dir, release, [{"build": name, "folder": str(folder)} for folder, name in lacking.items()]) if lacking else []
        faults = [f"{folder.name}: {verdict['fault']}" for folder, verdict in zip(lacking, verdicts) if verdict]
        if faults:
            sys.exit("\n".join(faults))


def hide_sources(folder: Path, hidden: bool) -> None:
    names = [folder / whole_calls.SOURCES, folder / "hidden"]
    if names[not hidden].exists():
        names[not hidden].rename(names[hidden])


def migrate(opcompat: Path, work: Path, case: Case, target: str) -> Migration:
    folder = folder_of(work, case)
    calls = whole_calls.read(folder)
    m = Migration(case, target, folder, case.flags + calls.flags)
    suffix = ".pb" if "--freeze" in m.flags else "" if "--as" in m.flags else Path(calls.model).suffix
    m.output = "to-" + target + "".join(case.flags) + suffix
    hide_sources(folder, False)
    command = [str(opcompat), "migrate", calls.model, "--to", "tf@" + target, *m.flags, "-o", m.output, "--force", "--format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode == 1 and case.may_refuse:
        m.refusal = "refused: " + json.loads(done.stdout)["blockers"][0]["reason"]
    elif done.returncode:
        m.fault = "not migrated: " + " ".join((done.stdout + done.stderr).split())[:600]
    else:
        m.report = json.loads(done.stdout)
        hide_sources(folder, not any(caveat["id"] == "outside-file" for caveat in m.report["caveats"]))
    return m


def cc_loader(tf_dir: Path, release: str) -> str:
    """Compiles whole_loader.cc against a release's wheel, once. Returns "" for one that has no headers."""
    package = next(python(tf_dir, release).parent.parent.glob("lib/*/site-packages/tensorflow"), Path())
    source, program = HERE / "whole_loader.cc", tf_dir.resolve() / f"whole_loader-{release}"
    if not (package / "include/tensorflow/cc/saved_model/loader.h").exists() or not (package / "libtensorflow_cc.so.2").exists():
        return ""
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        libraries = [f"-L{package}", f"-Wl,-rpath,{package}", "-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]
        # No symbol is taken from the library that has the kernels, so the linker would leave it out.
        flags = ["-std=c++17", "-DNDEBUG", "-w", f"-I{package}/include", "-Wl,--allow-shlib-undefined,--no-as-needed"]
        subprocess.run(["g++", str(source), "-o", str(program), *flags, *libraries], check=True)
    return str(program)


def run(args: argparse.Namespace, release: str, migrations: list[Migration]) -> None:
    """Runs each result, and each original that is to fail, and notes the faults."""
    cc = cc_loader(args.tf_dir, release) if args.cc else ""
    failing = [m for m in migrations if not m.case.runs_as_it_is]
    requests = [{"run": m.output, "folder": str(m.folder), "report": m.report, "cc": cc} for m in migrations]
    requests += [{"run": whole_calls.read(m.folder).model, "folder": str(m.folder)} for m in failing]
    verdicts = ask(args.tf_dir, release, requests)
    for m, verdict in zip(migrations, verdicts):
        if args.opencv and "--freeze" in m.flags and m.case.name in ("resnet50", "efficientnet") and "errors" in verdict:
            command = [args.opencv, str(HERE / "whole_opencv.py"), m.output, "calls.npz"]
            verdict["errors"]["OpenCV"] = float(subprocess.run(command, cwd=m.folder, stdout=subprocess.PIPE, check=False).stdout or "inf")
        m.errors, m.fault = verdict.get("errors", {}), m.judge(verdict)
    for m, verdict in zip(failing, verdicts[len(migrations) :]):
        if not m.fault and not m.judge(verdict):
            m.fault = "it needs no migration, so it proves nothing"


def prove(args: argparse.Namespace, work: Path, cases: list[Case]) -> bool:
    opcompat = (args.opcompat or work / "opcompat").resolve()
    if not args.opcompat:
        subprocess.run(["go", "build", "-o", str(opcompat), "./cmd/opcompat"], cwd=ROOT, check=True)
    build(args.tf_dir, work, cases)
    migrations = [migrate(opcompat, work, case, target) for case in cases for target in case.targets]
    by_release = collections.defaultdict(list)
    for m in migrations:
        if m.report:
            by_release[m.target].append(m)
    for release, group in by_release.items():
        run(args, release, group)
    print(*migrations, sep="\n")
    wrong, refused = sum(bool(m.fault) for m in migrations), sum(bool(m.refusal) for m in migrations)
    print(f"{len(migrations) - wrong - refused} same, {refused} refused, {wrong} wrong, of {len(migrations)}")
    if args.set == "rules" and not args.only:
        RECORD.write_text("[\n" + ",\n".join(json.dumps(m.entry()) for m in migrations if not m.fault) + "\n]\n")
    return not wrong and (args.set != "state" or bool(args.only) or refused <= MAX_REFUSED * len(migrations))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, help="where releases are installed")
    parser.add_argument("set", nargs="?", choices=["rules", "keras", "state"], default="rules")
    parser.add_argument("--only", nargs="+", metavar="MODEL", help="only the models with these names or seeds; the record is left alone")
    parser.add_argument("--work", type=Path, help="a folder in which to leave the models, where a later run finds them")
    parser.add_argument("--opcompat", type=Path, help="the program to prove, if not a new build")
    parser.add_argument("--cc", action="store_true", help="also load with C++'s LoadSavedModel, in the releases whose wheel has its header")
    parser.add_argument("--opencv", metavar="PYTHON", help="keras: also run the frozen ResNet50 and EfficientNet in this Python's OpenCV")
    parser.add_argument("--seed", type=int, default=1, help="state: the seed of the first model")
    parser.add_argument("--count", type=int, default=1000, help="state: how many models")
    parser.add_argument("--releases", nargs="+", default=["1.15.5", "2.4.4", "2.15.1", "2.19.1", "2.22.0"], help="state: 1.15 or later")
    args = parser.parse_args()
    cases = {"rules": RULES, "keras": KERAS, "state": generated(range(args.seed, args.seed + args.count), args.releases)}[args.set]
    for name in set(args.only or []) - {str(case.name) for case in cases}:
        parser.error(f"there is no model {name} in {args.set}")
    with tempfile.TemporaryDirectory() as tmp:
        return prove(args, (args.work or Path(tmp)).resolve(), [case for case in cases if not args.only or str(case.name) in args.only])


if __name__ == "__main__":
    sys.exit(not main())
