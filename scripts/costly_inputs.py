"""Inputs whose cost could grow faster than their size, for scripts/benchmark.py.

Each function writes one into the current folder, and returns the arguments with
which opcompat is to read it.
"""

import struct
from collections.abc import Iterable
from pathlib import Path


def varint(n: int) -> bytes:
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def field(number: int, *parts: bytes | str) -> bytes:
    value = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(value)) + value


def integer(number: int, value: int) -> bytes:
    return varint(number << 3) + varint(value)


FLOAT, BOOL = integer(6, 1), integer(6, 10)
VECTOR = field(2, integer(1, 2))


def node(name: str, op: str, *inputs: str, **attrs: bytes) -> bytes:
    entries = [field(5, field(1, key), field(2, value)) for key, value in attrs.items()]
    return b"".join([field(1, name), field(2, op), *(field(3, text) for text in inputs), *entries])


def graph(name: str, nodes: Iterable[bytes], library: bytes = b"") -> str:
    """Writes a graph of 2.18 that starts with a float x and a bool c of unknown rank."""
    if not Path(name).exists():
        with open(name + ".part", "wb") as out:
            out.write(field(1, node("x", "Placeholder", dtype=FLOAT)) + field(1, node("c", "Placeholder", dtype=BOOL)))
            out.writelines(field(1, each) for each in nodes)
            out.write(field(2, library) + field(4, integer(1, 1994)))
        Path(name + ".part").rename(name)
    return name


def migrate(model: str, release: str = "1.13") -> list[str]:
    return ["migrate", model, "--to", "tf@" + release, "-o", "out.pb"]


def consumers(count: int) -> list[str]:
    """The consumers of one node with _output_shapes."""
    source = node("u", "Unpack", "x", T=FLOAT, num=integer(3, count), _output_shapes=field(1, field(7, VECTOR) * count))
    users = (node(f"y{i}", "SelectV2", "c", f"u:{i}", f"u:{i}", T=FLOAT) for i in range(count))
    return migrate(graph(f"consumers-{count}.pb", [source, *users]))


def arguments(count: int) -> list[str]:
    """The arguments of a function."""
    args = [field(2, field(1, f"a{i}"), integer(3, 1)) for i in range(count)]
    signature = field(1, field(1, "f"), *args, field(3, field(1, "r"), integer(3, 1)))
    shapes = field(5, field(1, "_input_shapes"), field(2, field(1, field(7, VECTOR) * count)))
    body = [field(3, node(f"y{i}", "BatchMatMulV2", f"a{i}", f"a{i}", T=FLOAT)) for i in range(count)]
    function = field(1, signature, shapes, *body, field(4, field(1, "r"), field(2, "y0:output:0")))
    types = field(1, field(6, b"\x01" * count))
    call = node("call", "PartitionedCall", *["x"] * count, Tin=types, Tout=field(1, field(6, b"\x01")), f=field(10, field(1, "f")))
    return migrate(graph(f"arguments-{count}.pb", [call], function))


def selects(count: int) -> list[str]:
    """A chain of SelectV2 of unknown rank."""
    chain = (node(f"y{i}", "SelectV2", "c", f"y{i - 1}" if i else "x", "x", T=FLOAT) for i in range(count))
    return migrate(graph(f"selects-{count}.pb", chain), "1.10")


def constants(count: int) -> list[str]:
    """Small distinct constants."""
    values = (field(8, integer(1, 1), field(2, VECTOR), field(4, struct.pack("<ff", i, 0.5))) for i in range(count))
    return migrate(graph(f"constants-{count}.pb", (node(f"k{i}", "Const", dtype=FLOAT, value=v) for i, v in enumerate(values))))


def calls(depth: int) -> list[str]:
    """Functions that each call the one before, which are inlined."""
    floats = field(1, field(6, b"\x01"))

    def call(i: int) -> bytes:
        return node("y", "PartitionedCall", "x", Tin=floats, Tout=floats, f=field(10, field(1, f"f{i}")))

    def function(i: int) -> bytes:
        signature = field(1, field(1, f"f{i}"), field(2, field(1, "x"), integer(3, 1)), field(3, field(1, "r"), integer(3, 1)))
        body = call(i - 1) if i else node("y", "Identity", "x", T=FLOAT)
        return field(1, signature, field(3, body), field(4, field(1, "r"), field(2, "y:output:0")))

    return migrate(graph(f"calls-{depth}.pb", [call(depth - 1)], b"".join(map(function, range(depth)))), "1.10")


def unknown_ops(count: int) -> list[str]:
    """Distinct unknown ops, inspected."""
    return ["inspect", graph(f"unknown-{count}.pb", (node(f"y{i}", f"Custom{i}", "x") for i in range(count)))]


def doubling_rule(count: int) -> list[str]:
    """The lines of a rule that doubles a list, which is refused."""
    lets = "".join(f"      a{i + 1}: list(a{i}, a{i})\n" for i in range(count))
    path = Path(f"doubling-{count}.yaml")
    path.write_text(
        f"format: 1\nrules:\n  - id: doubling\n    op: SelectV2\n    let:\n      a0: list(1)\n{lets}    outputs: t + a{count}\n"
    )
    return [*selects(1), "--rules", str(path)]


def unknown_fields(count: int) -> list[str]:
    """Ops with 100 unknown fields each, which the larger size has too many of."""
    path = Path(f"fields-{count}.pb")
    path.write_bytes(b"".join(field(1, field(1, f"Op{i}"), field(99, "x") * 100) for i in range(count)))
    return ["check", str(path), str(path)]
