"""Installs TensorFlow releases from conda-forge, one folder each."""
import subprocess
from pathlib import Path

# Old builds do not pin their dependencies tightly enough to start today.
PACKAGES = {
    "1.1.0": ["tensorflow=1.1.0=py36_0"],
    "1.3.0": ["tensorflow=1.3.0"],
    "1.5.1": ["tensorflow=1.5.1", "absl-py<1"],
    "1.10.0": ["tensorflow=1.10.0", "absl-py<1"],
    "1.14.0": ["tensorflow-base=1.14.0=py37*", "protobuf<3.21", "numpy<1.20"],
    "2.4.3": ["tensorflow-base=2.4.3=py38*", "numpy<1.20"],
}


def python(tf_dir, release):
    """Returns the Python that has this release."""
    prefix = Path(tf_dir).resolve() / f"e{release}"
    if not (prefix / "bin/python").exists():
        packages = PACKAGES.get(release, [f"tensorflow-base={release}=cpu*"])
        subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge", *packages], check=True)
    return prefix / "bin/python"
