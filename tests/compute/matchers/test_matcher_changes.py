"""Forgetting a matcher, and changing its files."""

import importlib
import json
from pathlib import Path

import pytest

import dbcli
from dbcli.errors import UserError
from tests.compute.matchers.test_matchers import GRID, QUICK, net, write_matcher
from tests.end_to_end.test_pairs import panned, write_set
from tests.helpers.support import cli, compute, query, write_study


@pytest.fixture
def run(tmp_path, monkeypatch, unanalysed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    write_set(tmp_path / "a", {f"g/{n}": panned("gravel", n) for n in range(2)})
    study = "--study", write_study(tmp_path, QUICK), "--data=a=a", "--stage=two_view"
    return lambda *more: compute("w", *study, *more)


def stored():
    return [query("w", f"from {table} order by all") for table in ("matchers", "plan", "facts")]


def test_forgetting_a_matcher_leaves_what_was_there_without_it_until_undo(run):
    run()
    without = stored()
    run("--matcher", f"mine={write_matcher(Path('m'), 5)}")
    with_it = stored()
    assert "did you mean 'mine'?" in cli("forget", "--matcher=mime", "--warehouse=w").stderr
    assert "Forgot mine, with" in cli("forget", "--matcher=mine", "--warehouse=w").stdout
    assert stored() == without != with_it
    assert cli("undo", "--warehouse=w").exit_code == 0
    assert stored() == with_it


def test_new_weights_that_keep_the_number_and_centre_of_matches_are_noticed(run, tmp_path):
    """The two ends of each list are swapped or not, which no mean shows."""
    swapping = "moved[[0, -1]] = moved[json.loads(open('order.json').read())]\n    return points"
    code = "import json" + GRID.replace("return points", swapping)
    Path("order.json").write_text(json.dumps([0, -1]))
    run("--matcher", f"mine={write_matcher(Path('m'), 5, code)}")
    assert net(tmp_path, "mine") == 5 - 3
    Path("order.json").write_text(json.dumps([-1, 0]))
    [notice] = dbcli.run(warehouse="w", workers=0).stale
    assert "matcher mine in the study quick are stale" in notice
    assert not dbcli.run(warehouse="w", study="quick", matchers="mine", workers=0).stale
    assert net(tmp_path, "mine") == 4 - 4
    Path("m/helper.py").write_text("FOLLOWING = 12")
    assert "helper.py changed" in cli("status", "--warehouse=w").stdout


def test_a_matcher_whose_weights_only_the_caller_has_is_refused(run, monkeypatch):
    Path("trained_matcher.py").write_text(GRID.replace("from helper import", "FOLLOWING = 5 #"))
    monkeypatch.syspath_prepend(Path.cwd())
    module = importlib.import_module("trained_matcher")
    module.FOLLOWING = 9
    with pytest.raises(UserError, match="imported afresh"):
        dbcli.run(warehouse="w", study="quick.toml", matchers={"m": module.match}, workers=0)


def test_a_later_matcher_leaves_out_a_model_that_was_in_memory(run, tmp_path):
    given = {"study": "quick.toml", "data": {"a": "a"}, "stages": ["two_view"], "workers": 0}
    dbcli.run(warehouse="w", methods={"e1": lambda x: x * 0.9}, **given)
    before = net(tmp_path, "orb", "e1")
    done = run("--matcher", f"mine={write_matcher(Path('m'), 5)}")
    assert (done.exit_code, "mine_net_matches of e1" in done.stderr) == (0, True)
    assert not query("w", "from pending")
    assert (net(tmp_path, "orb", "e1"), net(tmp_path, "mine")) == (before, 2)
    dbcli.run(warehouse="w", methods={"e1": lambda x: x * 0.9}, **given)
    assert net(tmp_path, "mine", "e1") == 2
