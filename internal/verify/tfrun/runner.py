"""Runs models in the TensorFlow that this Python has: 1.3 or later, on Python 3.6 or later.

As a program it reads a request from each line of standard input, {"do": NAME, ...}, where NAME is
a method of Server and the other fields are its arguments. It answers each with one line: MARK, then
a JSON object, which has "error" if TensorFlow refused. In both directions, the numbers of "tensors"
follow the line as raw bytes. It ends as soon as standard input does, even in the middle of a
request, so that a hung model never outlives its caller.

A script that is already inside TensorFlow can import it, and use SessionModel.
"""
import base64
import hashlib
import importlib
import json
import os
import queue
import shutil
import sys
import tempfile
import threading
import warnings
from typing import Any, Callable, Dict, List, Sequence, Union

MARK = "opcompat-reply "
NUMBERS = ("floats", "ints")

if __name__ == "__main__":
    # Models print, in C++ too. Only replies may reach the real standard output.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # It rounds float32 products to 10 bits.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Two runners share the GPU.

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from google.protobuf import text_format  # noqa: E402
from tensorflow.core.protobuf import meta_graph_pb2  # noqa: E402
from tensorflow.python.framework import op_def_registry  # noqa: E402

v1 = getattr(getattr(tf, "compat", None), "v1", tf)

Array = Any
Json = Dict[str, Any]


def parse(message: Any, path: str, text: bool) -> Any:
    with open(path, "rb") as f:
        data = f.read()
    if text:
        return text_format.Merge(data.decode("utf-8-sig"), message)
    message.ParseFromString(data)
    return message


def has_main_op(meta: Any) -> bool:
    collections = "saved_model_main_op", "legacy_init_op"
    return "__saved_model_init_op" in meta.signature_def or any(key in meta.collection_def for key in collections)


def asset_paths(meta: Any, folder: str) -> Dict[str, str]:
    """Returns what a loader feeds to the tensors that stand for a SavedModel's files."""
    listed = [meta_graph_pb2.AssetFileDef.FromString(a.value) for a in meta.collection_def["saved_model_assets"].any_list.value]
    return {asset.tensor_info.name: os.path.join(folder, "assets", asset.filename) for asset in listed + list(meta.asset_file_def)}


class SessionModel:
    """A model in a Session of its own, as Serving, C and Java load it."""

    def __init__(self, path: str, kind: str = "graph_def", text: bool = False, tags: Sequence[str] = ("serve",),
                 checkpoint: str = "", soft_placement: bool = False, tables: bool = False) -> None:
        self.graph = tf.Graph()
        self.session = v1.Session(graph=self.graph, config=v1.ConfigProto(allow_soft_placement=soft_placement))
        with self.graph.as_default():
            if kind == "saved_model":
                meta = v1.saved_model.loader.load(self.session, list(tags), path)
                if tables and not has_main_op(meta):
                    self.session.run(v1.tables_initializer(), asset_paths(meta, path))
            elif kind == "meta_graph":
                saver = v1.train.import_meta_graph(parse(v1.MetaGraphDef(), path, text))
                if saver and checkpoint:
                    saver.restore(self.session, checkpoint)
                self.session.run([v1.local_variables_initializer(), v1.tables_initializer()])
            else:
                tf.import_graph_def(parse(v1.GraphDef(), path, text), name="")
            # The first run places the whole graph. Its errors belong to loading.
            self.session.run(tf.no_op())

    def run(self, feeds: Dict[str, Array], fetches: Sequence[str], setup: Sequence[str] = ()) -> List[Array]:
        """Runs the ops of setup one after the other, and then returns the tensors that fetches names."""
        for name in setup:
            self.session.run(name, feeds)
        return self.session.run(list(fetches), feeds) if fetches else []

    def dtype(self, fetch: str) -> Any:
        return self.graph.get_tensor_by_name(fetch).dtype.base_dtype

    def close(self) -> None:
        self.session.close()


class PythonModel:
    """A SavedModel as tf.saved_model.load rebuilds it."""

    def __init__(self, path: str, tags: Sequence[str]) -> None:
        self.loaded = tf.saved_model.load(path, tags=list(tags))

    def call(self, signature: str, feeds: Dict[str, Array], outputs: Sequence[str]) -> List[Any]:
        results = self.loaded.signatures[signature](**{key: tf.constant(value) for key, value in feeds.items()})
        return [results[key] for key in outputs]

    def close(self) -> None:
        del self.loaded


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def pack(value: Array, dtype: Any, wrap: Callable[[bytes], Any] = as_text) -> Json:
    """Widens numbers to one of five layouts, so that the other side need not know each dtype's."""
    array = np.asarray(value, dtype=object if dtype == tf.string else None)
    packed = {"dtype": dtype.as_datatype_enum, "shape": list(array.shape)}
    if dtype == tf.string:
        packed["strings"] = [as_text(item if isinstance(item, bytes) else item.encode()) for item in array.ravel().tolist()]
        return packed
    if dtype.is_complex or "float" in dtype.name:
        kind, width = "floats", 8 if dtype.name in ("float64", "complex128") else 4
    else:
        kind, width = "ints", {"bool": 1, "uint8": 1, "uint32": 8, "int64": 8, "uint64": 8}.get(dtype.name, 4)
    return dict(packed, width=width, **{kind: wrap(array.astype(layout(dtype, kind, width), copy=False).tobytes())})


def layout(dtype: Any, kind: str, width: int) -> str:
    if kind == "ints":
        return "u1" if width == 1 else "<i{}".format(width)
    return "<c{}".format(2 * width) if dtype.is_complex else "<f{}".format(width)


def unpack(packed: Json, unwrap: Callable[[Any], bytes] = base64.b64decode) -> Array:
    dtype = tf.as_dtype(packed["dtype"])
    flat = np.array([base64.b64decode(item or "") for item in packed.get("strings", [])], dtype=object)
    for kind in NUMBERS:
        if kind in packed:
            flat = np.frombuffer(unwrap(packed[kind]), layout(dtype, kind, packed.get("width", 8)))
    return flat.astype(dtype.as_numpy_dtype).reshape(packed.get("shape") or [])


def op_def(name: str) -> Any:
    if hasattr(op_def_registry, "get"):
        return op_def_registry.get(name)
    try:  # Python's own list lacks the ops that have no wrapper.
        return tf.Graph()._get_op_def(name)
    except Exception:
        return op_def_registry.get_registered_ops().get(name)


class Server:
    """The requests. Paths are relative to a folder of its own, which put fills."""

    def __init__(self) -> None:
        self.folder = tempfile.mkdtemp(prefix="opcompat-")
        self.model: Union[SessionModel, PythonModel, None] = None
        self.kept: Dict[str, Any] = {}

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def hello(self) -> Json:
        return {"tensorflow": tf.__version__, "python_loader": tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 1)}

    def require(self, name: str) -> Json:
        """Registers the ops of a module, or of a library file."""
        if name.endswith((".so", ".dylib", ".dll")):
            tf.load_op_library(os.path.abspath(name))
        else:
            importlib.import_module(name)
        return {}

    def ops(self, names: List[str]) -> Json:
        """Returns the OpDefs of those ops that are registered."""
        return {"ops": [as_text(op.SerializeToString()) for op in map(op_def, names) if op is not None]}

    def put(self, path: str, data: str = "", append: bool = False) -> Json:
        os.makedirs(os.path.dirname(self.path(path)), exist_ok=True)
        with open(self.path(path), "ab" if append else "wb") as f:
            f.write(base64.b64decode(data))
        return {}

    def arrays(self, path: str) -> Json:
        """Returns the arrays of an .npz file."""
        with np.load(self.path(path), allow_pickle=False) as arrays:
            names, found = arrays.files, [arrays[name] for name in arrays.files]
        tensors = [pack(a, tf.string if a.dtype.kind in "SU" else tf.as_dtype(a.dtype.name), bytes) for a in found]
        return {"names": names, "tensors": tensors}

    def load(self, path: str, kind: str = "graph_def", text: bool = False, tags: Sequence[str] = (), checkpoint: str = "",
             loader: str = "session", soft_placement: bool = False, setup: Sequence[str] = (), tables: bool = False) -> Json:
        """Replaces the loaded model. Its variables and random ops start afresh."""
        if self.model:
            self.model.close()
        self.model, self.kept = None, {}
        if loader == "python":
            self.model = PythonModel(self.path(path), tags)
        else:
            self.model = SessionModel(self.path(path), kind, text, tags, checkpoint and self.path(checkpoint), soft_placement, tables)
            self.model.run({}, [], setup)
        return {}

    def evaluate(self, fetches: Sequence[str], names: Sequence[str] = (), tensors: Sequence[Json] = (), signature: str = "",
                 components: Sequence[int] = ()) -> List[Any]:
        values = {name: unpack(packed, bytes) for name, packed in zip(names, tensors)}
        if isinstance(self.model, PythonModel):
            outputs = self.model.call(signature, values, fetches)
            parts = [tf.nest.flatten(output, expand_composites=True)[i] for output, i in zip(outputs, components)]
            return [(t.numpy(), t.dtype) for t in parts]
        if self.model is None:
            raise ValueError("no model is loaded")
        return list(zip(self.model.run(values, fetches), map(self.model.dtype, fetches)))

    def run(self, fetches: Sequence[str] = (), **feeds: Any) -> Json:
        """Feeds and fetches are tensors' names, or under Python's loader the keys of the signature."""
        return {"tensors": [pack(value, dtype, bytes) for value, dtype in self.evaluate(fetches, **feeds)]}

    def keep(self, fetches: Sequence[str] = (), **feeds: Any) -> Json:
        """Is run for very many fetches: it holds them for get, and returns a digest of each."""
        digests = []
        for name, (value, dtype) in zip(fetches, self.evaluate(fetches, **feeds)):
            if dtype == tf.string:  # The paths of assets differ from one runner to the next.
                items = np.asarray(value, dtype=object)
                value = np.array([s.replace(os.fsencode(self.folder), b"") for s in items.ravel()], dtype=object).reshape(items.shape)
                data = json.dumps(pack(value, dtype), sort_keys=True).encode()
            else:
                data = repr((dtype.name, np.shape(value))).encode() + np.asarray(value).tobytes()
            self.kept[name] = value, dtype
            digests.append(hashlib.sha256(data).hexdigest())
        return {"digests": digests}

    def get(self, name: str) -> Json:
        value, dtype = self.kept[name]
        return {"tensors": [pack(value, dtype, bytes)]}


def swap_numbers(message: Json, swap: Callable[[Any], Any]) -> List[Any]:
    """Replaces the numbers of each tensor, or the count of their bytes, and returns what was there."""
    were = []
    for packed in message.get("tensors", []):
        for kind in NUMBERS:
            if kind in packed:
                were.append(packed[kind])
                packed[kind] = swap(packed[kind])
    return were


def serve() -> None:
    server = Server()
    requests: "queue.Queue[Json]" = queue.Queue()

    def listen() -> None:
        try:
            for line in sys.stdin.buffer:
                request = json.loads(line.decode("utf-8"))
                swap_numbers(request, sys.stdin.buffer.read)
                requests.put(request)
        finally:
            shutil.rmtree(server.folder, ignore_errors=True)
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        request = requests.get()
        try:
            reply = getattr(server, request.pop("do"))(**request)
        except Exception as e:  # Whatever TensorFlow raises is the answer.
            message = getattr(e, "message", None) or str(e)
            reply = {"error": "{}: {}".format(type(e).__name__, message).replace(server.folder + os.sep, "")}
        numbers = swap_numbers(reply, len)
        replies.writelines([("\n" + MARK + json.dumps(reply) + "\n").encode()] + numbers)
        replies.flush()


if __name__ == "__main__":
    serve()
