#!/usr/bin/env python3
"""Measures opcompat beside its peers, on Linux, for docs/performance.md.

It needs the real data and the peers in ../shared, whose oracle/build.sh fills TF_DIR. WORK_DIR gets 6 GB of files, which a
later run uses again. The commands of a row take turns, and each figure is the least of the rounds, since other work on
the machine can only add to it. The exit code is 1 if ten times an input costs more than twelve times the CPU time or memory.
"""

import argparse
import fnmatch
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import costly_inputs
import costly_lite
import costly_state

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared"
# A fifth more than tenfold is left for caches and noise.
MAX_GROWTH = 12
OUTPUTS = ["out", "out.pb", "out.pbtxt", "out.tflite"]


class Cost(NamedTuple):
    clock: float
    cpu: float
    mib: float


@dataclass
class Command:
    words: list[str]
    exits: tuple[int, ...] = (0,)
    # It prints its own seconds on the clock and of CPU, so that its start is left out.
    times_itself: bool = False
    # For a peer that takes too long for every round.
    once: bool = False
    costs: list[Cost] = field(default_factory=list)

    def run(self) -> None:
        for path in map(Path, OUTPUTS):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        Path("/proc/self/clear_refs").write_text("5")  # A child's peak of memory starts at this process's, so that is reset.
        with open("stdout.txt", "w") as stdout, open("stderr.txt", "w") as stderr:
            start = time.perf_counter()
            child = subprocess.Popen(self.words, stdout=stdout, stderr=stderr)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = [time.perf_counter() - start, usage.ru_utime + usage.ru_stime]
        if os.waitstatus_to_exitcode(status) not in self.exits:
            sys.exit(f"failed: {' '.join(self.words)}\n{Path('stdout.txt').read_text()[-1000:]}{Path('stderr.txt').read_text()[-1000:]}")
        if self.times_itself:
            seconds = [float(word) for word in Path("stdout.txt").read_text().split()[-2:]]
        self.costs.append(Cost(seconds[0], seconds[1], usage.ru_maxrss / 1024))

    def least(self) -> Cost:
        return Cost(*map(min, zip(*self.costs)))


# A row's commands, by name. The first is compared with the second.
Race = dict[str, Command]


def opcompat(*words: object, exits: tuple[int, ...] = (0,)) -> Command:
    return Command(["./opcompat", *map(str, words)], exits)


def tensorflow(script: Path, *words: str) -> list[str]:
    return [str(Path("tf").readlink() / "e2.19.1/bin/python"), str(script), *words]


def made(name: str, make: Callable[[str], object]) -> str:
    """Returns the name of a file or folder, which is made unless an earlier run has finished it."""
    if not Path(name).exists():
        shutil.rmtree(name + ".part", ignore_errors=True)
        make(name + ".part")
        os.rename(name + ".part", name)
    return name


def saved_model(name: str) -> str:
    export = tensorflow(HERE / "benchmark_models.py", "export", name)
    return made(name, lambda path: subprocess.run([*export, path], check=True, capture_output=True))


def large(layers: int, width: int, *options: str) -> str:
    script, words = SHARED / "oracle/make_large.py", [str(layers), str(width), *options]
    return made("-".join(["large", *words]) + ".pb", lambda path: subprocess.run([sys.executable, script, path, *words], check=True))


def validate(model: str) -> Command:
    return opcompat("validate", model, "--against", "tf@2.19")


def migrate(model: str) -> Command:
    return opcompat("migrate", model, "--to", "tf@1.10", "-o", "out.pb")


def validate_model(name: str) -> Race:
    load = Command(tensorflow(HERE / "benchmark_models.py", "load", saved_model(name)), times_itself=True)
    return {"validate": validate(name), "tf.saved_model.load": load}


def migrate_model(name: str) -> Race:
    copy = Command(["sh", "-c", 'cp -r "$0" out && find out -exec sync {} +', saved_model(name)])
    return {"migrate": opcompat("migrate", name, "--to", "tf@1.15", "-o", "out"), "cp and sync": copy}


def inspect_model(name: str) -> Race:
    return {"inspect": opcompat("inspect", saved_model(name)), "validate": validate(name)}


def fleet() -> Race:
    made("fleet", lambda path: [shutil.copytree(saved_model("small"), f"{path}/{i}") for i in range(1000)])
    Path("fleet.txt").write_text("".join(f"fleet/{i}\n" for i in range(1000)))
    words = ["migrate", "--files-from", "fleet.txt", "--to", "tf@1.15", "--out-dir", "out", "--jobs"]
    return {f"--jobs {jobs}": opcompat(*words, jobs) for jobs in (2, 1)}


def check(files: list[str], names: list[str]) -> Race:
    paths = [str(SHARED / "registries" / file) for file in files]
    return {"check": opcompat("check", *(names or paths), exits=(1,)), "tfcheck": Command(["tf/tfcheck", *paths], exits=(0, 1))}


def strip_defaults(model: str) -> Command:
    return Command(tensorflow(SHARED / "oracle/strip_defaults.py", model, "out.pb"), once=True)


def weights() -> Race:
    model = large(256, 1024)
    copy = Command(["dd", "if=" + model, "of=out.pb", "bs=1M", "conv=fsync"])
    return {"migrate": migrate(model), "dd": copy, "validate": validate(model)}


def nodes(*options: str) -> Race:
    model = large(333333, 1, *options)
    others = {"validate": validate(model), "inspect": opcompat("inspect", model)}
    return {"migrate": migrate(model), "strip_defaults": strip_defaults(model), **others}


def freeze() -> Race:
    peer = Command(tensorflow(HERE / "benchmark_models.py", "freeze", saved_model("layers"), "out.pb"), once=True)
    return {"migrate": opcompat("migrate", "layers", "--freeze", "--to", "tf@1.15", "-o", "out.pb"), "TensorFlow's freezer": peer}


def registry(ops: int, version: int) -> str:
    """Writes a registry in which each version changes a tenth of the ops."""
    op = 'op { name: "Op%d" input_arg { name: "x%d" type: DT_FLOAT } attr { name: "a" type: "int" default_value { i: %d } } }\n'
    path = Path(f"ops-{ops}-{version}.pbtxt")
    path.write_text("".join(op % (i, i, (version + i % 10) // 10) for i in range(ops)))
    return str(path)


def snapshots(count: int) -> list[str]:
    def fill(store: str) -> None:
        for version in range(count):
            path = registry(2000, version)
            opcompat("snapshot", "add", f"lib@1.{version}", path, "--store", store, "--force").run()
            os.remove(path)

    return ["history", "show", "--in", "lib", "--store", made(f"store-{count}.db", fill)]


def growth(write: Callable[[int], list[str]], size: int, code: int = 0, larger_code: int = -1) -> Race:
    """A negative code for the larger size means that of the smaller."""
    return {f"{n:,}": opcompat(*write(n), exits=(c,)) for n, c in [(10 * size, code if larger_code < 0 else larger_code), (size, code)]}


def rows() -> Iterator[tuple[str, int, Callable[[], Race]]]:
    """Yields each row's name, its rounds, and what makes its files and commands."""
    for name in "resnet50", "bert":
        yield f"validate-{name}", 3, partial(validate_model, name)
        yield f"migrate-{name}", 7, partial(migrate_model, name)
        yield f"inspect-{name}", 15, partial(inspect_model, name)
    yield "fleet", 3, fleet
    yield "check-text", 41, partial(check, ["source/tf-1.15.0.pbtxt", "source/tf-2.21.0-dev.pbtxt"], [])
    yield "check-built-in", 41, partial(check, ["runtime/tf-1.14.0.pb", "runtime/tf-2.19.1.pb"], ["tf@1.14", "tf@2.19"])
    yield "weights", 3, weights
    yield "nodes-shared", 3, nodes
    yield "nodes-distinct", 3, partial(nodes, "distinct")
    yield "freeze", 3, freeze
    for name, row in {
        "ops": partial(growth, lambda n: ["check", registry(n, 0), registry(n, 1)], 2000, 1),
        "snapshots": partial(growth, snapshots, 25),
        "nodes": partial(growth, lambda n: migrate(large(n // 3, 1)).words[1:], 100_000),
        "consumers": partial(growth, costly_inputs.consumers, 5000),
        "arguments": partial(growth, costly_inputs.arguments, 5000),
        "selects": partial(growth, costly_inputs.selects, 5000),
        "constants": partial(growth, costly_inputs.constants, 500_000),
        "calls": partial(growth, costly_inputs.calls, 2000),
        "partitions": partial(growth, costly_state.partitions, 1000),
        "tables": partial(growth, costly_state.tables, 1000),
        "signatures": partial(growth, costly_state.signatures, 1000),
        "lite-operators": partial(growth, costly_lite.operators, 10_000),
        "unknown-ops": partial(growth, costly_inputs.unknown_ops, 5000),
        "doubling-rule": partial(growth, costly_inputs.doubling_rule, 40, 2),
        "unknown-fields": partial(growth, costly_inputs.unknown_fields, 1000, 0, 2),
    }.items():
        yield "growth-" + name, 3, row


def measure(name: str, rounds: int, race: Race) -> bool:
    for turn in range(rounds):
        for command in race.values():
            if not (turn and command.once):
                command.run()
    print(name)
    for title, command in race.items():
        cost = command.least()
        print(f"  {title:22} {cost.clock * 1000:9.1f} ms {cost.cpu * 1000:9.1f} ms of CPU {cost.mib:7.0f} MiB")
    first, second, *_ = (command.least() for command in race.values())
    ratio = Cost(*(a / b for a, b in zip(first, second)))
    holds = not name.startswith("growth-") or max(ratio.cpu, ratio.mib) <= MAX_GROWTH
    print(f"  {'ratio':22} {ratio.clock:9.3f}    {ratio.cpu:9.3f} {ratio.mib:17.2f}" + ("" if holds else "  GROWS TOO FAST"), flush=True)
    return holds


def main() -> bool:
    names = [name for name, _, _ in rows()]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, help="where releases are installed")
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a name or a pattern such as 'growth-*', else all: " + ", ".join(names))
    parser.add_argument("--rounds", type=int, help="how often to run each command, if not as often as its row says")
    parser.add_argument("--opcompat", type=Path, help="the program to measure, if not a new build")
    args = parser.parse_args()
    for pattern in args.rows:
        if not fnmatch.filter(names, pattern):
            parser.error(f"there is no row {pattern}")
    # A fresh install has no bytecode, and compiling TensorFlow at each start would count against the peers.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([SHARED / "oracle/build.sh", args.tf_dir, "2.19.1"], check=True)
    args.work_dir.mkdir(parents=True, exist_ok=True)
    program, tf = args.work_dir.resolve() / "opcompat", args.work_dir / "tf"
    if args.opcompat:
        shutil.copy(args.opcompat, program)
    else:
        os.environ["CGO_ENABLED"] = "0"  # as for a release
        subprocess.run(["go", "build", "-o", program, "./cmd/opcompat"], cwd=HERE.parent, check=True)
    tf.unlink(missing_ok=True)
    tf.symlink_to(args.tf_dir.resolve())
    os.chdir(args.work_dir)
    chosen = [row for row in rows() if any(fnmatch.fnmatch(row[0], pattern) for pattern in args.rows or ["*"])]
    held = [measure(name, args.rounds or rounds, make()) for name, rounds, make in chosen]
    return all(held)


if __name__ == "__main__":
    sys.exit(not main())
