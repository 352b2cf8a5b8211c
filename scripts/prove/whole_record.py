"""What the models of whole_models.py are built with: a list of them, noise, and a record of their values."""
import os
from pathlib import Path
from typing import Any, Callable, Dict, List

import numpy as np
import tensorflow as tf
from hints import Values
from tensorflow.core.protobuf import saved_model_pb2
from whole_calls import SIGNATURE, SOURCES, Calls

v1 = getattr(getattr(tf, "compat", None), "v1", tf)
RANDOM = np.random.RandomState(0)
WORDS = np.array([b"b", b"zebra", b"c d", b"a"], object)

# A model is a function that writes it to the working directory, and returns how to call it.
MODELS: Dict[str, Callable[[], Calls]] = {}


def model(build: Callable[[], Calls]) -> Callable[[], Calls]:
    MODELS[build.__name__] = build
    return build


def noise(*dims: int) -> Values:
    return RANDOM.standard_normal(dims).astype(np.float32)


def source(name: str, content: bytes) -> str:
    os.makedirs(SOURCES, exist_ok=True)
    Path(SOURCES, name).write_bytes(content)
    return os.path.abspath(os.path.join(SOURCES, name))


def record(inputs: Dict[str, Values], *calls: Dict[str, Values]) -> None:
    sides = {"in": inputs, **{"out%d" % i: outputs for i, outputs in enumerate(calls)}}
    arrays = {side + "/" + key: np.asarray(value) for side, values in sides.items() for key, value in values.items()}
    unpickled: Dict[str, Any] = {key: value.astype("S") if value.dtype == object else value for key, value in arrays.items()}
    np.savez("calls.npz", **unpickled)


def by_tensor(path: str, inputs: Dict[str, Values], outputs: Dict[str, Values]) -> Calls:
    record(inputs, outputs)
    return Calls(path, {name: name for name in inputs}, {name: name for name in outputs})


def meta_graph(path: str, tags: List[str]) -> Any:
    saved = saved_model_pb2.SavedModel.FromString(Path(path, "saved_model.pb").read_bytes())
    return next(meta for meta in saved.meta_graphs if set(meta.meta_info_def.tags) == set(tags))


def by_signature(key: str = SIGNATURE) -> Calls:
    signature = meta_graph("model", ["serve"]).signature_def[key]
    return Calls("model", {k: t.name for k, t in signature.inputs.items()}, {k: t.name for k, t in signature.outputs.items()}, key)


def recorded(**inputs: Values) -> Calls:
    """Calls the SavedModel that was just written."""
    loaded = tf.saved_model.load("model")  # Its variables live only as long as it does.
    record(inputs, loaded.signatures[SIGNATURE](**{key: tf.constant(value) for key, value in inputs.items()}))
    return by_signature()
