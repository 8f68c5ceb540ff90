"""The same tasks on a Dask cluster. Workers read from a shared path and store no result."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from dbcli.compute.engine.scopes import Versions
from dbcli.errors import UserError
from dbcli.messages import say

#: Workers that were started with `--resources GPU=1` hold the users' models.
MODEL_RESOURCE = "GPU"
#: Such a worker takes this many frames at once, so that its model is fed ahead and in batches.
_FRAMES_AT_ONCE = 8
_CONNECT_TIMEOUT_S = 15


def software() -> str:
    """What must be the same on every machine for their results to be comparable."""
    algorithms, opencv = Versions.installed()
    return f"dbcli {version('dbcli')} (algorithms {algorithms}), OpenCV {opencv}"


def _checked(expected: str, function: Any, *args: Any) -> Any:
    """Every task checks, since workers may join at any time."""
    if software() != expected:
        raise UserError(_mismatch("A Dask worker", software(), expected))
    return function(*args)


def _mismatch(worker: str, installed: object, expected: str) -> str:
    return f"{worker} has {installed}, but this machine has {expected}; install the same versions."


def _waiting(function: Any, *args: Any) -> Any:
    """A task that only waits for a model's process gives its thread to the next one."""
    from distributed import secede

    secede()
    return function(*args).result()


class _CheckedExecutor(Executor):
    def __init__(self, executor: Executor, waiting: bool = False):
        self._executor, self._expected, self._waiting = executor, software(), waiting

    def submit(self, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        call = _Opaque(_waiting, (fn, *args)) if self._waiting else _Opaque(fn, args)
        return self._executor.submit(_checked, self._expected, call)


class _Opaque:
    """Keeps Dask from searching a task's thousands of cells for futures and graphs."""

    def __init__(self, function: Any, args: tuple[Any, ...]):
        self.function, self.args = function, args

    def __call__(self) -> Any:
        return self.function(*self.args)


class ClusterWorkers:
    def __init__(self, address: str):
        try:
            from distributed import Client
        except ImportError:
            raise UserError(
                '--scheduler needs Dask; in the checkout, run pip install ".[cluster]".'
            ) from None
        try:
            self._client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {address}; start one with `dask scheduler`."
            ) from None
        try:
            self._admit_workers()
        except BaseException:
            self.close()
            raise
        self.measuring: Executor = _CheckedExecutor(self._client.get_executor(pure=False))
        self._model_executors: dict[str | None, Executor] = {}

    @property
    def size(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def at_models(self, tied_to: str | None, function: Callable[..., Future], *args: Any) -> Future:
        if tied_to not in self._model_executors:
            executor = self._model_executor(tied=tied_to is not None)
            self._model_executors[tied_to] = _CheckedExecutor(executor, waiting=True)
        return self._model_executors[tied_to].submit(function, *args)

    def everywhere(self, function: Callable[..., None], *args: Any) -> None:
        with suppress(Exception):  # A cluster that has gone holds no model.
            self._client.run(function, *args, on_error="ignore")

    def close(self) -> None:
        self._client.close()

    def _admit_workers(self) -> None:
        if not self._client.nthreads():
            say("Waiting for a Dask worker to join.")
            self._client.wait_for_workers(1)
        for worker, installed in self._client.run(_software_or_absence()).items():
            if installed != software():
                raise UserError(_mismatch(f"The Dask worker {worker}", installed, software()))

    def _model_executor(self, tied: bool) -> Executor:
        """Without GPU workers, models stay on one worker while it lives, and load once."""
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        with_gpu = sorted(name for name in workers if MODEL_RESOURCE in workers[name]["resources"])
        if with_gpu and not tied:
            share = {MODEL_RESOURCE: 1 / _FRAMES_AT_ONCE}
            return self._client.get_executor(pure=False, resources=share)
        one = with_gpu[len(self._model_executors) % len(with_gpu)] if with_gpu else min(workers)
        return self._client.get_executor(pure=False, workers=[one], allow_other_workers=True)


def _software_or_absence() -> Any:
    def ask() -> str:  # A local function travels by value, so it runs where dbcli is missing.
        try:
            from dbcli.compute.engine import cluster
        except ImportError:
            return "no working dbcli"
        return cluster.software()

    return ask
