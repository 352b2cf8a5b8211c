"""Ops with their inputs, written as nested Python calls, and the graph that they stand for."""
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensors
from protos import GraphDef
from releases import Case
from tensors import DTYPES, NAMES, Array

nan, inf = float("nan"), float("inf")


@dataclasses.dataclass(frozen=True)
class Input:
    value: Array
    fed: bool  # through a placeholder, or else a Const
    name: str = ""  # All that have one name are one node.
    shaped: bool = False  # whether the optimizer knows its shape, as it does a variable's. It does not trust a placeholder's.

    def named(self, name: str) -> "Input":
        return dataclasses.replace(self, name=name)

    @property
    def dtype(self) -> str:
        return NAMES[self.value.dtype]


@dataclasses.dataclass(frozen=True)
class Call:
    op: str
    inputs: tuple["Argument", ...]
    attrs: dict[str, Any]
    fetched: tuple[int, ...] = ()  # the outputs that count, or the one that another call takes; by default all, or the first
    fetched_too: bool = False  # though it is the input of another call
    name: str = ""  # All that have one name are one node.

    def named(self, name: str) -> "Call":
        return dataclasses.replace(self, name=name)

    def also(self) -> "Call":
        return dataclasses.replace(self, fetched_too=True)

    def only(self, *outputs: int) -> "Call":
        return dataclasses.replace(self, fetched=outputs)


Argument = Input | Call | tuple[Input | Call, ...]


def array(value: Any, dtype: str) -> Array:
    if dtype == "string":
        texts = np.array(value, object)
        return np.array([t.encode() if isinstance(t, str) else t for t in texts.ravel()], object).reshape(texts.shape)
    with np.errstate(all="ignore"):
        return np.asarray(value).astype(dtype.removeprefix("q") if dtype[0] == "q" else DTYPES[dtype]).view(DTYPES[dtype])


def fed(value: Any, dtype: str = "float") -> Input:
    return Input(array(value, dtype), fed=True)


def const(value: Any, dtype: str | None = None) -> Input:
    kind = np.asarray(value).dtype.kind if np.size(value) else "i"
    return Input(array(value, dtype or {"i": "int32", "f": "float", "b": "bool"}.get(kind, "string")), fed=False)


def ramp(*shape: int, dtype: str = "float") -> Input:
    """Small distinct numbers in no order, of both signs where the dtype has them."""
    steps = (np.arange(np.prod(shape, dtype=int)) * 7 + 3) % 23
    if dtype in tensors.FLOATS + tensors.COMPLEX:
        values = (steps - 9.5) / 4 + (1j * (steps % 5 - 2) if dtype in tensors.COMPLEX else 0)
    else:
        values = {"string": steps.astype(str), "bool": steps % 3 == 0}.get(dtype, steps + 1 if "u" in dtype else steps * 2 - 19)
    return fed(values.reshape(shape), dtype)


class Ops:
    """op.TopKV2(ramp(5), 2, sorted=True). A plain value becomes a Const, and a tuple is a list of inputs."""

    def __getattr__(self, name: str) -> Callable[..., Call]:
        def call(*inputs: Any, **attrs: Any) -> Call:
            return Call(name, tuple(x if isinstance(x, Input | Call | tuple) else const(x) for x in inputs), attrs)
        return call


op = Ops()


def set_attr(value: Any, kind: str, given: Any) -> None:
    """Fills an AttrValue of the kind that an OpDef names."""
    field = {"int": "i", "float": "f", "bool": "b", "string": "s"}.get(item := kind.removeprefix("list(").rstrip(")"), item)
    plain = {"string": str.encode, "type": tensors.enum}.get(item, lambda x: x)
    if item == "shape":
        for sizes in [given] if kind == item else given:
            shape = value.shape if kind == item else value.list.shape.add()
            shape.SetInParent()
            shape.unknown_rank = sizes is None
            for size in sizes or ():
                shape.dim.add(size=size)
    elif kind == item:
        setattr(value, field, plain(given))
    else:
        value.list.SetInParent()
        getattr(value.list, field).extend(map(plain, given))


class Builder:
    def __init__(self, definitions: dict[str, Any]) -> None:
        self.definitions = definitions
        self.graph = GraphDef()
        self.feeds: dict[str, Any] = {}
        self.fetches: list[str] = []
        self.named: dict[str, list[tuple[str, str]]] = {}

    def node(self, kind: str) -> Any:
        return self.graph.node.add(name=f"{kind}_{len(self.graph.node)}", op=kind)

    def tensor(self, source: Input | Call) -> tuple[str, str]:
        """Adds what gives a tensor, and returns its name and dtype."""
        if isinstance(source, Call):
            made = self.call(source)[0]
            self.fetches += [made[0]] * (source.fetched_too and made[0] not in self.fetches)
            return made
        if not source.name or source.name not in self.named:
            bare = dataclasses.replace(source, name="", shaped=False)
            self.named[source.name] = self.call(op.Reshape(bare, list(bare.value.shape))) if source.shaped else [self.leaf(source)]
        return self.named[source.name][0]

    def leaf(self, source: Input) -> tuple[str, str]:
        node = self.node("Placeholder" if source.fed else "Const")
        dtype, shape, items = raw = tensors.to_raw(source.value)
        node.attr["dtype"].type = dtype
        if source.fed:
            set_attr(node.attr["shape"], "shape", shape)
            self.feeds[node.name + ":0"] = raw
        else:
            value = node.attr["value"].tensor
            value.dtype = dtype
            value.tensor_shape.SetInParent()
            for size in shape:
                value.tensor_shape.dim.add(size=size)
            if source.dtype == "string":
                value.string_val.extend(items)
            else:
                value.tensor_content = items[0]
        return node.name + ":0", source.dtype

    def function(self, kind: str) -> str:
        """Adds a function that applies an op to one float tensor, which it gives to every input."""
        function, dtype = self.graph.library.function.add(), tensors.enum("float")
        function.signature.name = "apply_" + kind
        function.signature.input_arg.add(name="x", type=dtype)
        function.signature.output_arg.add(name="y", type=dtype)
        definition = self.definitions[kind]
        function.node_def.add(name="body", op=kind, input=["x"] * len(definition.input_arg)).attr["T"].type = dtype
        function.ret["y"] = f"body:{definition.output_arg[0].name}:0"
        return str(function.signature.name)

    def call(self, call: Call) -> list[tuple[str, str]]:
        if not call.name or call.name not in self.named:
            self.named[call.name] = self.outputs(call)
        outputs = self.named[call.name]
        return [outputs[i] for i in call.fetched] or outputs

    def outputs(self, call: Call) -> list[tuple[str, str]]:
        definition, attrs, names = self.definitions[call.op], dict(call.attrs), []
        for arg, given in zip(definition.input_arg, call.inputs, strict=True):
            made = [self.tensor(x) for x in (given if isinstance(given, tuple) else [given])]
            names += [name for name, _ in made]
            dtypes = [dtype for _, dtype in made]
            attrs |= {arg.number_attr: len(made), arg.type_list_attr: dtypes} | ({arg.type_attr: dtypes[0]} if made else {})
        node = self.node(call.op)
        node.input.extend(names)
        for attr in definition.attr:
            if attr.type == "func":
                node.attr[attr.name].func.name = self.function(attrs[attr.name])
            elif attr.name in attrs:
                set_attr(node.attr[attr.name], attr.type, attrs[attr.name])
            elif attr.HasField("default_value"):
                node.attr[attr.name].CopyFrom(attr.default_value)
        for name in filter(lambda name: name.startswith("_"), attrs):
            node.attr[name].b = attrs[name]
        return [(f"{node.name}:{i}", dtype) for i, dtype in enumerate(output_dtypes(definition, node))]


def output_dtypes(definition: Any, node: Any) -> list[str]:
    numbers = []
    for arg in definition.output_arg:
        if arg.type_list_attr:
            numbers += node.attr[arg.type_list_attr].list.type
        else:
            numbers += [arg.type or node.attr[arg.type_attr].type] * (node.attr[arg.number_attr].i if arg.number_attr else 1)
    return [tensors.dtype_name(number) for number in numbers]


def to_case(name: str, call: Call, definitions: dict[str, Any]) -> Case:
    builder = Builder(definitions)
    fetches = [tensor for tensor, _ in builder.call(call)] + builder.fetches
    return Case(name, call.op, builder.graph.SerializeToString(deterministic=True), builder.feeds, fetches)


def spell(given: Argument | Sequence[Argument], seen: set[str] | None = None) -> str:
    """A call as a reader would write it. A node with a name is spelt out where it first occurs."""
    seen = set() if seen is None else seen
    if not isinstance(given, Input | Call):
        return f"({', '.join(spell(x, seen) for x in given)})"
    if given.name:
        output = "".join(f"[{i}]" for i in given.fetched) if isinstance(given, Call) else ""
        if given.name in seen:
            return given.name + output
        seen.add(given.name)
        return f"({given.name} := {spell(given.named(''), seen)}){output}"
    if isinstance(given, Input):
        plain = given.dtype in (("float", "string", "bool") if given.fed else ("float", "string", "bool", "int32"))
        return ("" if plain else given.dtype + " ") + tensors.show(tensors.to_raw(given.value), 8)
    return f"{given.op}({', '.join([*(spell(x, seen) for x in given.inputs), *(f'{k}={v}' for k, v in given.attrs.items())])})"
