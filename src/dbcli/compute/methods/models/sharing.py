"""Where the networks that measure run: in each worker on a CPU, or once a machine on a GPU.

The first worker that needs the GPU starts a process for it, which ends with that worker or with
the run. The machine's workers find it at a Unix socket or a named pipe, never at a port, and both
sides prove that they know the run's secret. So local and Dask workers take the same route.
"""

import hashlib
import platform
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Client, Connection
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from filelock import FileLock

from dbcli.compute.engine.calls import Caller
from dbcli.compute.engine.outcomes import FailedError, Failure
from dbcli.compute.engine.processes import Process, ProcessEndedError
from dbcli.compute.methods.models import shared_process
from dbcli.compute.methods.models.extras import lacks
from dbcli.compute.methods.models.shared_process import Job
from dbcli.errors import UserError

#: The processes that this one has started, by their run's secret.
_STARTED: dict[bytes, Process] = {}
#: A cluster's task may outlive its run, and must not start a process that nothing would end.
_ENDED: set[bytes] = set()


@dataclass(frozen=True)
class Place:
    #: The user's choice, or `auto`.
    asked: str = "cpu"
    secret: bytes = field(default=b"", repr=False)

    @classmethod
    def of_function(cls, details: Mapping[str, Any], secret: bytes) -> "Place":
        """For a user's matcher or measure, from what was stored when it was tried."""
        return cls("chosen by the function" if details.get("uses_gpu") else "cpu", secret)

    @property
    def device(self) -> str:
        """The device, with `auto` resolved on the machine that reads this property."""
        return _found_device() if self.asked == "auto" else self.asked

    @property
    def shared(self) -> bool:
        return self.device != "cpu"

    def run(self, job: Job, items: Sequence[Any], shape: tuple[int, ...] = ()) -> list[Any]:
        """A result for each item. `shape` is that of their images, if they can go in batches."""
        if not self.shared:
            return job.run(items)
        results = _ask(self.secret, job, items, shape)
        for failure in (result for result in results if isinstance(result, Failure)):
            raise FailedError(failure)
        return results


def end_sharing(secret: bytes) -> None:
    """Ends the shared process. Call it at the end of a run, in every process that took part."""
    _ENDED.add(secret)
    if process := _STARTED.pop(secret, None):
        process.end()
    shutil.rmtree(_folder(secret), ignore_errors=True)


@cache
def _found_device() -> str:
    if lacks("torch"):
        return "cpu"  # Loading a network says what is missing.
    from dbcli.compute.engine.devices import device_name

    return device_name("auto")


def _ask(secret: bytes, job: Job, *request: Any) -> list[Any]:
    """After a crash, workers ask again one by one, so that only the guilty request fails."""
    folder = _folder(secret)
    lock = FileLock(folder / "lock")
    for turn in (nullcontext(), lock, lock):
        if secret in _ENDED:
            raise UserError("The run has ended.")
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            with turn, _connected(secret, lock) as connection:
                caller = Caller(connection.send, connection.recv)
                return caller.call(shared_process.enqueue, job, *request)
        except (OSError, EOFError, ProcessEndedError) as error:
            cause = str(error) or "it crashed"
    raise UserError(
        f"The process that runs {job.name} for this machine's workers failed three times "
        f"({cause}); try another --device."
    )


def _connected(secret: bytes, lock: Any) -> Connection:
    folder = _folder(secret)
    address = rf"\\.\pipe\{folder.name}" if sys.platform == "win32" else str(folder / "socket")
    with suppress(OSError, EOFError):
        return Client(address, authkey=secret)
    with lock:
        with suppress(OSError, EOFError):  # Another worker has started it meanwhile.
            return Client(address, authkey=secret)
        if ended := _STARTED.pop(secret, None):
            ended.end()
        (folder / "socket").unlink(missing_ok=True)
        _STARTED[secret] = Process()
        _STARTED[secret].call(shared_process.listen, address, secret)
        return Client(address, authkey=secret)


def _folder(secret: bytes) -> Path:
    """The machines of a cluster may share their folder of temporary files."""
    name = hashlib.sha256(secret + platform.node().encode()).hexdigest()[:16]
    return Path(gettempdir(), f"dbcli-{name}")
