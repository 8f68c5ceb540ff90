"""The process that holds one copy of each measuring network for all of a machine's workers.

Threads receive and answer requests while the main thread runs the networks. Waiting images of one
network and shape go through it together, whichever workers they are from.
"""

import math
import os
import sys
import threading
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener
from typing import Any, NamedTuple

from dbcli.compute.engine.calls import TO_DO, attend
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models import out_of_memory, spoils_the_gpu
from dbcli.compute.methods.models.batches import MOST_IN_A_BATCH, Batches


class Job(NamedTuple):
    """What a network does. Equal jobs share batches."""

    #: For messages.
    name: str
    #: A measure or a matcher, and the name of its method from a list of items to their results.
    owner: Hashable
    method: str
    #: The most pixels in a batch.
    batch_pixels: int = 0

    def run(self, items: Sequence[Any]) -> list[Any]:
        return getattr(self.owner, self.method)(items)

    def explain(self, item: object, error: BaseException) -> Failure:
        if not out_of_memory(error):
            return Failure.of(error)
        text = f"{self.name} ran out of memory on one frame, and frames are never tiled"
        return Failure(f"{text}; choose another --device.", in_input=True)


class _Request(NamedTuple):
    job: Job
    items: Sequence[Any]
    shape: tuple[int, ...]
    results: Future[list[Any]]


_WAITING: list[_Request] = []
_BATCHES: dict[Job, Batches] = {}


def listen(address: str, secret: bytes) -> None:
    """Returns once workers can connect."""
    listener = Listener(address, backlog=128, authkey=secret)
    threading.Thread(target=_accept, args=[listener], daemon=True).start()


def _accept(listener: Listener) -> None:
    while True:
        with suppress(OSError, EOFError, AuthenticationError):
            threading.Thread(target=_attend, args=[listener.accept()], daemon=True).start()


def _attend(connection: Connection) -> None:
    with connection:
        attend(connection.send, connection.recv)


def enqueue(job: Job, items: Sequence[Any], shape: tuple[int, ...]) -> Future[list[Any]]:
    """Queues a worker's request. Those that arrive while a network is busy can share a batch."""
    results: Future[list[Any]] = Future()
    _WAITING.append(_Request(job, items, shape, results))
    TO_DO.put(_work)
    return results


def _work() -> None:
    """Runs the oldest request, together with those that can share its batches."""
    if not _WAITING:
        return
    job, shape = _WAITING[0].job, _WAITING[0].shape
    alike = [at for at, asked in enumerate(_WAITING) if (asked.job, asked.shape) == (job, shape)]
    taken = alike[: MOST_IN_A_BATCH if shape else 1]
    requests = [_WAITING.pop(at) for at in reversed(taken)][::-1]
    batches = _BATCHES.setdefault(job, Batches(job.batch_pixels))
    items = [item for request in requests for item in request.items]
    results = batches.run(job.run, items, math.prod(shape[:2]), job.explain)
    for request in requests:
        answers = [next(results) for _ in request.items]
        for answer in answers:
            if isinstance(answer, Failure) and spoils_the_gpu(answer.message):
                sys.stderr.write(f"{job.name} failed: {answer.message}\n")
                os._exit(1)  # The workers start another.
        request.results.set_result(answers)
    if not _WAITING:
        for resting in _BATCHES.values():
            resting.rest()
