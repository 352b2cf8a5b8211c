"""Runs the opcompat command, and turns its JSON into reports."""
import csv
import dataclasses
import functools
import json
import os
import subprocess
import sys
import typing
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Dict, Iterable, List, Mapping, Optional, Sequence, Type, TypeVar, Union

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    Name = Union[str, bytes, os.PathLike[str], os.PathLike[bytes]]
else:
    Name = Union[str, bytes, os.PathLike]
Names = Union[Name, Sequence[Name], None]
T = TypeVar("T")

_WARNING = "opcompat: warning: "


class Error(Exception):
    """Bad usage, or input that cannot be read: the command's exit code 2."""


@functools.lru_cache(maxsize=None)
def executable() -> Path:
    """Returns the path of the opcompat command that was installed with this package."""
    name = "opcompat.exe" if os.name == "nt" else "opcompat"
    site = Path(__file__).resolve().parent.parent
    # pip install --target moves the command after it has written the record.
    candidates = [site / "bin" / name]
    for folder in [site, *map(Path, sys.path)]:
        for record in folder.glob("opcompat-*.dist-info/RECORD"):
            rows = csv.reader(record.read_text(encoding="utf-8").splitlines())
            candidates += [folder / row[0] for row in rows if row and Path(row[0]).name == name]
    for candidate in candidates:
        if candidate.is_file():
            return candidate.resolve()
    raise Error("the opcompat command is not installed beside this package\n  Install it again with pip.")


def is_name(value: object) -> "TypeIs[Name]":
    return isinstance(value, (str, bytes, os.PathLike))


def listed(value: Any) -> List[str]:
    """Returns the words of an argument, which may be one or several."""
    if value is None:
        return []
    values = value if isinstance(value, Iterable) and not is_name(value) else [value]
    return [os.fsdecode(v) if is_name(v) else str(v) for v in values]


class Run:
    """One run of the command. Each option becomes the flag of its name.

    Depth counts the calls between the package's own function and this one, so that a warning names the caller's line.
    """

    # How many reports a run over many models is to print, if that is known.
    expected: Optional[int] = None

    def __init__(self, command: str, operands: Sequence[Any], options: Mapping[str, Any], stdin: bytes = b"", as_json: bool = True,
                 depth: int = 0) -> None:
        words = command.split() + ["--format=json"] * as_json + listed(options.get("flags"))
        for name, value in options.items():
            flag = "--" + name.rstrip("_").replace("_", "-")
            if name in ("flags", "cwd") or value is False:
                continue
            words += [flag] if value is True else [flag + "=" + word + "s" * (name == "timeout") for word in listed(value)]
        words += ["--"] + [word for operand in operands for word in listed(operand)]
        done = subprocess.run([str(executable()), *words], input=stdin, capture_output=True, cwd=options.get("cwd"))
        self.code, self.stdout, self.stderr = done.returncode, done.stdout.decode("utf-8"), done.stderr.decode("utf-8", "replace").strip()
        for line in self.stderr.splitlines():
            if line.startswith(_WARNING):
                warnings.warn(line[len(_WARNING):], stacklevel=4 + depth)

    def error(self) -> Error:
        return Error(self.stderr or f"opcompat ended with code {self.code}")

    def text(self) -> str:
        if self.code not in (0, 1):
            raise self.error()
        return self.stdout

    def report(self, kind: Type[T], partial: bool = False) -> T:
        """With partial, a report that names its own errors is returned in spite of exit code 2."""
        if not self.stdout or self.code not in (0, 1, 2 if partial else 1):
            raise self.error()
        return decode(kind, json.loads(self.stdout))

    def reports(self, kind: Type[T]) -> List[T]:
        """Returns a report for each line. One model's error is in its report, and is not raised."""
        lines = self.stdout.split("\n")[:-1]
        if self.code not in (0, 1) and (self.code != 2 or not lines or self.expected not in (None, len(lines))):
            raise self.error()
        return [decode(kind, json.loads(line)) for line in lines]


@functools.lru_cache(maxsize=None)
def _fields(kind: type) -> Dict[str, Any]:
    return typing.get_type_hints(kind)


def decode(kind: Type[T], value: Any) -> T:
    """Builds a report. A field that the JSON leaves out is None if it is optional, and else empty."""
    origin, parts = getattr(kind, "__origin__", None), getattr(kind, "__args__", [])
    result: Any = value
    if origin is Union:
        result = None if value is None else decode(parts[0], value)
    elif origin is list:
        result = [decode(parts[0], item) for item in value or []]
    elif origin is dict:
        result = dict(value or {})
    elif dataclasses.is_dataclass(kind):
        given = {**(value or {}), "json": value}
        result = kind(**{name: decode(hint, given.get(name.rstrip("_"))) for name, hint in _fields(kind).items()})
    elif value is None:
        result = kind()
    return result
