"""The one protocol between our processes: numbered calls, over a pipe or a socket.

The called process makes the calls in its main thread, in the order of their coming. A call that
returns a future is answered when that is done, and the next calls go on meanwhile.
"""

import os
import pickle
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from itertools import count
from queue import SimpleQueue
from threading import Lock
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
#: A call's number, with the pickled call or its pickled answer.
Message = tuple[int, bytes]

#: In a called process, what its main thread has yet to do.
TO_DO: SimpleQueue[Callable[[], object]] = SimpleQueue()


class Caller:
    """For one thread at a time."""

    def __init__(self, send: Callable[[Message], None], receive: Callable[[], Message]):
        self._send, self._receive = send, receive
        self._numbers = count()
        self._answers: dict[int, bytes] = {}

    def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self.answer(self.send(function, *args, **kwargs))

    def send(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> int:
        """Returns at once, with the number to give to `answer`."""
        number = next(self._numbers)
        self._send((number, pickle.dumps((function, args, kwargs))))
        return number

    def answer(self, number: int) -> Any:
        """Waits for the call's result, or raises its error."""
        while number not in self._answers:
            self._answers.update([self._receive()])
        result, error = pickle.loads(self._answers.pop(number))
        if error:
            raise error
        return result


class InProcess(Executor):
    """Runs each task at once in the calling thread."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def attend(send: Callable[[Message], None], receive: Callable[[], Message]) -> None:
    """Hand a caller's calls to the main thread, until the caller has gone."""
    sending = Lock()

    def reply(number: int, done: Future) -> None:
        error = done.exception()
        if not error and isinstance(done.result(), Future):
            done.result().add_done_callback(partial(reply, number))
            return
        try:
            answer = pickle.dumps((None if error else done.result(), error))
        except Exception:  # The caller would wait for ever.
            os._exit(1)
        with sending, suppress(OSError):
            send((number, answer))

    def make_call(number: int, call: bytes) -> None:
        reply(number, InProcess().submit(_called, call))

    with suppress(OSError, EOFError, pickle.UnpicklingError):
        while True:
            TO_DO.put(partial(make_call, *receive()))


def work_for_ever() -> NoReturn:
    try:
        while True:
            TO_DO.get()()
    finally:
        os._exit(1)


def _called(call: bytes) -> Any:
    function, args, kwargs = pickle.loads(call)
    return function(*args, **kwargs)
