"""The commands that take models. Their keywords are in _flags."""
import itertools
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Iterable, List, Mapping, Optional, Union

from . import _flags
from ._command import Name, Run, is_name, listed
from ._keywords import Unpack, keywords
from .reports import Diagnosis, Inspection, Migration, Report, Summary, Validation, Verification

Models = Union[Name, Iterable[Name]]


def _run_over(command: str, models: Models, options: Mapping[str, Any]) -> Run:
    """Passes the models on standard input, as a command line holds only so many."""
    paths, lists = listed(models), listed(options.get("files_from"))
    run = Run(command, [], {**options, "files_from": ["-"] * bool(paths or not lists) + lists},
              stdin=b"".join(os.fsencode(path) + b"\0" for path in paths), depth=1)
    run.expected = None if lists or options.get("shard") else len(paths)
    return run


@keywords
def inspect(model: Name, **options: Unpack[_flags.Inspect]) -> Inspection:
    """Describes a model, and lists the releases that load it."""
    return Run("inspect", [model], options).report(Inspection)


@keywords
def inspect_many(models: Models, **options: Unpack[_flags.InspectMany]) -> List[Inspection]:
    """Is inspect for each model. One that cannot be read has its error set."""
    return _run_over("inspect", models, options).reports(Inspection)


@keywords
def validate(models: Models, against: Name, **options: Unpack[_flags.Validate]) -> Validation:
    """Tells whether models load and run on a release. In a list, one that cannot be read has its error set."""
    if is_name(models) and not options.get("files_from"):
        return Run("validate", [models], {"against": against, **options}).report(Validation)
    return _run_over("validate", models, {"against": against, **options}).report(Validation, partial=True)


@keywords
def migrate(model: Name, to: Name, output: Optional[Name] = None, **options: Unpack[_flags.Migrate]) -> Migration:
    """Rewrites a model to run on another release. A refusal is a report that has not passed."""
    return Run("migrate", [model], {"to": to, "output": output, **options}).report(Migration)


@keywords
def migrate_many(models: Models, to: Name, out_dir: Optional[Name] = None, **options: Unpack[_flags.MigrateMany]) -> List[Migration]:
    """Migrates models into a folder that mirrors their paths. One that fails does not stop the rest."""
    return _run_over("migrate", models, {"to": to, "out_dir": out_dir, **options}).reports(Migration)


@keywords
def verify(old: Name, new: Name, *, old_python: Name, new_python: Name, **options: Unpack[_flags.Verify]) -> Verification:
    """Runs two models, each in its own TensorFlow, and compares their outputs. The timeout is in seconds.

    This runs the models' code.
    """
    return Run("verify", [old, new], {"old_python": old_python, "new_python": new_python, **options}).report(Verification)


@keywords
def diagnose(log: Optional[Name] = None, *, text: Union[str, bytes] = "", **options: Unpack[_flags.Diagnose]) -> Diagnosis:
    """Explains the TensorFlow errors in the file log, or else in text. If it knows none, there are no findings."""
    return Run("diagnose", [log], options, stdin=text if isinstance(text, bytes) else text.encode("utf-8", "replace")).report(Diagnosis)


@keywords
def summarize(reports: Union[Name, Report, Iterable[Union[Name, Report]]], **options: Unpack[_flags.Summarize]) -> Summary:
    """Merges the reports of migrate, validate and inspect: files of JSON, or what those functions returned."""
    given: Iterable[Any] = [reports] if isinstance(reports, Report) or is_name(reports) else reports
    files: List[Name] = []
    with tempfile.TemporaryDirectory(prefix="opcompat-") as folder:
        # The order is kept, as the later of two reports on a model counts.
        for returned, group in itertools.groupby(given, lambda report: isinstance(report, Report)):
            members = list(group)
            if returned:
                file = Path(folder, f"returned-{len(files)}.jsonl").resolve()
                file.write_text("".join(json.dumps(report.json) + "\n" for report in members), encoding="utf-8")
                members = [file]
            files += members
        return Run("summarize", files, options).report(Summary)
