"""Recorded graphs: a line of gzipped JSON for each, with its name, graph, feeds, fetches and outputs."""
import base64
import dataclasses
import gzip
import json
from pathlib import Path
from typing import Any

import calls
import numpy as np
import tensors
from c_api import STRING, RawTensor
from protos import GraphDef
from releases import Case, Outcome


@dataclasses.dataclass(frozen=True)
class Recorded:
    case: Case
    outcome: Outcome
    # For a generated graph: the case before its source wrote it, and what the source gave if its optimizer made that another result.
    generic: Case | None = None
    optimized: Outcome | None = None


def tensor(packed: dict[str, Any]) -> RawTensor:
    shape = tuple(packed["shape"])
    if packed["dtype"] == "string":
        return STRING, shape, tuple(map(base64.b64decode, packed["data"]))
    return tensors.enum(tensors.NAMES[np.dtype(packed["dtype"])]), shape, (base64.b64decode(packed["data"]),)


def as_fed(raw: RawTensor, node: Any) -> RawTensor:
    """Converts a value to the dtype of its placeholder, as Python's Session does."""
    if node is None or "dtype" not in node.attr or node.attr["dtype"].type == raw[0]:
        return raw
    return tensors.to_raw(calls.array(tensors.from_raw(raw), tensors.dtype_name(node.attr["dtype"].type)))


def read(path: Path) -> list[Recorded]:
    """A recorded graph has many ops, so it is reported under the part of its name before the slash."""
    found = []
    with gzip.open(path, "rt") as lines:
        for row in map(json.loads, lines):
            graph = base64.b64decode(row["graph"])
            nodes = {node.name + ":0": node for node in GraphDef.FromString(graph).node}
            feeds = {name: as_fed(tensor(value), nodes.get(name)) for name, value in row["feeds"].items()}
            # Python answers the fetch of a fed tensor itself.
            outputs = [(name, tensor(value)) for name, value in zip(row["fetches"], row["outputs"], strict=True) if name not in feeds]
            title = f"{row['name']} of {path.name.removesuffix('.jsonl.gz')}"
            case = Case(title, row["name"].partition("/")[0], graph, feeds, [name for name, _ in outputs])
            found += [Recorded(case, Outcome([value for _, value in outputs]))] if outputs else []
    return found
