"""Runs .tflite files in the interpreter that this Python has: ai-edge-litert, tflite-runtime or TensorFlow's.

It speaks the protocol of runner.py, which cannot be imported without TensorFlow. Numbers travel as
float64 or int64. A quantized output travels as the real numbers that it stands for.
"""

import base64
import importlib
import io
import json
import os
import queue
import sys
import threading
import warnings
from typing import Any, Dict, List, Sequence

replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
warnings.simplefilter("ignore")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import numpy as np  # noqa: E402

Json = Dict[str, Any]
DOUBLE, STRING, INT64 = 2, 7, 9
LAYOUTS = {"floats": "<f8", "ints": "<i8"}


def find_interpreter() -> Any:
    for package in "ai_edge_litert", "tflite_runtime":
        try:
            module = importlib.import_module(package + ".interpreter")
        except ImportError:
            continue
        return module.Interpreter, ("litert@" if package == "ai_edge_litert" else "lite@") + version_of(package)
    tf = importlib.import_module("tensorflow")
    return tf.lite.Interpreter, "lite@" + tf.__version__


def version_of(package: str) -> str:
    return getattr(sys.modules[package], "__version__", "") or importlib.import_module("importlib.metadata").version(package)


def pack(array: Any) -> Json:
    packed = {"shape": list(array.shape)}
    if array.dtype.kind in "OSU":
        items = [item if isinstance(item, bytes) else item.encode() for item in array.ravel().tolist()]
        return dict(packed, dtype=STRING, strings=[base64.b64encode(item).decode() for item in items])
    if array.dtype.kind in "biu":
        return dict(packed, dtype=INT64, width=8, ints=array.astype("<i8").tobytes())
    return dict(packed, dtype=DOUBLE, width=8, floats=array.astype("<c16" if array.dtype.kind == "c" else "<f8").tobytes())


def unpack(packed: Json, dtype: Any) -> Any:
    shape = packed.get("shape") or []
    for kind, layout in LAYOUTS.items():
        if kind in packed:
            flat = np.frombuffer(packed[kind], layout)
            return (flat.view("<c16") if flat.size > np.prod(shape) else flat).astype(dtype).reshape(shape)
    return np.array([base64.b64decode(item or "") for item in packed.get("strings", [])], dtype).reshape(shape)


class Server:
    """The requests."""

    def __init__(self) -> None:
        self.make, self.runtime = find_interpreter()
        self.files: Dict[str, bytearray] = {}
        self.interpreter: Any = None

    def hello(self) -> Json:
        return {"tensorflow": self.runtime}

    def put(self, path: str, data: str = "", append: bool = False) -> Json:
        self.files[path] = self.files[path] if append else bytearray()
        self.files[path] += base64.b64decode(data)
        return {}

    def arrays(self, path: str) -> Json:
        with np.load(io.BytesIO(self.files[path]), allow_pickle=False) as arrays:
            return {"names": arrays.files, "tensors": [pack(arrays[name]) for name in arrays.files]}

    def load(self, path: str) -> Json:
        self.interpreter = self.make(model_content=bytes(self.files[path]))
        return {}

    def run(self, fetches: Sequence[str] = (), names: Sequence[str] = (), tensors: Sequence[Json] = (), signature: str = "") -> Json:
        """Names are the keys of the signature, or without one the positions of the main subgraph's inputs and outputs."""
        ran = self.interpreter.get_signature_runner(signature) if signature else self.interpreter
        inputs, outputs = (
            details if signature else {str(i): d for i, d in enumerate(details)}
            for details in (ran.get_input_details(), ran.get_output_details())
        )
        feeds = {name: unpack(packed, inputs[name]["dtype"]) for name, packed in zip(names, tensors)}
        if signature:
            results = ran(**feeds)
        else:
            for name, value in feeds.items():
                if tuple(inputs[name]["shape"]) != value.shape:
                    ran.resize_tensor_input(inputs[name]["index"], np.array(value.shape, np.int32))
            ran.allocate_tensors()
            for name, value in feeds.items():
                ran.set_tensor(inputs[name]["index"], value)
            ran.invoke()
            results = {name: ran.get_tensor(outputs[name]["index"]) for name in fetches}
        packed: List[Json] = []
        for name in fetches:
            value, (scale, zero) = np.asarray(results[name]), outputs[name]["quantization"]
            packed.append(pack(np.asarray((value.astype(np.float64) - zero) * scale) if scale and value.dtype.kind in "iu" else value))
        return {"tensors": packed}


def serve() -> None:
    server = Server()
    requests: "queue.Queue[Json]" = queue.Queue()

    def listen() -> None:
        try:
            for line in sys.stdin.buffer:
                request = json.loads(line.decode("utf-8"))
                for packed in request.get("tensors", []):
                    packed.update({kind: sys.stdin.buffer.read(packed[kind]) for kind in LAYOUTS if kind in packed})
                requests.put(request)
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        request, numbers = requests.get(), []
        try:
            reply = getattr(server, request.pop("do"))(**request)
        except Exception as e:  # Whatever the interpreter raises is the answer.
            reply = {"error": "{}: {}".format(type(e).__name__, e)}
        for packed in reply.get("tensors", []):
            for kind in LAYOUTS.keys() & packed.keys():
                numbers.append(packed[kind])
                packed[kind] = len(packed[kind])
        replies.writelines([("\nopcompat-reply " + json.dumps(reply) + "\n").encode(), *numbers])
        replies.flush()


serve()
