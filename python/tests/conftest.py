"""The tests run against the installed package: pip install . pytest apache-beam, then pytest."""
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Makes the working directory a copy of testdata."""
    shutil.copytree(ROOT / "testdata", tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.delenv("OPCOMPAT_STORE", raising=False)
