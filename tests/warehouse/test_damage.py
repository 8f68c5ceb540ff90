"""Damage to a warehouse costs no more than what was in the damaged file."""

import shutil
from pathlib import Path

import pytest

from dbcli.compute.engine import writer
from dbcli.warehouse.commits import COMMITS, latest_commit
from tests.helpers.faults import state
from tests.helpers.small import STUDY, save_outputs, scores, write
from tests.helpers.support import cli, compute, query

NAMED = "--data a=a --method ours=out"


@pytest.fixture
def run(small, monkeypatch):
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    save_outputs("a", "out", 0.9)
    small(NAMED)
    return small


def first_part(table):
    return latest_commit(Path("w")).parts(Path("w"))[table][0]


@pytest.mark.parametrize("pattern", [f"{COMMITS}/*.json", COMMITS])
def test_without_its_commits_it_is_refused_and_not_touched(run, pattern):
    for path in Path("w").glob(pattern):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    before = {path: path.stat().st_mtime_ns for path in Path("w").rglob("*")}
    for command in (["compute"], ["compute", "--stage=x"], ["forget", "--data=a"], ["undo"]):
        done = cli(*command, "--warehouse", "w")
        assert (done.exit_code, "no commit file" in done.stderr) == (2, True)
    assert {path: path.stat().st_mtime_ns for path in Path("w").rglob("*")} == before


@pytest.mark.parametrize("table", ["facts", "results", "pictures"])
def test_only_the_results_in_a_damaged_part_are_computed_again(run, table):
    before, part = state("w"), first_part(table)
    [held] = query("w", f"select count(distinct key) as n from '{part}'")
    part.write_bytes(part.read_bytes()[:-9])
    assert held["n"] < 12
    assert f"Computed {held['n']} results" in compute("w").stdout
    assert state("w") == before
    assert not query("w", "from check_keys_unique")


def test_results_that_never_had_values_are_not_taken_for_lost(run):
    write("quick.toml", STUDY.replace('"psnr"', '"psnr", "estimates"'))
    assert "Computed 12 results" in run().stdout
    first_part("pictures").unlink()
    assert "Computed 2 results" in compute("w").stdout


def test_damage_to_any_other_table_costs_no_result(run):
    before = state("w")
    for table in sorted(latest_commit(Path("w")).tables.keys() - {"facts", "results", "pictures"}):
        first_part(table).unlink()
        if table == "file_digests":
            assert cli("status", "--warehouse", "w").exit_code == 0
        named = table in ("studies", "datasets", "methods", "method_files")
        done = run(NAMED) if named else compute("w")
        assert "Nothing to compute" in done.stdout, (table, done.output)
        assert state("w") == before, table


def test_damaged_restored_frames_are_restored_again(small):
    write("m.py", "def f(x): return x * 0.9")
    small("--data a=a --method ours=m.py:f --stage restoration")
    before, files = scores(), list(Path("w/restored").iterdir())
    for number, file in enumerate(files):
        content = file.read_bytes()
        file.write_bytes(
            content[:number] if number % 2 else content[:999] + b"?" * 9 + content[1008:]
        )
    first_part("results").unlink()
    done = compute("w")
    assert (len(files), done.exit_code, scores()) == (6, 0, before)
