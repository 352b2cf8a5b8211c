"""Migrates graphs with opcompat, and holds each exit code against what the target then computes."""

import collections
import dataclasses
import enum
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from releases import Case, Installed, Kind, Release
from suites import Recorded


class Verdict(enum.StrEnum):
    SAME = "same"
    NEEDLESS = "same with a caveat"
    REFUSED = "refused"
    WARNED = "warned"
    FAILS = "FAIL"
    DIFFERS = "DIFFER"
    ERROR = "ERROR"


BROKEN = (Verdict.FAILS, Verdict.DIFFERS, Verdict.ERROR)


@dataclasses.dataclass(frozen=True)
class Row:
    name: str
    verdict: Verdict
    why: str


def record(installed: Installed, source: Release, cases: Sequence[Case]) -> list[Recorded]:
    """The cases that run in the source, as it would have written them."""
    return [
        Recorded(dataclasses.replace(case, graph=source.written(case, installed.newest.ops) or b""), outcome)
        for case, outcome in zip(cases, installed.run(source, cases), strict=True)
        if outcome.kind == Kind.RUNS
    ]


def audit(installed: Installed, opcompat: Path, recorded: Sequence[Recorded], target: Release, flags: Sequence[str] = ()) -> list[Row]:
    rows, migrated = [], []
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for number, one in enumerate(recorded):
            (work / f"{number}.pb").write_bytes(one.case.graph)
        command = [
            str(opcompat.resolve()),
            "migrate",
            "-",
            "--to",
            "tf@" + target.line,
            "--device",
            "cpu",
            "--out-dir",
            "out",
            "--format",
            "json",
            *flags,
        ]
        names = "".join(f"{number}.pb\n" for number in range(len(recorded)))
        reports = subprocess.run(command, cwd=work, input=names, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
        if len(reports) != len(recorded):
            raise SystemExit(f"sweep: opcompat reported on {len(reports)} of {len(recorded)} graphs")
        for one, report in zip(recorded, map(json.loads, reports), strict=True):
            if report["outcome"] == "migrated":
                case = dataclasses.replace(one.case, graph=(work / report["output"]).read_bytes(), verbatim=True)
                migrated.append((Recorded(case, one.outcome), ", ".join(sorted({c["id"] for c in report.get("caveats") or []}))))
            elif report["outcome"] == "refused":
                rows.append(Row(one.case.name, Verdict.REFUSED, "; ".join(sorted({b["reason"] for b in report["blockers"]}))))
            else:
                rows.append(Row(one.case.name, Verdict.ERROR, report["error"]))
    for (one, caveats), got in zip(migrated, installed.run(target, [one.case for one, _ in migrated]), strict=True):
        if got.same(one.outcome):
            rows.append(Row(one.case.name, Verdict.NEEDLESS if caveats else Verdict.SAME, caveats))
        elif caveats:
            rows.append(Row(one.case.name, Verdict.WARNED, caveats))
        else:
            rows.append(Row(one.case.name, Verdict.DIFFERS if got.kind == Kind.RUNS else Verdict.FAILS, f"{got}, not {one.outcome}"))
    return rows


def report(title: str, rows: Sequence[Row], everything: bool) -> bool:
    """Prints the broken promises and the counts, and returns whether there was none."""
    for row in rows:
        if row.verdict in BROKEN or (everything and row.verdict != Verdict.SAME):
            print(row.verdict, row.name, row.why, sep="\t")
    counts = collections.Counter(row.verdict for row in rows)
    print(f"{title}: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict), flush=True)
    return not any(counts[verdict] for verdict in BROKEN)
