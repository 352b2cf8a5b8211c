#!/usr/bin/env python3
"""Rebuilds internal/ops/outside: the ops of tf.contrib and of TensorFlow's add-on packages.

Usage, from the project's root:

    python3 scripts/dump_outside.py TF_DIR WORK_DIR

TF_DIR holds an environment e<release> for each release in history/releases.tsv
from 1.3 on. Each package is fetched with pip, and its libraries are loaded in the
TensorFlow that it was built for. WORK_DIR keeps the result for each release, so a
second run does only what is new.
"""
# The half that loads libraries runs under every TensorFlow, and so under Python 3.6.
import argparse
import gzip
import importlib
import json
import multiprocessing
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Tuple

OUT = Path("internal/ops/outside")
CONTRIB = "tf.contrib"

# For each package, the last patch of each of its lines, and the TensorFlow it is built for.
BUILDS = {
    "tensorflow-text": "0.1.0:1.14 1.15.1:1.15 2.0.1:2.0 2.1.1:2.1 2.2.1:2.2 2.3.0:2.3 2.4.3:2.4 2.5.0:2.5 2.6.0:2.6 "
    "2.7.3:2.7 2.8.2:2.8 2.9.0:2.9 2.10.0:2.10 2.11.0:2.11 2.12.1:2.12 2.13.0rc0:2.13 2.14.0:2.14 2.15.0:2.15 "
    "2.16.1:2.16 2.17.0:2.17 2.18.1:2.18 2.19.0:2.19 2.20.1:2.20 2.21.1:2.21 2.22.0:2.22",
    "tensorflow-addons": "0.5.2:2.0 0.6.0:2.0 0.7.1:2.1 0.8.3:2.1 0.9.1:2.1 0.10.0:2.2 0.11.2:2.3 0.12.1:2.4 "
    "0.13.0:2.5 0.14.0:2.6 0.15.0:2.7 0.16.1:2.8 0.17.1:2.9 0.18.0:2.10 0.19.0:2.11 0.20.0:2.12 0.21.0:2.13 "
    "0.22.0:2.14 0.23.0:2.15",
    "tensorflow-io": "0.6.0:1.13 0.8.1:1.15 0.9.1:2.0 0.10.0:2.0 0.11.0:2.1 0.12.0:2.1 0.13.0:2.2 0.14.0:2.2 "
    "0.15.0:2.3 0.16.0:2.3 0.17.1:2.4 0.18.0:2.5 0.19.1:2.5 0.20.0:2.6 0.21.0:2.6 0.22.0:2.7 0.23.1:2.7 0.24.0:2.8 "
    "0.25.0:2.8 0.26.0:2.9 0.27.0:2.10 0.28.0:2.11 0.29.0:2.11 0.30.0:2.11 0.31.0:2.11 0.32.0:2.12 0.33.0:2.13 "
    "0.34.0:2.13 0.35.0:2.14 0.36.0:2.15 0.37.1:2.16",
    "tensorflow-decision-forests": "0.1.8:2.5 0.1.9:2.6 0.2.3:2.7 0.2.4:2.8 0.2.7:2.9 1.0.1:2.10 1.1.0:2.11 "
    "1.2.0:2.11 1.3.0:2.12 1.4.0:2.12 1.5.0:2.13 1.6.0:2.14 1.7.0:2.14 1.8.1:2.15 1.9.2:2.16 1.10.1:2.17 "
    "1.11.0:2.18 1.12.0:2.19",
}


class Found(NamedTuple):
    """One op of one version of a package. The definition is an OpList, in hex."""

    op: str
    package: str
    version: str
    module: str
    definition: str


def registered() -> Dict[str, str]:
    """Returns each op's definition, without its documentation."""
    op_list = importlib.import_module("tensorflow.core.framework.op_def_pb2").OpList
    ops = importlib.import_module("dump_ops").registered_ops()
    for op in ops.values():
        op.summary = op.description = ""
        for member in [*op.input_arg, *op.output_arg, *op.attr]:
            member.description = ""
    return {name: op_list(op=[op]).SerializeToString().hex() for name, op in ops.items()}


def ops_in(folder: Path, package: str, version: str) -> List[Found]:
    """Loads every library in a folder, and returns the ops that they bring."""
    tf = importlib.import_module("tensorflow")
    core = before = registered()
    found = []
    for library in sorted(folder.rglob("*.so")):
        module = library.relative_to(folder).parts[0] if package == CONTRIB else ""
        try:
            tf.load_op_library(str(library))
        except (tf.errors.OpError, RuntimeError) as error:
            print(f"{package} {version}: skipped {library.name}: {str(error)[-150:]}", file=sys.stderr)
            continue
        after = registered()
        names = set(after) - set(before)
        if package == CONTRIB:
            # Some releases register an op themselves, and leave its kernel to contrib.
            wrappers = "".join(path.read_text("utf-8") for path in (folder / module).rglob("gen_*.py"))
            code = library.read_bytes()
            names |= {name for name in core if f'"{name}"' in wrappers and name.encode() + b"\0" in code}
        found += [Found(name, package, version, module, after[name]) for name in sorted(names)]
        before = after
    if not found:
        raise RuntimeError(f"no library of {package} {version} loads in TensorFlow {tf.__version__}")
    return found


def load_all(folders: Path, result: Path) -> None:
    """Runs inside a TensorFlow. Versions of a package clash, so each gets a process."""
    tf = importlib.import_module("tensorflow")
    jobs = [(folder, *folder.name.split("==")) for folder in sorted(folders.iterdir())]
    if tf.__version__.startswith("1."):
        contrib = Path(str(importlib.import_module("tensorflow.python").__file__)).parent.parent / "contrib"
        jobs.append((contrib, CONTRIB, tf.__version__))
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        found = [op for job in jobs for op in pool.apply_async(ops_in, job).get(timeout=600)]
    result.write_text(json.dumps(found))


def line_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def dump_release(python: Path, release: str, result: Path) -> None:
    version_of_python = subprocess.check_output([python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"])
    with tempfile.TemporaryDirectory() as folders:
        for package, builds in BUILDS.items():
            for version, line in (build.split(":") for build in builds.split()):
                if line == line_of(release):
                    wheel = f"{package}=={version}"
                    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--no-cache-dir"]
                    pip += ["--only-binary=:all:", "--ignore-requires-python", "--python-version", version_of_python.decode().strip()]
                    subprocess.run([*pip, "--target", str(Path(folders, wheel)), wheel], check=True)
        subprocess.run([python, "-B", __file__, "--load", folders, result], check=True)


def write_tables(by_release: Dict[str, List[Found]]) -> None:
    """Writes a row for each op and package, and the newest definitions in the same order."""
    order = [CONTRIB, *BUILDS]
    seen: Dict[Tuple[str, int], List[Tuple[str, Found]]] = {}
    for release, found in by_release.items():
        for op in sorted(found, key=lambda op: [int(part) for part in op.version.split(".")[:2]]):
            seen.setdefault((op.op, order.index(op.package)), []).append((line_of(release), op))
    rows, definitions = ["op\tpackage\tmodule\tfirst\tlast\ttensorflow\n"], b""
    for _, sightings in sorted(seen.items()):
        first, last = sightings[0][1], sightings[-1][1]
        lines = " ".join(dict.fromkeys(line for line, _ in sightings))
        cells = [last.op, last.package, last.module, line_of(first.version), line_of(last.version), lines]
        rows.append("\t".join(cells) + "\n")
        definitions += bytes.fromhex(last.definition)
    (OUT / "ops.tsv").write_text("".join(rows))
    with gzip.GzipFile(OUT / "ops.pb.gz", "wb", mtime=0) as packed:
        packed.write(definitions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tf_dir", type=Path)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--load", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.load:
        load_all(args.tf_dir, args.work_dir)
        return
    args.work_dir.mkdir(parents=True, exist_ok=True)
    rows = [row.split("\t") for row in Path("history/releases.tsv").read_text().splitlines()[1:]]
    by_release = {}
    for release in (row[0] for row in rows if row[2] != "?"):
        result = args.work_dir / f"{release}.json"
        if not result.exists():
            dump_release(args.tf_dir / f"e{release}" / "bin" / "python", release, result)
        by_release[release] = [Found(*op) for op in json.loads(result.read_text())]
        print(f"{release}: {len(by_release[release])} ops", flush=True)
    write_tables(by_release)


if __name__ == "__main__":
    main()
