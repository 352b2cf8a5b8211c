"""The commands that take models. Each argument becomes the flag of its name: see Run."""
import json
import os
from typing import Any, Dict, Iterable, List, Optional, Union

from ._command import Name, Names, Run, listed
from .reports import Diagnosis, Inspection, Migration, Report, Summary, Validation, Verification


def _run_over(command: str, arguments: Dict[str, Any]) -> Run:
    """Passes the models on standard input, as a command line holds only so many."""
    paths = b"".join(os.fsencode(path) + b"\0" for path in listed(arguments["models"]))
    return Run(command, {**arguments, "models": None, "files_from": "-"}, stdin=paths)


def inspect(model: Name, *, tensor: Names = (), device: Optional[str] = None, loader: Optional[str] = None, signature: Names = (),
            outputs: Names = (), extra_ops: Names = (), store: Optional[Name] = None, flags: Names = (),
            cwd: Optional[Name] = None) -> Inspection:
    """Describes a model, and lists the releases that load it."""
    return Run("inspect", locals(), "model").report(Inspection)


def inspect_many(models: Iterable[Name], *, shard: Optional[str] = None, device: Optional[str] = None, loader: Optional[str] = None,
                 signature: Names = (), outputs: Names = (), extra_ops: Names = (), store: Optional[Name] = None, flags: Names = (),
                 cwd: Optional[Name] = None) -> List[Inspection]:
    """Is inspect for each model. One that cannot be read has its error set."""
    models = listed(models)
    return _run_over("inspect", locals()).reports(Inspection, None if shard else len(models))


def validate(models: Union[Name, Iterable[Name]], against: Name, *, from_: Names = (), device: Optional[str] = None,
             loader: Optional[str] = None, signature: Names = (), outputs: Names = (), extra_ops: Names = (),
             graph_def_version: Optional[int] = None, all_nodes: bool = False, shard: Optional[str] = None, store: Optional[Name] = None,
             flags: Names = (), cwd: Optional[Name] = None) -> Validation:
    """Tells whether models load and run on a release. In a list, one that cannot be read has its error set."""
    if isinstance(models, (str, os.PathLike)):
        return Run("validate", locals(), "models").report(Validation)
    return _run_over("validate", locals()).report(Validation, partial=True)


def migrate(model: Name, to: Name, output: Optional[Name] = None, *, from_: Names = (), device: Optional[str] = None,
            loader: Optional[str] = None, signature: Names = (), outputs: Names = (), freeze: bool = False, repair: bool = False,
            modernize: bool = False, strict: bool = False, rules: Names = (), extra_ops: Names = (),
            graph_def_version: Optional[int] = None, dry_run: bool = False, diff: bool = False, force: bool = False,
            skip_done: bool = False, verify: bool = False, old_python: Optional[Name] = None, new_python: Optional[Name] = None,
            inputs: Optional[Name] = None, tolerance: Optional[float] = None, store: Optional[Name] = None, flags: Names = (),
            cwd: Optional[Name] = None) -> Migration:
    """Rewrites a model to run on another release. A refusal is a report that has not passed."""
    return Run("migrate", locals(), "model").report(Migration)


def migrate_many(models: Iterable[Name], to: Name, out_dir: Optional[Name] = None, *, shard: Optional[str] = None,
                 jobs: Optional[int] = None, from_: Names = (), device: Optional[str] = None, loader: Optional[str] = None,
                 signature: Names = (), outputs: Names = (), freeze: bool = False, repair: bool = False, modernize: bool = False,
                 strict: bool = False, rules: Names = (), extra_ops: Names = (), graph_def_version: Optional[int] = None,
                 dry_run: bool = False, force: bool = False, skip_done: bool = False, verify: bool = False,
                 old_python: Optional[Name] = None, new_python: Optional[Name] = None, inputs: Optional[Name] = None,
                 tolerance: Optional[float] = None, store: Optional[Name] = None, flags: Names = (),
                 cwd: Optional[Name] = None) -> List[Migration]:
    """Migrates models into a folder that mirrors their paths. One that fails does not stop the rest."""
    models = listed(models)
    return _run_over("migrate", locals()).reports(Migration, None if shard else len(models))


def verify(old: Name, new: Name, *, old_python: Name, new_python: Name, inputs: Optional[Name] = None, tolerance: Optional[float] = None,
           seed: Optional[int] = None, timeout: Optional[float] = None, signature: Names = (), outputs: Names = (), tags: Names = (),
           loader: Optional[str] = None, checkpoint: Optional[Name] = None, import_: Names = (), strict: bool = False, flags: Names = (),
           cwd: Optional[Name] = None) -> Verification:
    """Runs two models, each in its own TensorFlow, and compares their outputs. The timeout is in seconds.

    This runs the models' code.
    """
    return Run("verify", locals(), "old new").report(Verification)


def diagnose(log: Optional[Name] = None, *, text: str = "", model: Optional[Name] = None, runtime: Optional[Name] = None,
             store: Optional[Name] = None, flags: Names = (), cwd: Optional[Name] = None) -> Diagnosis:
    """Explains the TensorFlow errors in the file log, or else in text. If it knows none, there are no findings."""
    arguments = {"log": log, "model": model, "runtime": runtime, "store": store, "flags": flags, "cwd": cwd}
    return Run("diagnose", arguments, "log", stdin=text.encode("utf-8", "replace")).report(Diagnosis)


def summarize(reports: Union[Name, Iterable[Union[Name, Report]]], *, flags: Names = (), cwd: Optional[Name] = None) -> Summary:
    """Merges the reports of migrate, validate and inspect: files of JSON, or what those functions returned."""
    given: List[Union[Name, Report]] = [reports] if isinstance(reports, (str, os.PathLike)) else list(reports)
    lines = "".join(json.dumps(report.json) + "\n" for report in given if isinstance(report, Report))
    files = [report for report in given if not isinstance(report, Report)] + ["-"] * bool(lines)
    return Run("summarize", {"files": files, "flags": flags, "cwd": cwd}, "files", stdin=lines.encode()).report(Summary)
