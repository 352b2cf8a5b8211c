"""The commands that compare and keep op registries. Their keywords are in _flags."""
from typing import Optional

from . import _flags
from ._command import Name, Names, Run
from ._keywords import Unpack, keywords
from .reports import Changelog, Check, Diff, GitImport, History, HistoryVerdict, Init, Rules, SnapshotOutcome, Snapshots


@keywords
def check(old: Optional[Name] = None, new: Optional[Name] = None, **options: Unpack[_flags.Check]) -> Check:
    """Reports every change between two registries. Without them, it checks the repository that opcompat.yaml describes."""
    return Run("check", [old, new], options).report(Check)


@keywords
def waive(old: Optional[Name] = None, new: Optional[Name] = None, **options: Unpack[_flags.Waive]) -> bool:
    """Writes a waiver for each change that fails the check, and returns whether the check now passes."""
    run = Run("waive", [old, new], options, as_json=False)
    run.text()
    return run.code == 0


@keywords
def diff(old: Name, new: Name, ops: Names = (), **options: Unpack[_flags.Diff]) -> Diff:
    """Shows the signatures that differ between two registries."""
    return Run("diff", [old, new, ops], options).report(Diff)


@keywords
def init(registry: Optional[Name] = None, **options: Unpack[_flags.Init]) -> Init:
    """Sets up the release gate in a repository."""
    return Run("init", [registry], options).report(Init)


@keywords
def changelog(name: Optional[str] = None, **options: Unpack[_flags.Changelog]) -> Changelog:
    """Returns release notes for the users of an op library."""
    return Run("changelog", [name], options).report(Changelog)


@keywords
def explain(rule: Optional[str] = None, **options: Unpack[_flags.Common]) -> Rules:
    """Lists the rules, or explains one."""
    return Run("explain", [rule], options).report(Rules)


@keywords
def history_show(op: Optional[str] = None, part: Optional[str] = None, **options: Unpack[_flags.HistoryShow]) -> History:
    """Tells when an op appeared, changed, was deprecated or removed."""
    return Run("history show", [op, part], options).report(History)


@keywords
def history_verify(history: Name, registry: Name, **options: Unpack[_flags.HistoryVerify]) -> HistoryVerdict:
    """Checks a registry against every past version of each op."""
    return Run("history verify", [history, registry], options).report(HistoryVerdict)


@keywords
def history_update(history: Name, registry: Name, **options: Unpack[_flags.HistoryUpdate]) -> HistoryVerdict:
    """Appends each new or changed op to its history."""
    return Run("history update", [history, registry], options).report(HistoryVerdict)


@keywords
def snapshot_add(release: str, registry: Name, **options: Unpack[_flags.SnapshotAdd]) -> SnapshotOutcome:
    """Stores a registry as a release, which is written NAME@VERSION."""
    return Run("snapshot add", [release, registry], options).report(SnapshotOutcome)


@keywords
def snapshot_list(name: Optional[str] = None, **options: Unpack[_flags.SnapshotList]) -> Snapshots:
    """Lists the snapshots, by name and version."""
    return Run("snapshot list", [name], options).report(Snapshots)


@keywords
def snapshot_show(release: str, **options: Unpack[_flags.Store]) -> SnapshotOutcome:
    """Describes a snapshot or a built-in release."""
    return Run("snapshot show", [release], options).report(SnapshotOutcome)


@keywords
def snapshot_remove(release: str, **options: Unpack[_flags.Store]) -> SnapshotOutcome:
    """Deletes the snapshot with exactly this version."""
    return Run("snapshot remove", [release], options).report(SnapshotOutcome)


@keywords
def snapshot_export(registry: Name, output: Name, **options: Unpack[_flags.SnapshotExport]) -> None:
    """Writes a registry as an OpList."""
    Run("snapshot export", [registry], {"output": output, **options}, as_json=False).text()


@keywords
def snapshot_import_git(name: str, path: Name, **options: Unpack[_flags.SnapshotImportGit]) -> GitImport:
    """Adds one snapshot for each tag of a git repository. A tag that fails has the outcome failed."""
    return Run("snapshot import-git", [name, path], options).report(GitImport, partial=True)


def dump_script() -> str:
    """Returns the script that dumps the ops and kernels of the TensorFlow under which it runs."""
    return Run("dump-script", [], {}, as_json=False).text()


def policy_schema() -> str:
    """Returns the JSON Schema of a policy file."""
    return Run("policy-schema", [], {}, as_json=False).text()
