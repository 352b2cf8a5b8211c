"""Keeps TensorFlow graphs working while the ops under them change.

Each function runs the opcompat command of its name, and returns its report:

    >>> import opcompat
    >>> opcompat.check("tf@1.14", "tf@2.19").passed
    False

A check that fails, or a migration that is refused, is a report. Bad usage and input that cannot be
read raise Error. Keyword arguments are the command's flags, and flags takes any others as words.
"""
from . import reports
from ._command import Error, executable
from ._models import diagnose, inspect, inspect_many, migrate, migrate_many, summarize, validate, verify
from ._registries import (
    changelog,
    check,
    diff,
    dump_script,
    explain,
    history_show,
    history_update,
    history_verify,
    init,
    policy_schema,
    snapshot_add,
    snapshot_export,
    snapshot_import_git,
    snapshot_list,
    snapshot_remove,
    snapshot_show,
    waive,
)

__all__ = [
    "Error", "changelog", "check", "diagnose", "diff", "dump_script", "executable", "explain", "history_show", "history_update",
    "history_verify", "init", "inspect", "inspect_many", "migrate", "migrate_many", "policy_schema", "reports", "snapshot_add",
    "snapshot_export", "snapshot_import_git", "snapshot_list", "snapshot_remove", "snapshot_show", "summarize", "validate",
    "verify", "waive",
]
