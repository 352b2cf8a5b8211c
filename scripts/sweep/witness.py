"""Runs each behaviour's witness in every release, and records the outcomes for the tests and the docs."""

import base64
import dataclasses
import json
import re
from collections.abc import Mapping
from pathlib import Path

import calls
from releases import Installed, Kind, Outcome, Release
from witnesses import WITNESSES

FOLDER = Path(__file__).resolve().parents[2] / "internal/graphdef/behaviour"


@dataclasses.dataclass
class Span:
    """Consecutive releases with one outcome."""

    first: Release
    last: Release
    outcome: Outcome


def shown(outcome: Outcome) -> str:
    """The values, or the first sentence of the message without the name of the node."""
    if outcome.kind == Kind.RUNS:
        return str(outcome)
    if outcome.kind == Kind.FAILS:
        return re.split(r" \[\[| for '|\. ", re.sub(r"\{\{.*?\}\} ?", "", str(outcome.answer)))[0][:120]
    return ""


def write(path: Path, rows: Mapping[str, object]) -> None:
    """A line for each witness, so that a diff names those that changed."""
    path.write_text("{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in sorted(rows.items())) + "\n}\n")


def record(installed: Installed) -> None:
    cases = [calls.to_case(name, call, installed.newest.ops) for name, call in WITNESSES.items()]
    spans: list[list[Span]] = [[] for _ in cases]
    for release in installed.releases:
        for own, outcome in zip(spans, installed.run(release, cases), strict=True):
            if own and own[-1].outcome.same(outcome):
                own[-1].last = release
            else:
                own.append(Span(release, release, outcome))
        release.close()
    rows, graphs = {}, {}
    for case, own in zip(cases, spans, strict=True):
        outcomes = []
        for span in own:
            # Equal numbers mean equal outcomes, so that a change which was undone can be seen.
            alike = next(i for i, other in enumerate(own) if other.outcome.same(span.outcome))
            outcomes.append(
                {
                    "first": span.first.line,
                    "last": span.last.line,
                    "ending": span.outcome.kind,
                    "alike": alike,
                    "shown": shown(span.outcome),
                }
            )
        rows[case.name] = {"call": calls.spell(WITNESSES[case.name]), "outcomes": outcomes}
        # As the first release with its ops wrote it, so that no attr is newer than a release of the tests.
        graph = next(filter(None, (release.written(case, installed.newest.ops) for release in installed.releases)))
        graphs[case.name] = base64.b64encode(graph).decode()
    write(FOLDER / "table/witnessed.json", rows)
    write(FOLDER / "testdata/witness_graphs.json", graphs)
    print(f"{len(cases)} witnesses ran in {len(installed.releases)} releases")
