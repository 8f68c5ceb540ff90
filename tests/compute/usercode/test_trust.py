"""A warehouse from someone else runs none of its code until its new owner allows that."""

import shutil
import sys
from pathlib import Path

import pytest

from dbcli.compute.usercode import trust
from dbcli.compute.usercode.code import TABLES, UserCode
from dbcli.warehouse.store import open_store
from tests.helpers.sequences import OPTIONS, write_sequences
from tests.helpers.small import write
from tests.helpers.support import cli, compute, query, write_study

STUDY = """
extends = "screen"
seeds.placebo = [1]
two_view.matchers = ["orb"]
features.detectors = ["orb"]
stages.pixels = { methods = ["blur"], measures = ["psnr"] }
stages.two_view = { methods = ["blur"], measures = ["net_matches"] }
stages.tracking.methods = ["blur"]
"""
#: Whatever imports or starts this leaves a mark.
CODE = """
    from pathlib import Path
    with open(Path(__file__).with_name("ran"), "a") as marks:
        marks.write("x")
    def method(image): return image * 0.9
    def matcher(first, second): return [[1, 2]], [[3, 4]]
    def measure(output): return output.mean()
"""
NAMED = {
    "method": "--method=ours=code.py:method",
    "matcher": "--matcher=ours=code.py:matcher",
    "measure": "--measure=ours=code.py:measure",
    "tracker": f'--tracker=ours="{sys.executable}" code.py {{sequence}} {{trajectory}}',
}


def test_a_copy_under_another_home_runs_nothing_until_it_is_trusted(
    tmp_path, monkeypatch, unanalysed
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    write("code.py", CODE)
    data = [f"--data=walk={write_sequences(tmp_path / 'walk', frames=4)}"]
    data += [f"--data-option=walk.{key}={value}" for key, value in OPTIONS.items()]
    study = "--study", write_study(tmp_path, STUDY)
    assert compute("theirs", *study, *data, *NAMED.values()).exit_code == 0
    assert "no code that you have not" in cli("trust", "--warehouse=theirs").stdout

    shutil.copytree("theirs", "w")
    Path("ran").unlink()
    monkeypatch.delenv("DBCLI_TRUST_FOLDER")
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "another home")
    assert "Nothing to compute" in compute("w").stdout
    for line in (
        "export frames --runs --out=out",
        "compute --study=quick --matcher=ours",
        "compute --study=quick --matcher=ours --dry-run",
        "compute --retry-lost",
    ):
        done = cli(*line.split(), "--warehouse=w")
        assert (done.exit_code, "run `dbcli trust --warehouse" in done.stderr) == (2, True), (
            done.stderr
        )
    with monkeypatch.context() as upgraded:
        upgraded.setattr("dbcli.compute.engine.scopes.ALGORITHM_VERSION", 99)
        assert "dbcli trust" in compute("w").stderr
    with open_store(Path("w").absolute()) as store:
        for table in ("results", "facts", "pictures", "tracker_outputs", "tracker_errors"):
            store.delete(table, {})
        store.commit()
    for line in ("status", "compute --dry-run", "forget --tracker=ours", "undo"):
        assert cli(*line.split(), "--warehouse=w").exit_code == 0
    done = compute("w")
    assert (done.exit_code, all(f"{role} ours" in done.stderr for role in NAMED)) == (2, True)
    assert f'dbcli trust --warehouse "{Path("w").absolute()}"' in done.stderr
    unasked = cli("trust", "--warehouse=w")
    assert (unasked.exit_code, unasked.stdout.count("code.py")) == (2, 4)
    assert (compute("w").exit_code, Path("ran").exists()) == (2, False)

    done = compute("w", *study, NAMED["method"], NAMED["tracker"])
    assert "(matcher ours, measure ours)" in done.stderr
    assert cli("trust", "--yes", "--warehouse=w").exit_code == 0
    assert (compute("w").exit_code, query("w", "from pending")) == (0, [])


@pytest.mark.parametrize("column", ["details", "files"])
def test_permission_covers_the_options_and_the_files_as_they_were(small, column):
    write("m.py", "def f(x, gain=0.9): return x * gain")
    small("--data a=a --method ours=m.py:f --method-option ours.gain=0.8")
    with open_store(Path("w").absolute()) as store:
        [row] = store.rows("from methods")
        changed = {"details": row["details"].replace("0.8", '"\\u001b[2K"'), "files": "{}"}
        store.replace("methods", [row | {column: changed[column]}])
        store.commit()
    shown = cli("trust", "--warehouse=w").stdout
    assert ("method ours" in shown, "\x1b" in shown) == (True, False)


@pytest.mark.parametrize("role", ["matcher", "measure"])
def test_a_record_that_names_no_function_is_code_all_the_same(role):
    row = {TABLES[role][1]: "x", "source": "x.py", "digest": "", "details": '{"behaviour": [""]}'}
    assert not UserCode.stored(role, row).allowed


def test_without_a_home_to_write_to_named_code_still_runs(small, monkeypatch):
    write("m.py", "def f(x): return x * 0.9")
    monkeypatch.setenv("DBCLI_TRUST_FOLDER", str(Path("m.py/trusted").absolute()))
    monkeypatch.setattr(trust, "_UNWRITTEN", set())
    assert small("--data a=a --method ours=m.py:f").exit_code == 0
    trust._UNWRITTEN.clear()
    assert "cannot be written" in cli("trust", "--yes", "--warehouse=w").stderr
