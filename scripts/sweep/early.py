"""Runs the witnesses in the wheels before 1.3, and records where one gives another result than 1.3 does.

The table treats such a source like 1.3 unless an entry says otherwise, and a test holds it against this record.
"""

import calls
import witness
import witnesses
from releases import OLDEST, Installed, Kind

RECORD = witness.GRAPHS.with_name("early_witnesses.json")


def record(installed: Installed) -> None:
    cases = [
        calls.to_case(name, call, installed.newest.ops) for name, call in witnesses.WITNESSES.items() if not name.endswith("-unstable")
    ]
    first = installed.run(installed.named(".".join(map(str, OLDEST))), cases)
    rows = {}
    for release in installed.early:
        ran = [(c, own, later) for c, own, later in zip(cases, installed.run(release, cases), first, strict=True) if own.kind == Kind.RUNS]
        rows[release.line] = {"ran": len(ran), "differ": {case.name: str(own) for case, own, later in ran if not own.same(later)}}
    if not rows:
        raise SystemExit("sweep: no release before 1.3 is installed")
    witness.write(RECORD, rows)
