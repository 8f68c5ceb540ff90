"""Temporary folders that end with their task, also where its worker is killed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir

from dbcli.errors import UserError

#: A local worker finds its name in this variable of its environment.
WORKER_NAME = "DBCLI_WORKER"
_TASK: ContextVar[ExitStack] = ContextVar("task")
#: A disk that cannot take so much more counts as full.
_SPARE_BYTES = 2**20


class ScratchError(UserError):
    """It says nothing of any method, tracker or frame, so it ends the run."""


@contextmanager
def writing_scratch() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or error  # A failed copy of a folder has none.
        raise ScratchError(
            f"The temporary folder {gettempdir()} cannot be written to ({reason}); free some "
            "space, or name another folder in TMPDIR, and run the same command again."
        ) from None


def require_room() -> None:
    """Writing also meets a quota, which the disk's free space does not show."""
    with writing_scratch(), TemporaryFile() as file:
        file.write(bytes(_SPARE_BYTES))


@contextmanager
def task_scratch() -> Iterator[None]:
    with ExitStack() as folders:
        folders.callback(_TASK.reset, _TASK.set(folders))
        yield


def scratch_folder() -> Path:
    """A new and empty one, for the task that is being computed."""
    prefix = f"dbcli-{os.environ.get(WORKER_NAME, 'task')}-"
    folder = TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
    return Path(_TASK.get().enter_context(folder))


def remove_scratch(worker: str) -> None:
    for folder in Path(gettempdir()).glob(f"dbcli-{worker}-*"):
        shutil.rmtree(folder, ignore_errors=True)
