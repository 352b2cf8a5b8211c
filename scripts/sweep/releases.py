"""The installed releases, and what each makes of a case."""
import dataclasses
import enum
import functools
import hashlib
import os
import pickle
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensors
from c_api import RawTensor
from protos import GraphDef, KernelList, OpList
from worker import Answer, Job

# Signatures and kernel lists tell of these failures, so they are no behaviours.
UNSUPPORTED = re.compile(
    r"No OpKernel was registered|no supported kernel|No registered '\w+' OpKernel|Op type not registered|"
    r"not in the list of allowed values|is not available in GraphDef version|NodeDef missing attr|NodeDef mentions attr|"
    r"invalid DataType|Unrecognized type string")
ENVIRONMENT = {
    "TF_CPP_MIN_LOG_LEVEL": "3", "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": "",
    "MALLOC_PERTURB_": "165",  # so that an output which a kernel leaves unset is the same in every run
}
BATCH = 1000
OLDEST = 1, 3  # Earlier wheels do not export the C API.
FIRST_WITH_ONEDNN = 2, 9  # The first that turns it on by itself.


class Way(enum.StrEnum):
    """How a release runs a graph."""

    PLAIN = "plain"
    ONEDNN = "onednn"
    UNOPTIMIZED = "unoptimized"  # each node on its own kernel, which is what the graph means


@dataclasses.dataclass(frozen=True)
class Case:
    name: str
    op: str  # what a change is reported under
    graph: bytes
    feeds: dict[str, RawTensor]
    fetches: list[str]
    # Whether the graph goes to TensorFlow as it is, and not as that release would have written it.
    verbatim: bool = False

    @functools.cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(repr((self.graph, self.feeds, self.fetches, self.verbatim)).encode()).digest()[:16]


class Kind(enum.StrEnum):
    RUNS = "runs"
    FAILS = "fails"
    CRASHES = "crashes"
    UNSUPPORTED = "unsupported"


@dataclasses.dataclass(frozen=True)
class Outcome:
    answer: Answer
    # Whether the release runs the graph without its optimizer. Then a kernel that it lacks is for a node of the optimizer's.
    supported: bool = False

    @functools.cached_property
    def kind(self) -> Kind:
        if isinstance(self.answer, str):
            return Kind.UNSUPPORTED if UNSUPPORTED.search(self.answer) and not self.supported else Kind.FAILS
        return Kind.CRASHES if self.answer is None else Kind.RUNS

    def same(self, other: "Outcome") -> bool:
        """All failures are alike, crashes included."""
        if isinstance(self.answer, list) and isinstance(other.answer, list):
            return all(map(tensors.same, self.answer, other.answer))
        return self.kind == other.kind or {self.kind, other.kind} == {Kind.FAILS, Kind.CRASHES}

    def __str__(self) -> str:
        if isinstance(self.answer, list):
            return "; ".join(map(tensors.show, self.answer))
        return f"{self.kind}: {self.answer}" if self.answer else str(self.kind)


class Release:
    """One TensorFlow, run in one way. Its process starts when the cache first lacks an answer, and lives until close."""

    def __init__(self, folder: Path, cache: sqlite3.Connection, way: Way = Way.PLAIN) -> None:
        self.version, self.way = folder.name[1:], way
        self.name = self.version if way == Way.PLAIN else f"{self.version} {way}"
        self.number = tuple(map(int, self.version.split(".")))
        self.line = self.version.rpartition(".")[0]
        self.python = folder / "bin/python"
        self.cache = cache
        self.process: subprocess.Popen[bytes] | None = None
        self.others = {other: Release(folder, cache, other) for other in Way if way == Way.PLAIN != other}

    @property
    def ways(self) -> list["Release"]:
        """The ways in which a user may meet this release."""
        return [self, self.others[Way.ONEDNN]] if self.number >= FIRST_WITH_ONEDNN else [self]

    def start(self) -> subprocess.Popen[bytes]:
        if self.process is None:
            self.scratch = tempfile.TemporaryDirectory()  # for graphs that write files
            self.process = subprocess.Popen(
                [self.python, Path(__file__).resolve().with_name("worker.py"), "early" if self.number < OLDEST else self.way],
                cwd=self.scratch.name,
                env=os.environ | ENVIRONMENT | {"TF_ENABLE_ONEDNN_OPTS": str(int(self.way == Way.ONEDNN))},
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            self.store([(b"", self.receive())])
        return self.process

    def receive(self) -> Any:
        assert self.process and self.process.stdout
        try:
            return pickle.load(self.process.stdout)
        except EOFError:
            raise SystemExit(f"sweep: the worker of {self.version} stopped. To see why, run: {self.python} worker.py") from None

    def close(self) -> None:
        for other in self.others.values():
            other.close()
        if self.process:
            self.process.communicate()
            self.scratch.cleanup()
            self.process = None

    def store(self, rows: list[tuple[bytes, object]]) -> None:
        with self.cache:
            self.cache.executemany("replace into answers values (?, ?, ?)", [(self.name, k, pickle.dumps(v)) for k, v in rows])

    def stored(self, key: bytes) -> bytes | None:
        row = self.cache.execute("select answer from answers where release = ? and digest = ?", (self.name, key)).fetchone()
        return row[0] if row else None

    def description(self) -> tuple[bytes, bytes, bytes]:
        if not self.stored(b""):
            self.start()
        ops, kernels, empty_graph = pickle.loads(self.stored(b"") or b"")
        return ops, kernels, empty_graph

    @functools.cached_property
    def ops(self) -> dict[str, Any]:
        return {op.name: op for op in OpList.FromString(self.description()[0]).op}

    @functools.cached_property
    def kernels(self) -> list[Any]:
        return [k for k in KernelList.FromString(self.description()[1]).kernel if k.device_type == "CPU" and not k.label]

    @functools.cached_property
    def producer(self) -> int:
        return int(GraphDef.FromString(self.description()[2]).versions.producer)

    def written(self, case: Case, defaults: dict[str, Any]) -> bytes | None:
        """The graph as this release would write it, or None if it lacks an op, or an attr that is not at its default."""
        graph = GraphDef.FromString(case.graph)
        graph.versions.producer = self.producer
        functions = {function.signature.name for function in graph.library.function}
        for node in [*graph.node, *(node for function in graph.library.function for node in function.node_def)]:
            if node.op in functions:
                continue
            if node.op not in self.ops:
                return None
            for name in set(node.attr) - {attr.name for attr in self.ops[node.op].attr}:
                known = defaults[node.op].attr if node.op in defaults else []
                if name[0] != "_" and not any(a.name == name and a.default_value == node.attr[name] for a in known):
                    return None
                if name[0] != "_":
                    del node.attr[name]
        for node in graph.node:
            node.device = "/device:CPU:0"  # or some builds fall back on XLA_CPU
        return bytes(graph.SerializeToString())

    def run(self, cases: Sequence[Case], defaults: dict[str, Any]) -> list[Outcome]:
        missing = [case for case in cases if not self.stored(case.digest)]
        for first in range(0, len(missing), BATCH):
            jobs: dict[bytes, Job] = {}
            rows: list[tuple[bytes, object]] = []
            for case in missing[first:first + BATCH]:
                if graph := case.graph if case.verbatim else self.written(case, defaults):
                    jobs[case.digest] = graph, case.feeds, case.fetches
                else:
                    rows.append((case.digest, "Op type not registered, or not with these attrs"))
            if jobs:
                pipe = self.start().stdin
                assert pipe
                pickle.dump(list(jobs.values()), pipe, protocol=4)
                pipe.flush()
                rows += zip(jobs, self.receive(), strict=True)
            self.store(rows)
        return [Outcome(pickle.loads(self.stored(case.digest) or b"")) for case in cases]


class Installed:
    """The last patch of each line in a folder that has e<release>/bin/python, oldest first."""

    def __init__(self, folder: Path, cache_file: Path) -> None:
        cache_file.parent.mkdir(parents=True, exist_ok=True)
        cache = sqlite3.connect(cache_file, timeout=600)
        cache.execute("pragma journal_mode = wal")
        cache.execute("pragma synchronous = off")
        cache.execute("create table if not exists answers (release, digest, answer, primary key (release, digest))")
        found = [Release(path.parents[1], cache) for path in folder.resolve().glob("e[0-9]*/bin/python")]
        self.releases = list({r.line: r for r in sorted(found, key=lambda r: r.number) if r.number >= OLDEST}.values())
        self.early = [r for r in sorted(found, key=lambda r: r.number) if r.number < OLDEST]
        if not self.releases:
            raise SystemExit(f"sweep: {folder} has no e<release>/bin/python")
        self.newest = self.releases[-1]

    def named(self, name: str) -> Release:
        for release in self.releases:
            if name in (release.version, release.line):
                return release
        raise SystemExit(f"sweep: release {name} is not installed")

    def run(self, release: Release, cases: Sequence[Case]) -> list[Outcome]:
        return release.run(cases, self.newest.ops)

    def close(self) -> None:
        for release in self.early + self.releases:
            release.close()
