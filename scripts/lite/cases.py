"""The cases of the sweep: each spec in every dtype and kind of quantization, and operators cut out of whole models."""

from __future__ import annotations

import base64
import collections
import copy
import dataclasses
import gzip
import itertools
import json
from pathlib import Path
from typing import Any, Callable, Iterator

import numpy as np
import specs
from ai_edge_litert import interpreter
from ai_edge_litert import schema_py_generated as schema
from single import OP_NAMES, Operator, Tensor, job, options, type_code
from specs import Arg, Spec, names
from worker import Job, Outcome, unpack

PLAIN = names("float32 int32 bool int64 float16 int8 uint8 int16 uint32 float64 complex64")
QUANTIZED = ["int8", "int16", "uint8"]
# The converter gives the inputs and outputs of these one scale, always or at times.
SAME_SCALE = set(
    names("""RESHAPE EXPAND_DIMS SQUEEZE PACK UNPACK FILL BROADCAST_TO SLICE STRIDED_SLICE TRANSPOSE TILE SPLIT SPLIT_V REVERSE_V2 GATHER
    GATHER_ND PAD PADV2 MIRROR_PAD SCATTER_ND DYNAMIC_UPDATE_SLICE SELECT SELECT_V2 TOPK_V2 AVERAGE_POOL_2D MAX_POOL_2D RESIZE_BILINEAR
    RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH DEPTH_TO_SPACE SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND REDUCE_MAX REDUCE_MIN MAXIMUM MINIMUM
    MATRIX_DIAG MATRIX_SET_DIAG SPARSE_TO_DENSE""")
)
EITHER_SCALE = {"CONCATENATION", "SUM", "MEAN", "ABS", "RELU", "RELU6"}
# The scale of the output in 8 bits, and its zero point in int8, where the kernel demands them.
FIXED_OUTPUT = {
    "SOFTMAX": (1 / 256, -128),
    "LOGISTIC": (1 / 256, -128),
    "TANH": (1 / 128, 0),
    "L2_NORMALIZATION": (1 / 128, 0),
    "LOG_SOFTMAX": (1 / 16, 127),
}
ONLY = {
    "LOGICAL_NOT": "bool",
    "LOGICAL_AND": "bool",
    "LOGICAL_OR": "bool",
    "REDUCE_ANY": "bool",
    "REDUCE_ALL": "bool",
    "BITWISE_XOR": "int32",
    "RIGHT_SHIFT": "int32",
}


@dataclasses.dataclass
class Case:
    name: str
    job: Job
    # A share of an output's largest value. An integer that is not quantized must be equal.
    tolerance: float = 1e-4
    steps: int = 0

    def answered(self, answer: Outcome) -> Case:
        """The case with the outputs that it wants. If the newest interpreter failed, it has none."""
        if isinstance(answer, str):
            return dataclasses.replace(self, job=self.job._replace(wanted=None))
        slack = [
            self.tolerance * float(np.abs(v[np.isfinite(v)]).max(initial=1e-2)) if v.dtype.kind in "fc" else 0 for v in map(unpack, answer)
        ]
        return dataclasses.replace(self, job=self.job._replace(wanted=answer, slack=(slack[0] + self.steps, *slack[1:])))


def case(name: str, *operators: Operator) -> Case:
    ins, out = [t for t in operators[-1].inputs if t], operators[-1].outputs[0]
    made = Case(name, job(*operators))
    if out.scale is not None:
        made.steps = 40 if out.value.dtype == np.int16 else 2
    elif out.value.dtype == np.float16:
        made.tolerance = 4e-3
    elif any(t.scale is not None for t in ins) and any(t.value.dtype == np.float32 for t in ins):
        # Kernels quantize a hybrid op's input in different ways, and an activation hides how large the sums were.
        made.tolerance = 0.15 if getattr(operators[-1].options, "fusedActivationFunction", 0) == specs.RELU_N1_TO_1 else 0.03
    return made


def converted(value: Any, dtype: str) -> Any:
    if dtype == "bool":
        return np.asarray(value > 1)
    if dtype == "complex64":
        return np.asarray(value + 1j * np.flip(value), dtype)
    if dtype[0] != "f":
        value = np.clip(np.round(np.abs(value) if dtype[0] == "u" else value), -100, 100)
    return np.asarray(value, dtype)


def grid(dtype: str, *values: Any) -> tuple[float, int]:
    """The scale and zero point that cover some values."""
    finite = np.concatenate([np.ravel(v).real[np.isfinite(np.ravel(v))] for v in values] + [[0, 1e-3]])
    low, high = float(finite.min()), float(finite.max())
    if dtype == "int16":
        return max(-low, high) / 32767, 0
    return (high - low) / 255, np.iinfo(dtype).min + round(-low * 255 / (high - low))


def quantized(value: Any, dtype: str, scale: Any, zero: int, **more: Any) -> Tensor:
    limits = np.iinfo(dtype)
    steps = np.round(np.nan_to_num(np.asarray(value, np.float64)) / scale) + zero
    return Tensor(np.asarray(np.clip(steps, limits.min, limits.max), dtype), scale=scale, zero=zero, **more)


def plain(spec: Spec, dtype: str, results: list[Any]) -> Operator:
    inputs = [Tensor(a.value if a.role in ("param", "fed") else converted(a.value, dtype), a.constant) if a else None for a in spec.inputs]
    return Operator(spec.op, inputs, [Tensor(np.zeros(r.shape, t or dtype)) for r, t in zip(results, spec.outputs)], spec.options)


def integer(spec: Spec, dtype: str, results: list[Any], same: bool) -> Operator:
    op = plain(spec, "float32", results)
    data = [a.value for a in spec.inputs if a and a.role in ("data", "weights")]
    for i, a in enumerate(spec.inputs):
        if a and a.role in ("data", "weights"):
            op.inputs[i] = quantized(a.value, dtype, *(grid(dtype, *data) if same else grid(dtype, a.value)), constant=a.constant)
    for i, result in enumerate(results):
        # Real inputs go past the range that the converter saw, so some results must saturate.
        scale, zero = grid(dtype, *data) if same else grid(dtype, result * spec.output_range)
        if spec.op in FIXED_OUTPUT:
            scale, zero = FIXED_OUTPUT[spec.op]
            scale, zero = {"int8": (scale, zero), "uint8": (scale, zero + 128), "int16": (1 / 32768, 0)}[dtype]
        if spec.outputs[i] is None:
            op.outputs[i] = quantized(result, dtype, scale, zero)
    if dtype == "int16" and hasattr(op.options, "potScaleInt16"):
        op.options = changed(op.options, potScaleInt16=False)
    return op


def changed(table: Any, **values: Any) -> Any:
    table = copy.copy(table)
    for name, value in values.items():
        if hasattr(table, name):
            setattr(table, name, value)
    return table


def layers(spec: Spec, results: list[Any]) -> Iterator[tuple[str, Operator]]:
    """An op with weights: hybrid and integer, with one scale or one for each channel."""
    at = {a.role: i for i, a in enumerate(spec.inputs) if a}
    w = spec.inputs[at["weights"]]
    assert w
    kinds = [
        ("float32", "int8", "", "symmetric"),
        ("float32", "int8", "", "asymmetric"),
        ("int8", "int8", "int32", ""),
        ("int16", "int8", "int64", ""),
        ("int16", "int8", "int32", ""),
        ("uint8", "uint8", "int32", ""),
        ("int16", "int16", "int64", ""),
        ("float32", "int4", "", "asymmetric"),
        ("int8", "int4", "int32", ""),
    ]
    for (dtype, stored, bias_type, how), channels in itertools.product(kinds, (False, True)):
        rare = stored in ("int4", "int16")
        if (
            channels
            and (stored in ("uint8", "int16") or not w.constant)
            or how
            and not w.constant
            or rare
            and getattr(spec.options, "fusedActivationFunction", 0) > 1
            or how == "symmetric"
            and not hasattr(spec.options, "asymmetricQuantizeInputs")
        ):
            continue
        if stored == "int4" and not w.constant or stored == "int16" and w.constant and spec.op != "BATCH_MATMUL":
            continue
        op = plain(spec, "float32", results) if how else integer(spec, dtype, results, spec.op == "EMBEDDING_LOOKUP")
        others = tuple(i for i in range(w.value.ndim) if not channels or i != w.axis)
        scale = np.abs(w.value).max(others, keepdims=True) / {"int4": 7, "int16": 32767}.get(stored, 127)
        if stored != "uint8" and (w.constant or stored != dtype or spec.op != "FULLY_CONNECTED"):
            op.inputs[at["weights"]] = quantized(
                w.value, stored.replace("int4", "int8"), scale, 0, constant=w.constant, axis=w.axis * channels, type=stored
            )
        if "bias" in at and not how:
            x, held, b = op.inputs[at["data"]], op.inputs[at["weights"]], spec.inputs[at["bias"]]
            assert x and held and b
            op.inputs[at["bias"]] = quantized(b.value, bias_type, x.scale * np.ravel(held.scale), 0, constant=True)
        op.options = changed(
            op.options, asymmetricQuantizeInputs=how == "asymmetric", quantizedBiasType=type_code(bias_type) if dtype == "int16" else 0
        )
        yield "-".join(filter(None, [dtype, stored, bias_type, how, "channels" * channels])), op


def with_params(spec: Spec) -> Iterator[tuple[str, Spec]]:
    """The spec with its shapes, axes and indices fed and not constant, and in other dtypes."""

    def retyped(dtype: str, constant: bool, only_last: bool = False) -> Spec:
        return dataclasses.replace(
            spec,
            inputs=[
                Arg(a.value.astype(dtype), a.role, a.constant and (constant or a.value.size == 0))
                if a and a.role in ("param", "fed") and a.value.dtype == np.int32 and not (only_last and a.value.ndim == 0)
                else a
                for a in spec.inputs
            ],
        )

    if any(a and a.role in ("param", "fed") and a.value.dtype == np.int32 for a in spec.inputs):
        yield "fed", retyped("int32", False)
        yield "int64", retyped("int64", True, spec.op in ("ONE_HOT", "SPLIT_V"))
        yield "fed-int64", retyped("int64", False, spec.op in ("ONE_HOT", "SPLIT_V"))


def conversions() -> Iterator[Case]:
    for shape in specs.SHAPES:
        value = specs.x(shape, 0, 9).value if len(shape) == 4 else specs.x(shape).value
        for a, b in itertools.product(PLAIN + ["uint16"], repeat=2):
            if len(shape) in (0, 2) or len(shape) > 4 and {a, b} <= set(PLAIN[:4]):
                given = converted(np.abs(value) if b[0] == "u" else value, a)
                yield case(f"CAST.{len(shape)}.{a}-{b}", Operator("CAST", [Tensor(given)], [Tensor(np.zeros(shape, b))]))
        real = Tensor(value)
        yield case(f"DEQUANTIZE.{len(shape)}.float16", Operator("DEQUANTIZE", [Tensor(value.astype(np.float16))], [real]))
        raw, unit, sizes = Tensor(converted(value, "int8")), quantized(value, "int8", 1, 0), Tensor(np.array(shape, np.int32), not shape)
        yield case(f"RESHAPE.{len(shape)}.gains-scale", Operator("RESHAPE", [raw, sizes], [unit]))
        yield case(f"RESHAPE.{len(shape)}.loses-scale", Operator("RESHAPE", [unit, sizes], [raw]))
        for a in QUANTIZED:
            q = quantized(value, a, *grid(a, value))
            yield case(f"QUANTIZE.{len(shape)}.{a}", Operator("QUANTIZE", [real], [quantized(value, a, *grid(a, value * 0.8))]))
            yield case(f"DEQUANTIZE.{len(shape)}.{a}", Operator("DEQUANTIZE", [q], [real]))
            for b, ratio in itertools.product(QUANTIZED, (0.7, 3)):
                yield case(
                    f"QUANTIZE.{len(shape)}.{a}-{b}-{ratio}", Operator("QUANTIZE", [q], [quantized(value, b, *grid(b, value * ratio))])
                )
        if len(shape) > 1:
            scale = np.abs(value).max(tuple(range(1, len(shape))), keepdims=True) / 127
            yield case(f"DEQUANTIZE.{len(shape)}.channels", Operator("DEQUANTIZE", [quantized(value, "int8", scale, 0)], [real]))


def stateful() -> Iterator[Case]:
    value = specs.x((3, 9)).value
    kinds = [(t, Tensor(converted(value, t))) for t in PLAIN[:4]] + [("q" + t, quantized(value, t, *grid(t, value))) for t in QUANTIZED]
    for name, t in kinds:
        handle = Tensor(np.zeros(()), type="resource")
        yield case(
            "VAR_HANDLE.0." + name,
            Operator("VAR_HANDLE", [], [handle], options("VarHandle", container="", sharedName="v")),
            Operator("ASSIGN_VARIABLE", [handle, t], []),
            Operator("READ_VARIABLE", [handle], [copy.copy(t)]),
        )

    def held(shape: tuple[int, ...], hybrid: bool) -> Tensor:
        w = specs.x(shape, -0.4, 0.4).value
        return quantized(w, "int8", 0.4 / 127, 0, constant=True) if hybrid else Tensor(w, True)

    def state(*shape: int) -> Tensor:
        return Tensor(np.zeros(shape, np.float32), variable=True)

    for hybrid, asymmetric, time_major in itertools.product((False, True), repeat=3):
        how, batch = {"asymmetricQuantizeInputs": asymmetric, "fusedActivationFunction": specs.TANH}, 3 if time_major else 2
        name, sequence = f".{time_major:d}.{hybrid:d}{asymmetric:d}", Tensor(specs.x((2, 3, 8), -1, 1).value)
        gates: list[Tensor | None] = [held((6, n), hybrid) for n in [8] * 4 + [6] * 4]
        gates += [None] * 3 + [held((6,), False) for _ in range(4)] + [None] * 2 + [state(batch, 6), state(batch, 6)] + [None] * 4
        yield case(
            "UNIDIRECTIONAL_SEQUENCE_LSTM" + name,
            Operator(
                "UNIDIRECTIONAL_SEQUENCE_LSTM",
                [sequence, *gates],
                [state(2, 3, 6)],
                options("UnidirectionalSequenceLSTM", timeMajor=time_major, cellClip=10.0, **how),
            ),
        )
        cell = [held((6, 8), hybrid), held((6, 6), hybrid), held((6,), False), state(batch, 6)]
        yield case(
            "UNIDIRECTIONAL_SEQUENCE_RNN" + name,
            Operator(
                "UNIDIRECTIONAL_SEQUENCE_RNN", [sequence, *cell], [state(2, 3, 6)], options("SequenceRNN", timeMajor=time_major, **how)
            ),
        )


def recurrent_integers() -> Iterator[Case]:
    def held(*shape: int, dtype: str = "int8", scale: float = 0.4 / 127) -> Tensor:
        return quantized(specs.x(shape, -0.4, 0.4).value, dtype, scale, 0, constant=True)

    def state(dtype: str, scale: float, *shape: int) -> Tensor:
        return Tensor(np.zeros(shape, dtype), scale=scale, variable=True)

    for time_major in False, True:
        x, batch = quantized(specs.x((2, 3, 8), -1, 1).value, "int8", 1 / 127, 0), 2 + time_major
        inputs: list[Tensor | None] = [x, *(held(6, n) for n in [8] * 4 + [6] * 4), None, None, None]
        inputs += [held(6, dtype="int32", scale=0.4 / 127**2) for _ in range(4)]
        inputs += [None, None, state("int8", 1 / 128, batch, 6), state("int16", 2**-12, batch, 6), None, None, None, None]
        inner = [Tensor(np.zeros(0, np.float32)) for _ in range(4)] + [Tensor(np.zeros(0, np.int8), scale=1 / 128)]
        how = options("UnidirectionalSequenceLSTM", timeMajor=time_major, cellClip=10.0, fusedActivationFunction=specs.TANH)
        out = Tensor(np.zeros((2, 3, 6), np.int8), scale=1 / 128)
        yield case(f"UNIDIRECTIONAL_SEQUENCE_LSTM.{time_major:d}.int8", Operator("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [out], how, inner))
    x = quantized(specs.x((2, 8), -1, 1).value, "int8", 1 / 127, 0)
    inputs = [x, held(6, 8), held(6, 4, dtype="int16", scale=2**-15), held(6, dtype="int32", scale=2**-27), state("int16", 2**-12, 2, 24)]
    out = Tensor(np.zeros((2, 6), np.int8), scale=1 / 128, zero=-128)
    yield case("SVDF.1.int8", Operator("SVDF", inputs, [out], options("SVDF", rank=1, fusedActivationFunction=specs.RELU)))


def pairs() -> Iterator[Case]:
    """XNNPACK fuses a TRANSPOSE with the BATCH_MATMUL after it."""
    for dtype, adj_x, adj_y in itertools.product(("float32", "int8", "int16"), (False, True), (False, True)):
        value = specs.x((4, 4, 4), -1, 1).value
        x, turned, out = (Tensor(v) if dtype == "float32" else quantized(v, dtype, *grid(dtype, v)) for v in (value, value, 2 * value))
        yield case(
            f"BATCH_MATMUL.square.{dtype}-{adj_x:d}{adj_y:d}",
            Operator("TRANSPOSE", [x, Tensor(np.array([1, 2, 0], np.int32), True)], [turned]),
            Operator("BATCH_MATMUL", [turned, turned], [out], options("BatchMatMul", adjX=adj_x, adjY=adj_y)),
        )


def generated(run: Callable[[list[Job]], list[Outcome]], share: float = 1) -> Iterator[Case]:
    """run gives the outputs of the newest interpreter, from which a case takes its shapes and ranges."""
    numbers: dict[str, Iterator[int]] = collections.defaultdict(lambda: itertools.count(1))
    every = [(next(numbers[s.op]), s) for s in specs.every()]
    if share < 1:
        every = [numbered for numbered in every if specs.random.random() < share]
    probes = run([job(plain(s, ONLY.get(s.op, "float32"), [np.zeros(())] * len(s.outputs))) for _, s in every])
    for (number, spec), probe in zip(every, probes):
        if isinstance(probe, str):
            continue
        results = [unpack(p) for p in probe]
        rank = max(a.value.ndim for a in spec.inputs if a)
        has_weights = any(a and a.role == "weights" for a in spec.inputs)
        for variant, s in [("", spec), *(with_params(spec) if rank in (2, 4) or number == 1 else [])]:
            # The rarer dtypes get fewer of the shapes.
            dtypes = PLAIN[:1] if has_weights else PLAIN if rank in (0, 2) or number == 1 else PLAIN[:5] if rank < 6 else PLAIN[:3]
            made = [(t, plain(s, t, results)) for t in (dtypes[:4] if variant else dtypes)]
            if has_weights:
                made += layers(s, results)
            elif s.op not in ONLY:
                for t, same in itertools.product(QUANTIZED[:2] if variant or rank > 4 else QUANTIZED, (False, True)):
                    if s.op in EITHER_SCALE or same == (s.op in SAME_SCALE):
                        made.append((f"q{t}" + "-same" * same, integer(s, t, results, same)))
            yield from (case(f"{s.op}.{number}.{kind}" + f".{variant}" * bool(variant), op) for kind, op in made)
    yield from conversions()
    yield from stateful()
    yield from pairs()
    yield from recurrent_integers()


def cut(suite: Path) -> Iterator[Case]:
    """The operators of whole models, each with the values that it had there. A suite has a JSON line for each
    model: its name, the model in base64, and inputs with dtype, shape and data."""
    seen: set[str] = set()
    with gzip.open(suite, "rt") as lines:
        for entry in map(json.loads, lines):
            content = base64.b64decode(entry["model"])
            try:
                ran = interpreter.Interpreter(model_content=content, experimental_preserve_all_tensors=True)
                feeds = [
                    (d["index"], unpack((v["dtype"], v["shape"], base64.b64decode(v["data"]))))
                    for d, v in zip(ran.get_input_details(), entry["inputs"])
                ]
                for index, value in feeds:
                    ran.resize_tensor_input(index, np.array(value.shape, np.int32))
                ran.allocate_tensors()
                for index, value in feeds:
                    ran.set_tensor(index, value)
                ran.invoke()
            except (ValueError, RuntimeError, TypeError):
                continue
            model = schema.ModelT.InitFromPackedBuf(content, 0)
            for position, op in enumerate(model.subgraphs[0].operators or []):
                made = cut_operator(ran, model, op)
                if made and likeness(made) not in seen:
                    seen.add(likeness(made))
                    yield case(f"{made.name}.{entry['name']}#{position}", made)


def cut_operator(ran: Any, model: Any, op: Any) -> Operator | None:
    def tensor(index: int) -> Tensor:
        t = model.subgraphs[0].tensors[index]
        made = Tensor(np.asarray(ran.get_tensor(index)), model.buffers[t.buffer].data is not None, variable=t.isVariable)
        if t.quantization and t.quantization.scale is not None:
            made.scale, made.zero, made.axis = t.quantization.scale, t.quantization.zeroPoint, t.quantization.quantizedDimension
        return made

    code = model.operatorCodes[op.opcodeIndex]
    name = OP_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
    if name in ("IF", "WHILE", "CALL_ONCE", "CUSTOM", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE") or op.builtinOptions2:
        return None
    try:
        made = Operator(name, [tensor(i) if i >= 0 else None for i in op.inputs], [tensor(i) for i in op.outputs], op.builtinOptions)
    except ValueError:  # The interpreter does not hand out an empty tensor.
        return None
    if name == "DEQUANTIZE" and made.inputs[0]:  # XNNPACK cannot run a graph whose output is a constant.
        made.inputs[0].constant = False
    return made if all(t.value.dtype.kind in "biufc" and t.value.size < 20000 for t in [*made.inputs, *made.outputs] if t) else None


def likeness(op: Operator) -> str:
    """Operators that are alike in all of this count as one."""
    tensors = [t for t in [*op.inputs[:4], op.outputs[0]] if t]
    scales = [float(np.ravel(t.scale)[0]) for t in tensors if t.scale is not None]
    return repr(
        [
            op.name,
            {k: np.sign(int(v)) for k, v in vars(op.options).items() if isinstance(v, int)} if op.options else None,
            [
                (t.value.dtype, np.size(t.scale) > 1, t.scale is None, t.constant and t.value.dtype.kind == "i" and t.scale is None)
                for t in tensors
            ],
            max(t.value.ndim for t in tensors),
            len({t.value.shape for t in tensors}) > 1,
            len(set(scales)) > 1,
            scales and (max(scales) >= 1, max(scales) > 1e4 * min(scales)),
        ]
    )
