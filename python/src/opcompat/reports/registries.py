"""The reports of the commands that compare and keep op registries."""
from dataclasses import dataclass
from typing import Dict, List, Optional

from .common import Location, Node, Release, Report


@dataclass(frozen=True)
class Compared(Release):
    """One side of a comparison."""

    ops: int
    kernels_known: bool


@dataclass(frozen=True)
class Hit(Node):
    """A node that a change affects."""

    model: str


@dataclass(frozen=True)
class Change:
    """A change to an op. It breaks some of the directions backward, forward and source."""

    op: str
    rule: str
    subject: str
    message: str
    values: List[str]
    breaks: List[str]


@dataclass(frozen=True)
class JudgedChange(Change):
    """A change with the severity that the policy gives it."""

    severity: str
    effect: str
    witness: str
    successor: str
    reason: str
    expires: str
    earlier: str
    ignored: bool
    location: Optional[Location]
    hits: List[Hit]


@dataclass(frozen=True)
class Problem:
    """A fault of the policy or of the release that lies in no one change."""

    rule: str
    severity: str
    op: str
    message: str
    location: Optional[Location]


@dataclass(frozen=True)
class BehaviourChange:
    """Ops that compute otherwise in the new release, under one signature."""

    id: str
    ops: List[str]
    old: str
    new: str
    inputs: str


@dataclass(frozen=True)
class Check(Report):
    """The report of check."""

    passed: bool
    required_bump: str
    policy: str
    old: Compared
    new: Compared
    guards: List[str]
    models: List[str]
    notes: List[str]
    changes: List[JudgedChange]
    problems: List[Problem]
    behaviours: List[BehaviourChange]


@dataclass(frozen=True)
class OpDiff:
    """The lines of an op's signature, before and after."""

    op: str
    status: str
    diff: str
    old: List[str]
    new: List[str]


@dataclass(frozen=True)
class OpVersions:
    """The versions of an op that a TensorFlow Lite runtime has."""

    min: int
    max: int


@dataclass(frozen=True)
class LiteOpChange:
    """How an op differs between two TensorFlow Lite runtimes."""

    op: str
    old: Optional[OpVersions]
    new: Optional[OpVersions]
    mended: List[str]
    broken: List[str]


@dataclass(frozen=True)
class LiteStep:
    """What differs between two TensorFlow Lite runtimes."""

    old: str
    new: str
    ops: List[LiteOpChange]


@dataclass(frozen=True)
class Diff(Report):
    """The report of diff. For TensorFlow Lite runtimes it has only steps."""

    old: Compared
    new: Compared
    ops: List[OpDiff]
    steps: List[LiteStep]


@dataclass(frozen=True)
class Init(Report):
    """The report of init."""

    registry: str
    unreadable: str
    written: List[str]
    kept: List[str]
    ops: int


@dataclass(frozen=True)
class ChangelogEntry:
    """A line of release notes."""

    section: str
    op: str
    rule: str
    text: str
    advice: str
    breaks: List[str]


@dataclass(frozen=True)
class ReleaseNotes:
    """The notes of one release."""

    version: str
    previous: str
    approximate: bool
    entries: List[ChangelogEntry]


@dataclass(frozen=True)
class Changelog(Report):
    """The report of changelog."""

    name: str
    releases: List[ReleaseNotes]


@dataclass(frozen=True)
class BehaviourSide:
    """What some releases do."""

    releases: str
    does: str
    fails: bool


@dataclass(frozen=True)
class WitnessRun:
    """What some releases made of a witness."""

    releases: str
    result: str
    onednn: str


@dataclass(frozen=True)
class Behaviour:
    """The nodes and inputs on which releases differ, and the graph that shows it."""

    pattern: str
    onednn: bool
    when: str
    certain: str
    inputs: str
    device: str
    non_finite: bool
    may_fail: bool
    unstable: List[str]
    sides: List[BehaviourSide]
    rules: List[str]
    witness: str
    runs: List[WitnessRun]


@dataclass(frozen=True)
class Rule:
    """A rule of some command, or a behaviour."""

    id: str
    command: str
    summary: str
    why: str
    avoid: str
    reported: str
    breaks: List[str]
    ops: List[str]
    example: List[str]
    refuses: bool
    behaviour: Optional[Behaviour]


@dataclass(frozen=True)
class Rules(Report):
    """The report of explain."""

    rules: List[Rule]


@dataclass(frozen=True)
class ClassedChange(Change):
    """A change in an op's history."""

    class_: str


@dataclass(frozen=True)
class Event:
    """What happened to an op in a release."""

    release: Release
    kind: str
    gap_before: str
    signature: List[str]
    not_known_in: List[str]
    changes: List[ClassedChange]


@dataclass(frozen=True)
class Timeline:
    """The events of one op."""

    op: str
    events: List[Event]


@dataclass(frozen=True)
class Span:
    """The releases in which an op had an attr, an arg or an allowed value."""

    part: str
    first: Release
    last: Release
    before: Optional[Release]
    after: Optional[Release]


@dataclass(frozen=True)
class Tally(Release):
    """The number of events of each kind in a release."""

    counts: Dict[str, int]
    gap_before: str


@dataclass(frozen=True)
class History(Report):
    """The report of history show. For TensorFlow Lite it has only steps."""

    source: str
    spans: List[Span]
    ops: List[Timeline]
    releases: List[Tally]
    steps: List[LiteStep]


@dataclass(frozen=True)
class Break(ClassedChange):
    """A change that breaks a past version of an op."""

    version: int
    accepted: bool
    witness: str
    location: Optional[Location]


@dataclass(frozen=True)
class HistoryVerdict(Report):
    """The report of history verify and history update."""

    passed: bool
    written: bool
    history: str
    registry: Release
    breaks: List[Break]
    added: List[str]
    changed: List[str]
    removed: List[str]
    unchanged: int


@dataclass(frozen=True)
class Snapshot(Release):
    """A registry in the store."""

    ops: int
    kernels: int
    data_types: List[str]
    added: str
    digest: str
    kernel_digest: str


@dataclass(frozen=True)
class SnapshotOutcome(Report):
    """The report of snapshot add, show and remove."""

    outcome: str
    snapshot: Snapshot


@dataclass(frozen=True)
class Snapshots(Report):
    """The report of snapshot list."""

    snapshots: List[Snapshot]


@dataclass(frozen=True)
class ImportedTag:
    """What became of one tag."""

    tag: str
    outcome: str
    reason: str
    snapshot: Optional[Snapshot]


@dataclass(frozen=True)
class GitImport(Report):
    """The report of snapshot import-git."""

    tags: List[ImportedTag]
