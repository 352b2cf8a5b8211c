#!/usr/bin/env python3
"""Regenerates internal/wire/tfpb from the descriptors of an installed TensorFlow.

Usage, from the project's root, with a Python that has TensorFlow:

    python scripts/gen_protos.py

The proto package and the file paths are renamed. Go's protobuf runtime panics
when two packages register one name, and opcompat must link into the same
binary as TensorFlow's own Go bindings.
"""
import pathlib
import subprocess

from google.protobuf import descriptor_pb2
from google.protobuf.compiler import plugin_pb2
from tensorflow.core.framework import kernel_def_pb2
from tensorflow.core.protobuf import control_flow_pb2, queue_runner_pb2, saved_model_pb2, tensor_bundle_pb2
from tensorflow.core.util import saved_tensor_slice_pb2

GO_PACKAGE = "github.com/opcompat/opcompat/internal/wire/tfpb"
OUT = pathlib.Path("internal/wire/tfpb")
ROOTS = [saved_model_pb2, kernel_def_pb2, tensor_bundle_pb2, control_flow_pb2, queue_runner_pb2, saved_tensor_slice_pb2]


def is_ours(path):
    return not path.startswith("google/protobuf/")


def renamed(path):
    return "opcompat/" + path.rsplit("/", 1)[-1] if is_ours(path) else path


def reachable(file, found):
    """Fills found with file and its imports, each after those it needs."""
    if file.name not in found:
        for dependency in file.dependencies:
            reachable(dependency, found)
        found[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
    return found


def rename_references(message):
    for field in message.field:
        if field.type_name.startswith(".tensorflow."):
            field.type_name = ".opcompat" + field.type_name
    for nested in message.nested_type:
        rename_references(nested)


def main():
    request = plugin_pb2.CodeGeneratorRequest(parameter="module=" + GO_PACKAGE)
    files = {}
    for root in ROOTS:
        reachable(root.DESCRIPTOR, files)
    for file in files.values():
        if not (file.message_type or file.enum_type):
            continue  # it only forwards to a file of the same name in another folder
        if is_ours(file.name):
            file.name = renamed(file.name)
            file.package = "opcompat." + file.package
            file.dependency[:] = [renamed(d) for d in file.dependency]
            file.ClearField("options")
            file.options.go_package = GO_PACKAGE
            for message in file.message_type:
                rename_references(message)
            request.file_to_generate.append(file.name)
        request.proto_file.append(file)

    plugin = ["go", "run", "google.golang.org/protobuf/cmd/protoc-gen-go"]
    done = subprocess.run(plugin, input=request.SerializeToString(), stdout=subprocess.PIPE, check=True)
    response = plugin_pb2.CodeGeneratorResponse.FromString(done.stdout)
    if response.error:
        raise SystemExit(response.error)
    for stale in OUT.glob("*.pb.go"):
        stale.unlink()
    for file in response.file:
        (OUT / file.name).write_text(file.content)


if __name__ == "__main__":
    main()
