"""Runs models in the TensorFlow that this Python has: 1.3 or later, on Python 3.6 or later.

As a program it reads a request from each line of standard input, {"do": NAME, ...}, where NAME is
a method of Server and the other fields are its arguments. It answers each with one line: MARK, then
a JSON object, which has "error" if TensorFlow refused. It ends as soon as standard input does, even
in the middle of a request, so that a hung model never outlives its caller.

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
from typing import Any, Dict, List, Optional, Sequence, Union

MARK = "opcompat-reply "

if __name__ == "__main__":
    # Models print, in C++ too. Only replies may reach the real standard output.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # The working directory may hold a folder called tensorflow.
    sys.path = [entry for entry in sys.path if entry]
    warnings.simplefilter("ignore")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("NVIDIA_TF32_OVERRIDE", "0")  # It rounds float32 products to 10 bits.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Two runners share the GPU.

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from google.protobuf import text_format  # noqa: E402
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


class SessionModel:
    """A model in a Session of its own, as Serving, C and Java load it."""

    def __init__(self, path: str, kind: str = "graph_def", text: bool = False, tags: Sequence[str] = ("serve",),
                 checkpoint: str = "", soft_placement: bool = False) -> None:
        self.graph = tf.Graph()
        self.session = v1.Session(graph=self.graph, config=v1.ConfigProto(allow_soft_placement=soft_placement))
        with self.graph.as_default():
            if kind == "saved_model":
                v1.saved_model.loader.load(self.session, list(tags), path)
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


def pack(value: Array, dtype: Any) -> Json:
    """Widens numbers to 64 bits, so that the other side need not know each dtype's layout."""
    array = np.asarray(value, dtype=object if dtype == tf.string else None)
    packed = {"dtype": dtype.as_datatype_enum, "shape": list(array.shape)}
    if dtype == tf.string:
        packed["strings"] = [as_text(item if isinstance(item, bytes) else item.encode()) for item in array.ravel().tolist()]
    elif dtype.is_complex:
        packed["floats"] = as_text(array.astype("<c16").tobytes())
    elif "float" in dtype.name:
        packed["floats"] = as_text(array.astype("<f8").tobytes())
    else:
        packed["ints"] = as_text(array.astype("<i8").tobytes())
    return packed


def unpack(packed: Json) -> Array:
    dtype = tf.as_dtype(packed["dtype"])
    if dtype == tf.string:
        flat = np.array([base64.b64decode(item or "") for item in packed.get("strings", [])], dtype=object)
    elif "ints" in packed:
        flat = np.frombuffer(base64.b64decode(packed["ints"]), "<i8")
    else:
        flat = np.frombuffer(base64.b64decode(packed.get("floats", "")), "<c16" if dtype.is_complex else "<f8")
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
            found = {name: arrays[name] for name in arrays.files}
        return {"arrays": {name: pack(a, tf.string if a.dtype.kind in "SU" else tf.as_dtype(a.dtype.name)) for name, a in found.items()}}

    def load(self, path: str, kind: str = "graph_def", text: bool = False, tags: Sequence[str] = (), checkpoint: str = "",
             loader: str = "session", soft_placement: bool = False, setup: Sequence[str] = ()) -> Json:
        """Replaces the loaded model. Its variables and random ops start afresh."""
        if self.model:
            self.model.close()
        self.model, self.kept = None, {}
        if loader == "python":
            self.model = PythonModel(self.path(path), tags)
        else:
            self.model = SessionModel(self.path(path), kind, text, tags, checkpoint and self.path(checkpoint), soft_placement)
            self.model.run({}, [], setup)
        return {}

    def evaluate(self, feeds: Optional[Dict[str, Json]], fetches: Sequence[str], signature: str = "") -> List[Any]:
        values = {name: unpack(packed) for name, packed in (feeds or {}).items()}
        if isinstance(self.model, PythonModel):
            return [(t.numpy(), t.dtype) for t in self.model.call(signature, values, fetches)]
        if self.model is None:
            raise ValueError("no model is loaded")
        return list(zip(self.model.run(values, fetches), map(self.model.dtype, fetches)))

    def run(self, fetches: Sequence[str] = (), feeds: Optional[Dict[str, Json]] = None, signature: str = "") -> Json:
        """Feeds and fetches are tensors' names, or under Python's loader the keys of the signature."""
        return {"tensors": [pack(*result) for result in self.evaluate(feeds, fetches, signature)]}

    def keep(self, fetches: Sequence[str] = (), feeds: Optional[Dict[str, Json]] = None) -> Json:
        """Is run for very many fetches: it holds them for get, and returns a digest of each."""
        digests = []
        for name, (value, dtype) in zip(fetches, self.evaluate(feeds, fetches)):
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
        return {"tensors": [pack(*self.kept[name])]}


def serve() -> None:
    server = Server()
    requests: "queue.Queue[bytes]" = queue.Queue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            requests.put(line)
        shutil.rmtree(server.folder, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        request = json.loads(requests.get().decode("utf-8"))
        try:
            reply = getattr(server, request.pop("do"))(**request)
        except Exception as e:  # Whatever TensorFlow raises is the answer.
            message = getattr(e, "message", None) or str(e)
            reply = {"error": "{}: {}".format(type(e).__name__, message).replace(server.folder + os.sep, "")}
        replies.write("\n" + MARK + json.dumps(reply) + "\n")
        replies.flush()


if __name__ == "__main__":
    serve()
