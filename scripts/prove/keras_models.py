#!/usr/bin/env python3
"""Migrates whole Keras models from TensorFlow 2.18, and runs the results.

Usage: scripts/prove/keras_models.py TF_DIR WORK_DIR [MODEL...]

Each model is exported with random weights, as a frozen graph and as a
SavedModel, into WORK_DIR, where a later run finds it again. A refusal is a
valid outcome. The exit code is 1 if a migrated model fails or differs.
"""
import json
import shutil
import subprocess
import sys
from pathlib import Path

from releases import python

HERE = Path(__file__).resolve().parent
MODELS = ["resnet", "efficientnet", "convnext", "mobilenet", "unet", "lstm", "text"]
TARGETS = ["2.8.1", "2.4.3", "1.14.0", "1.10.0"]


def worker(tf_dir, release, *args):
    done = subprocess.run([python(tf_dir, release), "-B", HERE / "keras_worker.py", *args], capture_output=True, text=True)
    return "same" if done.returncode == 0 else "WRONG: " + " ".join(done.stderr.split())[-400:]


def main(tf_dir, work, *names):
    work, wrong = Path(work).resolve(), False
    subprocess.run(["go", "build", "-o", work / "opcompat", "./cmd/opcompat"], cwd=HERE.parent.parent, check=True)
    for name in names or MODELS:
        folder = work / name
        if not (folder / "io.npz").exists() and (verdict := worker(tf_dir, "2.18.0", "export", folder)) != "same":
            sys.exit(f"cannot export {name}: {verdict}")
        for form in ("frozen.pb", "saved"):
            for target in TARGETS:
                out = folder / "migrated" / form
                done = subprocess.run([work / "opcompat", "migrate", folder / form, "--to", "tf@" + target, "-o", out, "--format", "json"],
                                      stdout=subprocess.PIPE, text=True)
                blockers = json.loads(done.stdout)["blockers"]
                if blockers:
                    verdict = "refused: " + ", ".join(sorted({b.get("op", b["reason"]) for b in blockers}))
                else:
                    verdict = worker(tf_dir, target, "run", folder, out)
                    shutil.rmtree(out.parent)
                wrong = wrong or verdict.startswith("WRONG")
                print(f"{name:13} {form:10} {target:7} {verdict}", flush=True)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
