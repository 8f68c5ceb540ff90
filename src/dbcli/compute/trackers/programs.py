"""Running a user's program under a time limit, and ending all that it started."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from dbcli.compute.engine.processes import descendants, kill_all
from dbcli.compute.engine.scratch import require_room, writing_scratch

_LOOK_EVERY_S = 0.25
#: Where two looks lie further apart, the job was suspended. The rest of that time does not count.
_LONGEST_LOOK_S = 5
#: So much of a log's start is kept, and three times as much of its end.
_LOG_BYTES = 16 * 2**10


class Ending(NamedTuple):
    #: None where the time limit ended it.
    status: int | None
    elapsed_s: float
    log: str

    @property
    def last_line(self) -> str:
        return self.log.strip().rpartition("\n")[2]


def run_program(arguments: Sequence[str], folder: Path, log: Path, limit_s: float) -> Ending:
    """Runs it in `folder`, without a shell. Raises `OSError` where it cannot be started.

    It is ended with a `ScratchError` once the temporary disk is full, since many programs then go
    on, and leave a file that is cut off.
    """
    with writing_scratch():
        printed = log.open("wb")
    looked, elapsed_s, started = time.monotonic(), 0.0, set[psutil.Process]()
    with printed, _interruptible():
        # In a group of its own, so that the user's Ctrl-C is never taken for its crash.
        program = subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=printed,
            cwd=folder,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    try:
        while program.poll() is None and elapsed_s < limit_s:
            # Once a process has ended, its children can no longer be found through it.
            started |= set(descendants(program.pid))
            with suppress(subprocess.TimeoutExpired):
                program.wait(min(limit_s - elapsed_s, _LOOK_EVERY_S))
            require_room()
            before, looked = looked, time.monotonic()
            elapsed_s += min(looked - before, _LONGEST_LOOK_S)
        status = program.poll()
        require_room()
    finally:
        if program.poll() is None:
            started |= set(descendants(program.pid))
        program.kill()
        kill_all(started)
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(program.pid, signal.SIGKILL)
        program.wait()
    return Ending(status, elapsed_s, _ends_of(log))


@contextmanager
def _interruptible() -> Iterator[None]:
    """A program would inherit a worker's deafness to SIGINT, by which scripts stop ROS nodes."""
    deaf = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    if not (deaf and hasattr(signal, "pthread_sigmask")) or (
        threading.current_thread() is not threading.main_thread()
    ):
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _ends_of(log: Path) -> str:
    with log.open("rb") as file:
        kept = file.read(_LOG_BYTES)
        if log.stat().st_size > 4 * _LOG_BYTES:
            file.seek(-3 * _LOG_BYTES, os.SEEK_END)
            kept += b"\n[...]\n"
        return (kept + file.read(3 * _LOG_BYTES)).decode(errors="replace")
