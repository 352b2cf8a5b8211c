"""What a case is made of. This runs inside each TensorFlow, from 1.1 on Python 3.6."""
import collections
import functools

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import common_shapes, op_def_library, op_def_registry, ops

v1 = getattr(getattr(tf, "compat", None), "v1", tf)

if tf.__version__.startswith("1.1."):  # Its deprecated Batch* ops have no shape function.
    for old in op_def_registry.get_registered_ops().values():
        if old.HasField("deprecation") and old.name.startswith("Batch"):
            ops.RegisterShape(old.name)(common_shapes.unknown_shape)

Case = collections.namedtuple("Case", "name build made_by built_in producer targets refused_on flags package onednn")
CASES = collections.OrderedDict()


def case(made_by, targets, refused_on=(), producer=None, flags=(), built_in=None, package="", onednn=""):
    """Registers a function that adds nodes to a Graph and returns the tensors to compare.

    A package, such as "tensorflow-addons==0.9.1", is unpacked under sys.prefix/packages for made_by.
    With onednn="target" the results also run with oneDNN, and with "both" the source needs it to run the graph.
    """
    def register(build):
        name = build.__name__.replace("_", "-")
        if name in CASES:
            raise ValueError("two cases are called " + name)
        CASES[name] = Case(name, build, made_by, built_in or made_by, producer, list(targets), list(refused_on), list(flags), package, onednn)
    return register


@functools.lru_cache(None)
def definition(name):
    """Returns an op's definition and the library that can apply it."""
    if hasattr(op_def_registry, "get"):
        return op_def_registry.get(name), op_def_library
    op, library = op_def_registry.get_registered_ops()[name], op_def_library.OpDefLibrary()
    library.add_op(op)
    return op, library


def apply_op(name, **arguments):
    op, library = definition(name)
    inferred = {attr for arg in op.input_arg for attr in (arg.type_attr, arg.number_attr, arg.type_list_attr)}
    defaults = {attr.name: None for attr in op.attr if attr.HasField("default_value") and attr.name not in inferred}
    return library.apply_op(name, **dict(defaults, **arguments))


class Graph:
    """The graph of one case. graph.TopK(input=x, k=2) adds an op, deprecated or not."""

    def __init__(self, folder):
        self.folder = folder
        self.random = np.random.RandomState(7)
        self.feeds = {}
        self.setup = []  # ops to run first, one after the other
        self.strip_defaults = False  # as a SavedModel does
        self.expected = None  # the outputs, where the source has no kernel

    def __getattr__(self, op):
        return functools.partial(apply_op, op)

    def feed(self, value, dtype=None, shape=None):
        """Returns a placeholder, by default of unknown rank."""
        value = np.asarray(value, dtype)
        tensor = v1.placeholder(tf.string if value.dtype == object else value.dtype, shape)
        self.feeds[tensor.name] = value
        return tensor

    def values(self, *dims):
        return self.random.standard_normal(dims).astype(np.float32)

    def noise(self, *dims, **options):
        return self.feed(self.values(*dims), **options)

    def known(self, *dims, **options):
        """Returns a placeholder whose shape the graph states."""
        return self.noise(*dims, shape=dims, **options)
