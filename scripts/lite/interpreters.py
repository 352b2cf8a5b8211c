"""Installs TensorFlow Lite interpreters from their wheels."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "prove"))
import releases  # noqa: E402

# Its answers count as right, and internal/lite/schema comes from it.
NEWEST = "ai-edge-litert-2.4.1"


def target(wheel: str) -> str:
    """Returns what opcompat calls ai-edge-litert-1.4.0, tflite-runtime-2.7.0, or the TensorFlow release 2.4.4."""
    package, _, version = wheel.rpartition("-")
    return ("litert@" if package == "ai-edge-litert" else "lite@") + ".".join(version.split(".")[:2])


def python(tf_dir: Path, wheel: str) -> Path:
    """Returns the Python that has a wheel, which is installed if need be."""
    package, _, version = wheel.rpartition("-")
    if package not in ("", "ai-edge-litert", "tflite-runtime"):
        raise SystemExit(f"{wheel}: write ai-edge-litert-VERSION, tflite-runtime-VERSION, or the version of a TensorFlow release")
    if not package:
        return releases.python(tf_dir, version)
    root = tf_dir.resolve()
    prefix = root / f"lite-{wheel}"
    if not (prefix / "installed").exists():
        old = package == "tflite-runtime"
        releases.call(releases.interpreter(root, "3.9" if old else "3.11"), "-m", "venv", "--clear", "--without-pip", prefix)
        releases.pip_install(
            root, prefix / "bin/python", f"{package}=={version}", "numpy<2" if old or version.startswith("1.0.") else "numpy"
        )
        (prefix / "installed").touch()
    return prefix / "bin/python"
