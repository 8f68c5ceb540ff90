"""A method that hangs or crashes is named, and the others get their results."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dbcli
from dbcli.compute.engine import restoring, writer
from dbcli.warehouse.commits import latest_commit
from tests.helpers.faults import wait_until
from tests.helpers.small import psnr_of, scores, write
from tests.helpers.support import query

GOOD = "def f(x): return x * 0.9"
HANGING = """
    import os, time
    calls = 0
    def f(x):
        global calls
        calls += 1
        while calls == {} and not os.path.exists("go"):
            time.sleep(0.02)
        return x * 0.8
"""


def stored(method):
    sql = "from measurements where method = $method"
    return len(query("w", sql, method=method)) if latest_commit(Path("w")).number else 0


@pytest.mark.parametrize("call", [1, 7], ids=["on a probe frame", "later"])
def test_a_hanging_method_is_named_while_the_others_finish(small, monkeypatch, capsys, call):
    monkeypatch.setattr(restoring, "PATIENCE_S", 1.5)
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    write("good.py", GOOD)
    write("slow.py", HANGING.format(call))
    methods = {"asleep": "slow.py:f", "good": "good.py:f"}
    request = {"warehouse": "w", "study": "quick.toml", "data": {"a": "a"}, "workers": 0}
    with ThreadPoolExecutor(1) as background:
        run = background.submit(dbcli.run, methods=methods, **request)
        try:
            wait_until(lambda: run.done() or stored("good") == 6)
            assert "The method asleep has not" in capsys.readouterr().err
            assert stored("asleep") < 6
        finally:
            Path("go").touch()
        assert (run.result().failures, run.result().computed) == ([], 21)
    assert scores()["asleep", "a"] == pytest.approx(psnr_of(lambda x: x * 0.8), abs=1e-3)


def test_a_method_that_never_returns_is_ended(small, monkeypatch):
    monkeypatch.setattr("dbcli.compute.usercode.hosts._LATER_LIMIT_S", 0.5)
    monkeypatch.setattr("dbcli.compute.usercode.hosts._SLOWER", 0)
    write("slow.py", HANGING.format(7))
    done = small("--data a=a --method asleep=slow.py:f")
    assert (done.exit_code, "asleep hung on a/g0/1" in done.stderr) == (2, True)
    assert (stored("blur"), stored("asleep")) == (6, 1)


def test_a_crash_is_named_as_the_cause_and_a_passing_one_is_made_good(small):
    write("good.py", GOOD)
    write("bad.py", "import os\ndef f(x): return x if os.path.exists('go') else os._exit(9)")
    done = small("--data a=a --method bad=bad.py:f --method good=good.py:f")
    assert "The method bad crashed on a/" in done.stderr
    assert "(exit status 9)" in done.stderr
    assert (done.exit_code, stored("good"), stored("bad")) == (2, 6, 0)
    Path("go").touch()
    assert (small().exit_code, stored("bad")) == (0, 6)
