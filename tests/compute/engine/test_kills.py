"""Runs that are killed or interrupted for real. DBCLI_TEST_KILLS sets the number of kills."""

import os
import random
import signal
import time

import duckdb
import pytest

from dbcli.warehouse.commits import COMMITS, latest_commit
from tests.helpers.faults import alive, descendants, started, state, wait_for_commit, wait_until
from tests.helpers.support import compute, query

KILLS = int(os.environ.get("DBCLI_TEST_KILLS", "2"))


def stored_results(warehouse):
    if not latest_commit(warehouse).number:
        return 0
    return query(warehouse, "select count(*) as n from results")[0]["n"]


def assert_resumes(warehouse, uninterrupted):
    before = stored_results(warehouse)
    resumed = compute(warehouse, *uninterrupted.args)
    assert resumed.exit_code == 0, resumed.stderr
    assert "warehouse.duckdb" not in resumed.stderr
    assert state(warehouse) == uninterrupted.state
    for check in ("check_keys_unique", "check_values_complete"):
        assert not query(warehouse, f"from {check}")
    added = stored_results(warehouse) - before
    assert (f"Computed {added:,} result" if added else "Nothing to compute") in resumed.stdout
    with duckdb.connect(warehouse / "warehouse.duckdb", read_only=True) as published:
        assert published.sql("select count(*) from results").fetchall() == [(before + added,)]


def test_the_study_has_rounds_that_depend_on_results(uninterrupted):
    sql = "select stage, count(distinct setting) as n from plan where follow_up group by stage"
    settings = {row["stage"]: row["n"] for row in query(uninterrupted.warehouse, sql)}
    assert settings["orb_cap"] >= 2
    assert settings["stopping"] == 1


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_killed_run_resumes_to_the_same_values(seed, uninterrupted, tmp_path):
    """The moment is a random wait after a random commit, so it is spread alike on any machine."""
    rng, warehouse = random.Random(seed), tmp_path / "w"
    with started(warehouse, *uninterrupted.args, workers=1 + seed % 2) as run:
        wait_until(lambda: run.poll() is not None or (warehouse / COMMITS).exists())
        wait_for_commit(run, warehouse, rng.randint(0, uninterrupted.commits))
        time.sleep(rng.expovariate(1 / 0.2))
        workers = descendants(run)
        print(f"Killed at commit {latest_commit(warehouse).number}; exit status {run.poll()}")
    wait_until(lambda: not any(map(alive, workers)))
    assert_resumes(warehouse, uninterrupted)


@pytest.mark.skipif(os.name != "posix", reason="Windows sends Ctrl-C only to a whole console")
@pytest.mark.parametrize("seed", range(max(1, KILLS // 5)))
def test_ctrl_c_ends_the_run_and_its_workers_quietly(seed, uninterrupted, tmp_path):
    rng, warehouse = random.Random(seed), tmp_path / "w"
    with started(warehouse, *uninterrupted.args) as run:
        wait_for_commit(run, warehouse, rng.randint(1, uninterrupted.commits // 2))
        time.sleep(rng.expovariate(1 / 0.2))
        workers = descendants(run)
        os.killpg(run.pid, signal.SIGINT)
        messages = run.communicate()[1]
    assert run.returncode == 130, messages
    assert "Interrupted. Finished results are stored" in messages
    assert "Traceback" not in messages
    wait_until(lambda: not any(map(alive, workers)))
    assert_resumes(warehouse, uninterrupted)
