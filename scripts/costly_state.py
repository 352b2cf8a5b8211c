"""Models with much state, whose cost could grow faster than their size. They work as those of costly_inputs.py do."""

import struct
from collections.abc import Iterable
from pathlib import Path

from costly_inputs import FLOAT, field, integer, node, varint

STRING = integer(6, 7)
FREEZE, SERVE = ["--freeze", "-o", "out.pb"], ["--as", "saved-model", "-o", "out"]
PRUNE = ["--signature", "serving_default", "-o", "out"]


def shape(*dims: int) -> bytes:
    return b"".join(field(2, integer(1, size)) for size in dims)


def strings(name: str, texts: list[str], scalar: bool = False) -> bytes:
    tensor = field(8, integer(1, 7), field(2, b"" if scalar else shape(len(texts))), *(field(8, text) for text in texts))
    return node(name, "Const", dtype=STRING, value=tensor)


def floats(name: str, *dims: int) -> bytes:
    return node(name, "Const", dtype=FLOAT, value=field(8, integer(1, 1), field(2, shape(*dims))))


def checksum(data: bytes) -> bytes:
    """CRC-32C, masked as LevelDB does it."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def crc_entry(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc


CRC_TABLE = [crc_entry(byte) for byte in range(256)]


def table(rows: dict[bytes, bytes]) -> bytes:
    """A LevelDB table with one block of rows."""
    out = bytearray()

    def block(rows: dict[bytes, bytes]) -> bytes:
        data = b"".join(b"\0" + varint(len(key)) + varint(len(value)) + key + value for key, value in sorted(rows.items()))
        data += struct.pack("<II", 0, 1)
        handle = varint(len(out)) + varint(len(data))
        out.extend(data + b"\0" + checksum(data + b"\0"))
        return handle

    data = block(rows)
    handles = block({}) + block({max(rows): data})
    return bytes(out) + handles.ljust(40, b"\0") + bytes.fromhex("57fb808b247547db")


def ordered(n: int) -> bytes:
    """A number that is not negative, in the key of a slice."""
    size = n.bit_length() // 7 + 1
    return (n | ((1 << size) - 1) << 7 * size).to_bytes(size, "big")


def signature(key: str, fed: str, dtype: int, fetched: str) -> bytes:
    inputs = field(1, field(1, "x"), field(2, field(1, fed + ":0"), integer(2, dtype)))
    return field(5, field(1, key), field(2, inputs, field(2, field(1, "y"), field(2, field(1, fetched + ":0"), integer(2, 1)))))


def saved_model(folder: str, nodes: Iterable[bytes], *bindings: bytes) -> str:
    graph = field(2, *(field(1, each) for each in nodes), field(4, integer(1, 134)))
    Path(folder, "variables").mkdir(parents=True, exist_ok=True)
    Path(folder, "saved_model.pb").write_bytes(integer(1, 1) + field(2, field(1, field(4, "serve")), graph, *bindings))
    return folder


def partitions(count: int, flags: list[str] = FREEZE) -> list[str]:
    """The partitions of one variable, each restored and gathered from."""
    parts, row = range(count), bytes(16)
    nodes = [node("x", "Placeholder", dtype=integer(6, 3)), strings("path", ["model"], scalar=True), strings("keys", ["v"] * count)]
    nodes.append(strings("slices", [f"{count} 4 {i},1:0,4" for i in parts]))
    nodes.append(node("read", "RestoreV2", "path", "keys", "slices", dtypes=field(1, field(6, b"\x01" * count))))
    for i in parts:
        nodes.append(node(f"v{i}", "VarHandleOp", dtype=FLOAT, shape=field(7, shape(1, 4)), shared_name=field(2, f"v{i}")))
        nodes.append(node(f"set{i}", "AssignVariableOp", f"v{i}", f"read:{i}", dtype=FLOAT))
        nodes.append(node(f"y{i}", "ResourceGather", f"v{i}", "x", dtype=FLOAT, Tindices=integer(6, 3)))
    nodes.append(node("restore", "NoOp", *(f"^set{i}" for i in parts)))
    nodes.append(node("y", "AddN", *(f"y{i}" for i in parts), T=FLOAT, N=integer(3, count)))
    saver = field(3, field(1, "path:0"), field(2, "path:0"), field(3, "restore"))
    folder = saved_model(f"partitions-{count}", nodes, saver, signature("serving_default", "x", 3, "y"))

    extents = (field(7, field(1, integer(1, i), integer(2, 1)), field(1, integer(2, 4))) for i in parts)
    rows = {b"": integer(1, 1), b"v": integer(1, 1) + field(2, shape(count, 4)) + b"".join(extents)}
    for i in parts:
        place = integer(4, len(row) * i) + integer(5, len(row)) + b"\x35" + checksum(row)
        rows[b"\0v\0\x01\x01\x02" + b"".join(map(ordered, (i, 1, 0, 4)))] = integer(1, 1) + field(2, shape(1, 4)) + place
    Path(folder, "variables/variables.index").write_bytes(table(rows))
    Path(folder, "variables/variables.data-00000-of-00001").write_bytes(row * count)
    return ["migrate", folder, "--to", "tf@2.15", *flags]


def tables(count: int, flags: list[str] = FREEZE) -> list[str]:
    """Tables that are each filled from an asset, and that only a collection initializes."""
    each = range(count)
    nodes = [node("x", "Placeholder", dtype=STRING), floats("none"), strings("path", ["words.txt"], scalar=True)]
    for i in each:
        nodes.append(node(f"t{i}", "HashTableV2", key_dtype=STRING, value_dtype=FLOAT, shared_name=field(2, f"t{i}")))
        nodes.append(node(f"fill{i}", "InitializeTableFromTextFileV2", f"t{i}", "path", key_index=integer(3, 0), value_index=integer(3, 1)))
        nodes.append(node(f"y{i}", "LookupTableFindV2", f"t{i}", "x", "none", Tin=STRING, Tout=FLOAT))
    nodes.append(node("y", "AddN", *(f"y{i}" for i in each), T=FLOAT, N=integer(3, count)))
    listed = field(4, field(1, "table_initializer"), field(2, field(1, *(field(1, f"fill{i}") for i in each))))
    asset = field(6, field(1, field(1, "path:0")), field(2, "words.txt"))
    folder = saved_model(f"tables-{count}", nodes, listed, asset, signature("serving_default", "x", 7, "y"))
    Path(folder, "assets").mkdir(exist_ok=True)
    Path(folder, "assets/words.txt").write_text("a\t1\nb\t2\n")
    return ["migrate", folder, "--to", "tf@2.15", *flags]


def signatures(count: int, flags: list[str] = SERVE) -> list[str]:
    """Signatures along one chain, each of which needs all that those before it do."""
    nodes = [node("x", "Placeholder", dtype=FLOAT), *(node(f"y{i}", "Neg", f"y{i - 1}" if i else "x", T=FLOAT) for i in range(count))]
    listed = (signature(f"s{i}" if i < count - 1 else "serving_default", "x", 1, f"y{i}") for i in range(count))
    return ["migrate", saved_model(f"signatures-{count}", nodes, *listed), "--to", "tf@2.15", *flags]
