"""Migrates graphs with opcompat, and holds each exit code against what the target then computes."""

import collections
import dataclasses
import enum
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from releases import Case, Installed, Kind, Outcome, Release, Way
from suites import Recorded


class Verdict(enum.StrEnum):
    SAME = "same"
    NEEDLESS = "same with a caveat"
    OPTIMIZED = "same as the source's optimizer"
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
    """The cases that run in the source, with or without oneDNN, as it would have written them."""
    found = []
    for case, meant, *runs in zip(
        cases, *(installed.run(way, cases) for way in (source.others[Way.UNOPTIMIZED], *source.ways)), strict=True
    ):
        if outcome := next((run for run in runs if run.kind == Kind.RUNS), None):
            written = dataclasses.replace(case, graph=source.written(case, installed.newest.ops) or b"")
            changed = meant.kind == Kind.RUNS and not meant.same(outcome)
            found.append(Recorded(written, meant if changed else outcome, case, runs[0] if changed else None))
    return found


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
                if one.generic and not report.get("rewrites"):  # The cache is likely to have it in this form.
                    case = one.generic
                migrated.append((dataclasses.replace(one, case=case), ", ".join(sorted({c["id"] for c in report.get("caveats") or []}))))
            elif report["outcome"] == "refused":
                rows.append(Row(one.case.name, Verdict.REFUSED, "; ".join(sorted({b["reason"] for b in report["blockers"]}))))
            else:
                rows.append(Row(one.case.name, Verdict.ERROR, report["error"]))
    runs = [installed.run(way, [one.case for one, _ in migrated]) for way in target.ways]
    return rows + [judge(one, caveats, outcomes) for (one, caveats), *outcomes in zip(migrated, *runs, strict=True)]


def judge(one: Recorded, caveats: str, outcomes: Sequence[Outcome]) -> Row:
    """The outcomes are the target's without oneDNN, and then with it."""
    wrong = [(way, got) for way, got in zip(("", "with oneDNN: "), outcomes, strict=False) if not got.same(one.outcome)]
    if not wrong:
        return Row(one.case.name, Verdict.NEEDLESS if caveats else Verdict.SAME, caveats)
    if one.optimized and all(got.same(one.optimized) for got in outcomes):
        return Row(one.case.name, Verdict.OPTIMIZED, caveats)
    way, got = wrong[0]
    if caveats:
        return Row(one.case.name, Verdict.WARNED, f"{caveats}: {way}{got}")
    return Row(one.case.name, Verdict.DIFFERS if got.kind == Kind.RUNS else Verdict.FAILS, f"{way}{got}, not {one.outcome}")


def report(title: str, rows: Sequence[Row], everything: bool) -> bool:
    """Prints the broken promises and the counts, and returns whether there was none."""
    for row in rows:
        if row.verdict in BROKEN or (everything and row.verdict != Verdict.SAME):
            print(row.verdict, row.name, row.why, sep="\t")
    counts = collections.Counter(row.verdict for row in rows)
    print(f"{title}: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict), flush=True)
    return not any(counts[verdict] for verdict in BROKEN)
