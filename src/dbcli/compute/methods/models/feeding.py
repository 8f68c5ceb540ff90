"""Keeps a model busy: threads decode the frames to come, and check and pack those that are done.

The model itself runs in whichever thread calls `step`, on the frames in their order.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.methods.models.loaded import Given, Loaded, Made
from dbcli.ingest.clips import Source
from dbcli.ingest.containers import Contained

_THREADS = 4


class Wanted(NamedTuple):
    key: str
    input: Source
    #: The frame's name in messages.
    name: str


class _Begun(NamedTuple):
    given: Future[Given]
    packed: Future[bytes | Failure]


class Feed:
    def __init__(self, loaded: Loaded):
        self._loaded, self._threads = loaded, ThreadPoolExecutor(_THREADS)
        #: A video is decoded once only if one thread reads its frames, in their order.
        self._in_order = ThreadPoolExecutor(1)
        #: By their keys, the frames that have been begun but not asked for yet.
        self._ahead: dict[str, _Begun] = {}
        #: The frames that the model has yet to be given.
        self._queue: deque[_Begun] = deque()
        self._batch_size = 1

    def ask(self, wanted: Wanted, upcoming: Sequence[Wanted]) -> Future[bytes | Failure]:
        """One frame's packed output. The first of the upcoming frames are begun as well."""
        asked = self._ahead.pop(wanted.key, None) or self._begin(wanted)
        # The batch that runs, the next one, and a frame for each thread.
        room = 2 * self._batch_size + _THREADS - len(self._ahead)
        for each in [each for each in upcoming if each.key not in self._ahead][: max(room, 0)]:
            self._ahead[each.key] = self._begin(each)
        return asked.packed

    def step(self) -> bool:
        """Run the model on the next batch. False where there is none."""
        if not self._queue:
            self._loaded.rest()
            return False
        batch = [self._queue.popleft()]
        if error := batch[0].given.exception():
            batch[0].packed.set_result(Failure.of(error))
            return True
        first = batch[0].given.result().image
        self._batch_size = self._loaded.batch_size(first)
        while len(batch) < self._batch_size and self._queue:
            following = self._queue[0].given
            if following.exception() or following.result().image.shape != first.shape:
                break
            batch.append(self._queue.popleft())
        frames = [each.given.result() for each in batch]
        for each, frame, made in zip(batch, frames, self._loaded.run(frames), strict=True):
            self._threads.submit(self._finish, frame, made, each.packed)
        return True

    def restore(self, wanted: Wanted, upcoming: Sequence[Wanted]) -> bytes | Failure:
        """For a model in the calling thread. It goes on to the next frames while this is packed."""
        packed = self.ask(wanted, upcoming)
        while not packed.done() and self.step():
            pass
        return packed.result()

    def close(self) -> None:
        for threads in (self._threads, self._in_order):
            threads.shutdown(wait=False, cancel_futures=True)

    def _begin(self, wanted: Wanted) -> _Begun:
        threads = self._in_order if isinstance(wanted.input, Contained) else self._threads
        begun = _Begun(threads.submit(Given.read, wanted.input, wanted.name), Future())
        self._queue.append(begun)
        return begun

    def _finish(self, frame: Given, made: Made | Failure, packed: Future) -> None:
        try:
            packed.set_result(self._loaded.checked(frame, made).pack())
        except Exception as error:
            packed.set_result(Failure.of(error))
