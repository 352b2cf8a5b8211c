#!/usr/bin/env python3
"""Builds TensorFlow Lite runtimes into opcompat, from their wheels.

Usage: scripts/lite/add_runtime.py TF_DIR WHEEL... [--suite FILE]...

A WHEEL is ai-edge-litert-2.5.0, tflite-runtime-2.14.0, or a TensorFlow release such as 2.23.0. It is
installed in TF_DIR, and the sweep is run in it. The result replaces that of its line, so name both wheels
of a line that has two. A suite is a file of whole models, whose operators become witnesses too.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import interpreters


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tf_dir", type=Path)
    parser.add_argument("wheels", nargs="+")
    parser.add_argument("--suite", action="append", default=[])
    args = parser.parse_args()
    named = [f"{interpreters.target(wheel)}={interpreters.python(args.tf_dir, wheel)}" for wheel in args.wheels]
    sweep = [interpreters.python(args.tf_dir, interpreters.NEWEST), Path(__file__).with_name("sweep.py"), args.tf_dir / "lite-sweep"]
    sys.exit(subprocess.run([*sweep, *named, *(f"--suite={suite}" for suite in args.suite)], check=False).returncode)


if __name__ == "__main__":
    main()
