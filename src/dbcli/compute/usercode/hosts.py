"""The process that holds one piece of a user's code: started on demand, and ended if it hangs."""

import os
import threading
import time
from collections.abc import Callable
from typing import Any

from dbcli.compute.engine.processes import Process, ProcessEndedError
from dbcli.compute.usercode.code import UserCode
from dbcli.errors import UserError
from dbcli.messages import duration

#: The time limit for loading and the first call. A later call gets the second limit or, if that is
#: longer, `_SLOWER` times the slowest call so far.
_FIRST_LIMIT_S, _LATER_LIMIT_S, _SLOWER = 1800, 300, 50
_MOST_CRASHES_IN_A_ROW = 5
LOADING = "while loading"

#: In a host's process, the object that serves its calls.
_SERVED: list[Any] = []


class CrashError(UserError):
    pass


class Host:
    """Calls the methods of `served(code, *args)`, which is made in the process at each start.

    It is for one thread at a time, but any thread may call `close`.
    """

    def __init__(self, code: UserCode, served: Callable[..., Any], *args: Any):
        self._code, self._making = code, (served, code, *args)
        self._process: Process | None = None
        self._starting = threading.Lock()
        self._crashes = 0
        #: Why it is not started again.
        self.given_up: str | None = None
        #: The longest time that a frame has taken.
        self.slowest_s: float | None = None

    @property
    def running(self) -> bool:
        return self._process is not None

    def call(self, where: str, method: str, *args: Any) -> Any:
        """`where` is a phrase for the message about a crash or a hang, such as `on set/frame`."""
        return self.answer(self.send(method, *args), where)

    def send(self, method: str, *args: Any) -> int:
        """Does not wait for the call. Gives the number by which `answer` knows it."""
        return self._started().send(_call_served, method, *args)

    def answer(self, number: int, where: str, more_s: float = 0) -> Any:
        """`more_s` is added to the usual time limit."""
        if not (process := self._process):
            raise UserError(self.given_up)
        limit_s, start = self._limit_s(where, more_s), time.monotonic()
        timer = threading.Timer(limit_s, process.end)
        timer.daemon = True
        timer.start()
        try:
            return process.answer(number)
        except ProcessEndedError as error:
            if time.monotonic() - start < limit_s:
                raise self.crashed(f"The {self._code} crashed {where} ({error})") from None
            self.unload()
            self.given_up = (
                f"The {self._code} hung {where} and was ended after {duration(limit_s)}; if it "
                "needs longer, set DBCLI_METHOD_TIMEOUT to a number of seconds."
            )
            raise UserError(self.given_up) from None
        finally:
            timer.cancel()

    def survived(self, frame_s: float) -> None:
        """Records that a frame took this time and caused no crash."""
        self._crashes, self.slowest_s = 0, max(self.slowest_s or 0, frame_s)

    def crashed(self, crash: str) -> CrashError:
        self.unload()
        self._crashes += 1
        if self._crashes >= _MOST_CRASHES_IN_A_ROW:
            self.given_up = f"{crash}, and so often that it was given up; try it by itself."
        return CrashError(f"{crash}; try it by itself.")

    def unload(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()

    def close(self) -> None:
        with self._starting:
            self.given_up = "The run has ended."
            self.unload()

    def _started(self) -> Process:
        with self._starting:
            if self.given_up:
                raise UserError(self.given_up)
            if self._process:
                return self._process
            self._code.refuse_unless_runnable()
            folder = self._code.folder
            self._process = process = Process(folder if folder and folder.is_dir() else None)
        try:
            self.answer(process.send(_make_served, *self._making), LOADING)
        except UserError as error:
            self.given_up = str(error)
            self.unload()
            raise
        return process

    def _limit_s(self, where: str, more_s: float) -> float:
        if chosen := os.environ.get("DBCLI_METHOD_TIMEOUT"):
            if not chosen.isdecimal() or not 0 < int(chosen) <= 10**6:
                raise UserError("DBCLI_METHOD_TIMEOUT must be 1 to 1000000 seconds; mend it.")
            return int(chosen)
        if where == LOADING or self.slowest_s is None:
            return _FIRST_LIMIT_S + more_s
        return max(_LATER_LIMIT_S, _SLOWER * self.slowest_s) + more_s


def _make_served(served: Callable[..., Any], *args: Any) -> None:
    _SERVED.append(served(*args))


def _call_served(method: str, *args: Any) -> Any:
    return getattr(_SERVED[0], method)(*args)
