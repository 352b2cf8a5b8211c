#!/usr/bin/env python3
"""Proves each migration rule in real TensorFlow.

Usage: scripts/prove/prove.py TF_DIR [NAME_PREFIX...]

Each case is built and run in the release that it stands for, migrated, and run
again in each target. Releases that TF_DIR lacks are installed from conda-forge
with micromamba. After a whole run without a failure, the graphs and the digests
of their proven results go to migrate/testdata/cases, where go test checks them.
"""
import collections
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from releases import python

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def step(tf_dir, name, release, folder, cases):
    """Runs a step of worker.py. A case that crashes TensorFlow does not stop the rest."""
    answers, left = {}, list(cases)
    while True:
        done = subprocess.run([python(tf_dir, release), "-B", HERE / "worker.py", name, release, folder, *left], capture_output=True, text=True)
        answers.update((row["name"], row) for row in map(json.loads, done.stdout.splitlines()))
        left = [case for case in left if case not in answers]
        if left:
            answers[left.pop(0)] = {"error": "TensorFlow crashed: " + done.stderr.strip()[-400:]}
        if not left:
            return answers or sys.exit(done.stderr)


def each_release(tf_dir, name, folder, pairs, failures):
    """Runs a step for (case, release) pairs, and returns those that passed."""
    by_release, passed = collections.defaultdict(list), []
    for case, release in pairs:
        by_release[release].append(case)
    for release, cases in by_release.items():
        for case, answer in step(tf_dir, name, release, folder, cases).items():
            if "error" in answer:
                failures.append(f"{case} in {release} ({name}): {answer['error']}")
            else:
                passed.append((case, release))
    return passed


def migrate(opcompat, folder, case, target, failures):
    """Returns the row of proven.tsv, or None."""
    out = folder / f"{case['name']}.{target}.pb"
    command = [opcompat, "migrate", folder / f"{case['name']}.pb", "--to", "tf@" + target, "-o", out, "--format", "json", *case["flags"]]
    done = subprocess.run(command, capture_output=True, text=True)
    want = 1 if target in case["refused_on"] else 0
    if done.returncode != want:
        reasons = sorted({b["reason"] for b in json.loads(done.stdout)["blockers"]}) if done.stdout else done.stderr
        failures.append(f"{case['name']} to {target}: exit {done.returncode}: {reasons}")
        return None
    result = "refused" if want else hashlib.sha256(out.read_bytes()).hexdigest()[:16]
    return [case["name"], target, " ".join(case["flags"]), " ".join(json.loads(done.stdout)["rewrites"]), result]


def main(tf_dir, *prefixes):
    failures = []
    with tempfile.TemporaryDirectory() as tmp:
        folder = Path(tmp)
        opcompat = folder / "opcompat"
        subprocess.run(["go", "build", "-o", opcompat, "./cmd/opcompat"], cwd=ROOT, check=True)
        cases = {name: case for name, case in step(tf_dir, "describe", "1.10.0", folder, []).items() if name.startswith(prefixes or "")}
        built = each_release(tf_dir, "build", folder, [(name, case["built_in"]) for name, case in cases.items()], failures)
        recorded = each_release(tf_dir, "record", folder, [(name, cases[name]["made_by"]) for name, _ in built], failures)
        rows = [migrate(opcompat, folder, cases[name], target, failures)
                for name, _ in sorted(recorded) for target in cases[name]["targets"] + cases[name]["refused_on"]]
        rows = [row for row in rows if row]
        same = each_release(tf_dir, "compare", folder, [row[:2] for row in rows if row[-1] != "refused"], failures)
        if not failures and not prefixes:
            keep(folder, cases, rows)
    print(*sorted(failures), sep="\n")
    refused = sum(row[-1] == "refused" for row in rows)
    print(f"{len(cases)} cases: {len(same)} migrations computed the same, {refused} were refused as they must be, {len(failures)} failed")
    return 1 if failures else 0


def keep(folder, cases, rows):
    kept = ROOT / "migrate/testdata/cases"
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    for name in cases:
        shutil.copy(folder / f"{name}.pb", kept)
    (kept / "proven.tsv").write_text("".join("\t".join(row) + "\n" for row in [["case", "target", "flags", "rules", "result"], *rows]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
