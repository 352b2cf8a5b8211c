"""The reports of the commands that take models."""
from dataclasses import dataclass
from typing import Dict, List, Optional

from .common import Node, Release, Report


@dataclass(frozen=True)
class FoundNode(Node):
    """A node of a finding."""

    graph: int
    detail: str


@dataclass(frozen=True)
class Finding:
    """One cause for which a release refuses or misreads a model."""

    rule: str
    severity: str
    stage: str
    op: str
    subject: str
    message: str
    hint: str
    uncalled: bool
    count: int
    nodes: List[FoundNode]


@dataclass(frozen=True)
class ListEntry:
    """A model's place among all that a run was given."""

    id: str
    models: int
    position: int
    shards: int


@dataclass(frozen=True)
class Step:
    """One thing to do next with a model. The command can be pasted into a shell, or is empty."""

    advice: str
    flags: str
    command: str


@dataclass(frozen=True)
class ValidatedModel:
    """The verdict on one model."""

    path: str
    kind: str
    error: str
    passed: bool
    remedy: str
    findings: List[Finding]
    list: Optional[ListEntry]


@dataclass(frozen=True)
class Validation(Report):
    """The report of validate."""

    passed: bool
    target: Release
    notes: List[str]
    models: List[ValidatedModel]


@dataclass(frozen=True)
class Source:
    """Which release wrote a graph."""

    inferred: bool
    releases: List[str]
    after: str
    before: str
    earliest: str


@dataclass(frozen=True)
class SignatureTensor:
    """An input or output of a signature."""

    key: str
    dtype: str
    shape: str
    tensors: List[str]


@dataclass(frozen=True)
class Signature:
    """A SignatureDef."""

    key: str
    method: str
    inputs: List[SignatureTensor]
    outputs: List[SignatureTensor]


@dataclass(frozen=True)
class Tensor:
    """A tensor. Its shape is None for an unknown rank, and has -1 for an unknown size."""

    name: str
    dtype: Optional[str]
    shape: Optional[List[int]]
    values: List[str]


@dataclass(frozen=True)
class Graph:
    """One graph of a model."""

    producer: int
    min_consumer: int
    nodes: int
    functions: int
    bad_consumers: List[int]
    source: Source
    tensorflow_version: str
    tags: List[str]
    signatures: List[Signature]
    likely_inputs: List[Tensor]
    likely_outputs: List[Tensor]


@dataclass(frozen=True)
class OpUse:
    """How a model uses an op."""

    op: str
    count: int
    deprecated: bool
    custom: bool
    package: str
    version: int


@dataclass(frozen=True)
class ReleaseVerdict(Release):
    """Whether a release loads and runs a model as it is."""

    loads: bool
    runs: bool
    runs_on: str
    errors: int
    blockers: List[Finding]
    run_blockers: List[Finding]


@dataclass(frozen=True)
class LiteTensor:
    """An input or output of a TensorFlow Lite model. A size of -1 is not fixed."""

    name: str
    dtype: str
    shape: List[int]
    quantized: bool


@dataclass(frozen=True)
class LiteFacts:
    """What a TensorFlow Lite model claims to need, the oldest runtimes that run it, and what it holds."""

    claims: str
    oldest: List[str]
    subgraphs: int
    operators: int
    inputs: List[LiteTensor]
    outputs: List[LiteTensor]
    signatures: List[str]
    metadata: List[str]
    labels: List[str]


@dataclass(frozen=True)
class Inspection(Report):
    """The report of inspect on one model."""

    path: str
    kind: str
    encoding: str
    error: str
    graphs: List[Graph]
    ops: List[OpUse]
    releases: List[ReleaseVerdict]
    not_known: List[str]
    tensors: List[Tensor]
    lite: Optional[LiteFacts]
    list: Optional[ListEntry]


@dataclass(frozen=True)
class Subject:
    """A model, and the version of the TensorFlow that ran it."""

    model: str
    tensorflow: str


@dataclass(frozen=True)
class Output:
    """One output of both models. For a random one, same is None."""

    signature: str
    name: str
    tags: str
    difference: str
    proves_nothing: str
    same: Optional[bool]
    max_abs_error: Optional[float]


@dataclass(frozen=True)
class Difference(Node):
    """The first node whose value differs."""

    op: str
    message: str
    weight: bool
    rules: List[str]
    behaviours: List[str]


@dataclass(frozen=True)
class Failure:
    """Why the new model did not run."""

    stage: str
    loader: str
    cause: str
    message: str
    advice: str


@dataclass(frozen=True)
class Verification(Report):
    """The report of verify."""

    passed: bool
    summary: str
    old: Subject
    new: Subject
    outputs: List[Output]
    first_difference: Optional[str]
    difference: Optional[Difference]
    failure: Optional[Failure]
    warnings: List[str]


@dataclass(frozen=True)
class MigratedNode(Node):
    """A node that was changed or is blocked, or an output that is gone."""

    output: str
    op: str
    reason: str
    accept: str
    rules: List[str]
    diff: List[str]


@dataclass(frozen=True)
class Caveat:
    """One way in which the nodes of one op may fail or differ."""

    id: str
    kind: str
    op: str
    message: str
    count: int
    nodes: List[str]


@dataclass(frozen=True)
class Frozen:
    """What a frozen graph is called by."""

    inputs: List[SignatureTensor]
    outputs: List[SignatureTensor]
    initializer: str


@dataclass(frozen=True)
class Migration(Report):
    """The report of migrate on one model. Its outcome is migrated, planned, skipped, refused or failed."""

    model: str
    output: str
    outcome: str
    error: str
    source: str
    nearest_release: str
    target: Release
    rewrites: Dict[str, int]
    changes: List[MigratedNode]
    vanished_outputs: List[MigratedNode]
    blockers: List[MigratedNode]
    warnings: List[str]
    advice: List[str]
    caveats: List[Caveat]
    frozen: Optional[Frozen]
    signatures: List[Signature]
    verification: Optional[Verification]
    next: List[Step]
    list: Optional[ListEntry]

    @property
    def passed(self) -> bool:
        return self.outcome not in ("refused", "failed")


@dataclass(frozen=True)
class DiagnosedError:
    """One error of a log. The releases are those that have what is missing."""

    op: str
    attr: str
    node: str
    rule: str
    message: str
    advice: str
    command: str
    line: int
    first_release: Optional[str]
    last_release: Optional[str]


@dataclass(frozen=True)
class Diagnosis(Report):
    """The report of diagnose."""

    findings: List[DiagnosedError]
    runtime: List[str]
    writer: List[str]
    next: List[str]
    notes: List[str]
    dry_run: Optional[Migration]


@dataclass(frozen=True)
class Reach:
    """How many models a target takes."""

    target: str
    models: int
    estimated: bool
    as_is: bool


@dataclass(frozen=True)
class Obstacle:
    """A blocker, caveat or error, with the models that have it."""

    id: str
    kind: str
    op: str
    package: str
    ops: List[str]
    accept: str
    message: str
    count: int
    alone: int
    nodes: int
    models: List[str]
    alone_in: List[str]


@dataclass(frozen=True)
class Result:
    """How one model ended, and what to do with it next."""

    model: str
    outcome: str
    passed: bool
    error: str
    causes: List[str]
    caveats: List[str]
    next: List[Step]


@dataclass(frozen=True)
class RunSummary:
    """The totals of one command and target."""

    command: str
    target: str
    models: int
    passing: int
    with_caveats: int
    outcomes: Dict[str, int]
    rewrites: Dict[str, int]
    blockers: List[Obstacle]
    caveats: List[Obstacle]
    errors: List[Obstacle]
    causes: List[Obstacle]
    results: List[Result]


@dataclass(frozen=True)
class Summary(Report):
    """The report of summarize."""

    models: int
    repeated: int
    missing: int
    takes_all: Optional[Reach]
    targets: List[Reach]
    runs: List[RunSummary]
