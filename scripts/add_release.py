#!/usr/bin/env python3
"""Builds a TensorFlow release into opcompat, from its wheel. docs/ops/releases.md describes each step.

RELEASE is a full version, such as 2.23.0, and replaces any other patch of its line. It is installed
in TF_DIR, which should lie outside the project, and so is the built-in release before it. No other
release is needed. It is safe to run this again after a step has failed.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any, Optional, Union

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts/prove"))
import releases  # noqa: E402

Line = tuple[int, int]
FIRST_WITH_GPU_KERNELS = 2, 1
FIRST_WITH_LITE = 2, 4


def line_of(release: str) -> Line:
    major, minor, _ = release.split(".")
    return int(major), int(minor)


def run(*command: Union[str, Path], into: Optional[IO[str]] = None, allowed: tuple[int, ...] = (0,)) -> None:
    print("+", shlex.join(map(str, command)), file=sys.stderr, flush=True)
    environment = dict(os.environ, TF_CPP_MIN_LOG_LEVEL="2")
    if subprocess.run(command, cwd=ROOT, env=environment, stdout=into or sys.stderr, check=False).returncode not in allowed:
        sys.exit("That step failed, so the release is only partly recorded. Run this again when it is mended, or undo it with git restore")


def record(pair: Path, previous: str, release: str, newest: bool) -> None:
    python = pair / f"e{release}/bin/python"
    # The types come first, so that the dump's new dtypes and fields have their numbers.
    if newest:
        run(python, "scripts/gen_protos.py")
    run(python, "scripts/dump_fields.py", release)
    run(python, "scripts/dump_ops.py", "-o", pair / "ops.pbtxt", "--kernels", pair / "kernels.pb")
    run("go", "run", "./scripts/embed_releases", f"{pair}/ops.pbtxt,{pair}/kernels.pb")
    run(sys.executable, "scripts/dump_gradients.py", pair, previous, release)
    run(python, "scripts/dump_xla.py")
    run(python, "scripts/sweep/sweep.py", pair, "witness", "--again", release)
    run("go", "test", "./internal/report", "-run", "BehavioursPage", "-update")


def changed_witnesses(release: str) -> list[str]:
    """Describes each witness that ends otherwise in this release than in the one before."""
    line = release.rpartition(".")[0]
    witnesses = json.loads((ROOT / "internal/graphdef/behaviour/table/witnessed.json").read_text())

    def shown(outcome: dict[str, Any]) -> str:
        return f"{outcome['ending']} {outcome['shown']}" + (f"; with oneDNN {shown(outcome['onednn'])}" if "onednn" in outcome else "")

    return [
        f"{name}\n    before: {shown(before)}\n    after:  {shown(after)}"
        for name, witness in witnesses.items()
        for before, after in zip(witness["outcomes"], witness["outcomes"][1:])
        if after["first"] == line
    ]


def compare(pair: Path, previous: str, release: str, sample: Optional[int], found: IO[str]) -> None:
    """Writes what a person must read: no program can tell what these changes mean for a model."""

    def section(title: str, *command: Union[str, Path], allowed: tuple[int, ...] = (0,)) -> None:
        print(f"\n== {title}", file=found, flush=True)
        run(*command, into=found, allowed=allowed)

    sweep: list[Union[str, Path]] = [pair / f"e{release}/bin/python", "scripts/sweep/sweep.py", pair]
    some = ["--sample", str(sample)] if sample else []
    print(f"From {previous} to {release}" + (f", on {sample} graphs of each sweep" if sample else ""), file=found)
    print("\n== Witnesses whose outcome changed", *changed_witnesses(release), sep="\n", file=found)
    run("go", "build", "-o", pair / "opcompat", "./cmd/opcompat")
    section("Signatures and kernels", pair / "opcompat", "check", f"tf@{previous}", f"tf@{release}", "--verbose", allowed=(0, 1))
    section("Ops that compute something else", *sweep, "find", "--anchors", previous, release, *some)
    section("Patterns of ops that compute something else", *sweep, "find", "--patterns", "--anchors", previous, release, *some)
    section("Patterns that the optimizer or oneDNN gets wrong", *sweep, "ways", "--patterns", "--in", previous, release, *some)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, metavar="TF_DIR")
    parser.add_argument("release", metavar="RELEASE")
    parser.add_argument("--sample", type=int, metavar="N", help="to try this script out, sweep only N graphs of each kind")
    parser.add_argument("--lite-suite", type=Path, action="append", default=[], metavar="FILE",
                        help="a --suite for scripts/lite/add_runtime.py; repeatable")
    args = parser.parse_args()
    for suite in args.lite_suite:
        if not suite.is_file():
            parser.error(f"{suite} is not a file")
    if not re.fullmatch(r"\d+\.\d+\.\d+", args.release):
        parser.error("RELEASE is a full version, such as 2.23.0")
    if args.sample is not None and args.sample < 1:
        parser.error("--sample is at least 1")
    major, minor = line = line_of(args.release)
    if line < FIRST_WITH_GPU_KERNELS:
        parser.error("only the wheels of 2.1 and later list their GPU kernels; for an older one, see scripts/embed_releases")
    built_in = [row.split()[0] for row in (ROOT / "history/releases.tsv").read_text().splitlines()[1:]]
    previous = [release for release in built_in if line_of(release) < line][-1]
    if minor > 0 and line_of(previous) != (major, minor - 1):
        parser.error(f"{major}.{minor - 1} is not built in. Add the lines in order, or a change would be put down to the wrong one")

    found = args.tf_dir / f"found-in-{args.release}.txt"
    with tempfile.TemporaryDirectory() as folder:
        # The sweep takes every release that it finds, so it gets a folder with just these two.
        pair = Path(folder)
        for release in args.release, previous:
            (pair / f"e{release}").symlink_to(releases.python(args.tf_dir, release).parents[1])
        record(pair, previous, args.release, newest=line >= line_of(built_in[-1]))
        if line >= FIRST_WITH_LITE:
            suites = [f"--suite={suite.resolve()}" for suite in args.lite_suite]
            run(sys.executable, "scripts/lite/add_runtime.py", args.tf_dir.resolve(), args.release, *suites)
        with found.open("w") as file:
            compare(pair, previous, args.release, args.sample, file)
    print(f"Added tf@{args.release}. Before you commit it, read {found}: docs/ops/releases.md says what to do with each part.")


if __name__ == "__main__":
    main()
