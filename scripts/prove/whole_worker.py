"""The steps of whole_models.py that need TensorFlow.

It reads a JSON list of requests, {"build": NAME or SEED, "folder": ...} or {"run": MODEL, "folder": ..., ...}, and
prints a list with a verdict for each. Each is served by a process of its own, so a crash costs only that one.
"""
import gc
import json
import os
import signal
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Tuple

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
gc.disable()  # A collection would make each child copy all of TensorFlow's objects.
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
import whole_calls  # noqa: E402
import whole_cases  # noqa: E402, F401
import whole_keras  # noqa: E402, F401
import whole_state  # noqa: E402
from hints import Values  # noqa: E402
from tensorflow.core.protobuf import meta_graph_pb2  # noqa: E402
from whole_calls import SIGNATURE, Calls  # noqa: E402
from whole_record import MODELS, meta_graph, v1  # noqa: E402

Request = Dict[str, Any]
Call = Callable[[Dict[str, Values]], Dict[str, Values]]


def calling(session: Any, inputs: Dict[str, str], outputs: Dict[str, str]) -> Call:
    tensor = session.graph.get_tensor_by_name
    fetches = {key: tf.gradients(*map(tensor, name.split("/")))[0] if ":0/" in name else name for key, name in outputs.items()}
    return lambda fed: session.run(fetches, {inputs[key]: value for key, value in fed.items()})


def calling_signature(session: Any, signature: Any) -> Call:
    return calling(session, *({key: info.name for key, info in side.items()} for side in (signature.inputs, signature.outputs)))


def init_op(meta: Any) -> List[str]:
    key = "__saved_model_init_op"
    if key in meta.signature_def:
        return [meta.signature_def[key].outputs[key].name]
    names = [name for name in ("saved_model_main_op", "legacy_init_op") if name in meta.collection_def]
    return list(meta.collection_def[names[0]].node_list.value) if names else []


def asset_paths(meta: Any, path: str) -> Dict[str, str]:
    listed = [meta_graph_pb2.AssetFileDef.FromString(held.value) for held in meta.collection_def["saved_model_assets"].any_list.value]
    return {asset.tensor_info.name: os.path.join(path, "assets", asset.filename) for asset in meta.asset_file_def or listed}


def as_serving_does(path: str, calls: Calls) -> Call:
    """The steps of LoadSavedModel. Python's loader for Sessions does more: it makes a Saver for a model that has none."""
    meta, session = meta_graph(path, calls.tags), v1.Session()
    tf.import_graph_def(meta.graph_def, name="")
    assets, prefix = asset_paths(meta, path), os.path.join(path, "variables", "variables")
    if meta.HasField("saver_def") and os.path.exists(prefix + ".index"):
        session.run(meta.saver_def.restore_op_name, {meta.saver_def.filename_tensor_name: prefix, **assets})
    session.run(init_op(meta) or tf.no_op(), assets)
    return calling_signature(session, meta.signature_def[calls.signature])


def in_session(path: str, calls: Calls) -> Call:
    session = v1.Session()
    meta = v1.saved_model.loader.load(session, calls.tags, path)
    if not calls.in_serving and not init_op(meta):
        session.run([v1.local_variables_initializer(), v1.tables_initializer()], asset_paths(meta, path))
    return calling_signature(session, meta.signature_def[calls.signature])


def in_python(path: str, calls: Calls) -> Call:
    loaded = tf.saved_model.load(path, tags=calls.tags)
    return lambda fed: loaded.signatures[calls.signature](**{key: tf.constant(value) for key, value in fed.items()})


def in_cc(program: str, path: str, calls: Calls, fed: Dict[str, Values], count: int) -> Call:
    request = v1.NameAttrList(name=calls.signature, attr={key: v1.AttrValue(tensor=tf.make_tensor_proto(v)) for key, v in fed.items()})
    done = subprocess.run([program, path, str(count)], input=request.SerializeToString(), stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    if done.returncode:
        raise RuntimeError(done.stderr.decode()[-400:])
    answers = iter(v1.AttrValue.FromString(done.stdout).list.func)
    return lambda _: {key: tf.make_ndarray(value.tensor) for key, value in next(answers).attr.items()}


def by_hand(path: str, calls: Calls, frozen: Dict[str, Any]) -> Call:
    """A GraphDef or a .meta file, with what its user would run first."""
    session = v1.Session()
    setup: List[Any] = calls.setup
    if path.endswith(".meta"):
        saver = v1.train.import_meta_graph(path)
        if calls.checkpoint and saver:
            saver.restore(session, calls.checkpoint)
        setup = [[v1.local_variables_initializer(), v1.tables_initializer()]]
    else:
        graph = v1.GraphDef.FromString(Path(path).read_bytes())
        tf.import_graph_def(graph, name="")
        if frozen:
            assert not graph.library.function and not any(n.op.startswith("Var") for n in graph.node), "it is not frozen"
            setup = [frozen["initializer"]] if "initializer" in frozen else []
        elif calls.checkpoint and any(n.name == "save/restore_all" for n in graph.node):
            session.run("save/restore_all", {"save/Const:0": calls.checkpoint})
    for step in setup:
        session.run(step)
    return calling(session, calls.inputs, calls.outputs)


def loaders(request: Request, calls: Calls, fed: Dict[str, Values], count: int) -> Iterator[Tuple[str, Call]]:
    """Loads a model in each way that must work. A Session's graph is the default one while it is called."""
    path, report = request["run"], request.get("report", {})
    if "signatures" in report:
        calls = calls._replace(signature=SIGNATURE, tags=["serve"], in_serving=True)
    ways: Dict[str, Callable[[], Call]] = {}
    if not os.path.isdir(path):
        ways["Session"] = lambda: by_hand(path, calls, report.get("frozen"))
    elif calls.in_serving or {"add-init-op", "name-table"} & set(report.get("rewrites", [])) and calls.tags == ["serve"]:
        ways = {"Serving's steps": lambda: as_serving_does(path, calls), "Session": lambda: in_session(path, calls)}
        if request.get("cc"):
            ways["LoadSavedModel"] = lambda: in_cc(request["cc"], path, calls, fed, count)
    elif calls.parts[0] != "module":
        ways["Session"] = lambda: in_session(path, calls)
    for name, load in ways.items():
        request["loader"] = name
        with tf.Graph().as_default():
            yield name, load()
    if os.path.isdir(path) and tf.__version__.startswith("2."):
        request["loader"] = "tf.saved_model.load"
        yield request["loader"], in_python(path, calls)


def error(got: Values, want: Values) -> float:
    """The largest difference, over the largest value."""
    got = np.asarray(got)
    if want.dtype.kind != "f":
        return 0 if np.array_equal(got.astype("S" if want.dtype.kind == "S" else want.dtype), want) else np.inf
    worst = np.abs(got - want).max() / max(np.abs(want).max(), 1e-3) if got.shape == want.shape else np.inf
    return float(np.inf if np.isnan(worst) else worst)


def run(request: Request) -> Dict[str, Any]:
    calls, arrays = whole_calls.read(), np.load("calls.npz")
    fed = {key: arrays["in/" + key] for key in calls.inputs}
    fed = {key: value.astype(object) if value.dtype.kind == "S" else value for key, value in fed.items()}
    count = len({name.split("/")[0] for name in arrays.files if name.startswith("out")})
    errors = {}
    for name, call in loaders(request, calls, fed, count):
        results = [call(fed) for _ in range(count)]
        errors[name] = max(error(got[key], arrays["out%d/%s" % (i, key)]) for i, got in enumerate(results) for key in calls.outputs)
    return {"errors": errors}


def serve(request: Request) -> Dict[str, Any]:
    os.makedirs(request["folder"], exist_ok=True)
    os.chdir(request["folder"])
    try:
        if "run" in request:
            return run(request)
        name = request["build"]
        (whole_state.generate(name) if isinstance(name, int) else MODELS[name]()).write()
        return {}
    except Exception as e:  # Whatever TensorFlow raises is the verdict.
        Path("traceback.txt").write_text(traceback.format_exc())
        return {"fault": "%s: %s: %s" % (request.get("loader", "building"), type(e).__name__, " ".join(str(e).split())[:400])}


def in_child(request: Request) -> Dict[str, Any]:
    reading, writing = os.pipe()
    if not os.fork():
        signal.alarm(900)
        os.write(writing, json.dumps(serve(request)).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        verdict = pipe.read()
    os.wait()
    return json.loads(verdict) if verdict else {"fault": "TensorFlow crashed or hung"}


if __name__ == "__main__":
    print("\n" + json.dumps([in_child(request) for request in json.load(sys.stdin)]))
