"""A TensorFlow Lite model of any length. It works as the inputs of costly_inputs.py do."""

import struct
from pathlib import Path
from typing import NamedTuple, Optional, Union

RELU_0_TO_1 = 152


class Part(NamedTuple):
    """A piece of a FlatBuffer with all that it refers to, and where in it an offset must point."""

    data: bytes
    entry: int = 0


def slots(head: bytes, values: list[Union[int, Part]]) -> bytes:
    """Four bytes for each value, after which come the parts that they point to."""
    out, at = [head], 4 * len(values)
    for i, value in enumerate(values):
        out.append(struct.pack("<I", at + value.entry - 4 * i if isinstance(value, Part) else value))
        at += len(value.data) if isinstance(value, Part) else 0
    return b"".join(out + [value.data for value in values if isinstance(value, Part)])


def vector(*values: Union[int, Part]) -> Part:
    return Part(slots(struct.pack("<I", len(values)), list(values)))


def table(*fields: Optional[Union[int, Part]]) -> Part:
    offsets = [0 if value is None else 4 + 4 * i for i, value in enumerate(fields)] + [0] * (len(fields) % 2)
    vtable = struct.pack(f"<{len(offsets) + 2}H", 4 + 2 * len(offsets), 4 + 4 * len(fields), *offsets)
    return Part(slots(vtable + struct.pack("<i", len(vtable)), [value or 0 for value in fields]), len(vtable))


def operators(count: int) -> list[str]:
    """A chain of operators, each of which is rewritten."""
    tensors = vector(*[table(vector(4))] * (count + 1))
    chain = vector(*(table(0, vector(i), vector(i + 1)) for i in range(count)))
    code, graph = table(127, None, 1, RELU_0_TO_1), table(tensors, vector(0), vector(count), chain)
    model = table(3, vector(code), vector(graph), None, vector(table()))
    path = Path(f"operators-{count}.tflite")
    path.write_bytes(struct.pack("<I", 8 + model.entry) + b"TFL3" + model.data)
    return ["migrate", str(path), "--to", "lite@2.7", "-o", "out.tflite"]
