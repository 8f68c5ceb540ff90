"""Memory limits, and installs that cannot be written to."""

import os
import subprocess
import sys

import pytest

from dbcli import memory
from dbcli.compute.engine.workers import LocalWorkers
from dbcli.warehouse.reader import new_connection
from dbcli.warehouse.store import open_store

GIB = 2**30


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": GIB}),
        ("0::/", {"memory.max": GIB}),
        ("5:cpu:/x\n4:memory:/docker/a:b", {"memory/memory.limit_in_bytes": GIB}),
    ],
)
def test_a_control_groups_limit_is_found(tmp_path, monkeypatch, membership, files):
    for name, content in (files | {"self": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.memory_limit() == GIB


@pytest.mark.parametrize(
    "job",
    [{"MEM_PER_NODE": "1024"}, {"MEM_PER_NODE": "0", "MEM_PER_CPU": "256", "CPUS_ON_NODE": "4"}],
)
def test_workers_and_duckdb_keep_to_a_slurm_jobs_memory(tmp_path, monkeypatch, job):
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64, raising=False)
    workers = LocalWorkers(None)
    workers.expect(1280 * 720)
    assert workers.size == 1
    sql = "select current_setting('memory_limit')"
    assert new_connection().sql(sql).fetchall() == [("716.7 MiB",)]
    with open_store(tmp_path) as store:
        assert store.column(sql) == ["256.0 MiB"]


def test_compiled_code_runs_where_it_cannot_be_kept():
    script = """
import numba.core.caching as caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import dbcli.compute.pipeline, numpy
from dbcli.vision.pixels import ssim
print(round(ssim(*[numpy.eye(32, dtype="f4")] * 2), 3))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1.0\n", done.stderr


@pytest.mark.parametrize(("networks", "size"), [((), 37), ([True], 27), ([True, True], 10)])
def test_networks_in_the_workers_leave_room_for_fewer(monkeypatch, networks, size):
    monkeypatch.setattr("dbcli.compute.engine.workers.free_memory", lambda: 31 * GIB)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64, raising=False)
    workers = LocalWorkers(None)
    workers.expect(1280 * 720, *networks)
    assert workers.size == size
