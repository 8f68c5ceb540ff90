"""Clocks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Comparison(NamedTuple):
    work: str
    baseline_s: float
    dbcli_s: float
    target: str = ""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(baseline: Callable[[], object], ours: Callable[[], object]) -> tuple[float, float]:
    """Each one's best of five alternating runs, after one to warm up."""
    times = [(seconds(baseline), seconds(ours)) for _ in range(6)][1:]
    return min(first for first, _ in times), min(second for _, second in times)


@contextmanager
def one_core() -> Iterator[None]:
    """Holds DuckDB's threads, too, to one core. macOS has no such call."""
    if not hasattr(process := psutil.Process(), "cpu_affinity"):
        yield
        return
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def command(
    *arguments: object, module: str = "dbcli", source: Path | None = None
) -> tuple[float, float]:
    """Seconds, and the main process's peak memory in MB, of a command that must succeed.

    `source` is a folder with another version of dbcli.
    """
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", module, *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL, env=environment) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, line)
    return time.perf_counter() - start, peak / 1e6
