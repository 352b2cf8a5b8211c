"""Installs TensorFlow releases from their own wheels, one folder each."""
import fcntl
import os
import subprocess
import sys
from pathlib import Path
from typing import Union

# The last line that each row serves, its Python, and the bounds that its wheels
# need today and do not state.
ENVIRONMENTS = [
    ((1, 12), "3.6", ["protobuf<3.20", "numpy<1.17"]),
    ((2, 1), "3.7", ["protobuf<3.21", "numpy<1.19"]),
    ((2, 8), "3.8", ["protobuf<3.21", "numpy<1.22"]),
    ((2, 11), "3.10", ["numpy<1.24"]),
    ((2, 17), "3.11", ["numpy<2"]),
]
NEWEST: tuple[str, list[str]] = ("3.11", [])


def call(*command: Union[str, Path]) -> None:
    subprocess.run(command, stdout=sys.stderr, check=True)


def interpreter(tf_dir: Path, version: str) -> Path:
    """Returns a bare Python: pyenv's, or else one from conda-forge."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    own = tf_dir / f"python{version}"
    found = min(pyenv.glob(f"versions/{version}.*/bin/python"), default=own / "bin/python")
    if not found.exists():
        call("micromamba", "create", "--quiet", "--yes", "--prefix", own, "--channel", "conda-forge", f"python={version}")
    return found


def pip_install(tf_dir: Path, into: Path, *arguments: Union[str, Path]) -> None:
    uv = tf_dir / "uv/bin/uv"
    if not uv.exists():
        call(sys.executable, "-m", "pip", "install", "--quiet", "--target", tf_dir / "uv", "uv")
    call(uv, "pip", "install", "--quiet", "--no-cache", "--python", into, *arguments)


def install(tf_dir: Path, release: str, prefix: Path) -> None:
    line = tuple(int(part) for part in release.split(".")[:2])
    version, bounds = next((row[1:] for row in ENVIRONMENTS if line <= row[0]), NEWEST)
    call(interpreter(tf_dir, version), "-m", "venv", "--clear", "--without-pip", prefix)
    pip_install(tf_dir, prefix / "bin/python", f"tensorflow=={release}", "scipy", "setuptools", *bounds)


def python(tf_dir: Union[str, Path], release: str) -> Path:
    """Returns the Python that has this release, which is installed if need be."""
    root = Path(tf_dir).resolve()
    prefix = root / f"e{release}"
    finished = prefix / "installed"
    if not finished.exists():
        root.mkdir(parents=True, exist_ok=True)
        with open(root / "install.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Another run may be installing the same one.
            if not finished.exists():
                install(root, release, prefix)
                finished.touch()
    return prefix / "bin/python"


def package(tf_dir: Path, release: str, requirement: str) -> None:
    """Unpacks a package of ops beside a release, where only a case that asks for it will look."""
    folder = tf_dir / f"e{release}" / "packages" / requirement
    if not folder.exists():
        pip_install(tf_dir, python(tf_dir, release), "--no-deps", "--target", folder, requirement)
