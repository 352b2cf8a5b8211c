"""Finds the releases at which the outcome of a case changes."""
import collections
import dataclasses
import itertools
import sys
from collections.abc import Sequence

from releases import Case, Installed, Kind, Outcome, Release


@dataclasses.dataclass(frozen=True)
class Change:
    case: Case
    release: Release  # the first with the outcome `after`
    before: Outcome
    after: Outcome

    @property
    def what(self) -> str:
        if self.before.kind != Kind.RUNS:
            return "stops failing"
        return "changes its result" if self.after.kind == Kind.RUNS else "starts to fail"


def find(installed: Installed, cases: Sequence[Case], anchors: Sequence[Release]) -> list[Change]:
    """Runs all cases in the anchors, and bisects between neighbours that disagree.

    A change that is undone between two anchors is missed.
    """
    releases = installed.releases
    known: list[dict[int, Outcome]] = [{} for _ in cases]
    wanted = {releases.index(anchor): list(range(len(cases))) for anchor in anchors}
    while wanted:
        for at, numbers in sorted(wanted.items()):
            print(f"{releases[at].version}: {len(numbers)} graphs", file=sys.stderr, flush=True)
            for number, outcome in zip(numbers, installed.run(releases[at], [cases[n] for n in numbers]), strict=True):
                known[number][at] = outcome
            # Halving visits a release in one round only.
            releases[at].close()
        open_cases = sorted({number for numbers in wanted.values() for number in numbers})
        wanted = collections.defaultdict(list)
        for number in open_cases:
            for (low, before), (high, after) in itertools.pairwise(sorted(known[number].items())):
                if high - low > 1 and not before.same(after):
                    wanted[(low + high) // 2].append(number)
    changes = []
    for case, outcomes in zip(cases, known, strict=True):
        supported = [(at, outcome) for at, outcome in sorted(outcomes.items()) if outcome.kind != Kind.UNSUPPORTED]
        for (_, before), (at, after) in itertools.pairwise(supported):
            if not before.same(after):
                changes.append(Change(case, releases[at], before, after))
    return changes


def report(changes: Sequence[Change], examples: int) -> None:
    groups = collections.defaultdict(list)
    for change in changes:
        groups[change.case.op, change.release.number, change.what].append(change)
    for (op, _, what), group in sorted(groups.items()):
        print(f"{op} {what} in {group[0].release.line} ({len(group)} graphs)")
        for change in group[:examples]:
            print(f"  {change.case.name}\n    before: {change.before}\n    after:  {change.after}")
