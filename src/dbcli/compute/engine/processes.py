"""Local worker processes that are replaced when they die, and never outlive their parent.

They are plain interpreters. `multiprocessing` would run the user's script again in each of them,
and so build a training script's model once for every core.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Collection
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psutil

from dbcli.compute.engine.calls import Caller, Message, attend, work_for_ever
from dbcli.compute.engine.scratch import WORKER_NAME, remove_scratch

T = TypeVar("T")
_TRIES = 3
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
#: By default glibc hands SIFT's pyramid back to the system after every image, and taking it again
#: costs a tenth of the time. It reads these at the start, and other systems ignore them.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**30)}


class WorkerDiedError(Exception):
    def __str__(self) -> str:
        return f"its worker died {_TRIES} times, as when memory runs out; try fewer --workers"


class ProcessEndedError(Exception):
    """Its text names the signal or the exit status."""


class Process(Caller):
    """Calls functions in a new process."""

    def __init__(self, folder: Path | None = None, keep_memory: bool = False):
        command = [sys.executable, "-c", _START, *(str(Path(p).absolute()) for p in sys.path)]
        pipe, self._name = subprocess.PIPE, uuid.uuid4().hex[:12]
        named = (_KEEP_MEMORY if keep_memory else {}) | os.environ | {WORKER_NAME: self._name}
        with ExitStack() as stack:
            if hasattr(signal, "pthread_sigmask"):
                # A worker inherits this thread's mask, and so ignores Ctrl-C while it starts too.
                before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            self._process: Any = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, cwd=folder, env=named
            )
        super().__init__(self._write, self._read)

    def _write(self, message: Message) -> None:
        with suppress(OSError, ValueError):  # Reading the answer tells that it has ended.
            _send(self._process.stdin, message)

    def _read(self) -> Message:
        try:
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)  # For its own exit status.
            self.end()
            status = self._process.returncode
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise ProcessEndedError(cause) from None

    def end(self) -> None:
        """At once, with whatever it is doing and has started. Any thread may call this."""
        started = descendants(self._process.pid) if self._process.poll() is None else []
        self._process.kill()
        self._process.wait()
        kill_all(started)
        remove_scratch(self._name)
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()


class Processes(Executor):
    """Each worker has a thread here, so that a death costs no other worker's task."""

    def __init__(self, workers: int):
        self._threads = ThreadPoolExecutor(workers)
        self._processes: dict[int, Process] = {}
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._call, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Ends the workers at once, with whatever they are doing."""
        with self._starting:
            self._closed = True
            processes = list(self._processes.values())
        for process in processes:
            process.end()
        self._threads.shutdown(cancel_futures=True)

    def _call(self, fn: Callable[..., T], *args: Any, **kwargs: Any) -> T:
        thread = threading.get_ident()
        for _ in range(_TRIES):
            with self._starting:
                if self._closed:
                    break
                if thread not in self._processes:
                    self._processes[thread] = Process(keep_memory=True)
            try:
                return self._processes[thread].call(fn, *args, **kwargs)
            except ProcessEndedError:
                del self._processes[thread]
        raise WorkerDiedError


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return list(psutil.Process(pid).children(recursive=True))
    return []


def kill_all(processes: Collection[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def serve() -> None:
    """A worker's whole life. What users' code prints goes to standard error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    del sys.argv[1:]
    for name, _ in _KEEP_MEMORY.items() & os.environ.items():  # Users' trackers would inherit them.
        del os.environ[name]
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    if hasattr(os, "register_at_fork"):  # A fork that held the pipe would hide this one's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, outgoing.fileno()))
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def listen() -> None:
        attend(partial(_send, outgoing), partial(pickle.load, incoming))
        with suppress(Exception):  # The pipe has closed, so the parent has ended.
            kill_all(descendants(os.getpid()))
            remove_scratch(os.environ[WORKER_NAME])
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    work_for_ever()


def _send(pipe: Any, message: Message) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
