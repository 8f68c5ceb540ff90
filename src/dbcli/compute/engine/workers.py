"""Where tasks run: many workers that measure, and one process that holds the users' models."""

import os
from concurrent.futures import Executor
from functools import cached_property
from typing import Protocol

import psutil

from dbcli.compute.engine.processes import InProcess, Processes
from dbcli.messages import count, say

#: A worker's memory: its libraries, and for each pixel mostly SIFT's pyramid.
_BASE_BYTES, _BYTES_PER_PIXEL = 500 * 2**20, 400


class Workers(Protocol):
    #: How many tasks are measured at once.
    @property
    def size(self) -> int: ...

    @property
    def measuring(self) -> Executor: ...

    @property
    def restoring(self) -> Executor: ...

    def expect(self, pixels: int) -> None:
        """Learn the largest frame's size, before anything is measured."""

    def close(self) -> None: ...


class LocalWorkers:
    """Processes start on first use. With a size of 0, everything runs in this process."""

    def __init__(self, size: int | None):
        self._chosen = size is not None
        cores = getattr(os, "process_cpu_count", _usable_cores)() or 1
        self.size = cores if size is None else size

    def expect(self, pixels: int) -> None:
        fitting = psutil.virtual_memory().available // (_BASE_BYTES + _BYTES_PER_PIXEL * pixels)
        if not self._chosen and max(fitting, 1) < self.size:
            self.size = max(fitting, 1)
            say(f"Memory allows {count(self.size, 'worker')} for frames of this size.")

    @cached_property
    def measuring(self) -> Executor:
        return Processes(self.size) if self.size else InProcess()

    @cached_property
    def restoring(self) -> Executor:
        return Processes(1) if self.size else InProcess()

    def close(self) -> None:
        for name in ("measuring", "restoring"):
            if name in vars(self):
                getattr(self, name).shutdown()


def _usable_cores() -> int | None:
    """The cores that a scheduler has granted, on systems that tell."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
