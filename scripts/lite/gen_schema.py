"""Generates internal/lite/schema from the schema that an ai-edge-litert wheel carries.

Usage: PYTHON scripts/lite/gen_schema.py, with that wheel in PYTHON and flatc on the PATH.

A wheel has no schema.fbs, only the Python that flatc made of it. This reads the
tables back from that code, so that we know every field that the converter writes.
"""

from __future__ import annotations

import inspect
import re
import subprocess
import tempfile
from pathlib import Path

from ai_edge_litert import schema_py_generated

OUT = Path(__file__).resolve().parents[2] / "internal/lite/schema"
SOURCE = inspect.getsource(schema_py_generated)
CLASSES = dict(re.findall(r"(?ms)^class (\w+)\(object\):\n(.*?)(?=^\S)", SOURCE))
UNIONS = {
    "details": "QuantizationDetails",
    "builtinOptions": "BuiltinOptions",
    "builtinOptions2": "BuiltinOptions2",
    "arraySegments": "SparseIndexVector",
    "arrayIndices": "SparseIndexVector",
}
ENUMS = {"TensorType": "int8", "BuiltinOperator": "int32", "ActivationFunctionType": "int8"}
RETIRED = {"ResizeBilinearOptions": "int32", "SignatureDef": "string"}
# The Python does not say which enum a field holds.
ENUM_FIELDS = {
    r"(Tensor|VariantSubType)\.type|.*\.(output|out|inData|outData|idxOut|quantizedBias)Type": "TensorType",
    r".*\.builtinCode": "BuiltinOperator",
    r".*\.fusedActivationFunction": "ActivationFunctionType",
}


def members(name: str) -> list[tuple[str, str]]:
    return re.findall(r"(?m)^    (\w+) = (\d+)", CLASSES[name])


def field_type(table: str, field: str, slot: int) -> str:
    reader = re.search(rf"(?s)def \w+\(self(, j)?\):\n[^\n]*Offset\({4 + 2 * slot}\)\)\n(.*?)\n\n", CLASSES[table] + "\n")
    assert reader, (table, field)
    if field in UNIONS:
        return UNIONS[field]
    for pattern, enum in ENUM_FIELDS.items():
        if re.fullmatch(pattern, f"{table}.{field}"):
            return enum
    scalar = re.search(r"\.Get\(flatbuffers.number_types.(\w+)Flags", reader[2])
    child = re.search(r"obj = (\w+)\(\)", reader[2])
    element = scalar[1].lower() if scalar else child[1] if child else "string"
    return f"[{element}]" if reader[1] else element


def table(name: str, slots: int) -> str:
    adders = re.findall(rf"def {name}Add\w+\(builder, (\w+)\):\s+builder.Prepend(\w+)Slot\((\d+), .*, (\S+)\)", SOURCE)
    # A gap is a deprecated field. Without a name for it, the Go struct would not be in slot order.
    fields = {slot: f"retired{slot}:{RETIRED[name]};" for slot in range(slots) if name in RETIRED}
    for field, kind, slot, default in adders:
        if field.removesuffix("Type") in UNIONS and field not in UNIONS:
            continue
        value = "" if float(default) == 0 else " = true" if kind == "Bool" else f" = {default}"
        fields[int(slot)] = f"{re.sub('([A-Z])', lambda m: '_' + m[1].lower(), field)}:{field_type(name, field, int(slot))}{value};"
    assert len(fields) + sum(field in UNIONS for field, *_ in adders) == slots, f"{name} has a deprecated field: add it to RETIRED"
    return f"table {name} {{ {' '.join(fields[slot] for slot in sorted(fields))} }}"


def main() -> None:
    lines = ["namespace schema;", 'file_identifier "TFL3";']
    lines += [f"enum {name}:{base} {{ {', '.join(f'{k} = {v}' for k, v in members(name))} }}" for name, base in ENUMS.items()]
    lines += [f"union {name} {{ {', '.join(k for k, _ in members(name)[1:])} }}" for name in sorted(set(UNIONS.values()))]
    lines += [table(name, int(slots)) for name, slots in re.findall(r"def (\w+)Start\(builder\):\s+builder.StartObject\((\d+)\)", SOURCE)]
    with tempfile.TemporaryDirectory() as folder:
        fbs = Path(folder, "schema.fbs")
        fbs.write_text("\n".join([*lines, "root_type Model;"]))
        subprocess.run(["flatc", "--go", "--gen-object-api", "--gen-onefile", "--go-namespace", "schema", "-o", OUT, fbs], check=True)
    subprocess.run(["gofmt", "-w", OUT], check=True)


if __name__ == "__main__":
    main()
