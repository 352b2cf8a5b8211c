"""Runs each behaviour's witness in every release, and records the outcomes for the tests, the docs and diagnose.

What is on record for a witness that has not changed stays. So a new release needs only itself installed, and a new witness needs all.
"""

import base64
import dataclasses
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import calls
import optimizer_witnesses
import tensors
import witnesses
from releases import Case, Installed, Kind, Outcome, Release, Way
from worker import Answer

ROOT = Path(__file__).resolve().parents[2]
OUTCOMES = ROOT / "internal/graphdef/behaviour/table/witnessed.json"
GRAPHS = ROOT / "internal/graphdef/behaviour/testdata/witness_graphs.json"
ANSWERS = ROOT / "scripts/sweep/answers.json"  # the outcomes in full, with which those of a new release are compared
WORDINGS = ROOT / "internal/job/diagnose/wordings.jsonl"
WITNESSES = witnesses.WITNESSES | optimizer_witnesses.WITNESSES


@dataclasses.dataclass
class Span:
    """Consecutive lines with the same outcomes."""

    lines: list[str]
    plain: Outcome
    onednn: Outcome | None  # where it is another


@dataclasses.dataclass
class Record:
    digest: str  # of the call
    spans: list[Span] = dataclasses.field(default_factory=list)
    graph: str = ""
    wordings: list[dict[str, str]] = dataclasses.field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return [line for span in self.spans for line in span.lines]

    def add(self, line: str, plain: Outcome, onednn: Outcome | None = None) -> None:
        """Records a line's outcomes, in place of any that it had."""
        by_line = {known: (span.plain, span.onednn) for span in self.spans for known in span.lines} | {line: (plain, onednn)}
        self.spans = []
        for known in sorted(by_line, key=number):
            self.append(known, *by_line[known])

    def append(self, line: str, plain: Outcome, onednn: Outcome | None) -> None:
        onednn = None if onednn is None or onednn.same(plain) else onednn
        last = self.spans[-1] if self.spans else None
        if last and last.plain.same(plain) and (last.onednn.same(onednn) if last.onednn and onednn else last.onednn is onednn):
            last.lines.append(line)
        else:
            self.spans.append(Span([line], plain, onednn))

    def note_wording(self, release: str, name: str, outcome: Outcome) -> None:
        if outcome.kind == Kind.FAILS and all(cause(row["text"]) != cause(str(outcome.answer)) for row in self.wordings):
            self.wordings.append({"release": release, "behaviour": name, "text": str(outcome.answer)})

    def described(self, outcome: Outcome) -> dict[str, object]:
        # Equal numbers mean equal outcomes, so that a change which was undone can be seen.
        every = [span.plain for span in self.spans] + [span.onednn for span in self.spans if span.onednn]
        alike = next(i for i, other in enumerate(every) if other.same(outcome))
        shown = {Kind.RUNS: str(outcome), Kind.FAILS: cause(str(outcome.answer))[:120]}.get(outcome.kind, "")
        return {"ending": outcome.kind, "alike": alike, "shown": shown}

    def outcomes(self) -> list[dict[str, object]]:
        return [
            {"first": span.lines[0], "last": span.lines[-1]}
            | self.described(span.plain)
            | ({"onednn": self.described(span.onednn)} if span.onednn else {})
            for span in self.spans
        ]


def cause(message: str) -> str:
    """The first sentence of a message, without the name of the node."""
    return re.split(r" \[\[| for '|\. ", re.sub(r"\{\{.*?\}\} ?", "", message))[0]


def digest(given: object) -> str:
    """Unlike the graph, this does not change with the attrs that a later release adds."""

    def plain(x: Any) -> object:
        return repr(tensors.to_raw(x)) if hasattr(x, "dtype") and hasattr(x, "ravel") else vars(x)

    return hashlib.sha256(json.dumps(given, default=plain).encode()).hexdigest()[:16]


def packed(outcome: Outcome | None) -> object:
    if outcome is None:
        return "same"
    if isinstance(outcome.answer, list):
        return [[dtype, shape, [base64.b64encode(item).decode() for item in items]] for dtype, shape, items in outcome.answer]
    return {"error": None if outcome.answer is None else outcome.answer[:400], "supported": outcome.supported}


def unpacked(row: Any) -> Outcome:
    if isinstance(row, dict):
        return Outcome(row["error"], row["supported"])
    answer: Answer = [(dtype, tuple(shape), tuple(map(base64.b64decode, items))) for dtype, shape, items in row]
    return Outcome(answer)


def read() -> dict[str, Record]:
    """The record of each witness, which is empty if the witness is new or has changed."""
    records = {name: Record(digest(call)) for name, call in WITNESSES.items()}
    answers, graphs = json.loads(ANSWERS.read_text()), json.loads(GRAPHS.read_text())
    for name, own in records.items():
        if name in graphs and answers.get(name, {}).get("call") == own.digest:
            for lines, plain, onednn in answers[name]["spans"]:
                own.spans.append(Span(lines.split(), unpacked(plain), None if onednn == "same" else unpacked(onednn)))
            own.graph = graphs[name]
    for row in map(json.loads, WORDINGS.read_text().splitlines()):
        if row["behaviour"] in records and records[row["behaviour"]].spans:
            records[row["behaviour"]].wordings.append(row)
    return records


def write(path: Path, rows: Mapping[str, object]) -> None:
    """A line for each witness, so that a diff names those that changed."""
    path.write_text("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(rows.items())) + "\n}\n")


def save(records: Mapping[str, Record]) -> None:
    write(OUTCOMES, {name: {"call": calls.spell(WITNESSES[name]), "outcomes": own.outcomes()} for name, own in records.items()})
    write(GRAPHS, {name: own.graph for name, own in records.items()})
    spans = {name: [[" ".join(s.lines), packed(s.plain), packed(s.onednn)] for s in own.spans] for name, own in records.items()}
    write(ANSWERS, {name: {"call": own.digest, "spans": spans[name]} for name, own in records.items()})
    WORDINGS.write_text("".join(json.dumps(row) + "\n" for _, own in sorted(records.items()) for row in own.wordings))


def number(line: str) -> tuple[int, ...]:
    return tuple(map(int, line.split(".")))


def check_installed(installed: Installed, records: Mapping[str, Record]) -> None:
    """A record with a gap would pass for one of every release."""
    present = {release.line for release in installed.releases}
    every = present.union(*(own.lines for own in records.values()))
    for name, own in records.items():
        if absent := sorted(every - present - set(own.lines), key=number):
            raise SystemExit(f"sweep: the witness {name} is new or has changed, and must also run in {', '.join(absent)}. Install those")


def run(installed: Installed, release: Release, cases: list[Case]) -> list[list[Outcome]]:
    """The outcomes of each case, in each way."""
    runs = [list(outcomes) for outcomes in zip(*(installed.run(way, cases) for way in release.ways), strict=True)]
    doubtful = [i for i, case in enumerate(cases) if case.name in optimizer_witnesses.WITNESSES and runs[i][-1].kind == Kind.UNSUPPORTED]
    for i, unoptimized in zip(doubtful, installed.run(release.others[Way.UNOPTIMIZED], [cases[i] for i in doubtful]), strict=True):
        runs[i] = [Outcome(outcome.answer, unoptimized.kind == Kind.RUNS) for outcome in runs[i]]
    return runs


def record(installed: Installed, again: Release | None) -> None:
    records = read()
    check_installed(installed, records)
    cases: list[Case] = [calls.to_case(name, call, installed.newest.ops) for name, call in WITNESSES.items()]
    ran = 0
    for release in installed.releases:
        due = [case for case in cases if release is again or release.line not in records[case.name].lines]
        for case, outcomes in zip(due, run(installed, release, due), strict=True):
            own = records[case.name]
            own.add(release.line, *outcomes)
            for outcome in outcomes:
                own.note_wording(release.version, case.name, outcome)
            # As the first release with its ops wrote it, so that no attr is newer than a release of the tests.
            own.graph = own.graph or base64.b64encode(release.written(case, installed.newest.ops) or b"").decode()
        ran += len(due)
        release.close()
    save(records)
    print(f"{len(cases)} witnesses are on record. This took {ran} pairs of a witness and a release")
