"""The commands that compare and keep op registries. Each argument becomes the flag of its name: see Run."""
import datetime
from typing import Optional, Union

from ._command import Name, Names, Run
from .reports import Changelog, Check, Diff, GitImport, History, HistoryVerdict, Init, Rules, SnapshotOutcome, Snapshots


def check(old: Optional[Name] = None, new: Optional[Name] = None, *, policy: Optional[Name] = None, model: Names = (),
          base: Optional[str] = None, old_version: Optional[str] = None, new_version: Optional[str] = None, all_earlier: bool = False,
          unreleased: bool = False, recover: bool = False, store: Optional[Name] = None, flags: Names = (),
          cwd: Optional[Name] = None) -> Check:
    """Reports every change between two registries. Without them, it checks the repository that opcompat.yaml describes."""
    return Run("check", locals(), "old new").report(Check)


def waive(old: Optional[Name] = None, new: Optional[Name] = None, *, reason: Optional[str] = None,
          expires: Union[str, datetime.date, None] = None, output: Optional[Name] = None, policy: Optional[Name] = None, model: Names = (),
          base: Optional[str] = None, store: Optional[Name] = None, flags: Names = (), cwd: Optional[Name] = None) -> bool:
    """Writes a waiver for each change that fails the check, and returns whether the check now passes."""
    run = Run("waive", {**locals(), "expires": expires and str(expires)}, "old new", as_json=False)
    run.text()
    return run.code == 0


def diff(old: Name, new: Name, ops: Names = (), *, recover: bool = False, store: Optional[Name] = None, flags: Names = (),
         cwd: Optional[Name] = None) -> Diff:
    """Shows the signatures that differ between two registries."""
    return Run("diff", locals(), "old new ops").report(Diff)


def init(registry: Optional[Name] = None, *, no_workflow: bool = False, flags: Names = (), cwd: Optional[Name] = None) -> Init:
    """Sets up the release gate in a repository."""
    return Run("init", locals(), "registry").report(Init)


def changelog(name: Optional[str] = None, *, since: Optional[str] = None, store: Optional[Name] = None, flags: Names = (),
              cwd: Optional[Name] = None) -> Changelog:
    """Returns release notes for the users of an op library."""
    return Run("changelog", locals(), "name").report(Changelog)


def explain(rule: Optional[str] = None) -> Rules:
    """Lists the rules, or explains one."""
    return Run("explain", locals(), "rule").report(Rules)


def history_show(op: Optional[str] = None, part: Optional[str] = None, *, in_: Optional[Name] = None, store: Optional[Name] = None,
                 flags: Names = (), cwd: Optional[Name] = None) -> History:
    """Tells when an op appeared, changed, was deprecated or removed."""
    return Run("history show", locals(), "op part").report(History)


def history_verify(history: Name, registry: Name, *, up_to_date: bool = False, store: Optional[Name] = None, flags: Names = (),
                   cwd: Optional[Name] = None) -> HistoryVerdict:
    """Checks a registry against every past version of each op."""
    return Run("history verify", locals(), "history registry").report(HistoryVerdict)


def history_update(history: Name, registry: Name, *, accept: Names = (), store: Optional[Name] = None, flags: Names = (),
                   cwd: Optional[Name] = None) -> HistoryVerdict:
    """Appends each new or changed op to its history."""
    return Run("history update", locals(), "history registry").report(HistoryVerdict)


def snapshot_add(release: str, registry: Name, *, kernels: Optional[Name] = None, graph_def_version: Optional[int] = None,
                 force: bool = False, store: Optional[Name] = None, flags: Names = (), cwd: Optional[Name] = None) -> SnapshotOutcome:
    """Stores a registry as a release, which is written NAME@VERSION."""
    return Run("snapshot add", locals(), "release registry").report(SnapshotOutcome)


def snapshot_list(name: Optional[str] = None, *, built_in: bool = False, store: Optional[Name] = None,
                  cwd: Optional[Name] = None) -> Snapshots:
    """Lists the snapshots, by name and version."""
    return Run("snapshot list", locals(), "name").report(Snapshots)


def snapshot_show(release: str, *, store: Optional[Name] = None, cwd: Optional[Name] = None) -> SnapshotOutcome:
    """Describes a snapshot or a built-in release."""
    return Run("snapshot show", locals(), "release").report(SnapshotOutcome)


def snapshot_remove(release: str, *, store: Optional[Name] = None, cwd: Optional[Name] = None) -> SnapshotOutcome:
    """Deletes the snapshot with exactly this version."""
    return Run("snapshot remove", locals(), "release").report(SnapshotOutcome)


def snapshot_export(registry: Name, output: Name, *, encoding: Optional[str] = None, kernels: Optional[Name] = None,
                    store: Optional[Name] = None, flags: Names = (), cwd: Optional[Name] = None) -> None:
    """Writes a registry as an OpList."""
    Run("snapshot export", locals(), "registry", as_json=False).text()


def snapshot_import_git(name: str, path: Name, *, repo: Optional[Name] = None, tags: Optional[str] = None, prefix: Optional[str] = None,
                        version_file: Optional[Name] = None, force: bool = False, store: Optional[Name] = None, flags: Names = (),
                        cwd: Optional[Name] = None) -> GitImport:
    """Adds one snapshot for each tag of a git repository. A tag that fails has the outcome failed."""
    return Run("snapshot import-git", locals(), "name path").report(GitImport, partial=True)


def dump_script() -> str:
    """Returns the script that dumps the ops and kernels of the TensorFlow under which it runs."""
    return Run("dump-script", {}, as_json=False).text()


def policy_schema() -> str:
    """Returns the JSON Schema of a policy file."""
    return Run("policy-schema", {}, as_json=False).text()
