import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import opcompat

RECIPE = Path(__file__).resolve().parents[1] / "examples" / "migrate_on_beam.py"


def test_the_recipe_migrates_a_folder_on_the_local_runner():
    pytest.importorskip("apache_beam")
    graph = Path("model.pbtxt").read_text()
    Path("models/team/serving/1").mkdir(parents=True)
    saved = f"meta_graphs {{ meta_info_def {{ tags: 'serve' }} graph_def {{ {graph} }} }}"
    Path("models/team/serving/1/saved_model.pbtxt").write_text(saved)
    shutil.copy("model.pbtxt", "models/team/frozen.pbtxt")
    Path("models/custom.pbtxt").write_text(graph.replace("LeakyRelu", "MyOp"))
    Path("models/broken.pb").write_text("no model")

    for run, done in ("first", "migrated"), ("again", "skipped"):
        # Where it can, the DirectRunner hands over to a runner that it downloads. This is the one behind it.
        subprocess.run([sys.executable, RECIPE, "models", "--to", "tf@1.10", "--out-dir", "migrated", "--report", "reports/" + run,
                        "--runner", "FnApiRunner"], check=True)
        summary = opcompat.summarize(Path("reports").glob(run + "*.jsonl"))
        assert summary.runs[0].outcomes == {done: 2, "refused": 1, "failed": 1}
    assert opcompat.validate(["migrated/team/serving/1", "migrated/team/frozen.pbtxt"], "tf@1.10").passed
