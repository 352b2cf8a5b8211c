#!/usr/bin/env python3
"""Holds `validate --device cpu` against real Sessions, on random pairs of op and dtype.

Usage: scripts/check_kernels.py TF_DIR [RELEASE...] [--pairs N] [--seed N]

Each pair becomes a graph of one node, fed by placeholders and pinned to /device:CPU:0, so that XLA_CPU
cannot stand in. A Session places every node of its graph, fetched or not, so the node need not run.
It exits with 1 if the two disagree on any pair. Releases are installed in TF_DIR as they are needed.
"""
# The half that asks TensorFlow runs under every release, and so under Python 3.6.
import argparse
import importlib
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional

ROOT = Path(__file__).resolve().parent.parent
RELEASES = ["1.10.1", "1.14.0", "1.15.5", "2.4.4", "2.12.1", "2.22.0"]
DEVICE = "/device:CPU:0"
NO_KERNEL = ("No OpKernel", "no supported kernel", "Could not satisfy explicit device", "Multiple OpKernel", "has constraint on attr")

Message = Any  # of TensorFlow's protobuf types, which differ from release to release


def module(name: str) -> Any:
    return importlib.import_module("tensorflow." + name)


def random_graph(op: Message, dtypes: List[int], rng: random.Random) -> Message:
    """Returns a node with a random dtype for each type attr, and the least that its other attrs allow."""
    graph = module("core.framework.graph_pb2").GraphDef()
    graph.versions.producer = 1  # so that no op counts as deprecated
    node = graph.node.add(name="node", op=op.name, device=DEVICE)
    for attr in op.attr:
        value, allowed = node.attr[attr.name], attr.allowed_values.list
        length = max(attr.minimum, 1)
        if attr.type == "type":
            value.type = rng.choice(allowed.type or dtypes)
        elif attr.type == "list(type)":
            value.list.type.extend([rng.choice(allowed.type or dtypes)] * length)
        elif attr.HasField("default_value"):
            value.CopyFrom(attr.default_value)
        elif attr.type == "string":
            value.s = allowed.s[0] if allowed.s else b"x"
        elif attr.type == "int":
            value.i = length
        elif attr.type == "float":
            value.f = 1
        elif attr.type == "bool":
            value.b = False
        elif attr.type == "shape":
            value.shape.unknown_rank = True
        elif attr.type == "list(int)":
            value.list.i.extend([1] * max(attr.minimum, 5 if "3D" in op.name else 4))
        elif attr.type == "list(shape)":
            for _ in range(length):
                value.list.shape.add(unknown_rank=True)
        else:
            return None
    for arg in op.input_arg:
        types = [arg.type or node.attr[arg.type_attr].type] if not arg.type_list_attr else list(node.attr[arg.type_list_attr].list.type)
        for dtype in types * (node.attr[arg.number_attr].i if arg.number_attr else 1):
            source = graph.node.add(name=f"in{len(graph.node)}", op="VariableV2" if arg.is_ref else "Placeholder", device=DEVICE)
            source.attr["dtype"].type = dtype
            source.attr["shape"].shape.unknown_rank = True
            node.input.append(source.name)
    graph.node.add(name="fetched", op="NoOp")
    return graph


def placed(tf: Any, graph_def: Message) -> Optional[bool]:
    """Returns whether a Session finds the node a kernel, or None if the graph fails for another reason."""
    config = tf.ConfigProto(inter_op_parallelism_threads=1, intra_op_parallelism_threads=1)
    try:
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(graph_def, name="")
        with tf.Session(graph=graph, config=config) as session:
            session.run("fetched")
    except (tf.errors.OpError, ValueError, TypeError, KeyError) as error:
        return False if any(words in str(error) for words in NO_KERNEL) else None
    return True


def placed_apart(tf: Any, graph_def: Message) -> Optional[bool]:
    """Asks in a child process, since made-up attrs can crash a shape function."""
    answers = {10: True, 11: False, 12: None}
    child = os.fork()
    if child == 0:
        code = 1
        try:
            answer = placed(tf, graph_def)
            code = next(code for code in answers if answers[code] is answer)
        finally:
            os._exit(code)
    return answers.get(os.waitpid(child, 0)[1] >> 8)


def ask_tensorflow(folder: Path, pairs: int, seed: int) -> None:
    """Runs inside a TensorFlow. It writes the graphs, and the verdict on each."""
    tf = importlib.import_module("tensorflow")
    version, tf = tf.__version__, getattr(tf.compat, "v1", tf)
    rng = random.Random(f"{seed} {version}")
    # Beyond uint64 come dtypes that only some ops can hold.
    dtypes = [n for n in module("core.framework.types_pb2").DataType.values() if 0 < n <= 23]
    ops = [op for name, op in sorted(importlib.import_module("dump_ops").registered_ops().items()) if not name.startswith("_")]
    ops = [op for op in ops if any(attr.type == "type" for attr in op.attr)]
    verdicts: Dict[str, bool] = {}
    for _ in range(10 * pairs):
        if len(verdicts) == pairs:
            break
        op = rng.choice(ops)
        graph = random_graph(op, dtypes, rng)
        if graph is None:
            continue
        name = "-".join([op.name, *(tf.as_dtype(graph.node[0].attr[a.name].type).name for a in op.attr if a.type == "type")]) + ".pb"
        verdict = None if name in verdicts else placed_apart(tf, graph)
        if verdict is not None:
            verdicts[name] = verdict
            (folder / name).write_bytes(graph.SerializeToString())
    (folder / "verdicts.json").write_text(json.dumps(verdicts))


def compare(opcompat: Path, python: Path, release: str, args: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        ask = [str(python), "-B", __file__, folder, "--ask", f"--pairs={args.pairs}", f"--seed={args.seed}"]
        asked = subprocess.run(ask, env=dict(os.environ, TF_CPP_MIN_LOG_LEVEL="3"), stderr=subprocess.PIPE, check=False)
        if asked.returncode != 0:
            sys.exit(f"TensorFlow {release} failed:\n{asked.stderr.decode()[-2000:]}")
        verdicts = json.loads(Path(folder, "verdicts.json").read_text())
        validate = [str(opcompat), "validate", "--against", "tf@" + release, "--device", "cpu", "--format", "json", *verdicts]
        models = json.loads(subprocess.run(validate, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)["models"]
    agreed = 0
    for model in models:
        # What a kernel does once it runs is another question, which placing it does not ask.
        errors = [f["message"] for f in model["findings"] if f["severity"] == "error" and f["rule"] != "kernel-behaviour"]
        if "error" not in model and verdicts[model["path"]] == (not errors):
            agreed += 1
        else:
            said = model.get("error") or "; ".join(errors) or "valid"
            print(f"  {model['path']}: TensorFlow has {'a' if verdicts[model['path']] else 'no'} kernel, and opcompat says: {said}")
    print(f"{release}: {agreed} of {len(verdicts)} agree; {sum(verdicts.values())} have a kernel", flush=True)
    return bool(agreed == args.pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path, metavar="TF_DIR")
    parser.add_argument("releases", nargs="*", default=RELEASES, metavar="RELEASE")
    parser.add_argument("--pairs", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ask", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.ask:
        ask_tensorflow(args.tf_dir, args.pairs, args.seed)
        return
    sys.path.insert(0, str(ROOT / "scripts/prove"))
    python_of = importlib.import_module("releases").python
    with tempfile.TemporaryDirectory() as work:
        opcompat = Path(work, "opcompat")
        subprocess.run(["go", "build", "-o", str(opcompat), "./cmd/opcompat"], cwd=ROOT, check=True)
        results = [compare(opcompat, python_of(args.tf_dir, release), release, args) for release in args.releases]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
