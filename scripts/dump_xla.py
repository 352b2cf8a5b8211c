#!/usr/bin/env python3
"""Records what the XLA of a TensorFlow release does on a CPU.

Usage, from the project's root, with the Python that has the release:

    python scripts/dump_xla.py

It updates that release's share of internal/graphdef/xla/facts.tsv, and leaves
the others as they are. Each row is a fact, and the release lines in which it holds.
"""

import os
import re
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", CUDA_VISIBLE_DEVICES="")
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from tensorflow.python.framework import kernels, op_def_library, op_def_registry  # noqa: E402

TABLE = Path("internal/graphdef/xla/facts.tsv")
Fact = Tuple[str, str, str]  # kind, name, detail
Line = Tuple[int, int]

VECTOR, MATRIX = "tensor<4xf32>", "tensor<2x2xf32>"
# For each target of a custom call that JAX emits and that needs no library of jaxlib's:
# lines that use it on %x, a vector, or on %m, a matrix, and give the vector %y.
TO_VECTOR = "\n%y = stablehlo.reshape %r#0 : (M) -> V"
CUSTOM_CALLS = {
    "Sharding": '%y = CALL(%x) {mhlo.sharding = "{replicated}"} : (V) -> V',
    "LayoutConstraint": "%y = CALL(%x) {operand_layouts = [dense<0> : tensor<1xindex>], result_layouts = [dense<0> : tensor<1xindex>]}"
    " : (V) -> V",
    "mhlo.erf": "%y = CALL(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (V) -> V",
    "mhlo.tan": "%y = CALL(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (V) -> V",
    "mhlo.topk": "%y, %i = CALL(%x) {mhlo.attributes = {k = 4 : i64, largest = true}, mhlo.version = 1 : i64} : (V) -> (V, tensor<4xi32>)",
    "shape_assertion": "%ok = stablehlo.constant dense<true> : tensor<i1>\n"
    'CALL(%ok) {error_message = "no", has_side_effect = true} : (tensor<i1>) -> ()\n%y = stablehlo.abs %x : V',
    "stablehlo.dynamic_top_k": "%k = stablehlo.constant dense<4> : tensor<i32>\n"
    "%y, %i = CALL(%x, %k) {api_version = 2 : i32} : (V, tensor<i32>) -> (V, tensor<4xi32>)",
    "stablehlo.dynamic_reduce_window": "%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
    "%one = stablehlo.constant dense<1> : tensor<1xi32>\n%p = stablehlo.constant dense<0> : tensor<1x2xi32>\n"
    "%y = CALL(%x, %z, %one, %one, %one, %one, %p) {api_version = 2 : i32, called_computations = [@add]} : "
    "(V, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> V",
    "stablehlo.dynamic_rng_bit_generator": "%s = stablehlo.constant dense<1> : tensor<2xui64>\n"
    "%n = stablehlo.constant dense<4> : tensor<1xi32>\n"
    "%t, %b = CALL(%s, %n) {api_version = 2 : i32, rng_algorithm = #stablehlo<rng_algorithm DEFAULT>} : "
    "(tensor<2xui64>, tensor<1xi32>) -> (tensor<2xui64>, tensor<4xui32>)\n%y = stablehlo.convert %b : (tensor<4xui32>) -> V",
    "ApproxTopK": "%z = stablehlo.constant dense<0.0> : tensor<f32>\n%j = stablehlo.constant dense<-1> : tensor<i32>\n"
    "%n = stablehlo.iota dim = 0 : tensor<4xi32>\n"
    "%y, %i = CALL(%x, %n, %z, %j) {called_computations = [@above], mhlo.backend_config = {aggregate_to_topk = true, is_fallback = true, "
    "recall_target = 0.95 : f32, reduction_dim = 0 : i64, reduction_input_size_override = -1 : i64, top_k = 4 : i64}} : "
    "(V, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (V, tensor<4xi32>)",
    "Qr": "%r:2 = CALL(%m) : (M) -> (M, tensor<2xf32>)" + TO_VECTOR,
    "Eigh": '%r:2 = CALL(%m) {backend_config = "1,1,100,1e-6"} : (M) -> (M, tensor<2xf32>)' + TO_VECTOR,
    "ProductOfElementaryHouseholderReflectors": "%t = stablehlo.constant dense<1.0> : tensor<2xf32>\n"
    "%r:1 = CALL(%m, %t) : (M, tensor<2xf32>) -> M" + TO_VECTOR,
    # It is in jaxlib alone, and shows that a probe can fail.
    "lapack_sgetrf_ffi": "%y = CALL(%x) : (V) -> V",
}
MODULE = """module @probe attributes {jax.uses_shape_polymorphism = true} { %s
func.func public @main(%%x: V) -> V { %%m = stablehlo.reshape %%x : (V) -> M \n %s \n return %%y : V }
func.func private @add(%%a: tensor<f32>, %%b: tensor<f32>) -> tensor<f32> {
  %%c = stablehlo.add %%a, %%b : tensor<f32> \n return %%c : tensor<f32> }
func.func private @above(%%a: tensor<f32>, %%b: tensor<f32>, %%i: tensor<i32>, %%j: tensor<i32>) -> tensor<i1> {
  %%c = stablehlo.compare GT, %%a, %%b : (tensor<f32>, tensor<f32>) -> tensor<i1> \n return %%c : tensor<i1> } }"""


def apply(op: str, **arguments: Any) -> Any:
    definition = op_def_registry.get(op)
    inferred = {attr for arg in definition.input_arg for attr in (arg.type_attr, arg.number_attr, arg.type_list_attr)}
    defaults = {attr.name: None for attr in definition.attr if attr.HasField("default_value") and attr.name not in inferred}
    return op_def_library.apply_op(op, **dict(defaults, **arguments))


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return tf.function(function, autograph=False, jit_compile=True)
    except TypeError:  # It had another name up to 2.4.
        return tf.function(function, autograph=False, experimental_compile=True)


def obeys_the_mark() -> bool:
    function = compiled(lambda x: x + 1).get_concrete_function(tf.constant(1.0))
    try:
        function(tf.constant(1.0))  # This also registers XLA's kernels.
    except tf.errors.OpError:
        return False
    return "_XlaMustCompile" in function.function_def.attr


def compiled_ops() -> Iterator[Fact]:
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type == "XLA_CPU_JIT" and not kernel.label and not kernel.op.startswith("_"):
            # A row for each dtype would be most of the table. The dtypes are numbers, as bits of a mask.
            masks = {c.name: sum({1 << t for t in c.allowed_values.list.type}) for c in kernel.constraint}
            yield "kernel", kernel.op, " ".join("%s=%x" % pair for pair in sorted(masks.items()))


def draws() -> Iterator[Fact]:
    """Gives a digest of the numbers of each stateless random op, to tell in which releases they are the same."""

    def digest(op: str, inputs: Callable[[Any], Dict[str, Any]]) -> str:
        try:
            got = compiled(lambda seed: apply(op, **inputs(seed)))(tf.constant([7, 11]))
        except tf.errors.OpError:
            return ""
        values = np.concatenate([np.ravel(part) for part in tf.nest.flatten(got)]).astype(np.float64)
        return "%.4g" % np.dot(values, np.arange(1, len(values) + 1))

    def keyed(algorithm: int, more: Dict[str, Any]) -> Callable[[Any], Dict[str, Any]]:
        return lambda seed: dict(more, key=tf.cast(seed[:1], tf.uint64), counter=tf.cast(seed, tf.uint64), alg=algorithm)

    def seeded(more: Dict[str, Any]) -> Callable[[Any], Dict[str, Any]]:
        return lambda seed: dict(more, seed=seed)

    shape = {"shape": [3, 3]}
    distributions: Dict[str, Dict[str, Any]] = {
        "RandomUniform": shape,
        "RandomNormal": shape,
        "TruncatedNormal": shape,
        "RandomUniformInt": dict(shape, minval=0, maxval=1000),
        "RandomUniformFullInt": dict(shape, dtype=tf.int32),
    }
    others: Dict[str, Dict[str, Any]] = {
        "Multinomial": {"logits": [[0.0] * 9], "num_samples": 9},
        "ParameterizedTruncatedNormal": dict(shape, means=0.0, stddevs=1.0, minvals=-1.0, maxvals=2.0),
        "RandomGetKeyCounter": {},
        "RandomGetKeyCounterAlg": {},
    }
    probes = [("Stateless" + name, "", seeded(more)) for name, more in {**distributions, **others}.items()]
    probes += [("Stateless%sV2" % name, " %d" % alg, keyed(alg, more)) for name, more in distributions.items() for alg in (1, 2, 3)]
    for op, algorithm, inputs in probes:
        numbers = op_def_registry.get(op) and digest(op, inputs)
        if numbers:
            yield "draws", op + algorithm, numbers


def call_module(version: int, body: str, prelude: str = "") -> Optional[str]:
    """Runs a module, and returns its error. The op takes text where JAX gives it bytecode."""
    text = re.sub(r"\b[VM]\b", lambda found: {"V": VECTOR, "M": MATRIX}[found.group()], MODULE % (prelude, body))
    known = {attr.name for attr in op_def_registry.get("XlaCallModule").attr}
    attrs = {
        "version": version,
        "module": text,
        "Tout": [tf.float32],
        "Sout": [[4]],
        "dim_args_spec": [],
        "platforms": ["CPU"] * (version > 2),
    }
    try:
        compiled(lambda x: apply("XlaCallModule", args=[x], **{k: v for k, v in attrs.items() if k in known}))(tf.ones(4))
    except tf.errors.OpError as e:
        return "failed: %s" % e.message
    return None


def modules() -> Iterator[Fact]:
    if not op_def_registry.get("XlaCallModule"):
        return
    plain = "%y = stablehlo.abs %x : V"
    versions = [v for v in range(1, 20) if "with version %d " % v not in (call_module(v, plain) or "")]
    if len(versions) == 19:  # The first releases with the op look at no version, and promise to read no other's modules.
        return
    yield "module", "versions", "%d %d" % (versions[0], versions[-1])
    for header in sorted(Path(tf.sysconfig.get_include()).glob("**/stablehlo/dialect/Version.h"))[:1]:
        pattern = r"get%sVersion\(\) {\s*return Version\((\d+), (\d+), (\d+)\)"
        bounds = [re.findall(pattern % which, header.read_text()) for which in ("Minimum", "Current")]
        if all(bounds):
            yield "module", "stablehlo", " ".join(".".join(found[0]) for found in bounds)
    if call_module(versions[-1], plain):
        return
    if not call_module(versions[-1], plain, 'sdy.mesh @mesh = <["a"=1]>'):
        yield "dialect", "sdy", ""
    for target, body in CUSTOM_CALLS.items():
        if not call_module(versions[-1], body.replace("CALL", 'stablehlo.custom_call @"%s"' % target)):
            yield "custom-call", target, ""


def parse_line(text: str) -> Line:
    major, minor = text.split(".")[:2]
    return int(major), int(minor)


def read() -> Dict[Fact, Set[Line]]:
    table: Dict[Fact, Set[Line]] = {}
    for row in TABLE.read_text().splitlines() if TABLE.exists() else []:
        kind, name, detail, runs = row.split("\t")
        bounds = [(parse_line(run.split("-")[0]), parse_line(run.split("-")[-1])) for run in runs.split()]
        table[kind, name, detail] = {(first[0], minor) for first, last in bounds for minor in range(first[1], last[1] + 1)}
    return table


def spell(lines: Set[Line]) -> str:
    firsts = [line for line in sorted(lines) if (line[0], line[1] - 1) not in lines]
    lasts = [line for line in sorted(lines) if (line[0], line[1] + 1) not in lines]
    return " ".join("-".join("%d.%d" % end for end in sorted({first, last})) for first, last in zip(firsts, lasts))


def main() -> None:
    tf.get_logger().setLevel("ERROR")
    line = parse_line(tf.__version__)
    facts: List[Fact] = [("release", "recorded", "")]
    if obeys_the_mark():
        facts += [("release", "compiles", ""), *compiled_ops(), *draws(), *modules()]
    table = {fact: lines - {line} for fact, lines in read().items()}
    for fact in facts:
        table.setdefault(fact, set()).add(line)
    TABLE.write_text("".join("\t".join([*fact, spell(table[fact])]) + "\n" for fact in sorted(table) if table[fact]))


if __name__ == "__main__":
    main()
