"""Clocks."""

import os
import subprocess
import sys
import threading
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


class Usage(NamedTuple):
    seconds: float
    #: Of the main process.
    peak_mb: float
    #: Processor time of the main process, and of all that it started.
    main_s: float
    workers_s: float


def command(*arguments: object, module: str = "dbcli", source: Path | None = None) -> Usage:
    """Runs a command that must succeed. `source` is a folder with another version of dbcli."""
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    start, peak, spent = time.perf_counter(), 0, psutil.Process().cpu_times()
    line = [sys.executable, "-m", module, *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL, env=environment) as process:
        # A thread tells the end at once, so the samples can be too rare to slow the command.
        (ending := threading.Thread(target=process.communicate)).start()
        while ending.is_alive():
            with suppress(psutil.Error):
                peak, spent = max(peak, process.memory_info().rss), process.cpu_times()
            ending.join(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, line)
    main_s, workers_s = spent.user + spent.system, spent.children_user + spent.children_system
    return Usage(time.perf_counter() - start, peak / 1e6, main_s, workers_s)


def further_frames(work: str, few: Usage, many: Usage) -> Comparison:
    """The main process may take 2% of the workers' time for each further frame."""
    workers_s, main_s = many.workers_s - few.workers_s, many.main_s - few.main_s
    return Comparison(f"{work}: the workers against the main process", workers_s, main_s, "50×")


def at_most(
    work: str, baseline_s: float, dbcli_s: float, times: float, plus_s: float
) -> Comparison:
    """For a target of so many times the baseline, plus a fixed time."""
    return Comparison(
        work, baseline_s, dbcli_s, f"{baseline_s / (times * baseline_s + plus_s):.2f}×"
    )
