"""Kills during `compute`, replacements, `forget` and `undo`. DBCLI_TEST_KILLS sets their number."""

import multiprocessing
import os
import random
import shutil
import signal
import time
from itertools import count
from pathlib import Path

import pytest

from dbcli.compute.engine import writer
from dbcli.warehouse import commits
from tests.helpers.faults import state
from tests.helpers.small import STUDY, save_outputs, write
from tests.helpers.support import cli, query, write_pairs, write_study

KILLS = int(os.environ.get("DBCLI_TEST_KILLS", "4"))
COMPUTE = "compute --workers 0 --study quick.toml"
STORY = [
    f"{COMPUTE} --data a=a --data b=b --method ours@a=first --method theirs@b=other",
    f"{COMPUTE} --method ours@a=second",
    "undo",
    "forget --method theirs",
    "undo",
    "forget --data b",
    "undo",
    f"{COMPUTE} --method ours@a=m.py:f",
    "undo",
]


def run(line):
    return cli(*line.split(), "--warehouse", "w")


def whole_state():
    """With the number of stored rows, which shows a doubled or a lost result that no plan has."""
    if not commits.latest_commit(Path("w")).number:
        return None
    counts = [query("w", f"select count(*) from {table}") for table in ("results", "facts")]
    return state("w"), counts


def run_until_killed(line, rng, seconds, writes):
    """Half of the kills come at any moment of its work, and half as a file is being written."""
    if rng.random() < 0.5:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)  # It ends the process as SIGKILL does.
        signal.setitimer(signal.ITIMER_PROF, rng.uniform(0.001, seconds))
    else:
        fatal, numbers = rng.randrange(writes), count()
        commits.flush_to_disk = lambda _: next(numbers) == fatal and os.kill(os.getpid(), 9)
    run(line)


@pytest.mark.skipif(os.name != "posix", reason="It forks, to spare each kill the imports")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_no_kill_loses_or_doubles_a_result(tmp_path, monkeypatch, lean):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dbcli.compute.changes.forgetting.publish", lambda root: None)
    monkeypatch.setattr(writer, "COMMIT_EVERY_S", 0)
    written = []
    monkeypatch.setattr(commits, "flush_to_disk", written.append)
    write_study(tmp_path, STUDY)
    write("m.py", "def f(x): return x * 0.6")
    for seed, name in enumerate("ab"):
        write_pairs(tmp_path / name, 2, 1, (48, 64), seed)
    for data, folder, gain in [("a", "first", 0.9), ("a", "second", 0.8), ("b", "other", 0.7)]:
        save_outputs(data, folder, gain)
    Path("w").mkdir()
    states, costs = [None], []
    for step, line in enumerate(STORY):
        shutil.copytree("w", f"before{step}")
        start, written[:] = time.process_time(), []
        assert run(line).exit_code == 0
        costs.append((time.process_time() - start, len(written)))
        states.append(whole_state())

    seeds, kills = count(), 0
    while kills < KILLS:
        seed = next(seeds)
        step = (seed + 1) % len(STORY)
        line, (before, after) = STORY[step], states[step : step + 2]
        shutil.rmtree("w")
        shutil.copytree(f"before{step}", "w")
        arguments = (line, random.Random(seed), *costs[step])
        child = multiprocessing.get_context("fork").Process(target=run_until_killed, args=arguments)
        child.start()
        child.join()
        kills += child.exitcode < 0
        print(f"Seed {seed}, {line}: exit status {child.exitcode}")
        found = None if line.startswith("compute") else whole_state()
        assert found in (None, before, after)
        if found != after:
            assert run(line).exit_code == 0
            assert whole_state() == after
        if step and line != "undo":
            assert run("undo").exit_code == 0
            assert whole_state() == states[step + 2]
