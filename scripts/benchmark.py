#!/usr/bin/env python3
"""Measures opcompat beside its peers, in one run, on Linux.

Usage: scripts/benchmark.py TF_DIR WORK_DIR [check|heavy|wide|scale|costs]...

It needs the real data and the peers in ../shared, whose oracle/build.sh fills
TF_DIR. WORK_DIR gets 4 GB of files. Commands take turns, so that noise hits
them alike, and each figure is a median. The exit code is 1 if a target is missed.
"""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import costly_inputs

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def once(command):
    """Returns the seconds that a command took and its peak memory in MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    allowed = (0, 1) if "check" in command or command[0] == Path("tfcheck").resolve() else (0,)
    if "--rules" in command or str(command[-1]).startswith("fields-"):
        allowed = (0, 2)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return seconds, usage.ru_maxrss / 1024


def race(rounds, **commands):
    samples = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            samples[name].append(once(command))
            Path("out.pb").unlink(missing_ok=True)
    medians = {name: tuple(map(statistics.median, zip(*runs))) for name, runs in samples.items()}
    for name, (seconds, mib) in medians.items():
        print(f"  {name:16} {seconds * 1000:9.1f} ms {mib:7.0f} MiB")
    return medians


def meets(what, value, limit):
    print(f"  {what}: {value:.3f}, target at most {limit}: {'met' if value <= limit else 'MISSED'}", flush=True)
    return value <= limit


def large(name, layers, width, *options):
    if not Path(name).exists():
        subprocess.run([sys.executable, SHARED / "oracle/make_large.py", name + ".part", str(layers), str(width), *options], check=True)
        os.rename(name + ".part", name)
    return name


def migrate(model):
    return ["./opcompat", "migrate", model, "--to", "tf@1.10", "-o", "out.pb"]


def strip_defaults(model):
    return [Path("python").readlink(), SHARED / "oracle/strip_defaults.py", model, "out.pb"]


def check():
    tfcheck, met = Path("tfcheck").resolve(), True
    source = [SHARED / "registries/source" / name for name in ("tf-1.15.0.pbtxt", "tf-2.21.0-dev.pbtxt")]
    runtime = [SHARED / "registries/runtime" / name for name in ("tf-1.14.0.pb", "tf-2.19.1.pb")]
    for title, ours, theirs, limit in (("two source registries", source, source, 0.3), ("two built-in releases", ["tf@1.14", "tf@2.19"], runtime, 0.3)):
        print("check of", title)
        m = race(61, opcompat=["./opcompat", "check", *ours], tfcheck=[tfcheck, *theirs])
        met &= meets("time ratio", m["opcompat"][0] / m["tfcheck"][0], limit)
    return met


def heavy():
    print("1 GiB of weights")
    model = large("heavy.pb", 256, 1024)
    m = race(5, migrate=migrate(model), dd=["dd", "if=" + model, "of=out.pb", "bs=1M", "conv=fsync"],
             validate=["./opcompat", "validate", model, "--against", "tf@2.18"])
    race(1, strip_defaults=strip_defaults(model))
    return meets("time ratio to dd", m["migrate"][0] / m["dd"][0], 1.1) & meets("MiB", m["migrate"][1], 50)


def wide():
    met = True
    for title, model, time_limit, memory_limit in (("a million nodes", large("wide.pb", 333333, 1), 0.06, 0.25),
                                                   ("a million distinct nodes", large("distinct.pb", 333333, 1, "distinct"), 0.2, 0.5)):
        print(title)
        m = race(3, migrate=migrate(model), strip_defaults=strip_defaults(model),
                 validate=["./opcompat", "validate", model, "--against", "tf@2.18"], inspect=["./opcompat", "inspect", model])
        ours, theirs = m["migrate"], m["strip_defaults"]
        met &= meets("time ratio", ours[0] / theirs[0], time_limit) & meets("memory ratio", ours[1] / theirs[1], memory_limit)
    return met


def registry(ops, version):
    """Writes a registry in which each version changes a tenth of the ops."""
    path = Path(f"ops-{ops}-{version}.pbtxt")
    path.write_text("".join(
        f'op {{ name: "Op{i}" input_arg {{ name: "x{i}" type: DT_FLOAT }} attr {{ name: "a" type: "int" default_value {{ i: {(version + i % 10) // 10} }} }} }}\n'
        for i in range(ops)))
    return path


def history(snapshots):
    store = Path(f"store-{snapshots}.db")
    if not store.exists():
        for version in range(snapshots):
            path = registry(2000, version)
            subprocess.run(["./opcompat", "snapshot", "add", f"lib@1.{version}", path, "--store", store], check=True, stdout=subprocess.DEVNULL)
            path.unlink()
    return ["./opcompat", "history", "show", "--in", "lib", "--store", store]


def scale():
    """Ten times the input may cost ten times as much, with a fifth more for caches and noise."""
    met = True
    for title, sizes, command in (
            ("check, by ops", (2000, 20000), lambda n: ["./opcompat", "check", registry(n, 0), registry(n, 1)]),
            ("history, by snapshots", (25, 250), history),
            ("migrate, by layers of three nodes", (33333, 333333), lambda n: migrate(large("wide.pb" if n == 333333 else f"wide-{n}.pb", n, 1)))):
        print(title)
        small, big = race(5, **{str(n): command(n) for n in sizes}).values()
        met &= meets("growth in time", big[0] / small[0], 12) & meets("growth in memory", big[1] / small[1], 12)
    return met


def costs():
    """The same bound, on inputs that are made to be costly."""
    met = True
    for write, size in ((costly_inputs.consumers, 5000), (costly_inputs.arguments, 5000), (costly_inputs.selects, 5000),
                        (costly_inputs.constants, 500000), (costly_inputs.unknown_ops, 5000), (costly_inputs.doubling_rule, 40),
                        (costly_inputs.unknown_fields, 1000)):
        print(write.__doc__)
        small, big = race(3, **{str(n): ["./opcompat", *write(n)] for n in (size, 10 * size)}).values()
        met &= meets("growth in time", big[0] / small[0], 12) & meets("growth in memory", big[1] / small[1], 12)
    return met


def main(tf_dir, work, *names):
    tf_dir, work = Path(tf_dir).resolve(), Path(work).resolve()
    subprocess.run([SHARED / "oracle/build.sh", tf_dir], check=True)
    subprocess.run(["go", "build", "-o", work / "opcompat", "./cmd/opcompat"], cwd=ROOT, env=dict(os.environ, CGO_ENABLED="0"), check=True)
    os.chdir(work)
    for name, peer in (("tfcheck", "tfcheck"), ("python", "e2.19.1/bin/python")):
        Path(name).unlink(missing_ok=True)
        Path(name).symlink_to(tf_dir / peer)
    parts = {part.__name__: part for part in (check, heavy, wide, scale, costs)}
    return int(not all([parts[name]() for name in names or parts]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
