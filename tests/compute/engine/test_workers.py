"""Workers that die, and workers whose parent dies."""

import os
import subprocess
import sys
from concurrent.futures import Future

import psutil
import pytest

from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.processes import Processes, WorkerDiedError
from tests.helpers.faults import alive, descendants, wait_until
from tests.helpers.support import compute, query, values


def test_a_dead_worker_is_replaced_and_a_task_that_always_kills_is_given_up():
    with Processes(1) as pool:
        first = psutil.Process(pool.submit(os.getpid).result())
        first.kill()
        assert pool.submit(os.getpid).result() != first.pid
        with pytest.raises(WorkerDiedError):
            pool.submit(os._exit, 1).result()
        last = psutil.Process(pool.submit(os.getpid).result())
    assert not alive(last)


def test_a_busy_worker_ends_with_its_killed_parent():
    script = """
from dbcli.compute.engine.processes import Processes
Processes(1).submit(exec, "import time; print('busy', flush=True); time.sleep(3600)").result()
"""
    quiet = {"stderr": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", script], **quiet) as parent:
        assert parent.stderr.readline().strip() == b"busy"
        workers = descendants(parent)
        parent.kill()
    assert workers
    wait_until(lambda: not any(map(alive, workers)))


def test_a_task_whose_workers_die_costs_only_its_own_results(
    uninterrupted, tmp_path, monkeypatch, lean
):
    submit = InProcess.submit

    def dying(self, function, cells, *args):
        if cells[0].outputs[0][0].item_id != "g1/0":
            return submit(self, function, cells, *args)
        future = Future()
        future.set_exception(WorkerDiedError())
        return future

    with monkeypatch.context() as patch:
        patch.setattr(InProcess, "submit", dying)
        done = compute(tmp_path, *uninterrupted.args)
    assert (done.exit_code, "mine/g1/0: its worker died 3 times" in done.stderr) == (1, True)
    assert query(tmp_path, "select distinct item_id from pending") == [{"item_id": "g1/0"}]
    assert compute(tmp_path, *uninterrupted.args).exit_code == 0
    assert values(tmp_path) == uninterrupted.state["values"]
