"""Recorded graphs: a line of gzipped JSON for each, with its name, graph, feeds, fetches and outputs."""
import base64
import dataclasses
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
import tensors
from c_api import STRING, RawTensor
from releases import Case, Outcome


@dataclasses.dataclass(frozen=True)
class Recorded:
    case: Case
    outcome: Outcome


def tensor(packed: dict[str, Any]) -> RawTensor:
    shape = tuple(packed["shape"])
    if packed["dtype"] == "string":
        return STRING, shape, tuple(map(base64.b64decode, packed["data"]))
    return tensors.enum(tensors.NAMES[np.dtype(packed["dtype"])]), shape, (base64.b64decode(packed["data"]),)


def read(path: Path) -> list[Recorded]:
    """A recorded graph has many ops, so it is reported under the part of its name before the slash."""
    found = []
    with gzip.open(path, "rt") as lines:
        for row in map(json.loads, lines):
            feeds = {name: tensor(value) for name, value in row["feeds"].items()}
            name = f"{row['name']} of {path.name.removesuffix('.jsonl.gz')}"
            case = Case(name, row["name"].partition("/")[0], base64.b64decode(row["graph"]), feeds, row["fetches"])
            found.append(Recorded(case, Outcome([tensor(value) for value in row["outputs"]])))
    return found
