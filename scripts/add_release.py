#!/usr/bin/env python3
"""Builds a TensorFlow release into opcompat, from its wheel.

Usage: scripts/add_release.py TF_DIR RELEASE

RELEASE is a full version, such as 2.23.0, and replaces any other patch of its line.
It is installed in TF_DIR, which should lie outside the project. This records its ops,
kernels, dtypes and protobuf fields, and if it is the newest, regenerates the protobuf types.
"""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts/prove"))
import releases  # noqa: E402


def line_of(release: str) -> list[int]:
    return [int(part) for part in release.split(".")[:2]]


def run(*command: str | Path) -> None:
    print("+", *command, file=sys.stderr)
    if subprocess.run(command, cwd=ROOT, env=dict(os.environ, TF_CPP_MIN_LOG_LEVEL="2"), check=False).returncode != 0:
        sys.exit("That step failed. To start again: git restore history internal/wire/tfpb internal/wire/pbtext")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, metavar="TF_DIR")
    parser.add_argument("release", metavar="RELEASE")
    args = parser.parse_args()
    if not re.fullmatch(r"\d+\.\d+\.\d+", args.release):
        parser.error("RELEASE is a full version, such as 2.23.0")
    if line_of(args.release) < [2, 1]:
        parser.error("only the wheels of 2.1 and later list their GPU kernels; for an older one, see scripts/embed_releases")

    python = releases.python(args.tf_dir, args.release)
    newest = (ROOT / "history/releases.tsv").read_text().splitlines()[-1].split()[0]
    # The types come first, so that the dump's new dtypes and fields have their numbers.
    if line_of(args.release) >= line_of(newest):
        run(python, "scripts/gen_protos.py")
    run(python, "scripts/dump_fields.py", args.release)
    with tempfile.TemporaryDirectory() as work:
        run(python, "scripts/dump_ops.py", "-o", f"{work}/ops.pbtxt", "--kernels", f"{work}/kernels.pb")
        run("go", "run", "./scripts/embed_releases", f"{work}/ops.pbtxt,{work}/kernels.pb")
    print(f"Added tf@{args.release}. docs/ops/releases.md lists what to look at next.")


if __name__ == "__main__":
    main()
