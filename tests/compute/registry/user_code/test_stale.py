"""Results whose files have changed are never shown as current, and never go unasked."""

import shutil
from pathlib import Path

from dbcli.compute.analyses.updating import update_statistics
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.stale import stale
from tests.helpers.small import save_outputs, scores, write
from tests.helpers.support import cli, compute, query, write_pairs


def outdated():
    return [(each.method, each.dataset) for each in stale(Snapshot.of("w"))]


def test_an_overwritten_folder_is_named_by_every_command_until_it_is_frozen(small, monkeypatch):
    monkeypatch.setattr("dbcli.compute.planning.update_statistics", update_statistics)
    save_outputs("a", "out", 0.9)
    small("--data a=a --method ours=out")
    before = scores()
    save_outputs("a", "out", 0.5)
    for command, status in [("compute", 0), ("status", 0), ("report", 0), ("check", 1)]:
        done = cli(command, "--warehouse", "w")
        assert (done.exit_code, "ours on a are stale" in done.output) == (status, True), command
    page = Path("reports/index.html").read_text(encoding="utf-8")
    assert "These results are stale" in page
    assert "since g0-0.png and 5 more changed" in page
    assert cli("freeze", "--method", "ours", "--warehouse", "w").exit_code == 0
    assert (cli("check", "--warehouse", "w").exit_code, scores()) == (0, before)
    small("--method ours=out")
    assert scores()["ours", "a"] < before["ours", "a"]
    save_outputs("a", "out", 0.4)
    assert outdated() == [("ours", "a")]


def test_a_new_label_on_the_folder_freezes_the_old_one_which_takes_no_new_frames(small):
    save_outputs("a", "out", 0.9)
    small("--data a=a --method e1=out")
    before = scores()
    save_outputs("a", "out", 0.5)
    assert "e1 is frozen" in small("--method e2=out").stderr
    assert not outdated()
    write_pairs(Path("a"), 3, 3, (48, 64))
    save_outputs("a", "out", 0.5)
    small("--data a=a")
    assert scores()["e1", "a"] == before["e1", "a"]
    assert len(query("w", "from measurements where method = 'e2'")) == 9


def test_files_that_are_gone_or_only_touched_are_no_fault(small):
    save_outputs("a", "out", 0.9)
    write("m.py", "def f(x): return x")
    small("--data a=a --method ours=out --method f=m.py:f")
    save_outputs("a", "out", 0.9)
    Path("out/g0-0.png").unlink()
    assert not outdated()
    write("m.py", "def f(x): return x * 0")
    shutil.copy("a/g0/blur/0.png", "a/g0/sharp/0.png")
    assert set(outdated()) == {("f", "a"), (None, "a")}
    Path("m.py").unlink()
    shutil.rmtree("a")
    assert (outdated(), compute("w").exit_code) == ([], 0)
