"""A model in the process that runs it: seeded, timed, checked, and batched where that is safe."""

import json
import sys
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dbcli.arrays import Array, Image
from dbcli.compute.engine.outcomes import FailedError, Failure
from dbcli.compute.methods.models import Model, out_of_memory
from dbcli.compute.methods.models.batches import Batches, release_gpu_memory
from dbcli.compute.methods.models.outputs import RestoredFrame
from dbcli.compute.methods.models.probes import within_rounding
from dbcli.compute.usercode.code import UserCode
from dbcli.compute.usercode.loading import loading
from dbcli.compute.usercode.seeding import seeded
from dbcli.compute.usercode.usage import CodeRun, FilesRead
from dbcli.errors import UserError
from dbcli.filedigests import content_digest
from dbcli.ingest.clips import Reader, Source
from dbcli.ingest.images import to_unit_range
from dbcli.vision.scales import output_fault

#: A first call that takes longer may have spent its time on loading, and is timed again.
WARM_UP_MS = 50
#: A batch takes no more of a GPU's memory than one frame of full HD.
BATCH_PIXELS = 1920 * 1080


class Given(NamedTuple):
    image: Image
    digest: str
    #: The frame's name in messages.
    name: str

    @classmethod
    def read(cls, source: Source, name: str) -> "Given":
        return cls(Reader()(source), source.digest, name)


class Made(NamedTuple):
    #: The array as the model returned it.
    output: Array
    #: Its share of its batch's time.
    restore_ms: float


class Loaded:
    def __init__(self, source: UserCode, device: str, live: Model | None = None):
        self._source, self.label = source, source.label
        self._usage = CodeRun() if live else FilesRead(source)
        self._model = live or self._load(device)
        self.is_video = self._model.restore_video is not None
        self._warm = source.kind == "function"  # A function's probe frames come first.
        # A CPU gains little from batches, and without them its digits are the same every time.
        gains = self._model.takes_batches and self._model.device != "cpu"
        self._batches = Batches(BATCH_PIXELS if gains else 0)
        self._batches_tried = False

    def details(self) -> dict[str, Any]:
        return self._model.details

    def used(self) -> dict[str, str]:
        """The digest of each file, or piece of code, that its probe frames needed."""
        return self._usage.digests()

    def restore(self, image: Source, name: str, probing: bool = False) -> RestoredFrame | Failure:
        """Reads, restores and checks one frame, all in this thread."""
        try:
            frame = Given.read(image, name)
            [made] = self.run([frame], probing)
            return self.checked(frame, made)
        except Exception as error:
            return Failure.of(error)

    def batch_size(self, image: Image) -> int:
        return self._batches.size(image.shape[0] * image.shape[1])

    def run(self, frames: Sequence[Given], probing: bool = False) -> Iterator[Made | Failure]:
        """Runs the model on decoded frames of one size. The outputs are not yet checked."""
        if len(frames) > 1 and not self._batches_tried:
            self._batches_tried = True
            if not self._keeps_frames_apart(frames[0]):
                self._batches.most_pixels = 0
                release_gpu_memory()
        height, width = frames[0].image.shape[:2]
        work = partial(self._warmed, probing=probing)
        return self._batches.run(work, frames, height * width, lambda f, e: self.explain(f.name, e))

    def call_on(self, images: Iterator[Image]) -> Generator:
        """Starts a video method. Take each of its outputs inside `at_work`."""
        assert self._model.restore_video
        return self._model.restore_video(images)

    @contextmanager
    def at_work(self, seed: str, probing: bool) -> Iterator[None]:
        """Seeds the user's code, sets its precision, redirects its prints and watches its files."""
        with (
            seeded(seed, opencv=self._source.path is not None),
            self._model.setting(),
            redirect_stdout(sys.stderr),
            self._usage.watching(probing),
        ):
            yield

    def rest(self) -> None:
        self._batches.rest()

    def checked(self, frame: Given, made: Made | Failure) -> RestoredFrame:
        """Refuses an invalid output, and rounds a valid one to 16 bits. Safe in any thread."""
        if isinstance(made, Failure):
            raise FailedError(made)
        output, label = made.output, self._source.label
        if fault := output_fault(output, frame.image, self._model.known_scale):
            raise UserError(
                f"The method {label} returned {fault} for {frame.name}; it must return a "
                f"{frame.image.shape} RGB array, as floats in [0, 1] or as uint8"
                + (_remedy(label, fault) or ".")
            )
        if output.dtype.kind == "u":
            output = to_unit_range(output)
        overshoot = max(0.0, -float(output.min()), float(output.max()) - 1)
        pixels = np.rint(np.clip(output.astype(np.float32), 0, 1) * 65535).astype(np.uint16)
        return RestoredFrame(pixels, made.restore_ms, overshoot, self._model.device)

    def _load(self, device: str) -> Model:
        source = self._source
        if source.kind != "function":
            device = json.loads(source.options).get("device", device)
        files = (source.file, *source.companions)
        if not all(map(Path.is_file, files)) or (
            source.digest and content_digest(files) != source.digest
        ):
            subject = f"{source.path}{' or a file that it uses' if source.companions else ''}"
            raise UserError(
                f"{subject} has changed or gone since {source.label} was registered; "
                "name it again with --method."
            )
        loader = import_module(f"dbcli.compute.methods.models.{source.kind}")
        with loading(source), self._usage.watching(source.kind == "function"):
            return loader.load(source, device)

    def _keeps_frames_apart(self, frame: Given) -> bool:
        """Whether a frame and one that is very unlike it give together what each gives alone.

        Batch statistics, random numbers and a state that lasts from call to call all fail this.
        """
        unlike = frame._replace(image=(1 - frame.image[::-1]) / 4, digest=f"not {frame.digest}")
        try:
            alone = [*self._timed([frame]), *self._timed([unlike])]
            together = self._timed([frame, unlike])
            pairs = zip((frame, unlike), alone, together, strict=True)
            return all(
                within_rounding(*(self.checked(given, output).pixels for output in made))
                for given, *made in pairs
            )
        except (Exception, SystemExit):
            return False

    def _warmed(self, frames: Sequence[Given], probing: bool) -> list[Made]:
        made = self._timed(frames, probing)
        if not self._warm and made[0].restore_ms > WARM_UP_MS:
            made = self._timed(frames, probing)
        self._warm = True
        return made

    def _timed(self, frames: Sequence[Given], probing: bool = False) -> list[Made]:
        images = [frame.image for frame in frames]
        with self.at_work(":".join(frame.digest for frame in frames), probing):
            start = time.perf_counter()
            outputs = [*map(np.asarray, self._model.restore(images)[: len(frames)])]
            share_ms = (time.perf_counter() - start) * 1000 / len(frames)
        if len(outputs) < len(frames) or (len(frames) > 1 and outputs[0].shape != images[0].shape):
            raise UserError("it did not return an image for each frame.")
        # A user's code may write its next output into the same array, before this one is packed.
        reused = self._source.kind == "function"
        return [Made(output.copy() if reused else output, share_ms) for output in outputs]

    def explain(self, name: str, error: BaseException) -> Failure:
        reason = Failure.of(error).message
        if out_of_memory(error):
            reason = "it ran out of memory, and frames are never tiled; choose another --device."
        text = f"The method {self._source.label} failed on {name}: {reason}"
        return Failure(text, in_input=True)


def _remedy(label: str, fault: str) -> str | None:
    options = {"floats on a 0-255": "output_range=255", "uint16 values no": "bit_depth=8"}
    fitting = (option for start, option in options.items() if fault.startswith(start))
    return next((f", or be given --method-option {label}.{option}." for option in fitting), None)
