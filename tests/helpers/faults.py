"""A small study with rounds that depend on results, and ways to run it in a process of its own."""

import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress

import psutil

from dbcli.warehouse.commits import latest_commit
from dbcli.warehouse.reader import Snapshot
from dbcli.warehouse.relations import table_columns
from tests.helpers.support import values, write_pairs, write_study

#: Every image fills these caps, so the sweep takes further rounds.
ROUNDS = """
only_stages = ["restoration", "orb_cap", "stopping"]
seeds = { random = [1, 2] }
orb_cap = { caps = [50], step = 25, limit = 100, max_change = 0 }
stopping = { tv_weights = [0.001], multipliers = [1, 2], max_iterations = 4 }
[stages.restoration]
methods = ["blur", "fixed_l5", "random_l5"]
measures = ["psnr", "ssim"]
contrasts = []
[stages.orb_cap]
methods = ["blur", "fixed_l5"]
bootstrap = { seed = 20260711 }
[stages.stopping]
methods = ["blur", "discrepancy_l5", "tv_l5"]
bootstrap = { seed = 20260711 }
"""

#: The command as users run it, but committing after every task, so that faults often meet a commit.
_COMMAND = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
from dbcli.compute.engine import writer
writer.COMMIT_EVERY_S = 0
from dbcli.cli import main
main()
"""

#: Tables that tell how the work went, or that also keep work which no plan asks for any more.
_HISTORY = {
    "timings",
    "runs",
    "file_digests",
    "results",
    "facts",
    "match_facts",
    "pictures",
    "draws",
}


def write_rounds(folder):
    """The arguments that run the study on new data."""
    data = write_pairs(folder / "data", size=(320, 360))
    return ["--study", write_study(folder, ROUNDS, "rounds"), "--data", f"mine={data}"]


def state(warehouse):
    """Every value but timings."""
    tables = sorted(table_columns().keys() - _HISTORY)
    queries = {table: f"from {table} order by all" for table in tables} | {
        "draws": "select count(*), bit_xor(hash(seed, replicate, slot, u)) from draws",
        "pictures": "from pictures semi join plan using (key) order by key",
    }
    with closing(Snapshot.of(warehouse)) as snapshot:
        rows = {table: snapshot.rows(sql) for table, sql in queries.items()}
    untimed = {
        table: [row for row in own if not row.get("metric", "").endswith("_ms")]
        for table, own in rows.items()
    }
    return untimed | {"values": values(warehouse)}


@contextmanager
def started(warehouse, *args, workers=1):
    """A `compute` in its own process group, as a terminal starts it."""
    arguments = ["compute", "--warehouse", warehouse, "--workers", workers, *args]
    with psutil.Popen(
        [sys.executable, "-c", _COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=os.name == "posix",
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def wait_until(condition, patience_s=600):
    """The patience only keeps a broken test from hanging."""
    deadline = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def wait_for_commit(process, warehouse, number):
    wait_until(lambda: process.poll() is not None or latest_commit(warehouse).number >= number)


def descendants(process):
    with suppress(psutil.NoSuchProcess):
        return process.children(recursive=True)
    return []


def alive(process):
    """A process that has ended stays a zombie in a container that has no init to collect it."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
