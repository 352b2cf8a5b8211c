"""Runs cases in the TensorFlow Lite interpreter of this Python, which may be as old as 3.7.

Usage: python worker.py CASES RESULTS

CASES is a pickled list of Job. RESULTS gets one pickled list for each: what came of it with the default
delegate, which is XNNPACK in newer interpreters, and with the builtin kernels alone. Nothing of NumPy's is pickled.
"""

from __future__ import annotations

import importlib
import os
import pickle
import resource
import signal
import sys
from typing import Any, List, NamedTuple, Optional, Tuple, Union

import numpy as np

Packed = Tuple[str, Tuple[int, ...], bytes]
# The outputs, or for a job with wanted outputs "ok" or "differs". Any other text is an error.
Outcome = Union[str, List[Packed]]


class Job(NamedTuple):
    model: bytes
    inputs: List[Tuple[int, Packed]]
    outputs: List[int]
    wanted: Optional[List[Packed]] = None
    slack: Tuple[float, ...] = ()  # how far each output may be off
    resize: bool = False  # whether the inputs have other shapes than the file gives


def pack(array: Any) -> Packed:
    return array.dtype.str, array.shape, array.tobytes()


def unpack(packed: Packed) -> Any:
    return np.frombuffer(packed[2], packed[0]).reshape(packed[1])


def interpreter_module() -> Any:
    for name in "ai_edge_litert.interpreter", "tflite_runtime.interpreter":
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError:
            continue
    return importlib.import_module("tensorflow.lite.python.interpreter")


def near(have: Packed, want: Packed, slack: float) -> bool:
    if have == want or have[:2] != want[:2]:
        return have == want
    a, b = unpack(have).astype(np.complex128), unpack(want).astype(np.complex128)
    return bool(((np.abs(a - b) <= slack) | (a == b) | (np.isnan(a) & np.isnan(b))).all())


def run(module: Any, job: Job, options: dict[str, Any]) -> Outcome:
    try:
        interpreter = module.Interpreter(model_content=job.model, **options)
        for index, (_, shape, _) in job.inputs:
            if job.resize and shape:  # Resizing a scalar crashes the Python of LiteRT 1.0.
                interpreter.resize_tensor_input(index, np.array(shape, np.int32))
        interpreter.allocate_tensors()
        for index, value in job.inputs:
            interpreter.set_tensor(index, unpack(value))
        interpreter.invoke()
        got = [pack(np.asarray(interpreter.get_tensor(index))) for index in job.outputs]
    except (ValueError, RuntimeError, MemoryError) as error:
        return "fails: " + str(error)[:200]
    if job.wanted is None:
        return got
    return "ok" if all(map(near, got, job.wanted, job.slack)) else "differs"


def main() -> None:
    module = interpreter_module()
    modes: list[dict[str, Any]] = [{}]
    if hasattr(module, "OpResolverType"):
        modes.append({"experimental_op_resolver_type": module.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES})
    with open(sys.argv[1], "rb") as cases:
        runs = [(Job(*job), mode) for job in pickle.load(cases) for mode in modes]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    outcomes: list[Outcome] = []
    while len(outcomes) < len(runs):
        start, scratch = len(outcomes), sys.argv[2] + ".part"
        if not os.fork():
            with open(scratch, "wb", buffering=0) as out:
                for job, mode in runs[start:]:
                    signal.setitimer(signal.ITIMER_PROF, 3)
                    out.write(pickle.dumps(run(module, job, mode), 4))
            os._exit(0)
        os.wait()
        with open(scratch, "rb") as part:
            while part.peek(1):
                outcomes.append(pickle.load(part))
        # An earlier case may have spoilt the heap, so a crash counts only in a fresh process.
        if len(outcomes) == start:
            outcomes.append("fails: the interpreter crashed or hung")
    with open(sys.argv[2], "wb") as out:
        pickle.dump([[outcomes[i], outcomes[i + len(modes) - 1]] for i in range(0, len(runs), len(modes))], out, 4)


if __name__ == "__main__":
    main()
