"""Prints each wording with which a witness fails in some release, in full, as JSON lines. diagnose knows them by these.

    TF_DIR/eVERSION/bin/python scripts/sweep/messages.py TF_DIR CACHE > internal/job/diagnose/wordings.jsonl
"""

import json
import re
import sys
from pathlib import Path

import calls
from releases import Installed, Kind
from witnesses import WITNESSES


def main() -> None:
    installed = Installed(Path(sys.argv[1]), Path(sys.argv[2]))
    cases = [calls.to_case(name, call, installed.newest.ops) for name, call in sorted(WITNESSES.items())]
    seen: set[tuple[str, str]] = set()
    for release in (r for r in installed.releases if r.number >= (1, 3)):  # Earlier ones run through Python, which has errors of its own.
        for case, outcome in zip(cases, installed.run(release, cases), strict=True):
            # Releases also differ in how they name the node, which is no new wording.
            wording = case.name, re.split(r" \[\[| for '|\. ", re.sub(r"\{\{.*?\}\} ?", "", str(outcome.answer)))[0]
            if outcome.kind == Kind.FAILS and wording not in seen:
                seen.add(wording)
                print(json.dumps({"release": release.version, "behaviour": case.name, "text": outcome.answer}), flush=True)
        release.close()


if __name__ == "__main__":
    main()
