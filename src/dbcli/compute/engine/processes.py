"""Local worker processes that are replaced when they die, and never outlive their parent."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from dbcli.errors import UserError

T = TypeVar("T")
_TRIES = 3


class WorkerDiedError(Exception):
    def __str__(self) -> str:
        return f"its worker died {_TRIES} times, as when memory runs out; try fewer --workers"


class Processes(Executor):
    """Each worker is a pool of one, so that a death costs no other worker's task."""

    def __init__(self, workers: int):
        self._threads = ThreadPoolExecutor(workers)
        self._own = threading.local()
        self._pools: list[ProcessPoolExecutor] = []
        self._spawn = multiprocessing.get_context("spawn")
        # Only the parent holds the writing end. When it closes, for any reason, workers exit.
        self._lifeline, self._held = self._spawn.Pipe(duplex=False)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._call, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends the workers at once, with whatever they are doing."""
        self._held.close()
        self._threads.shutdown(cancel_futures=True)
        for pool in self._pools:
            pool.shutdown()
        self._lifeline.close()

    def _call(self, fn: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        started = False
        for _ in range(_TRIES):
            if self._held.closed:
                break
            try:
                if getattr(self._own, "pool", None) is None:
                    self._own.pool = self._start()
                    self._own.pool.submit(int).result()
                started = True
                return self._own.pool.submit(fn, *args, **kwargs).result()
            except BrokenProcessPool:
                self._own.pool = None
        if not started:
            raise UserError(
                "Worker processes do not start; in a script, call dbcli.run under "
                '`if __name__ == "__main__":`.'
            )
        raise WorkerDiedError

    def _start(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(1, self._spawn, _watch, (self._lifeline,))
        self._pools.append(pool)
        if hasattr(signal, "pthread_sigmask"):
            # A worker inherits this thread's mask, and so ignores Ctrl-C while it starts up too.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        return pool


class InProcess(Executor):
    """Runs each task at once in the calling thread, for debuggers and profilers."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def _watch(lifeline: Connection) -> None:
    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=exit_with_parent, daemon=True).start()
