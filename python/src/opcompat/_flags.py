"""The flags of each command, as keywords. A new flag is one line here.

A keyword is the flag's name with _ for -, and with a last _ if Python reserves it. A bool is a
switch, and Names is a flag that can be repeated.
"""
import datetime
from typing import Optional, Union

from ._command import Name, Names
from ._keywords import TypedDict


class Common(TypedDict, total=False):
    flags: Names
    cwd: Optional[Name]


class Store(Common, total=False):
    store: Optional[Name]
    cc_define: Names
    cc_undefine: Names
    cc_skip: Names
    cc_tensorflow: Optional[str]


class Registries(Store, total=False):
    recover: bool


class Running(Common, total=False):
    loader: Optional[str]
    signature: Names
    outputs: Names
    tags: Names


class Models(Registries, Running, total=False):
    custom_op: Names
    device: Optional[str]
    extra_ops: Names
    flex: bool


class Lists(Common, total=False):
    files_from: Names
    shard: Optional[str]


class Inspect(Models, total=False):
    tensor: Names


class InspectMany(Inspect, Lists, total=False):
    pass


class Target(Models, total=False):
    from_: Names
    graph_def_version: Optional[int]


class Validate(Target, Lists, total=False):
    accept: Names
    all_nodes: bool


class Comparing(Running, total=False):
    checkpoint: Optional[Name]
    import_: Names
    inputs: Optional[Name]
    seed: Optional[int]
    soft_placement: bool
    strict: bool
    timeout: Optional[float]
    tolerance: Optional[float]
    unproven: Names


class Verify(Comparing, total=False):
    feed: Names


class Migrate(Target, Comparing, total=False):
    accept: Names
    as_: Optional[str]
    diff: bool
    dry_run: bool
    feed: Names
    force: bool
    freeze: bool
    modernize: bool
    new_python: Optional[Name]
    old_python: Optional[Name]
    repair: bool
    rules: Names
    skip_done: bool
    verify: bool


class MigrateMany(Migrate, Lists, total=False):
    jobs: Optional[int]


class Diagnose(Registries, total=False):
    model: Optional[Name]
    runtime: Optional[Name]


class Summarize(Common, total=False):
    partial: bool


class Pair(Registries, total=False):
    old_kernels: Optional[Name]
    new_kernels: Optional[Name]


class Diff(Pair, total=False):
    exit_code: bool


class Gate(Pair, total=False):
    all_earlier: bool
    base: Optional[str]
    graph_def_version: Optional[int]
    model: Names
    new_graph_def_version: Optional[int]
    new_version: Optional[str]
    old_graph_def_version: Optional[int]
    old_version: Optional[str]
    policy: Optional[Name]
    unreleased: bool


class Check(Gate, total=False):
    verbose: bool


class Waive(Gate, total=False):
    expires: Union[str, datetime.date, None]
    output: Optional[Name]
    reason: Optional[str]


class Init(Registries, total=False):
    no_workflow: bool


class Changelog(Registries, total=False):
    since: Optional[str]


class HistoryShow(Registries, total=False):
    in_: Optional[Name]


class HistoryVerify(Registries, total=False):
    up_to_date: bool


class HistoryUpdate(Registries, total=False):
    accept: Names


class SnapshotAdd(Registries, total=False):
    force: bool
    graph_def_version: Optional[int]
    kernels: Optional[Name]


class SnapshotList(Store, total=False):
    built_in: bool


class SnapshotExport(Registries, total=False):
    encoding: Optional[str]
    kernels: Optional[Name]


class SnapshotImportGit(Registries, total=False):
    force: bool
    prefix: Optional[str]
    repo: Optional[Name]
    tags: Optional[str]
    version_file: Optional[Name]
