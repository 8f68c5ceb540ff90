"""Keeps a model busy: threads decode the frames to come, and check and write those that are done.

The model itself runs in whichever thread calls `step`, on the frames in their order.
"""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from dbcli.compute.engine.calls import TO_DO
from dbcli.compute.engine.outcomes import Failure
from dbcli.compute.engine.restored import Restored
from dbcli.compute.methods.models import Model
from dbcli.compute.methods.models.batches import release_gpu_memory
from dbcli.compute.methods.models.loaded import Given, Loaded, Made
from dbcli.compute.methods.models.outputs import RestoredFrame
from dbcli.compute.methods.models.video import Drops, GeneratorCall, Group, Input, restore_excerpt
from dbcli.compute.usercode.code import UserCode
from dbcli.ingest.containers import Contained

_THREADS = 4
#: A video method's outputs are kept for so many frames before one that is asked for, since the
#: frames of a stretch are not always asked for in order.
_KEPT_BEFORE = 128

#: The sizes of the files that were written, by their keys.
FileSizes = dict[str, int]


class Wanted(NamedTuple):
    key: str
    input: Input
    #: For a video method, the frame's place in its group.
    position: int = 0
    #: Whether it is the last scored frame. It fails if the group's outputs are miscounted.
    is_last: bool = False


@dataclass
class _Queued:
    wanted: Wanted
    group: Group | None
    done: Future[FileSizes | Failure] = field(default_factory=Future)
    given: Future[Given] | None = None
    #: The outputs that a video method gave on its way to this one.
    on_the_way: FileSizes = field(default_factory=dict)


class Feed:
    """A model with its queue of frames. For a `live` model, the caller's process calls `step`."""

    def __init__(self, code: UserCode, device: str, restored: Restored, live: Model | None = None):
        self._loaded, self._restored, self._live = Loaded(code, device, live), restored, bool(live)
        self.details, self.used = self._loaded.details, self._loaded.used
        self._threads = ThreadPoolExecutor(_THREADS)
        #: A video is decoded once only if one thread reads its frames, in their order.
        self._in_order = ThreadPoolExecutor(1)
        self._queue: deque[_Queued] = deque()
        self._batch_size = 1
        self._group: Group | None = None
        self._call: GeneratorCall | None = None
        #: Why outputs of the present call were not written, by their keys.
        self._faults: dict[str, Failure] = {}

    def probe(self, inputs: list[Input], at: int) -> tuple[RestoredFrame | Failure | None, Drops]:
        """Restores the frame `inputs[at]` as a trial. Only a video method is given the others."""
        if not self._loaded.is_video:
            return self._loaded.restore(*inputs[at], probing=True), Drops()
        try:
            return restore_excerpt(self._loaded, inputs, at)
        except Exception as error:
            return Failure.of(error), Drops()

    def restore(self, wanted: Wanted, group: Group | None) -> Future[FileSizes | Failure]:
        """A video method's `group` is sent only with the first frame that is wanted of it."""
        self._group = group or self._group
        self._queue.append(queued := _Queued(wanted, self._group))
        self._decode_ahead()
        if not self._live and len(self._queue) == 1:
            TO_DO.put(self._work)
        return queued.done

    def step(self) -> bool:
        """Run the model on the next batch, or to its next output. False where there is none."""
        if not self._queue:
            self._loaded.rest()
            return False
        if group := self._queue[0].group:
            self._step_video(self._queue[0], group)
        else:
            self._step_batch()
        return True

    def rest(self) -> None:
        release_gpu_memory()

    def close(self) -> None:
        if self._call:
            self._call.close()
        for threads in (self._threads, self._in_order):
            threads.shutdown(wait=False, cancel_futures=True)

    def _work(self) -> None:
        """Does one step and queues the next, so that new frames can arrive in between."""
        self.step()
        if self._queue:
            TO_DO.put(self._work)
        else:
            self._loaded.rest()

    def _decode_ahead(self) -> None:
        """Starts decoding two batches, and one further frame for each thread."""
        for queued in islice(self._queue, 2 * self._batch_size + _THREADS):
            if not (queued.given or queued.group):
                source = queued.wanted.input.source
                threads = self._in_order if isinstance(source, Contained) else self._threads
                queued.given = threads.submit(Given.read, *queued.wanted.input)

    def _step_batch(self) -> None:
        batch: list[tuple[_Queued, Given]] = []
        while self._queue and len(batch) < self._batch_size:
            self._decode_ahead()
            given = self._queue[0].given
            assert given
            if error := given.exception():
                self._queue.popleft().done.set_result(Failure.of(error))
                break
            if not batch:
                self._batch_size = self._loaded.batch_size(given.result().image)
            elif given.result().image.shape != batch[0][1].image.shape:
                break
            batch.append((self._queue.popleft(), given.result()))
        self._decode_ahead()
        outputs = self._loaded.run([frame for _, frame in batch]) if batch else ()
        for (queued, frame), made in zip(batch, outputs, strict=True):
            self._threads.submit(self._finish, queued, frame, made)

    def _step_video(self, queued: _Queued, group: Group) -> None:
        key, index, call = queued.wanted.key, queued.wanted.position, self._call
        if call and call.group.digest == group.digest and index < call.index:
            file = self._restored.file(key)
            if key in self._faults or file.is_file():
                answer = self._faults.get(key) or {key: file.stat().st_size}
                self._queue.popleft().done.set_result(answer)
                return
        if not call or call.group.digest != group.digest or index < call.index:
            if call:
                call.close()
            call = self._call = GeneratorCall(self._loaded, group, partial(self._decode, group))
            self._faults.clear()
        reached = call.index
        frame, made = call.advance(to_the_end=reached == index and queued.wanted.is_last)
        if reached == index or call.failure:
            self._threads.submit(self._finish, self._queue.popleft(), frame, made)
        elif index - reached <= _KEPT_BEFORE:
            try:
                queued.on_the_way |= self._write(group.key(reached), frame, made)
            except Exception as error:
                self._faults[group.key(reached)] = Failure.of(error)

    def _decode(self, group: Group, index: int) -> Future[Given]:
        return self._in_order.submit(Given.read, *group.inputs[index])

    def _finish(self, queued: _Queued, frame: Given, made: Made | Failure) -> None:
        try:
            queued.done.set_result(queued.on_the_way | self._write(queued.wanted.key, frame, made))
        except OSError as error:  # A disk error ends the run.
            queued.done.set_exception(error)
        except Exception as error:
            self._faults[queued.wanted.key] = Failure.of(error)
            queued.done.set_result(Failure.of(error))

    def _write(self, key: str, frame: Given, made: Made | Failure) -> FileSizes:
        return {key: self._restored.write(key, self._loaded.checked(frame, made).pack())}
