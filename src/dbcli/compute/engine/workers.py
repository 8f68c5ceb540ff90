"""Where tasks run: many workers that measure, and a thread that serves each user's model."""

import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Protocol

import psutil

from dbcli.compute.engine.processes import InProcess, Processes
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
    #: Whether `restoring` runs its tasks in this process.
    restores_here: bool

    #: How many tasks are measured at once.
    @property
    def size(self) -> int: ...

    @property
    def measuring(self) -> Executor: ...

    def restoring(self, label: str) -> Executor: ...

    def end_restoring(self, function: Callable[..., None], *args: Any) -> None:
        """Take no more, and call this in each process that `restoring` may have used."""

    def close(self) -> None: ...


class LocalWorkers:
    """Processes start on first use. With a size of 0, this process measures."""

    restores_here = True

    def __init__(self, size: int | None):
        self._chosen = size is not None
        cores = getattr(os, "process_cpu_count", _usable_cores)() or 1
        self.size = cores if size is None else size
        self._restoring: dict[str, Executor] = defaultdict(lambda: ThreadPoolExecutor(1))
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

    def restoring(self, label: str) -> Executor:
        return self._restoring[label]

    def end_restoring(self, function: Callable[..., None], *args: Any) -> None:
        for threads in self._restoring.values():
            threads.shutdown(wait=False, cancel_futures=True)
        function(*args)

    def close(self) -> None:
        self._started.close()
        vars(self).pop("measuring", None)


def _usable_cores() -> int | None:
    """The cores that a scheduler has granted, on systems that tell."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
