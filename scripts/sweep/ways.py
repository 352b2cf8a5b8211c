"""Finds the graphs on which a release disagrees with itself: with and without its optimizer, and with and without oneDNN."""

import collections
import itertools
import sys
from collections.abc import Iterator, Sequence

from releases import Case, Installed, Kind, Outcome, Release, Way

# What is wrong, and the outcomes that show it: the wrong one, and then the other.
Fault = tuple[str, Outcome, Outcome]


def faults(unoptimized: Outcome, plain: Outcome, onednn: Outcome | None = None) -> Iterator[Fault]:
    def verb(outcome: Outcome) -> str:
        return "changes the result" if outcome.kind == Kind.RUNS else "fails"

    if unoptimized.kind == Kind.RUNS and not plain.same(unoptimized):
        yield "the optimizer " + verb(plain), plain, unoptimized
    if onednn is None or onednn.same(plain) or onednn.same(unoptimized):
        return
    if plain.kind == Kind.RUNS:
        yield "oneDNN " + verb(onednn), onednn, plain
    elif onednn.kind == Kind.RUNS:
        yield "only oneDNN runs it", plain, onednn


def find(installed: Installed, cases: Sequence[Case], releases: Sequence[Release]) -> dict[tuple[int, str], dict[str, Fault]]:
    """Returns, for the number of a case and what is wrong with it, the fault in each line that has it."""
    found: dict[tuple[int, str], dict[str, Fault]] = collections.defaultdict(dict)
    for release in releases:
        print(f"{release.version}: {len(cases)} graphs", file=sys.stderr, flush=True)
        runs = [installed.run(way, cases) for way in (release.others[Way.UNOPTIMIZED], *release.ways)]
        release.close()
        for number, outcomes in enumerate(zip(*runs, strict=True)):
            for fault in faults(*outcomes):
                found[number, fault[0]][release.line] = fault
    return found


def spans(lines: Sequence[str], releases: Sequence[Release]) -> str:
    runs = [[r.line for r in run] for among, run in itertools.groupby(releases, lambda r: r.line in lines) if among]
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)


def report(installed: Installed, cases: Sequence[Case], releases: Sequence[Release], examples: int) -> None:
    groups = collections.defaultdict(list)
    for (number, what), by_line in find(installed, cases, releases).items():
        groups[cases[number].op, what, spans(list(by_line), releases)].append((cases[number], list(by_line.values())[-1]))
    for (op, what, where), group in sorted(groups.items()):
        print(f"{op}: {what} in {where} ({len(group)} graphs)")
        for case, (_, got, other) in group[:examples]:
            print(f"  {case.name}\n    gives: {got}\n    not:   {other}")
