"""The PEP 517 backend. It needs Go and no Python package: scripts/release builds the wheel."""
import io
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Dict, Optional

Settings = Optional[Dict[str, str]]


def _build(folder: str, *flags: str) -> str:
    go = shutil.which("go")
    if not go:
        raise SystemExit("Building opcompat from source needs Go (https://go.dev/dl), which is not on the PATH.\n"
                         "  Install Go, or install one of a release's wheels, which needs none.")
    command = [go, "run", "./scripts/release", "-wheel", "-o", folder, *flags]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def build_wheel(wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None) -> str:
    return _build(wheel_directory)


def build_editable(wheel_directory: str, config_settings: Settings = None, metadata_directory: Optional[str] = None) -> str:
    return _build(wheel_directory, "-editable")


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Packs what git tracks. Outside git Go knows no version, so the wheel of an sdist has this one too."""
    version = "0.0.0.dev0"
    name, info = "opcompat-" + version, f"Metadata-Version: 2.2\nName: opcompat\nVersion: {version}\n".encode()
    tracked = subprocess.run(["git", "ls-files", "-z"], check=True, stdout=subprocess.PIPE, text=True).stdout.split("\0")[:-1]
    with tarfile.open(Path(sdist_directory, name + ".tar.gz"), "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for path in tracked:
            archive.add(path, f"{name}/{path}")
        header = tarfile.TarInfo(name + "/PKG-INFO")
        header.size = len(info)
        archive.addfile(header, io.BytesIO(info))
    return name + ".tar.gz"
