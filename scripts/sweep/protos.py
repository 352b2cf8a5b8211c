"""TensorFlow's protobuf messages, without the seconds that importing all of TensorFlow takes."""
import importlib
import importlib.util
import sys
from typing import Any

_spec = importlib.util.find_spec("tensorflow")
if _spec is None:
    sys.exit("sweep: run this with the Python of a recent TensorFlow, such as TF_DIR/e2.22.0/bin/python")
# Registered and never executed, so that only the submodules below are loaded.
sys.modules["tensorflow"] = importlib.util.module_from_spec(_spec)


def _message(file: str, name: str) -> Any:
    return getattr(importlib.import_module(f"tensorflow.core.framework.{file}_pb2"), name)


DataType = _message("types", "DataType")
GraphDef = _message("graph", "GraphDef")
KernelList = _message("kernel_def", "KernelList")
OpList = _message("op_def", "OpList")
