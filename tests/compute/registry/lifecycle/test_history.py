"""`forget`, replacements and `undo` touch only what they name."""

import os
import shutil
import time
from pathlib import Path

import pytest

import dbcli
from dbcli.warehouse import commits
from tests.helpers.faults import state
from tests.helpers.small import STUDY, psnr_of, save_outputs, scores, write
from tests.helpers.support import cli, query, write_pairs, write_study


def command(line):
    return cli(*line.split(), "--warehouse", "w")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("history")


@pytest.fixture
def two(small, shared, tmp_path, monkeypatch):
    """`ours` on the sets `a` and `b`, whose frames have other names, from a folder each.

    The first test computes it. The others get a copy at the same path, which the warehouse names.
    """
    home, kept = shared / "home", shared / "kept"
    shutil.rmtree(home, ignore_errors=True)
    monkeypatch.chdir(shutil.copytree(kept if kept.exists() else tmp_path, home))
    if not kept.exists():
        write_pairs(Path("b"), 1, 2, (48, 64), seed=1)
        Path("b/g0").rename("b/h0")
        for name in "ab":
            save_outputs(name, f"{name}_out", 0.9)
        small("--data a=a --data b=b --method ours=a_out")
        small("--method ours=b_out")
        shutil.copytree(home, kept)
    return small


def test_a_folder_for_another_set_and_forgetting_that_set_leave_the_first_alone(two):
    before = scores()
    assert set(before) == {("ours", "a"), ("ours", "b")}
    save_outputs("a", "worse", 0.5)
    two("--method ours=worse")
    assert "with 6 results" in command("forget --data b").stdout
    assert "Nothing to compute" in two("--method ours=a_out").stdout
    assert scores() == {("ours", "a"): before["ours", "a"]}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("forget --method ours", "with 10 results"),
        ("forget --data a", "with 14 results"),
        ("forget --study quick", "with 20 results"),
        ("--method ours=worse", "replaces 7 results"),
        ("--method ours=m.py:f", "replaces 10 results"),
        ("--data b=c", "replaces 6 results"),
        ("--replace", "replaces 20 results"),
    ],
)
def test_undo_puts_every_table_back(two, line, said):
    before = state("w")
    save_outputs("a", "worse", 0.5)
    write_pairs(Path("c"), 2, 1, (48, 64), seed=2)
    write("m.py", "def f(x): return x")
    if line == "--replace":
        write_study(Path(), STUDY.replace('"rgb"', '"frame"'))
    assert said in (command if line.startswith("forget") else two)(line).output
    assert command("undo").exit_code == 0
    assert state("w") == before
    again = command("undo")
    assert (again.exit_code, "nothing to undo" in again.stderr) == (2, True)


def test_undo_keeps_later_work_and_outlasts_a_day_and_the_files(two, monkeypatch):
    before = scores()
    command("forget --method ours")
    for part in Path("w/parts").iterdir():
        os.utime(part, (0, time.time() - 2 * 24 * 3600))
    Path("a_out").rename("later")
    two("--method later=later")
    assert "forgetting of ours" in command("undo").stdout
    assert scores() == before | {("later", "a"): before["ours", "a"]}
    assert not query("w", "from check_keys_unique")
    monkeypatch.setattr(commits, "UNDO_SECONDS", 0)
    command("forget --method later")
    assert command("undo").exit_code == 2


def test_undo_never_overwrites_a_name_that_was_given_again(two):
    command("forget --method ours")
    save_outputs("a", "worse", 0.5)
    two("--method ours=worse")
    before = scores()
    assert "Another ours has been registered" in command("undo").stderr
    assert scores() == before


def test_replaced_results_stay_until_they_are_forgotten(two):
    def stored():
        return query("w", "select count(*) as n from results")[0]["n"]

    assert "no replaced results" in command("forget --replaced").stdout
    save_outputs("a", "worse", 0.5)
    two("--method ours=worse")
    before, total = scores(), stored()
    assert "Forgot 7 replaced results" in command("forget --replaced").stdout
    assert (scores(), stored()) == (before, total - 7)
    command("undo")
    assert "Nothing to compute" in two("--method ours=a_out").stdout


def test_undo_never_leaves_two_models_under_one_label(small):
    write_pairs(Path("b"), 1, 2, (48, 64), seed=1)

    def run(dataset, **methods):
        data = {dataset: dataset}
        dbcli.run(warehouse="w", study="quick.toml", data=data, methods=methods, workers=0)

    run("a", ours=lambda x: x * 0.9)
    before = scores()
    run("a", ours=lambda x: x * 0.5)
    run("b", ours=lambda x: x * 0.5)
    assert len(scores()) == 2
    assert "ours on b is now absent" in command("undo").stderr
    assert scores() == before
    command("forget --data a")
    run("b", ours=lambda x: x * 0.5)
    assert "Another ours has been registered" in command("undo").stderr


def test_a_study_file_gives_a_function_its_options(small):
    write("m.py", "def f(x, gain=1, offset=0): return x * gain + offset")
    tables = '[methods]\nours = "m.py:f"\n[method_options.ours]\ngain = 0.5\noffset = 0.2'
    write_study(Path(), STUDY + tables)
    small("--data a=a --method-option ours.offset=0.1")
    assert scores()["ours", "a"] == pytest.approx(psnr_of(lambda x: x * 0.5 + 0.1), abs=1e-3)
