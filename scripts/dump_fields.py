#!/usr/bin/env python3
"""Records which protobuf fields and enum values a TensorFlow release knows.

Usage, from the project's root, with the Python that has the release:

    python scripts/dump_fields.py 2.22

It updates internal/wire/pbtext/names.tsv, which has a row for each name, with the
release lines in which it came and went, in turn. 2.0 lacks some of 1.15's.
Add releases oldest first. The first one added stands for all before it.
"""

import importlib
import importlib.util
import sys
import types
from pathlib import Path
from typing import Set, Tuple

from google.protobuf.descriptor import Descriptor

TABLE = Path("internal/wire/pbtext/names.tsv")


def roots() -> Tuple[Descriptor, Descriptor]:
    """Imports the messages alone. The rest of TensorFlow is slow to start."""
    spec = importlib.util.find_spec("tensorflow_core") or importlib.util.find_spec("tensorflow")
    assert spec and spec.submodule_search_locations, "this Python has no TensorFlow"
    package = types.ModuleType("tensorflow")
    package.__path__ = list(spec.submodule_search_locations)
    sys.modules["tensorflow"] = package
    saved_model = importlib.import_module("tensorflow.core.protobuf.saved_model_pb2")
    meta_graph = importlib.import_module("tensorflow.core.protobuf.meta_graph_pb2")
    return saved_model.SavedModel.DESCRIPTOR, meta_graph.AssetFileDef.DESCRIPTOR


def collect(message: Descriptor, names: Set[str]) -> None:
    for field in message.fields:
        if field.full_name in names:
            continue
        names.add(field.full_name)
        if field.enum_type:
            names.update(field.enum_type.full_name + "." + value.name for value in field.enum_type.values)
        if field.message_type:
            collect(field.message_type, names)


def order(line: str) -> Tuple[int, ...]:
    return tuple(int(part) for part in line.split("."))


def main(release: str) -> None:
    line = ".".join(release.split(".")[:2])
    known: Set[str] = set()
    for root in roots():
        collect(root, known)
    text = TABLE.read_text() if TABLE.exists() else ""
    rows = {name: flips for name, *flips in (row.split("\t") for row in text.splitlines())}
    for name in known | set(rows):
        flips = rows.setdefault(name, [])
        had = sum(order(flip) <= order(line) for flip in flips) % 2 == 1
        if had != (name in known):
            rows[name] = sorted([*flips, line if text else "0.0"], key=order)
    TABLE.write_text("".join("\t".join([name, *rows[name]]) + "\n" for name in sorted(rows)))


if __name__ == "__main__":
    main(sys.argv[1])
