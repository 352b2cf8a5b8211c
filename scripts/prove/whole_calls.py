"""What whole_models.py and its workers tell each other about a model. It needs only Python."""
import json
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

SIGNATURE = "serving_default"
# A model's own copies of its vocabularies lie here, and are hidden before a result is run.
SOURCES = "sources"


class Calls(NamedTuple):
    """How a model is called. Its values are in calls.npz: in/KEY, and out0/KEY and so on for each call in turn."""

    model: str
    # The tensor of each key. "y:0/x:0" is a gradient, built after loading.
    inputs: Dict[str, str]
    outputs: Dict[str, str]
    signature: str = SIGNATURE
    tags: List[str] = ["serve"]
    # What a user runs by hand, with a GraphDef or a .meta file.
    checkpoint: str = ""
    setup: List[str] = []
    # Whether the model as it is works under Serving's loader.
    in_serving: bool = True
    # For a generated model: the flags that it is for, and what it is made of.
    flags: List[str] = []
    parts: List[str] = []

    def write(self) -> None:
        Path("calls.json").write_text(json.dumps(self._asdict()))


def read(folder: Path = Path()) -> Calls:
    fields: Dict[str, Any] = json.loads((folder / "calls.json").read_text())
    return Calls(**fields)
