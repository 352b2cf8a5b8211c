#!/usr/bin/env python3
"""Writes the op registry of an installed TensorFlow, for opcompat to read.

Run it with the Python that has TensorFlow:

    python dump_ops.py -o tf.pbtxt                      every op
    python dump_ops.py -o all.pbtxt my_ops.so           those and the library's
    python dump_ops.py -o ops.pbtxt --only my_ops.so    the library's alone

The output is a text OpList sorted by name, and the same ops give the same
bytes under any Python. Without --only it starts with comments that give the
release's GraphDef version and dtypes.

--kernels FILE also writes their kernels, for `opcompat snapshot add --kernels`.
That is a KernelList: binary if FILE ends in .pb, and else text.
"""
# This runs under TensorFlow 1.2 and later, and so under Python 2.7 too.
import argparse
import collections
import os
import struct
import sys

ESCAPES = {10: r"\n", 13: r"\r", 9: r"\t", 34: r"\"", 39: r"\'", 92: r"\\"}


def serialized_ops():
    """Asks the C++ registry. Python's own list lacks ops that have no wrapper."""
    from tensorflow.python import pywrap_tensorflow as api

    try:
        from tensorflow.python.client import pywrap_tf_session as api
    except ImportError:  # before 2.2
        pass
    if not hasattr(api, "TF_GetAllOpList"):
        sys.exit("This TensorFlow cannot list its ops. Use core/ops/ops.pbtxt from its source.")
    return api.TF_GetBuffer(api.TF_GetAllOpList())


def registered_ops():
    from tensorflow.core.framework import op_def_pb2

    return {op.name: op for op in op_def_pb2.OpList.FromString(serialized_ops()).op}


def registered_kernels():
    """Counts the serialized kernels, since one can be registered twice."""
    try:
        from tensorflow.python.framework import kernels
    except ImportError:
        sys.exit("Only TensorFlow 1.11 and later can list their kernels. Leave out --kernels.")
    return collections.Counter(k.SerializeToString() for k in kernels.get_all_registered_kernels().kernel)


def kernel_list(serialized, binary):
    from tensorflow.core.framework import kernel_def_pb2

    kernels = sorted((kernel_def_pb2.KernelDef.FromString(k) for k in sorted(serialized)), key=lambda k: k.op)
    if binary:
        return kernel_def_pb2.KernelList(kernel=kernels).SerializeToString()
    return "".join(line + "\n" for k in kernels for line in message_lines("kernel", k)).encode("ascii")


def write_file(path, data):
    with open(path + ".partial", "wb") as out:
        out.write(data)
    getattr(os, "replace", os.rename)(out.name, path)


def float_text(value, code, usual, full):
    text = "%.*g" % (usual, value)
    exact = struct.pack(code, float(text)) == struct.pack(code, value)
    return text if exact else "%.*g" % (full, value)


def scalar_text(field, value):
    if field.type in (field.TYPE_STRING, field.TYPE_BYTES):
        data = value if isinstance(value, bytes) else value.encode("utf-8")
        return '"%s"' % "".join(ESCAPES.get(c, chr(c) if 32 <= c < 127 else "\\%03o" % c) for c in bytearray(data))
    if field.type == field.TYPE_FLOAT:
        return float_text(value, "f", 6, 9)
    if field.type == field.TYPE_DOUBLE:
        return float_text(value, "d", 15, 17)
    if field.type == field.TYPE_ENUM and value in field.enum_type.values_by_number:
        return field.enum_type.values_by_number[value].name
    return str(value).lower()


def message_lines(name, message, indent=""):
    """Prints as C++ does. Python's text_format changes from version to version."""
    yield "%s%s {" % (indent, name)
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            items = [value.GetEntryClass()(key=key, value=value[key]) for key in sorted(value)]
        else:
            items = value if hasattr(value, "extend") else [value]
        for item in items:
            if field.message_type:
                for line in message_lines(field.name, item, indent + "  "):
                    yield line
            else:
                yield "%s  %s: %s" % (indent, field.name, scalar_text(field, item))
    yield indent + "}"


def header_lines(tf):
    from tensorflow.core.framework import types_pb2

    yield "# opcompat dump 1"
    yield "# version: %s" % tf.__version__
    yield "# graph_def_version: %d" % tf.Graph().graph_def_versions.producer
    yield "# data_types: %s" % " ".join(str(n) for n in sorted(types_pb2.DataType.values()) if 0 < n < 100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="a custom op library to load")
    parser.add_argument("--only", action="store_true", help="write just the ops that the libraries register")
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write, else standard output")
    parser.add_argument("--kernels", metavar="FILE", help="where to write the kernels, which are else left out")
    args = parser.parse_args()
    if args.kernels and args.output and os.path.abspath(args.kernels) == os.path.abspath(args.output):
        parser.error("the ops and the kernels cannot share a file")
    if args.only and not args.libraries:
        parser.error("--only needs at least one library")
    try:
        import tensorflow as tf
    except ImportError as error:
        parser.exit(2, "%s cannot import TensorFlow: %s\n" % (sys.executable, error))

    before = registered_ops()
    kernels_before = registered_kernels() if args.kernels and args.only else collections.Counter()
    for library in args.libraries:
        try:
            # A bare file name would be looked up on the loader's path.
            tf.load_op_library(os.path.abspath(library))
        except (tf.errors.OpError, RuntimeError) as error:
            parser.exit(2, "cannot load %s: %s\n" % (library, error))
    ops = registered_ops()
    names = sorted(set(ops) - set(before) if args.only else ops)
    if not names:
        parser.exit(2, "%s: no op is registered there that TensorFlow lacks\n" % ", ".join(args.libraries))

    if args.kernels:
        kernels = list((registered_kernels() - kernels_before).elements())
        if not kernels:
            parser.exit(2, "%s: no kernel is registered there\n" % ", ".join(args.libraries))
        write_file(args.kernels, kernel_list(kernels, args.kernels.lower().endswith(".pb")))

    lines = [] if args.only else list(header_lines(tf))
    for name in names:
        lines.extend(message_lines("op", ops[name]))
    text = ("\n".join(lines) + "\n").encode("ascii")
    if args.output is None:
        getattr(sys.stdout, "buffer", sys.stdout).write(text)
    else:
        write_file(args.output, text)


if __name__ == "__main__":
    main()
