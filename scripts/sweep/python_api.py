"""What c_api gives, for the wheels before 1.3, which do not export the C API. Runs on Python 3.6."""

from typing import Any, Dict, List

import numpy as np
import tensorflow as tf
from c_api import STRING, Failure, RawTensor
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.framework import op_def_registry


class TensorFlow:
    def __init__(self, optimize: bool) -> None:
        """These releases have no Grappler to turn off."""

    def run_inline(self) -> None:
        """These releases run every step in a pool of threads."""

    def op_list(self) -> bytes:
        return bytes(op_def_pb2.OpList(op=op_def_registry.get_registered_ops().values()).SerializeToString())

    def kernel_list(self) -> bytes:
        return b""

    def empty_graph(self) -> bytes:
        return bytes(tf.Graph().as_graph_def().SerializeToString())

    def run(self, graph_def: bytes, feeds: Dict[str, RawTensor], fetches: List[str]) -> List[RawTensor]:
        try:
            with tf.Graph().as_default() as graph, tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=1)) as session:
                tf.import_graph_def(tf.GraphDef.FromString(graph_def), name="")
                arrays = session.run(fetches, {name: from_raw(raw) for name, raw in feeds.items()})
        except Exception as error:  # Python's importer raises several kinds.
            raise Failure(getattr(error, "message", error)) from None
        return [to_raw(graph.get_tensor_by_name(name).dtype.as_datatype_enum, array) for name, array in zip(fetches, arrays)]


def from_raw(raw: RawTensor) -> Any:
    dtype, shape, items = raw
    flat = np.array(items, object) if dtype == STRING else np.frombuffer(items[0], tf.as_dtype(dtype).as_numpy_dtype)
    return flat.reshape(shape)


def to_raw(dtype: int, value: Any) -> RawTensor:
    array = np.asarray(value, object if dtype == STRING else None)
    return dtype, array.shape, tuple(array.ravel().tolist()) if dtype == STRING else (array.tobytes(),)
