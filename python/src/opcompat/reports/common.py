"""What the reports of several commands share."""
from dataclasses import dataclass, field
from typing import Any, Dict


@dataclass(frozen=True)
class Report:
    """What a command printed. The field json has all of it, as it was printed."""

    schema: int
    json: Dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Release:
    """A registry: a release of TensorFlow, a snapshot or a file."""

    name: str
    version: str
    origin: str
    requested: str
    graph_def_version: int
    built_in: bool
    approximate: bool


@dataclass(frozen=True)
class Location:
    """A line of a file."""

    file: str
    line: int


@dataclass(frozen=True)
class Node:
    """A node. Its function is empty in the main graph."""

    function: str
    node: str
