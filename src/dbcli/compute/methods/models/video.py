"""A video method at work: a generator that is given one group's frames in order."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.calls import InProcess
from dbcli.compute.engine.outcomes import FailedError, Failure
from dbcli.compute.methods.models.loaded import Given, Loaded, Made
from dbcli.compute.methods.models.outputs import RestoredFrame
from dbcli.digests import result_key
from dbcli.ingest.clips import Source
from dbcli.messages import count

_DECODED_AHEAD = 2

#: Begins to read the group's frame of this index.
Decode = Callable[[int], Future[Given]]


class Input(NamedTuple):
    source: Source
    #: The frame's name in messages.
    name: str


class Drops(NamedTuple):
    """For how many frames at each end of a group the method gives no output."""

    first: int = 0
    last: int = 0


@dataclass(frozen=True, eq=False)
class Group:
    """All the frames of one call."""

    #: Identifies the frames and the method, since each output may depend on all of them.
    digest: str
    inputs: Sequence[Input]
    drops: Drops

    def key(self, index: int) -> str:
        return result_key(self.digest, str(index))


class GeneratorCall:
    """One call of the generator, which goes on only as far as its outputs are asked for."""

    def __init__(self, loaded: Loaded, group: Group, decode: Decode, probing: bool = False):
        self.group, self._loaded, self._probing = group, loaded, probing
        #: The frame that the next output belongs to.
        self.index = group.drops.first
        #: Once it has failed, every later frame has that failure.
        self.failure: Failure | None = None
        #: The frames that await their outputs, each with its brightness in place of its pixels.
        self._waiting: dict[int, Given] = {}
        self._frames_given = self._outputs_taken = 0
        self._waited_s = self._spent_s = 0.0
        self._outputs = loaded.call_on(self._images(decode))

    def advance(self, to_the_end: bool) -> tuple[Given, Made | Failure]:
        """The next output, with a stand-in for its input. `to_the_end` also counts the rest."""
        try:
            if not self.failure:
                return self._next_frame(to_the_end)
        except (Exception, SystemExit) as error:
            self.failure = self.explain(error)
        return Given(np.empty(0), "", ""), self.failure

    def rest(self) -> Iterator[Made]:
        """The outputs that are left. It stops at one more than there are frames."""
        for _ in range(len(self.group.inputs) + 1):
            if (made := self._next_output()) is None:
                return
            yield made

    def close(self) -> None:
        with suppress(Exception):  # Its outputs have been judged already.
            self._outputs.close()

    def _next_frame(self, to_the_end: bool) -> tuple[Given, Made]:
        end = len(self.group.inputs) - self.group.drops.last
        if (made := self._next_output()) is None or self.index not in self._waiting:
            raise self.miscounted(f"too {'many' if made else 'few'} outputs")
        frame = self._waiting.pop(self.index)
        self.index += 1
        if to_the_end:
            self.index += sum(1 for _ in self.rest())
            if self.index != end:
                raise self.miscounted(f"too {'few' if self.index < end else 'many'} outputs")
        return frame, made

    def _next_output(self) -> Made | None:
        """The output's time is at least the mean, since a method may do all its work up front."""
        self._waited_s = 0
        seed = f"{self.group.inputs[0].source.digest}:{self._outputs_taken}"
        with self._loaded.at_work(seed, self._probing):
            start = time.perf_counter()
            outputs = [np.array(output) for output in islice(self._outputs, 1)]
            spent_s = time.perf_counter() - start - self._waited_s
        self._spent_s += spent_s
        self._outputs_taken += 1
        mean_s = self._spent_s / max(self._frames_given, 1)
        return Made(outputs[0], 1000 * max(spent_s, mean_s)) if outputs else None

    def _images(self, decode: Decode) -> Iterator[Image]:
        indices = range(len(self.group.inputs))
        decoding = deque(map(decode, indices[:_DECODED_AHEAD]))
        for index in indices:
            start = time.perf_counter()
            decoding.extend(map(decode, indices[index + _DECODED_AHEAD :][:1]))
            frame = decoding.popleft().result()
            brightness = np.broadcast_to(frame.image.mean(), frame.image.shape)
            self._waiting[index], self._frames_given = frame._replace(image=brightness), index + 1
            image = frame.image.copy()
            self._waited_s += time.perf_counter() - start
            yield image

    def miscounted(self, fault: str) -> FailedError:
        inputs, drops = self.group.inputs, self.group.drops
        text = (
            f"The method {self._loaded.label} gave {fault} for the {count(len(inputs), 'frame')} "
            f"from {inputs[0].name}; it must yield {len(inputs) - sum(drops):,}, in their order."
        )
        return FailedError(Failure(text, in_input=True))

    def explain(self, error: BaseException) -> Failure:
        if isinstance(error, FailedError):
            return Failure.of(error)
        return self._loaded.explain(self.group.inputs[max(self._frames_given - 1, 0)].name, error)


def restore_excerpt(
    loaded: Loaded, inputs: Sequence[Input], at: int
) -> tuple[RestoredFrame | None, Drops]:
    """One frame's output when a few frames are the whole group, and which frames get none.

    Where outputs are missing, they belong to the run of frames that they are most like.
    """
    # They are read first, or their files would count among those that the method reads.
    frames = [Given.read(*frame) for frame in inputs]
    call = GeneratorCall(
        loaded,
        Group("", inputs, Drops()),
        partial(InProcess().submit, frames.__getitem__),
        probing=True,
    )
    try:
        outputs = list(call.rest())
    except (Exception, SystemExit) as error:
        raise FailedError(call.explain(error)) from None
    finally:
        call.close()
    missing = len(frames) - len(outputs)
    if missing < 0 or not outputs:
        raise call.miscounted("too many outputs" if outputs else "no output")
    pixels = [loaded.checked(frames[at], made).pixels for made in outputs] if missing else []
    first = min(
        range(missing + 1),
        key=lambda first: (_distance(frames[first:], pixels), abs(2 * first - missing)),
    )
    has_output = 0 <= at - first < len(outputs)
    output = loaded.checked(frames[at], outputs[at - first]) if has_output else None
    return output, Drops(first, missing - first)


def _distance(frames: Sequence[Given], outputs: Sequence[Array]) -> float:
    pairs = zip(frames, outputs, strict=False)
    return sum(float(np.abs(frame.image - output / 65535).mean()) for frame, output in pairs)
