"""Graphs with awkward values, made from each op's signature and kernels."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import calls
import edges
import numpy as np
import seeds
import tensors
from calls import Argument, Call, Input, fed, inf, nan, ramp
from releases import Case, Release

SPECIAL = (nan, inf, -inf, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0)
# Long enough for the vector code of a kernel, with a rest for its scalar code.
LONG = 19
AXES = ("axis", "dim", "dimension", "reduction_indices", "split_dim", "concat_dim", "seq_dim", "batch_dim", "reduction_axes")
# Ops of TensorFlow's own machinery, which no saved model has.
INTERNAL = ("_", "Debug", "Xla", "Risc", "Copy", "CheckPinned", "Exit", "LoopCond", "MakeUnique")
MAIN_DTYPES = ("float", "half", "double", "int32", "complex64", "uint8")


def awkward(dtype: str) -> dict[str, list[Any]]:
    """Values to fill an input with, by what they try."""
    if dtype in tensors.FLOATS:
        largest = 6e4 if dtype == "half" else 3e38
        return {
            "NaN": [1, nan, -2, 3, 0.5],
            "NaN first": [nan, 1, -2],
            "infinities": [1, inf, -2, 3, -inf],
            "-inf": [-inf],
            "ties": [1],
            "zeros": [0, -0.0, 1],
            "halves": [0.5, 1.5, -0.5, 2.5, -1.5],
            "overflow": [largest, largest, -largest],
            "large": [90, -90, 200, 12, -17],
        }
    if dtype in tensors.COMPLEX:
        return {
            "NaN": [1, nan, 1j, complex(1, nan)],
            "infinities": [1j, inf, complex(0, -inf)],
            "zeros": [0, 1j, -1],
            "large": [1e30, 1e-30j, 90],
        }
    if "int" in dtype:
        limits = np.iinfo(dtype.removeprefix("q"))
        return {
            "ties": [3],
            "zeros": [0, 1],
            "overflow": [limits.max, limits.max - 1, limits.max // 2 + 2],
            "lowest": [limits.min, limits.min + 1],
        }
    return {"empty strings": ["", " a  b ", "\u00c9\u00df"]} if dtype == "string" else {}


def kernel_dtypes(release: Release, definition: Any, attr: Any) -> list[str]:
    allowed = set(attr.allowed_values.list.type) or set(map(tensors.enum, tensors.DTYPES))
    found: set[int] = set()
    for kernel in release.kernels:
        if kernel.op == definition.name:
            found.update(next((c.allowed_values.list.type for c in kernel.constraint if c.name == attr.name), allowed))
    return [name for name in tensors.DTYPES if tensors.enum(name) in found & allowed]


class Variants:
    """The calls that differ from a seed in one way or two. Its data are the fed inputs that share the first one's type."""

    def __init__(self, release: Release, seed: Call) -> None:
        self.release, self.seed, self.definition = release, seed, release.ops[seed.op]
        args = self.definition.input_arg
        feeding = [i for i, given in enumerate(seed.inputs) if any(x.fed for x in leaves(given))]
        self.type_attr = args[feeding[0]].type_attr if feeding else ""
        self.data = [i for i in feeding if (args[i].type_attr, args[i].type) == (self.type_attr, args[feeding[0]].type)]

    def __iter__(self) -> Iterator[tuple[str, Call]]:
        for dtype, typed in self.dtypes():
            yield dtype, typed
            for label, call in self.values(typed, dtype):
                if dtype in MAIN_DTYPES or label in ("NaN", "overflow"):
                    yield f"{dtype}, {label}", call
        for label, call in itertools.chain(self.attrs(), self.axes()):
            yield label, call
            yield from ((f"{label}, {more}", c) for more, c in self.values(call, self.dtype()) if more in ("NaN", "halves", "ties"))
        yield from self.shapes()
        yield from self.index_dtypes()

    def dtype(self) -> str:
        return leaves(self.seed.inputs[self.data[0]])[0].dtype if self.data else ""

    def dtypes(self) -> Iterator[tuple[str, Call]]:
        yield self.dtype(), self.seed
        for attr in self.definition.attr:
            for dtype in kernel_dtypes(self.release, self.definition, attr) if attr.name == self.type_attr else ():
                if dtype != self.dtype():
                    typed = [i for i, arg in enumerate(self.definition.input_arg) if arg.type_attr == attr.name]
                    yield dtype, edit(self.seed, typed, lambda x, dtype=dtype: converted(x, dtype))  # type: ignore[misc]

    def values(self, call: Call, dtype: str) -> Iterator[tuple[str, Call]]:
        for label, values in awkward(dtype).items():

            def fill(x: Input, values: list[Any] = values) -> Input:
                return Input(np.resize(calls.array(np.array(values, object) if "int" in dtype else values, dtype), x.value.shape), x.fed)

            yield label, edit(call, self.data[:1], fill)
            if len(self.data) > 1 and dtype in ("float", "int32"):
                yield label + " in the rest", edit(call, self.data[1:], fill)

    def attrs(self) -> Iterator[tuple[str, Call]]:
        taken = {arg.type_attr for arg in self.definition.input_arg}
        for attr in self.definition.attr:
            choices: list[Any] = [s.decode() for s in attr.allowed_values.list.s]
            if attr.type == "bool":
                choices = [not self.seed.attrs.get(attr.name, attr.default_value.b)]
            elif attr.type == "type" and attr.name not in taken:
                choices = kernel_dtypes(self.release, self.definition, attr)
            elif attr.type == "int" and attr.name in AXES:
                choices = [-1, -2]
            for choice in choices:
                yield f"{attr.name}={choice}", dataclasses.replace(self.seed, attrs=self.seed.attrs | {attr.name: choice})

    def axes(self) -> Iterator[tuple[str, Call]]:
        for i, arg in enumerate(self.definition.input_arg):
            for axis in (-1, -2) if arg.name in AXES else ():
                yield f"{arg.name}={axis}", edit(self.seed, [i], lambda x, axis=axis: Input(np.full_like(x.value, axis), x.fed))  # type: ignore[misc]

    def index_dtypes(self) -> Iterator[tuple[str, Call]]:
        for attr in self.definition.attr:
            typed = [i for i, arg in enumerate(self.definition.input_arg) if arg.type_attr == attr.name != self.type_attr]
            for dtype in kernel_dtypes(self.release, self.definition, attr) if typed else ():
                yield f"{attr.name}={dtype}", edit(self.seed, typed, lambda x, dtype=dtype: converted(x, dtype))  # type: ignore[misc]

    def shapes(self) -> Iterator[tuple[str, Call]]:
        forms: dict[str, Callable[[tuple[int, ...]], tuple[int, ...]]] = {
            "rank 0": lambda _: (),
            "one rank less": lambda s: s[1:],
            "one rank more": lambda s: (2, *s),
            "rank 6": lambda s: (2,) * (6 - len(s)) + s,
            "rank 7": lambda s: (2,) * (7 - len(s)) + s,
            "empty batch": lambda s: (0, *s),
            "empty first axis": lambda s: (0, *s[1:]) if s else s,
            "empty last axis": lambda s: (*s[:-1], 0) if s else s,
            "empty": lambda s: (0,) * len(s),
        }
        for label, form in forms.items():

            def resize(x: Input, form: Callable[[tuple[int, ...]], tuple[int, ...]] = form) -> Input:
                return Input(np.resize(x.value, form(x.value.shape)), x.fed)

            yield label, edit(self.seed, self.data, resize)
            if len(self.data) > 1:
                yield label + " in the first", edit(self.seed, self.data[:1], resize)


def leaves(given: Argument) -> list[Input]:
    return [x for x in (given if isinstance(given, tuple) else [given]) if isinstance(x, Input)]


def edit(call: Call, positions: list[int], change: Callable[[Input], Input]) -> Call:
    def changed(given: Argument) -> Argument:
        return change(given) if isinstance(given, Input) else tuple(map(change, leaves(given))) if isinstance(given, tuple) else given

    return dataclasses.replace(call, inputs=tuple(changed(x) if i in positions else x for i, x in enumerate(call.inputs)))


def converted(x: Input, dtype: str) -> Input:
    if x.fed and (dtype not in tensors.FLOATS or x.dtype not in tensors.FLOATS) and not (x.dtype == "int32" and "int" in dtype):
        return ramp(*x.value.shape, dtype=dtype)
    if "string" in (dtype, x.dtype) or x.dtype[0] == "q":
        return dataclasses.replace(ramp(*x.value.shape, dtype=dtype), fed=x.fed)
    return Input(calls.array(x.value.real, dtype), x.fed)


def plain_seed(release: Release, definition: Any) -> Call | None:
    """A call for an op that needs no attr, and whose inputs are all of one type."""
    args = definition.input_arg
    if not 1 <= len(args) <= 3 or len({(arg.type, arg.type_attr) for arg in args}) > 1 or definition.is_stateful:
        return None
    if any(arg.is_ref or arg.number_attr or arg.type_list_attr for arg in args) or definition.HasField("deprecation"):
        return None
    required = [attr for attr in definition.attr if not attr.HasField("default_value") and attr.name != args[0].type_attr]
    typed = [attr for attr in definition.attr if attr.name == args[0].type_attr]
    dtypes = kernel_dtypes(release, definition, typed[0]) if typed else [tensors.dtype_name(args[0].type)]
    if required or not dtypes or dtypes[0] not in tensors.DTYPES or dtypes[0] == "string" or not definition.output_arg:
        return None
    dtype = "int32" if "int32" in dtypes and dtypes[0] != "float" else dtypes[0]
    values = np.split(ramp(len(args), LONG, dtype=dtype).value, len(args))
    return Call(definition.name, tuple(Input(value[0], fed=True) for value in values), {})


def each_pair(seed: Call) -> Iterator[tuple[str, Call]]:
    """Special values one at a time, so that a change on one of them is told from a change on another."""
    given = leaves(seed.inputs[0])[0]
    if len(seed.inputs) <= 2 and given.dtype == "float":
        for values in itertools.product(SPECIAL[:4] + SPECIAL[-2:] if len(seed.inputs) == 2 else SPECIAL, repeat=len(seed.inputs)):
            if len(values) == 1 or not all(math.isfinite(v) and v for v in values):
                yield str(values), dataclasses.replace(seed, inputs=tuple(fed([value] * LONG) for value in values))
    if len(seed.inputs) == 2:
        for rank in 5, 6:
            shapes = [[2 - (axis + side) % 2 for axis in range(rank)] for side in (0, 1)]
            yield f"broadcast of rank {rank}", dataclasses.replace(seed, inputs=tuple(ramp(*s, dtype=given.dtype) for s in shapes))


def cases(release: Release, wanted: Callable[[str], object]) -> Iterator[Case]:
    """The ops of real models come first, from their seeds, and then each op whose signature is plain enough, and the edges."""
    seeded = {seed.op for seed in seeds.SEEDS}
    others = [d for name, d in sorted(release.ops.items()) if name not in seeded and not name.startswith(INTERNAL) and wanted(name)]
    plain = [seed for definition in others if (seed := plain_seed(release, definition))]
    seen = set()
    for seed, is_plain in [(seed, False) for seed in seeds.SEEDS if wanted(seed.op)] + [(seed, True) for seed in plain]:
        for label, call in itertools.chain(Variants(release, seed), each_pair(seed) if is_plain else ()):
            case = calls.to_case(f"{label}: {calls.spell(call)}", call, release.ops)
            if case.digest not in seen:
                seen.add(case.digest)
                yield case
    for call in edges.EDGES:
        if wanted(call.op):
            yield calls.to_case(f"edge: {calls.spell(call)}", call, release.ops)
