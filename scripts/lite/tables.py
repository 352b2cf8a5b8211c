"""Writes the tables of internal/lite/runtimes. The columns of runtimes that were not run this time are kept."""

from __future__ import annotations

import base64
import collections
import itertools
import subprocess
from pathlib import Path

from cases import Case

ROOT = Path(__file__).resolve().parents[2]
OPS, WITNESSED = ROOT / "internal/lite/runtimes/ops.tsv", ROOT / "internal/lite/runtimes/witnessed.tsv"
WORST_LAST = "?n.fwFW"


def read(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text().splitlines()] if path.exists() else [[]]


def write(path: Path, rows: list[list[str]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def ordered(names: set[str]) -> list[str]:
    return sorted(names, key=lambda name: (name.split("@")[0], [int(n) for n in name.split("@")[1].split(".")]))


def forms(cases: list[Case]) -> list[list[str]]:
    models = b"".join(base64.b64encode(c.job.model) + b"\n" for c in cases)
    printed = subprocess.run(["go", "run", "./scripts/lite/forms"], cwd=ROOT, input=models, stdout=subprocess.PIPE, check=True).stdout
    return [line.split(" ") for line in printed.decode().splitlines()]


def update(cases: list[Case], ops: dict[str, dict[str, list[int]]], verdicts: dict[str, list[dict[str, str]]]) -> None:
    header, *rows = read(OPS)
    before = header[1:]
    names = ordered({*before, *ops})
    cells: dict[str, dict[str, str]] = collections.defaultdict(dict, {row[0]: dict(zip(before, row[1:])) for row in rows})
    for name, found in ops.items():
        for op, versions in found.items():
            cells[op][name] = f"{versions[0]}-{versions[-1]}".removeprefix("1-") if versions else "-"
    write(OPS, [["op", *names], *([op, *(cells[op].get(name, "-") for name in names)] for op in sorted(cells))])

    by_form = collections.defaultdict(list)
    for c, found_forms in zip(cases, forms(cases)):
        # A case is a witness of the operator that it is named for, and of those after it.
        for form in itertools.dropwhile(lambda form: not c.name.startswith(form.split()[0] + "."), found_forms):  # noqa: B023
            by_form[form].append(c)
    old = {"\t".join(row[:3]): row[3:] for row in read(WITNESSED)[1:]} if set(before) - set(ops) else {}
    table = [["op", "types", "traits", "verdicts", "witness"]]
    for form in sorted({*by_form, *old}):
        letters = dict(zip(before, old[form][0])) if form in old else {}
        valid = [c.name for c in by_form[form] if c.job.wanted is not None]
        for name, runs in verdicts.items():
            # A form with no case this time, as when its probe crashes, stays as bad as in the runtime before.
            inherited = letters.get(names[max(names.index(name) - 1, 0)], "?").replace(".", "?")
            letters[name] = max((run[c] for run in runs for c in valid), key=WORST_LAST.index, default="n" if by_form[form] else inherited)
        # The witness is the case that goes wrong most often.
        witness = max(
            valid or [c.name for c in by_form[form]],
            default="",
            key=lambda c: sum(run.get(c, ".") != "." for runs in verdicts.values() for run in runs),
        )
        table.append([form, "".join(letters.get(name, "?") for name in names), old[form][1] if form in old else witness])
    write(WITNESSED, table)
