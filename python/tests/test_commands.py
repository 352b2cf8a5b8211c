import dataclasses
import datetime
import inspect
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import opcompat


def typed(report):
    """Returns a report, after checking that its class has each field of its JSON, with a value of that type."""
    def walk(value, printed, path):
        if dataclasses.is_dataclass(value):
            fields = {f.name.rstrip("_"): f for f in dataclasses.fields(value)}
            for key, inner in (printed or {}).items():
                assert key in fields, f"{type(value).__name__} lacks {path}.{key}"
                walk(getattr(value, fields[key].name), inner, f"{path}.{key}")
                if fields[key].type in (str, int, bool) and inner is not None:
                    assert type(inner) is fields[key].type, f"{path}.{key}"
        elif isinstance(value, list):
            assert isinstance(printed or [], list), path
            for item, inner in zip(value, printed or []):
                assert dataclasses.is_dataclass(item) == isinstance(inner, dict), path
                walk(item, inner, path)
    walk(report, report.json, "")
    return report


def help_of(*command):
    return subprocess.run([opcompat.executable(), *command, "--help"], capture_output=True, text=True, check=True).stdout


def commands(*parent):
    listed = re.search(r"Available Commands:\n(.*?)\n\n", help_of(*parent), re.S)
    names = [line.split()[0] for line in listed.group(1).splitlines()] if listed else []
    return [c for name in names if name not in ("help", "completion") for c in commands(*parent, name)] or [parent]


# The flags that belong to only one of a command's two functions.
ONLY_FOR_MANY, ONLY_FOR_ONE = {"files-from", "shard", "jobs", "out-dir"}, {"output"}


class Ran(Exception):
    """Holds the words with which the command would have been run."""


def stop_before_running(words, **_):
    raise Ran(*words)


@pytest.mark.parametrize("command", commands(), ids=" ".join)
def test_every_flag_has_its_keyword(command, monkeypatch):
    found = re.findall(r"^ +(?:-\w, )?--([\w-]+)( \S+)?  ", help_of(*command).split("\nFlags:")[1], re.M)
    is_switch = {flag: not value for flag, value in found if flag not in ("help", "format")}
    name = "_".join(command).replace("-", "_")
    functions = {name: ONLY_FOR_MANY, name + "_many": ONLY_FOR_ONE} if hasattr(opcompat, name + "_many") else {name: set()}
    monkeypatch.setattr(subprocess, "run", stop_before_running)
    for name, others in functions.items():
        function = getattr(opcompat, name)
        parameters = inspect.signature(function).parameters
        required = {p.name: "x" for p in parameters.values() if p.default is p.empty}
        by_flag = {keyword.rstrip("_").replace("_", "-"): p for keyword, p in parameters.items()}
        assert set(is_switch) - others - set(by_flag) == set(), f"{name} lacks keywords: add each to _flags.py"
        assert {flag for flag, p in by_flag.items() if p.kind == p.KEYWORD_ONLY} - set(is_switch) <= {"flags", "cwd", "text"}
        for flag in set(is_switch) - others:
            assert (by_flag[flag].annotation is bool) == is_switch[flag], flag
            with pytest.raises(Ran) as ran:
                function(**{**required, by_flag[flag].name: is_switch[flag] or 7})
            assert {f"--{flag}", f"--{flag}=7", f"--{flag}=7s"} & set(ran.value.args), flag


def test_a_keyword_that_is_no_flag_is_a_type_error():
    with pytest.raises(TypeError, match="migrate.*'dryrun'"):
        opcompat.migrate("model.pbtxt", "tf@1.10", dryrun=True)


def test_a_path_may_be_bytes(tmp_path):
    assert opcompat.inspect(b"model.pbtxt").path == "model.pbtxt"
    assert opcompat.migrate(b"work/model.pbtxt", b"tf@1.10", b"work/out.pb", cwd=bytes(tmp_path)).passed
    for models in b"out.pb", [b"out.pb"], [entry for entry in os.scandir(b".") if entry.name == b"out.pb"]:
        assert [Path(m.path).name for m in opcompat.validate(models, "tf@1.10").models if m.passed] == ["out.pb"]
    assert opcompat.diagnose(text=Path("error.log").read_bytes()).findings


def test_summarize_takes_reports_singly_and_in_order():
    report = opcompat.migrate("model.pbtxt", "tf@1.10", dry_run=True)
    assert typed(opcompat.summarize(report)).takes_all.target == "tf@1.10.1"
    Path("done.json").write_text(json.dumps({**report.json, "outcome": "migrated"}))
    for reports, outcome in (b"done.json", "migrated"), ([report, "done.json"], "migrated"), (["done.json", report], "planned"):
        assert opcompat.summarize(reports).runs[0].outcomes == {outcome: 1}


def test_models_may_come_from_a_list():
    Path("list").write_text("model.pbtxt\n")
    assert [r.path for r in opcompat.inspect_many([], files_from="list")] == ["model.pbtxt"]
    assert [m.path for m in opcompat.validate("absent.pb", "tf@2.4", files_from="list").models] == ["absent.pb", "model.pbtxt"]


def test_a_warning_names_the_callers_line():
    Path("neg.pbtxt").write_text('op { name: "Neg" }')
    for models in "model.pbtxt", ["model.pbtxt"]:
        with pytest.warns(UserWarning, match="replaces 1 op") as caught:
            opcompat.validate(models, "tf@2.4", extra_ops="neg.pbtxt")
        assert caught[0].filename == __file__


def test_check_and_waive():
    assert typed(opcompat.check("old.pbtxt", Path("new.pbtxt"))).passed
    report = typed(opcompat.check("tf@1.14", "tf@2.19"))
    assert not report.passed and report.new.version == "2.19.1"
    assert any(change.severity == "error" and "backward" in change.breaks for change in report.changes)
    assert pickle.loads(pickle.dumps(report)) == report
    assert opcompat.waive("old.pbtxt", "breaking.pbtxt", reason="--agreed", expires=datetime.date(2999, 1, 1))
    assert typed(opcompat.check("old.pbtxt", "breaking.pbtxt")).passed


def test_bad_input_raises_with_the_commands_message():
    with pytest.raises(opcompat.Error, match="--missing.pbtxt: no such file"):
        opcompat.check("--missing.pbtxt", "new.pbtxt")
    with pytest.raises(opcompat.Error, match="missing.pb"):
        opcompat.validate("missing.pb", "tf@2.4")
    with pytest.raises(opcompat.Error, match="tf@0.1"):
        opcompat.migrate_many(["model.pbtxt"], "tf@0.1", dry_run=True)


def test_diff_history_and_explain():
    assert [op.op for op in typed(opcompat.diff("tf@1.14", "tf@2.19", "Conv2D")).ops] == ["Conv2D"]
    assert typed(opcompat.history_show("Cast", "Truncate")).spans[0].first.version == "1.11.0"
    assert typed(opcompat.history_show("Conv2D")).ops[0].events
    Path("history").mkdir()
    assert typed(opcompat.history_update("history", "old.pbtxt")).written
    assert typed(opcompat.history_verify("history", "breaking.pbtxt")).breaks[0].class_ == "breaking"
    assert "unknown-op" in [rule.id for rule in typed(opcompat.explain()).rules]
    assert "import tensorflow" in opcompat.dump_script() and "properties" in json.loads(opcompat.policy_schema())


def test_snapshots_and_changelog():
    for version, registry in ("1.0.0", "old.pbtxt"), ("2.0.0", "breaking.pbtxt"):
        assert typed(opcompat.snapshot_add("lib@" + version, registry, store="my.db")).snapshot.version == version
    assert typed(opcompat.changelog("lib", store="my.db")).releases[0].entries
    opcompat.snapshot_export("lib@1.0.0", "exported.pbtxt", store="my.db")
    assert not opcompat.diff("old.pbtxt", "exported.pbtxt").ops
    typed(opcompat.snapshot_remove("lib@1.0.0", store="my.db"))
    assert [s.version for s in typed(opcompat.snapshot_list(store="my.db")).snapshots] == ["2.0.0"]
    assert typed(opcompat.snapshot_show("tf@2.4")).snapshot.built_in


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_repository(tmp_path):
    repo = tmp_path / "repo"
    repo.mkdir()
    shutil.copy("old.pbtxt", repo / "ops.pbtxt")
    for command in "init -q", "add .", "commit -qm ops", "tag v1.0.0":
        subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *command.split()], cwd=repo, check=True)
    assert "opcompat.yaml" in typed(opcompat.init("ops.pbtxt", no_workflow=True, cwd=repo)).written
    assert [t.tag for t in typed(opcompat.snapshot_import_git("lib", "ops.pbtxt", repo=repo)).tags] == ["v1.0.0"]
    shutil.copy("breaking.pbtxt", repo / "ops.pbtxt")
    assert not typed(opcompat.check(cwd=repo)).passed


def test_from_an_error_to_a_migrated_model():
    diagnosis = typed(opcompat.diagnose(text="Op type not registered 'LeakyRelu'", model="model.pbtxt", runtime="tf@1.10"))
    assert diagnosis.findings[0].first_release == "tf@1.13.2" and diagnosis.dry_run.outcome == "planned"
    assert not opcompat.diagnose(text="all is well").findings
    assert typed(opcompat.validate("model.pbtxt", "tf@1.10")).models[0].findings[0].op == "LeakyRelu"
    assert typed(opcompat.migrate("model.pbtxt", "tf@1.10", dry_run=True, diff=True)).changes[0].diff
    assert typed(opcompat.migrate("model.pbtxt", "tf@1.10", "out.pb", freeze=True)).passed
    assert opcompat.validate("out.pb", "tf@1.10").passed
    assert typed(opcompat.inspect("out.pb", tensor="x")).tensors[0].dtype == "float"


def test_many_models():
    odd = "-a b,c.pbtxt"
    shutil.copy("model.pbtxt", odd)
    models = ["model.pbtxt", odd, "missing.pb"]
    reports = [typed(r) for r in opcompat.migrate_many(iter(models), "tf@1.10", "out")]
    assert [r.outcome for r in reports] == ["migrated", "migrated", "failed"] and Path("out", odd).exists()
    assert [bool(typed(r).error) for r in opcompat.inspect_many(models)] == [False, False, True]
    assert [m.passed for m in typed(opcompat.validate(models, "tf@2.4")).models] == [True, True, False]
    assert opcompat.migrate_many(models, "tf@1.10", dry_run=True, shard="5/5") == []
    Path("first.jsonl").write_text(json.dumps(reports[0].json))
    summary = typed(opcompat.summarize(["first.jsonl", *reports[1:]]))
    assert summary.runs[0].outcomes == {"migrated": 2, "failed": 1}
    Path("text.pbtxt").write_text('node { name: "y" op: "CaseFoldUTF8" }')
    run = typed(opcompat.summarize(typed(opcompat.migrate("text.pbtxt", "tf@2.4", dry_run=True)))).runs[0]
    assert run.causes[0].package == "tensorflow-text" and "--extra-ops" in run.results[0].next[0].advice


def test_verify_needs_a_python_with_tensorflow():
    with pytest.raises(opcompat.Error, match="TensorFlow cannot be started"):
        opcompat.verify("model.pbtxt", "model.pbtxt", old_python="no-such-python", new_python="no-such-python", timeout=1.5)


@pytest.mark.skipif(not os.environ.get("OPCOMPAT_TF_PYTHONS"), reason="needs $OPCOMPAT_TF_PYTHONS")
def test_verify_in_tensorflow():
    python = os.environ["OPCOMPAT_TF_PYTHONS"].split(os.pathsep)[0]
    report = typed(opcompat.migrate("model.pbtxt", "tf@1.10", "out.pb", verify=True, old_python=python, new_python=python))
    assert report.verification.passed
    Path("other.pbtxt").write_text(Path("model.pbtxt").read_text().replace("LeakyRelu", "Elu"))
    assert typed(opcompat.verify("out.pb", "other.pbtxt", old_python=python, new_python=python)).difference.op


def test_the_module_runs_the_command():
    assert subprocess.run([sys.executable, "-m", "opcompat", "check", "old.pbtxt", "breaking.pbtxt"], capture_output=True).returncode == 1


def test_tensorflow_lite():
    model = "lite/dense-int8.tflite"
    assert opcompat.inspect(model).lite.oldest == ["lite@2.10", "litert@1.0"]
    assert not opcompat.validate(model, "lite@2.9", custom_op=["Mine"], flex=True).passed
    assert opcompat.migrate(model, "lite@2.9", "old.tflite").rewrites["lite-dense-as-convolution"] == 2
    assert opcompat.diff("lite@2.12", "lite@2.13", ["FULLY_CONNECTED"]).steps[0].ops[0].new.max == 10
