#!/usr/bin/env python3
"""Freezes the models that an export script wrote, and compares what they then compute with what they did.

    python scripts/freeze/export_keras.py models      # in TensorFlow 2.16 or later
    scripts/freeze/check.py ./opcompat models 1.10=old/bin/python 1.15=opencv/bin/python

Each pair is a release to freeze for, and a Python that has either that release or OpenCV.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opcompat")
    parser.add_argument("models", type=Path)
    parser.add_argument("runs", nargs="+", metavar="RELEASE=PYTHON")
    parser.add_argument("--only", nargs="+", metavar="MODEL")
    args = parser.parse_args()
    recordings = [path for path in sorted(args.models.glob("*.npz")) if not args.only or path.stem in args.only]
    passed = bool(recordings)
    for run in args.runs:
        release, _, python = run.partition("=")
        print(f"frozen for {release}, run by {python}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            pairs = []
            for arrays in recordings:
                graph = f"{folder}/{arrays.stem}.pb"
                flags = ["--freeze", "--to", "tf@" + release, "--device", "cpu", "--format", "json", "-o", graph]
                done = subprocess.run([args.opcompat, "migrate", arrays.with_suffix(""), *flags], capture_output=True, text=True)
                if done.returncode:
                    print(f"  {arrays.stem:20} NOT FROZEN: {' '.join((done.stdout + done.stderr).split())[:600]}", flush=True)
                    passed = False
                else:
                    Path(graph + ".json").write_text(done.stdout)
                    pairs += [graph + ".json", str(arrays)]
            quiet = dict(os.environ, TF_CPP_MIN_LOG_LEVEL="3", PYTHONWARNINGS="ignore")
            passed &= subprocess.run([python, str(Path(__file__).with_name("run.py")), *pairs], env=quiet).returncode == 0
    return passed


if __name__ == "__main__":
    sys.exit(not main())
