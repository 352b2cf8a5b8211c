"""Builds .tflite files of one operator, or of a few."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from worker import Job, pack

CUSTOM = schema.BuiltinOperator.CUSTOM
OP_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


@dataclass
class Tensor:
    value: Any
    constant: bool = False
    scale: Any = None
    zero: Any = 0
    axis: int = 0
    type: str = ""  # where NumPy has no name for it
    variable: bool = False


@dataclass
class Operator:
    name: str
    inputs: list[Tensor | None]
    outputs: list[Tensor]
    options: Any = None
    intermediates: list[Tensor] = field(default_factory=list)


def options(table: str, **values: Any) -> Any:
    made = getattr(schema, table + "OptionsT")()
    assert values.keys() <= vars(made).keys(), (table, values)
    vars(made).update(values)
    return made


def type_code(dtype: Any) -> int:
    return getattr(schema.TensorType, str(dtype).upper())


def operator_code(code: int, version: int, custom: str | None = None) -> Any:
    return schema.OperatorCodeT(deprecatedBuiltinCode=min(code, 127), builtinCode=code, version=version, customCode=custom)


def serialize(model: Any) -> bytes:
    builder = flatbuffers.Builder(1024)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def job(*operators: Operator) -> Job:
    """The file has the lowest version of each op, so that the kernel decides and not the number."""
    tensors: list[Any] = []
    buffers, inputs = [schema.BufferT()], []
    index: dict[int, int] = {}

    def add(t: Tensor | None, is_input: bool = False) -> int:
        if t is None or id(t) in index:
            return index.get(id(t), -1)
        index[id(t)] = len(tensors)
        made = schema.TensorT(shape=list(t.value.shape), type=type_code(t.type or t.value.dtype), name="t", isVariable=t.variable)
        if t.scale is not None:
            scale = np.ravel(t.scale)
            made.quantization = schema.QuantizationParametersT(
                scale=scale.astype(np.float32), zeroPoint=np.broadcast_to(t.zero, scale.shape).astype(np.int64), quantizedDimension=t.axis
            )
        if t.constant:
            data = np.frombuffer(t.value.tobytes(), np.uint8)
            if t.type == "int4":
                nibbles = np.append(data, [0] * (data.size % 2)).astype(np.uint8) & 15
                data = (nibbles[::2] | nibbles[1::2] << 4).astype(np.uint8)
            made.buffer = len(buffers)
            buffers.append(schema.BufferT(data=data))
        elif is_input and not t.variable:
            inputs.append((len(tensors), pack(t.value)))
        tensors.append(made)
        return index[id(t)]

    made = [
        schema.OperatorT(
            opcodeIndex=n,
            inputs=[add(t, True) for t in op.inputs],
            outputs=[add(t) for t in op.outputs],
            builtinOptions=op.options,
            builtinOptionsType=getattr(schema.BuiltinOptions, type(op.options).__name__[:-1], 0),
            intermediates=[add(t) for t in op.intermediates] or None,
        )
        for n, op in enumerate(operators)
    ]
    codes = [operator_code(getattr(schema.BuiltinOperator, op.name), 2 if op.name == "BROADCAST_TO" else 1) for op in operators]
    graph = schema.SubGraphT(tensors=tensors, inputs=[i for i, _ in inputs], outputs=made[-1].outputs, operators=made)
    return Job(serialize(schema.ModelT(version=3, operatorCodes=codes, subgraphs=[graph], buffers=buffers)), inputs, made[-1].outputs)
