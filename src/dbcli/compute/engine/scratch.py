"""Temporary folders that end with their task, also where its worker is killed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

#: A local worker finds its name in this variable of its environment.
WORKER_NAME = "DBCLI_WORKER"
_TASK: ContextVar[ExitStack] = ContextVar("task")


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
