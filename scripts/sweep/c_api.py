"""TensorFlow's C API, from the wheel that this Python has. Runs on Python 3.6.

Serving and the other languages run graphs this way. It also starts several times faster than `import tensorflow`, and
takes every dtype as plain bytes.
"""
import ctypes
import glob
import os
import struct
import sysconfig
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Dict, List, Tuple

# The DataType, the shape, and one item for each string or one for all the numbers.
RawTensor = Tuple[int, Tuple[int, ...], Tuple[bytes, ...]]

STRING, RESOURCE, VARIANT = 7, 20, 21
TSTRING_SIZE = 24
LARGEST_RESULT = 1 << 22
# A ConfigProto with one thread within ops. Between ops there are two, since an old release can block one on a call.
FEW_THREADS = b"\x10\x01\x28\x02"
# Its graph_options: optimizer_options at level L0, and rewrite_options with disable_meta_optimizer and, for the releases
# that lack that field, constant folding, arithmetic optimization, dependency optimization and remapping each turned off.
NO_OPTIMIZER = b"\x52\x1a" + b"\x1a\x0b\x18" + b"\xff" * 9 + b"\x01" + b"\x52\x0b\x18\x02\x38\x02\x40\x02\x70\x02\x98\x01\x01"
# RunOptions that run a step in the calling thread. On a busy machine a handover takes far longer than the step.
INLINE = b"\x18" + b"\xff" * 9 + b"\x01"


class Failure(Exception):
    """What TensorFlow said when it would not load or run a graph."""


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t), ("deallocator", c_void_p))


class Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


class TensorFlow:
    def __init__(self, optimize: bool = True) -> None:
        self.config = FEW_THREADS if optimize else FEW_THREADS + NO_OPTIMIZER
        packages = sysconfig.get_paths()["purelib"]
        paths = glob.glob(os.path.join(packages, "tensorflow*/libtensorflow_cc.so.2"))
        paths += glob.glob(os.path.join(packages, "tensorflow*/python/_pywrap_tensorflow_internal.so"))
        self.library = ctypes.CDLL(paths[0])
        self.status = self.new("NewStatus")
        # Strings were a table of offsets and varint lengths until 2.4 removed this function.
        self.offset_strings = hasattr(self.library, "TF_StringDecode")
        self.can_inline = tuple(map(int, self.call("Version", result=c_char_p).split(b".")[:2])) >= (1, 11)
        self.run_options = c_void_p()

    def run_inline(self) -> None:
        if self.can_inline:
            self.run_options = self.new("NewBufferFromString", INLINE, c_size_t(len(INLINE)))
            flush_subnormals()

    def call(self, name: str, *arguments: object, result: Any = None) -> Any:
        function = getattr(self.library, "TF_" + name)
        function.restype = result
        return function(*arguments)

    def new(self, name: str, *arguments: object) -> c_void_p:
        return c_void_p(self.call(name, *arguments, result=c_void_p))

    def check(self) -> None:
        if self.call("GetCode", self.status, result=c_int):
            raise Failure(self.call("Message", self.status, result=c_char_p).decode(errors="replace"))

    def op_list(self) -> bytes:
        return contents(self.new("GetAllOpList"))

    def kernel_list(self) -> bytes:
        """Empty for the releases before 1.10, which cannot list their kernels."""
        if not hasattr(self.library, "TF_GetAllRegisteredKernels"):
            return b""
        return contents(self.new("GetAllRegisteredKernels", self.status))

    def empty_graph(self) -> bytes:
        """A GraphDef that holds only this release's version."""
        buffer = self.new("NewBuffer")
        self.call("GraphToGraphDef", self.new("NewGraph"), buffer, self.status)
        return contents(buffer)

    def run(self, graph_def: bytes, feeds: Dict[str, RawTensor], fetches: List[str]) -> List[RawTensor]:
        graph, options = self.new("NewGraph"), self.new("NewSessionOptions")
        try:
            buffer = self.new("NewBufferFromString", graph_def, c_size_t(len(graph_def)))
            self.call("GraphImportGraphDef", graph, buffer, self.new("NewImportGraphDefOptions"), self.status)
            self.call("DeleteBuffer", buffer)
            self.check()
            self.call("SetConfig", options, self.config, c_size_t(len(self.config)), self.status)
            session = self.new("NewSession", graph, options, self.status)
            self.check()
            try:
                return self.step(graph, session, feeds, fetches)
            finally:
                self.call("DeleteSession", session, self.status)
        finally:
            self.call("DeleteSessionOptions", options)
            self.call("DeleteGraph", graph)

    def step(self, graph: c_void_p, session: c_void_p, feeds: Dict[str, RawTensor], fetches: List[str]) -> List[RawTensor]:
        given = (c_void_p * len(feeds))(*map(self.tensor, feeds.values()))
        got = (c_void_p * len(fetches))()
        self.call("SessionRun", session, self.run_options, self.outputs(graph, list(feeds)), given, len(feeds),
                  self.outputs(graph, fetches), got, len(fetches), None, 0, None, self.status)
        try:
            self.check()
            return [self.raw(c_void_p(tensor)) for tensor in got]
        finally:
            for tensor in filter(None, list(given) + list(got)):
                self.call("DeleteTensor", c_void_p(tensor))

    def outputs(self, graph: c_void_p, names: List[str]) -> "ctypes.Array[Output]":
        found = []
        for name in names:
            node, _, index = name.partition(":")
            operation = self.new("GraphOperationByName", graph, node.encode())
            if not operation or int(index) >= self.call("OperationNumOutputs", operation, result=c_int):
                raise Failure("the graph has no tensor " + name)
            found.append(Output(operation, int(index)))
        return (Output * len(found))(*found)

    def tensor(self, raw: RawTensor) -> c_void_p:
        dtype, shape, items = raw
        data = b"".join(items)
        if dtype == STRING:
            data = offset_table(items) if self.offset_strings else bytes(TSTRING_SIZE * len(items))
        tensor = self.new("AllocateTensor", dtype, (c_int64 * len(shape))(*shape), len(shape), c_size_t(len(data)))
        start = self.new("TensorData", tensor).value or 0
        ctypes.memmove(start, data, len(data))
        if dtype == STRING and not self.offset_strings:
            for i, item in enumerate(items):
                # A view, as ctstring_internal.h lays it out: the size with type 3 in its low bits, then a pointer.
                view = struct.pack("<QQ", len(item) << 2 | 3, ctypes.cast(c_char_p(item), c_void_p).value)
                ctypes.memmove(start + i * TSTRING_SIZE, view, len(view))
        return tensor

    def raw(self, tensor: c_void_p) -> RawTensor:
        dtype = self.call("TensorType", tensor, result=c_int)
        shape = tuple(self.call("Dim", tensor, i, result=c_int64) for i in range(self.call("NumDims", tensor, result=c_int)))
        size = self.call("TensorByteSize", tensor, result=c_size_t)
        if dtype in (RESOURCE, VARIANT) or size > LARGEST_RESULT:
            raise Failure("the result cannot be fetched")
        data = ctypes.string_at(self.new("TensorData", tensor), size) if size else b""
        if dtype != STRING:
            return dtype, shape, (data,)
        if self.offset_strings:
            return dtype, shape, offset_strings(data, shape)
        return dtype, shape, tuple(tstring(data[at:at + TSTRING_SIZE]) for at in range(0, size, TSTRING_SIZE))


def flush_subnormals() -> None:
    """Makes this thread take subnormal floats for zero, as TensorFlow's own threads do."""
    libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(environment)
    environment[-1] |= 0x8040  # The last word of a fenv_t is the MXCSR register, and these are its bits FTZ and DAZ.
    libm.fesetenv(environment)


def contents(buffer: c_void_p) -> bytes:
    fields = ctypes.cast(buffer, ctypes.POINTER(Buffer)).contents
    return ctypes.string_at(fields.data, fields.length)


def offset_table(items: Tuple[bytes, ...]) -> bytes:
    table, body = bytearray(), bytearray()
    for item in items:
        table += struct.pack("<Q", len(body))
        length = len(item)
        while length > 127:
            body.append(length & 127 | 128)
            length >>= 7
        body.append(length)
        body += item
    return bytes(table + body)


def offset_strings(data: bytes, shape: Tuple[int, ...]) -> Tuple[bytes, ...]:
    count = 1
    for size in shape:
        count *= size
    starts = [8 * count + offset for offset in struct.unpack_from("<%dQ" % count, data)]
    items = []
    for start, end in zip(starts, starts[1:] + [len(data)]):
        while data[start] > 127:
            start += 1
        items.append(data[start + 1:end])
    return tuple(items)


def tstring(fields: bytes) -> bytes:
    """The text of a TF_TString that is small (type 0), large (1) or a view (3)."""
    size, second, third = struct.unpack("<QQQ", fields)
    if size & 3 == 0:
        return fields[1:1 + (fields[0] >> 2)]
    return ctypes.string_at(third if size & 3 == 1 else second, size >> 2)
