import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dbcli.compute.engine.schedule import Schedule
from tests.helpers.small import save_outputs
from tests.helpers.support import compute, query, write_pairs, write_study


@pytest.fixture
def asks(small, monkeypatch):
    """Runs a command, and says whether it asked the stages for their follow-ups."""
    calls, real = [], Schedule.plan_follow_ups
    monkeypatch.setattr(
        Schedule, "plan_follow_ups", lambda *a, **k: calls.append(1) or real(*a, **k)
    )

    def run(line=""):
        calls.clear()
        assert small(line).exit_code == 0
        return bool(calls)

    return run


def test_only_a_run_that_finds_nothing_changed_skips_the_follow_ups(asks):
    save_outputs("a", "out", 0.9)
    assert [asks("--data a=a"), asks("--data a=a"), asks()] == [True, False, False]
    assert [asks("--method ours=out"), asks("--method ours=out")] == [True, False]
    save_outputs("a", "out", 0.8)
    assert [asks("--method ours=out"), asks()] == [True, False]
    for damage in (lambda path: path.write_bytes(b"\xff"), Path.unlink):
        damage(Path("w/dbcli-commits/settled.json"))
        assert [asks(), asks()] == [True, False]


def test_pictures_that_had_to_wait_come_once_the_files_are_back(small):
    write_study(".", 'only_stages = ["pixels"]\n[stages.pixels]\nmethods = ["blur"]\n')
    save_outputs("a", "out", 0.9)
    save_outputs("a", "other", 0.8)
    sql = "select count(distinct setting) as pairs from plan where measure = 'pictures'"
    assert small("--data a=a --method ours=out").exit_code == 0
    shutil.move("out", "away")
    assert small("--method other=other").exit_code == small().exit_code == 0
    assert query("w", sql) == [{"pairs": 2}]
    shutil.move("away", "out")
    assert small().exit_code == 0
    assert query("w", sql) == [{"pairs": 3}]


def test_with_nothing_to_do_no_slow_library_is_loaded(tmp_path):
    data = write_pairs(tmp_path / "a", groups=1, frames=1)
    assert compute(tmp_path / "w", "--study", write_study(tmp_path), f"--data=a={data}").stdout
    code = "import sys, dbcli; dbcli.run(warehouse=sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "w"], text=True)
    assert not {"numba", "pandas", "scipy.stats"} & set(loaded.split())
