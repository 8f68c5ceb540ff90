"""A user's matcher or measure: a function that each worker calls in a host of its own."""

import inspect
import json
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from dbcli.arrays import Image
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.usercode.code import Role, UserCode
from dbcli.compute.usercode.hosts import CrashError, Host
from dbcli.compute.usercode.loading import import_function, loading
from dbcli.compute.usercode.seeding import seeded
from dbcli.compute.usercode.usage import FilesRead
from dbcli.errors import UserError
from dbcli.ingest.photographs import photograph

#: Calls the function. It takes a phrase for error messages, and then the function's arguments.
Call = Callable[..., Any]
#: Tries a function on a photograph, and gives a few numbers that new weights would change.
Trial = Callable[[UserCode, Call], list[float]]
ON_TRIAL = "on a test photograph"

#: This process's hosts by their run's secret and their code, each with the lock that guards it.
_HOSTS: dict[tuple[bytes, UserCode], tuple[Host, threading.Lock]] = {}


class FunctionError(UserError):
    """The function raised an error, or gave a value that is no result."""


@dataclass(frozen=True)
class UserFunction:
    code: UserCode
    trial: Trial
    #: What the trial gave when it was registered. Empty where it gave nothing that repeats.
    expected: tuple[float, ...]
    secret: bytes = field(repr=False)

    @classmethod
    def stored(cls, role: Role, row: dict[str, Any], trial: Trial, secret: bytes) -> "UserFunction":
        _, *expected = json.loads(row["details"])["behaviour"]
        return cls(UserCode.stored(role, row), trial, tuple(expected), secret)

    def __call__(self, where: str, *args: Any, **kwargs: Any) -> Any:
        """A crash may be by chance, so the call is then made once more."""
        fresh = Host(self.code, Served), threading.Lock()
        host, lock = _HOSTS.setdefault((self.secret, self.code), fresh)
        with lock:
            with suppress(CrashError):
                return self._call(host, where, args, kwargs)
            return self._call(host, where, args, kwargs)

    def obstacle(self) -> str | None:
        """Why the function would not reproduce its stored results, or None if it would."""
        with closing(Host(self.code, Served)) as host:
            try:
                self._confirm(host)
            except UserError as error:
                return f"the {self.code} cannot be run ({str(error).rstrip('.')})"
        return None

    def _call(self, host: Host, where: str, args: tuple, kwargs: dict) -> Any:
        if not host.running:
            self._confirm(host)
        start = time.monotonic()
        result = host.call(where, "call", where, args, kwargs)
        host.survived(time.monotonic() - start)
        return result

    def _confirm(self, host: Host) -> None:
        if self.expected and not alike(self.trial(self.code, calls_in(host)), self.expected):
            host.close()
            host.given_up = (
                f"The {self.code} has changed since it was registered; name it again with "
                f"--{self.code.role}."
            )
            raise UserError(host.given_up)


class Served:
    """The function in the process that runs it. `function` is one that the caller has in memory."""

    def __init__(self, code: UserCode, function: Callable | None = None):
        self._code, self._options = code, json.loads(code.options)
        self._usage, self._hosted = FilesRead(code), function is None
        self._watched = self._hosted
        with loading(code) if self._watched else nullcontext(), self._usage.watching(self._watched):
            self._function = function or import_function(code)
        if self._hosted:  # Each worker has one core.
            cv2.setNumThreads(1)
            threadpool_limits(1)

    def call(self, where: str, args: tuple, kwargs: dict) -> Any:
        """Records the files that it reads until a call succeeds, when its weights are loaded."""
        try:
            with (
                seeded("matching", opencv=self._hosted),
                _without_tf32(),
                self._usage.watching(self._watched),
            ):
                given = _plain(self._function(*args, **kwargs, **self._options))
        except (Exception, SystemExit) as error:
            reason = Failure.of(error).message
            raise FunctionError(f"The {self._code} failed {where}: {reason}") from None
        self._watched = False
        return given

    def parameters(self) -> dict[str, bool]:
        """Whether each parameter must be given, by its name."""
        variable = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
        return {
            name: parameter.default is parameter.empty
            for name, parameter in inspect.signature(self._function).parameters.items()
            if parameter.kind not in variable
        }

    def files(self) -> dict[str, str]:
        return self._usage.digests()

    def uses_gpu(self) -> bool:
        return (torch := sys.modules.get("torch")) is not None and torch.cuda.is_initialized()


def two_views() -> tuple[Image, Image]:
    """A photograph and a rotated, enlarged copy, on which a function is tried."""
    first = photograph("astronaut.png")[32:352, 64:448]
    turn = cv2.getRotationMatrix2D((150, 150), 8, 1.1)
    return first, cv2.warpAffine(first, turn, first.shape[1::-1])


def calls_in(host: Host) -> Call:
    return lambda where, *args, **kwargs: host.call(where, "call", where, args, kwargs)


def alike(one: Sequence[float], other: Sequence[float]) -> bool:
    """Whether two trials differ by no more than a device's rounding."""
    return len(one) == len(other) and np.allclose(one, other, rtol=0.005)


def end_functions(secret: bytes) -> None:
    """Ends the run's hosts. Call it at the end of a run, in every process that took part."""
    for key in [key for key in _HOSTS if key[0] == secret]:
        _HOSTS.pop(key)[0].close()


def _plain(value: Any) -> Any:
    """Replaces tensors and the user's classes, which the calling process could not unpickle."""
    if isinstance(value, dict):
        return {str(key): _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    array = np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value)
    return array if array.dtype.kind in "biuf" else None if value is None else type(value).__name__


def _without_tf32() -> AbstractContextManager:
    if "torch" not in sys.modules:
        return nullcontext()
    from dbcli.compute.engine.devices import full_precision

    return full_precision()
