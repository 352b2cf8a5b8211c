"""Runs graphs in this Python's TensorFlow. Runs on Python 3.6.

Standard input and output carry pickles. The first one out describes the release. After that each list of jobs in gives
a list of answers out: the tensors, TensorFlow's message, or None for a crash or a hang.
"""
import glob
import importlib
import io
import os
import pickle
import resource
import select
import signal
import sys
from pathlib import Path
from typing import Dict, List, Tuple, Union

from c_api import Failure, RawTensor, TensorFlow

Job = Tuple[bytes, Dict[str, RawTensor], List[str]]
Answer = Union[List[RawTensor], str, None]

CPU_SECONDS = 3
IDLE_SECONDS = 0.5
MEMORY = 3 << 30
# A kernel that writes out of bounds can hurt later jobs, so a child does not live long.
JOBS_FOR_A_CHILD = 500


def answer(tensorflow: TensorFlow, job: Job) -> Answer:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        return tensorflow.run(*job)
    except Failure as failure:
        return " ".join(str(failure).split())[:400]


def asleep(process: int) -> bool:
    """Whether no thread can run. A limit on wall time would mistake a busy machine for a deadlock."""
    try:
        return all(Path(path).read_text().rpartition(")")[2].split()[0] == "S" for path in glob.glob("/proc/%d/task/*/stat" % process))
    except OSError:  # A thread has just ended.
        return False


def read_until_stuck(reader: int, child: int) -> bytes:
    data, naps = bytearray(), 0
    while naps < 3:
        if not select.select([reader], [], [], IDLE_SECONDS)[0]:
            naps = naps + 1 if asleep(child) else 0
        else:
            more, naps = os.read(reader, 1 << 20), 0
            if not more:
                break
            data += more
    return bytes(data)


def until_crash(tensorflow: TensorFlow, jobs: List[Job]) -> List[Answer]:
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            with os.fdopen(writer, "wb") as pipe:
                for job in jobs:
                    pipe.write(pickle.dumps(answer(tensorflow, job)))
                    pipe.flush()
                    tensorflow.run_inline()  # A job that this deadlocks is the first of the next child.
        finally:
            os._exit(0)
    os.close(writer)
    data = read_until_stuck(reader, child)
    os.close(reader)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    results = io.BytesIO(data)
    answers: List[Answer] = []
    while results.tell() < len(data):
        answers.append(pickle.load(results))
    return answers


def run_all(tensorflow: TensorFlow, jobs: List[Job]) -> List[Answer]:
    answers: List[Answer] = []
    while len(answers) < len(jobs):
        # Only a job that kills a child of its own counts as a crash.
        answers += until_crash(tensorflow, jobs[len(answers):len(answers) + JOBS_FOR_A_CHILD]) or [None]
    return answers


def main() -> None:
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Some ops print.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    api = importlib.import_module("python_api" if "early" in sys.argv else "c_api")
    tensorflow = api.TensorFlow(optimize="unoptimized" not in sys.argv)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    if not os.fork():  # Even an empty graph starts a pool of threads, for which later children would wait in vain.
        pickle.dump((tensorflow.op_list(), tensorflow.kernel_list(), tensorflow.empty_graph()), out)
        out.flush()
        os._exit(0)
    os.wait()
    while True:
        try:
            jobs = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(run_all(tensorflow, jobs), out)
        out.flush()


if __name__ == "__main__":
    main()
