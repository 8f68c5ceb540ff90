"""Where tasks run: many workers that measure, and the place where users' models are hosted."""

import os
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Protocol

import psutil

from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.processes import Processes
from dbcli.memory import free_memory
from dbcli.messages import count, say
from dbcli.vision.warm_up import threads_kept

#: A worker's memory: its libraries, and for each pixel mostly SIFT's pyramid.
_BASE_BYTES, _BYTES_PER_PIXEL = 500 * 2**20, 400
#: The libraries with PyTorch, and the memory for a pixel in a matcher's network (ALIKED's).
_TORCH_BYTES, _MATCHER_BYTES_PER_PIXEL = 800 * 2**20, 2500
#: How many models are loaded at once, each in its process.
MOST_MODELS = 4


class Workers(Protocol):
    #: How many tasks are measured at once.
    @property
    def size(self) -> int: ...

    @property
    def measuring(self) -> Executor: ...

    def at_models(self, tied_to: str | None, function: Callable[..., Future], *args: Any) -> Future:
        """Call it where models are hosted. Calls that are tied to one name go to one machine."""

    def everywhere(self, function: Callable[..., None], *args: Any) -> None:
        """Call it in each process that outlives `close`."""

    def close(self) -> None: ...


class LocalWorkers:
    """Processes start on first use. With a size of 0, this process measures."""

    def __init__(self, size: int | None):
        self._chosen = size is not None
        cores = getattr(os, "process_cpu_count", _usable_cores)() or 1
        self.size = cores if size is None else size
        self._started = ExitStack()

    def expect(self, pixels: int, loads_torch: bool = False, runs_matcher: bool = False) -> None:
        """Learn the largest frame's size, and what a worker does about networks."""
        libraries = _TORCH_BYTES if loads_torch else _BASE_BYTES
        per_pixel = _MATCHER_BYTES_PER_PIXEL if runs_matcher else _BYTES_PER_PIXEL
        fitting = free_memory() // (libraries + per_pixel * pixels)
        if not self._chosen and max(fitting, 1) < self.size:
            self.size = max(fitting, 1)
            say(f"Memory allows {count(self.size, 'worker')} for frames of this size.")

    @cached_property
    def measuring(self) -> Executor:
        if self.size:
            return self._started.enter_context(Processes(self.size))
        self._started.enter_context(threads_kept())
        return InProcess()

    def at_models(self, tied_to: str | None, function: Callable[..., Future], *args: Any) -> Future:
        return function(*args)

    def everywhere(self, function: Callable[..., None], *args: Any) -> None:
        function(*args)

    def close(self) -> None:
        self._started.close()
        vars(self).pop("measuring", None)


def _usable_cores() -> int | None:
    """The cores that a scheduler has granted, on systems that tell."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
